"""Every `botsim` command in a code block of the docs runs, with a demo for each placeholder.

A command has the plugins of requirements.txt, and those that its page has installed before it.
"""

import json
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from installed import PLUGIN, Install
from manual import FENCE, PAGES, ROOT, WRITTEN, blocks, calls, commands, name_of
from typer.core import TyperCommand

import botsim_core
from botsim_core.pipeline.stages import Stages

# These need a server, a cloud account or a large model, or never end. They go through the real
# command line as far as the work itself, by which time their settings are checked.
ONLY_PARSED = re.compile(
    r"client\.(url|webhook_url|agent)=|executor\.address=|paraphraser\.name=t5|--watch"
    r"|user\.name=llm|^(dialogflow export|llm|neural|web)\b"
)
RUN_ELSEWHERE = {"docs/tutorial.md", "docs/guides/plugin-tutorial.md"}
# A page's bot is the Dialogflow ES demo, the quickest, unless the page's path has one of these.
PLATFORMS = {
    "dialogflow-es": "dialogflow-es",
    "dialogflow": "dialogflow-cx",
    "clara": "clara",
    "einstein": "einstein",
    "flowbot": "flowbot",
    "remediation": "flowbot",
    "intents": "flowbot",
    "changes": "flowbot",
}
EXPORTS = """path/to/export path/to/bot bot/ my-bot my-bot/ my-agent force-app bot.yaml my-bot.yaml
    export.zip agent.zip my-bot.zip my-agent.zip old-bot new-bot""".split()
# A file that a page tells its reader to save.
SAVED = re.compile(r"as `(tests/\w+\.yaml)`:\n\n```yaml\n(.*?)```", re.S)
RUNS = ("DIR", "BEFORE", "AFTER")
WORDS = {"$AGENT": "projects/p/locations/global/agents/1", "NAME": "design", "100000": "8"}
# Runs are kept short by the settings file, which leaves the commands as they are written.
SETTINGS = "goals.paraphrases_per_seed = 0\n[run]\nshrink = false\nconcurrency = 2\n"


def demo(platform):
    return botsim_core.installed_components()["parser"][platform].demo


def export_of(page):
    if page.stem == "rasa":
        return ROOT / "plugins/botsim_rasa/tests/workshop"
    if page.stem == "rasa-flows":
        return ROOT / "plugins/botsim_rasa/tests/library"
    if page.stem == "suites":
        return demo("flowbot").source.with_name("travel-sound.yaml")
    if page.stem == "mutation":
        Path("rooms").mkdir()
        Path("rooms/bot.yaml").write_text(
            dict(blocks(ROOT / "docs/reference/flowbot-format.md"))["yaml"]
        )
        return Path("rooms")
    return demo(
        next((p for k, p in PLATFORMS.items() if k in name_of(page)), "dialogflow-es")
    ).source


def stand_in(word, page, botsim):
    """Put in place what `word` names, unless an earlier command has. Return the word to use."""
    path = Path(word)
    if word in ("FINDING", "3bf50796c0"):
        return botsim_core.read_summary(botsim_core.Run("DIR")).findings[0].id
    if path.exists():
        return word
    if word in RUNS:
        botsim("demo", "--out", word)
    elif word in EXPORTS and path.suffix == ".zip":
        shutil.make_archive(path.stem, "zip", export_of(page))
    elif word in EXPORTS:
        (shutil.copy if path.suffix else shutil.copytree)(export_of(page), path)
    elif word in ("origin/main", "$BASE"):
        word = "origin/main"
        who = "-c user.name=Ann -c user.email=ann@example.com -c commit.gpgsign=false"
        for command in (
            "init",
            "add .",
            f"{who} commit -m Base",
            f"update-ref refs/remotes/{word} @",
        ):
            subprocess.run(["git", *command.split()], check=True, capture_output=True)
    elif word == "design.json":
        shutil.copy(demo("design").source, path)
        Path("mybot.py").write_text("from botsim_core.demo.bot import reply")
    elif word == "data/bots/Einstein_Bot/5":
        acts = {"intent_success_message": ["Gladly."], "dialog_success_message": ["We open at 9."]}
        path.mkdir(parents=True)
        (path / "dialog_act_map.json").write_text(json.dumps({"DIALOGS": {"Hours": acts}}))
        Path("my_bot.py").write_text("def reply(*_): return ['Gladly.', 'We open at 9.']")
    elif path.suffix == ".csv":
        path.write_text("".join(text for kind, text in blocks(page) if kind == "csv"))
    return re.sub("|".join(map(re.escape, WORDS)), lambda found: WORDS[found[0]], word)


