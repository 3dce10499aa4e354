"""Deriving a goal from one of the planner's, and reading the two conversations side by side."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from botsim_core import Episode, Fault, Finding, Goal, UserAct, Variant, quote

MISHEARD = ("intent_missed", "intent_confused")


class Turn(NamedTuple):
    """A user's message at a `line` of the transcript, and the bot's reply to it."""

    line: int
    said: str
    reply: str


def turns(episode: Episode) -> list[Turn]:
    found: list[Turn] = []
    for number, line in enumerate(episode.transcript):
        if line.speaker == "user":
            found.append(Turn(number, line.text, ""))
        elif found:
            found[-1] = found[-1]._replace(reply=f"{found[-1].reply} {line.text}".strip())
    return found


def share(planned: Sequence[Goal], percent: int, least: int) -> int:
    """Return how many goals a check may add to the planner's."""
    return max(len(planned) * percent // 100, least) if planned else 0


def ending_with(goal: Goal, at: int, act: UserAct, name: str) -> Goal:
    """Return a variant that says `act` in place of its act number `at`, and then stops.

    No design promises these very words, so the oracle blames no bot for missing them.
    """
    agenda = (*goal.agenda[:at], evolve(act, source="generated"))
    return evolve(
        goal, id=name, kind="flow", agenda=agenda, probe=None, finish=False, varies=goal.id
    )


class Change(NamedTuple):
    """The turn in which a variant left its original, as it went in each."""

    variant: Variant
    before: Turn
    after: Turn
    faults: Sequence[Fault]

    def __str__(self) -> str:
        return (
            f"To {quote(self.before.said)} the bot says {told(self.before)}, but to "
            f"{quote(self.after.said)} it says {told(self.after)}."
        )

    def shown_in(self, finding: Finding) -> Finding:
        return with_episode(finding, self.variant.episode)


def changes(variants: Iterable[Variant]) -> Iterable[Change]:
    """Yield the last turn of each variant whose original went well up to and with that turn."""
    for variant in variants:
        before, after = turns(variant.original), turns(variant.episode)
        if not 0 < len(after) <= len(before) or variant.episode.outcome == "error":
            continue
        old, new = before[len(after) - 1], after[-1]
        same_way = all(a.said == b.said for a, b in zip(before, after[:-1], strict=False))
        sound = variant.original.outcome in ("passed", "warned", "failed") and all(
            fault.line > old.line for fault in variant.original.faults
        )
        if same_way and sound and old.said != new.said and old.reply != new.reply:
            faults = [fault for fault in variant.episode.faults if fault.line == new.line]
            yield Change(variant, old, new, faults)


def told(turn: Turn) -> str:
    return quote(turn.reply) if turn.reply else "nothing"


def with_episode(finding: Finding, episode: Episode) -> Finding:
    return evolve(finding, episode=episode.id, transcript=episode.transcript)
