"""Message templates, matched with their placeholders as wildcards."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from attrs import frozen

from botsim_core.text.words import normalise

_TOKEN = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_MARK = "\ue000"


def escape_braces(text: str) -> str:
    """Return `text` as a template that has no placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


@frozen
class Template:
    """A wording, cut at its placeholders. There is one more of `parts` than of `names`."""

    source: str
    parts: tuple[str, ...]
    names: tuple[str, ...]
    folded: tuple[str, ...]

    @classmethod
    @lru_cache(maxsize=1 << 15)
    def parse(cls, source: str) -> "Template":
        names = []

        def cut(match: re.Match[str]) -> str:
            if match[1] is None:
                return match[0][0]
            names.append(match[1])
            return _MARK

        marked = _TOKEN.sub(cut, source.replace(_MARK, ""))
        folded = tuple(part.strip() for part in normalise(marked).split(_MARK))
        return cls(source, tuple(marked.split(_MARK)), tuple(names), folded)

    @property
    def is_blank(self) -> bool:
        """It has no word of its own, so it fits any message."""
        return bool(self.names) and not any(c.isalnum() for part in self.folded for c in part)

    def render(self, values: Mapping[str, str]) -> str:
        if not self.names:
            return self.parts[0]
        pieces = [self.parts[0]]
        for name, part in zip(self.names, self.parts[1:], strict=True):
            pieces += (values.get(name, ""), part)
        return "".join(pieces)

    def capture(self, text: str) -> list[str] | None:
        """Return what stands for each placeholder in normalised `text`, if the rest is equal."""
        return capture(self.folded, text)


def capture(parts: Sequence[str], text: str) -> list[str] | None:
    """Return the gaps between `parts` in `text`. A scan, so no template can make it slow."""
    if len(parts) == 1:
        return [] if text == parts[0] else None
    at, end = len(parts[0]), len(text) - len(parts[-1])
    if at > end or not text.startswith(parts[0]) or not text.endswith(parts[-1]):
        return None
    gaps = []
    for part in parts[1:-1]:
        found = _find_word(text, part, at, end)
        if found < 0:
            return None
        gaps.append(text[at:found].strip())
        at = found + len(part)
    return [*gaps, text[at:end].strip()]


def _find_word(text: str, part: str, start: int, end: int) -> int:
    """Prefer a place that cuts no word: the "to" of "{a} to {b}" is not the one in "Toronto"."""
    first = found = text.find(part, start, end)
    while found >= 0 and part:
        after = found + len(part)
        cuts_left = part[0].isalnum() and text[found - 1 : found].isalnum()
        cuts_right = text[after : after + 1].isalnum() and (
            part[-1].isalnum() or text[found - 1 : found].isdigit()
        )
        if not cuts_left and not cuts_right:
            return found
        found = text.find(part, found + 1, end)
    return first
