"""Reading a team's rules and tests as a run would, and playing none of them."""

from pathlib import Path

from attrs import frozen

from botsim_core.api.design import BotDesign, Node
from botsim_core.api.settings import Settings
from botsim_core.api.suite import Case, SuiteCheck
from botsim_core.design.index import Index
from botsim_core.pipeline.cases import cases_of
from botsim_core.pipeline.logs import audit_checks
from botsim_core.pipeline.parsing import open_export
from botsim_core.plugins.choosing import build_checks, context_of
from botsim_core.plugins.registry import Registry


@frozen(kw_only=True)
class FoundTests:
    """The rules and tests of `run.tests`, and the files that they need."""

    cases: tuple[Case, ...]
    files: frozenset[Path]


def read_tests(settings: Settings, registry: Registry, source: Path | None) -> FoundTests:
    if source is None:
        blank = BotDesign(name="", start="start", nodes=(Node(id="start", implicit=True),))
        checks = audit_checks(settings, registry, context_of(Index(blank), settings), design=False)
    else:
        with open_export(source, settings, registry) as export:
            checks = build_checks(settings, registry, context_of(export.index, settings))
    suites = (check for check in checks.values() if isinstance(check, SuiteCheck))
    files = frozenset(file.resolve() for suite in suites for file in suite.files())
    return FoundTests(cases=tuple(cases_of(checks)), files=files)
