"""Conditions, references and system functions."""

import random
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsim_dialogflow.cx.emulator.functions import FUNCTIONS
from botsim_dialogflow.cx.emulator.memory import Memory, NotEmulated
from botsim_dialogflow.cx.parser.mutants.conditions import wrong_conditions
from botsim_dialogflow.cx.parser.terms import Terms
from botsim_dialogflow.cx.syntax import Unparsed, parse_condition, parse_text

SESSION = {
    "n": 3,
    "name": "Ada Byron",
    "flag": "true",
    "tags": ["red", "blue"],
    "card": {"kind": "gold"},
    "a.b": "dotted",
    "day": {"year": 2030, "month": 1, "day": 31},
}


def memory():
    return Memory(rng=random.Random(0), clock=lambda: datetime(2030, 6, 1), session=dict(SESSION))


def spelt(text):
    return text.replace("~", "$session.params.").replace("@", "$sys.func.")


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("TRUE", True),
        ("~n >= 3 AND ~n < 4", True),
        ("~n > 3 OR ~name = null", False),
        ("NOT ~n = 3", False),
        ("~n = 1 OR (~n = 3 AND ~flag = true)", True),
        ('~n = "3"', True),
        ("~card.kind = gold", True),
        ('~name : "Byron"', True),
        ("~unset = null", True),
        ("~unset != 3", True),
        ("~unset >= 0", False),
        ("~unset <= 0", False),
        ("@COUNT(~tags) = 2", True),
        ("@IS_PAST_DATE(~day) = true", True),
    ],
)
def test_condition(condition, holds):
    assert memory().holds(spelt(condition)) is holds


@pytest.mark.parametrize(
    ("text", "rendered"),
    [
        ("Hi ~NAME.", "Hi Ada Byron."),
        ("~tags[1], ~card.kind, ~a.b", "blue, gold, dotted"),
        ("~day", "2030-01-31"),
        ("~unset!", "$session.params.unset!"),
        ("It costs $5.", "It costs $5."),
        ("@ADD(~n, 1.0)", "4"),
        ("@DIVIDE(10, 3, 2)", "3.33"),
        ("@ADD(~unset, 1)", "$sys.func.ADD($session.params.unset, 1)"),
        ('@IF("~n > 2", "many", "few")', "many"),
        ('@JOIN(", ", @APPEND(~tags, "green"), " and ")', "red, blue and green"),
        ('@REMOVE(~tags, "red")', "blue"),
        ('@GET(@SPLIT(~name, " "), 1)', "Byron"),
        ("@UPPER(@MID(~name, 1, 3))", "ADA"),
        ('@SUBSTITUTE(~name, "[Aa]", "o")', "odo Byron"),
        ('@FORMAT_DATE(@ADD_DATE(~day, 1, "MONTHS"), "d MMMM")', "28 February"),
        ('@IS_DATE("2030-02-30", "uuuu-MM-dd")', "false"),
        ('@GET_FIELD(@TO_PHONE_NUMBER("+1 650 555 0100"), "area-code")', "650"),
        ('@FILTER(~card, "$.kind")', "gold"),
        ('@IS_CREDIT_CARD_NUMBER("4111 1111 1111 1111")', "true"),
    ],
)
def test_text(text, rendered):
    assert memory().render(spelt(text)) == rendered


def test_a_preset_that_is_one_reference_keeps_the_type():
    assert memory().resolve(spelt("~tags")) == ["red", "blue"]


def test_what_a_user_said_is_never_evaluated():
    known = memory()
    known.set("note", spelt("@ADD(1, 2) ~name"))
    assert known.render(spelt("~note")) == spelt("@ADD(1, 2) ~name")


@pytest.mark.parametrize("text", ["~n == 3", "~n = 3 and ~n = 4", "(~n = 3", "(" * 500 + ")" * 500])
def test_what_the_grammar_lacks_is_not_guessed(text):
    with pytest.raises(NotEmulated):
        memory().holds(spelt(text))


ATOMS = st.sampled_from(
    [
        *(spelt(f"~{name}") for name in (*SESSION, "unset", "tags[0]", "tags[~n]")),
        *'0 -1 2.5 999999999999999999 null true word "" "(" "²" "$..x" [] [1,[2]]'.split(),
        *"$flow.x $request.language $page.params.status $intent.params.x.original".split(),
    ]
)
NAMES = st.sampled_from([*FUNCTIONS, "IF", "NOW", "RAND", "IS_PAST_DATE", "NESTED_FIELD"])
OPERANDS = st.recursive(
    ATOMS,
    lambda inner: st.builds(
        lambda name, args: f"$sys.func.{name}({', '.join(args)})",
        NAMES,
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
CONDITIONS = st.recursive(
    st.tuples(OPERANDS, st.sampled_from("= != < <= > >= :".split()), OPERANDS).map(" ".join),
    lambda inner: st.builds("({}) {} ({})".format, inner, st.sampled_from(["AND", "OR"]), inner),
    max_leaves=3,
)
NOISE = st.lists(
    ATOMS
    | st.sampled_from([*'()[]",\\=<:$. ', "NOT ", " AND ", "$sys.func.IF("])
    | st.text(max_size=3)
).map("".join)


@given(CONDITIONS | NOISE)
def test_no_text_ends_in_a_traceback(text):
    terms = Terms(slots=frozenset(SESSION), lists=frozenset({"tags"}))
    terms.condition(text), terms.value(text), terms.template(text, {})
    with suppress(NotEmulated):
        assert memory().holds(text) in (True, False)
    with suppress(NotEmulated):
        assert isinstance(memory().render(text), str)


@given(NOISE)
def test_cutting_a_text_loses_nothing(text):
    assert "".join(getattr(part, "source", part) for part in parse_text(text)) == text


@given(CONDITIONS)
def test_a_mutated_condition_is_another_valid_one(text):
    for _, mutated in wrong_conditions(text):
        assert not isinstance(parse_condition(mutated), Unparsed)
        assert parse_condition(mutated) != parse_condition(text)
