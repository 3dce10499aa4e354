"""All that a migration is to show, from the old design and, if it is at hand, the new one."""

from collections.abc import Iterator, Mapping

from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal
from botsim_core.api.ontology import Ontology
from botsim_core.api.settings import GoalSettings
from botsim_core.api.suite import Case
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.generate.interleaving import interleave
from botsim_core.generate.migration.goals import TaskGoals
from botsim_core.generate.migration.task import OldTask
from botsim_core.generate.migration.walk import FoundTask, Walk
from botsim_core.generate.migration.ways import messages_at, wordings
from botsim_core.generate.ontology import build_ontology
from botsim_core.generate.plans import Planner
from botsim_core.text.likeness import Likeness, Stems
from botsim_core.text.words import quote

# Two tasks that share less than this of all their words have nothing to do with each other.
_RELATED = 0.1
_PHRASES = 20


def plan_migration(
    old: Index, ontology: Ontology, settings: GoalSettings, new: Index | None
) -> tuple[list[Goal], tuple[Case, ...]]:
    """The tasks take turns among the goals, so that a short run has each of them."""
    if old.design.loose:
        raise BotsimError(
            f"The design of {quote(old.design.name)} does not give the order of its questions, so "
            "it cannot say what a new bot must keep. Give the platform's own export."
        )
    walk = Walk(Planner(Graph(old), ontology, settings))
    likeness = Likeness(wordings(old.messages.values()), old.language)
    openings = _new_openings(walk, new, settings) if new else {}
    tasks = [OldTask(walk, own, likeness, openings.get(n, "")) for n, own in walk.tasks.items()]
    goals = list(interleave([list(TaskGoals(task).goals()) for task in tasks]))
    if not goals:
        raise BotsimError(
            f"There is nothing to test in {quote(old.design.name)}: BotSIM found no task that it "
            "can follow to its end."
        )
    cases = (case for task in tasks for case in task.cases.values())
    return goals, (*cases, *_unplanned(walk, goals))


def _unplanned(walk: Walk, goals: list[Goal]) -> Iterator[Case]:
    """Yield the tasks that a user of the old bot could come to, and that no goal plays."""
    index, search = walk.index, walk.planner.search
    covered = {element for goal in goals if goal.task for element in goal.task.covers}
    stops = {goal.task.rule.text for goal in goals if goal.task and goal.task.rule}
    for intent in index.design.intents:
        point = search.best.get(intent.element)
        if point is None or intent.element in covered or intent.id in walk.requests:
            continue
        said = {utterance.text for utterance in intent.utterances}
        before = point.parent or point
        is_answer = (
            walk.yes_no.is_reply(intent.id)
            or before.state.question is not None
            or (walk.is_closing(before) and intent.literal)
        )
        if not is_answer and not stops & said and point.path.said:
            why = "the old bot takes it only after another task, or after a failure"
            yield Case(id=f"task:{intent.id}", name=intent.id, where=str(intent.place), reason=why)
    for node in index.design.nodes:
        if node.subagent and not node.implicit:
            why = "a model drives it in the old bot, so its export promises no outcome"
            where = str(index.place(Kind.NODE.of(node.id)))
            yield Case(id=f"task:{node.id}", name=node.id, where=where, reason=why)


def _new_openings(old: Walk, new: Index, settings: GoalSettings) -> dict[str, str]:
    """Pair the tasks of both exports, the most alike first, and return the new one's requests.

    A stand-in may miss every old phrase for a task that the new export has. This tells that from a
    task that is gone.
    """
    if new.design.loose:
        return {}
    walk = Walk(Planner(Graph(new), build_ontology(new, 0), settings))
    ours, theirs = _words(old), _words(walk)
    likeness = Likeness(ours.values(), old.index.language)
    stems: Mapping[str, Stems] = {t: likeness.stems(t) for t in (*ours.values(), *theirs.values())}
    pairs = (
        (likeness.of_stems(stems[one], stems[other]), name, rival)
        for name, one in ours.items()
        for rival, other in theirs.items()
    )
    result: dict[str, str] = {}
    taken: set[str] = set()
    for score, name, rival in sorted(pairs, reverse=True):
        if score >= _RELATED and name not in result and rival not in taken:
            result[name] = _request(walk.tasks[rival])
            taken.add(rival)
    # A search of documents may have taken over any task that was only an answer.
    for search in _searches(walk)[:1]:
        for name, task in old.tasks.items():
            if not old.is_greeting(name) and all(end is task.request for end in task.ends):
                result.setdefault(name, _request(search))
    return result


def _request(task: FoundTask) -> str:
    acts = task.request.move.acts if task.request and task.request.move else ()
    return acts[0].text if acts else task.name


def _searches(new: Walk) -> list[FoundTask]:
    """Return the requests that the platform itself takes, and that only a call answers."""
    design = new.index.design
    own = {route.intent for route in design.transitions if not route.implicit}
    return [
        task
        for name, task in new.tasks.items()
        if design.prompted and name not in own and task.request and task.request.path.call_may_speak
    ]


def _words(walk: Walk) -> dict[str, str]:
    """Return each task's name, phrases and messages as one text."""
    result = {}
    for name, task in walk.tasks.items():
        intent, depth = walk.index.intents.get(name), task.request.depth if task.request else 0
        phrases = (utterance.text for utterance in intent.utterances[:_PHRASES]) if intent else ()
        turns = (point for end in task.ends for point in end.trail()[depth:])
        result[name] = " ".join((name, *phrases, *wordings(messages_at(turns))))
    return result
