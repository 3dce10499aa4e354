"""Scripted tests: playing them, saving them, and collecting them in pytest."""

import html
import subprocess
import sys
from pathlib import Path

from manual import ROOT, blocks

from botsim_core import Run, read_summary, read_yaml

TESTS = """
tests:
  - name: whole
    mocks: {reserve: {slots: {code: X1}}}
    steps:
      - user: book a table
        expect: {intent: book, asks: guests, node: size}
      - user: 4
        expect: [{slots: {guests: 4, room: null}}, {button: cellar}]
      - user: terrace
        never: {call: reserve}
      - user: yes
        expect: [{says: under X1}, {call: reserve, args: {room: terrace}}]
  - name: one question
    steps:
      - simulate: {until: sure}
      - user: no
        expect: {says: nothing is reserved}
  - name: the rest
    steps:
      - user: book a table
      - simulate: {until: room, answers: {guests: 17}}
        expect: {slots: {guests: 17}}
      - simulate: {answers: {sure: yes}}
        expect: {node: booked}
"""
WRONG = """
tests:
  - {name: words, steps: [{user: opening hours, expect: {says: at seven}}]}
  - {name: banned, steps: [{user: opening hours, never: {says: at six}}]}
  - {name: intent, steps: [{user: opening hours, expect: {intent: book}}]}
  - {name: node, steps: [{user: book a table, expect: {node: confirm}}]}
  - {name: slot, steps: [{user: book a table}, {user: 3, expect: {slots: {guests: 4}}}]}
  - {name: button, steps: [{user: book a table}, {user: 3, expect: {button: roof}}]}
  - {name: call, steps: [{simulate: {until: sure}}, {user: no, expect: {call: reserve}}]}
"""


def test_steps_that_hold_pass_and_add_to_the_coverage(check):
    result = check(TESTS, alone=True)
    assert set(result.states.values()) == {"passed"}, result.reasons
    assert "node:table/booked" in result.summary.suite.only_by_tests
    whole = check(TESTS, "--set=report.formats=html,markdown")
    assert (whole.code, whole.summary.suite.only_by_tests) == (0, ())
    assert "intent:hours" in whole.summary.suite.missed_by_tests
    assert "intent:book" not in whole.summary.suite.missed_by_tests
    for text in (whole.out, *(Path("run", n).read_text() for n in ("report.html", "summary.md"))):
        assert "Tests: 3 (3 passed)" in text and 'intent "hours"' in html.unescape(text)


def test_each_kind_of_expectation_can_fail(check):
    result = check(WRONG, alone=True)
    assert (result.code, set(result.states.values())) == (1, {"failed"})
    assert {(f.severity, f.cause) for f in result.summary.findings} == {("error", "test_failed")}
    assert result.finding("slot").where == "tests.yaml:6"
    assert '"guests" was 3' in result.finding("slot").message


def test_with_no_trace_the_design_tells_what_it_can(check, black_box):
    result = check(TESTS, *black_box(99), alone=True)
    assert result.states == {"whole": "failed", "one question": "passed", "the rest": "passed"}
    wrong = check(WRONG, *black_box(99), alone=True)
    untested = {name for name, state in wrong.states.items() if state != "failed"}
    assert untested == {"button", "call"}


def test_the_bot_is_not_blamed_for_a_stand_in_or_a_mock(check):
    text = """
        tests:
          - {name: misheard, steps: [{user: "zq grub?", expect: {says: For how many}}]}
          - {name: never said, steps: [{user: "zq grub?", expect: {says: Right this way}}]}
          - name: mocked slot
            steps: [{simulate: {until: sure}}, {user: yes, expect: {slots: {code: Z9}}}]
          - name: mocked
            steps: [{simulate: {until: sure}}, {user: yes, expect: {says: "booked, under Z9"}}]
    """
    result = check(text, alone=True)
    assert result.states == dict.fromkeys(result.states, "untested") | {"never said": "failed"}
    assert (
        "own intent model" in result.reasons["misheard"] and "made up" in result.reasons["mocked"]
    )


def test_a_test_that_cannot_fail_is_refused(check):
    result = check("tests: [{name: idle, steps: [{user: hello}]}]")
    assert (result.code, "cannot fail" in result.err) == (2, True)


