"""The fault of a bot that let a user's wish down."""

from botsim_core.api.client import Traits
from botsim_core.api.episode import Fault
from botsim_core.simulate.tracking.interpretation import UnmetWish
from botsim_core.simulate.tracking.tracker import PendingWish


def wish_fault(pending: PendingWish, unmet: UnmetWish, traits: Traits) -> Fault:
    """It is only a warning, since the design promises nothing for a wish."""
    act, after = pending.act, unmet.after
    assert act.wish is not None
    doubt = "the design does not promise that"
    if traits.stand_in and not act.promised:
        doubt += ", and BotSIM's own intent model read the words"
    return Fault(
        cause=act.wish.cause,
        severity="warning",
        element=pending.element,
        said=act.text,
        value=after.text if after is not None and after is not act else "",
        observed=" ".join(unmet.turn.messages),
        doubt=doubt,
        line=pending.line,
        wish=act.wish,
    )
