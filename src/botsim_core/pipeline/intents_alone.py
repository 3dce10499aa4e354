"""Studying an export's intents with no run: nothing is planned, and no bot is asked."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve, frozen

from botsim_core.analyze.gates import health_gates, verdict_of
from botsim_core.analyze.tried_fixes import ranked
from botsim_core.api.intent_study import RowToConfirm
from botsim_core.api.intents import IntentHealth, UnlabelledWords
from botsim_core.api.settings import Settings
from botsim_core.api.summary import Suggestion, Verdict
from botsim_core.pipeline.fixes import check_free, write_suggestions
from botsim_core.pipeline.intents import sheet_words, study_of
from botsim_core.pipeline.logs import LogPass
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.stage import Progress
from botsim_core.pipeline.stages import Stages
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import write_json


@frozen(kw_only=True)
class IntentReport:
    """Its fields are as in `Summary`. `written` says what the folder of fixes holds.

    Attributes:
        intents: The names of all the bot's intents.
        to_confirm: The rows of `to-confirm.csv`, by language. A bot with only one has them
            under "".
    """

    bot: str
    verdict: Verdict
    intent_health: tuple[IntentHealth, ...]
    unlabelled: tuple[UnlabelledWords, ...]
    intents_not_studied: str
    suggestions: tuple[Suggestion, ...]
    written: str
    intents: tuple[str, ...]
    to_confirm: Mapping[str, tuple[RowToConfirm, ...]]


def study_alone(
    settings: Settings,
    registry: Registry,
    source: Path,
    out: Path | None,
    progress: Progress | None,
) -> IntentReport:
    if out:
        check_free(out, source)
    with open_export(source, settings, registry) as export, TemporaryDirectory() as scratch:
        run = Run(scratch)
        stages = Stages(run, settings, registry, progress)
        stages.parse(export)
        indexes, requests = stages.indexes, {}
        said = sheet_words(settings, indexes, run.manifest)
        if settings.run.logs:
            logs = LogPass(indexes, settings, registry, lambda n: stages.progress("logs", n, 0))
            logs.goals()
            requests = logs.requests
        stages.progress("intents", 0, 0)
        studies = {}
        for code, index in indexes.items():
            # With no bot to tell which labelled rows it misses, all of the dev split are added.
            own = evolve(said[code], to_add=set(said[code].probes))
            study = study_of(index, own, requests.get(code, Counter()), settings, registry)
            write_json(run.in_language(code), "intents.json", study)
            studies[code if len(indexes) > 1 else ""] = study
        health = [evolve(h, language=code) for code, own in studies.items() for h in own.health]
        suggestions = ranked(
            evolve(each, language=code) for code, own in studies.items() for each in own.suggestions
        )
        codes = list(indexes) if run.manifest.languages else [""]
        if out:
            stages.progress("fixes", 0, 0)
        return IntentReport(
            bot=export.design.name,
            verdict=verdict_of(list(health_gates(settings.gates, health)), None, ()),
            intent_health=tuple(sorted(health, key=lambda each: -each.expected_error)),
            unlabelled=tuple(
                evolve(own.unlabelled, language=code)
                for code, own in studies.items()
                if own.unlabelled
            ),
            intents_not_studied=next(iter(studies.values())).skipped,
            suggestions=suggestions,
            written=write_suggestions(run, suggestions, out, source) if out else "",
            intents=tuple(export.index.intents),
            to_confirm={code: own.rows for code, own in zip(codes, studies.values(), strict=True)},
        )
