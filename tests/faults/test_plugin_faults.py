"""A plugin that raises in the middle of a run."""

import sys
from pathlib import Path

import pytest
from rig import summary, transcripts

PLUGIN = """
import itertools, pathlib
import orders
from botsim_core import BotTurn, Component, Traits, hookimpl

calls = itertools.count()

def fails(kind):
    if pathlib.Path(kind).exists() and next(calls) > 20:
        raise KeyError(kind)

class Part:
    traits = Traits(local=True)
    async def word(self, draft):
        return fails("nlg") or draft.text
    def respond(self, act, situation):
        return fails("policy rule")
    async def open(self, session):
        return Talk(session.id)
    async def close(self):
        pass

class Talk:
    def __init__(self, name):
        self.name = name
    async def start(self):
        return BotTurn()
    async def send(self, text):
        fails("client")
        if pathlib.Path("careless").exists() and next(calls) > 20:
            return None
        return BotTurn(messages=orders.reply(self.name, text))
    async def close(self):
        pass

def part():
    return [Component(name="shaky", summary="Fails.", factory=lambda *_: Part())]

botsim_nlg = hookimpl(lambda: part())
botsim_clients = hookimpl(lambda: part())
botsim_policy_rules = hookimpl(lambda: part())
"""


@pytest.fixture
def command(rig):
    info = Path("site/botsim_shaky-1.0.dist-info").resolve()
    info.mkdir(parents=True)
    (info / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: botsim-shaky\nVersion: 1.0\nRequires-Dist: botsim-core>=0.1\n"
    )
    (info / "entry_points.txt").write_text("[botsim]\nshaky = botsim_shaky\n")
    (info.parent / "botsim_shaky.py").write_text(PLUGIN)
    sys.path.insert(0, str(info.parent))
    choices = [f"--set={key}=shaky" for key in ("client.name", "nlg.name", "policy.rules")]
    yield ["run", "design.json", "--out=run", "--episodes=40", *choices]
    sys.modules.pop("botsim_shaky", None)


@pytest.mark.parametrize(
    ("fault", "kind", "workers"),
    [
        ("nlg", "nlg", 1),
        ("policy rule", "policy rule", 1),
        ("client", "client", 1),
        ("careless", "client", 1),
        ("nlg", "nlg", 2),
    ],
)
def test_the_plugin_is_named_and_finished_episodes_are_kept(botsim, command, fault, kind, workers):
    Path(fault).touch()
    result = botsim(*command, "--workers", workers)
    assert result.code == 2
    assert f"The {kind} 'shaky' of the plugin botsim-shaky failed" in result.err
    kept = transcripts("run")
    assert len(kept) >= 3
    assert (summary("run")["partial"], summary("run")["episodes"]["passed"]) == (True, len(kept))
    Path(fault).unlink()
    assert botsim(*command, "--resume", "--workers=1").code == 0
    assert len(transcripts("run")) == 40
    assert kept.items() <= transcripts("run").items()
