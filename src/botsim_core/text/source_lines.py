"""Finding the line at which a name is defined, or some words stand, in JSON, YAML, XML or text."""

import html
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from botsim_core.text.words import normalise

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_JSON_TEXT = re.compile(r'"(\w+)"\s*:\s*"(.*?)"\s*[,}]?\s*$')
_NAMING = r"""\b(?:id|name|displayname|developername)["']?\s*[:>]\s*["']?"""
# Fewer characters than this stand within another text by chance.
_TELLING = 12
# A message is quoted with its placeholders filled, and a phrase with no markup. So a line stands
# for a text of so many words if it has this share of them.
_WORDS, _ALIKE = 4, 0.7
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_LINE = 5000


class Words(NamedTuple):
    """What to look for. If it is `loose`, it counts within another text however short it is."""

    text: str
    weight: float = 1.0
    loose: bool = False


class Match(NamedTuple):
    score: float
    line: int


class SourceText:
    """A file's text. Lines count from 1, and a range of them holds their numbers."""

    def __init__(self, text: str) -> None:
        self._lines = ["", *text.split("\n")]
        self.whole = range(1, len(self._lines))

    @cached_property
    def _plain(self) -> list[str]:
        return [normalise(_unescaped(line[:_LONGEST_LINE])) for line in self._lines]

    def _indent(self, number: int) -> int:
        line = self._lines[number]
        return len(line) - len(line.lstrip())

    def block(self, first: int) -> range:
        """Return a line with those that are indented under it."""
        if first not in self.whole:
            return range(0)
        # In YAML the items of a list may be indented as far as its key is.
        depth, is_key = self._indent(first), self._plain[first].endswith(":")
        for number in self.whole[first:]:
            indent, line = self._indent(number), self._plain[number]
            if line and indent <= depth and not (is_key and indent == depth and line[0] == "-"):
                return range(first, number)
        return range(first, self.whole.stop)

    def _parents(self, number: int) -> Iterator[int]:
        depth = self._indent(number)
        for above in range(number - 1, 0, -1):
            if self._plain[above] and self._indent(above) < depth:
                depth = self._indent(above)
                yield above

    def definition(self, name: str, kind: str) -> tuple[int, range] | None:
        """Return the line that gives a part its name, and all the lines of that part.

        Where several parts have the name, the one that is listed under its `kind` is meant.
        """
        wanted = re.escape(normalise(name))
        named, key = re.compile(rf"""{_NAMING}{wanted}(?:["'<]|$)"""), f'"?{wanted}"?\\s*:'

        def rank(number: int) -> tuple[bool, int]:
            lists = (self._plain[above] for above in self._parents(number))
            under = next((line for line in lists if line.endswith(("[", ":"))), "")
            return bool(under) and kind[:-1] not in under, self._indent(number)

        if found := [n for n in self.whole if named.search(self._plain[n])]:
            line = min(found, key=rank)
            opens = self._plain[line].startswith(("{", "-"))
            first = line if opens else next(self._parents(line), None)
            return line, self.whole if first is None else self.block(first)
        if found := [n for n in self.whole if re.match(key, self._plain[n])]:
            return (line := min(found, key=self._indent)), self.block(line)
        return None

    def find(self, wanted: Sequence[Words], lines: range) -> Match | None:
        """Return the first of the lines that hold the most of what is wanted."""
        scores: dict[int, float] = defaultdict(float)
        for words in wanted:
            text = normalise(words.text)
            own = dict(self._holding(text, words.loose, lines)) if text else {}
            for number, weight in (dict(self._in_parts(text, lines)) | own).items():
                scores[number] += weight * words.weight
        best = max(sorted(scores), key=scores.__getitem__, default=None)
        return None if best is None else Match(scores[best], best)

    def _holding(self, text: str, loose: bool, lines: range) -> Iterator[tuple[int, float]]:
        pattern = re.escape(text)
        whole = re.compile(rf"""(?:^|["'>]|[:-] ){pattern}(?:["'<](?!\s*:)|$)""")
        within = re.compile(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])")
        is_long, own = len(text) >= _TELLING, set(_WORD.findall(text))
        for number in lines:
            line = self._plain[number]
            if line.startswith(("# ", "<!--")):
                continue
            if text in line:
                if whole.search(line):
                    yield number, 1.5
                elif is_long or (loose and within.search(line)):
                    yield number, 1.0
            elif " " in text and len(own) >= _WORDS and len(line) >= len(text) / 2:
                share = len(own.intersection(_WORD.findall(line))) / len(own)
                yield from [(number, share)] if share >= _ALIKE else ()

    def _in_parts(self, text: str, lines: range) -> Iterator[tuple[int, float]]:
        """An annotated phrase is stored as a list of its parts, each under the same key."""
        wanted = text.replace(" ", "")
        for numbers, starts, joined in self._joined if wanted else ():
            at = joined.find(wanted)
            while at >= 0:
                first, last = (bisect_right(starts, n) - 1 for n in (at, at + len(wanted) - 1))
                is_whole = starts[last + 1] == at + len(wanted) or len(text) >= 2 * _TELLING
                if first < last and starts[first] == at and is_whole:
                    yield from ((n, 1.4) for n in numbers[first : last + 1] if n in lines)
                at = joined.find(wanted, at + 1)

    @cached_property
    def _joined(self) -> list[tuple[list[int], list[int], str]]:
        """For each key: the lines of its values, where each begins, and all without spaces."""
        values: dict[str, dict[int, str]] = defaultdict(dict)
        for number in self.whole:
            if found := _JSON_TEXT.search(self._plain[number]):
                values[found[1]][number] = found[2].replace(" ", "")
        return [
            (list(own), [0, *accumulate(map(len, own.values()))], "".join(own.values()))
            for own in values.values()
        ]


def _unescaped(line: str) -> str:
    line = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), line)
    return html.unescape(line) if line.lstrip().startswith("<") else line
