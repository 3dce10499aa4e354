"""Saying a real user's messages to the bot as it is now, for as long as it answers as it did."""

from collections.abc import Sequence

from attrs import evolve
from rapidfuzz import fuzz

from botsim_core.api.client import BotTurn
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.errors import TransportError
from botsim_core.api.goal import Goal
from botsim_core.api.log_figures import Change
from botsim_core.api.recording import RecordedTurn, Recording
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.observer import Judgement
from botsim_core.simulate.outcome import outcome_of
from botsim_core.simulate.recorded.following import has_reply
from botsim_core.simulate.recorded.judge import REPLIES, Judged, RecordingJudge, shape_of
from botsim_core.simulate.recorded.privacy import Mask
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.simulate.transport import Channel
from botsim_core.text.phrasing import contradicts, is_refusal
from botsim_core.text.words import quote

# On a scale of 100.
_ALIKE = 80


async def replay(judge: RecordingJudge, goal: Goal, channel: Channel) -> Episode:
    """It stops at the first other reply: a logged "yes" must not answer a different question."""
    assert goal.logged is not None
    context, mask = judge.context, judge.source.mask(goal.logged)
    heard: list[RecordedTurn] = []
    then: RecordedTurn | None = None
    error: TransportError | None = None
    asked = ""
    try:
        try:
            if has_reply(opening := _seen(context, await channel.start())) and opening.messages:
                heard.append(RecordedTurn(reply=opening))
            for number, turn in enumerate(_sendable(context, goal.logged)):
                asked = turn.text or ""
                reply = _seen(context, await channel.send(asked))
                while not _is_same(context, turn.reply, reply, mask, first=not number):
                    if (whole := await channel.more()) is None:
                        then = turn
                        break
                    reply = _seen(context, whole)
                heard.append(evolve(turn, reply=reply, seconds=channel.last_seconds))
                if then or reply.ended:
                    break
        finally:
            await channel.close()
    except TransportError as lost:
        error = lost
    judged = await judge.judge(goal, evolve(goal.logged, turns=tuple(heard)))
    episode, mask = judged.episode, judged.mask
    faults, change = list(episode.faults), None
    if then is not None:
        change = Change(
            episode=goal.id,
            source=episode.source,
            said=mask(asked),
            then=mask(_words_of(then.reply)),
            now=mask(_words_of(heard[-1].reply)),
            doubt=_doubt(context, heard, judged),
        )
        missed = _is_miss(context, heard[-1].reply) and not _is_miss(context, then.reply)
        if missed and not change.doubt and all(f.line != judged.starts[-1] for f in faults):
            faults.append(_regression(change, judged))
    if error is not None and error.crashed:
        faults.append(_crash(mask(asked), mask(error.detail), judged))
    # Where the design cannot explain a reply, the log vouches for it.
    unproved = judged.followed.unproved if change else None
    if not episode.turns:
        unproved = Unproved("no_value", "the client can send none of its messages")
    judgements = [Judgement(tuple(faults)), Judgement(unproved=unproved)]
    outcome, cause, detail = outcome_of(judgements, error.detail if error else None)
    return evolve(
        episode,
        outcome=outcome,
        cause=cause,
        detail=mask(detail),
        faults=tuple(faults),
        # No goal aimed at these parts, so a conversation that proves nothing leaves none untested.
        covered=() if outcome in ("inconclusive", "error") else episode.covered,
        completed=change is None and error is None,
        change=change,
        turns=episode.turns + (error is not None and bool(asked)),
        retries=channel.retries,
        undelivered=error is not None and error.unprocessed and not channel.delivered,
        gateway=error is not None and error.crashed and error.gateway,
    )


def _seen(context: RunContext, reply: BotTurn) -> BotTurn:
    return reply if context.trace else evolve(reply, trace=None)


def _sendable(context: RunContext, logged: Recording) -> list[RecordedTurn]:
    """Return the user's turns, up to the first that this client cannot send."""
    traits, turns = context.traits, []
    for number, turn in enumerate(logged.turns):
        if turn.text is None and not number:
            continue
        too_long = traits.max_text and len(turn.text or "") > traits.max_text
        if turn.text is None or too_long or not (turn.text or traits.takes_silence):
            break
        turns.append(turn)
    return turns


def _is_same(context: RunContext, then: BotTurn, now: BotTurn, mask: Mask, *, first: bool) -> bool:
    """The values in a reply may differ, and so may which of a message's wordings it has."""
    located = False
    if (old := then.trace) and (new := now.trace):
        pairs = ((old.missed, new.missed), (old.intent, new.intent), (old.node, new.node))
        if any(a is not None and b is not None and a != b for a, b in pairs):
            return False
        located = old.node is not None and new.node is not None
    before, after = list(then.messages), [mask(text) for text in now.messages if text.strip()]
    if first and (shared := min(len(before), len(after))):
        # A greeting comes with the first reply on one channel, and before it on another.
        before, after = before[-shared:], after[-shared:]
    recognise = context.tracking.matcher.recognise
    known = [[{m.id for m in recognise(text)} for text in side] for side in (before, after)]
    if before and after and all(known[0]) and all(known[1]):
        return len(before) == len(after) and all(a & b for a, b in zip(*known, strict=True))
    one, other = " ".join(before), " ".join(after)
    if located and bool(one) == bool(other):
        return True
    alike = fuzz.ratio(shape_of(one), shape_of(other)) >= _ALIKE
    return alike and not contradicts(one, other, context.language)


def _words_of(reply: BotTurn) -> str:
    return " ".join(reply.messages)


def _is_miss(context: RunContext, reply: BotTurn) -> bool:
    if reply.trace and reply.trace.missed is not None:
        return reply.trace.missed
    matcher = context.tracking.matcher
    return any(is_refusal(t, context.language) or matcher.follows_miss(t) for t in reply.messages)


def _doubt(context: RunContext, heard: Sequence[RecordedTurn], judged: Judged) -> str:
    traits, traces = context.traits, [turn.reply.trace for turn in heard]
    if any(turn.stand_in for turn in heard):
        return "a made-up value stood in for personal data"
    if any(turn.steered for turn in heard):
        return "the channel had sent values or an event along"
    if heard[-1].reply.omitted or (heard[-1].reply.halt and traits.emulated):
        return "the emulator could not run all of this turn"
    if traits.takes_mocks and any(t and {*(t.calls or ())} - traits.live_calls for t in traces):
        return "BotSIM mocked a call to your own code"
    if traits.stand_in and not judged.followed.exact:
        return "BotSIM's own intent model read the user's words"
    return ""


def _place(judged: Judged, back: int) -> str:
    places = judged.followed.places
    return (places[-back] if len(places) >= back else "") or REPLIES


def _regression(change: Change, judged: Judged) -> Fault:
    return Fault(
        cause="no_longer_understood",
        severity="warning",
        element=_place(judged, 2),
        said=change.said,
        observed=change.now,
        line=judged.starts[-1],
        advice=(
            f"A real user said {quote(change.said)}. The bot then answered {quote(change.then)}, "
            f"and now answers {quote(change.now)}.",
            "Add these words to the intent or entity that took them, unless the change is meant.",
        ),
    )


def _crash(said: str, detail: str, judged: Judged) -> Fault:
    return Fault(
        cause="crash",
        severity="error",
        element=_place(judged, 1),
        said=said,
        observed=detail,
        unseen=True,
        line=max(0, len(judged.episode.transcript) - 1),
    )
