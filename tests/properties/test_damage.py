"""A damaged file gives a result or a `BotsimError`. Each platform's tests try its own exports."""

import copy
import io
import json
import sys
import tempfile
import zipfile
from contextlib import chdir, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from botsim_core import BotsimError, open_source, read_overlay, read_yaml, run
from botsim_core.api.errors import PluginError
from botsim_core.design.operators import COMPARISONS, FUNCTIONS
from botsim_core.io.settings import load_settings, read_assignments

few = settings(max_examples=25, suppress_health_check=list(HealthCheck))
DEMO = json.loads((Path(__file__).parents[2] / "src/botsim_core/demo/design.json").read_bytes())
ASKS = {"intent_success_message": ["Sure."], "request_Code@Codes": ["Which code, {!Name}?"]}
GOAL = {"name": "Track", "inform_slots": {"intent": "my box", "Code@Codes": ["A1"]}}
INFORM = {"inform_slots": ["Code"], "request_slots": [], "response": {"user": ["It is $Code$."]}}
ORIGINAL = {
    "dialog_act_map.json": {"DIALOGS": {"Track": ASKS | {"dialog_success_message": ["Done."]}}},
    "ontology.json": {"Track": {"Code@Codes": ["A1"]}},
    "template.json": {"dialog_act": {"inform": [INFORM]}},
    "entities.json": {"Value": {"Codes": ["A1"]}, "Pattern": {"Codes": r"A\d"}},
    "Track.json": {"Track": ["my box"]},
    "Track_20.paraphrases.json": [{"source": "my box", "cands": ["the box"]}],
    "Track.dev.goal.json": {"Goal": {"Track_0": GOAL}},
}
OPERATORS = [*sorted(COMPARISONS), *FUNCTIONS, *"slot said and or not if just_filled".split()]
ODD = [None, True, False, 0, -1, 99, 1e308, "", " ", "(", "{", "{a}", "@", "\ud83d", [], {}]


def places(data, path=()):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield (*path, key), value
        if isinstance(value, dict | list):
            yield from places(value, (*path, key))


@st.composite
def damaged(draw, files):
    """Copy `files`, with a few values dropped, or replaced by odd ones or by others of theirs."""
    files = copy.deepcopy(files)
    for _ in range(draw(st.integers(1, 2))):
        found = list(places(files))
        (*way, last), _ = draw(st.sampled_from([p for p in found if len(p[0]) > 1]))
        holder = files
        for key in way:
            holder = holder[key]
        alike = [value for _, value in found if type(value) is type(holder[last])]
        holder[last] = copy.deepcopy(draw(st.sampled_from(alike) | st.sampled_from(ODD)))
        if draw(st.integers(0, 5)) == 5:
            del holder[last]
    return files


@pytest.fixture
def tried(monkeypatch):
    """Run every stage on some files, against a bot that only repeats what it is told."""
    monkeypatch.setitem(sys.modules, "parrot", SimpleNamespace(reply=lambda _, text: [text]))
    monkeypatch.setattr(sys, "path", list(sys.path))
    chosen = {"client.target": "parrot:reply", "run.episodes": 8, "report.formats": "junit"}

    def attempt(files):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("bot").mkdir()
            for name, data in files.items():
                Path("bot", name).write_text(json.dumps(data))
            try:
                assert run("bot", "run", settings=chosen).episodes["total"]
            except BotsimError as error:
                assert not isinstance(error, PluginError)

    return attempt


@few
@given(damaged({"design.json": DEMO}))
def test_a_design(tried, files):
    tried(files)


@few
@given(damaged(ORIGINAL))
def test_the_files_of_the_original(tried, files):
    tried(files)


TERMS = st.recursive(
    st.sampled_from([*ODD[:-2], "late", "number", ["slot", "reason"], ["user_text"], ["answered"]]),
    lambda inner: st.builds(
        lambda op, args: [op, *args], st.sampled_from(OPERATORS), st.lists(inner, max_size=3)
    ),
    max_leaves=4,
)


@few
@given(TERMS, TERMS)
def test_any_term(tried, shop, condition, value):
    actions = [{"slot": "sum", "value": value}, {"texts": "It is {sum}."}]
    route = {"id": "odd", "source": "refund", "condition": ["and", ["answered"], condition]}
    route |= {"actions": actions, "move": "end"}
    tried({"design.json": shop | {"transitions": [route, *shop["transitions"]]}})


YAML = [
    *"a1:-[]{},|>'\"#?\\\t\n ",
    ": ",
    "- ",
    "&a ",
    "*a",
    "<<: ",
    "---\n",
    "%YAML ",
    "\\U99999999",
]
YAML += [f"!!{tag} " for tag in "str int float bool null map seq set binary timestamp".split()]


@given(st.lists(st.sampled_from(YAML), max_size=10).map("".join))
def test_yaml(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.yml")).write_text(text)
        try:
            json.dumps(read_yaml(path))
        except BotsimError as error:
            assert "a.yml" in str(error)


KEYS = """format run run.overlay run.seed run.timeout client client.name client.options.a
    policy.rules policy.options policy.a.b report.formats gates.min_passed small_talk values.a
    templates.a acts accepted wordings.a""".split()
VALUES = ["1", "-1", "nan", "true", '""', '"\\u0000"', "[]", "[1]", "[[]]", "{}", "{a = 1}", "[{}]"]


@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from([*VALUES, "2024-01-02"]), max_size=2))
def test_settings_and_overlays(entries):
    lines = [f"{key}={value}" for key, value in entries.items()]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.toml")).write_text("\n".join(lines))
        for read in (load_settings, read_overlay):
            try:
                assert read(path).format == 1
            except BotsimError as error:
                assert "a.toml" in str(error)
        with suppress(BotsimError), chdir(folder):
            load_settings(given=read_assignments(lines))


@given(st.dictionaries(st.integers(0, 10**6), st.integers(0, 255), min_size=1, max_size=3))
def test_a_zip(changes):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("бот/a.json", "бот/b"):
            archive.writestr(zipfile.ZipInfo(name), "{}", zipfile.ZIP_DEFLATED)
    changed = bytearray(content.getvalue())
    for at, byte in changes.items():
        changed[at % len(changed)] = byte
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.zip")).write_bytes(changed)
        try:
            with open_source(path) as export:
                assert export.exists()
        except BotsimError as error:
            assert "a.zip" in str(error)
