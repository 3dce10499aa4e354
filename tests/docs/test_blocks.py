"""The manual's Python runs, and its data is taken by the reader that a user's file would meet.

A block has the plugins of requirements.txt, and those that its page has installed before it.
"""

import re
import shlex
import shutil
import subprocess
import textwrap
import tomllib
from itertools import islice
from pathlib import Path

import attrs
import pytest
from installed import Install
from manual import FENCE, PAGES, ROOT, WRITTEN, blocks, calls, name_of
from packaging.requirements import Requirement

import botsim_core
from botsim_core import BotsimError, Overlay, Pipeline, Settings, read_json, read_table, read_yaml
from botsim_core.design.designfile import read_design
from botsim_core.design.overlay import read_overlay
from botsim_core.plugins.registry import Registry
from botsim_core.tools.nlu_scores import read_labelled
from botsim_web.config import Config, read_config

# Another test runs these blocks, and checks what comes of them.
RUN_ELSEWHERE = {
    "docs/guides/ci.md": ({"yaml"}, "tests/report/test_ci_recipes.py"),
    "docs/guides/plugin-tutorial.md": ({"python", "toml", "yaml"}, "tests/plugins/test_docs.py"),
    "docs/guides/python.md": ({"python"}, "tests/promises/test_python_page.py"),
    "docs/reference/platform-helpers.md": (
        {"python", "json"},
        "tests/plugins/test_platform_helpers.py",
    ),
    "docs/tutorial.md": ({"diff"}, "tests/docs/test_tutorial.py"),
}
# test_commands.py runs BotSIM's commands. Other programs need a server or an account, and output
# is only read.
NOT_LOADED = {"sh", "console", "text"}
# JSON that BotSIM does not read from a file, by a key of its own. It need only be well formed.
OTHERS_JSON = {"msg_body"}


def keys(record):
    return attrs.fields_dict(record).keys() - {"format"}


def fits_some(kind, options, registry):
    """A section with no name is a part of a file, so it may leave out a required address."""
    for component in registry.of_kind(kind):
        fields = attrs.fields_dict(component.options)
        required = {"url": "http://localhost"} if "url" in fields else {}
        if options.keys() <= fields.keys():
            return registry.options(kind, component.name, required | options)
    raise BotsimError(f"No {kind} that is installed takes {options}.")


def load_settings(path, install):
    settings, registry = Pipeline(config=path).read_settings(), Registry.discover()
    install.check_extras(f"client.name={settings.client.name}")
    for kind in ("parser", "client"):
        choice = getattr(settings, kind)
        if choice.name:
            registry.options(kind, choice.name, choice.options)
        elif choice.options:
            fits_some(kind, choice.options, registry)


def load_toml(path, install):
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    if data.keys() == {"dependencies"}:
        list(map(Requirement, data["dependencies"]))
    elif data.keys() & keys(Settings):
        load_settings(path, install)
    elif data.keys() & keys(Overlay):
        read_overlay(path)
    else:
        assert data.keys() & keys(Config), "No reader is known for this TOML."
        read_config(path)


def load_yaml(path, install):
    data = read_yaml(path)
    if "flowbot" in data:
        Pipeline().parse(path, path.stem)
    else:
        assert data.keys() & {"rules", "tests"}, "No reader is known for this YAML."
        found = Pipeline(settings={"run.tests": [str(path)]}).read_tests()
        assert len(found.cases) == len([*data.get("rules", ()), *data.get("tests", ())])


def load_json(path, install):
    data = read_json(path)
    if "nodes" in data:
        read_design(path)
    elif "acts" in data:
        read_labelled(path)
    else:
        assert data.keys() & OTHERS_JSON, "No reader is known for this JSON."


def load_csv(path, install):
    assert list(read_table(path, ["text"]))


LOADERS = {"toml": load_toml, "yaml": load_yaml, "json": load_json, "csv": load_csv}


def commit_a_bot():
    """What code takes for granted: an export, in a repository that has a main branch."""
    demo = botsim_core.installed_components()["parser"]["dialogflow-es"].demo
    shutil.copytree(demo.source, "my-bot")
    Path("botsim.toml").write_text("run.episodes = 12\ngoals.paraphrases_per_seed = 0")
    who = "-c user.name=Ann -c user.email=ann@example.com -c commit.gpgsign=false"
    for command in (
        "init",
        "add .",
        f"{who} commit -m Base",
        "update-ref refs/remotes/origin/main @",
    ):
        subprocess.run(["git", *shlex.split(command)], check=True, capture_output=True)


def load(text, monkeypatch, elsewhere=()):
    install, names, watch = Install(monkeypatch), {}, Pipeline.watch
    # After its first run it would wait for ever for a save.
    monkeypatch.setattr(Pipeline, "watch", lambda *args: islice(watch(*args), 1))
    for number, (kind, block) in enumerate(FENCE.findall(text)):
        block = textwrap.dedent(block)
        if kind in NOT_LOADED:
            for program, *args in calls(block):
                if program == "pip":
                    install.pip(args)
        elif kind == "python" and kind not in elsewhere:
            if '"my-bot"' in block and not Path("my-bot").exists():
                commit_a_bot()
            exec(block, names)
        elif kind not in elsewhere:
            assert kind in LOADERS, f"Name the block's language, `text` for output:\n{block}"
            path = Path(f"block-{number}.{kind}")
            path.write_text(block, encoding="utf-8")
            LOADERS[kind](path, install)


@pytest.mark.parametrize("page", [page for page in WRITTEN if blocks(page)], ids=name_of)
def test_the_blocks_of_a_page_run_or_load(page, botsim, monkeypatch):
    elsewhere, _ = RUN_ELSEWHERE.get(name_of(page), ((), None))
    load(page.read_text(encoding="utf-8"), monkeypatch, elsewhere)


@pytest.mark.parametrize("page", [page for page in PAGES if page not in WRITTEN], ids=name_of)
def test_the_example_that_opens_a_generated_page_loads(page, botsim, monkeypatch):
    load(page.read_text(encoding="utf-8").partition("\n## ")[0], monkeypatch)


@pytest.mark.parametrize("name", RUN_ELSEWHERE)
def test_what_is_left_to_another_test_is_there(name):
    kinds, test = RUN_ELSEWHERE[name]
    assert kinds <= dict(blocks(ROOT / name)).keys()
    assert re.search(rf"\b{Path(name).stem}\b", (ROOT / test).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("kind", "block", "complaint"),
    [
        ("toml", '[policy]\nrules = ["cancel"]', "botsim.rules"),
        ("toml", '[client]\nname = "websocket"\nurl = "ws://localhost"', "botsim.protocols"),
        ("toml", "[client]\nmesages = 'text'", "No client"),
        ("toml", "[run]\nsead = 3", "sead"),
        ("toml", "[[mocks]]\nwebhok = 'a'", "webhok"),
        ("yaml", "rules:\n  - {name: A, nevr: {says: b}}", "nevr"),
        ("json", '{"name": "a", "start": "b", "nodes": [{"idd": "b"}]}', "idd"),
        ("python", "from botsim_core import Absent", "Absent"),
        ("", "anything", "language"),
    ],
)
def test_a_wrong_block_is_noticed(kind, block, complaint, botsim, monkeypatch):
    with pytest.raises((BotsimError, ImportError, AssertionError), match=complaint):
        load(f"```{kind}\n{block}\n```\n", monkeypatch)
