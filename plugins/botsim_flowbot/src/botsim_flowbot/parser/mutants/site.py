"""A mapping in the bot's file, at which faults are planted."""

from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any, TypeVar

from attrs import frozen

from botsim_core import MutationSite
from botsim_flowbot.records import FlowBot, Request

T = TypeVar("T")


def without(items: Sequence[T], position: int) -> list[T]:
    return [*items[:position], *items[position + 1 :]]


def replaced(items: Sequence[T], position: int, item: T) -> list[T]:
    return [*items[:position], item, *items[position + 1 :]]


@frozen(kw_only=True)
class Site(MutationSite):
    """A mapping in `data`, the whole file."""

    data: Any

    @property
    def mapping(self) -> Any:
        return reduce(getitem, self.keys, self.data)

    def item(self, key: str, position: int, label: str, *elements: str) -> "Site":
        return self.at(key, position, label=label, elements=elements)


def questions_for(bot: FlowBot, slots: set[str]) -> list[str]:
    """Return the elements of the questions that ask for these slots."""
    return [
        f"question:{skill.id_of(block.name)}/ask"
        for skill, block in bot.blocks()
        if isinstance(block, Request) and block.slot in slots
    ]
