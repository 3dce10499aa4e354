"""How much of a design the conversations passed."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Share:
    covered: int
    total: int


@frozen(kw_only=True)
class Reach(Share):
    """`reachable` counts what a user of this client can get to, whatever the conditions."""

    reachable: int | None = None


@frozen(kw_only=True)
class Uncovered:
    """`name` is the part as a sentence names it."""

    element: str
    where: str
    reason: str
    name: str = field(default="", eq=False)


@frozen(kw_only=True)
class DialogCoverage:
    nodes: Share
    transitions: Share


@frozen(kw_only=True)
class Coverage:
    """Parts that a parser added to spell out its platform's behaviour are not counted.

    Attributes:
        dialogs: By flow, skill or topic. Parts that belong to none are under "".
        visits: The episodes that passed each element.
        untested: What only lost or unjudged conversations reached. None of it counts as covered.
        subagents: For a bot that has some: its `tools`, `guards`, `hand-overs` and `examples`.
    """

    nodes: Reach
    intents: Reach
    transitions: Reach
    dialogs: Mapping[str, DialogCoverage]
    visits: Mapping[str, int]
    uncovered: tuple[Uncovered, ...]
    untested: tuple[Uncovered, ...] = ()
    subagents: Mapping[str, Reach] = field(factory=dict)
