import stat
import zipfile

import pytest

from botsim_web.uploads import plain_name

MB = 1024 * 1024


@pytest.fixture
def refused(api_with):
    """Upload something that must be refused, and must leave nothing behind."""
    api = api_with(limits={"upload_mb": 1, "entries": 10, "expanded_mb": 2})
    project = api.post("/projects", name="Kiosk")["id"]

    def upload(content, status=400, name="bot.zip"):
        error = api.upload(f"/projects/{project}/uploads", name, content, status)["error"]
        assert api.get(f"/projects/{project}")["uploads"] == []
        assert not list(api.service.store.root.glob("*/*"))
        return error

    return upload


@pytest.mark.parametrize("size", [MB + 1, 3 * MB])
def test_size(refused, size):
    assert "over the limit of 1 MB" in refused(b" " * size, 413, "bot.json")


@pytest.mark.parametrize("count", [11, 100])
def test_entries(refused, zipped, count):
    assert "limit of 10 entries" in refused(zipped({f"{n}.json": "" for n in range(count)}), 413)


@pytest.mark.parametrize("name", ["bot.zip", "said.xlsx", "bot.json"])
def test_expansion_whatever_the_zip_is_called(refused, zipped, name):
    bomb = zipped({"a": b"0" * MB, "b": b"0" * (MB + 1)}, compression=zipfile.ZIP_DEFLATED)
    assert "expands past the limit of 2 MB" in refused(bomb, 413, name)


@pytest.mark.parametrize("entry", ["../x", "a/../../x", "/x", "..\\x", "C:\\x", "\\\\a\\b\\x"])
def test_an_entry_that_leads_outside(refused, zipped, entry):
    assert "leads outside the zip" in refused(zipped({entry: "x"}))


def test_a_link(refused, zipped):
    link = zipfile.ZipInfo("agent.json")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "'agent.json' is a link" in refused(zipped({link: "../../botsim.db"}))


def test_files_that_cannot_be_unpacked(refused, zipped):
    whole = zipped({"agent.json": "{}"})
    assert "may have been cut off" in refused(whole[:-30])
    assert "Upload 'bot/agent.ZIP' itself" in refused(zipped({"bot/agent.ZIP": whole}))
    assert "is empty" in refused(b"")
    assert "Upload a zip" in refused(b"\x1f\x8b", name="bot.tar.gz")
    assert "default settings" in refused(zipped({"a": "x"}, compression=zipfile.ZIP_BZIP2))
    locked = bytearray(whole)
    locked[whole.index(b"PK\x01\x02") + 8] |= 1
    assert "has a password" in refused(bytes(locked))


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("../../bot.zip", "bot.zip"),
        ("C:\\Users\\me\\My Bot (2).ZIP", "My Bot (2).ZIP"),
        ("ボット.yaml", "ボット.yaml"),
        ("..", "upload"),
        ("...zip", "zip"),
        ("a\0b\n.json", "a_b_.json"),
        ("é" * 300 + ".zip", "é" * 80 + ".zip"),
    ],
)
def test_a_files_name_stays_within_its_folder(given, kept):
    assert plain_name(given) == kept


def test_a_wrong_export_is_explained_without_the_command_line(api, zipped, demo_files):
    cut = demo_files("dialogflow-cx") | {"flows/Rental/Rental.json": '{"name": '}
    two = {
        f"{name}/{name}.{suffix}": content
        for path, content in demo_files("einstein").items()
        if (suffix := path.partition(".")[2]) in ("bot", "bot-meta.xml")
        for name in ("One", "Other")
    }
    wrong = {
        "holiday.zip": (zipped({"photo.jpg": "x"}), "holiday.zip is in no format", "dialogflow-cx"),
        "cut.zip": (zipped(cut), "cut.zip/flows/Rental/Rental.json, line 1", "broken JSON"),
        "two.zip": (
            zipped(two),
            "two.zip holds several bots",
            "its platform and fill in parser.bot",
        ),
    }
    jobs = {name: api.start(api.project(case[0], name), "prepare") for name, case in wrong.items()}
    for name, (_, start, more) in wrong.items():
        error = api.ended(jobs[name], "failed")["error"]
        assert error.startswith(start)
        assert more in error
        assert "--" not in error
        assert str(api.service.store.root) not in error
