"""`botsim lint`, and how its findings join a platform's and a run's."""

import json
from importlib.resources import files
from pathlib import Path

import pytest

from botsim_core import Finding


def saved(bot):
    Path("design.json").write_text(json.dumps(bot.data))
    return "design.json"


def found(result):
    return json.loads(result.out)["findings"]


def own(cause, element, **fields):
    words = dict.fromkeys(("where", "message", "suggestion"), "")
    return Finding(cause=cause, severity="warning", element=element, **words, **fields)


def test_json_has_the_shape_of_a_runs_findings(botsim, bot):
    result = botsim("lint", saved(bot), "--json")
    (finding,) = found(result)
    assert result.code == 1
    assert finding["where"] == "design.json, node order"
    assert (finding["cause"], finding["severity"], finding["count"]) == ("dead_end", "error", 1)
    assert 'Add a transition from the node "order"' in finding["suggestion"]


def test_warnings_fail_only_past_their_gate(botsim, bot):
    bot.finish()
    bot.intent("[red]spare\x1b", "anything")
    result = botsim("lint", saved(bot))
    assert result.code == 0
    assert 'the intent "[red]spare\\x1b"' in result.out
    assert result.out.endswith("cafe (design): 0 errors, 1 warning\n")
    assert botsim("lint", "design.json", "--set", "gates.max_warnings=0").code == 1


def test_an_accepted_error_survives_an_unrelated_edit(botsim, bot):
    name = found(botsim("lint", saved(bot), "--json"))[0]["id"]
    Path("botsim.overlay.toml").write_text(f'[[accepted]]\nid = "{name}"\nreason = "known"')
    bot.task("hours", final=True)
    bot.data["nodes"].reverse()
    result = botsim("lint", saved(bot), "--json")
    assert (result.code, [f["accepted"] for f in found(result)]) == (0, ["known"])


def test_a_missing_source_is_misuse(botsim):
    result = botsim("lint", "nothing.json", "--json")
    assert (result.code, result.out) == (2, "")
    assert "nothing.json" in result.err


def test_a_platforms_finding_takes_the_place_of_a_common_one(bot):
    bot.data["nodes"][1]["actions"] = [{"texts": "Hello, {guest}."}]
    shown = bot.finish({"texts": "Bye, {guest}. That is {total}."})
    kept, other = bot.lint(
        own("undeclared", shown, subject="Guest", explains=("unfilled_placeholder",))
    )
    assert (kept.cause, other.subject) == ("undeclared", "total")
    assert "node:order" in kept.also
    assert bot.lint(replaces=("unfilled_placeholder",)) == ()


TRAVEL = {
    "dangling_reference": ("        next: kept\n", "        next: kpet\n"),
    "dead_end": ("message: Your booking stays as it is., next: done}", "message: It stays.}"),
    "unfilled_placeholder": ("its way to {email}", "its way to {mail}"),
    "loop": ("as freight., next: forget}", "as freight., next: ask_weight}"),
}


@pytest.mark.parametrize("cause", TRAVEL)
def test_one_fault_is_one_finding_with_the_episodes_that_meet_it(botsim, cause):
    sound = (files("botsim_flowbot") / "demo" / "travel-sound.yaml").read_text()
    Path("bot.yaml").write_text(sound.replace(*TRAVEL[cause]))
    (linted,) = found(botsim("lint", "bot.yaml", "--json"))
    assert (linted["cause"], linted["severity"]) == (cause, "error")
    botsim("run", "bot.yaml", "--out", "out", "--set", "goals.paraphrases_per_seed=0")
    findings = json.loads(Path("out/summary.json").read_text())["findings"]
    (error,) = (finding for finding in findings if finding["severity"] == "error")
    assert error["id"] == linted["id"]
    assert error["episode"]


@pytest.mark.parametrize("platform", ["cx", "es", "einstein", "rasa"])
def test_bots_that_people_run_have_no_error_and_few_warnings(botsim, corpus, platform):
    results = [botsim("lint", p, "--json") for p in (corpus / platform).iterdir() if p.is_dir()]
    readable = [found(result) for result in results if result.code != 2]
    assert len(readable) >= len(results) - 1
    for findings in readable:
        # One agent does show users a misspelt reference.
        errors = [f["message"] for f in findings if f["severity"] == "error"]
        assert [message for message in errors if "$sesión.params" not in message] == []
        assert len(findings) <= 30
        assert all(f["where"] and f["suggestion"] for f in findings)
