"""The checks that judge only once the last conversation has ended."""

from collections.abc import Callable, Iterable, Iterator

from attrs import evolve

from botsim_core.api.check import RunCheck, VariantCheck
from botsim_core.api.episode import Episode
from botsim_core.api.finding import Finding
from botsim_core.pipeline.variants import Variants
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import write_json
from botsim_core.simulate.runner import Runner

LATE = (RunCheck, VariantCheck)


def check_run(run: Run, simulator: Runner, variants: Variants) -> None:
    """Judge one language of a run. The findings are stored, so a report needs no plugin."""
    found = list(late_findings(run.episodes, simulator, variants))
    if found or run.has("run_findings.json"):
        write_json(run, "run_findings.json", found)


def late_findings(
    episodes: Callable[[], Iterable[Episode]], simulator: Runner, variants: Variants
) -> Iterator[Finding]:
    played = variants.played(episodes())
    for name, check in simulator.checks.items():
        told: list[Finding] = []
        with simulator.registry.blaming("check", name):
            if isinstance(check, RunCheck):
                told += check.check_run(episodes())
            if isinstance(check, VariantCheck):
                told += check.check_variants(played.get(name, ()), simulator.traits)
        yield from (evolve(finding, check=name) for finding in told)
