"""Choosing the design by which a conversation is judged when it is played again."""

from contextlib import suppress
from pathlib import Path

from attrs import evolve

from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal
from botsim_core.design.index import Index
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.stages import Stages


def take_present_design(stages: Stages, goal: Goal) -> bool:
    """Hold the bot to its export as it is now, or a fix would count as a departure from the design.

    The run's own design stays if another export is under test, or the export cannot be read.
    Return False if it stays because the export has lost a part that the goal passes.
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
        if code not in export.graphs or not _has_parts(export.graphs[code].index, goal):
            return False
        stages.graphs = {**stages.graphs, code: export.graphs[code]}
    return True


def _has_parts(index: Index, goal: Goal) -> bool:
    return all(
        not name or name in parts
        for act in goal.agenda
        for name, parts in (
            (act.node, index.nodes),
            (act.question, index.questions),
            (act.intent, index.intents),
        )
    )
