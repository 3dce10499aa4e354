"""What a tracker made of one reply. It names no fault: that is for the oracles."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import define

from botsim_core.api.client import BotTurn
from botsim_core.api.goal import UserAct
from botsim_core.api.loose import JudgedTurn
from botsim_core.simulate.matching.crash_detector import Crash
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, place_of
from botsim_core.simulate.tracking.misrecognition import Exchange, Misrecognition


class Unproved(NamedTuple):
    """Why no pass can be proved, as an episode's cause and its detail."""

    cause: str
    detail: str


class BreakOff(NamedTuple):
    """The bot did not finish its turn, or the design cannot finish it."""

    cause: str
    match: Match
    # The design itself leads to that.
    designed: bool


class Comparison(NamedTuple):
    """A reply, held against each path that the design has for it.

    Attributes:
        best: The likeliest of them.
        complete: No path was left out, in this turn or before.
        routine: There was one path, said word for word, and nothing else to check.
        misrecognition: Where no path fits, what the bot may have heard instead.
    """

    matches: Sequence[Match]
    best: Sequence[Match]
    complete: bool
    routine: bool = False
    break_off: BreakOff | None = None
    misrecognition: Misrecognition | None = None


class UnmetWish(NamedTuple):
    """The bot did not do as the user wished. `after` is the later act whose reply showed that."""

    turn: BotTurn
    after: UserAct | None = None


class ModelTurn(NamedTuple):
    """A turn in which a language model had a part.

    Attributes:
        course: The node at which that part began, if that is known, and those that the trace names.
        told, whole: The trace says where the turn led, and also which nodes it passed.
        entered: A flow had the first part of the turn.
    """

    course: tuple[str, ...]
    told: bool
    whole: bool
    entered: bool


@define
class Interpretation:
    """The reply to `act`, which stands at `line` of the transcript."""

    act: UserAct
    # The reply, less its `crashes`.
    turn: BotTurn
    line: int
    # Where the bot may have been until then.
    before: Sequence[Hypothesis]
    crashes: Sequence[Crash] = ()
    # Those crashes left nothing to follow.
    cut_short: bool = False
    # It is only small talk, so the real reply may be yet to come.
    waiting: bool = False
    # It came only after a nudge.
    nudged: bool = False
    # It is the reply to the goal's probe, and its trace names that intent.
    is_probe: bool = False
    probe_named: bool = False
    # The user only talks on to learn which intent the bot took for the probe.
    past_probe: bool = False
    # The design promises nothing for the act, so only the user's wish applies.
    unpromised: bool = False
    # Set if the reply was held against the design.
    exchange: Exchange | None = None
    comparison: Comparison | None = None
    # For a loose design, what a plugin's judge made of it.
    judged: JudgedTurn | None = None
    model: ModelTurn | None = None
    unmet: UnmetWish | None = None
    unproved: Unproved | None = None

    @property
    def place(self) -> str:
        """The question or node at which the bot was waiting."""
        state = self.before[0].state
        return place_of(state)
