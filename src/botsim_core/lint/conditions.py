"""Asking the solver about a condition alone, whatever way led to it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from attrs import evolve

from botsim_core.api.design import Expr, Node, Term
from botsim_core.api.errors import BotsimError
from botsim_core.design.logic import all_of, any_of, negation
from botsim_core.design.names import Names
from botsim_core.design.operators import (
    COMPARISONS,
    MIRRORED,
    ORDERINGS,
    as_number,
    compare,
    describe,
    is_opaque,
    slot_of,
    slots_read,
)
from botsim_core.lint.domain import SlotDomain
from botsim_core.lint.sources import SlotSources, is_internal
from botsim_core.symbolic.evaluation import Evaluation
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import Path, State
from botsim_core.symbolic.unknowns import OTHER, Fact, Unknown
from botsim_core.text.words import show

# Each try is one evaluation, so no condition costs more than its size times this.
MAX_TRIES = 200
# The subject of a test between two values: below, at or above 0 as the first is to the second.
_ORDER = "order"
_CONNECTIVES = ("and", "or", "not")

# A value for each subject that a condition tests.
Case: TypeAlias = dict[Expr, Any]


def simplified(
    term: Term,
    node: Node | None = None,
    *,
    filled: Collection[str] = (),
    empty: Collection[str] = (),
    just_filled: bool | None = None,
) -> Term:
    """Return a condition as tests of one value each, without those that the arguments decide."""

    def visit(term: Term) -> Term:
        match term:
            case Expr("and", parts):
                return all_of(map(visit, parts))
            case Expr("or", parts):
                return any_of(map(visit, parts))
            case Expr("not", (part,)):
                return negation(visit(part))
            case Expr("ne", (left, right)):
                return negation(visit(Expr("eq", left, right)))
            case Expr("answered") if node is not None:
                slots = (Expr("slot", question.slot) for question in node.questions)
                return all_of(visit(Expr("ne", slot, None)) for slot in slots)
            case Expr(op, (left, right)) if op in COMPARISONS:
                return decided(_test(op, left, right))
            case Expr():
                return decided(Expr("eq", term, True))
        return show(term).lower() == "true"

    def decided(test: Expr) -> Term:
        subject, other = test.args
        if not isinstance(subject, Expr):
            result = compare(test.op, subject, other)
            return Expr("eq", Expr("opaque", describe(test)), True) if result is None else result
        if subject.op == "just_filled" and just_filled is not None:
            return just_filled
        if slot_of(subject) in empty:
            return other is None
        return False if other is None and slot_of(subject) in filled else test

    return visit(term)


def _test(op: str, left: Term, right: Term) -> Expr:
    """Write a comparison so that its right side is a constant."""
    if not isinstance(left, Expr) and op in MIRRORED:
        if not isinstance(right, Expr):
            return Expr(op, left, right)
        op, left, right = MIRRORED[op], right, left
    is_simple = not isinstance(right, Expr) and (
        op not in ORDERINGS or as_number(right) is not None
    )
    if isinstance(left, Expr) and is_simple:
        return Expr(op, left, right)
    if op in MIRRORED:
        if repr(left) > repr(right):
            op, left, right = MIRRORED[op], right, left
        return Expr(op, Expr(_ORDER, left, right), 0)
    return Expr("eq", Expr(op, left, right), True)


def is_impossible(sources: SlotSources, condition: Term, *, any_value: bool = False) -> bool:
    """Tell whether a `simplified` condition never holds. With `any_value`, for no slot's values."""
    if isinstance(condition, bool):
        return not condition
    try:
        return not any(_solutions(condition, SlotDomain(sources, any_value=any_value)))
    except _Undecided:
        return False


def example(sources: SlotSources, condition: Term, *, likely: bool = False) -> Case | None:
    """Return a case in which a `simplified` condition holds, and if possible, surely holds.

    `likely` is as in `SlotDomain`, and gives an opaque expression one value wherever it stands.
    """
    guessed = []
    with suppress(_Undecided):
        for solution in _solutions(condition, SlotDomain(sources, filled=True, likely=likely)):
            if not solution.path.guessed:
                return solution.case
            guessed.append(solution.case)
    return next(iter(guessed), None)


