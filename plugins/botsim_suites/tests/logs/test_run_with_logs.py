"""`botsim run --logs`, against the demo's bike shop."""

import sys
from pathlib import Path

import pytest

from botsim_core import Run, read_summary

PART, DAY, DAYS = "Which part needs work?", "Monday, Wednesday or Friday?", "For how many days?"
NUMBER = "What is the order number?"


@pytest.fixture
def run(botsim, write, shop):
    def play(log, *flags):
        client = ("--set=client.target=botsim_core.demo.bot:reply", "--set=client.local=true")
        flags = ("--set=report.formats=markdown", "--set=run.shrink=false", *flags)
        logs = ("--logs", write("log.csv", log)) if log else ()
        result = botsim("run", shop, *logs, "--out", "out", "--overwrite", *client, *flags)
        assert result.code == 1, result.err
        return result, read_summary(Run("out"))

    return play


def test_it_shows_what_now_goes_differently_and_stops_there(run, botsim):
    result, summary = run(
        {
            "same": ["fix my gears", PART, "the chain", DAY],
            "same again": ["fix my gears", PART, "the chain", DAY],
            "changed": [
                "lend me a bike",
                DAYS,
                "yes, order it",
                "For 2 days you pay the daily rate.",
            ],
        }
    )
    [change] = summary.logs.changes
    assert (summary.logs.replayed, change.source, change.then) == (2, "log.csv, line 10", DAYS)
    assert "now go differently: 1 of 2 played" in result.out
    [episode] = (e for e in Run("out").episodes() if e.change)
    assert (episode.turns, episode.cause) == (1, "no_longer_understood")
    assert (
        "Now: with a warning, no_longer_understood" in botsim("replay", "out", change.episode).out
    )


@pytest.mark.parametrize(
    ("talk", "cause"),
    [
        (
            ["where is my order", NUMBER, "B1234", "Order B1234 is on its way."],
            "unfilled_placeholder",
        ),
        (["I need a repair", PART, "hm", PART], "entity_missed"),
    ],
)
def test_findings_are_ranked_by_the_real_conversations_at_their_place(run, talk, cause):
    log = {str(n): talk for n in range(3)} | {"other": ["bike rental", DAYS]}
    result, summary = run(log)
    assert (summary.findings[0].cause, summary.findings[0].conversations) == (cause, 3)
    assert "It concerns 3 real conversations." in result.out


def test_every_way_is_played_before_one_is_played_twice(run):
    log = {str(n): [f"fix it {n}", PART] for n in range(5)} | {"rare": ["bike rental", DAYS]}
    run(log, "--set=checks.logs.replays=2", "--workers=2")
    played = {e.id: e.transcript[0].text for e in Run("out").episodes() if e.source}
    assert played == {"log-1": "fix it 0", "log-2": "bike rental"}


def test_a_run_without_logs_loads_no_reader_and_leaves_no_figures(run, monkeypatch):
    run({"a": ["bike rental", DAYS]})
    for name in ("reading", "masking", "calls", "troubles"):
        monkeypatch.setitem(sys.modules, f"botsim_suites.logs.{name}", None)
    summary = run(None)[1]
    assert summary.logs is None and not {"logs", "failed_call"} & set(summary.checks)
    assert not Path("out/log_figures.json").exists()
