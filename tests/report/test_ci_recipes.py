"""The action, the recipes of docs/guides/ci.md and the pre-commit hook, on real repositories."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from manual import ROOT, blocks

import botsim_core

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
RECIPES = [text for kind, text in blocks(ROOT / "docs/guides/ci.md") if kind == "yaml"]
WORKFLOWS = [text for text in RECIPES if text.startswith("on:")]
[GITLAB] = (text for text in RECIPES if "CI_MERGE_REQUEST" in text)
BIN = Path(sys.executable).parent
BRANCH = "main$(touch${IFS}x)"
QUICK = "goals.paraphrases_per_seed = 0\nrun.shrink = false\n"


def git(folder, *args):
    who = ("-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false")
    return subprocess.check_output(["git", *who, *args], cwd=folder, text=True).strip()


def commit(folder, times=1):
    git(folder, "add", "-A")
    for _ in range(times):
        git(folder, "commit", "-q", "--allow-empty", "-m", "work")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A bot with old faults, a branch that adds one, and a base that has gone on since."""
    pytest.importorskip("botsim_flowbot")
    folder = tmp_path_factory.mktemp("origin")
    git(folder, "init", "-q", "-b", BRANCH)
    (folder / "bot").mkdir()
    bot = folder / "bot/travel.yaml"
    shutil.copy(botsim_core.installed_components()["parser"]["flowbot"].demo.source, bot)
    (folder / "botsim.toml").write_text(QUICK)
    commits = {"fork": commit(folder, 2)}
    git(folder, "switch", "-q", "-c", "change")
    text = bot.read_text()
    bot.write_text(text.replace("{hotel_city}.", "{twon}.", 1))
    commit(folder, 4)
    git(folder, "switch", "-q", BRANCH)
    commits["tip"] = commit(folder, 3)
    git(folder, "switch", "-q", "-c", "merged")
    git(folder, "merge", "-q", "--no-ff", "-m", "merge", "change")
    return folder, commits


@pytest.fixture
def checkout(origin, tmp_path):
    def clone(branch, *options):
        git(tmp_path, "clone", "-q", "-b", branch, *options, origin[0].as_uri(), "work")
        git(tmp_path / "work", "switch", "-q", "--detach")
        return tmp_path / "work"

    return clone


