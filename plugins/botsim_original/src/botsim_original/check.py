"""The check that takes the place of the core's planner and tracker for a loose design."""

from collections.abc import Iterator
from functools import cached_property

from botsim_core import Context, Goal, GoalMaterial, JudgeSetup, LooseJudge
from botsim_original.act_map import ActMap
from botsim_original.goals import LooseGoals
from botsim_original.judge import DialogJudge
from botsim_original.replies import Replies


class ActMapCheck:
    """Serves one run."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._replies: Replies | None = None

    @cached_property
    def index(self) -> ActMap:
        return ActMap(self.context)

    def goals(self, material: GoalMaterial) -> Iterator[Goal]:
        needed, self._variations = LooseGoals(self.index, material, self.context.seed).make()
        return needed

    def variations(self) -> Iterator[Goal]:
        return self._variations

    def judge(self, goal: Goal, setup: JudgeSetup) -> LooseJudge:
        self._replies = self._replies or Replies(self.index, setup.nlu)
        return DialogJudge(self._replies, goal, setup)
