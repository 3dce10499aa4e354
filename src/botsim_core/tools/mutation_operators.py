"""Faults that suit any platform: in a message, a pattern, a constant or a comparison."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from attrs import field, frozen

from botsim_core.text.crashes import is_crash
from botsim_core.text.patterns import pattern_error
from botsim_core.text.seeds import pick

_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{4,}(?=[.,?!]?(\s|$))")
_COUNT = re.compile(r"(?<!\\)\{(\d+)(?:,(\d+))?\}")


class WrongText(NamedTuple):
    """A text with one fault, the `operator` that made it, and the `causes` that describe it."""

    operator: str
    text: str
    causes: tuple[str, ...]


def wrong_messages(
    text: str,
    placeholders: Mapping[str, str] | None = None,
    slots: Iterable[str] = (),
    *,
    other: str = "Our offices have moved to the third floor.",
) -> Iterator[WrongText]:
    """Yield a message replaced by `other`, negated, with a slip, and with each placeholder spoilt.

    `placeholders` maps each one, as it is written, to the name in it. One of `slots` is swapped in.
    """
    placeholders, slots = placeholders or {}, list(slots)
    yield WrongText("message_replaced", other, ("crash" if is_crash(other) else "wrong_message",))
    words = text.split(" ")
    opening = " ".join(words[:2])
    if words[2:] and not any(written[0] in opening for written in placeholders):
        yield WrongText(
            "message_negated", f"{opening} not {' '.join(words[2:])}", ("wrong_message",)
        )
    if slips := list(_slips(text, placeholders)):
        yield pick(slips, text)
    for written, name in placeholders.items():
        before, _, after = written.rpartition(name)
        misspelt = text.replace(written, f"{before}{name}x{after}")
        yield WrongText("placeholder_misspelt", misspelt, ("unfilled_placeholder",))
        if (bare := text.replace(written, "")).strip():
            yield WrongText("placeholder_removed", bare, ("unfilled_placeholder", "wrong_message"))
        if another := next((slot for slot in slots if slot != name), None):
            swapped = text.replace(written, f"{before}{another}{after}")
            causes = ("entity_wrong", "wrong_message", "unfilled_placeholder")
            yield WrongText("placeholder_swapped", swapped, causes)


def _slips(text: str, placeholders: Iterable[str]) -> Iterator[WrongText]:
    """Yield the slips that authors leave in messages. Most of those are typos."""
    plain = [w for w in _PLAIN_WORD.finditer(text) if not any(w[0] in p for p in placeholders)]
    if not plain:
        return
    word = pick(plain, text, "word")
    head, tail, at = (
        text[: word.start()],
        text[word.end() :],
        pick(range(1, len(word[0]) - 1), text),
    )
    start, letter, following, rest = word[0][:at], word[0][at], word[0][at + 1], word[0][at + 2 :]
    for operator, wrong, cause in (
        ("message_misspelt", f"{head}{start}{following}{rest}{tail}", "spelling"),
        ("message_misspelt", f"{head}{start}{following}{letter}{rest}{tail}", "spelling"),
        ("message_misspelt", f"{head}{start}{letter}{letter}{following}{rest}{tail}", "spelling"),
        ("message_unfinished", f"{head}[{word[0]} here]{tail}", "leftover"),
        ("message_cut_off", head.rstrip(), "leftover"),
    ):
        if wrong and wrong != text:
            yield WrongText(operator, wrong, ("wrong_message", cause))


def wrong_patterns(pattern: str) -> Iterator[WrongText]:
    """Yield a regular expression with each end of each count moved by one.

    One that has no count is narrowed and widened as a whole.
    """
    return (wrong for wrong in _patterns(pattern) if pattern_error(wrong.text) is None)


def _patterns(pattern: str) -> Iterator[WrongText]:
    counts = list(_COUNT.finditer(pattern))
    if not counts:
        yield WrongText("pattern_narrowed", f"#(?:{pattern})", ("entity_missed",))
        yield WrongText("pattern_widened", ".+", ("entity_wrong",))
    for count in counts:
        low, high = int(count[1]), int(count[2] or count[1])
        narrow = [(low + 1, high), (low, high - 1)] if low < high else [(low + 1, low + 1)]
        for operator, cause, bounds in (
            ("pattern_narrowed", "entity_missed", narrow),
            ("pattern_widened", "entity_wrong", [(low - 1, high)] * (low > 0) + [(low, high + 1)]),
        ):
            for least, most in bounds:
                wrong = f"{pattern[: count.start()]}{{{least},{most}}}{pattern[count.end() :]}"
                yield WrongText(operator, wrong, (cause,))


def wrong_constant(value: Any) -> Any:
    """Return a near miss of a truth value, a number or a text, or None for any other value."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    if not isinstance(value, str):
        return None
    if re.fullmatch("[0-9]{1,9}", value):
        return str(int(value) + 1)
    return {"true": "false", "false": "true"}.get(value.lower(), f"{value}x")


@frozen
class Comparisons:
    """A platform's words for `<`, `<=`, `>` and `>=`, and its other tests that are `opposites`."""

    lt: str
    le: str
    gt: str
    ge: str
    opposites: Mapping[str, str] = field(factory=dict)

    def negated(self, test: str) -> str | None:
        """Return the test that holds where this one does not, if there is one."""
        return _partner(test, [(self.lt, self.ge), (self.le, self.gt), *self.opposites.items()])

    def shifted(self, test: str) -> str | None:
        """Return the test that differs from this one only at the boundary, if there is one."""
        return _partner(test, [(self.lt, self.le), (self.gt, self.ge)])


def _partner(test: str, pairs: list[tuple[str, str]]) -> str | None:
    return next((b if test == a else a for a, b in pairs if test in (a, b)), None)