@pytest.fixture
def step(tmp_path):
    """Run the action's last step as the runner does. Unless it is `real`, BotSIM only echoes."""

    def run(folder, *, real=False, **inputs):
        last, echo = ACTION["runs"]["steps"][-1], tmp_path / "echo"
        echo.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
        echo.chmod(0o755)
        given = {name: own.get("default", "") for name, own in ACTION["inputs"].items()}
        given |= {"base": "", **inputs}
        named = {key: re.search(r"inputs\.([\w-]+)", text) for key, text in last["env"].items()}
        environment = {key: given[name[1]] for key, name in named.items() if name}
        environment["INPUT_PROGRAM"] = str(BIN / "botsim" if real else echo)
        files = {"GITHUB_OUTPUT": tmp_path / "outputs", "GITHUB_STEP_SUMMARY": tmp_path / "summary"}
        environment |= {**files, "GITHUB_ACTION_PATH": ROOT, "GITHUB_ACTIONS": "true"}
        result = subprocess.run(
            ["bash", "-e", "-c", last["run"]],
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        lines = files["GITHUB_OUTPUT"].read_text().splitlines()
        result.outputs = dict(line.split("=", 1) for line in lines)
        result.lines = result.stdout.splitlines()
        return result

    return run


def test_a_pull_request_fails_on_its_own_fault_at_its_line(checkout, step, tmp_path):
    work = checkout("merged", "--depth=1")
    result = step(work, real=True, source="bot", base=BRANCH)
    assert (result.returncode, result.outputs["exit-code"]) == (1, "1"), result.stderr
    [(file, line)] = re.findall(r"^::error file=(.*?),line=(\d+)", result.stdout, re.M)
    assert "{twon}" in (work / file).read_text().split("\n")[int(line) - 1]
    results = json.loads(Path(result.outputs["sarif"]).read_text())["runs"][0]["results"]
    states = [(r["baselineState"], "twon" in r["message"]["text"]) for r in results]
    assert set(states) == {("new", True), ("unchanged", False)}
    assert "twon" in (tmp_path / "summary").read_text()
    assert not (work / "x").exists()


@pytest.mark.parametrize(
    ("branch", "options", "expected"),
    [
        ("merged", ["--depth=1"], "tip"),
        ("change", ["--depth=1"], "fork"),
        ("change", [], "fork"),
        ("change", ["--single-branch"], "fork"),
    ],
)
def test_the_base_is_where_the_change_left_it(origin, checkout, step, branch, options, expected):
    work = checkout(branch, *options)
    lines = step(work, source="bot", base=BRANCH).lines
    assert lines[lines.index("--changed-since") + 1] == origin[1][expected]
    assert git(work, "cat-file", "-t", origin[1][expected]) == "commit"
    assert "--depth=1" in options or git(work, "rev-parse", "--is-shallow-repository") == "false"


def test_a_checkout_without_the_pull_request_is_refused(checkout, step, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    work = checkout("change")
    assert step(work, source="bot", base=BRANCH).returncode == 0
    git(work, "switch", "-q", "--detach", f"origin/{BRANCH}")
    result = step(work, source="bot", base=BRANCH)
    assert result.returncode == 2 and "lacks the pull request's changes" in result.stdout


def test_inputs_stay_text(checkout, step):
    work = checkout("change", "--depth=1")
    given = ["--set", 'client.note="$(touch x)" *', "--only=a b"]
    lines = step(work, source="-my bot; touch x", arguments="\r\n".join(given) + "\n\n").lines
    assert lines[-5:] == [*given, "--", "-my bot; touch x"]
    assert "--changed-since" not in lines
    assert not (work / "x").exists()


@pytest.mark.parametrize(
    "inputs",
    [
        {"base": "--upload-pack=touch x"},
        {"base": "change:refs/heads/x"},
        {"base": "nowhere"},
        {"source": ""},
        {"out": "a\nsarif=b"},
        {"working-directory": "nowhere"},
    ],
)
def test_a_bad_input_fails_the_step_before_anything_runs(checkout, step, inputs):
    result = step(work := checkout("change", "--depth=1"), **{"source": "bot", **inputs})
    assert (result.returncode, result.outputs) == (2, {"exit-code": "2"})
    assert [line.startswith("::error") for line in result.lines] == [True]
    assert not (work / "x").exists()


def test_gitlab_s_recipe_fails_on_the_new_fault(origin, checkout):
    work, job = checkout("change", "--depth=1"), yaml.safe_load(GITLAB)["botsim"]
    variables = {"CI": "true", "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin[1]["fork"]}
    variables["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    script = ["bash", "-e", "-c", "\n".join(job["script"])]
    result = subprocess.run(script, cwd=work, env=os.environ | variables, capture_output=True)
    assert result.returncode == 1, result.stderr
    reports = job["artifacts"]["reports"]
    assert "twon" in (work / reports["junit"]).read_text()
    issues = json.loads((work / reports["codequality"]).read_text())
    assert "bot/travel.yaml" in {
        i["location"]["path"] for i in issues if "twon" in i["description"]
    }


def test_no_input_is_written_into_a_script():
    steps = ACTION["runs"]["steps"]
    assert not [step for step in steps if "${{" in step.get("run", "")]
    assert set(re.findall(r"inputs\.([\w-]+)", json.dumps(steps))) == ACTION["inputs"].keys()


def test_each_file_fits_its_host_s_schema():
    from importlib.resources import files

    from jsonschema import validate

    def check(data, name):
        schema = files("check_jsonschema") / f"builtin_schemas/vendor/{name}.json"
        validate(data, json.loads(schema.read_text(encoding="utf-8")))

    check(ACTION, "github-actions")
    check(yaml.safe_load(GITLAB), "gitlab-ci")
    assert WORKFLOWS
    for text in WORKFLOWS:
        check(yaml.safe_load(text.replace("on:", '"on":', 1)), "github-workflows")


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="ShellCheck is not installed")
def test_shellcheck_accepts_the_scripts():
    subprocess.run(["shellcheck", *(ROOT / "action").glob("*.sh")], check=True)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(tmp_path):
    git(tmp_path, "init", "-q")
    (tmp_path / "botsim").symlink_to(ROOT)
    (folder := tmp_path / ".github/workflows").mkdir(parents=True)
    for number, text in enumerate(WORKFLOWS):
        (folder / f"{number}.yml").write_text(text)
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)


def test_the_hook_installs_what_a_default_run_rests_on():
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    plugins = re.findall(r"^-e (\./\S+)", (ROOT / "requirements.txt").read_text(), re.M)
    assert hook["additional_dependencies"] == plugins
