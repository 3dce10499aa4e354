"""The stand-in entity recogniser."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from botsim_core.api.design import Entity
from botsim_core.api.language import Language
from botsim_core.design.entities import Vocabulary
from botsim_core.emulation.extra import require
from botsim_core.emulation.found import Found, longest, whole_message
from botsim_core.emulation.system_types import find_system
from botsim_core.plugins.choosing import installed_language
from botsim_core.text.patterns import find_pattern
from botsim_core.text.words import LETTER, normalise

_TOKEN = re.compile(rf"{LETTER}+|\S")
# The most tokens that a patterned value may have when it is only a part of the message.
_LONGEST_VALUE = 16


class _Definition:
    """The values that an entity lists or describes by patterns."""

    def __init__(self, entity: Entity) -> None:
        self.entity = entity
        self.vocabulary = Vocabulary(entity)

    def listed(self, text: str) -> Iterator[Found]:
        """A wording that two values share stands for the first."""
        meanings = self.vocabulary.meanings
        if normalise(text) in meanings:
            yield from whole_message(text, meanings[normalise(text)][0] or None)
        elif meanings:
            for match in self.vocabulary.search.finditer(text):
                value = meanings.get(normalise(match[0]), [""])[0]
                yield Found(match.start(), match.end(), match[0], value or match[0])

    def patterned(self, text: str) -> Iterator[Found]:
        """A pattern must match whole words, so that six digits do not pass for five."""
        if self.vocabulary.matches_whole(text.strip()):
            yield from whole_message(text)
            return
        for pattern in self.vocabulary.patterns:
            if not re.search(r"[$^]|\\[AZz]", pattern) and not find_pattern(pattern, text):
                continue
            tokens = list(_TOKEN.finditer(text))
            for at, first in enumerate(tokens):
                for last in reversed(tokens[at : at + _LONGEST_VALUE]):
                    said = text[first.start() : last.end()]
                    if find_pattern(pattern, said, whole=True):
                        yield Found(first.start(), last.end(), said, said)
                        break


class EntityRecogniser:
    """Finds entities' values in messages. One serves any number of conversations.

    Its `language` is `Context.language`, or the code of an installed one.
    """

    def __init__(self, entities: Iterable[Entity], language: Language | str = "en") -> None:
        require("dateparser", "dateparser")
        self._definitions = {entity.id: _Definition(entity) for entity in entities}
        self.language = installed_language(language) if isinstance(language, str) else language
        self._remembered = lru_cache(maxsize=8192)(self._search)

    def find(self, entity_id: str, text: str) -> list[Found]:
        """Return the values in `text` from left to right. Of two that overlap, the longer stays.

        An entity that is unknown, or has no list, pattern or system type, has no values.
        """
        return list(self._remembered(entity_id, text))

    def takes_anything(self, entity_id: str) -> bool:
        """Tell whether the entity is free text, so that finding it in a message proves nothing."""
        definition = self._definitions.get(entity_id)
        return definition is not None and definition.entity.system == "text"

    def _search(self, entity_id: str, text: str) -> list[Found]:
        definition = self._definitions.get(entity_id)
        if definition is None:
            return []
        system = find_system(definition.entity.system, text, self.language)
        return longest([*definition.listed(text), *definition.patterned(text), *system])
