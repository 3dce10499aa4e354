"""What gives a run its goals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, runtime_checkable

from attrs import field, frozen

from botsim_core.api.goal import Goal, Probe
from botsim_core.api.ontology import Ontology
from botsim_core.api.scope import Part
from botsim_core.api.settings import GoalSettings


@frozen(kw_only=True)
class GoalMaterial:
    """What a run has gathered by the time that it wants goals.

    Attributes:
        ontology: The answers that users can give.
        probes: Paraphrases and real users' words, each with its intent.
        habits: For each chosen `Habit`, the places at which it wants a conversation.
        planned: For a check: the planner's goals that cover the design, from which it may derive
            variants. Those of paraphrases, real users' words and habits are not among them.
            For a user: the sources' goals that pursue a task, and try no exact words.
        part: What is to be tested, if not the whole bot. Goals that pass none of it are dropped.
    """

    ontology: Ontology
    probes: Sequence[Probe] = ()
    habits: Mapping[str, Sequence[str]] = field(factory=dict)
    settings: GoalSettings = field(factory=GoalSettings)
    planned: Sequence[Goal] = ()
    part: Part | None = None


@runtime_checkable
class GoalSource(Protocol):
    """Gives goals. It is built anew for each run.

    It may also have `variations()`, which yields more goals for a run that `run.episodes` makes
    longer.
    """

    def goals(self, material: GoalMaterial) -> Iterable[Goal]:
        """Yield the goals, the most important first. No other source may use their ids."""
        ...
