import json
import random

import pytest

from botsim_einstein import plugin

GUARD = "available when @variables.verified"
ROUTE = "| Choose the subagent that fits."
TO_HOURS = "to_hours: @utils.transition to @subagent.hours"
HOURS = '"Tell when a branch is open"'
STAYS = {'"Library"': '"Library"\n    additional_parameter__reset_to_initial_node: False'}
PIN = {ROUTE: 'if @variables.standing == "asking":\n                transition to @subagent.hours'}
PINS = '    before_reasoning:\n        set @variables.standing = "asking"\n'
BACK = "@utils.transition to @subagent.router"
LOANS_BACK = {"with title = ...": f"with title = ...\n            back: {BACK}"}


def when(condition):
    return {GUARD: f"available when {condition}"}


def variable(declaration):
    return {"variables:": f"variables:\n    {declaration}"}


def writer(name, description="Does a thing", guard="True"):
    define = f'{name}:\n            description: "{description}"\n            target: "flow://X"'
    offer = f"it: @actions.{name}\n                available when {guard}"
    return {
        "renew_loan:": f"{define}\n        renew_loan:",
        "renew: @": f"{offer}\n            renew: @",
    }


@pytest.mark.parametrize(
    ("changes", "more", "cause", "words"),
    [
        ({"@subagent.hours": "@subagent.huors"}, "", "dangling_reference", 'no subagent "huors"'),
        (
            {"@actions.get_hours": "@actions.get_hour"},
            "",
            "dangling_reference",
            'no action "get_hour"',
        ),
        ({"{!@actions.find}": "{!@actions.seek}"}, "", "dangling_reference", 'no action "seek"'),
        ({"set @variables.member": "set @variables.membr"}, "", "dangling_reference", "membr"),
        ({"{!@variables.member}": "{!@variables.x}"}, "", "dangling_reference", 'no variable "x"'),
        ({"with card": "with card_no"}, "", "dangling_reference", 'no input "card_no"'),
        ({"@outputs.found": "@outputs.ok"}, "", "dangling_reference", 'no output "ok"'),
        ({"member: mutable": "member: linked"}, "", "read_only_variable", "is linked"),
        ({TO_HOURS: ""}, "", "unreachable", 'No transition leads to the subagent "hours"'),
        (
            {},
            "subagent a:\n    after_reasoning:\n        transition to @subagent.b\n"
            "subagent b:\n    after_reasoning:\n        transition to @subagent.a\n",
            "unreachable",
            'the subagent "a",',
        ),
        (
            {TO_HOURS: "", **PIN},
            "",
            "unreachable",
            "the condition under which this transition leads there can never hold",
        ),
        ({"look_up: @actions.get_hours": "x: @utils.escalate"}, "", "unused_tool", "get_hours"),
        (when('@variables.standing == "Good"'), "", "impossible_condition", '"good" or "unknown"'),
        (
            when("@variables.verified and not @variables.verified"),
            "",
            "impossible_condition",
            "itself",
        ),
        (
            when("@variables.member > 5 and @variables.member < 3"),
            "",
            "impossible_condition",
            "itself",
        ),
        (
            {"with card": 'available when @variables.standing == "good"\n                with card'}
            | when('@variables.member != ""'),
            "",
            "impossible_condition",
            'The action "find" ("find_member") is never available',
        ),
        (
            {TO_HOURS: f"{TO_HOURS}\n                available when False"},
            "",
            "impossible_condition",
            'So no user gets to the subagent "hours"',
        ),
        (
            {"set @variables.member = @outputs.member_id": ""},
            "",
            "slot_never_set",
            '"member", so it is always empty',
        ),
        (
            variable("tier: mutable number = 1") | when("@variables.tier >= 2"),
            "",
            "slot_never_set",
            'always 1. That keeps the action "renew" ("renew_loan") from ever being available',
        ),
        (PIN, PINS, "no_way_back", 'shuts the user out of "loans"'),
        (STAYS | LOANS_BACK, "", "no_way_back", 'no way back from the subagent "hours"'),
        (
            {ROUTE: "transition to @subagent.hours"},
            "    before_reasoning:\n        transition to @subagent.router\n",
            "loop",
            '"router" -> "hours" -> "router"',
        ),
        (
            {HOURS: '"Renew or list borrowed books"'},
            "",
            "overlapping_topics",
            "the same description",
        ),
        (
            {HOURS: '"Helps users with renewing a borrowed book"'},
            "",
            "overlapping_topics",
            "described alike",
        ),
        ({HOURS: '"Renew or reserve borrowed books"'}, "", "overlapping_topics", "alike"),
        (writer("CancelHold"), "", "missing_confirmation", "CancelHold"),
        (writer("hold_tool", "Deletes a hold"), "", "missing_confirmation", '"renew_loan" asks'),
    ],
)
def test_a_planted_fault_is_one_finding(script, lint, changes, more, cause, words):
    (finding,) = lint(script(changes, more))
    assert finding.cause == cause and words in finding.message
    assert finding.where.startswith("Library.agent:")
    is_sure = cause in ("dangling_reference", "read_only_variable", "loop")
    assert finding.severity == ("error" if is_sure else "warning")


