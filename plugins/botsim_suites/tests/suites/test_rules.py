"""Rules on played conversations: hunting, verdicts, and mistakes in the file."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

from botsim_core import Run

EIGHT = """
rules:
  - name: eight
    when: {says: is booked}
    always: {slots: {guests: {max: 8}}}
"""
BOUNDS = """
rules:
  - {name: bound, when: {node: booked}, always: {slots: {guests: {max: 731}}}}
  - {name: ban, never: {call: reserve, args: {guests: {min: 732}}}}
  - {name: expression, when: {call: reserve}, always: {if: "slots.guests < 732"}}
  - {name: list, when: {says: booked}, always: {slots: {room: [terrace]}}}
"""
SHORTCUT = [
    ("  - {name: hours,", "  - {name: usual, keywords: [the usual]}\n  - {name: hours,"),
    (
        "  - name: hours\n",
        "  - name: usual\n    intent: usual\n    blocks:\n"
        "      - {name: book, type: inform, message: 'It is booked, as ever.', next: done}\n"
        "      - {name: done, type: end}\n  - name: hours\n",
    ),
]


def test_a_bound_is_broken_with_the_value_just_beyond_it(check):
    result = check(BOUNDS, alone=True)
    assert (result.code, set(result.states.values())) == (1, {"failed"})
    for line, name in enumerate(("bound", "ban", "expression"), 2):
        finding = result.finding(name)
        assert (finding.severity, finding.where) == ("error", f"tests.yaml:{line}")
        assert "732" in finding.message
    # The number comes with the request, which saves a turn.
    assert result.said("bound")[0] == "a table for 732 please"
    assert len(result.said("bound")) == 3
    assert "cellar" in result.said("list")


def test_a_bound_is_hunted_however_it_is_written(check):
    rules = """
    rules:
      - {name: premise, when: {slots: {guests: {min: 70}}}, never: {says: is booked}}
      - {name: product, when: {says: is booked}, always: {if: "slots.guests * 20 <= 20000"}}
    """
    result = check(rules, alone=True)
    assert set(result.states.values()) == {"failed"}
    assert "20001" in result.finding("product").message


def test_a_number_is_no_language(check):
    assert "no language 1" in check("rules: [{name: r, never: {says: {1: booked}}}]").err


def test_bounds_that_no_number_fits_are_refused(check):
    result = check("rules: [{name: r, never: {slots: {guests: {min: 8, max: 1}}}}]")
    assert (result.code, "tests.yaml:1: `min` is greater" in result.err) == (2, True)


def test_a_bot_that_keeps_the_rule_passes_though_it_was_tried(check, tables):
    result = check(EIGHT, bot=tables(limit=True))
    assert (result.code, result.states) == (0, {"eight": "passed"})
    hunts = [e for e in Run("run").episodes() if e.case]
    assert any(line.text == "9" for episode in hunts for line in episode.transcript)
    assert "Rules: 1 (1 passed)" in result.out


@pytest.mark.parametrize(
    ("limit", "most", "state"), [(False, 8, "passed"), (False, 9, "failed"), (True, 9, "failed")]
)
def test_a_bot_that_gives_only_words_is_held_to_a_bound(
    check, tables, black_box, limit, most, state
):
    booking = (
        "tests: [{name: t, steps: [{simulate: {intent: book, answers: {guests: 2, sure: yes}},"
    )
    text = f"{EIGHT}{booking} expect: {{says: booked}}}}]}}]"
    result = check(text, *black_box(most), bot=tables(limit=limit), alone=True)
    assert result.states == {"eight": state, "t": "passed"}
    assert [f.cause for f in result.summary.findings] == ["rule_broken"] * (state == "failed")


def test_order_repeats_and_limits(check, tables):
    text = """
        rules:
          - {name: confirmed, when: {says: is booked}, after: {asks: sure}}
          - {name: agreed, when: {call: reserve}, after: {user_says: yes}, within: {turns: 1}}
          - {name: once, never_twice: {call: reserve}}
          - {name: told, when: {call: reserve}, then: {says: booked}}
          - {name: thanked, when: {call: reserve}, then: {says: thank you}}
          - {name: four turns, when: {intent: book}, within: {turns: 4, seconds: 20}}
          - {name: two turns, when: {intent: book}, within: {turns: 2}}
          - {name: polite, never: {says: [stupid, "/sh[au]t up/"]}}
          - {name: no hours, never: {says: OPEN AT *}}
    """
    result = check(text, "--set=goals.chains=4", bot=tables(*SHORTCUT))
    failed = {name for name, state in result.states.items() if state != "passed"}
    assert failed == {"confirmed", "thanked", "two turns", "no hours"}
    assert result.said("confirmed") == ["the usual"]


def test_a_yes_counts_in_other_words_and_a_stand_ins_miss_breaks_no_rule(check):
    text = """
        rules:
          - {name: agreed, when: {call: reserve}, after: {user_says: yes}}
          - {name: helps, when: {user_says: [grub, opening]}, always: {says: at six}}
        tests:
          - name: sure
            steps: [{simulate: {until: sure}}, {user: sure, expect: {says: booked}}]
          - {name: trained, steps: [{user: opening hours, expect: {intent: hours}}]}
          - {name: untrained, steps: [{user: "zq grub?", expect: {says: Pardon}}]}
    """
    assert set(check(text, alone=True).states.values()) == {"passed"}


def test_a_call_that_is_made_twice_breaks_its_rule(check, tables):
    again = ("        next: booked\n", "        next: again\n      - {name: again, type: webhook, "
             "url: 'https://tables.example.com/x', speaks: false, next: booked}\n")  # fmt: skip
    text = "rules: [{name: once, never_twice: {call: [reserve, again]}}]"
    assert check(text, bot=tables(again), alone=True).states == {"once": "failed"}


def test_a_rule_that_nothing_could_break_is_untested(check, botsim):
    text = """
        rules:
          - {name: yacht, when: {says: your yacht}, always: {says: ahoy}}
          - {name: made up, always: {slots: {code: {max: 1}}}}
          - {name: nonsense, when: {node: booked}, always: {if: "slots.room > 3"}}
    """
    result = check(text)
    assert (result.code, set(result.states.values())) == (3, {"untested"})
    assert 'the bot says "your yacht"' in result.reasons["yacht"]
    assert "the types do not fit" in result.reasons["nonsense"]
    assert 'tests.yaml:2, "yacht"' in result.out
    cases = ET.parse("run/junit.xml").findall(".//testsuite[@name='rules']/testcase")
    assert [case.find("skipped") is not None for case in cases] == [True] * 3
    allowed = botsim("report", "run", "--check", "--set=gates.max_untested_cases=3")
    assert allowed.code == 0


def test_a_ban_on_a_value_is_not_tested_by_an_empty_slot(check):
    result = check("rules: [{name: x, never: {node: size, slots: {room: cellar}}}]", alone=True)
    assert "while room had a value" in result.reasons["x"]


def test_a_call_that_is_left_out_breaks_a_rule_only_where_calls_are_told(check, black_box):
    text = """
        rules: [{name: x, when: {says: is booked}, after: {call: reserve}}]
        tests: [{name: t, steps: [{simulate: {until: sure}}, {user: yes, expect: {says: booked}}]}]
    """
    flags = black_box(99)
    assert check(text, *flags, alone=True).states["x"] == "untested"
    assert check(text, *flags, "--set=client.calls=tools", alone=True).states["x"] == "failed"


def test_a_rule_on_calls_is_untested_where_the_client_tells_of_none(check, black_box):
    result = check("rules: [{name: x, never: {call: reserve}}]", *black_box(99), "--episodes=5")
    assert result.states == {"x": "untested"}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("never: {slots: {gests: 9}}", "no slot 'gests'. Did you mean 'guests'?"),
        ("never: {node: bokked}", "Did you mean 'booked'"),
        ("never: {node: done}", "may be hours/done or table/done"),
        ("never: {intent: bok}", "Did you mean 'book'"),
        ("never: {call: table/reserv}", "Did you mean 'table/reserve'"),
        ("never: {if: slots.gests > 8}", "Did you mean 'guests'"),
        ("never: {if: slot.guests > 8}", "no variable 'slot'. Did you mean 'slots'"),
        ("never: {if: '__import__(\"os\")'}", "no function '__import__'"),
        (f"never: {{if: '{'[1, 2].all(x, ' * 20}true{')' * 20}'}}", "too many loops"),
        (f"never: {{if: 'said{'.map(x, x + x)' * 40} == []'}}", "too many loops"),
        ("never: {if: slots.guests = 8}", "not a CEL expression"),
        (f"never: {{if: '{'(' * 900}1{')' * 900}'}}", "over the limit"),
        ("never: {says: '/(/'}", "is not valid"),
        ("never: {says: {fr: non}}", "no language 'fr'"),
        ("nevr: {says: x}", "unknown key 'nevr'. Did you mean 'never'"),
        ("never: {says: hello, world}", "holds a comma"),
        ("never: stupid", "`never` must be keys and values"),
        ("never: {says: ''}", "`says` is empty"),
        ("after: {says: x}", "needs a `when`"),
        ("when: {says: x}", "exactly one of"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_is_refused_with_its_line(botsim, tables, rule, words):
    Path("r.yaml").write_text(f"rules:\n  - {{name: a, {rule}}}\n")
    result = botsim("run", tables(), "--tests=r.yaml")
    assert (result.code, "r.yaml:2: " in result.err) == (2, True)
    assert words in " ".join(result.err.split())


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (None, (), "does not exist"),
        ("colour: red", (), "holds no rules or tests"),
        ("ruels: [{name: a, never: {says: x}}]", (), "Did you mean 'rules'"),
        ("- {name: a, never: {says: x}}", (), "under the key `rules`"),
        (EIGHT + EIGHT.replace("rules:", ""), (), "already"),
        (EIGHT, ("--set=checks.disabled=tests",), "no check that is switched on"),
    ],
    ids=range(6),
)
def test_rules_never_go_unread(botsim, tables, content, flags, words):
    if content:
        Path("r.yaml").write_text(content)
    result = botsim("run", tables(), "--tests=r.yaml", *flags)
    assert (result.code, words in " ".join(result.err.split())) == (2, True)


def test_a_finding_is_replayed_accepted_and_compared(check, botsim, tables):
    finding = check(EIGHT).finding("eight")
    assert "rule_broken" in botsim("replay", "run", finding.id).out
    Path("run").rename("before")
    check(None, bot=tables(limit=True))
    assert "Not tried again: 1" in botsim("compare", "before", "run").out
    check(EIGHT)
    assert "Fixed: 1" in botsim("compare", "before", "run").out
    assert botsim("accept", "before", finding.id, "--reason=known").code == 0
    # A rule keeps its finding when it moves in its file.
    assert check(f"# Our rules\n#\n{EIGHT}", bot=tables()).code == 0


def test_workers_and_a_resumed_run_give_the_same_verdicts(check, botsim):
    text = EIGHT + "tests: [{name: t, steps: [{user: opening hours, expect: {says: seven}}]}]"
    alone = check(text, "--episodes=12").summary.suite
    assert check(text, "--episodes=12", "--workers=2").summary.suite == alone
    log = Path("run/episodes.jsonl")
    log.write_text(log.read_text().splitlines(keepends=True)[-1])
    Path("run/started.txt").unlink(missing_ok=True)
    Path("tests.yaml").write_text(text.replace("max: 8", "max: 7"))
    changed = botsim("run", "bot.yaml", "--out=run", "--resume", "--workers=1")
    assert (changed.code, 'rule "eight" has changed' in changed.err) == (2, True)
    Path("tests.yaml").write_text(text.lstrip())
    assert botsim("run", "bot.yaml", "--out=run", "--resume", "--workers=1").code == 1
    cases = json.loads(Path("run/summary.json").read_text())["suite"]["cases"]
    assert [case["state"] for case in cases] == ["failed", "failed"]


def test_a_run_with_no_tests_loads_none_of_this(tmp_path):
    code = (
        "import sys, botsim_core as b\n"
        "demo = b.installed_components()['parser']['design'].demo\n"
        "summary = b.run(demo.source, 'run', settings={**demo.settings, 'run.episodes': 2})\n"
        "print(summary.suite, 'tests' in summary.checks)\n"
        "print([m for m in ('cel', 'jsonschema', 'botsim_suites.judge') if m in sys.modules])"
    )
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert out.split("\n")[:2] == ["None False", "[]"]
