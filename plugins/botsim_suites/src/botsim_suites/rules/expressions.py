"""Conditions in CEL, the Common Expression Language, which can neither loop for ever nor do I/O."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from botsim_core import BotsimError, TracedCall, name_hint, quote
from botsim_suites.data import json_text
from botsim_suites.rules.phrases import has_phrase
from botsim_suites.rules.steps import Moment
from botsim_suites.rules.values import number_of

# The parser works by recursion, and would overflow its stack far beyond these.
_LONGEST, _DEEPEST = 2000, 24
_LOOPS, _STEPS = 3, 100_000
_TEXT = re.compile(r"""r?"(?:\\.|[^"\\])*"|r?'(?:\\.|[^'\\])*'""")
_BOUND = re.compile(r"\.\s*(?:all|exists|exists_one|existsOne|filter|map)\s*\(\s*(\w+)\s*,")
_FIELD = r"""(?:\.([A-Za-z_]\w*)\b(?!\s*\()|\[\s*["']([^"']+)["']\s*\])"""
_SLOT = re.compile(rf"(?<![\w.])slots{_FIELD}")
_READ = rf"(?<![\w.])(?:slots|call\.args){_FIELD}(?:\.amount)?\)?"
_CONSTANT = r"""(-?\d+(?:\.\d+)?|"[^"]*"|'[^']*')"""
_COMPARED = re.compile(rf"{_READ}\s*(?:[<>]=?|[=!]=)\s*{_CONSTANT}")
_REVERSED = re.compile(rf"{_CONSTANT}\s*(?:[<>]=?|[=!]=)\s*(?:\w+\()?{_READ}")
_LISTED = re.compile(rf"{_READ}\s+in\s*\[([^\]]*)\]")
_RECKONED = re.compile(rf"{_READ}\s*[-+*/%]|[-+*/%]\s*(?:\w+\()?{_READ}")
_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_NAMED = re.compile(r"""(?<![\w.])(intent|node|call\.name)\s*[=!]=\s*["']([^"']+)["']""")
_BUILT_IN = """size contains startsWith endsWith matches has int uint double string bytes bool type
    dyn timestamp duration getFullYear getMonth getDate getDayOfMonth getDayOfWeek getDayOfYear
    getHours getMinutes getSeconds getMilliseconds""".split()


class Undecided(Exception):
    """An expression makes no sense for the values of a conversation."""


def _mentions(within: Any, value: Any) -> bool:
    texts = within if isinstance(within, list) else [within]
    wanted = json_text(value).replace("*", " ").strip("/")
    return any(has_phrase(json_text(text), wanted) for text in texts)


def _number(value: Any) -> float:
    if (number := number_of(value)) is None:
        raise ValueError("not a number")
    return float(number)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "lower": lambda text: json_text(text).casefold(),
    "mentions": _mentions,
    "number": _number,
    "sum": lambda values: _plain(sum(map(_number, values))),
    "text": json_text,
}