@pytest.mark.parametrize(
    ("changes", "more"),
    [
        ({}, ""),
        (variable("tier: linked string") | when('@variables.tier == "gold"'), ""),
        (variable("limit: mutable number = 3") | when("@variables.limit > 2"), ""),
        (variable("debug: boolean = False") | {ROUTE: "| {!@variables.debug}"}, ""),
        (when("len(@variables.member) > 10 and @variables.member[0] == 1"), ""),
        (when("@variables.member > 1 and @variables.member < 2"), ""),
        (when('@system_variables.user_input == "x" or False'), ""),
        (
            variable("tries: mutable number = 0") | when("@variables.tries == 40"),
            "    after_reasoning:\n        set @variables.tries = @variables.tries + 1\n",
        ),
        (
            variable("mood: mutable string") | when('@variables.mood == "calm"'),
            "            note: @utils.setVariables\n                with mood = ...\n",
        ),
        (
            {TO_HOURS: ""}
            | {
                ROUTE: 'if @variables.standing == "unknown":\n'
                '                set @variables.standing = "new"\n'
                '                if @variables.standing == "new":\n'
                "                    transition to @subagent.hours"
            },
            "",
        ),
        (PIN, f'{PINS}    after_reasoning:\n        set @variables.standing = ""\n'),
        (PIN, f"            desk: @utils.escalate\n{PINS}"),
        ({ROUTE: PIN[ROUTE].replace("asking", "good")}, ""),
        (STAYS | LOANS_BACK, f"            back: {BACK}\n"),
        ({HOURS: '"Opening hours. Not to renew or list borrowed books"'}, ""),
        (
            {
                HOURS: '"Renew or list borrowed books by the hour"',
                "borrowed books": "borrowed books on loan",
            },
            "",
        ),
        (
            {
                "variables:": 'language:\n    default_locale: "de"\nvariables:',
                HOURS: '"Beantwortet Fragen zu den Zeiten"',
                "Renew or list borrowed books": "Beantwortet Fragen zu den Ausleihen",
            },
            "",
        ),
        (writer("get_cancel_fee"), ""),
        (writer("refund_status", "Shows a refund"), ""),
        (writer("send_verification_code"), ""),
        (
            variable("confirmed: linked boolean")
            | writer("cancel_hold", guard="@variables.confirmed"),
            "",
        ),
    ],
)
def test_a_sound_agent_gets_no_finding(script, lint, changes, more):
    assert lint(script(changes, more)) == []


def test_topics_that_are_never_offered_together_may_be_described_alike(script, lint):
    guards = {
        f"@subagent.{name}": f"@subagent.{name}\n                {guard}"
        for name, guard in [("loans", GUARD), ("hours", GUARD.replace("when", "when not"))]
    }
    assert lint(script({HOURS: '"Renew or list borrowed books"', **guards})) == []


def test_the_demo_has_each_of_its_faults(botsim):
    source = plugin.botsim_parsers()[1].demo.source
    result = botsim("lint", source, "--json")
    assert result.code == 1
    assert sorted(finding["cause"] for finding in json.loads(result.out)["findings"]) == [
        "dangling_reference",
        "missing_confirmation",
        "no_way_back",
        "overlapping_topics",
        "slot_never_set",
        "unreachable",
    ]


def random_agent(rng):
    """Return choices as (subagent, guard, variable and value to set, target), and their script."""
    lines = ["variables:", *(f"    {name}: mutable number = 0" for name in "abc")]
    choices = []
    for own in range(4):
        lines += [f"{'subagent' if own else 'start_agent'} s{own}:", " reasoning:", "  actions:"]
        for _ in range(3):
            tests = [
                f"{rng.choice(['', 'not '])}@variables.{rng.choice('abc')} "
                f"{rng.choice(['==', '!=', '<', '>='])} {rng.randrange(3)}"
                for _ in range(2)
            ]
            guard = rng.choice([" and ", " or "]).join(tests)
            name, value, target = rng.choice("abc"), rng.choice("012abc"), rng.randrange(4)
            lines += [
                f"   c{len(choices)}: @utils.setVariables",
                f"    available when {guard}",
                f"    set @variables.{name} = {'@variables.' * value.isalpha()}{value}",
                f"    transition to @subagent.s{target}",
            ]
            choices.append((own, guard.replace("@variables.", ""), name, value, target))
    return choices, "\n".join(lines)


def test_nothing_that_can_happen_is_called_impossible(tmp_path, lint):
    """Every state of each random agent is visited, with Python's own `eval` for its guards."""
    path, blamed = tmp_path / "Random.agent", 0
    for seed in range(150):
        choices, text = random_agent(random.Random(seed))
        path.write_text(text)
        waiting, seen, happens = [(0, (0, 0, 0))], set(), {"node:s0"}
        while waiting:
            seen.add(state := waiting.pop())
            values = dict(zip("abc", state[1], strict=True))
            for number, (own, guard, name, value, target) in enumerate(choices):
                if own == state[0] and eval(guard, {}, values):
                    happens |= {f"guard:s{own}/c{number}", f"node:s{target}"}
                    after = tuple((values | {name: eval(value, {}, values)}).values())
                    waiting += {(target, after), (0, after)} - seen
        causes = ("impossible_condition", "unreachable", "slot_never_set")
        named = {e for f in lint(path) if f.cause in causes for e in (f.element, *f.also)}
        assert not named & happens, seed
        blamed += bool(named)
    assert blamed > 100
