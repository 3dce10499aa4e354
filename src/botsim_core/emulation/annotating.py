"""Marking the slots' values in a new training phrase."""

from collections.abc import Iterator

from botsim_core.api.design import Intent
from botsim_core.emulation.recogniser import EntityRecogniser
from botsim_core.emulation.slot_filling import Annotations
from botsim_core.text.words import normalise, wordings_pattern


class Annotator:
    """Marks the values in a new phrase as the intent's own phrases do, so that they are learnt.

    The words around a value decide between two slots, as in "from Oslo to Rome".
    """

    def __init__(self, intent: Intent, recogniser: EntityRecogniser) -> None:
        self._annotations = Annotations(intent, recogniser)
        self._recogniser = recogniser
        self._intent = intent
        marked = ((u.text[s.start : s.end], s.slot) for u in intent.utterances for s in u.spans)
        self._marked = {normalise(text): slot for text, slot in marked}
        self._pattern = wordings_pattern(list(self._marked))

    def parts(self, text: str) -> Iterator[tuple[str, str]]:
        """Cut a phrase into its words, each with its slot or with none."""
        at = 0
        for start, end, slot in sorted(self._values(text)):
            if start >= at:
                yield from [(text[at:start], "")] if start > at else ()
                yield text[start:end], slot
                at = end
        if text[at:]:
            yield text[at:], ""

    def _values(self, text: str) -> list[tuple[int, int, str]]:
        own, entities = self._annotations, list(self._intent.slots.values())
        slots = own.of_variant(text, free=False) or own.of_variant(text, free=True)
        values = [
            (found.start, found.end, slot)
            for slot, several in (slots or own.of_any(text)).items()
            # With no phrase to learn from, nothing tells two slots of one entity apart.
            if self._intent.utterances or entities.count(self._intent.slots[slot]) == 1
            for found in several
        ]
        # No recogniser finds free text, or a value that only the phrases hold.
        for match in self._pattern.finditer(text):
            is_free = all(end <= match.start() or match.end() <= start for start, end, _ in values)
            if is_free and (slot := self._marked.get(normalise(match[0]))):
                values.append((match.start(), match.end(), slot))
        return values
