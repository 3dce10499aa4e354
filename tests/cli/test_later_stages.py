"""Which settings hold when a stage is run on a folder."""

import json
from pathlib import Path

import pytest

SETTINGS = "[run]\nseed = 3\n[gates]\nmin_reachable_coverage = 0\n"


@pytest.fixture
def run(play, Shop):
    Path("botsim.toml").write_text(f"{SETTINGS}min_node_coverage = 0.1")
    return play(Shop(), "--episodes", 1)


def test_an_edited_gate_holds_at_once(botsim, run, caplog):
    assert botsim("report", run.folder, "--check").code == 0
    Path("botsim.toml").write_text(f"{SETTINGS}min_node_coverage = 1")
    assert botsim("report", run.folder, "--check").code == 1
    assert botsim("report", run.folder, "--check", "--set=gates.min_node_coverage=0").code == 0
    assert not caplog.text


def test_a_stage_names_the_edits_that_it_leaves_aside(botsim, run, caplog):
    def seed_after(*flags):
        caplog.clear()
        assert botsim("goals", run.folder, "--overwrite", *flags).code == 0
        return json.loads((run.folder / "manifest.json").read_text())["settings"]["run"]["seed"]

    Path("botsim.toml").write_text("[run]\nseed = 4")
    assert seed_after() == 3
    assert "own run.seed holds" in caplog.text
    assert seed_after("--config", "botsim.toml") == 4
    assert not caplog.text
