"""Choosing the design by which a conversation is judged when it is played again."""

from contextlib import suppress
from pathlib import Path

from attrs import evolve

from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal, UserAct
from botsim_core.design.index import Index
from botsim_core.generate.ontology import build_ontology
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.stages import Stages
from botsim_core.text.words import normalise, words


def take_present_design(stages: Stages, goal: Goal) -> bool:
    """Hold the bot to its export as it is now, or a fix would count as a departure from the design.

    The run's own design stays if another export is under test, or the export cannot be read.
    Return False if it stays because the export has lost something that the goal needs.
    """
    manifest, settings = stages.run.manifest, stages.settings
    if manifest.against or manifest.migration:
        return True
    code = goal.language or stages.run.languages[0]
    settings = evolve(settings, parser=evolve(settings.parser, name=manifest.platform))
    with (
        suppress(BotsimError),
        open_export(Path(manifest.source), settings, stages.registry) as export,
    ):
        graph = export.graphs.get(code)
        before = stages.indexes[code]
        if graph is None or not all(_still_fits(a, before, graph.index) for a in goal.agenda):
            return False
        if graph.index.design != before.design:
            stages.ontologies[code] = build_ontology(graph.index, settings.run.seed)
        stages.graphs = {**stages.graphs, code: graph}
    return True


def _still_fits(act: UserAct, before: Index, now: Index) -> bool:
    """Tell whether the export still has the act's parts, and the phrase or value that it says."""
    named = ((act.node, now.nodes), (act.question, now.questions), (act.intent, now.intents))
    if any(name and name not in parts for name, parts in named):
        return False
    return _grounds(act, before) <= _grounds(act, now)


def _grounds(act: UserAct, index: Index) -> set[tuple[str, str]]:
    """Return the intents and the entities that list what the act says."""
    found = {("intent", name) for name in index.phrase_owners.get(words(act.text), ())}
    for answer in act.answers:
        for entity in index.entities:
            own = index.vocabulary(entity)
            if normalise(answer.text) in own.meanings or own.matches_whole(answer.text):
                found.add((entity, answer.text))
    return found
