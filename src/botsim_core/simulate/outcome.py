"""The one place at which the observers' judgements become an episode's outcome."""

from collections.abc import Sequence
from heapq import merge
from operator import attrgetter
from typing import NamedTuple

from botsim_core.api.episode import INTENT_CAUSES, Episode, Fault, Outcome
from botsim_core.api.errors import TransportError
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Ending, Judgement
from botsim_core.simulate.transport import Channel
from botsim_core.text.words import quote


class Result(NamedTuple):
    outcome: Outcome
    cause: str | None = None
    detail: str = ""


def outcome_of(judgements: Sequence[Judgement], lost: str | None) -> Result:
    """A fault that was proved stands, whatever cut the conversation short after it.

    `lost` is what the transport said, if it failed.
    """
    faults = faults_of(judgements)
    if error := next((fault for fault in faults if fault.severity == "error"), None):
        return Result("failed", error.cause)
    if lost is not None:
        return Result("error", "transport", lost)
    # One check's warning cannot make good what another was unable to judge.
    if unproved := next((j.unproved for j in judgements if j.unproved and not j.faults), None):
        return Result("inconclusive", *unproved)
    return Result("warned", faults[0].cause) if faults else Result("passed")


def faults_of(judgements: Sequence[Judgement]) -> tuple[Fault, ...]:
    """Return every fault, in the order of the conversation."""
    found = [judgement.faults for judgement in judgements if judgement.faults]
    return tuple(merge(*found, key=attrgetter("line"))) if found else ()


def episode_of(
    state: DialogState, channel: Channel, ending: Ending, judgements: Sequence[Judgement]
) -> Episode:
    """Write a finished conversation down. Every fault of every judgement is kept."""
    goal, wished = state.goal, state.tracker.expectation is not None
    error = ending if isinstance(ending, TransportError) else None
    if state.unproved:
        judgements = [Judgement(unproved=state.unproved), *judgements]
    outcome, cause, detail = outcome_of(judgements, error.detail if error else None)
    if state.unproved and not detail:
        detail = state.unproved.detail
    if goal.habit and not wished and not detail:
        detail = f"there was no occasion for the user behaviour {quote(goal.habit)}"
    if goal.absurd and not detail:
        detail = f"on purpose, the user gave {goal.absurd}"
    reached = any(not error or line.speaker == "bot" for line in state.transcript)
    faults = faults_of(judgements)
    taken = next((j.taken for j in judgements if j.taken is not None), None)
    return Episode(
        id=goal.id,
        outcome=outcome,
        cause=cause,
        transcript=tuple(state.record.stored),
        kind=goal.kind,
        habit=goal.habit if wished else "",
        intent=_charged(state, faults, taken) or _main_intent(state),
        probe=goal.probe,
        taken=taken,
        accepted=None if error else state.accepted,
        faults=faults,
        detail=detail,
        covered=tuple(sorted({e for j in judgements for e in j.covered})) if reached else (),
        unjudged=next((j.unjudged for j in judgements if j.unjudged), None),
        answered_calls=tuple(sorted(state.calls.get("answered", ()))),
        refused_calls=tuple(sorted(state.calls.get("refused", ()))),
        entities=tuple(state.entities),
        completed=ending == "completed" or any(j.fulfilled for j in judgements),
        turns=state.turns,
        seconds=round(channel.seconds, 6),
        retries=channel.retries,
        undelivered=error is not None and error.unprocessed and not channel.delivered,
        gateway=error is not None and error.crashed and error.gateway,
        language=state.context.index.design.language,
        case=goal.case,
        cases={case: doubt for j in judgements for case, doubt in (j.cases or {}).items()},
        model_failure=state.model_failure,
        refused_turns=state.refused_turns,
    )


def _charged(state: DialogState, faults: Sequence[Fault], taken: str | None) -> str | None:
    """Return the request that was in force when the fault came that decides the outcome.

    A yes, a no or a "show more" only carries that request on. A judged probe keeps its own intent,
    by which it counts in the confusion matrix.
    """
    if not faults or taken is not None:
        return None
    fault = min(faults, key=lambda fault: fault.severity != "error")
    said = [intent for line, intent in state.requests if line <= fault.line]
    if not said or fault.cause in INTENT_CAUSES:
        return said[-1] if said else None
    replies, greeting = state.context.yes_no, state.context.index.design.greeting
    tasks = [intent for intent in said if intent != greeting and not replies.is_reply(intent)]
    return (tasks or said)[-1]


def _main_intent(state: DialogState) -> str | None:
    """A greeting comes before any task, and is none itself."""
    goal, greeting = state.goal, state.context.index.design.greeting
    if goal.probe:
        return goal.probe.intent
    asked = [act.intent for act in goal.agenda or state.history if act.intent]
    return min(asked, key=lambda name: name == greeting, default=None)
