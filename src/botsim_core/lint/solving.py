"""Searching for values under which a formula holds, in a bounded number of tries."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from attrs import define, field, frozen

from botsim_core.api.design import Expr
from botsim_core.api.errors import BotsimError
from botsim_core.design.operators import ORDERINGS, as_number, describe, slots_read, whole
from botsim_core.lint.formulas import ORDER, Formula, Test, rewrite, slot_of, tests
from botsim_core.lint.sources import SlotSources, is_internal, value_key
from botsim_core.symbolic.unknowns import Fact, between, boundaries, holds

# Each try is one pass over the formula, so no condition costs more than its size times this.
MAX_TRIES = 200
# Stands for every text that the formula does not name.
OTHER = "\0other"

Case = dict[Expr, Any]


@frozen
class Solver:
    """Gives each slot the values that its sources allow."""

    sources: SlotSources

    def is_impossible(self, goal: Formula, *, any_value: bool = False) -> bool:
        """With `any_value`, the contradiction must lie in the formula itself."""
        search = _Search(self.sources, hopeful=True, any_value=any_value)
        return search.run(goal) is None and search.tries <= MAX_TRIES

    def example(self, goal: Formula, *, trusting: bool = False) -> tuple[Case | None, bool]:
        """Find a case that a conversation may meet, and tell whether the goal surely holds in it.

        With `trusting`, a result that is tested for several values is taken to have no others,
        and none is missing unless a test looks for that.
        """
        for hopeful in (False, True):
            case = _Search(self.sources, hopeful, filled=True, trusting=trusting).run(goal)
            if case is not None:
                return case, not hopeful
        return None, False


def passes(sources: SlotSources, value: Any, test: Test) -> bool | None:
    """None means that platforms differ, or that the test itself is at fault."""
    if value is OTHER:
        return not test.truth if test.op in ("eq", *ORDERINGS) else None
    try:
        result = holds(sources.index, test.op, value, test.other)
    except BotsimError:
        return None
    return None if result is None else result is test.truth


def is_worded(subject: Expr) -> bool:
    """It is a slot of the export, or the order of two values that read such slots."""
    slots = slots_read(subject) if subject.op in ("slot", ORDER) else ()
    return bool(slots) and not any(map(is_internal, slots))


def describe_case(case: Case) -> str:
    """Write what a case says about the export's slots, if anything."""

    def words(subject: Expr, value: Any) -> str:
        if subject.op == ORDER:
            sign = "ne" if value is OTHER else "gt" if value > 0 else "lt" if value else "eq"
            return describe(Expr(sign, *subject.args))
        if value is None or value is OTHER:
            return f"{describe(subject)} {'is empty' if value is None else 'has any other value'}"
        return describe(Expr("eq", subject, value))

    own = [subject for subject in case if is_worded(subject)]
    return " and ".join(words(subject, case[subject]) for subject in own[:4])


@define
class _Search:
    sources: SlotSources
    # The truth of whatever cannot be decided.
    hopeful: bool
    any_value: bool = False
    # A slot that the user or the design fills has a value.
    filled: bool = False
    trusting: bool = False
    tries: int = 0
    tested: dict[Expr, list[Fact]] = field(factory=lambda: defaultdict(list))
    tested_for_null: set[Expr] = field(factory=set)

    def run(self, goal: Formula) -> Case | None:
        return self._solve(rewrite(goal, self._prepare))

    def _listed(self, subject: Expr) -> dict[Any, Any] | None:
        slot = slot_of(subject)
        is_free = slot is None or self.any_value
        return None if is_free else self.sources.values(slot or "", likely=self.trusting)

    def _prepare(self, test: Test | None) -> Formula:
        """A test of a free text's content becomes a value of its own, true or false."""
        if test and test.op not in ("eq", *ORDERINGS) and self._listed(test.subject) is None:
            own = Test(Expr(test.op, test.subject, test.other), "eq", True, test.truth)
            test = own if self.hopeful else None
        if test is None:
            return self.hopeful
        if test.other is None:
            self.tested_for_null.add(test.subject)
        else:
            self.tested[test.subject].append(Fact(test.op, test.other, test.truth))
        return test

    def _solve(self, goal: Formula) -> Case | None:
        first = next(tests(goal), None)
        if first is None:
            return {} if goal else None
        for value in self._candidates(first.subject):
            self.tries += 1
            if self.tries > MAX_TRIES:
                break
            case = self._solve(rewrite(goal, partial(self._decide, first.subject, value)))
            if case is not None:
                return {first.subject: value, **case}
        return None

    def _decide(self, subject: Expr, value: Any, test: Test | None) -> Formula:
        if test is None or test.subject != subject:
            return test
        result = passes(self.sources, value, test)
        return self.hopeful if result is None else result

    def _candidates(self, subject: Expr) -> Iterator[Any]:
        slot, facts, listed = slot_of(subject), self.tested[subject], self._listed(subject)
        ordered = any(fact.op in ORDERINGS for fact in facts)
        named = {value_key(fact.other): fact.other for fact in facts}
        if listed is not None and all(fact.op == "eq" for fact in facts):
            # All the values that no test names fare alike.
            yield from islice((v for key, v in listed.items() if key not in named), 1)
            yield from (listed[key] for key in named if key in listed)
        elif listed is not None:
            yield from listed.values()
        elif self.filled and (ordered or self.sources.is_number(slot or "")):
            near = (n for n in map(as_number, [*boundaries(facts), 1]) if n is not None)
            yield from sorted(dict.fromkeys(map(whole, near)), key=lambda n: n < 1)
            return
        elif self.trusting and len(named) > 1 and slot not in self.sources.entities:
            yield from named.values()
            return
        else:
            yield from (*boundaries(facts), *between(facts), OTHER)
        if self.trusting and subject not in self.tested_for_null:
            return
        if not self.filled or (slot is not None and not self.sources.is_determined(slot)):
            yield None
