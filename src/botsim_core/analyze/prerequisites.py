"""The conditions of routes that hold only once another part of the design has set a slot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from botsim_core.api.design import Action, Assign, Call, Expr, Term, Transition, flatten
from botsim_core.api.element import EACH_TURN, OPENING
from botsim_core.design.guards import UNKNOWN, holds
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read


class Effect(NamedTuple):
    """The prerequisites that some actions may meet, and those that they surely undo."""

    meets: frozenset[int] = frozenset()
    undoes: frozenset[int] = frozenset()

    def then(self, later: "Effect") -> "Effect":
        return Effect(self.meets - later.undoes | later.meets, self.undoes | later.undoes)


class Prerequisites:
    """Numbers each test that fails at the start, and that only the design's own actions can pass.

    An input context is one, and so is a flag such as "signed in". What users and webhooks supply
    is none, since it could have any value.
    """

    def __init__(self, index: Index) -> None:
        supplied, assigns = set(index.user_slots), defaultdict(list)
        for element, action in index.each_action():
            if isinstance(action, Call):
                supplied.update(action.sets)
            elif isinstance(action, Assign) and _is_new(action):
                assigns[action.slot].append(action)
                if element in (OPENING, EACH_TURN) and action.value is not None:
                    supplied.add(action.slot)
        self._numbers: dict[Term, int] = {}
        self._by_slot: dict[str, list[Term]] = defaultdict(list)
        routes = index.design.transitions
        of_intents = {test for t in routes if t.intent for test in _tests(t.condition)}
        for test in dict.fromkeys(test for t in routes for test in _tests(t.condition)):
            slots = sorted(slots_read(test))
            if not supplied.isdisjoint(slots) or _holds(test, {}) is not False:
                continue
            # What nothing sets may come from the caller, but an intent behind it is out of scope.
            if test in of_intents or any(_may_meet(a, test) for s in slots for a in assigns[s]):
                self._numbers[test] = len(self._numbers)
                for slot in slots:
                    self._by_slot[slot].append(test)

    def of(self, transition: Transition) -> frozenset[int]:
        tests = _tests(transition.condition)
        return frozenset(self._numbers[test] for test in tests if test in self._numbers)

    def effect(self, actions: Iterable[Action]) -> Effect:
        total = Effect()
        for action in actions:
            for step in flatten([action]):
                if isinstance(step, Assign) and _is_new(step):
                    total = total.then(self._of_assign(step, is_sure=step is action))
        return total

    def _of_assign(self, assign: Assign, *, is_sure: bool) -> Effect:
        tests = self._by_slot.get(assign.slot, ())
        meets = {test for test in tests if _may_meet(assign, test)}
        undone = (t for t in tests if is_sure and t not in meets and len(slots_read(t)) == 1)
        return Effect(*(frozenset(map(self._numbers.__getitem__, own)) for own in (meets, undone)))


def _is_new(assign: Assign) -> bool:
    """Counting a context's lifespan down gives no value that the slot did not have."""
    value = assign.value
    return not (isinstance(value, Expr) and value.op == "if" and slots_read(value) == {assign.slot})


def _tests(condition: Term) -> Iterator[Term]:
    if isinstance(condition, Expr) and condition.op == "and":
        yield from (test for part in condition.args for test in _tests(part))
    elif slots_read(condition):
        yield condition


def _may_meet(assign: Assign, test: Term) -> bool:
    value = UNKNOWN if isinstance(assign.value, Expr) else assign.value
    return _holds(test, {assign.slot: value}) is not False


def _holds(term: Term, slots: Mapping[str, Any]) -> bool | None:
    """Return None where that is not known. A slot that is not given is empty."""
    return holds(term, {**dict.fromkeys(slots_read(term)), **slots})
