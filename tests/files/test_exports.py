"""Each platform's export gives one design, however it was saved, wrapped or zipped."""

import json
import shutil
import unicodedata
import zipfile
from pathlib import Path

import pytest

from botsim_core import BotsimError, TooLarge, check_zip, installed_components, open_source, run
from botsim_core.design.designfile import design_data
from botsim_core.io.settings import NO_FILE, load_settings
from botsim_core.pipeline.parsing import open_export
from botsim_core.plugins.registry import Registry

ROOT = Path(__file__).parents[2]
ORIGINAL = {
    "conf/dialog_act_map.json": {"DIALOGS": {"Café": {"dialog_success_message": ["Done."]}}},
    "goals_dir/Café.json": {"Café": ["a coffee"]},
}
STRAYS = (".DS_Store", "Thumbs.db", "desktop.ini")
RESOURCE_FORK = b"\0\5\x16\7\0\2\0\0Mac OS X\xff"


@pytest.fixture(scope="module")
def design_of():
    settings, registry = load_settings(NO_FILE), Registry.discover(())

    def parse(source):
        """The design, less what tells where it lay: its name, and the folders in its places."""
        with open_export(source, settings, registry) as export:
            text = json.dumps(design_data(export.design) | {"name": ""})
        return json.loads(
            text, object_hook=lambda o: o | {"file": Path(o["file"]).name} if "file" in o else o
        )

    return parse


@pytest.fixture(params=sorted(installed_components()["parser"]))
def export(request):
    """The content of an export's files, by name."""
    if request.param == "original":
        return {name: json.dumps(data, indent=1).encode() for name, data in ORIGINAL.items()}
    if request.param == "rasa":
        source = ROOT / "plugins/botsim_rasa/tests/workshop"
    else:
        source = installed_components()["parser"][request.param].demo.source
    if source.is_file():
        return {source.name: source.read_bytes()}
    paths = (path for path in source.rglob("*") if path.is_file())
    return {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}


def as_folder(files, path):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def as_zip(files, path, encoding=None):
    """With an `encoding`, the names are written in it, and not flagged as UTF-8."""

    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding, "replace"), self.flag_bits

    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(Entry(name) if encoding else name, content)
    return path


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def from_a_mac(files):
    """Accents come apart in names, and each file has a companion, in place and in `__MACOSX`."""
    files = {unicodedata.normalize("NFD", name): content for name, content in files.items()}
    paths = [Path(name) for name in files]
    forks = {path.with_name(f"._{path.name}").as_posix(): RESOURCE_FORK for path in paths}
    strays = [(folder / name).as_posix() for p in paths for folder in p.parents for name in STRAYS]
    return files | forks | inside("__MACOSX", forks) | dict.fromkeys(strays, RESOURCE_FORK)


def from_windows(files):
    return {name: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") for name, text in files.items()}


def test_every_form_of_an_export_gives_its_design(design_of, export, tmp_path):
    clean = design_of(as_folder(export, tmp_path / "clean"))
    wrapped = inside("мой бот (1)/予約 bot", export)
    backslashed = {name.replace("/", "\\"): content for name, content in wrapped.items()}
    for source in (
        as_folder(from_windows(export), tmp_path / "from Windows [2]"),
        as_folder(from_a_mac(wrapped), tmp_path / "unzipped"),
        as_zip(export, tmp_path / "bare.ZIP"),
        as_zip(backslashed, tmp_path / "backslashes.zip"),
        as_zip(from_a_mac(wrapped), tmp_path / "Архив.zip", "utf-8"),
    ):
        found = json.dumps(design_of(source), ensure_ascii=False)
        assert json.loads(unicodedata.normalize("NFC", found)) == clean, source.name


def test_line_ends_of_an_old_mac_give_the_same_design(design_of, export, tmp_path):
    saved = {name: text.replace(b"\n", b"\r") for name, text in export.items()}
    clean = design_of(as_folder(export, tmp_path / "clean"))
    assert design_of(as_folder(saved, tmp_path / "saved")) == clean


def test_a_broken_pattern_is_warned_of_once(design_of, shop, tmp_path):
    shop["entities"][0]["patterns"] = ["(a", "b", "(a"]
    design = design_of(as_folder({"design.json": json.dumps(shop).encode()}, tmp_path / "first"))
    (warning,) = design["warnings"]
    assert warning["message"].startswith("The pattern '(a' is not valid")
    assert warning["place"] == design["entities"][0]["place"]
    # As from a parser that keeps the pattern, and warns of it too.
    warning["message"] = f"Left out. {warning['message']}"
    again = as_folder({"design.json": json.dumps(design).encode()}, tmp_path / "again")
    assert design_of(again)["warnings"] == [warning]


def test_a_broken_pattern_is_not_laid_at_the_types_that_include_it(design_of, tmp_path):
    files = {
        "agent.json": {"language": "en"},
        "intents/hi.json": {"name": "hi"},
        "entities/any.json": {"name": "any", "isEnum": True, "entries": [{"value": "@code"}]},
        "entities/code.json": {"name": "code", "isRegexp": True, "entries": [{"value": "(a"}]},
    }
    source = as_folder({name: json.dumps(data).encode() for name, data in files.items()}, tmp_path)
    warnings = design_of(source)["warnings"]
    assert [w["place"]["file"] for w in warnings if "'(a'" in w["message"]] == ["code.json"]


def test_names_in_an_old_code_page_stay_apart(tmp_path):
    path = as_zip({"бот/да": b"yes", "бот/но": b"no"}, tmp_path / "bot.zip", "cp866")
    with open_source(path) as folder:
        assert sorted(file.read_bytes() for file in folder.iterdir()) == [b"no", b"yes"]


def test_the_client_runs_the_export_that_the_parser_found(tmp_path):
    demo = installed_components()["parser"]["flowbot"].demo.source
    shutil.copy(demo, as_folder({"a/b/Thumbs.db": b""}, tmp_path / "wrapped") / "a/b")
    source, few = tmp_path / "wrapped", {"run.episodes": 3, "report.formats": "junit"}
    assert run(source, tmp_path / "run", against=source, settings=few).episodes["passed"]


def locked(archive):
    archive.filelist[0].flag_bits |= 1


@pytest.mark.parametrize(
    ("name", "options", "change", "message"),
    [
        ("../a.json", {}, repr, "has an entry outside its folder"),
        ("a.json", {}, locked, "has a password"),
        ("a.json", {"compression": zipfile.ZIP_BZIP2}, repr, "with the default settings"),
    ],
)
def test_a_zip_that_is_not_read_says_why(tmp_path, name, options, change, message):
    with zipfile.ZipFile(tmp_path / "bot.zip", "w", **options) as archive:
        archive.writestr(name, "{}")
        change(archive)
    with pytest.raises(BotsimError, match=message), open_source(tmp_path / "bot.zip"):
        pass


def test_a_zip_is_checked_against_the_callers_own_limits(tmp_path):
    path = as_zip({"a.json": b"0" * 500, "b/c..d.json": b""}, tmp_path / "bot.zip")
    assert [entry.filename for entry in check_zip(path, 1000, 2)] == ["a.json", "b/c..d.json"]
    for limits in ((400, 2), (1000, 1)):
        with pytest.raises(TooLarge, match="the limit of"):
            check_zip(path, *limits)
