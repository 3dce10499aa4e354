"""Long runs of routes that each compare one slot with a constant of their own.

At most one route of such a run holds. A search that tested them one by one on each of its paths
would take time with the square of their number.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import Any

from botsim_core.api.design import Expr, Transition
from botsim_core.design.index import Index
from botsim_core.design.operators import as_number, slot_of
from botsim_core.text.words import show

# More routes than this that all test one slot are a chain, which is not worked through one by one.
CHAIN = 8


class Switch:
    """One run, with its routes numbered from 0."""

    def __init__(self, slot: Expr, constants: Sequence[Any]) -> None:
        self.slot = slot
        self.constants = constants
        self._numbers = {_likeness(value): n for n, value in enumerate(constants)}

    def number_for(self, value: Any) -> int | None:
        """Return the only route that may hold for a known value."""
        return None if value is None else self._numbers.get(_likeness(value))


def switches(index: Index) -> dict[str, tuple[Switch, int]]:
    """Return the switch of each route that is in one, with its number there."""
    return {
        route.id: (switch, number)
        for handlers in index.handlers.values()
        for switch, routes in _runs(handlers.conditions)
        for number, route in enumerate(routes)
    }


def _runs(routes: Sequence[Transition]) -> Iterator[tuple[Switch, list[Transition]]]:
    for slot, group in groupby(routes, _compared_slot):
        if slot is not None and len(run := list(group)) > CHAIN:
            constants = [r.condition.args[1] for r in run if isinstance(r.condition, Expr)]
            if len(set(map(_likeness, constants))) == len(run):
                yield Switch(Expr("slot", slot), constants), run


def _compared_slot(route: Transition) -> str | None:
    test = route.condition
    if isinstance(test, Expr) and test.op == "eq" and len(test.args) == 2:
        return None if isinstance(test.args[1], Expr | None) else slot_of(test.args[0])
    return None


def _likeness(value: Any) -> Hashable:
    """Values that some platform takes for equal have the same."""
    return show(value).casefold() if (number := as_number(value)) is None else number
