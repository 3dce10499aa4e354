"""`botsim plugins new`. The nox sessions `types` and `install` also try what it writes."""

import json
from pathlib import Path

import pytest

LONGEST = "a-name-of-thirty-letters-12345"


def test_the_demo_of_a_new_platform_finds_its_planted_fault(botsim, install):
    assert "botsim demo acme" in botsim("plugins", "new", "acme").out
    install(Path("botsim_acme").resolve())
    assert botsim("demo", "acme", "--out", "run").code == 0
    summary = json.loads(Path("run/summary.json").read_text())
    errors = [f["cause"] for f in summary["findings"] if f["severity"] == "error"]
    assert (errors, summary["episodes"]["inconclusive"]) == (["unfilled_placeholder"], 0)


def test_each_kind_passes_its_tests_and_ruff(botsim, install, tool, tmp_path):
    kinds = {LONGEST: "platform", "3cx": "nlu", "class": "NLG", "zz": "policy rule"}
    kinds |= {LONGEST[:-1] + kind[0]: kind for kind in ("check", "user", "goals", "language")}
    for name, kind in kinds.items():
        assert botsim("plugins", "new", name, "--kind", kind).code == 0
    folders = sorted(tmp_path.glob("botsim_*"))
    for folder in folders:
        install(folder)
    assert "skipped" not in tool("pytest", "-W", "error", *folders)
    tool("ruff", "check", "--select", "E,W,F,I,B,UP,SIM,C4,RET,PTH,RUF", *folders)
    tool("ruff", "format", "--check", *folders)


@pytest.mark.parametrize(
    "typed",
    ["my-bot", "My_Bot", " my bot ", "botsim-my-bot", "./botsim_my_bot/", "BotSIM.my.böt"],
)
def test_a_name_is_taken_as_people_type_it(botsim, typed):
    assert botsim("plugins", "new", typed).code == 0
    assert 'name = "botsim-my-bot"' in Path("botsim_my_bot/pyproject.toml").read_text()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([""], "cannot name a plugin"),
        (["botsim"], "cannot name a plugin"),
        (["../up"], "cannot name a plugin"),
        (['a"b'], "cannot name a plugin"),
        (["机器人"], "Latin letters"),
        ([LONGEST + "6"], "up to 30"),
        (["Core"], "botsim-core is installed"),
        (["design"], "botsim-core already brings the parser 'design'"),
        (["fuzzy", "--kind", "nlu"], "already brings the nlu 'fuzzy'"),
        (["acme", "--kind", "plattform"], "Did you mean 'platform'?"),
    ],
)
def test_what_cannot_work_is_refused_and_nothing_is_written(botsim, tmp_path, args, message):
    result = botsim("plugins", "new", *args)
    assert (result.code, message in result.err, list(tmp_path.iterdir())) == (2, True, [])


def test_an_empty_folder_is_filled_and_any_other_is_left_alone(botsim):
    Path("botsim_acme").mkdir()
    assert botsim("plugins", "new", "acme").code == 0
    Path("botsim_acme/README.md").write_text("mine")
    result = botsim("plugins", "new", "acme")
    assert (result.code, "already there" in result.err) == (2, True)
    assert Path("botsim_acme/README.md").read_text() == "mine"
