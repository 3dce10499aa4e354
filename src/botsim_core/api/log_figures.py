"""What real conversations show. `docs/guides/logs.md` describes each figure."""

from collections.abc import Mapping

from attrs import field, frozen

from botsim_core.api.recording import BrokenRow


@frozen(kw_only=True)
class TroubleSpot:
    """A place at which `count` conversations had one kind of trouble, of the `total` that came by.

    Attributes:
        element: The part of the design, if one is known.
        example, said: Where in the logs one of them stands, and what its user said.
    """

    place: str
    element: str = ""
    count: int
    total: int
    example: str
    said: str = ""


@frozen(kw_only=True)
class RealPath:
    """The intents, nodes and calls that `count` conversations went through, as elements."""

    steps: tuple[str, ...]
    count: int
    gave_up: int = 0


@frozen(kw_only=True)
class Change:
    """The first reply at which a conversation that is played again parts from its log.

    Attributes:
        episode, source: The episode's id, and the conversation's place in the logs.
        doubt: Why BotSIM's own stand-ins may be the reason, if they may.
    """

    episode: str
    source: str
    said: str
    then: str
    now: str
    doubt: str = ""


@frozen(kw_only=True)
class LogFigures:
    """The content of `log_figures.json`, and of `logs` in the summary.

    Attributes:
        broken_rows, broken: How many rows could not be read, and the first of them.
        troubles: By kind, how many conversations had it.
        spots: By kind, the places at which most had it.
        traffic: The conversations that passed each element.
        unplayed_tests: The team's scripted tests, which an audit cannot play.
        replayed, changes: The conversations that a run played again, and those that now differ.
    """

    conversations: int = 0
    turns: int = 0
    rows: int = 0
    broken_rows: int = 0
    broken: tuple[BrokenRow, ...] = ()
    troubles: Mapping[str, int] = field(factory=dict)
    spots: Mapping[str, tuple[TroubleSpot, ...]] = field(factory=dict)
    paths: tuple[RealPath, ...] = ()
    traffic: Mapping[str, int] = field(factory=dict)
    unplayed_tests: int = 0
    replayed: int = 0
    changes: tuple[Change, ...] = ()
