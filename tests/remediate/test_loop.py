"""Run, remediate, import, run again, compare."""

import json
import shutil
from itertools import product
from pathlib import Path

import pytest

from botsim_core.plugins.registry import Registry

# Users' words that the travel bot's training phrases lack, in each of some frames.
FRAMES = ("{}", "{} please", "hello, {}", "{} for tomorrow", "quick one: {}", "{}, thanks")
SAID = {
    "book_hotel": ("any beds free", "a hostel or guesthouse", "lodging downtown", "a double suite"),
    "rent_car": ("some wheels", "an automatic sedan", "a cheap jeep", "a convertible"),
    "baggage": ("carry-on limits", "my rucksack", "skis in the hold", "overweight trolley"),
    "passport": ("customs rules", "entry permit", "immigration forms", "valid ID"),
}


def eval_errors(botsim):
    result = botsim("compare", "before", "after", "--json")
    assert result.code == 0, result.out
    return next(c for c in json.loads(result.out)["changes"] if c["name"] == "intent errors, eval")


def test_fixes_from_dev_lower_the_errors_on_eval(botsim):
    pytest.importorskip("botsim_flowbot")
    demo = Registry.discover().get("parser", "flowbot").demo.source
    bot = Path(shutil.copy(demo.with_name("travel-sound.yaml"), "bot.yaml"))
    rows = [
        json.dumps({"intent": intent, "text": frame.format(text)})
        for intent, texts in SAID.items()
        for frame, text in product(FRAMES, texts)
    ]
    Path("said.jsonl").write_text("\n".join(rows))
    original = bot.read_bytes()

    botsim("run", bot, "--utterances", "said.jsonl", "--out", "before")
    assert botsim("remediate", "before", "--out", "fixes").code == 0
    botsim("run", "fixes/import/bot.yaml", "--utterances", "said.jsonl", "--out", "after")

    change = eval_errors(botsim)
    assert change["after"]["count"] < change["before"]["count"] / 2
    assert (change["significant"], change["worse"], change["estimated"]) == (True, False, True)
    assert bot.read_bytes() == original
    trained = json.loads(Path("after/design.json").read_text())["intents"]
    probes = [
        json.loads(line).get("probe", {})
        for line in Path("before/goals.jsonl").read_text().splitlines()
    ]
    held_out = {probe["text"] for probe in probes if probe.get("split") == "eval"}
    assert len(held_out) > 30
    assert not held_out & {u["text"] for intent in trained for u in intent.get("utterances", ())}


@pytest.fixture
def missed(play, Shop):
    Path("said.csv").write_text("intent,text\nrefund,money back\n")
    return play(Shop(), "--utterances", "said.csv", "--set", "goals.eval_share=0")


def test_a_plain_design_gets_its_phrases_too(botsim, missed):
    assert "Phrases added: 1." in botsim("remediate", missed.folder).out
    design = json.loads((missed.folder / "fixes/import/design.json").read_text())
    assert design["intents"][2]["utterances"][-1] == {"text": "money back"}


def test_nothing_is_overwritten(botsim, missed):
    Path("export").mkdir()
    Path("design.json").rename("export/design.json")
    for flags, message in [
        ((), "Name it with --source"),
        (("--source", "export", "--out", "export/new"), "lies within the export"),
        (("--out", "."), "not an empty folder"),
    ]:
        result = botsim("remediate", missed.folder, *flags)
        assert result.code == 2
        assert message in " ".join(result.err.split())
    assert [path.name for path in Path("export").iterdir()] == ["design.json"]
    assert botsim("remediate", missed.folder, "--source", "export").code == 0
