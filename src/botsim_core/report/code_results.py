"""Findings as a code host shows them: each at a line of a file in the team's repository."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from botsim_core.analyze.locating import Locator, is_teams
from botsim_core.api.design import BotDesign
from botsim_core.api.finding import Finding
from botsim_core.api.scope import BehaviourChange
from botsim_core.api.summary import Summary
from botsim_core.api.terms import Place
from botsim_core.design.index import Index
from botsim_core.io.archives import zip_of
from botsim_core.io.export_files import export_files
from botsim_core.report.log_text import traffic_line
from botsim_core.report.summary_text import in_languages, repeats_line, where_of
from botsim_core.runs.folder import Run
from botsim_core.text.source_lines import Words
from botsim_core.text.words import counted, printable, shorten

_TEXT = 1500


class Location(NamedTuple):
    """`path` is from the repository's root, or absolute for a file that lies outside."""

    path: str
    line: int
    # For a zipped export, `path` is the zip, and this is the place within it.
    packed: Place | None = None


class Result(NamedTuple):
    finding: Finding
    location: Location
    # With a base to compare with: whether that had the finding too.
    is_known: bool | None = None

    @property
    def is_open(self) -> bool:
        return self.finding.accepted is None and not self.is_known

    @property
    def text(self) -> str:
        """Say what is wrong and how to fix it, a line for each."""
        finding = self.finding
        shown = (
            f"in {counted(finding.count, 'conversation')}" if finding.episode else "in the export"
        )
        lines = (
            finding.message,
            f"Fix: {finding.suggestion}",
            f"Found {shown}{in_languages(finding)}, at {where_of(finding)} [{finding.id}]",
            repeats_line(finding),
            traffic_line(finding),
        )
        return "\n".join(shorten(printable(line), _TEXT) for line in lines if line)


@frozen(kw_only=True)
class CodeResults:
    """What a run or `botsim lint` found.

    Attributes:
        name: The export's path from the repository's root, which tells two bots apart.
    """

    name: str
    results: Sequence[Result]
    exit_code: int
    reasons: Sequence[str] = ()
    changes: Sequence[tuple[BehaviourChange, Location]] = ()


def run_results(run: Run, summary: Summary) -> CodeResults:
    findings = (*summary.findings, *summary.known)
    found = code_results(run.manifest.source, run.design, findings, summary.changes)
    if summary.scope and summary.scope.changed_since:
        first = len(summary.findings)
        results = [own._replace(is_known=n >= first) for n, own in enumerate(found.results)]
        found = evolve(found, results=results)
    return evolve(found, exit_code=summary.verdict.exit_code, reasons=summary.verdict.reasons)


def code_results(
    source: str | Path,
    design: BotDesign,
    findings: Sequence[Finding],
    changes: Sequence[BehaviourChange] = (),
) -> CodeResults:
    """With no `source`, as in an audit of logs alone, every finding has a file of its own."""
    given = Path(source).resolve()
    root, archive = _root(given), zip_of(given) if source else None

    def at(path: Path, line: int = 1) -> Location:
        path = Path(os.path.abspath(path))  # noqa: PTH100
        own = path.relative_to(root) if path.is_relative_to(root) else path
        return Location(own.as_posix(), line)

    with export_files(source) as files:
        locator = Locator(Index(design), files)
        whole = at(archive or files.find(locator.main_file) or given)

        def location(place: Place | None, element: str) -> Location:
            if place is None:
                return whole
            own, line = files.find(place.file, beyond=True), place.line or 1
            if (is_teams(element) or own is None) and os.path.isfile(place.file):  # noqa: PTH113
                return at(Path(place.file).resolve(), line)
            if archive:
                return whole._replace(packed=place)
            if not files.roots:
                # The export has gone since it was run.
                own = (given.parent if given.name == place.file else given) / place.file
            return at(own, line) if own else whole

        def changed(own: BehaviourChange) -> Location:
            said = (Words(line.text) for line in own.after)
            return location(locator.place(own.where, own.element, said, own.language), own.element)

        return CodeResults(
            name=at(given).path,
            results=[Result(f, location(f.place, f.element)) for f in locator.located(findings)],
            changes=[(change, changed(change)) for change in changes],
            exit_code=0,
        )


def _root(export: Path) -> Path:
    """An export may lie in a submodule, and a code host counts from the outer repository."""
    here = Path.cwd().resolve()
    roots = (
        next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)
        for start in (here, export)
    )
    return next((root for root in roots if root and export.is_relative_to(root)), here)
