"""The solver of conditions: it finds the values of an unknown that fit what is known of it.

It tries candidates against the facts. Where those come from is a `Domain`'s affair: the planner
offers answers and mock replies, and lint the values that a slot can have.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Protocol

from botsim_core.api.client import Mock
from botsim_core.api.design import Term
from botsim_core.design.index import Index
from botsim_core.design.operators import ORDERINGS, as_number, whole
from botsim_core.symbolic.switches import CHAIN, Switch, switches
from botsim_core.symbolic.unknowns import Fact, Facts, Unknown, satisfies, with_fact
from botsim_core.text.words import show

# A solver that follows conversations meets new values for as long as the run lasts.
_KEPT = 20_000


class Domain(Protocol):
    """The values that some unknowns can take."""

    def controls(self, unknown: Unknown) -> bool:
        """Tell whether its value may be chosen. Any other unknown could be anything."""
        ...

    def candidates(self, unknown: Unknown, facts: Sequence[Fact]) -> Iterable[Any]:
        """Return values that may fit `facts`, best first."""
        ...


class Solver:
    """Decides tests of unknown values.

    When `planning`, a value may be fixed as soon as that helps a conversation on.
    """

    def __init__(
        self, index: Index, domain: Domain | None = None, *, planning: bool = False
    ) -> None:
        self.index = index
        self.domain = domain
        self.planning = planning
        # When planning: by call, the team's replies, each after its condition.
        self.replies: Mapping[str, Sequence[tuple[Term, Mock]]] = {}
        # When planning: the switch of each route that is in one, with its number there.
        self.switches = switches(index) if planning else {}
        self._cases: dict[Hashable, tuple[Facts, list[tuple[int, Facts]]]] = {}
        self._options: dict[Hashable, list[Any]] = {}
        self._outcomes: dict[Hashable, tuple[Facts, dict[bool, Facts]]] = {}

    def controls(self, unknown: Unknown) -> bool:
        return self.domain is not None and self.domain.controls(unknown)

    def kinds(self, unknown: Unknown, facts: Sequence[Fact]) -> Sequence[Any]:
        """Return one value of each kind that fits, if a function of it may tell the kinds apart."""
        return ()

    def is_unusual(self, unknown: Unknown, facts: Sequence[Fact]) -> bool:
        """Tell whether only a value of another kind than the likeliest fits."""
        return False

    def fitting(self, unknown: Unknown, facts: Sequence[Fact]) -> Iterator[Any]:
        """Yield the domain's values that fit `facts`, best first."""
        values = self.domain.candidates(unknown, facts) if self.domain else ()
        return (value for value in values if satisfies(self.index, value, facts))

    def options(self, unknown: Unknown, facts: Sequence[Fact]) -> list[Any]:
        """Return all that `fitting` yields, worked out only once."""
        key = (unknown.origin, unknown.source, unknown.path, repr(facts))
        if key not in self._options:
            self._options[key] = list(self.fitting(unknown, facts))
        return self._options[key]

    def outcomes(self, unknown: Unknown, known: Facts, op: str, other: Any) -> dict[bool, Facts]:
        """Return each result that a test can have, with all that is known then."""
        # Each path of a turn repeats the tests of the one before, on the same facts.
        which = (unknown.origin, unknown.source, unknown.path) if self.controls(unknown) else ()
        key = (which, unknown.present, id(known), op, repr(other))
        if key not in self._outcomes:
            if len(self._outcomes) > _KEPT and not self.planning:
                self._outcomes.clear()
            # Holding on to `known` keeps its id from being used again.
            self._outcomes[key] = known, self._decide(unknown, known, op, other)
        return self._outcomes[key][1]

    def cases(
        self, unknown: Unknown, known: Facts, switch: Switch, at: int
    ) -> list[tuple[int, Facts]]:
        """Return each route of a switch that can hold, from number `at` on, with the facts then.

        Where none need hold, that case has the number of the last route.
        """
        key = (unknown.origin, unknown.source, unknown.path, id(known), switch, at)
        if key not in self._cases:
            refused = {show(fact.other) for fact in known if fact.op == "eq" and not fact.truth}
            left = [
                (n, c) for n, c in enumerate(switch.constants[at:], at) if show(c) not in refused
            ]
            cases = [(n, with_fact(known, Fact("eq", constant, True))) for n, constant in left]
            none = (*known, *(Fact("eq", constant, False) for _, constant in left))
            cases.append((len(switch.constants) - 1, none))
            self._cases[key] = known, [case for case in cases if self.options(unknown, case[1])]
        return self._cases[key][1]

    def _decide(self, unknown: Unknown, known: Facts, op: str, other: Any) -> dict[bool, Facts]:
        both = Fact(op, other, True), Fact(op, other, False)
        for fact in both:
            if fact in known:
                return {fact.truth: known}
        is_possible = self._has_option if self.controls(unknown) else self._has_any_value
        ways = {fact.truth: with_fact(known, fact) for fact in both}
        return {truth: facts for truth, facts in ways.items() if is_possible(unknown, facts)}

    def _has_option(self, unknown: Unknown, facts: Facts) -> bool:
        """In a chain, the newest fact is the best lead."""
        leads = self.options(unknown, facts[-1:]) if self.planning and len(facts) > CHAIN else ()
        if any(satisfies(self.index, value, facts) for value in leads):
            return True
        return any(True for _ in self.fitting(unknown, facts))

    def _has_any_value(self, unknown: Unknown, facts: Facts) -> bool:
        """Tell whether any value at all could fit `facts`. When in doubt, one could."""
        simple = [
            fact
            for fact in facts
            if fact.op == "eq" or (fact.op in ORDERINGS and as_number(fact.other) is not None)
        ]
        # The two commonest cases, which a chain would make quadratic.
        if fixed := [fact.other for fact in simple if fact.op == "eq" and fact.truth]:
            values = fixed[:1]
        elif all(fact.op == "eq" for fact in simple):
            return True
        else:
            values = [*boundaries(simple), *between(simple), "\0 any other value", 0, None]
        return any(
            satisfies(self.index, v, simple) for v in values if v is not None or not unknown.present
        )


def boundaries(facts: Sequence[Fact]) -> list[Any]:
    """Return the values at and beside each constant in `facts`, where a wrong operator shows."""
    values: list[Any] = [f.other for f in facts if f.op in ("eq", "contains")]
    numbers = [n for f in facts if (n := as_number(f.other)) is not None]
    for number in numbers:
        step = 1 if number.is_integer() else 0.01
        values += [whole(number), whole(number + step), whole(number - step)]
    for fact in facts:
        if show(fact.other).lower() in ("true", "false"):
            other = show(fact.other).lower() != "true"
            values.append(other if isinstance(fact.other, bool) else show(other))
    return values


def between(facts: Sequence[Fact]) -> list[Any]:
    numbers = sorted({n for f in facts if (n := as_number(f.other)) is not None})
    return [whole((low + high) / 2) for low, high in pairwise(numbers)]
