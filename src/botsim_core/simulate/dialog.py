"""The dialog loop: one conversation, from the first word to its episode."""

from collections.abc import Sequence

from attrs import evolve

from botsim_core.api.episode import Episode
from botsim_core.api.errors import PluginError, TransportError
from botsim_core.api.goal import UserAct
from botsim_core.api.llm import ModelError
from botsim_core.api.user import GiveUp, User
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.late_messages import whole_reply
from botsim_core.simulate.observer import Ending, Observer
from botsim_core.simulate.outcome import episode_of
from botsim_core.simulate.transport import Channel

# No user of the core's comes near this, and any other is stopped at it.
_SPARE_TURNS = 200


async def play(
    state: DialogState, user: User, channel: Channel, observers: Sequence[Observer]
) -> Episode:
    """Hold the conversation, ask each observer for its judgement, and combine those."""
    ending: Ending
    try:
        try:
            ending = await _talk(state, user, channel, observers)
        finally:
            await channel.close()
    except TransportError as error:
        ending = error
    except ModelError as error:
        ending = state.lose_model(error)
    judgements = [await observer.conclude(ending) for observer in observers]
    return episode_of(state, channel, ending, judgements)


async def _talk(
    state: DialogState, user: User, channel: Channel, observers: Sequence[Observer]
) -> Ending:
    turn = await channel.start()
    while True:
        if turn.unfinished:
            turn = await whole_reply(state, channel, turn)
        # The user hears: the NLU and the tracker tell where the bot now is.
        heard = await state.hear(turn, channel.last_seconds)
        # The oracles observe. One that can judge nothing further stops the conversation.
        stops = [observer.observe(heard) for observer in observers]
        if state.tracker.lost or any(stops):
            return "stopped"
        if not heard.waiting and state.is_over:
            return "completed"
        # The user decides and speaks.
        act = state.nudge if heard.waiting else await user.respond(state)
        if act is None or isinstance(act, GiveUp):
            return act or "completed"
        act = act if isinstance(act, UserAct) and act.text else worded(act)
        if reason := obstacle(state, act):
            return GiveUp(reason=reason)
        state.say(act)
        turn = await channel.send(act.text)


def worded(act: object) -> UserAct:
    """A user that does not word its answers says them bare."""
    if not isinstance(act, UserAct):
        raise PluginError(f"The user gave {act!r:.200}, not a UserAct, a GiveUp or None.")
    bare = ", ".join(answer.text for answer in act.answers)
    return evolve(act, text=bare) if act.kind == "inform" else act


def obstacle(state: DialogState, act: UserAct) -> str:
    """Return why the user cannot say that, or nothing."""
    limit = state.context.traits.max_text
    if limit and len(act.text) > limit and not state.is_at_subagent:
        return "the message is longer than the platform takes"
    if state.turns >= 2 * len(state.goal.agenda) + _SPARE_TURNS:
        return f"the user had not finished after {state.turns} turns"
    return ""
