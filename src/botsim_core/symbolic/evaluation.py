"""Evaluating terms when some values are unknown.

A test on an unknown value is a *choice*. A turn is walked once for each sequence of choices, so
the code that walks it can be written as if nothing were unknown.
"""

from collections.abc import Hashable, Sequence
from itertools import dropwhile, islice
from typing import Any

from botsim_core.api.design import Expr, Node, Question, Term
from botsim_core.design.index import Index
from botsim_core.design.operators import (
    COMPARISONS,
    FUNCTIONS,
    MIRRORED,
    ORDERINGS,
    RELATIONS,
    slots_read,
    subterms,
)
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import Path
from botsim_core.symbolic.switches import Switch
from botsim_core.symbolic.unknowns import (
    Fact,
    Facts,
    SlotValue,
    Unknown,
    holds,
    is_settled,
    with_fact,
)
from botsim_core.text.words import show

_EMPTY = SlotValue(None)


class Evaluation:
    """The values of terms during one walk of a turn."""

    def __init__(self, index: Index, path: Path, choices: list[int], solver: Solver) -> None:
        self.index = index
        self.path = path
        self.state = path.state
        self.solver = solver
        self.planning = solver.planning
        self.choices = choices
        # Other sequences of choices that this walk came across, each with its last branch.
        self.untried: list[tuple[Hashable, list[int]]] = []
        self.text: str | None = None
        # The slots that this message filled. None stands for one that it may have filled.
        self.just_filled: dict[str, bool | None] = {}
        self._made = 0
        self._read_call = False
        self._owner = ""
        self._tested = 0
        # By two terms and the values that they read, how the first may yet stand to the second.
        self._relations: dict[Hashable, set[str]] = {}

    def choose(self, count: int, about: Hashable = None) -> int:
        if self._made == len(self.choices):
            site = (self._owner, self._tested) if self._owner else tuple(self.path.trail[-1:])
            self.untried += [((about or site, n), [*self.choices, n]) for n in range(1, count)]
            self.choices.append(0)
        self._made += 1
        return self.choices[self._made - 1]

    def unknown(self, *, present: bool = False) -> Unknown:
        self.state.unknowns += 1
        return Unknown("design", "", self.state.unknowns, present=present)

    def is_true(self, condition: Term, owner: str) -> bool:
        """Decide a condition that steers the conversation."""
        if condition is True:
            return True
        self._read_call, self._owner, self._tested = False, owner, 0
        result = self._truth(condition)
        self._owner = ""
        self.path.call_dependent |= self._read_call
        return result

    def held(self, term: Term) -> SlotValue:
        """Return a term's value, and where it came from."""
        if not isinstance(term, Expr):
            return SlotValue(term, literal=term is not None)
        if term.op == "slot" and term.args:
            held = self.state.slots.get(str(term.args[0]), _EMPTY)
            if isinstance(held.value, Unknown):
                value = self._settled(held.value)
                return held if value is held.value else held._replace(value=value)
            return held
        if term.op == "said" and term.args:
            held = self.held(Expr("slot", *term.args))
            return SlotValue(held.text, held.origin, held.text) if held.text else held
        self._read_call = False
        value = self._value(term)
        return SlotValue(value, "call" if self._read_call else "design")

    def is_set(self, slot: str) -> bool:
        held = self.state.slots.get(slot, _EMPTY)
        if isinstance(held.value, Unknown):
            return not self._test("eq", self._settled(held.value), None)
        return held.value is not None

    def unanswered(self, node: Node, *, every: bool) -> tuple[Question, ...]:
        """Return the node's first question whose slot is empty, or `every` one."""
        found: tuple[Question, ...] = ()
        for question in node.questions:
            if not self.is_set(question.slot):
                found += (question,)
                if not every:
                    break
        return found

    def reads_unknown(self, term: Term) -> bool:
        """Tell whether `term` reads a value that is unknown, without deciding anything."""
        if not isinstance(term, Expr):
            return False
        if term.op in ("slot", "said"):
            return isinstance(self.held(term).value, Unknown)
        return term.op in ("opaque", "likely") or any(self.reads_unknown(arg) for arg in term.args)

    def concrete(self, value: Any) -> Any:
        """Fix an unknown at a value, if that is the planner's to do."""
        if not (self.planning and isinstance(value, Unknown) and self.solver.controls(value)):
            return value
        if not (options := self.solver.options(value, self.state.facts.get(value, ()))):
            return value
        if kinds := self.solver.kinds(value, self.state.facts.get(value, ())):
            number = self.choose(len(kinds), value.path) if kinds[1:] else 0
            self.path.unusual += number > 0
            self._learn(value, Fact("eq", kinds[number], True))
            return kinds[number]
        # Whether a list has entries steers much, through functions that cannot be solved.
        lists = sum(isinstance(option, list) for option in options[:2])
        option = options[self.choose(2, value.path) if lists == 2 else 0]
        self._learn(value, Fact("eq", option, True))
        return option

    def routes_to_skip(self, switch: Switch, at: int) -> int:
        """Settle which route of a switch holds, from number `at` on. If none, go to its last."""
        value, last = self.held(switch.slot).value, len(switch.constants) - 1
        if not isinstance(value, Unknown):
            number = switch.number_for(value)
            return (last if number is None or number < at else number) - at
        if not self.solver.controls(value):
            return 0
        cases = self.solver.cases(value, self.state.facts.get(value, ()), switch, at)
        if not cases:
            return 0
        number, facts = cases[self.choose(len(cases), (switch, at)) if cases[1:] else 0]
        self._narrow(value, facts)
        return number - at

    def fill(self, value: Any) -> None:
        """Have a mock supply a value that is shown, and leave which one to later conditions."""
        present = Fact("eq", None, False)
        if isinstance(value, Unknown) and present not in self.state.facts.get(value, ()):
            self._learn(value, present)

    def _truth(self, term: Term) -> bool:
        value = self._value(term)
        if isinstance(value, bool):
            return value
        if isinstance(value, Unknown):
            return self._test("eq", value, True)
        return show(value).lower() == "true"

    def _value(self, term: Term) -> Any:
        if not isinstance(term, Expr):
            return term
        self.path.effort += 1
        op, args = term.op, term.args
        if op in ("slot", "said") and args:
            held = self.held(term)
            self._read_call |= held.origin == "call" or (held.value is None and self.state.opened)
            return held.value
        if op in COMPARISONS and len(args) == 2:
            result = self._compare(term)
            if self._owner:
                self._tested += 1
                self.path.tests.append((self._owner, self._tested, result))
            return result
        if op == "and":
            return all(map(self._truth, args))
        if op == "or":
            return any(map(self._truth, args))
        if op == "not" and len(args) == 1:
            return not self._truth(args[0])
        if op == "if" and len(args) == 3:
            if not self.planning and self.reads_unknown(args[0]):
                return self._opaque(args)
            return self._value(args[1] if self._truth(args[0]) else args[2])
        if op == "answered":
            return not self.unanswered(self.index.nodes[self.state.node], every=False)
        if op == "just_filled" and args:
            return self._was_filled(str(args[0]))
        if op == "likely" and self.planning and len(args) == 2:
            return self._value(args[1])
        if op == "user_text":
            return self.unknown(present=True) if self.text is None else self.text
        return self._function(op, args) if op in FUNCTIONS else self._opaque(args)

    def _compare(self, term: Expr) -> bool:
        """Only a missing value fails both `a <= b` and `a > b`.

        A planner makes up none to strand a user. The tracker must reckon with one all the same.
        """
        op, left, right = term.op, self._value(term.args[0]), self._value(term.args[1])
        if not (self.planning and op in RELATIONS):
            return self._test(op, left, right)
        unknowns = [value for value in (left, right) if isinstance(value, Unknown)]
        # The facts about one value already tell what it can equal.
        if op not in ORDERINGS and len(unknowns) < 2:
            return self._test(op, left, right)
        if any(u.origin == "design" for u in unknowns) and not self._has_route_for_the_rest():
            for held in (self.held(Expr("slot", slot)) for slot in sorted(slots_read(term))):
                self.fill(held.value if held.origin == "call" else None)
        possible, allowed = self._relations_for(term)
        is_due = possible <= allowed and not self._has_route_for_the_rest()
        result = self._test(op, left, right, True if is_due else None)
        possible &= allowed if result else possible - allowed
        return result

    def _relations_for(self, term: Expr) -> tuple[set[str], set[str]]:
        """Return how a comparison's sides may yet stand to each other, and how they must."""
        op, (one, other) = term.op, term.args
        values = (self.state.slots.get(slot, _EMPTY).value for slot in sorted(slots_read(term)))
        read = tuple(value if isinstance(value, Hashable) else id(value) for value in values)
        if (other, one, read) in self._relations:
            op, one, other = MIRRORED.get(op, op), other, one
        return self._relations.setdefault((one, other, read), set("<=>")), set(RELATIONS[op])

    def _has_route_for_the_rest(self) -> bool:
        """A later route of the node takes all other cases, or looks for a missing value."""
        routes = self.index.routes(self.index.nodes[self.state.node])
        later = dropwhile(lambda route: route.id != self._owner, routes)
        return any(
            route.condition in (True, Expr("answered"))
            or any(e.op == "eq" and None in e.args for e in subterms(route.condition))
            for route in islice(later, 1, None)
        )

    def _was_filled(self, slot: str) -> bool:
        if self.just_filled.get(slot, False) is None:
            self.just_filled[slot] = self.is_set(slot) and self.choose(2) == 0
        return bool(self.just_filled.get(slot))

    def _opaque(self, args: Sequence[Term]) -> Unknown:
        self._read_call |= any(self._from_call(arg) for arg in args)
        return self.unknown()

    def _from_call(self, term: Term) -> bool:
        if not isinstance(term, Expr):
            return False
        if term.op == "slot":
            return self.held(term).origin == "call"
        return any(self._from_call(arg) for arg in term.args)

    def _function(self, op: str, args: Sequence[Term]) -> Any:
        values = [self._value(arg) for arg in args]
        if op == "member" and values and isinstance(values[0], Unknown):
            values[0] = self.concrete(values[0]) if values[0].origin == "user" else values[0]
        if op == "member" and [type(value) for value in values] == [Unknown, str]:
            whole, name = values
            return self._settled(
                Unknown(whole.origin, whole.source, whole.count, (*whole.path, name))
            )
        values = [self.concrete(value) for value in values]
        if any(isinstance(value, Unknown) for value in values):
            return self.unknown(present=op != "member")
        try:
            return FUNCTIONS[op](*values)
        except (TypeError, ValueError, AttributeError, OverflowError):
            return self.unknown()

    def _settled(self, unknown: Unknown) -> Any:
        facts = self.state.facts.get(unknown, ())
        return facts[-1].other if is_settled(facts) else unknown

    def _test(self, op: str, left: Any, right: Any, due: bool | None = None) -> bool:
        """`due` is the result to take where both are possible."""
        if op == "ne":
            return not self._test("eq", left, right, None if due is None else not due)
        both = isinstance(left, Unknown) and isinstance(right, Unknown)
        if both and op == "eq" and {left.origin, right.origin} == {"call", "user"}:
            # To be equal, a webhook's value follows the answer.
            left, right = (self.concrete(v) if v.origin == "user" else v for v in (left, right))
        if isinstance(left, Unknown) and isinstance(right, Unknown):
            # A webhook's value gives way, so that the user's answer is the one that is steered.
            if left.origin == "call" and right.origin == "user":
                left = self._as_number(left)
            else:
                right = self._as_number(right)
        if isinstance(right, Unknown) and not isinstance(left, Unknown) and op in MIRRORED:
            op, left, right = MIRRORED[op], right, left
        right = self.concrete(right)
        if isinstance(left, Unknown) and not isinstance(right, Unknown):
            return self._assume(left, op, right, due)
        result = None if isinstance(right, Unknown) else holds(self.index, op, left, right)
        if result is None:
            self.path.guessed = True
            return self.choose(2) == 0 if due is None else due
        return result

    def _as_number(self, unknown: Unknown) -> Any:
        """Fix one side of a comparison of two unknowns, with room on both sides of it."""
        facts = (*self.state.facts.get(unknown, ()), Fact("ge", 100, True))
        if self.planning and self.solver.controls(unknown) and self.solver.options(unknown, facts):
            self._learn(unknown, facts[-1])
        return self.concrete(unknown)

    def _assume(self, unknown: Unknown, op: str, other: Any, due: bool | None) -> bool:
        known = self.state.facts.get(unknown, ())
        ways = self.solver.outcomes(unknown, known, op, other)
        if len(ways) == 1:
            [(truth, facts)] = ways.items()
        else:
            self.path.guessed |= not self.solver.controls(unknown) or not ways
            truth = self._branch() if due is None else due
            facts = ways.get(truth) or with_fact(known, Fact(op, other, truth))
        if facts is not known:
            self._narrow(unknown, facts, by_choice=len(ways) > 1)
        return truth

    def _narrow(self, unknown: Unknown, facts: Facts, *, by_choice: bool = True) -> None:
        if by_choice and self.planning and unknown.origin == "user":
            is_unusual, known = self.solver.is_unusual, self.state.facts.get(unknown, ())
            self.path.unusual += is_unusual(unknown, facts) and not is_unusual(unknown, known)
        self.state.facts = {**self.state.facts, unknown: facts}

    def _branch(self) -> bool:
        """Choose the result of a test that can go both ways."""
        return self.choose(2) == 0

    def _guess(self) -> bool:
        self.path.guessed = True
        return self.choose(2) == 0

    def _learn(self, unknown: Unknown, fact: Fact) -> None:
        facts = self.state.facts
        self.state.facts = {**facts, unknown: with_fact(facts.get(unknown, ()), fact)}