class _Undecided(Exception):
    """There are too many cases to try, or a pattern cannot be used."""


class _Test(NamedTuple):
    subject: Expr
    unknown: Unknown
    fact: Fact
    # It tests what a free text holds. That is taken for a value of its own, true or false.
    of_content: bool


class _CaseEvaluation(Evaluation):
    """Chooses a value for each subject as it is first tested. Any other test is a guess."""

    def __init__(self, solver: Solver, choices: list[int], tests: dict[Expr, _Test]) -> None:
        super().__init__(solver.index, Path(State("", "")), choices, solver)
        self.tests = tests
        self.case: Case = {}

    def _value(self, term: Term) -> Any:
        if not isinstance(term, Expr) or term.op in _CONNECTIVES:
            return super()._value(term)
        if (test := self.tests.get(term)) is None:
            return self._guess()
        if test.subject not in self.case:
            options = self.solver.options(test.unknown, ()) or [OTHER]
            self.case[test.subject] = options[self.choose(len(options))]
        self.path.guessed |= test.of_content
        return self._test(test.fact.op, self.case[test.subject], test.fact.other)


def _solutions(condition: Term, domain: SlotDomain) -> Iterator[_CaseEvaluation]:
    """Yield each evaluation in which the condition holds, those with the best values first."""
    tests: dict[Expr, _Test] = {}
    facts: dict[Unknown, list[Fact]] = defaultdict(list)
    for term in _tests(condition):
        if domain.likely or not is_opaque(term):
            tests[term] = test = _read(term, domain)
            facts[test.unknown].append(test.fact)
    solver = Solver(domain.sources.index, evolve(domain, tests=facts))
    untried: list[list[int]] = [[]]
    for _ in range(MAX_TRIES):
        evaluation = _CaseEvaluation(solver, untried.pop(), tests)
        try:
            if evaluation.is_true(condition, ""):
                yield evaluation
        except BotsimError:
            break
        untried += sorted((choices for _, choices in evaluation.untried), reverse=True)
        if not untried:
            return
    raise _Undecided


def _read(term: Expr, domain: SlotDomain) -> _Test:
    subject, fact = term.args[0], Fact(term.op, term.args[1], True)
    of_content = term.op not in ("eq", *ORDERINGS) and domain.listed(slot_of(subject)) is None
    if of_content or not isinstance(subject, Expr):
        subject, fact = term, Fact("eq", True, True)
    slot = slot_of(subject)
    unknown = Unknown("user", "", 0, (slot,)) if slot else Unknown("user", repr(subject), 0)
    return _Test(subject, unknown, fact, of_content)


def _tests(condition: Term) -> Iterator[Expr]:
    if isinstance(condition, Expr) and condition.op in _CONNECTIVES:
        for part in condition.args:
            yield from _tests(part)
    elif isinstance(condition, Expr):
        yield condition


def is_worded(subject: Expr) -> bool:
    """It is a slot of the export, or the order of two values that read such slots."""
    slots = slots_read(subject) if subject.op in ("slot", _ORDER) else ()
    return bool(slots) and not any(map(is_internal, slots))


def describe_case(case: Case, names: Names) -> str:
    """Write what a case says about the export's slots, if anything."""

    def words(subject: Expr, value: Any) -> str:
        if subject.op == _ORDER:
            sign = "ne" if value is OTHER else "gt" if value > 0 else "lt" if value else "eq"
            return names.condition(Expr(sign, *subject.args))
        if value is None or value is OTHER:
            return (
                f"{names.condition(subject)} "
                f"{'is empty' if value is None else 'has any other value'}"
            )
        return names.condition(Expr("eq", subject, value))

    own = [subject for subject in case if is_worded(subject)]
    return " and ".join(words(subject, case[subject]) for subject in own[:4])
