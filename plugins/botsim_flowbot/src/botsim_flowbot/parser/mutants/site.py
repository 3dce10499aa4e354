"""A mapping in the bot's file, at which faults are planted."""

import copy
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve, frozen

from botsim_core import Mutant
from botsim_flowbot.document import write_bot
from botsim_flowbot.records import FlowBot, Request
from botsim_flowbot.source import bot_file

T = TypeVar("T")


def without(items: Sequence[T], position: int) -> list[T]:
    return [*items[:position], *items[position + 1 :]]


def replaced(items: Sequence[T], position: int, item: T) -> list[T]:
    return [*items[:position], item, *items[position + 1 :]]


@frozen
class Site:
    """`steps` lead to it from `data`, the whole file. It holds these `elements` of the design."""

    data: Any
    steps: tuple[str | int, ...] = ()
    labels: tuple[str, ...] = ()
    elements: tuple[str, ...] = ()

    @property
    def mapping(self) -> Any:
        return reduce(getitem, self.steps, self.data)

    def item(self, key: str, position: int, label: str, *elements: str) -> "Site":
        steps, labels = (*self.steps, key, position), (*self.labels, label)
        return evolve(self, steps=steps, labels=labels).at(*elements)

    def at(self, *elements: str) -> "Site":
        return evolve(self, elements=(*elements, *self.elements))

    def mutant(
        self,
        operator: str,
        effect: str,
        changes: Mapping[str, Any],
        *causes: str,
        equivalent: str = "",
        phrases: bool = False,
    ) -> Mutant:
        """Return the mutant that gives keys new values. None removes a key."""
        return Mutant(
            operator=operator,
            description=f"{', '.join(self.labels) or 'the bot'}: {effect}",
            plant=partial(self._plant, changes),
            elements=self.elements,
            causes=causes,
            equivalent=equivalent,
            phrases=phrases,
        )

    def _plant(self, changes: Mapping[str, Any], source: Path) -> None:
        edited = evolve(self, data=copy.deepcopy(self.data))
        for key, value in changes.items():
            if value is None:
                edited.mapping.pop(key, None)
            else:
                edited.mapping[key] = value
        write_bot(edited.data, bot_file(source))


def questions_for(bot: FlowBot, slots: set[str]) -> list[str]:
    """Return the elements of the questions that ask for these slots."""
    return [
        f"question:{skill.id_of(block.name)}/ask"
        for skill, block in bot.blocks()
        if isinstance(block, Request) and block.slot in slots
    ]
