"""Checks of a check, by the runs that it takes part in."""

from botsim_core.api.check import (
    ConversationCheck,
    DesignCheck,
    OpinionCheck,
    RunCheck,
    VariantCheck,
)
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.api.logs import LogSource, RecordingCheck
from botsim_core.api.loose import LooseCheck
from botsim_core.api.suite import SuiteCheck
from botsim_core.simulate.observer import TurnCheck
from botsim_core.testing.runs import planned, play
from botsim_core.testing.sample import variant
from botsim_core.testing.subject import Subject, dotted, require


def _flags(subject: Subject) -> dict[str, object]:
    return {"checks.enabled": [subject.name], **dotted(f"checks.{subject.name}", subject.options)}


def reading(subject: Subject) -> None:
    """A check reads the design, each conversation or the whole run."""
    kinds = (DesignCheck, ConversationCheck, RunCheck, VariantCheck, LooseCheck, TurnCheck)
    of_logs = (LogSource, RecordingCheck)
    require(
        isinstance(subject.build(subject.context()), (*kinds, *of_logs, SuiteCheck, OpinionCheck)),
        "It has no method that the core calls, so it could never find anything.",
        "Give it `check_design`, `check_conversation` or `check_run`.",
    )


def _results(subject: Subject, flags: dict[str, object]) -> tuple[list[Episode], list[Finding]]:
    with planned(subject, {**_flags(subject), **flags}) as stages:
        stages.simulate()
        return list(stages.run.episodes()), [*stages.run.lint, *stages.run.run_findings]


def sound_bot(subject: Subject) -> None:
    """A check gives a sound bot no error."""
    episodes, findings = _results(subject, {})
    found: list[Fault | Finding] = [*(f for e in episodes for f in e.faults), *findings]
    causes = sorted({each.cause for each in found if each.severity == "error"})
    require(
        not causes,
        f"A sound bot got the error {', '.join(causes)}.",
        "Make it a warning, or pass as source= a bot that is sound by this check.",
    )


def odd_replies(subject: Subject) -> None:
    """A check copes with markup and control characters, and with a bot that never answers."""
    for bot in ("garble", "crash"):
        _results(subject, {} if subject.given else {**variant(bot)})


def same_faults(subject: Subject) -> None:
    """What a check finds in a conversation does not depend on the others."""
    flags = {**_flags(subject), **({} if subject.given else variant("forget"))}
    with planned(subject, flags) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        first, second = play(simulator, goals), play(simulator, goals[::-1])
    for name, episode in first.items():
        causes = [[fault.cause for fault in e.faults] for e in (episode, second[name])]
        require(
            episode.faults == second[name].faults,
            f"One conversation had the faults {causes[0]} and then {causes[1]}.",
            "Keep no state in `check_conversation`. Compare conversations in `check_run`.",
        )


CHECKS = (reading, sound_bot, odd_replies, same_faults)
