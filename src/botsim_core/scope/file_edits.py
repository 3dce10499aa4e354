"""Whether the parts that differ account for every edit of a file."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree as ET

import attrs

from botsim_core.api.design import Place
from botsim_core.api.errors import BotsimError
from botsim_core.io.files import read_json
from botsim_core.io.yamlfile import read_yaml

# A single value, after the keys that lead to it.
_Leaf = tuple[str, str]


class _Entry(NamedTuple):
    """The values of one item of a list, less those of the items within it.

    What stands in no list is an entry too, which has no `path`.
    """

    path: str
    leaves: tuple[_Leaf, ...]


def words_in(value: object) -> Iterator[str]:
    """Yield the words of all the names, texts and numbers that a part holds."""
    if isinstance(value, Place | bool):
        return
    if isinstance(value, str | int | float):
        yield from re.findall(r"\w+", str(value).casefold())
    elif attrs.has(kind := type(value)):
        yield from words_in([getattr(value, field.name) for field in attrs.fields(kind)])
    elif isinstance(value, Mapping):
        yield from words_in(list(value.items()))
    elif isinstance(value, Collection):
        for each in value:
            yield from words_in(each)


def is_explained(before: Path, after: Path, words: set[str]) -> bool:
    """Tell whether each edited entry has an edited value that is made of these `words`.

    They are those of the parts that differ. A setting of the whole file is never explained, and
    neither is a file whose entries cannot be told apart.
    """
    if (read := _READERS.get(after.suffix.lower())) is None:
        return False
    try:
        old, new = (Counter(_entries(read(path))) for path in (before, after))
    except (BotsimError, ET.ParseError, RecursionError, ValueError):
        return False
    gone, come = old - new, new - old
    was, now = (Counter(x for e in side.elements() for x in e.leaves) for side in (gone, come))

    def shows(leaf: _Leaf) -> bool:
        own = set(words_in(leaf[1]))
        return was[leaf] != now[leaf] and bool(own) and own <= words

    # An entry that only gained a value is judged in the version that has it.
    edited = (e for e in (*gone, *come) if any(was[leaf] != now[leaf] for leaf in e.leaves))
    verdicts = [bool(entry.path) and any(map(shows, entry.leaves)) for entry in edited]
    return bool(verdicts) and all(verdicts)


def _entries(data: object, path: str = "") -> Iterator[_Entry]:
    leaves: list[_Leaf] = []
    todo = [(path, data)]
    while todo:
        keys, value = todo.pop()
        if isinstance(value, Mapping):
            todo += ((f"{keys}/{key}", each) for key, each in value.items())
        elif isinstance(value, list):
            for item in value:
                yield from _entries(item, f"{keys}/")
        else:
            leaves.append((keys, str(value)))
    yield _Entry(path, tuple(leaves))


def _tree(element: ET.Element) -> object:
    """XML marks no lists, so each element that holds others counts as an item."""
    found: dict[str, Any] = dict(element.attrib)
    seen: Counter[str] = Counter()
    for child in element:
        seen[child.tag] += 1
        if len(child):
            found.setdefault(f"{child.tag} items", []).append(_tree(child))
        else:
            found[f"{child.tag} {seen[child.tag]}"] = {**child.attrib, "": child.text or ""}
    return found


def _read_xml(path: Path) -> object:
    """It holds parts of the design, so its platform's parser has already accepted it."""
    return _tree(ET.parse(path).getroot())


_READERS = {
    ".json": read_json,
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".xml": _read_xml,
    ".bot": _read_xml,
}
