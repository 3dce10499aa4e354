"""Telling which known name a wrong one was meant to be."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

# Each look-up passes over all the names, so a design that is wrong all over gets no more hints.
MAX_HINTS = 50


class Speller:
    """Allows one edit in a short name, and two in a long one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(names)
        self._asked = 0

    def meant(self, name: str) -> str | None:
        self._asked += 1
        if self._asked > MAX_HINTS:
            return None
        edits = min(2, len(name.rpartition("/")[2]) // 3)
        found = process.extractOne(
            name, self._names, scorer=OSA.distance, processor=str.casefold, score_cutoff=edits
        )
        return found[0] if found else None
