"""A session's parameters, and the values of the expressions that read them."""

import random
from collections.abc import Callable
from datetime import datetime
from typing import Any

from attrs import define, field

from botsim_core import quote
from botsim_dialogflow.cx.emulator import moments
from botsim_dialogflow.cx.emulator.functions import FAILURES, FUNCTIONS, member
from botsim_dialogflow.cx.emulator.request_values import UNKNOWN, stand_in
from botsim_dialogflow.cx.emulator.values import SystemValue, compare, is_true, to_text
from botsim_dialogflow.cx.names import REQUEST, STATUS_CODE, slot_name
from botsim_dialogflow.cx.schema import Field
from botsim_dialogflow.cx.syntax import (
    Constant,
    Function,
    Hole,
    Items,
    Operation,
    Quoted,
    Reference,
    Tree,
    parse_condition,
    parse_text,
    subtrees,
)

# A preset in a loop can double a value on each round.
_LONGEST_VALUE = 65_536


class NotEmulated(Exception):
    """The turn has come to something that only Google can run."""


class _Unsure(str):
    """A preset's text with a part that we could not work out. `why` names that part."""

    why = ""


@define(kw_only=True)
class Memory:
    """Null and unset are the same, so no store holds None."""

    rng: random.Random
    clock: Callable[[], datetime]
    session: dict[str, Any] = field(factory=dict)
    # Those of the active flow's instance.
    flow: dict[str, Any] = field(factory=dict)
    # What this turn's message gave: for each parameter, `original` and `resolved`.
    intent: dict[str, Any] = field(factory=dict)
    request: dict[str, Any] = field(factory=dict)
    # The active page's form.
    fields: tuple[Field, ...] = ()
    # The first expression of this turn whose value Dialogflow might have had, and we have not.
    omitted: str = ""
    # The stand-in's score for this turn's message, if it had to estimate.
    estimate: float | None = None
    # A `$request` value that we cannot know, and that a condition on this page has tested.
    guessed: str = ""
    # The agent has looked at the status code of the last call.
    status_read: bool = False
    # The last unknown value that was read, and the parameters that presets have made of one.
    _stand_in: str = ""
    _stand_ins: dict[str, str] = field(factory=dict)
    # How the agent spells each session parameter.
    _names: dict[str, str] = field(factory=dict)

    def _place(self, name: str) -> tuple[dict[str, Any], str]:
        name = slot_name(name).removeprefix("$session.params.")
        for prefix, store in (("$flow.", self.flow), (REQUEST, self.request)):
            if name.startswith(prefix):
                return store, name.removeprefix(prefix)
        return self.session, name

    def get(self, name: str) -> Any:
        store, key = self._place(name)
        return store.get(key)

    def set(self, name: str, value: Any) -> None:
        """Write a parameter, named as a preset names it."""
        match parse_condition(name) if name.startswith("$sys.") else None:
            case Function("NESTED_FIELD", (Quoted(whole), *keys)):
                path = [to_text(self.evaluate(key)) for key in keys]
                name, value = whole, _nested(self.get(whole), path, value)
        store, key = self._place(name)
        self._stand_ins.pop(key, None)
        if store is self.session and key not in store:
            self._names[key] = name.strip()[len(name.strip()) - len(key) :]
        if value is None:
            store.pop(key, None)
        elif len(str(value)) > _LONGEST_VALUE:
            raise NotEmulated(f"the parameter {quote(key)} grew past {_LONGEST_VALUE} characters")
        elif key:
            store[key] = value

    def preset(self, name: str, written: Any) -> None:
        """Run a preset. A text that we cannot finish is an omission only once it is read."""
        earlier, self.omitted, self._stand_in = self.omitted, "", ""
        value = self.resolve(written)
        if self.omitted and isinstance(value, str):
            value = _Unsure(value)
            value.why, self.omitted = self.omitted, ""
        self.omitted = earlier or self.omitted
        self.set(name, value)
        if self._stand_in:
            self._stand_ins[self._place(name)[1]] = self._stand_in

    def as_named(self) -> dict[str, Any]:
        """Return the session's parameters by their display names, as the API gives them."""
        return {self._names.get(key, key): value for key, value in self.session.items()}

    def missing(self) -> list[Field]:
        """Return the form's required fields that have no value. The agent asks for the first."""
        return [f for f in self.fields if f.required and self.get(f.display_name) is None]

    def holds(self, condition: str) -> bool:
        earlier, self._stand_in = self._stand_in, ""
        holds = not condition.strip() or is_true(self.evaluate(parse_condition(condition)))
        self.guessed = self._stand_in or self.guessed
        self._stand_in = self._stand_in or earlier
        return holds

    def render(self, text: str, write: Callable[[Any], str] = to_text) -> str:
        """Fill in a text. A reference with no value stays as it is written."""
        pieces = []
        for part in parse_text(text):
            if isinstance(part, Hole):
                value = self.evaluate(part.tree)
                if value is None and self._is_beyond_us(part.tree):
                    self.omitted, value = self.omitted or f"the value of {part.source}", UNKNOWN
                part = write(part.source if value is None else value)
            pieces.append(part)
        return "".join(pieces)

    def _is_beyond_us(self, tree: Tree) -> bool:
        """A function may fail, or a member be missing, only because a stand-in shaped the value."""
        if isinstance(tree, Reference):
            return isinstance(self.get(tree.names[0]), SystemValue) and tree.scope != "flow"
        read = (inner for inner in subtrees(tree) if isinstance(inner, Reference))
        return all(self.evaluate(inner) is not None for inner in read)

    def resolve(self, value: Any) -> Any:
        """Fill in a preset or a payload. A reference that stands alone keeps its value's type."""
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        if isinstance(value, dict):
            return {key: self.resolve(item) for key, item in value.items()}
        if not isinstance(value, str):
            return value
        match parse_text(value.strip()):
            case (Hole(tree),):
                return self.evaluate(tree)
        return self.render(value)

    def evaluate(self, tree: Tree) -> Any:
        match tree:
            case Constant(value):
                return value
            case Quoted(text):
                return self.render(text)
            case Items(args):
                return [self.evaluate(arg) for arg in args]
            case Reference():
                return self._reference(tree)
            case Function():
                return self._function(tree)
            case Operation("AND" | "OR" as sign, args):
                return (all if sign == "AND" else any)(is_true(self.evaluate(arg)) for arg in args)
            case Operation("NOT", (inner,)):
                return not is_true(self.evaluate(inner))
            case Operation(sign, (left, right)):
                return compare(sign, self.evaluate(left), self.evaluate(right))
        raise NotEmulated(f"the expression {quote(getattr(tree, 'text', ''))} could not be read")

    def _reference(self, tree: Reference) -> Any:
        names = tree.names
        if tree.scope == "page" and names[-1] == "status":
            if len(names) == 1:
                return None if self.missing() else "FINAL"
            return "UPDATED" if slot_name(".".join(names[:-1])) in self.intent else None
        stores = {"flow": self.flow, "intent": self.intent, "request": self.request}
        store = stores.get(tree.scope, self.session)
        self.status_read |= slot_name(tree.written) == STATUS_CODE
        # A parameter's own name may hold dots.
        for length in range(len(names), 0, -1):
            if (value := store.get(name := slot_name(".".join(names[:length])))) is not None:
                self._stand_in = self._stand_ins.get(name, self._stand_in)
                if isinstance(value, _Unsure):
                    self.omitted = self.omitted or value.why
                for key in (*names[length:], *map(self.evaluate, tree.steps)):
                    value = member(value, key)
                return value
        if tree.scope == "request" and (value := stand_in(names, self.estimate)) is not None:
            self._stand_in = tree.written
            return value
        return None

    def _function(self, tree: Function) -> Any:
        if tree.name == "IF" and len(tree.args) == 3:
            test, then, otherwise = tree.args
            holds = self.holds(test.text) if isinstance(test, Quoted) else self.evaluate(test)
            return self.evaluate(then if is_true(holds) else otherwise)
        impure: dict[str, Callable[..., Any]] = {
            "RAND": self.rng.random,
            "NOW": lambda: moments.to_object(self.clock()),
            "IS_PAST_DATE": lambda value: moments.side_of(value, self.clock()) < 0,
            "IS_FUTURE_DATE": lambda value: moments.side_of(value, self.clock()) > 0,
        }
        if (function := FUNCTIONS.get(tree.name) or impure.get(tree.name)) is None:
            raise NotEmulated(f"the system function {tree.name} with these arguments")
        args = [self.evaluate(arg) for arg in tree.args]
        try:
            return function(*args)
        except FAILURES:
            return None


def _nested(whole: Any, path: list[str], value: Any) -> Any:
    if not path:
        return value
    whole = whole if isinstance(whole, dict) else {}
    return {**whole, path[0]: _nested(whole.get(path[0]), path[1:], value)}
