"""Laying the messages that a bot sent beside those that were due."""

from collections.abc import Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from botsim_core.simulate.matching.messages import MessageMatcher
from botsim_core.simulate.matching.values import (
    Placeholder,
    ValueChecker,
    WrongValue,
    placeholders_of,
    spelling,
)
from botsim_core.symbolic.state import DueMessage, State
from botsim_core.symbolic.unknowns import SlotValue
from botsim_core.text.templates import Template
from botsim_core.text.words import normalise

_NEAR, _FLAW, _ASTRAY = 1, 2, 10
_JOINED_TRIES = 32
_WILDCARD = Placeholder(None, "", SlotValue(None))


class Alignment(NamedTuple):
    """How a reply differs from one designed path."""

    cost: int = 0
    wrong_values: tuple[WrongValue, ...] = ()
    # Due messages that came in other words, with those words.
    near: tuple[tuple[DueMessage, str], ...] = ()
    missing: tuple[DueMessage, ...] = ()
    extra: tuple[str, ...] = ()

    @property
    def whole(self) -> bool:
        """Each due message came, and no other."""
        return not self.missing and not self.extra

    def plus(self, other: "Alignment") -> "Alignment":
        if not other.cost:
            return self
        return Alignment(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))  # type: ignore[operator]


EXACT = Alignment()
# For each text that the design does not hold, the ids of the messages that it may reword.
Nearness = Mapping[str, frozenset[str]]


class Aligner:
    """Finds the cheapest `Alignment` of a reply to one path. A run's conversations share it."""

    def __init__(self, matcher: MessageMatcher, values: ValueChecker) -> None:
        self.matcher = matcher
        self.values = values

    def alignment(
        self, due: Sequence[DueMessage], texts: Sequence[str], state: State, near: Nearness
    ) -> Alignment:
        if len(due) == len(texts) and all(map(_verbatim, due, texts)):
            return EXACT
        best = self._align(due, texts, state, near)
        if best.cost and (joined := self._joined(due, texts, state)) and joined.cost < best.cost:
            return joined
        return best

    def _align(
        self, due: Sequence[DueMessage], texts: Sequence[str], state: State, near: Nearness
    ) -> Alignment:
        """An edit distance in which `row[n]` is the best fit of the first `n` texts."""
        extras = [
            EXACT if self.matcher.is_small_talk(text) else Alignment(_ASTRAY, extra=(text,))
            for text in texts
        ]
        row = [EXACT]
        for extra in extras:
            row.append(row[-1].plus(extra))
        for said in due:
            absent = EXACT if said.optional else Alignment(_ASTRAY, missing=(said,))
            new = [row[0].plus(absent)]
            for at, text in enumerate(texts):
                options = [row[at + 1].plus(absent), new[at].plus(extras[at])]
                if (pair := self._pair(said, text, state, near)) is not None:
                    options.insert(0, (new if said.message is None else row)[at].plus(pair))
                new.append(min(options, key=lambda alignment: alignment.cost))
            row = new
        return row[-1]

    def _pair(self, said: DueMessage, text: str, state: State, near: Nearness) -> Alignment | None:
        """A wildcard takes only what is no other message of the design."""
        message = said.message
        if message is None:
            return None if self.matcher.verbatim(text) else EXACT
        if _verbatim(said, text) or message in self.matcher.verbatim(text):
            return EXACT
        if self.matcher.verbatim(text):
            return None
        checked = (
            self.values.check(t.folded, placeholders_of(said, t), text, state)
            for t in message.templates
            if t.names and not (t.is_blank and self._is_unlike(said, text))
        )
        wrong_values = min((c for c in checked if c is not None), key=len, default=None)
        if wrong_values is not None:
            return Alignment(_FLAW * len(wrong_values), tuple(wrong_values))
        if message.id in near.get(text, ()):
            wrong_values = self.values.in_rewording(said, text, state)
            if wrong_values is not None:
                return Alignment(
                    _NEAR + _FLAW * len(wrong_values), tuple(wrong_values), ((said, text),)
                )
        return None

    def _is_unlike(self, said: DueMessage, text: str) -> bool:
        """A message that is all placeholder proves nothing by its shape."""
        return any(
            (due := spelling(held)) and normalise(due) not in normalise(text)
            for held in said.values.values()
        )

    def _joined(
        self, due: Sequence[DueMessage], texts: Sequence[str], state: State
    ) -> Alignment | None:
        """Some channels put all of a turn in one bubble, and some cut a message at each line."""
        expected = {said.message for said in due}
        known = (self.matcher.verbatim(text) for text in texts)
        if len(due) == len(texts) == 1 or any(k and expected.isdisjoint(k) for k in known):
            return None
        whole = " ".join(texts)
        folded = normalise(whole)
        choices: list[list[Template | None]] = []
        for said in due:
            templates = said.message.templates if said.message else ()
            fitting = [t for t in templates if all(part in folded for part in t.folded)]
            choices.append([*fitting, None] if said.optional else [*fitting])
        for chosen in islice(product(*choices), _JOINED_TRIES):
            parts, gaps = [""], []
            for said, template in zip(due, chosen, strict=True):
                if template is not None:
                    parts[-1] = f"{parts[-1]} {template.folded[0]}".strip()
                    parts += template.folded[1:]
                    gaps += placeholders_of(said, template)
                elif said.message is None and len(texts) == 1:
                    parts.append("")
                    gaps.append(_WILDCARD)
            # A placeholder at the edge of a message would swallow a neighbour that is astray.
            if len(texts) > 1 and len(due) > 1 and len(texts) >= len(due) and gaps:
                continue
            wrong_values = self.values.check(parts, gaps, whole, state) if any(parts) else None
            if wrong_values is not None and not (wrong_values and len(texts) > 1):
                return Alignment(_FLAW * len(wrong_values), tuple(wrong_values))
        return None


def _verbatim(said: DueMessage, text: str) -> bool:
    if said.message is None:
        return False
    if not said.values:
        return text in said.message.plain
    values = {name: spelling(held) for name, held in said.values.items()}
    known = {name: value for name, value in values.items() if value is not None}
    return len(known) == len(values) and any(
        t.render(known) == text for t in said.message.templates
    )
