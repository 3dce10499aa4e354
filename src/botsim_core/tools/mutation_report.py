"""The mutation score: what became of each planted fault, and the sums."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import attrs
from attrs import frozen

Fate: TypeAlias = Literal["killed", "survived", "equivalent", "refused"]


@frozen(kw_only=True)
class Trial:
    """One mutant. A `refused` one is an export that the client would not load."""

    operator: str
    description: str
    fate: Fate
    # Some episode of the unchanged bot passes the part that it changes.
    reached: bool
    phrases: bool = False
    # Why it is equivalent or was refused, or how the episodes changed without failing.
    reason: str = ""
    # Of a kill: the finding that a report would show first.
    episode: str = ""
    cause: str = ""
    where: str = ""
    right_cause: bool = False
    right_place: bool = False


@frozen
class Score:
    """Kills out of the mutants that could be killed, and those that name cause and place."""

    killed: int
    total: int
    named: int

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Score":
        counted = [trial for trial in trials if trial.fate in ("killed", "survived")]
        kills = [trial for trial in counted if trial.fate == "killed"]
        return cls(len(kills), len(counted), sum(k.right_cause and k.right_place for k in kills))

    @property
    def share(self) -> float | None:
        return self.killed / self.total if self.total else None


@frozen(kw_only=True)
class MutationReport:
    """`trials` are drawn from `possible` mutants, and meet the `goals` that did not fail before."""

    bot: str
    possible: int
    goals: int
    trials: Sequence[Trial]

    @property
    def scores(self) -> dict[str, Score]:
        """Mutants of training phrases count only under `phrases`."""
        faults = [trial for trial in self.trials if not trial.phrases]
        return {
            "all": Score.of(faults),
            "reached": Score.of(trial for trial in faults if trial.reached),
            "unreached": Score.of(trial for trial in faults if not trial.reached),
            "phrases": Score.of(trial for trial in self.trials if trial.phrases),
        }

    @property
    def operators(self) -> dict[str, Score]:
        names = sorted({trial.operator for trial in self.trials})
        return {name: Score.of(t for t in self.trials if t.operator == name) for name in names}

    def data(self) -> dict[str, Any]:
        """Return what `botsim mutate --json` prints."""

        def table(scores: dict[str, Score]) -> dict[str, Any]:
            return {name: {**attrs.asdict(s), "score": s.share} for name, s in scores.items()}

        return {
            "bot": self.bot,
            "possible": self.possible,
            "goals": self.goals,
            "score": self.scores["all"].share,
            "scores": table(self.scores),
            "operators": table(self.operators),
            "mutants": [attrs.asdict(trial) for trial in self.trials],
        }
