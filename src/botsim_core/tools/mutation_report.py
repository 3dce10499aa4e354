"""The mutation score: what became of each planted fault, and the sums."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias

import attrs
from attrs import evolve, frozen

from botsim_core.api.finding import Finding
from botsim_core.api.parser import Mutant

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
    severity: str = ""
    where: str = ""
    right_cause: bool = False
    right_place: bool = False

    @classmethod
    def of(cls, mutant: Mutant, *, reached: bool) -> Self:
        """Return the trial of a mutant that has survived so far."""
        return cls(
            operator=mutant.operator,
            description=mutant.description,
            fate="survived",
            reached=reached,
            phrases=mutant.phrases,
        )

    def killed_by(self, finding: Finding, mutant: Mutant) -> Self:
        return evolve(
            self,
            fate="killed",
            episode=finding.episode or "",
            cause=finding.cause,
            severity=finding.severity,
            where=finding.where,
            right_cause=finding.cause in mutant.causes,
            right_place=finding.element in mutant.elements,
        )


@frozen
class Score:
    """Kills out of the mutants that could be killed, those that name cause and place, and those
    whose finding is an error.
    """

    killed: int
    total: int
    named: int
    errors: int

    @classmethod
    def of(cls, trials: Iterable[Trial]) -> "Score":
        counted = [trial for trial in trials if trial.fate in ("killed", "survived")]
        kills = [trial for trial in counted if trial.fate == "killed"]
        named = sum(kill.right_cause and kill.right_place for kill in kills)
        return cls(len(kills), len(counted), named, sum(k.severity == "error" for k in kills))

    @property
    def warnings(self) -> int:
        return self.killed - self.errors

    @property
    def share(self) -> float | None:
        return self.killed / self.total if self.total else None


@frozen(kw_only=True)
class MutationReport:
    """`trials` are drawn from `possible` mutants, and meet the `goals` that did not fail before.

    Attributes:
        alone: Each mutant was the only export, and met the goals that were planned from it.
        unplayed: Why no mutant could be talked to then, so that lint had the only say.
    """

    bot: str
    possible: int
    trials: Sequence[Trial]
    goals: int = 0
    alone: bool = False
    unplayed: str = ""

    @property
    def scores(self) -> dict[str, Score]:
        """Mutants of training phrases count only under `phrases`."""
        faults = [trial for trial in self.trials if not trial.phrases]
        parts = {
            "reached": Score.of(trial for trial in faults if trial.reached),
            "unreached": Score.of(trial for trial in faults if not trial.reached),
        }
        return {
            "all": Score.of(faults),
            **({} if self.alone else parts),
            "phrases": Score.of(trial for trial in self.trials if trial.phrases),
        }

    @property
    def operators(self) -> dict[str, Score]:
        names = sorted({trial.operator for trial in self.trials})
        return {name: Score.of(t for t in self.trials if t.operator == name) for name in names}

    def data(self) -> dict[str, Any]:
        """Return what `botsim mutate --json` prints."""

        def table(scores: dict[str, Score]) -> dict[str, Any]:
            return {
                name: {**attrs.asdict(score), "warnings": score.warnings, "score": score.share}
                for name, score in scores.items()
            }

        return {
            "bot": self.bot,
            "possible": self.possible,
            "goals": self.goals,
            "alone": self.alone,
            "unplayed": self.unplayed,
            "score": self.scores["all"].share,
            "scores": table(self.scores),
            "operators": table(self.operators),
            "mutants": [attrs.asdict(trial) for trial in self.trials],
        }
