"""Botium suites, over HTTP and on an emulator."""

import json
from pathlib import Path

import botium_dialect
import pytest
from aiohttp import web

FIELDS = [f"--set=client.{k}={k}" for k in ("buttons", "intent", "confidence", "entities", "media")]
MENU = "#me\nmenu\n\n#bot\n"


@pytest.fixture
def play(check, serve):
    async def handle(request):
        text = json.loads(await request.text())["text"]
        reply = botium_dialect.REPLIES.get(text, botium_dialect.FALLBACK)
        return web.json_response(reply, status=200 if reply else 500)

    url = serve(handle)

    def run(files=(), *flags, path="suite"):
        for name, text in dict(files).items():
            Path("suite", name).parent.mkdir(parents=True, exist_ok=True)
            Path("suite", name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return check(None, f"--tests={path}", f"--set=client.url={url}", *flags, alone=True)

    return run


def test_each_part_of_the_format_gets_the_verdict_that_botium_gives(play):
    verdicts = botium_dialect.write(Path("suite"))
    result = play((), *FIELDS)
    assert result.states == {name: "passed" if v else "failed" for name, v in verdicts.items()}
    assert result.finding("other words").where == "suite/other words.convo.txt:6"
    assert result.finding("crash").where.startswith("suite/crash.convo.txt")


def test_what_cannot_be_run_is_named_and_never_passed(play):
    convos = {
        "INTENT_CONFIDENCE": MENU + "Pick\nINTENT_CONFIDENCE 50",
        "media": MENU + "!MEDIA a.png",
        "FORMS": MENU + "Pick\nFORMS name",
        "MY_CHECK": MENU + "Pick\nMY_CHECK a | b",
        "UPDATE_CUSTOM": "#me\nmenu\nUPDATE_CUSTOM a|b\n\n#bot\nPick",
        "regular expression": MENU + "JSON_PATH $.messages[?(@ =~ /(.*)*x/)]",
        "$env": "#me\n$env(HOME)\n\n#bot\n",
        "no partial": "#include lost\n\n" + MENU,
        "includes itself": "#include ring\n\n" + MENU,
        "channel": "#me kitchen\nmenu\n\n#bot\n",
        "no #bot": "#me\nmenu",
        "limit": "#me\nMANY\n\n#bot\n" * 9,
        "included partials": "#include fork0\n\n" + MENU,
    }
    files = {f"{n}.convo.txt": f"{name}\n\n{text}" for n, (name, text) in enumerate(convos.items())}
    files["ring.pconvo.txt"] = "ring\n\n#include ring"
    for n in range(40):
        files[f"fork{n}.pconvo.txt"] = f"fork{n}\n\n" + f"#include fork{n + 1}\n\n" * 2 * (n < 39)
    files["many.utterances.txt"] = "MANY\na\nb\nc"
    files["Excel.xlsx"] = ""
    result = play(files)
    assert (result.code, set(result.states.values())) == (3, {"untested"})
    assert "Tests: 14 (14 untested)" in result.out
    for name, reason in result.reasons.items():
        assert name.lower().replace("intent_", "") in reason.lower()


def test_an_asserter_that_cannot_be_checked_hides_no_failure(play):
    result = play({"a.convo.txt": f"a\n\n{MENU}FORMS name\n\n{MENU}Goodbye"})
    assert result.states == {"a": "failed"}


def test_the_capabilities_of_botium_json_hold_for_a_convo_that_is_named_alone(play):
    capabilities = {"botium": {"Capabilities": {"SCRIPTING_MATCHING_MODE": "equals"}}}
    files = {
        "botium.json": json.dumps(capabilities),
        "lists/pick.utterances.txt": "PICK\nPick one.\n",
        "spec/whole.convo.txt": f"whole\n\n{MENU}PICK",
        "spec/part.convo.txt": f"part\n\n{MENU}Pick",
        "spec/skip_old.convo.txt": f"old\n\n{MENU}Gone",
    }
    assert play(files).states == {"part": "failed", "whole": "passed"}
    assert play(path="suite/spec/whole.convo.txt").states == {"whole": "passed"}


def test_files_from_windows_are_read_and_an_empty_wording_matches_nothing(play):
    files = {
        "a.convo.txt": f"a\n\n{MENU}Pick\n".replace("\n", "\r\n").encode("utf-8-sig"),
        "b.convo.txt": f"b\n\n{MENU}BYE\n",
        "bye.utterances.txt": "BYE\nGoodbye\n\n",
    }
    assert play(files).states == {"a": "passed", "b": "failed"}


def test_a_run_is_written_as_convos_that_guard_it(botsim, check, tables):
    odd = ("Nothing is reserved.", '"!BUTTONS are $gone | *."')
    assert check(None, bot=tables(odd)).code == 0
    written = botsim("suites", "botium", "run", "--out=convos")
    assert "made-up replies" in written.out
    assert any(Path("convos").glob("*.utterances.txt"))
    assert botsim("suites", "botium", "run", "--out=convos").code == 2
    states = check(None, "--tests=convos", "--seed=5", alone=True).states
    assert list(states.values()) == ["passed"] * len(list(Path("convos").glob("*.convo.txt")))
    changed = tables(odd, ("Shall I book it?", "Sure?"))
    assert "failed" in check(None, "--tests=convos", bot=changed, alone=True).states.values()


def test_every_convo_of_the_corpus_is_read(play, corpus):
    result = play(path=corpus / "botium")
    files = {case.where.rpartition(":")[0] for case in result.summary.suite.cases}
    assert files == {str(path) for path in (corpus / "botium").rglob("*.convo.txt")}
