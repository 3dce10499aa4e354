from pathlib import Path
from xml.etree import ElementTree

import pytest


@pytest.mark.parametrize(
    ("gate", "holds", "fails"),
    [
        ("min_passed", 0.5, 1),
        ("max_intent_errors", 0.9, 0),
        ("min_node_coverage", 0.8, 0.81),
        ("min_intent_coverage", 0.8, 0.81),
        ("min_transition_coverage", 0.8, 1),
        ("max_warnings", 50, 0),
    ],
)
def test_each_gate_holds_up_to_its_limit(play, botsim, Shop, shop, gate, holds, fails):
    shop["nodes"].append({"id": "attic", "final": True})
    shop["intents"].append({"id": "dust", "utterances": ["dust the attic"]})
    shop["transitions"].append({"id": "dust", "source": "attic", "intent": "dust", "move": "end"})
    Path("botsim.overlay.toml").write_text('[paraphrases]\nrefund = ["money back"]\n')
    Path("botsim.toml").write_text(f"[gates]\n{gate} = {holds}\n")
    run = play(Shop())
    assert run.code == 0, run.out
    botsim("report", run.folder, "--set", f"gates.{gate}={fails}")
    verdict = run.summary["verdict"]
    assert verdict["exit_code"] == 1
    assert [g["name"] for g in verdict["gates"] if g["state"] != "holds"] == [gate]
    junit = ElementTree.parse(run.folder / "junit.xml")
    assert [case.get("name") for case in junit.iterfind(".//testcase[failure]")] == [gate]


def test_low_coverage_of_a_bot_that_is_down_fails_nothing_and_passes_nothing(play):
    def down(session, text):
        raise ConnectionError("no route")

    run = play(down, "--set", "gates.min_node_coverage=1")
    assert run.code == 3
    junit = ElementTree.parse(run.folder / "junit.xml").getroot()
    assert (junit.get("failures"), junit.get("errors")) == ("0", "2")


def test_a_partial_run_does_not_pass(play, botsim, Shop):
    run = play(Shop())
    log = run.folder / "episodes.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:5]))
    assert "The run is unfinished: it played 5 of" in botsim("report", run.folder).out
    assert run.summary["verdict"]["exit_code"] == 3
