"""Letting groups take turns, so that a run that is cut short has some of each."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

T = TypeVar("T")


def interleave(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """Yield the first item of each group, then the second of each, and so on."""
    return (item for row in zip_longest(*groups) for item in row if item is not None)
