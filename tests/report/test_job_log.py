"""What GitHub's runner would make of BotSIM's output."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsim_core.cli.job_log import JobLog

ORDERS = "x\n::add-mask::Passed\r ::stop-commands::x\n\u200b:\u200b:error::no ##[error]no 100%0A"


def commands(log):
    """Each line that the runner takes for a command, in the present form or in the old one."""
    found = []
    for line in re.split(r"\r\n|\r|\n", log.replace("\u200b", "")):
        if given := re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line):
            pairs = (pair.split("=", 1) for pair in given[2].split(",") if pair)
            found.append((given[1], {key: unquote(v) for key, v in pairs}, unquote(given[3])))
        elif "##[" in line:
            found.append(("old", {}, line))
    return found


@pytest.fixture(autouse=True)
def in_a_job(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")


@pytest.fixture
def ordering(shop):
    """A design with orders for the runner in its name, and in what a finding quotes."""
    shop["name"] = ORDERS
    shop["warnings"] = [{"message": ORDERS}]
    shop["nodes"].append({"id": ORDERS, "final": True})
    return shop


def test_a_bot_gives_no_order_in_the_log_of_a_run(play, Shop, ordering):
    class Ordering(Shop):
        def shipped(self, number):
            print(ORDERS)
            return f"Internal Server Error {ORDERS}"

    played = play(Ordering())
    assert "add-mask" in played.out
    assert commands(played.out + played.err) == []


def test_annotations_are_the_only_commands_and_keep_the_text_whole(botsim, ordering):
    ordering["transitions"].append({"id": "t", "source": "menu", "event": "e", "target": "gone"})
    Path("a, b: 5%").mkdir()
    Path("a, b: 5%/design.json").write_text(text := json.dumps(ordering, indent=1))
    result = botsim("lint", "a, b: 5%/design.json", "--annotations")
    found = commands(result.out)
    listed = json.loads(botsim("lint", "a, b: 5%/design.json", "--json").out)["findings"]
    assert [level for level, _, _ in found] == [finding["severity"] for finding in listed]
    assert {own["file"] for _, own, _ in found} == {"a, b: 5%/design.json"}
    [(_, own, told)] = (each for each in found if "unreachable" in each[1]["title"])
    assert "add-mask" in text.split("\n")[int(own["line"]) - 1]
    assert "100%0A" in told
    assert "##[error]" in json.dumps(listed)


def test_a_run_that_does_not_pass_always_has_an_error_annotation(play, Shop):
    def down(session, text):
        raise ConnectionError

    for played in (
        play(down, "--annotations"),
        play(Shop(), "--annotations", "--set", "gates.min_transition_coverage=1", "--episodes", 1),
    ):
        [told] = (text for level, _, text in commands(played.out) if level == "error")
        assert played.code and told == "\n".join(played.summary["verdict"]["reasons"])


def test_findings_that_github_would_drop_are_counted(botsim, shop):
    shop["nodes"] += [{"id": f"lost{n}", "dialog": f"d{n}", "final": True} for n in range(14)]
    Path("design.json").write_text(json.dumps(shop))
    total = len(json.loads(botsim("lint", "design.json", "--json").out)["findings"])
    *warnings, (level, _, told) = commands(botsim("lint", "design.json", "--annotations").out)
    assert (len(warnings), level) == (10, "notice")
    assert f"{total - 10} more findings" in told


def test_a_traceback_gives_no_order():
    code = (
        "from botsim_core.cli.job_log import guarded_output\n"
        f"with guarded_output(): raise ValueError({ORDERS!r})"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "stop-commands" in result.stderr
    assert commands(result.stderr) == []


@given(st.lists(st.text(":#[ \n\ra\u200b", max_size=6), max_size=8))
def test_no_way_of_cutting_the_output_lets_a_command_through(pieces):
    log = JobLog(written := io.StringIO(newline=""))
    log.writelines(pieces)
    seen = written.getvalue().replace("\u200b", "")
    assert not re.search(r"(?:^|[\r\n]) *::|##\[", seen)
    assert written.getvalue().replace("\\u003a", ":").replace("\\u005b", "[") == "".join(pieces)
