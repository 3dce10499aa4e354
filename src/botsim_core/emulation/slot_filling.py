"""What an intent's annotated phrases tell of the values in a message."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from botsim_core.api.design import Intent, Utterance
from botsim_core.emulation.found import Found
from botsim_core.emulation.recogniser import EntityRecogniser
from botsim_core.text.words import words

Slots: TypeAlias = Mapping[str, tuple[Found, ...]]
_Filled: TypeAlias = list[tuple[str, Found]]


def _letters(text: str) -> str:
    """Drop all but letters and digits, since a span may end inside a word, as in Korean."""
    return "".join(filter(str.isalnum, text)).casefold()


def _by_slot(filled: _Filled) -> Slots:
    slots: dict[str, tuple[Found, ...]] = {}
    for slot, found in sorted(filled, key=lambda pair: pair[1].start):
        slots[slot] = (*slots.get(slot, ()), found)
    return slots


def _cues(text: str, start: int, end: int) -> list[str]:
    """The words on either side of a value, which tell "from Oslo" from "to Oslo"."""
    before, after = words(text[:start]).split()[-1:], words(text[end:]).split()[:1]
    return [f"{word} _" for word in before] * 2 + [f"_ {word}" for word in after]


class _Frame(NamedTuple):
    """A phrase with holes: `fixed` holds the letters before, between and after the `slots`."""

    fixed: tuple[str, ...]
    slots: tuple[str, ...]

    @classmethod
    def of(cls, utterance: Utterance) -> "_Frame":
        spans = sorted(utterance.spans, key=lambda span: span.start)
        cuts = zip([0, *(s.end for s in spans)], [*(s.start for s in spans), None], strict=True)
        fixed = tuple(_letters(utterance.text[start:end]) for start, end in cuts)
        return cls(fixed, tuple(span.slot for span in spans))


class Annotations:
    """Fills one intent's slots."""

    def __init__(self, intent: Intent, recogniser: EntityRecogniser) -> None:
        self._entities = intent.slots
        self._recogniser = recogniser
        self._marked = [utterance for utterance in intent.utterances if utterance.spans]
        self._frames = list(dict.fromkeys(map(_Frame.of, self._marked)))
        self._cues = Counter(
            (span.slot, cue)
            for utterance in self._marked
            for span in utterance.spans
            for cue in _cues(utterance.text, span.start, span.end)
        )

    def _find(self, slot: str, text: str) -> list[Found]:
        return self._recogniser.find(self._entities.get(slot, ""), text)

    def _is_free(self, slot: str) -> bool:
        return self._recogniser.takes_anything(self._entities.get(slot, ""))

    def of_phrase(self, utterance: Utterance, text: str) -> Slots:
        """Carry a phrase's spans over to `text`, which differs at most in case and punctuation."""
        filled = []
        for span in utterance.spans:
            start, end = span.start, span.end
            if text != utterance.text:
                start, end = _same_place(utterance.text, start, end, text)
            said = text[start:end].strip()
            start = text.index(said, start) if said else start
            values = self._find(span.slot, said)
            value = values[0].value if len(values) == 1 else said
            filled.append((span.slot, Found(start, start + len(said), said, value)))
        return _by_slot([pair for pair in filled if pair[1].text])

    def of_variant(self, text: str, *, free: bool) -> Slots | None:
        """Match a phrase with other values in its spans. Only with `free` may those be any text."""
        letters = _letters(text) if self._frames else ""
        for frame in self._frames:
            if letters.startswith(frame.fixed[0]) and letters.endswith(frame.fixed[-1]):
                is_free = any(map(self._is_free, frame.slots))
                if is_free == free and (any(frame.fixed) or not is_free):
                    for filled in self._fill(frame, text, 0):
                        return _by_slot(filled)
        return None

    def _fill(self, frame: _Frame, text: str, start: int) -> Iterator[_Filled]:
        if not frame.slots:
            if _letters(text[start:]) == frame.fixed[0]:
                yield []
            return
        slot, rest = frame.slots[0], _Frame(frame.fixed[1:], frame.slots[1:])
        values = _free_values(frame, text, start) if self._is_free(slot) else self._find(slot, text)
        for found in values:
            if found.start >= start and _letters(text[start : found.start]) == frame.fixed[0]:
                for filled in self._fill(rest, text, found.end):
                    yield [(slot, found), *filled]

    def of_any(self, text: str) -> Slots:
        """Give each value in `text` to the slot whose phrases have the same words around it."""
        options = [
            (sum(self._cues[slot, cue] for cue in _cues(text, found.start, found.end)), slot, found)
            for slot in self._entities
            if not self._is_free(slot)
            for found in self._find(slot, text)
        ]
        options.sort(key=lambda option: -option[0])
        filled: _Filled = []
        # Each slot gets one value before any gets a second.
        for again in (False, True):
            for _, slot, found in options:
                taken = any(found.overlaps(f) or (s == slot and not again) for s, f in filled)
                if not taken and not any(_inside(found, other) for _, _, other in options):
                    filled.append((slot, found))
        return _by_slot(filled)


def _inside(part: Found, other: Found) -> bool:
    """Tell whether a value is a piece of a longer one, like the number in a date."""
    return other.start <= part.start and part.end <= other.end and len(part.text) < len(other.text)


def _same_place(phrase: str, start: int, end: int, text: str) -> tuple[int, int]:
    offsets = [at for at, character in enumerate(text) if character.isalnum()]
    first, last = (sum(map(str.isalnum, phrase[:at])) for at in (start, end))
    inside = offsets[first:last]
    if not inside:
        return 0, 0
    # A sign such as "$" belongs to the value, if the message has it too.
    said = phrase[start:end].strip()
    at = text.lower().find(said.lower(), max(inside[0] - 2, 0), inside[-1] + 3)
    return (at, at + len(said)) if at >= 0 else (inside[0], inside[-1] + 1)


def _free_values(frame: _Frame, text: str, start: int) -> Iterator[Found]:
    offsets = [at for at in range(start, len(text)) if text[at].isalnum()][len(frame.fixed[0]) :]
    if not offsets or (
        offsets[0] and text[offsets[0] - 1].isascii() and text[offsets[0] - 1].isalnum()
    ):
        return
    for last in offsets:
        if _letters(text[last + 1 :]).startswith(frame.fixed[1]):
            said = text[offsets[0] : last + 1]
            yield Found(offsets[0], last + 1, said, said)
