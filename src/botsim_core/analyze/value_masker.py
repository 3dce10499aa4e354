"""A bot's words without the values in them, which differ from one conversation to the next."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from botsim_core.design.index import Index
from botsim_core.text.english.wording import CALENDAR_WORDS
from botsim_core.text.templates import Template
from botsim_core.text.words import LETTER, UNSPACED, normalise, wordings_pattern, words

_GAP = "…"
_WORD = re.compile(rf"(?:{LETTER}|[{UNSPACED}])+")
# A number or a code, but no HTTP status.
_NUMBER = re.compile(r"(?<!http )(?<![a-z\d-])[a-z-]*+\d[a-z\d-]*")
# A bot may write a date or a time in other words than the user did.
_VARYING = re.compile(rf"[\w.+-]+@[\w-]+\.[\w.]*\w|{CALENDAR_WORDS}")
_GAPS = re.compile(rf"{_GAP}(?:\W*{_GAP})+")
_LONGEST = 2000


class ValueMasker:
    """What the design holds is masked in every text alike, so that two runs agree."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._sentences = [Template.parse(sentence) for sentence in index.language.sentences]

    def masked(self, text: str, said: Iterable[str], *, numbers: bool = True) -> str:
        """Mask listed values, dates, `numbers`, and the answers among what the user `said`."""
        plain = normalise(text)[:_LONGEST]
        if plain in self._plain:
            return self._plain[plain]
        plain = self._undated(plain)
        answers = list(self._answers(said))
        phrases = [self._undated(answer) for answer in answers if " " in answer]
        own = {word for answer in answers for word in _WORD.findall(answer)} - self._words
        given = [*phrases, *(word for word in own if not re.search(r"[\d_]", word))]
        plain = self._listed.sub(_GAP, wordings_pattern(given).sub(_GAP, plain))
        return _GAPS.sub(_GAP, _NUMBER.sub(_GAP, plain) if numbers else plain)

    def designed(self, text: str) -> str | None:
        """Return the first wording of the message that `text` is, if the design has it."""
        plain = normalise(text)
        found = (first for template, first in self._templates if template.capture(plain))
        return self._plain.get(plain) or next(found, None)

    def _undated(self, text: str) -> str:
        read = self.index.language.readers.get("datetime")
        for said in sorted({found.text for found in read(text)} if read else (), key=len)[::-1]:
            text = text.replace(said, _GAP)
        return _VARYING.sub(_GAP, text)

    def _answers(self, said: Iterable[str]) -> Iterator[str]:
        for text in said:
            if words(text) not in self.index.phrase_owners:
                found = (sentence.capture(normalise(text)) for sentence in self._sentences)
                yield next(filter(None, found), [normalise(text)])[0]

    @cached_property
    def _wordings(self) -> list[tuple[Template, str]]:
        return [
            (template, normalise(message.templates[0].source))
            for message in self.index.messages.values()
            for template in message.templates
        ]

    @cached_property
    def _plain(self) -> dict[str, str]:
        return {t.folded[0]: first for t, first in reversed(self._wordings) if not t.names}

    @cached_property
    def _templates(self) -> list[tuple[Template, str]]:
        return [(t, first) for t, first in self._wordings if t.names and not t.is_blank]

    @cached_property
    def _listed(self) -> re.Pattern[str]:
        design = self.index.design
        entries = [entry for entity in design.entities for entry in entity.values]
        phrases = (u for intent in design.intents for u in intent.utterances)
        texts = [u.text[span.start : span.end] for u in phrases for span in u.spans]
        texts += [text for entry in entries for text in (entry.value, *entry.wordings)]
        return wordings_pattern([normalise(text) for text in texts if len(text) > 2])

    @cached_property
    def _words(self) -> set[str]:
        """The design's own words, and the common ones of users' sentences, which are no values."""
        texts = [part for template, _ in self._wordings for part in template.folded]
        texts += [*self.index.phrase_owners, *map(normalise, self.index.language.sentences)]
        return {word for text in texts for word in _WORD.findall(text)}
