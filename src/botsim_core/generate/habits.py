"""Goals for the user's habits. They come on top of the others, which stay as they are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from attrs import evolve

from botsim_core.api.goal import Goal
from botsim_core.generate.interleaving import interleave
from botsim_core.generate.plans import Planner
from botsim_core.text.seeds import seeded

# By a habit's name, the places at which it is to be tried.
Habits: TypeAlias = Mapping[str, Sequence[str]]


def habit_goals(planner: Planner, habits: Habits, seed: int) -> Iterator[Goal]:
    """Habits take turns, so that a short run samples them all."""
    return interleave(_goals(planner, *habit, seed) for habit in habits.items())


def _goals(planner: Planner, habit: str, places: Sequence[str], seed: int) -> Iterator[Goal]:
    plans = ((place, planner.through(place)) for place in places)
    for number, (place, plan) in enumerate(((p, plan) for p, plan in plans if plan), 1):
        goal = planner.goal(plan, f"{habit}-{number}", seeded(seed, habit, place), fresh=True)
        yield evolve(goal, habit=habit, habit_at=place)
