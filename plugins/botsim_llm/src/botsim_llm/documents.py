"""The team's documents, of which a request holds the passages nearest to a conversation."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from botsim_core import BotsimError, read_text, words

_PASSAGE = 500


class Documents:
    def __init__(self, paths: Sequence[str]) -> None:
        self._passages: list[str] = []
        for path in paths:
            text = read_text(Path(path))
            if not text.strip() or text.startswith("%PDF"):
                raise BotsimError(f"checks.reader.documents: {path} is empty, or no plain text.")
            for paragraph in re.split(r"\n\s*\n", text):
                self._passages += textwrap.wrap(paragraph, _PASSAGE)
        self._words = [set(words(passage).split()) for passage in self._passages]
        self._counts = Counter(word for own in self._words for word in own)

    @property
    def size(self) -> int:
        return sum(map(len, self._passages))

    def about(self, text: str, most: int) -> str:
        """Return up to `most` characters, in order: those that share the rarest words with it."""
        said, count, chosen = set(words(text).split()), len(self._passages), []

        def nearness(number: int) -> float:
            shared = sorted(self._words[number] & said)
            return sum(math.log(count / self._counts[word]) for word in shared)

        for number in sorted(range(count), key=nearness, reverse=True):
            if (most := most - len(self._passages[number])) < 0:
                break
            chosen.append(number)
        return " ".join(self._passages[number] for number in sorted(chosen))
