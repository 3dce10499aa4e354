"""What an entity accepts, as far as its definition tells."""

import re
from functools import cached_property
from typing import Any

from botsim_core.api.design import Entity
from botsim_core.api.language import Language
from botsim_core.design.operators import as_number, whole
from botsim_core.text.english import ENGLISH
from botsim_core.text.english.wording import SIGNS_OF_NUMBERS, SIGNS_OF_TIMES
from botsim_core.text.patterns import find_pattern, pattern_error
from botsim_core.text.words import normalise, wordings_pattern

NUMERIC_TYPES = frozenset({"number", "integer"})
_NEED_A_NUMBER = NUMERIC_TYPES | {"ordinal", "digits", "money", "percent", "phone", "zip"}
_TEMPORAL = frozenset({"date", "time", "datetime", "date_range", "time_range", "duration"})
_NAMED = frozenset(
    {"person", "first_name", "last_name", "city", "state", "country", "address", "airport"}
)
SYSTEM_TYPES = frozenset(
    {"text", "boolean", "email", "url", "color", "language", *_NEED_A_NUMBER, *_TEMPORAL, *_NAMED}
)
"""The values that `Entity.system` may have."""

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_SIGNS = {
    **dict.fromkeys(_NEED_A_NUMBER, SIGNS_OF_NUMBERS),
    **dict.fromkeys(_TEMPORAL, SIGNS_OF_NUMBERS + SIGNS_OF_TIMES),
    "email": "@",
    "url": r"\w\.\w",
}


class Vocabulary:
    """Looks an entity's values up in users' words."""

    def __init__(self, entity: Entity, language: Language = ENGLISH) -> None:
        self.entity = entity
        self.language = language
        self.patterns = [p for p in entity.patterns if pattern_error(p) is None]
        # The definition says all that the bot accepts, so anything else must be refused.
        self.closed = bool(entity.values or self.patterns) and not (entity.open or entity.system)
        self.refuses_nonsense = self.closed or (
            entity.system in (*_SIGNS, "boolean") and not entity.open
        )

    @cached_property
    def meanings(self) -> dict[str, list[str]]:
        """The values that each normalised wording stands for. More than one is a clash."""
        result: dict[str, list[str]] = {}
        for entry in self.entity.values:
            for wording in entry.wordings:
                owners = result.setdefault(normalise(wording), [])
                if entry.value not in owners:
                    owners.append(entry.value)
        return result

    @cached_property
    def search(self) -> re.Pattern[str]:
        """Finds any of the listed wordings in a text."""
        return wordings_pattern([w for entry in self.entity.values for w in entry.wordings])

    def value_of(self, text: str) -> Any:
        """Return what a bot must store for exactly this text, or None if that is its own affair."""
        if owners := self.meanings.get(normalise(text)):
            return (owners[0] or None) if len(owners) == 1 else None
        if self.entity.system == "boolean":
            return self._truths.get(normalise(text))
        if self.entity.system in NUMERIC_TYPES:
            number = self._number(text)
            return None if number is None else whole(number)
        if self.entity.system == "email" and _EMAIL.fullmatch(text):
            return text
        if self.entity.system in ("text", "digits") or self.matches_whole(text):
            return text
        return None

    @cached_property
    def _truths(self) -> dict[str, bool]:
        """Every bot must know the plainest yes and no, and no other."""
        languages = (ENGLISH, self.language) if self.language.is_english else (self.language,)
        yes = {normalise(word): True for language in languages for word in language.yes[:1]}
        return yes | {normalise(word): False for language in languages for word in language.no[:1]}

    def _number(self, text: str) -> float | None:
        """The locale tells whether "1.500" is one and a half, or fifteen hundred."""
        read = self.language.readers.get("number")
        if read is None or any(map(str.isalpha, text)):
            return as_number(text)
        return next((as_number(f.value) for f in read(text) if f.text == text.strip()), None)

    def matches_whole(self, text: str) -> bool:
        return any(find_pattern(pattern, text, whole=True) for pattern in self.patterns)

    def matches_in(self, text: str) -> list[str]:
        """Return the parts of `text` that a search for a pattern could come to, if it finds any."""
        found = (
            text[at:][slice(*span)]
            for pattern in self.patterns
            if find_pattern(pattern, text)
            for at in range(len(text))
            if (span := find_pattern(pattern, text[at:]))
        )
        return [part for part in dict.fromkeys(found) if part and part != text]

    def listed_in(self, text: str) -> list[str]:
        """Return the wordings of listed values that occur in `text`."""
        return self.search.findall(text) if self.entity.values else []

    def may_occur_in(self, text: str, language: Language = ENGLISH) -> bool:
        """Tell whether a bot could rightly find a value of this entity in `text`."""
        if self.closed:
            return bool(self.listed_in(text)) or any(find_pattern(p, text) for p in self.patterns)
        sign = _SIGNS.get(self.entity.system) if language.is_english else None
        return sign is None or re.search(sign, text, re.IGNORECASE) is not None
