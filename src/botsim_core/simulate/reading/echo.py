"""Checking the values that a bot repeats in its messages, or keeps in its slots."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from botsim_core.design.index import Index, Message
from botsim_core.design.model import Expr
from botsim_core.design.operators import as_number
from botsim_core.design.state import Said, State
from botsim_core.design.templates import Template, capture
from botsim_core.design.text import normalise, show, words
from botsim_core.design.unknowns import Held, Unknown
from botsim_core.patterns import find_pattern
from botsim_core.simulate.reading.respelling import is_lost, is_respelt

_HOLE = re.compile(r"none|null|undefined|nan|\$?\{+[\w.$ -]*\}+|%\(\w+\)s|%s")
_NOT_A_DIGIT = re.compile(r"[^\d.-]")
_TRUTHS = {True: ("yes", "true"), False: ("no", "false")}

Kind: TypeAlias = Literal["empty", "other", "unlike"]


class Gap(NamedTuple):
    """A placeholder of a message that is due, and the value that belongs in it."""

    message: Message | None
    name: str
    held: Held

    @property
    def slot(self) -> str:
        term = self.message.values[self.name] if self.message else None
        cites = isinstance(term, Expr) and term.op in ("slot", "said") and term.args
        return str(term.args[0]) if cites and isinstance(term, Expr) else self.name


class Flaw(NamedTuple):
    """A placeholder that was left empty, or was filled with another value, or seems to be."""

    kind: Kind
    gap: Gap
    found: str
    text: str


def gaps_of(said: Said, template: Template) -> list[Gap]:
    return [Gap(said.message, name, said.values[name]) for name in template.names]


def spelling(held: Held) -> str | None:
    """Return how a value is written, if the design fixes that."""
    fixed = held.exact and isinstance(held.value, str | int | float)
    return show(held.value) if fixed else None


def rendered(said: Said) -> list[str]:
    """Return a due message's wordings, with the values that are known."""
    values = {name: spelling(held) or held.text for name, held in said.values.items()}
    return [template.render(values) for template in said.message.templates] if said.message else []


