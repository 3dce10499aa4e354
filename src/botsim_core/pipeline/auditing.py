"""An audit: a run folder whose episodes are real conversations. It talks to no bot."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from attrs import evolve

from botsim_core.analyze.cases import is_test
from botsim_core.api.check import ConversationCheck, OpinionCheck, RunCheck
from botsim_core.api.design import BotDesign, Node
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.logs import LogSource, RecordingCheck
from botsim_core.api.manifest import FORMAT, Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.api.recording import Recording
from botsim_core.api.settings import Settings
from botsim_core.api.suite import SuiteCheck
from botsim_core.api.summary import Summary
from botsim_core.design.designfile import design_data
from botsim_core.design.index import Index
from botsim_core.io.records import json_line
from botsim_core.pipeline.cases import cases_of
from botsim_core.pipeline.choices import remembered
from botsim_core.pipeline.folders import check_apart, drafting, locked, replace_run, run_in
from botsim_core.pipeline.languages import named_languages
from botsim_core.pipeline.logs import LogPass
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.stage import Progress
from botsim_core.pipeline.stages import Stages
from botsim_core.pipeline.tokens import noted
from botsim_core.plugins.choosing import build_checks, context_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import clear, write_json
from botsim_core.simulate.recorded.judge import log_source
from botsim_core.text.language_codes import is_code

_JUDGING = (ConversationCheck, OpinionCheck, RunCheck, RecordingCheck, LogSource, SuiteCheck)
_UNTESTED = "no real conversation could have broken it"


def audit(
    settings: Settings,
    registry: Registry,
    source: Path | None,
    out: Path | None,
    progress: Progress | None,
    *,
    overwrite: bool,
) -> tuple[Run, Summary]:
    """Judge the conversations of `run.logs`. An earlier run stays until all of them are read."""
    if not settings.run.logs:
        raise BotsimError("Name the logs to audit: a file or a folder.")
    with open_export(source, settings, registry) if source else nullcontext() as export:
        if out:
            check_apart(Run(out), [source, *settings.run.logs])
        languages = export.stored if export else ()
        with run_in(out) as folder, locked(folder):
            with drafting(folder, languages, overwrite=overwrite, resumable=False) as draft:
                stages = Stages(draft, settings, registry, progress)
                try:
                    stages.parse(export) if export else _without_design(stages)
                    _judge(stages, design=export is not None)
                except BaseException:
                    clear(draft, "parse")
                    raise
                replace_run(folder, draft)
            stages.run = folder
            return folder, stages.report()


def _without_design(stages: Stages) -> None:
    """Start the folder with a design that has no parts, which every reader of a run can open."""
    run, settings = stages.run, stages.settings
    blank = BotDesign(name="", start="start", nodes=(Node(id="start", implicit=True),))
    context = evolve(context_of(Index(blank), settings), tests={})
    checks = build_checks(settings, stages.registry, context)
    source, paths = log_source(checks), [Path(path) for path in settings.run.logs]
    codes = named_languages(settings) or [_language_of(source, paths)]
    if len(codes) > 1 or not is_code(codes[0]):
        raise BotsimError("With no --source, --language takes one code, such as de or pt-BR.")
    name = source.mask(Recording(id="", where="", turns=()))(paths[0].resolve().name)
    run.design = evolve(blank, name=name, language=codes[0])
    created = datetime.now(UTC).isoformat(timespec="seconds")
    stored, withheld = remembered(settings, stages.registry)
    manifest = Manifest(
        format=FORMAT,
        botsim=version("botsim-core"),
        created=created,
        source="",
        platform="logs",
        settings=stored,
        withheld=withheld,
    )
    write_json(run, "manifest.json", manifest)
    write_json(run, "design.json", design_data(run.design))
    write_json(run, "ontology.json", Ontology())
    write_json(run, "lint.json", ())


def _language_of(source: LogSource, paths: Sequence[Path]) -> str:
    told = source.language_of(paths)
    return told if is_code(told) else "en"


def _judge(stages: Stages, *, design: bool) -> None:
    run, began = stages.run, time.perf_counter()
    logs = LogPass(
        stages.indexes,
        stages.settings,
        stages.registry,
        lambda done: stages.progress("audit", done, 0),
        design=design,
    )
    run.write("episodes.jsonl", map(json_line, logs.episodes()))
    # A scripted test needs a bot to talk to.
    cases = cases_of(logs.checks[logs.first])
    rules = [c if c.in_words else evolve(c, reason=_UNTESTED) for c in cases if not is_test(c.id)]
    if rules:
        write_json(run, "cases.json", rules)
    figures = evolve(logs.counter.result(), unplayed_tests=len(cases) - len(rules))
    write_json(run, "log_figures.json", figures)
    for code, checks in logs.checks.items():
        own, found = run.in_language(code), list[Finding]()
        for name, check in checks.items():
            if isinstance(check, RunCheck):
                with stages.registry.blaming("check", name):
                    found += (evolve(f, check=name) for f in check.check_run(own.episodes()))
        write_json(own, "run_findings.json", found)
        write_json(own, "unplanned.json", {})
    names = (n for n, check in logs.checks[logs.first].items() if isinstance(check, _JUDGING))
    manifest = evolve(
        run.manifest,
        audit=True,
        tokens=noted(run.manifest.tokens, stages.registry.meter),
        state="finished",
        checks=(*["conformance"] * design, "crashes", *names),
        simulation_seconds=round(time.perf_counter() - began, 3),
    )
    write_json(run, "manifest.json", manifest)
