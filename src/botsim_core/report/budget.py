"""Keeping a page small, however long the run and whatever the bot said."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from jinja2.utils import htmlsafe_json_dumps

from botsim_core.text.words import printable, shorten

T = TypeVar("T")

_TEXT = 1000


def displayed(data: Any) -> Any:
    """Return plain data with each text cut to length, and its control characters spelt out."""
    if isinstance(data, str):
        return shorten(printable(data[: _TEXT + 1]), _TEXT)
    if isinstance(data, Mapping):
        return {displayed(key): displayed(value) for key, value in data.items()}
    return [displayed(item) for item in data] if isinstance(data, list | tuple) else data


def page_json(data: Any) -> str:
    return htmlsafe_json_dumps(displayed(data), json.dumps, ensure_ascii=False, separators=",:")


def within(size: int, items: Iterable[T]) -> list[T]:
    """Return the first items, as many as take up `size` bytes in a page, and at least one."""
    kept: list[T] = []
    for item in items:
        if (size := size - len(page_json(item).encode())) < 0 and kept:
            break
        kept.append(item)
    return kept


class SizeBudget(Generic[T]):
    """Keeps about `capacity` items: of each kind equally many, those that rank first.

    What it keeps does not depend on the order in which they come.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._kinds: dict[Hashable, list[tuple[Any, T]]] = defaultdict(list)
        self._last: dict[Hashable, Any] = {}
        self._added = 0

    def offer(self, kind: Hashable, rank: Any, make: Callable[[], T]) -> None:
        if kind in self._last and rank > self._last[kind]:
            return
        self._kinds[kind].append((rank, make()))
        self._added += 1
        if self._added % self.capacity == 0:
            self._trim()

    def _trim(self) -> int:
        """Drop what is over each kind's share of the capacity, and return that share."""
        room, left = self.capacity, len(self._kinds)
        for size in sorted(map(len, self._kinds.values())):
            if size * left > room:
                break
            room, left = room - size, left - 1
        quota = max(1, room // left) if left else self.capacity
        for kind, items in self._kinds.items():
            items.sort(key=lambda item: item[0])
            if len(items) > quota:
                # One more is kept, so that the kind still counts as over its quota next time.
                del items[quota + 1 :]
                self._last[kind] = items[-1][0]
        return quota

    def __iter__(self) -> Iterator[T]:
        """Yield the first of each kind, then the second of each, and so on."""
        quota = self._trim()
        placed = [
            (position, rank, item)
            for items in self._kinds.values()
            for position, (rank, item) in enumerate(items[:quota])
        ]
        return (item for *_, item in sorted(placed, key=lambda entry: entry[:2]))
