"""The values that lint lets the solver try for a slot."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from attrs import field, frozen

from botsim_core.design.operators import ORDERINGS, as_number, whole
from botsim_core.lint.sources import SlotSources, value_key
from botsim_core.symbolic.solver import between, boundaries
from botsim_core.symbolic.unknowns import OTHER, Fact, Unknown

# A longer list is searched only for the values that tests name.
MAX_LISTED = 200


@frozen
class SlotDomain:
    """Gives each slot the values that its sources allow, or with `any_value`, all."""

    sources: SlotSources
    any_value: bool = False
    # A slot that the user or the design fills has a value.
    filled: bool = False
    # A result that is tested for several values has no others, and none is missing unless a test
    # looks for that.
    likely: bool = False
    # All the tests of each unknown, where those are known beforehand.
    tests: Mapping[Unknown, Sequence[Fact]] = field(factory=dict)

    def controls(self, unknown: Unknown) -> bool:
        return unknown.origin == "user" and len(unknown.path) < 2

    def listed(self, slot: str | None) -> dict[Any, Any] | None:
        is_free = slot is None or self.any_value
        return None if is_free else self.sources.values(slot or "", likely=self.likely)

    def candidates(self, unknown: Unknown, facts: Sequence[Fact]) -> Iterator[Any]:
        if unknown in self.tests:
            return self._values(unknown, self.tests[unknown])
        # A chain of routes rules out value after value, and each would be tried on all the facts.
        excluded = {repr(fact.other) for fact in facts if fact.op == "eq" and not fact.truth}
        return (value for value in self._values(unknown, facts) if repr(value) not in excluded)

    def _values(self, unknown: Unknown, tests: Sequence[Fact]) -> Iterator[Any]:
        slot = next(iter(unknown.path), None)
        facts = [fact for fact in tests if fact.other is not None]
        listed = self.listed(slot)
        named = {value_key(f.other): f.other for f in facts} if self.likely or listed else {}
        ordered = any(fact.op in ORDERINGS for fact in facts)
        if listed is not None and all(fact.op == "eq" for fact in facts):
            # All the values that no test names fare alike.
            yield from islice((value for key, value in listed.items() if key not in named), 1)
            yield from (listed[key] for key in named if key in listed)
        elif listed is not None and len(listed) <= MAX_LISTED:
            yield from listed.values()
        elif self.filled and (ordered or self.sources.is_number(slot or "")):
            near = (n for n in map(as_number, [*boundaries(facts), 1]) if n is not None)
            yield from sorted(dict.fromkeys(map(whole, near)), key=lambda n: n < 1)
            return
        elif self.likely and len(named) > 1 and slot not in self.sources.entities:
            yield from named.values()
            return
        else:
            yield from (*boundaries(facts), *between(facts), OTHER)
        if unknown.present or (self.likely and len(facts) == len(tests)):
            return
        if not self.filled or (slot is not None and not self.sources.is_determined(slot)):
            yield None
