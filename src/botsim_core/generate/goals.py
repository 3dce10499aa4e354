"""The goals of a run: coverage, probes, habits and limits, and then any variations asked for."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import chain, count, cycle, islice

from attrs import evolve

from botsim_core.api.components import Context
from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal, Probe, UserAct
from botsim_core.api.goal_source import GoalMaterial
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.generate.buttons import presses
from botsim_core.generate.counters import counter_plans
from botsim_core.generate.habits import Habits, habit_goals
from botsim_core.generate.interleaving import interleave
from botsim_core.generate.limits import LimitPlanner
from botsim_core.generate.moves import phrase_act
from botsim_core.generate.out_of_scope import out_of_scope
from botsim_core.generate.paraphrases import chosen_phrases
from botsim_core.generate.part_planner import PartPlanner, planner_for, within
from botsim_core.generate.plans import Plan, Planner
from botsim_core.generate.subagent_goals import SubagentPlanner
from botsim_core.generate.trial_goals import trial_plans
from botsim_core.text.seeds import seeded
from botsim_core.text.words import quote, words

# For each kind of goal at a limit: the share of the covering goals that it may add, and the number
# that it may add to a small bot.
_EDGES, _ROUNDS, _SCOPES = (0.02, 8), (0.02, 4), (0.03, 3)
_VALUES = 0.04
# A run that is shorter than this has no room for trials.
_BEFORE_TRIALS = 20


class PlannedGoals:
    """The default `GoalSource`. Its other members tell of the goals that it last gave."""

    def __init__(self, context: Context) -> None:
        assert context.design is not None
        self.graph = Graph(Index(context.design, context.overlay, context.language))
        self.seed = context.seed
        # The goals so far that follow from the design alone.
        self.covering: list[Goal] = []
        # What goals lead to by way of a subagent, where the planner's own search ends.
        self.beyond_subagents: Collection[Hashable] = ()

    def goals(self, material: GoalMaterial) -> Iterator[Goal]:
        part = material.part
        self.planner = planner = planner_for(self.graph, material.ontology, material.settings, part)
        self.covering = []
        beyond = SubagentPlanner(self.planner, self.seed)
        self.beyond_subagents = beyond.planned
        further = beyond.goals()
        if part and not part.whole:
            planner, further = (
                PartPlanner(planner, part),
                within(part, planner.index.design, further),
            )
        needed, self._variations = _make_goals(
            planner, material.probes, material.habits, self.seed, self.covering, further
        )
        return needed

    def variations(self) -> Iterator[Goal]:
        return self._variations


def _make_goals(
    planner: Planner,
    probes: Sequence[Probe],
    habits: Habits,
    seed: int,
    covering: list[Goal],
    subagents: Iterator[Goal],
) -> tuple[Iterator[Goal], Iterator[Goal]]:
    """Return the goals that coverage needs, and variations without end to draw after them.

    Those that follow from the design alone are added to `covering` as they are given.
    """
    if planner.index.design.loose:
        # It has no order to search by, so the check that judges it gives its goals too.
        return iter(()), iter(())
    plans = planner.plans()
    if not (plans or planner.index.subagents or isinstance(planner, PartPlanner)):
        raise BotsimError(
            f"There is nothing to test in {quote(planner.index.design.name)}: at its start it says "
            "nothing, asks nothing, and takes no intent that has a training phrase."
        )
    numbers = count(1)

    def drawn(plan: Plan, *, fresh: bool = False) -> Goal:
        name = f"{plan.kind}-{next(numbers)}"
        return planner.goal(plan, name, seeded(seed, name), fresh=fresh)

    def probing() -> Iterator[Goal]:
        for probe, act in _probe_acts(planner, probes):
            if point := planner.search.best.get(Kind.INTENT.of(probe.intent)):
                goal = drawn(Plan(point, "probe", finish=False))
                *way, last = goal.agenda
                act = evolve(act, node=last.node, question=last.question)
                yield evolve(goal, agenda=(*way, act), probe=probe)

    def noted() -> Iterator[Goal]:
        for goal in chain(map(drawn, plans), probing()):
            # A model words each reply anew, so no variant can be held against such a goal.
            if (goal.probe is None or goal.probe.source == "design") and not goal.subagent:
                covering.append(goal)
            yield goal

    limits = _limit_goals(planner, plans, covering, seed)
    trials = (
        planner.goal(plan, f"trial-{number}", seeded(seed, "trial", number))
        for number, plan in enumerate(trial_plans(planner), 1)
    )
    first = noted()
    needed = chain(
        islice(first, _BEFORE_TRIALS),
        trials,
        subagents,
        first,
        habit_goals(planner, habits, seed),
        limits,
    )
    return needed, (drawn(evolve(plan, pinned={}), fresh=True) for plan in cycle(plans))


def _limit_goals(
    planner: Planner, plans: Sequence[Plan], covering: Sequence[Goal], seed: int
) -> Iterator[Goal]:
    """Each kind numbers its own goals, so that none of them renames another."""
    settings = planner.settings

    def most(share: float, least: int) -> int:
        return max(int(share * len(covering)), least)

    answers = LimitPlanner(planner, covering, seeded(seed, "limits"))
    for kind, more, size in (
        ("edge", answers.pattern_edges(), most(*_EDGES)),
        ("one", answers.ones(), most(*_EDGES)),
        ("absurd", answers.absurd_values(), most(*_EDGES)),
        ("round", counter_plans(planner, plans), most(*_ROUNDS)),
        ("value", answers.listed_values(), most(_VALUES, settings.values_per_question)),
    ):
        for number, plan in enumerate(islice(more, size), 1):
            yield planner.goal(plan, f"{kind}-{number}", seeded(seed, kind, number))
    size = most(*_SCOPES) if settings.out_of_scope is None else settings.out_of_scope
    strays = islice(out_of_scope(planner, plans, seeded(seed, "scope")), size)
    for kind, endings in (
        ("scope", strays),
        ("button", presses(plans if settings.buttons else ())),
    ):
        for number, (plan, act) in enumerate(endings, 1):
            goal = planner.goal(plan, f"{kind}-{number}", seeded(seed, kind, number))
            yield evolve(goal, agenda=(*goal.agenda, act))


def _probe_acts(planner: Planner, probes: Sequence[Probe]) -> Iterator[tuple[Probe, UserAct]]:
    """Training phrases, then the others. Intents take turns, so a short run samples them all."""
    index = planner.index
    trained = []
    for intent in index.design.intents:
        shared = [u for u in intent.utterances if len(index.phrase_owners[words(u.text)]) > 1]
        shared += (u for u in intent.utterances if u.text in planner.texts)
        phrases = dict.fromkeys(
            [*shared, *chosen_phrases(intent, planner.settings.phrases_per_intent)]
        )
        trained.append(
            [
                (
                    Probe(intent=intent.id, text=u.text, source="design"),
                    phrase_act(index, intent, u),
                )
                for u in phrases
                if u.text.strip()
            ]
        )
    others: dict[str, list[tuple[Probe, UserAct]]] = {}
    for probe in probes:
        act = UserAct(kind="intent", intent=probe.intent, text=probe.text, source=probe.source)
        others.setdefault(probe.intent, []).append((probe, act))
    for groups in (trained, list(others.values())):
        yield from interleave(groups)