def _plain(value: Any, depth: int = 0) -> Any:
    """CEL does not add 2.0 to 1, and JSON does not tell the two kinds of number apart."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, Mapping) and depth < _DEEPEST:
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth < _DEEPEST:
        return [_plain(item, depth + 1) for item in value]
    return str(value).encode(errors="replace").decode()


def _call(call: TracedCall | None) -> dict[str, Any]:
    return {"name": call.call, "args": call.arguments, "result": call.result} if call else {}


def _calls(at: Moment) -> list[dict[str, Any]]:
    earlier = [call for step in at.steps[: at.number] for call in step.calls or ()]
    return [*map(_call, (*earlier, *(at.step.calls or ())[: at.call]))]


_VARIABLES: dict[str, Callable[[Moment], Any]] = {
    "user": lambda at: at.step.turn.said or "",
    "bot": lambda at: "\n".join(at.step.turn.reply.messages),
    "buttons": lambda at: at.step.turn.reply.buttons,
    "intent": lambda at: at.step.turn.trace.intent or "",
    "node": lambda at: at.step.turn.trace.node or "",
    "slots": lambda at: at.step.during,
    "call": lambda at: _call(at.made),
    "calls": _calls,
    "said": lambda at: [s.turn.said for s in at.steps[: at.number + 1] if s.turn.said is not None],
    "replies": lambda at: [t for s in at.steps[: at.number] for t in s.turn.reply.messages],
    "turn": lambda at: at.turn_number,
    "seconds": lambda at: at.step.turn.seconds,
}
# Whether anything tells of a variable. Without that, an expression would be true of nothing.
_TOLD: dict[str, Callable[[Moment], bool]] = {
    "intent": lambda at: (t := at.step.turn.trace).intent is not None or t.missed is not None,
    "node": lambda at: (t := at.step.turn.trace).node is not None or t.passed is not None,
    "slots": lambda at: at.step.turn.trace.slots is not None or bool(at.step.during),
    "calls": lambda at: at.step.calls is not None,
}


def _is_costly(bare: str) -> bool:
    """CEL ends, but each loop in a loop multiplies its steps, and each `map` may double a value."""
    loops = {found.start() + found[0].index("(") for found in _BOUND.finditer(bare)}
    within, deepest = [0], 0
    for at, sign in enumerate(bare):
        if sign == "(":
            within.append(within[-1] + (at in loops))
            deepest = max(deepest, within[-1])
        elif sign == ")" and within[1:]:
            within.pop()
    growing = len(re.findall(r"\.\s*map\s*\(", bare))
    items = 1 + bare.count(",") + bare.count("+")
    return deepest > _LOOPS or items ** max(deepest, growing) > _STEPS


class Expression:
    """Is checked as it is read, so that a misspelt name cannot make a rule hold."""

    def __init__(self, source: str, where: str) -> None:
        import cel

        self.source = source
        bare = _TEXT.sub('""', source)
        depth = max(accumulate((c in "([{") - (c in ")]}") for c in f" {bare}"))
        if len(source) > _LONGEST or depth > _DEEPEST or len(re.findall("[-+*/%?!.]", bare)) > 200:
            raise BotsimError(
                f"{where}: the expression is over the limit of {_LONGEST:,} characters, "
                f"{_DEEPEST} levels or 200 operators. Make several rules of it."
            )
        if _is_costly(bare):
            raise BotsimError(
                f"{where}: the expression has too many loops within loops, or over too long a "
                "list, and might never end. Make several rules of it."
            )
        try:
            self._program = cel.compile(source)
        except ValueError as error:
            found = re.search(r"<input>:\d+:(\d+): (.*?)(?: expecting .*)?$", str(error), re.M)
            problem = f"at character {found[1]}, {found[2].strip()}" if found else "it is broken"
            raise BotsimError(
                f"{where}: {quote(source)} is not a CEL expression: {problem}. "
                "CEL writes ==, &&, || and !."
            ) from None
        names = set(self._program.variables()) - set(_BOUND.findall(bare))
        functions = {name for name in self._program.functions() if name.isidentifier()}
        for kind, used, known in (
            ("variable", {n for n in names if n.isidentifier()}, [*_VARIABLES]),
            ("function", functions, [*_FUNCTIONS, *_BUILT_IN]),
        ):
            if unknown := sorted(used.difference(known, _BUILT_IN)):
                hint = name_hint(unknown[0], known)
                raise BotsimError(f"{where}: there is no {kind} {unknown[0]!r}. {hint}")
        self.variables = _VARIABLES.keys() & self._program.variables()
        self._functions = {name: _FUNCTIONS[name] for name in functions & _FUNCTIONS.keys()}

    def names(self) -> Iterator[tuple[str, str]]:
        """Yield the kind and the name of each part of the bot that it spells out."""
        yield from (("slot", a or b) for a, b in _SLOT.findall(self.source))
        yield from ((kind.partition(".")[0], name) for kind, name in _NAMED.findall(self.source))

    def constants(self) -> Iterator[tuple[str, Any]]:
        """Yield each slot or argument that is compared with a constant, and that constant."""
        found = [(a or b, text) for a, b, text in _COMPARED.findall(self.source)]
        found += ((a or b, text) for text, a, b in _REVERSED.findall(self.source))
        for a, b, items in _LISTED.findall(self.source):
            found += ((a or b, text) for text in reversed(re.findall(_CONSTANT, items)))
        # A sum or a product most likely passes its bound once one of its terms does.
        largest = max(_FIGURE.findall(_TEXT.sub("", self.source)), key=float, default="")
        found += (("".join(names), largest) for names in _RECKONED.findall(self.source) if largest)
        return ((name, t[1:-1] if t[0] in "\"'" else number_of(t)) for name, t in found)

    def value(self, at: Moment, slots: Mapping[str, Any] | None = None) -> Any:
        """Return None where it reads what is not there, such as an empty slot."""
        if not all(_TOLD[name](at) for name in self.variables & _TOLD.keys()):
            return None
        values = {name: _VARIABLES[name](at) for name in self.variables}
        if slots is not None and "slots" in values:
            values["slots"] = slots
        try:
            return self._program.execute(_plain(values) | self._functions)
        except (KeyError, IndexError):
            return None
        except (ArithmeticError, RuntimeError, TypeError, ValueError) as error:
            # The library's own words may quote a value, and that may be a secret.
            kind = "the types do not fit" if isinstance(error, TypeError) else "a value is unfit"
            raise Undecided(f"{quote(self.source, 80)} cannot be worked out: {kind}") from None

    def holds(self, at: Moment, slots: Mapping[str, Any]) -> bool | None:
        if isinstance(value := self.value(at, slots), bool | None):
            return value
        raise Undecided(f"{quote(self.source, 80)} is neither true nor false")
