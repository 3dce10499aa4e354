"""A fault, before it is tied to the element of the design that it is in."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from botsim_core import Mutant, Place

# Whatever changes the course of a conversation may show as any of these.
ASTRAY = ("wrong_route", "dead_end", "loop", "silent", "wrong_message")


class Slip(NamedTuple):
    operator: str
    detail: str
    plant: Callable[[Path], None]
    causes: tuple[str, ...]


def as_mutants(slips: Iterable[Slip], element: str, place: Place) -> Iterator[Mutant]:
    for slip in slips:
        yield Mutant(
            operator=slip.operator,
            description=f"{place}: {slip.detail}",
            plant=slip.plant,
            elements=(element,),
            causes=slip.causes,
        )