class Parsed(BaseException):
    pass


def stop(*_):
    raise Parsed


def stop_at_the_command(context, *_, **__):
    if context.invoked_subcommand is None:
        raise Parsed


def follow(page, text, botsim, monkeypatch):
    """Run the commands in `text`, which is that of `page`, as a reader would."""
    install = Install(monkeypatch)
    # Only a full run is sure to find something to mend.
    Path("botsim.toml").write_text(SETTINGS + "episodes = 12" * (page.stem != "remediation"))
    for name, content in SAVED.findall(text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)
    for program, *written in calls("\n".join(code for _, code in FENCE.findall(text))):
        if program == "pip":
            install.pip(written)
            continue
        if written[0] == "init" and "--run" not in written:
            Path("botsim.toml").unlink()
        install.check_extras(shlex.join(written))
        args = [stand_in(word, page, botsim) for word in written]
        if not ONLY_PARSED.search(shlex.join(written)):
            result = botsim(*args)
            # The demos have faults, and these runs are short, so any verdict is right.
            assert result.code in (0, 1, 3) and result.out, (written, result)
            continue
        for client in re.findall(r"(?:--client |client\.name=)(\S+)", shlex.join(written)):
            assert client in botsim_core.installed_components()["client"], written
        with monkeypatch.context() as patch:
            patch.setattr(Stages, "parse", stop)
            patch.setattr(Stages, "paraphrase", stop)
            if args[0] not in ("run", "paraphrase"):
                patch.setattr(TyperCommand.context_class, "invoke", stop_at_the_command)
            with pytest.raises(Parsed):
                pytest.fail(f"{written}: {botsim(*args)}")


@pytest.mark.parametrize(
    "page",
    [p for p in WRITTEN if commands(p, "botsim") and name_of(p) not in RUN_ELSEWHERE],
    ids=name_of,
)
def test_the_commands_of_a_page_run_in_turn(page, botsim, monkeypatch):
    follow(page, page.read_text(encoding="utf-8"), botsim, monkeypatch)


@pytest.mark.parametrize(
    ("plugin", "command", "complaint"),
    [
        ("botsim_rules", "run my-bot --set policy.rules=cancel --watch", "botsim.rules"),
        ("botsim_web", "web", "botsim.web"),
        ("botsim_protocols", "run my-bot --client a2a --set client.url=http://localhost", "a2a"),
        ("botsim_dialogflow[live]", "dialogflow export $AGENT", r"dialogflow\[live\]"),
    ],
)
def test_a_command_fails_until_its_page_has_installed_the_plugin(
    plugin, command, complaint, botsim, monkeypatch
):
    page = ROOT / "docs/index.md"
    install, use = (
        f"```sh\npip install ./plugins/{plugin}\n```\n",
        f"```sh\nbotsim {command}\n```\n",
    )
    with (
        monkeypatch.context() as patch,
        pytest.raises((AssertionError, pytest.fail.Exception), match=complaint),
    ):
        follow(page, use + install, botsim, patch)
    follow(page, install + use, botsim, monkeypatch)


@pytest.mark.parametrize("page", WRITTEN, ids=name_of)
def test_no_command_is_passed_over(page):
    code = "\n".join(text for kind, text in blocks(page) if kind not in ("python", "toml"))
    uncommented = re.sub(r"#.*", "", code)
    written = re.findall(r"(?:(?<![\w./-])|bin/)botsim +[a-z-]", uncommented)
    assert len(written) == len(commands(page, "botsim"))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_project_is_installed_by_paths_and_extras_that_exist(page):
    for word in (word for args in commands(page, "pip") for word in args):
        assert not word.startswith("botsim"), "the project is on no index"
        if found := PLUGIN.fullmatch(word):
            file = ROOT / "plugins" / found[1] / "pyproject.toml"
            project = tomllib.loads(file.read_text())["project"]
            assert found[2] in (None, *project.get("optional-dependencies", ()))
