"""One change to make, and the evidence for it."""

from collections import Counter
from typing import Literal, TypeAlias

from attrs import frozen

Kind: TypeAlias = Literal[
    "add_phrases", "move_phrase", "add_synonyms", "widen_pattern", "add_route", "deploy", "mend"
]


@frozen(kw_only=True)
class Suggestion:
    """`botsim remediate` writes out the kinds `add_phrases` and `add_synonyms`."""

    kind: Kind
    # The part of the design to change, as in `Finding.element`, and its place in the export.
    element: str
    where: str = ""
    text: str
    # How many episodes it would mend. The eval split is not counted.
    episodes: int
    # The phrases or synonyms to add or move, or the values that a pattern must accept.
    phrases: tuple[str, ...] = ()
    # The intent to move to, the value that gains the synonyms, or the new pattern.
    target: str = ""


def about(element: str, kind: Kind, text: str, said: Counter[str], target: str = "") -> Suggestion:
    """Return a suggestion for these phrases or values, which came in so many episodes each."""
    return Suggestion(
        kind=kind,
        element=element,
        text=text,
        episodes=said.total(),
        phrases=tuple(said),
        target=target,
    )
