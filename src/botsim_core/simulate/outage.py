"""Telling a bot that is down from one that fails now and then."""

from collections.abc import Callable, Iterable

from botsim_core.design.index import Index
from botsim_core.generate.goal import Goal
from botsim_core.simulate.episode import Episode

NOT_TRIED = "not tried, as the bot was down: "
# Conversations in a row without a word from the bot, and the intents that they must span: a bot
# that crashes on one task is not down. Past `_CERTAIN`, the span no longer matters.
_IN_A_ROW, _INTENTS, _CERTAIN = 12, 3, 200


def unplayed(goal: Goal, detail: str) -> Episode:
    """Return the episode of a goal whose conversation did not take place, or was lost."""
    return Episode(
        id=goal.id, outcome="error", cause="transport", transcript=(), kind=goal.kind, detail=detail
    )


class Outage:
    """Watches episodes as they end. Once it has a `reason`, no new conversation may begin."""

    def __init__(self, index: Index) -> None:
        self.reason = ""
        self._span = min(_INTENTS, len(index.intents))
        self._streak: list[Episode] = []

    def add(self, episode: Episode) -> None:
        if episode.outcome != "error":
            self._streak.clear()
        elif not self.reason and not _was_answered(episode):
            streak = self._streak
            streak.append(episode)
            # What was never delivered cannot have failed for its words.
            undelivered = all(e.retries or not e.turns for e in streak[-_IN_A_ROW:])
            broad = undelivered or len({e.intent for e in streak}) >= self._span
            if len(streak) >= (_IN_A_ROW if broad else _CERTAIN):
                self.reason = episode.detail

    def give_up(self, goals: Iterable[Goal], record: Callable[[Episode], None]) -> None:
        """Count the goals that are left as errors, which `--resume` will play."""
        for goal in goals:
            record(unplayed(goal, NOT_TRIED + self.reason))


def _was_answered(episode: Episode) -> bool:
    return episode.turns > 1 or any(line.speaker == "bot" for line in episode.transcript)
