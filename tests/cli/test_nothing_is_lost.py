"""A command removes nothing until its own work can start, and only what BotSIM wrote."""

import json
import sys
from pathlib import Path

import pytest

from botsim_core import BotsimError
from botsim_core.clients.plain import PlainClient
from botsim_core.pipeline.goals import GoalSupply
from botsim_core.workers.dispatch import Processes

CLIENT = "--set=client.target=the_bot:reply"
MISTAKES = [
    ["--utterances=absent.csv"],
    ["--set=client.target=absent:reply"],
    ["--set=run.overlay=absent.toml"],
    ["--against=design.json"],
]


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def earlier(play, Shop):
    return play(Shop(), "--episodes=3").folder


@pytest.fixture
def refused(botsim):
    """Run a command that must exit 2 and change nothing, and return its message."""

    def run(*args):
        before, result = everything(), botsim(*args)
        assert (result.code, everything()) == (2, before), result
        return result.err

    return run


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_refused_run_changes_nothing(refused, earlier, mistake):
    for out in ([], ["--out=new/deep"], ["--out=new", "--overwrite"]):
        refused("run", "design.json", CLIENT, *mistake, *out)
    refused("run", "design.json", CLIENT, *mistake, "--out", earlier, "--overwrite")


def test_a_refused_stage_changes_nothing(refused, earlier):
    refused("goals", earlier, "--overwrite", "--utterances=absent.csv")
    refused("simulate", earlier, "--overwrite", "--set=client.target=absent:reply")
    refused("parse", "design.json", "--out", earlier, "--overwrite", "--client=absent")


def refuse(*_, **__):
    raise BotsimError("Refused.")


@pytest.mark.parametrize(
    ("owner", "name", "flags"), [(PlainClient, "open", []), (Processes, "run", ["--workers=2"])]
)
def test_a_client_or_executor_that_cannot_start_ousts_no_run(
    refused, earlier, monkeypatch, owner, name, flags
):
    monkeypatch.setattr(owner, name, refuse)
    refused("run", "design.json", CLIENT, "--out", earlier, "--overwrite", *flags)
    refused("simulate", earlier, "--overwrite", *flags)
    refused("run", "design.json", CLIENT, *flags)


def test_planning_that_fails_at_its_end_keeps_the_episodes(refused, earlier, monkeypatch):
    monkeypatch.setattr(GoalSupply, "unplanned", refuse)
    refused("goals", earlier, "--overwrite")


@pytest.mark.parametrize("name", ["manifest.json", "design.json", "report.html", "summary.md"])
@pytest.mark.parametrize("text", ['{"name": "My app", "format": 1}', "Mine"])
def test_a_users_file_is_never_replaced(refused, earlier, name, text):
    Path("site").mkdir()
    Path("site", name).write_text(text)
    for flag in ([], ["--overwrite"], ["--resume"]):
        assert "did not write" in refused("run", "design.json", CLIENT, "--out=site", *flag)
    assert "did not write" in refused("demo", "--out=site", "--overwrite")
    assert "did not write" in refused("parse", "design.json", "--out=site", "--overwrite")
    refused("goals", "site", "--overwrite")


def test_a_users_file_in_a_prepared_folder_is_not_replaced(botsim, refused, earlier):
    botsim("parse", "design.json", "--out=new", CLIENT)
    Path("new/summary.md").write_text("Mine")
    assert "did not write" in refused("goals", "new")


def test_overwriting_replaces_the_run_and_keeps_the_rest(botsim, earlier):
    (earlier / "notes.txt").write_text("Mine")
    names = sorted(earlier.iterdir())
    botsim("run", "design.json", CLIENT, "--out", earlier, "--overwrite", "--episodes=5")
    assert sorted(earlier.iterdir()) == names
    assert json.loads((earlier / "summary.json").read_text())["episodes"]["passed"] == 5
    assert len((earlier / "started.txt").read_text().split()) == 5


def test_a_run_into_its_export_leaves_no_lock(refused, earlier):
    Path("export").mkdir()
    Path("design.json").rename("export/design.json")
    for command in ("run", "parse"):
        assert "over its source" in refused(command, "export", CLIENT, "--out=export")


def test_the_demo_reads_nothing_of_the_working_folder(botsim, monkeypatch):
    monkeypatch.delitem(sys.modules, "botsim_core.demo.bot", raising=False)
    Path("botsim.overlay.toml").write_text("broken [")
    Path("botsim.toml").write_text('[plugins]\ndisabled = ["core"]')
    assert botsim("demo", "--out=demo").code == 0
    assert str(Path.cwd()) not in sys.path
    Path("botsim.toml").unlink()
    assert botsim("accept", "demo", "--all", "--reason=Planted.").code == 0
    assert Path("botsim.overlay.toml").read_text() == "broken ["


@pytest.mark.parametrize("name", ["typo.toml", "elsewhere/botsim.overlay.toml"])
def test_a_named_overlay_must_exist(refused, earlier, name):
    flag = f"--set=run.overlay={name}"
    for command in (["lint", "design.json"], ["report", earlier], ["replay", earlier, "flow-1"]):
        assert f"{name} does not exist" in refused(*command, flag)
    Path("botsim.toml").write_text(f'[run]\noverlay = "{name}"')
    for flags in ([], ["--config=botsim.toml"]):
        assert f"{name} does not exist" in refused("run", "design.json", CLIENT, *flags)


def test_an_overlay_that_is_not_named_need_not_exist(botsim, earlier):
    Path("ci.toml").write_text("[run]\nseed = 1")
    assert botsim("lint", "design.json", "--config=ci.toml").code == 0


def test_accepting_may_start_the_named_overlay(botsim, play, Mute):
    folder = play(Mute()).folder
    assert botsim("accept", folder, "--all", "--reason=So.", "--set=run.overlay=new.toml").code == 0
    assert "So." in Path("new.toml").read_text()


def test_a_run_whose_overlay_has_gone_is_reported_and_not_played(
    botsim, refused, play, Shop, caplog
):
    Path("own.toml").touch()
    Path("botsim.toml").write_text('[run]\noverlay = "own.toml"')
    folder = play(Shop(), "--episodes=3").folder
    Path("own.toml").unlink()
    assert (botsim("report", folder).code, "own.toml does not exist" in caplog.text) == (0, True)
    assert "own.toml does not exist" in refused("simulate", folder, "--overwrite")
