"""What the slots hold on the way that a search has taken."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any

from botsim_core.api.design import Action, Assign, Call, Expr, If
from botsim_core.design.operators import slots_read
from botsim_core.lint.formulas import Formula, Test, rewrite, slot_of
from botsim_core.lint.solving import Case, Solver, passes
from botsim_core.lint.sources import is_internal


class Open(Enum):
    # An answer that no condition has tested yet, so that it may be any valid one.
    ANSWER = auto()
    UNKNOWN = auto()


class Values:
    """Changes are undone at the end of a `branch`, so that no step has to copy the slots."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        # Each value, with the number of open calls that had run when it was set.
        self._slots: dict[str, tuple[Any, int]] = {}
        self._earlier: list[tuple[str, tuple[Any, int]]] = []
        self._opened = 0

    def _entry(self, slot: str) -> tuple[Any, int]:
        first = None if self.solver.sources.is_determined(slot) else Open.UNKNOWN
        return self._slots.get(slot, (first, 0))

    def get(self, slot: str) -> Any:
        """An open call may have changed any slot but the parser's own."""
        value, opened = self._entry(slot)
        return value if opened == self._opened or is_internal(slot) else Open.UNKNOWN

    def set(self, slot: str, value: Any) -> None:
        self._earlier.append((slot, self._entry(slot)))
        self._slots[slot] = (value, self._opened)

    @contextmanager
    def branch(self) -> Iterator[None]:
        mark, opened = len(self._earlier), self._opened
        yield
        self._opened = opened
        while len(self._earlier) > mark:
            slot, entry = self._earlier.pop()
            self._slots[slot] = entry

    def answer(self, slots: Iterable[str]) -> None:
        for slot in slots:
            if self.get(slot) in (None, Open.UNKNOWN):
                self.set(slot, Open.ANSWER)

    def run(self, actions: Iterable[Action], *, surely: bool = True) -> None:
        for action in actions:
            if isinstance(action, If):
                self.run(action.then + action.otherwise, surely=False)
            elif isinstance(action, Call):
                self._opened += action.open
                for slot in action.sets:
                    self.set(slot, Open.UNKNOWN)
            elif isinstance(action, Assign):
                is_known = surely and not isinstance(action.value, Expr)
                if is_known or self.get(action.slot) != action.value:
                    self.set(action.slot, action.value if is_known else Open.UNKNOWN)

    def choose(self, goal: Formula, *, just_answered: bool = False) -> tuple[Case | None, bool]:
        """Find answers under which `goal` holds here, and tell whether it then surely does."""

        def known(test: Test | None) -> Formula:
            if test is None:
                return None
            if test.subject.op == "just_filled":
                return test.truth is just_answered
            slot = slot_of(test.subject)
            value = Open.UNKNOWN if slot is None else self.get(slot)
            if value is Open.ANSWER:
                return not test.truth if test.other is None else test
            return None if value is Open.UNKNOWN else passes(self.solver.sources, value, test)

        return self.solver.example(rewrite(goal, known))

    def settle(self, case: Case) -> None:
        for subject, value in case.items():
            for slot in slots_read(subject):
                self.set(slot, value if slot_of(subject) else Open.UNKNOWN)
