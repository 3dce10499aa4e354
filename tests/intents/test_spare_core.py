"""A large bot's intents are studied by another process."""

import shutil
from pathlib import Path

import pytest

from botsim_core.pipeline import intents


@pytest.mark.parametrize("fails", [False, True])
def test_the_study_is_the_same_whatever_becomes_of_that_process(botsim, desk, monkeypatch, fails):
    botsim("parse", desk.save(), "--out", "run")
    botsim("goals", "run")
    alone, study_of, made_here = Path("run/intents.json").read_text(), intents.study_of, []
    monkeypatch.setattr(intents, "PHRASES_FOR_A_CORE", 1)
    monkeypatch.setattr(intents, "cores", lambda: 2)
    monkeypatch.setattr(intents, "study_of", lambda *all: made_here.append(1) or study_of(*all))
    if fails:
        monkeypatch.setattr("sys.executable", shutil.which("false"))

    assert botsim("goals", "run").code == 0
    assert Path("run/intents.json").read_text() == alone and "refund" in alone
    assert bool(made_here) == fails