class Echoes:
    """Tolerates what platforms rightly differ in: synonyms, letter case and number formats."""

    def __init__(self, index: Index) -> None:
        self.unfilled = index.design.unfilled
        self._systems: dict[str, set[str]] = defaultdict(set)
        for question in index.questions.values():
            self._systems[question.slot].add(index.vocabulary(question.entity).entity.system or "")
        self._synonyms: dict[str, set[str]] = defaultdict(set)
        for entity in index.design.entities:
            for entry in entity.values:
                self._synonyms[words(entry.value)].update(map(words, entry.synonyms))

    def same(self, held: Held, found: Any) -> bool:
        """Tell whether `found` is the value held. If the design does not fix that, it may be."""
        due = spelling(held)
        if isinstance(found, list):
            return any(self.same(held, item) for item in found)
        if due is None or isinstance(found, dict):
            return True
        given = words(show(found))
        if given in (words(due), words(held.text)) or given in self._synonyms.get(words(due), ()):
            return bool(given) or not due
        if isinstance(held.value, bool):
            return given in _TRUTHS[held.value]
        number = as_number(held.value)
        figure = as_number(_NOT_A_DIGIT.sub("", show(found)))
        return number is not None and figure is not None and abs(number - figure) < 0.006

    def check(
        self, parts: Sequence[str], gaps: Sequence[Gap], text: str, state: State
    ) -> list[Flaw] | None:
        """Return what is wrong with the values in `text`, or None if its other words differ."""
        folded = normalise(text)
        fixed, free = _filled(parts, gaps)
        for own_parts, own_gaps in ((fixed, free), (parts, gaps)):
            if (found := capture(own_parts, folded)) is not None:
                flaws = list(self._flaws(own_parts, own_gaps, found, text, state))
                if any(flaw.kind == "other" for flaw in flaws):
                    # A value such as "12.5" can hold the mark that ends it, and shift the next.
                    known, rest = _filled(parts, gaps, every=True)
                    if rest and (found := capture(known, folded)) is not None:
                        return list(self._flaws(known, rest, found, text, state))
                return flaws
        # Punctuation alone makes no other message.
        bare = [words(part) if any(c.isalnum() for c in part) else "" for part in fixed]
        if any(bare) and (found := capture(bare, words(text))) is not None:
            return list(self._flaws(bare, free, found, text, state))
        return None

    def in_rewording(self, said: Said, text: str, state: State) -> list[Flaw] | None:
        """Check the user's values in a reworded message. None means that one was left out."""
        flaws = []
        plain = f" {words(text)} "
        templates = said.message.templates if said.message else ()
        always = [n for n in said.values if all(n in t.names for t in templates)]
        tokens = (token.rstrip(".,;:!?") for token in normalise(text).split())
        hole = next((token for token in tokens if self._is_hole(token, text)), None)
        for gap in (Gap(said.message, name, said.values[name]) for name in always):
            due = spelling(gap.held)
            if gap.held.value is None:
                # The design leaves it empty, so words that hide the gap prove no success.
                if hole is None:
                    return None
                flaws.append(Flaw("empty", gap, hole, text))
            if not due or gap.held.origin != "user" or isinstance(gap.held.value, bool):
                continue
            forms = {words(due), words(gap.held.text), *self._synonyms.get(words(due), ())} - {""}
            if any(f" {form} " in plain for form in forms):
                continue
            if hole:
                flaws.append(Flaw("empty", gap, hole, text))
            elif other := next((v for v in self._others(due, state) if f" {v} " in plain), None):
                flaws.append(Flaw("other", gap, other, text))
            else:
                return None
        return flaws

    def _others(self, due: str, state: State) -> Iterator[str]:
        own = {words(spelling(held) or "") for held in state.slots.values()}
        if words(due) in self._synonyms:
            yield from (value for value in self._synonyms if value and value not in own)

    def _flaws(
        self, parts: Sequence[str], gaps: Sequence[Gap], found: list[str], text: str, state: State
    ) -> Iterator[Flaw]:
        for run in _runs(parts):
            given = " ".join(found[at] for at in run).strip()
            for gap in (gaps[at] for at in run):
                if kind := self._flaw(gap, given, len(run) > 1, text, state):
                    yield Flaw(kind, gap, given, text)

    def _flaw(self, gap: Gap, given: str, shared: bool, text: str, state: State) -> Kind | None:
        held, due = gap.held, spelling(gap.held)
        if gap.message is None or (due is not None and self.same(held, given)):
            return None
        if due and given and held.origin == "user" and is_respelt(due, given):
            return None
        if not given or self._is_hole(given, text):
            may_be_empty = isinstance(held.value, Unknown) and not held.value.present
            # A webhook may return nothing, but no user should then read "undefined".
            if may_be_empty and held.value.path and held.origin == "call" and given:
                return "empty" if given != "none" or "None" in text else None
            return None if may_be_empty or (not given and held.value in ("", [])) else "empty"
        if due is None:
            if _is_anothers(held, given, state.slots.values()):
                return "other"
            systems = self._systems.get(gap.slot) if held.origin == "user" and held.text else None
            lost = systems and all(is_lost(system, held.text, given, text) for system in systems)
            return "unlike" if lost else None
        forms = (words(due), words(held.text) or words(due))
        return None if shared and any(form in words(given) for form in forms) else "other"

    def _is_hole(self, given: str, text: str) -> bool:
        if _HOLE.fullmatch(given):
            return True
        span = find_pattern(self.unfilled, text) if self.unfilled else None
        return span is not None and words(text[span[0] : span[1]]) in words(given)


def _filled(
    parts: Sequence[str], gaps: Sequence[Gap], *, every: bool = False
) -> tuple[list[str], list[Gap]]:
    """Close gaps whose value is known: `every` one, or those where no word tells where they end."""
    fixed, free = [parts[0]], []
    for at, gap in enumerate(gaps):
        due = spelling(gap.held)
        touches = (at > 0 and not parts[at]) or (at + 1 < len(gaps) and not parts[at + 1])
        holds_part = due and parts[at + 1] and parts[at + 1] in normalise(due)
        if due and (every or touches or holds_part):
            glue = " " if parts[at + 1][:1].isalnum() else ""
            fixed[-1] = f"{fixed[-1]} {normalise(due)}{glue}{parts[at + 1]}".strip()
        else:
            fixed.append(parts[at + 1])
            free.append(gap)
    return fixed, free


def _runs(parts: Sequence[str]) -> Iterator[list[int]]:
    """Group the gaps between which no word stands."""
    run: list[int] = []
    for at, following in enumerate(parts[1:]):
        run.append(at)
        if following or at == len(parts) - 2:
            yield run
            run = []


def _is_anothers(held: Held, given: str, slots: Iterable[Held]) -> bool:
    """A value that the bot spells in its own way is still wrong if it is another answer."""
    own = words(held.text)
    if not own or words(given) in own or own in words(given):
        return False
    return any(h.origin == "user" and h.text and words(h.text) == words(given) for h in slots)
