"""The pages for plugin authors: their code runs, and they leave nothing out."""

import inspect
import re
import shlex
from functools import cache
from pathlib import Path

import attrs
import pytest

import botsim_core
from botsim_core.plugins import hookspecs
from botsim_core.plugins.compatibility import api_range
from botsim_core.plugins.registry import HOOKS
from botsim_core.testing.kinds import CHECKS

ROOT = Path(__file__).parents[2]
PROTOCOLS = [n for n in botsim_core.__all__ if getattr(getattr(botsim_core, n), "_is_protocol", 0)]
RECORDS = """Component Platform Demo Command Context Traits Session BotTurn Trace Halt Mutant Fixes
    LiveCall TracedCall GoalMaterial GiveUp Language Line
    JudgeSetup JudgedTurn
    Finding Ranked Draft Answer BotAct UserAct Wish Seed Log""".split()
# The core fills these in.
NOT_FOR_PLUGINS = {"count", "episode", "transcript", "accepted", "key", "tries", "failures"}
NOT_FOR_PLUGINS |= {"symptoms", "number", "blanket", "check"}


def page(name):
    return next(ROOT.glob(f"docs/**/{name}.md")).read_text(encoding="utf-8")


def code_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", text))))


@cache
def sections():
    """The names in each section of the hooks' page, and in the API's entries to which it links.

    An entry's signature does not count, since it names a field without describing it.
    """
    prose = re.sub(r"```.*?```", "", page("api"), flags=re.S)
    entries = {
        name.lower(): text for text, name in re.findall(r"^(### `(\w+)`\n[^#]*)", prose, re.M)
    }
    parts = re.split(r"^## (.*)$", page("hooks"), flags=re.M)[1:]
    return {
        heading.strip("`"): code_words(text).union(
            *(code_words(entries.get(name, "")) for name in re.findall(r"api\.md#(\w+)", text))
        )
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


def is_described(name, members):
    return any({name, *members} <= words for words in sections().values())


def test_the_tutorial_gives_a_plugin_whose_commands_and_tests_pass(botsim, install, tool, tmp_path):
    text = page("plugin-tutorial")
    files = re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", text, re.S)
    assert len(files) == len(re.findall(r"```(?!sh)\w", text))
    for name, content in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    commands = "".join(re.findall(r"```sh\n(.*?)```", text, re.S)).splitlines()
    for program, *args in map(shlex.split, commands):
        if program == "pip":
            install(tmp_path)
        elif program == "botsim":
            assert botsim(*args).code == 0
        else:
            assert re.search(r"= \d\d passed in", tool(program, "-W", "error", *args))
    assert commands[-1] == "pytest"


def test_each_hook_has_a_section():
    hooks = {name for name in vars(hookspecs) if name.startswith("botsim_")}
    assert hooks == set(HOOKS.values()) == {h for h in sections() if h.startswith("botsim_")}


@pytest.mark.parametrize("name", [*PROTOCOLS, "Situation"])
def test_each_protocol_is_described_with_all_its_members(name):
    kind = getattr(botsim_core, name)
    members = {m for m in (*vars(kind), *inspect.get_annotations(kind)) if not m.startswith("_")}
    assert is_described(name, members - {"advance"}), members


@pytest.mark.parametrize("name", RECORDS)
def test_each_record_that_a_plugin_fills_or_reads_is_described(name):
    fields = set(attrs.fields_dict(getattr(botsim_core, name))) - NOT_FOR_PLUGINS
    assert is_described(name, fields), fields


def test_each_optional_attribute_that_the_core_reads_is_described():
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    read = set(re.findall(r'(?:get|has)attr\([\w.]*(?:parser|nlu|nlg|rule|client), "(\w+)"', code))
    assert {"replaces", "blame_threshold"} <= read <= set().union(*sections().values())


def test_each_check_of_the_kit_is_described():
    listed = re.findall(
        r"^\|(?: `check_\w+` \|| \|)? `(\w+)` \|", page("conformance").partition("\n## ")[2], re.M
    )
    assert listed == [name for checks in CHECKS.values() for name in checks]


@pytest.mark.parametrize("name", ["plugin-tutorial", "publishing"])
def test_the_pages_ask_for_todays_api(name):
    assert set(re.findall(r'"botsim-core(.*?)"', page(name))) == {api_range()}
