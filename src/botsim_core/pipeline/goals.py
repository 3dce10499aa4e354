"""Gathering a run's goals from its sources, and from the checks that want some of their own."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from attrs import evolve

from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import FOLLOW_UP, REQUEST, Goal
from botsim_core.api.goal_source import GoalMaterial, GoalSource
from botsim_core.api.settings import Settings
from botsim_core.api.suite import SuiteCheck, Ways
from botsim_core.generate.goals import PlannedGoals
from botsim_core.generate.part_planner import within
from botsim_core.generate.subagent_marks import SubagentMarks
from botsim_core.generate.unplanned import unplanned, unplayable
from botsim_core.generate.ways import PlannedWays
from botsim_core.plugins.choosing import build_checks, loose_check
from botsim_core.plugins.registry import Registry

_TASKS = 5000


def _is_task(goal: Goal) -> bool:
    exact = goal.probe or goal.strict or goal.trial or goal.habit or goal.absurd or goal.trapped
    kinds = {act.kind if act.promised else "" for act in goal.agenda}
    return bool(kinds) and not exact and kinds <= {"intent", "inform", REQUEST, FOLLOW_UP}


class GoalSupply:
    """Read `needed` to its end before asking what was left out."""

    def __init__(
        self, settings: Settings, registry: Registry, context: Context, material: GoalMaterial
    ) -> None:
        self.registry = registry
        self.material = material
        self.may_be_empty = material.part is not None and not material.part.whole
        assert context.design is not None
        self._design = context.design
        options = settings.goals.options
        self.sources: dict[tuple[str, str], GoalSource] = {
            ("goal source", name): registry.build(
                "goal source", name, options.get(name, {}), context
            )
            for name in settings.goals.sources
        }
        checks = build_checks(settings, registry, context)
        loose_check(context.design, checks)
        for name, check in checks.items():
            if isinstance(check, GoalSource):
                self.sources["check", name] = check
        if settings.user.name:
            user = registry.build("user", settings.user.name, settings.user.options, context)
            if isinstance(user, GoalSource):
                self.sources["user", settings.user.name] = user
        # The goals so far that a user's own may copy. Those that test exact words are left out.
        self._tasks: list[Goal] = []
        self._planned = [s for s in self.sources.values() if isinstance(s, PlannedGoals)]
        self._ids: set[str] = set()
        self.suites = {n: check for n, check in checks.items() if isinstance(check, SuiteCheck)}
        # They come first, so that a short run has all that the team asked for by name.
        own = self._case_goals(PlannedWays(context, material)) if self.suites else ()
        self._marks = SubagentMarks(context)
        self.needed = self._marks.on(
            chain(own, chain.from_iterable(map(self._goals, self.sources)))
        )

    def _case_goals(self, ways: Ways) -> Iterator[Goal]:
        for name, check in self.suites.items():
            with self.registry.blaming("check", name):
                for goal in check.case_goals(ways):
                    self._ids.add(goal.id)
                    yield evolve(goal, check=name)

    def add(self, goals: Iterable[Goal]) -> None:
        """Put further goals after those of the sources."""
        self.needed = chain(self.needed, self._marks.on(goals))

    def empty(self) -> None:
        """Give no goal at all, not even those of the team's tests."""
        self.needed, self.sources, self._planned = iter(()), {}, []

    def _goals(self, key: tuple[str, str]) -> Iterator[Goal]:
        kind, name = key
        material = self.material
        if kind == "check":
            planned = [goal for source in self._planned for goal in source.covering]
            material = evolve(material, planned=planned)
        elif kind == "user":
            material = evolve(material, planned=tuple(self._tasks))
        with self.registry.blaming(*key):
            goals = (source := self.sources[key]).goals(material)
            if material.part and source not in self._planned:
                goals = within(material.part, self._design, goals)
            for goal in goals:
                if kind == "goal source" and len(self._tasks) < _TASKS and _is_task(goal):
                    self._tasks.append(goal)
                if goal.id in self._ids:
                    raise BotsimError(f"The {kind} {name!r} gave a second goal {goal.id!r}.")
                self._ids.add(goal.id)
                yield evolve(goal, check=name) if kind == "check" and goal.varies else goal

    def variations(self) -> Iterator[Goal]:
        """Yield further goals for a run that is to be longer, from the sources that have any."""
        for key, source in self.sources.items():
            with self.registry.blaming(*key):
                more = source.variations() if hasattr(source, "variations") else ()
                yield from self._marks.on(goal for goal in more if goal.id not in self._ids)

    def unplanned(self) -> Mapping[str, str]:
        """Return the elements for which the planner found no goal, each with the reason."""
        return {
            element: why
            for source in self._planned
            for element, why in unplanned(source.planner).items()
            if element not in source.beyond_subagents
        }

    def unplayable(self) -> tuple[str, ...]:
        """Return the real utterances that no goal says, each with the reason."""
        probes = self.material.probes
        return tuple(row for source in self._planned for row in unplayable(source.planner, probes))
