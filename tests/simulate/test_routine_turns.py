"""The judge's short way through a turn in which nothing is amiss."""

import json

import pytest

from botsim_core.plugins.registry import Registry
from botsim_core.simulate.tracking.hypotheses import Observation


def episodes(folder):
    lines = map(json.loads, (folder / "episodes.jsonl").read_bytes().splitlines())
    return {episode["id"]: episode | {"seconds": 0} for episode in lines}


@pytest.mark.parametrize("platform", ["design", "flowbot"])
def test_it_changes_no_episode(botsim, tmp_path, monkeypatch, platform):
    demo = Registry.discover().get("parser", platform).demo
    args = ["run", demo.source, "--no-trace", "--episodes=200", "--set=run.shrink=false"]
    args += [f"--set={key}={value}" for key, value in demo.settings.items()]
    is_routine, answers = Observation.is_routine, []

    def counted(*args):
        answers.append(is_routine(*args))
        return answers[-1]

    for name, way in (("short", counted), ("long", lambda *_: False)):
        monkeypatch.setattr(Observation, "is_routine", way)
        botsim(*args, "--out", name)
    assert set(answers) == {True, False}
    assert episodes(tmp_path / "short") == episodes(tmp_path / "long")