def test_a_chat_is_saved_as_a_test_that_guards_it(botsim, check, tables):
    Path("saved.yaml").write_text("# Ours\nrules:\n- {name: polite, never: {says: stupid}}")
    for typed in ("opening hours\n" * 4, "book a table\n007\n", "book a table\n"):
        assert botsim("chat", tables(), "--save=saved.yaml", input=typed).code == 0
    assert Path("saved.yaml").read_text().startswith("# Ours\n")
    assert read_yaml(Path("saved.yaml"))["tests"][1]["steps"][1]["user"] == "007"
    result = check(None, "--tests=saved.yaml", alone=True)
    assert list(result.states.values()) == ["passed"] * 4
    changed = tables(("choices: [terrace, cellar]", "choices: [terrace]"))
    assert (
        check(None, "--tests=saved.yaml", bot=changed, alone=True).states["book a table"]
        == "failed"
    )


def test_a_file_that_cannot_take_a_test_is_refused_before_the_chat(botsim, tables):
    Path("late.yaml").write_text(before := "tests: []\nrules: []\n")
    for name in ("late.yaml", tables()):
        result = botsim("chat", "bot.yaml", f"--save={name}", input="opening hours\n")
        assert (result.code, result.out) == (2, "")
    assert Path("late.yaml").read_text() == before


def test_each_finding_is_saved_as_a_test_that_fails_until_it_is_mended(botsim, check, tables):
    faults = [
        ("Nothing is reserved.", "Bye."),
        ("under {code}", "under {cod}"),
        ("[terrace, cellar]\n  ", "[terrace]\n  "),
    ]
    faulty = tables(*faults, name="faulty.yaml")
    check(None, f"--against={faulty}")
    findings = [f for f in read_summary(Run("run")).findings if f.episode]
    assert len(findings) == 3
    for finding in findings:
        assert botsim("suites", "save", "run", finding.id, "--out=saved.yaml").code == 0
    saved = ("--tests=saved.yaml",)
    assert set(check(None, *saved, f"--against={faulty}", alone=True).states.values()) == {"failed"}
    assert list(check(None, *saved, alone=True).states.values()) == ["passed"] * 3
    assert botsim("suites", "save", "run", "nothing", "--out=saved.yaml").code == 2


def test_a_silent_turn_is_saved_as_a_demand_for_words(botsim, check, tables):
    mute = tables(("next: dropped", "next: done"), name="mute.yaml")
    [finding] = (f for f in check(None, bot=mute).summary.findings if f.cause == "silent")
    botsim("suites", "save", "run", finding.id, "--out=saved.yaml")
    assert read_yaml(Path("saved.yaml"))["tests"][0]["steps"][-1] == {
        "user": "no",
        "expect": {"says": "*"},
    }
    assert (
        check(None, "--tests=saved.yaml", bot=mute, alone=True).summary.suite.cases[0].state
        == "failed"
    )


def test_pytest_collects_rules_and_tests_as_items(tables):
    tables()
    Path("specs").mkdir()
    Path("specs/other.yaml").write_text("services: [web]")
    Path("specs/hours.convo.txt").write_text("hours\n\n#me\nopening hours\n\n#bot\nat six\n")
    Path("specs/own.yaml").write_text(
        "rules:\n- {name: eight, never: {node: booked, slots: {guests: 9}}}\n"
        "- {name: yacht, when: {says: yacht}, always: {says: ahoy}}\n" + TESTS
    )
    command = [sys.executable, "-m", "pytest", "specs", "--botsim-source=bot.yaml", "-v", "-k"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "botsim_suites.pytest_plugin"}
    done = subprocess.run([*command, "not whole"], capture_output=True, text=True, env=env)
    for words in ("own.yaml::eight FAILED", "hours.convo.txt::hours PASSED", "Untested: no conv"):
        assert words in done.stdout
    assert "2 failed, 3 passed, 1 deselected" in done.stdout


def test_the_examples_of_the_manual_do_what_it_says(check):
    Path("tests").mkdir()
    for page in ("guides/suites", "reference/suite-format"):
        texts = (text for kind, text in blocks(ROOT / f"docs/{page}.md") if kind == "yaml")
        for number, text in enumerate(texts):
            Path(f"tests/{Path(page).name}-{number}.yaml").write_text(text)
    bot = ROOT / "plugins/botsim_flowbot/src/botsim_flowbot/demo/travel-sound.yaml"
    result = check(None, "--tests=tests", "--set=run.shrink=false", bot=bot)
    assert len(result.states) == 10
    assert {n: s for n, s in result.states.items() if s != "passed"} == {
        "At most ten nights": "failed"
    }
    assert "11" in result.said("At most ten nights")
