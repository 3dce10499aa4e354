"""Each mistake gives one clear message and the contract's exit code."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest


def refusal(result):
    assert result.code == 2
    [line] = result.err.splitlines()
    return line


@pytest.mark.parametrize("command", [["run"], ["chat"], ["init"], ["parse", "--out", "run"]])
def test_a_missing_path(botsim, command):
    assert "nowhere does not exist" in refusal(botsim(*command, "nowhere"))
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bot.txt", b"hello", "no format that an installed parser knows"),
        ("bot.json", b"{}", "no format that an installed parser knows"),
        ("bot.json", b'{"nodes": [],\n "transitions": [}', "bot.json, line 2, column 18"),
        ("bot.json", b"", "broken JSON"),
        ("bot.json", b'{"nodes": "\xe9"}', "not UTF-8"),
        ("bot.zip", b"PK nonsense", "not a readable zip"),
        ("bot.json", b'{"nodes": [], "transitions": [], "name": "a"}', "start"),
        ("bot.json", b'{"nodes": [], "transitions": [], "format": 2}', "Upgrade"),
    ],
)
def test_an_unreadable_source(botsim, name, content, message):
    Path(name).write_bytes(content)
    assert message in refusal(botsim("run", name))


def test_an_empty_folder(botsim):
    Path("bot").mkdir()
    assert "no format" in refusal(botsim("run", "bot"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("run.sead=3", "Did you mean 'seed'?"),
        ("rnu.seed=3", "Did you mean 'run'"),
        ("run.seed=many", "run.seed: expected a whole number"),
        ("run.concurrency=0", "concurrency"),
        ("nlu.name=fuzy", "Did you mean 'fuzzy'?"),
        ("nlu.treshold=0.5", "Did you mean 'threshold'?"),
        ("client.targt=a:b", "Did you mean 'target'?"),
        ("policy.rules=agenda,retyr", "Did you mean 'retry'?"),
        ("seed", "SECTION.KEY=VALUE"),
        ("client.target=no_such_module:reply", "cannot import no_such_module"),
    ],
)
def test_a_misspelt_setting(play, Shop, setting, message):
    run = play(Shop(), "--set", setting)
    assert message in refusal(run)
    assert not (run.folder / "manifest.json").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[run]\nsead = 3", "botsim.toml: run: unknown key 'sead'"),
        ("[run\nseed = 3", "botsim.toml: broken TOML"),
        ("run = 3", "run is a section"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_faulty_settings_file(play, Shop, text, message):
    Path("botsim.toml").write_text(text)
    assert message in refusal(play(Shop()))


def test_a_design_with_no_client(play):
    assert "--client http" in refusal(play(None))


def test_a_design_whose_ids_clash(play, Shop, shop):
    shop["nodes"].append({"id": "menu"})
    assert "more than one node or question has the id 'menu'" in refusal(play(Shop()))


def test_an_unreachable_server(play):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        run = play(None, "--client", "http", "--set", f"client.url={address}/chat")
    assert (run.code, run.verdicts(), run.errors) == (3, {("error", "transport")}, [])
    assert (run.out + run.err).count(f"cannot connect to {address}") == 1
    assert run.summary["episodes"]["total"] == len(run.lines("goals.jsonl"))
    assert run.summary["coverage"]["nodes"]["covered"] == 0


def test_a_run_that_cannot_start_leaves_no_folder(botsim, shop):
    Path("design.json").write_text(json.dumps(shop))
    assert botsim("run", "design.json", "--set", "client.target=absent:reply").code == 2
    assert list(Path("botsim-runs").glob("*")) == []


def test_an_earlier_run_is_overwritten_only_when_asked(botsim, play, Shop):
    folder = play(Shop(), "--episodes", 3).folder
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for command in (
        ["demo", "--out", folder],
        ["parse", "design.json", "--out", folder],
        ["goals", folder],
        ["simulate", folder],
    ):
        assert "--overwrite" in refusal(botsim(*command))
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert botsim("demo", "--out", folder, "--overwrite").code == 0
    assert json.loads((folder / "design.json").read_text())["name"] == "Bike shop"


def test_a_run_never_writes_over_its_source(botsim, shop):
    Path("design.json").write_text(json.dumps(shop))
    assert "over its source" in refusal(botsim("parse", "design.json", "--out", ".", "--overwrite"))


def test_a_stage_out_of_order(botsim, shop):
    assert "not a run folder" in refusal(botsim("goals", "."))
    Path("design.json").write_text(json.dumps(shop))
    botsim("parse", "design.json", "--out", "run")
    assert "botsim goals" in refusal(botsim("simulate", "run"))
    assert "botsim simulate" in refusal(botsim("report", "run"))


def test_a_platform_with_no_mutation_operators(botsim, play, Shop):
    play(Shop())
    assert "cannot plant faults" in refusal(botsim("mutate", "design.json"))


def test_retries_print_nothing(shop, tmp_path):
    (tmp_path / "design.json").write_text(json.dumps(shop))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"client.url=http://127.0.0.1:{closed.getsockname()[1]}"
        command = [sys.executable, "-m", "botsim_core", "run", "design.json", "--set", url]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (3, "")


def test_a_terminal_that_cannot_spell_the_bots_name(shop, tmp_path):
    (tmp_path / "design.json").write_text(json.dumps({**shop, "name": "Café"}))
    command = [sys.executable, "-m", "botsim_core", "parse", "design.json", "--out", "run"]
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert b"Caf\\xe9: 4 intents" in subprocess.check_output(command, cwd=tmp_path, env=env)


def test_an_acceptance_with_no_reason(play, Shop):
    Path("botsim.overlay.toml").write_text('[[accepted]]\nid = "0123456789"\nreason = ""\n')
    assert "0123456789 needs a reason" in refusal(play(Shop()))
