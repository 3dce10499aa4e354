"""The same options on each platform's own export."""

import json
import shutil
from pathlib import Path

import pytest

import botsim_core
from botsim_core import Index, Run

LIBRARY = Path(__file__).parents[2] / "plugins/botsim_rasa/tests/library"


def exported(cafe, platform):
    demo = botsim_core.installed_components()["parser"][platform].demo
    shutil.copytree(LIBRARY if platform == "rasa" else demo.source, "export")
    cafe.commit()


def reword_a_question(folder):
    """Put a word before the first question that stands once in the export, and return both."""
    files = {p: p.read_text(encoding="utf-8") for p in Path("export").rglob("*") if p.is_file()}
    # Nothing leads to some of the demos' planted faults.
    faulty = " ".join(f"{f.where} {f.also}" for f in Run(folder).lint if f.severity == "error")
    for message in Index(Run(folder).design).messages.values():
        text, *others = message.say.texts or [""]
        holders = [path for path, content in files.items() if text in content]
        if (
            text.endswith("?")
            and not others
            and len(holders) == 1
            and message.owner.name not in faulty
        ):
            holders[0].write_text(files[holders[0]].replace(text, f"So {text}"), encoding="utf-8")
            return text, f"So {text}"
    raise AssertionError("no question to reword")


@pytest.mark.parametrize("platform", ["dialogflow-cx", "dialogflow-es", "einstein", "rasa"])
def test_a_new_wording_is_shown_and_the_planted_faults_fail_nothing(cafe, platform):
    exported(cafe, platform)
    same = cafe.since(source="export")
    assert same.code == 0 and "Nothing has changed" in same.out
    before, after = reword_a_question(same.folder)
    run = cafe.since(source="export")
    assert (run.code, run.causes(), run.summary["scope"]["whole"]) == (0, set(), "")
    assert run.changes and all(before in old and after in new for old, new in run.changes)


def test_a_change_that_only_a_live_model_could_play_is_no_pass(cafe):
    exported(cafe, "agentforce")
    assert cafe.since(source="export").code == 0
    script = next(Path("export").rglob("*.agent"))
    head, mark, rest = script.read_text(encoding="utf-8").rpartition('description: "')
    script.write_text(f"{head}{mark}Now. {rest}", encoding="utf-8")
    assert cafe.since(source="export").code == 3


def test_a_moved_folder_is_found_and_what_no_design_holds_is_played(cafe):
    exported(cafe, "dialogflow-cx")
    Path("export").rename("agent")
    assert "Nothing has changed" in cafe.since(source="agent").out
    flow = next(Path("agent/flows").glob("*/*.json"))
    data = json.loads(flow.read_text(encoding="utf-8"))
    flow.write_text(json.dumps({**data, "nluSettings": {"classificationThreshold": 0.2}}))
    scope = cafe.since("--episodes=3", source="agent").summary["scope"]
    assert not scope["edits"] and not scope["whole"] and scope["parts"]["en"]["elements"]
    Path("agent/hook.py").write_text("raise SystemExit")
    assert (
        'what "hook.py" can affect is not known' in cafe.since("--episodes=3", source="agent").out
    )


def test_a_folder_with_the_ending_of_a_scratch_file_is_compared(cafe):
    exported(cafe, "dialogflow-cx")
    folder = min(Path("export/intents").glob("*/trainingPhrases")).parent
    folder = folder.rename(folder.with_name("call.log"))
    cafe.commit()
    Path("export/debug.log").write_text("Exported.")
    cafe.edit('"text": "', '"text": "so ', next(folder.glob("trainingPhrases/*.json")))
    [file] = cafe.since("--episodes=3", source="export").summary["scope"]["files"]
    assert file.startswith("intents/call.log/")


@pytest.mark.parametrize(
    ("platform", "file"),
    [("dialogflow-cx", "agent.json"), ("einstein", "*.bot-meta.xml")],
)
def test_an_export_that_is_given_by_one_file_is_compared_whole(cafe, platform, file):
    exported(cafe, platform)
    source = next(Path("export").rglob(file))
    same = cafe.since(source=source)
    assert "Nothing has changed" in same.out
    reword_a_question(same.folder)
    run = cafe.since(source=source)
    assert run.changes and not run.summary["scope"]["whole"]
