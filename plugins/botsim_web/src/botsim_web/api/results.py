"""What a run found. All of it comes from the core's reading of the run folder, but the trends."""

from typing import Any, Literal

from attrs import asdict, field, fields, frozen
from attrs.filters import exclude
from attrs.validators import ge, le
from flask import Response, send_file
from sqlalchemy import select

import botsim_core as core
from botsim_core import BotsimError, Episode, Finding, Line, Run
from botsim_web import acceptances
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.api.runs import DOWNLOADS
from botsim_web.db.tables import Measure, Project, Result, RunRow
from botsim_web.errors import Conflict, NotFound
from botsim_web.results import MeasureName
from botsim_web.wording import reworded

route = Routes()


@frozen(kw_only=True)
class EpisodeFilter:
    id: str | None = None
    outcome: Literal["passed", "failed", "warned", "inconclusive", "error"] | None = None
    cause: str | None = None
    intent: str | None = None
    language: str | None = None
    # Words that the transcript holds, each in any line and any letter case.
    text: str = ""
    offset: int = field(default=0, validator=ge(0))
    limit: int = field(default=50, validator=[ge(1), le(500)])

    def keeps(self, episode: Episode) -> bool:
        keys = ("id", "outcome", "cause", "intent", "language")
        return all(getattr(self, key) in (None, getattr(episode, key)) for key in keys) and all(
            any(word in line.text.casefold() for line in episode.transcript)
            for word in self.text.casefold().split()
        )


@frozen(kw_only=True)
class Wording:
    for_pages: bool = False


@frozen(kw_only=True)
class Stops:
    source: str | None = None
    target: str | None = None
    via: str | None = None
    limit: int = field(default=20, validator=[ge(1), le(50)])


@frozen(kw_only=True)
class Acceptance:
    findings: tuple[str, ...]
    reason: str


@frozen(kw_only=True)
class Pair:
    before: str
    after: str


@frozen(kw_only=True)
class Trend:
    measure: MeasureName = "passed"
    split: Literal["all", "dev", "eval"] = "all"
    project: str | None = None
    by_intent: bool = False


def having(service: Service, row: RunRow, name: str, what: str) -> Run:
    if not (run := service.store.run(row)).has(name):
        raise Conflict(f"This run has no {what} yet.")
    return run


def _reported(service: Service, row: RunRow) -> Run:
    return having(service, row, "summary.json", "results")


def findings_data(findings: tuple[Finding, ...], *, located: bool = True) -> list[dict[str, Any]]:
    """Return them as `summary.json` holds them, and if `located` with a place that people read."""
    public = exclude("explains", "also", "known_as", "trace", "seconds")
    return [
        {"id": finding.id, **asdict(finding, filter=public)}
        | ({"location": core.where_of(finding)} if located else {})
        for finding in findings
    ]


@route("GET", "/runs/<run>/summary")
def get_summary(service: Service, run: RunRow, query: Wording) -> Any:
    """Get the verdict, findings, suggestions, coverage and metrics.

    With `for_pages`, its advice names the pages' fields in place of flags and settings.
    """
    summary = core.read_summary(_reported(service, run))
    summary = reworded(summary) if query.for_pages else summary
    lists = {"findings": summary.findings, "known": summary.known}
    return asdict(summary) | {
        name: findings_data(own, located=query.for_pages) for name, own in lists.items()
    }


@route("GET", "/runs/<run>/episodes")
def list_episodes(service: Service, run: RunRow, query: EpisodeFilter) -> Any:
    """Get a page of the conversations that match, and how many do. It works during a run."""
    page, total = [], 0
    for episode in filter(query.keeps, service.store.run(run).episodes()):
        if 0 <= total - query.offset < query.limit:
            page.append(asdict(episode, filter=exclude(fields(Line).seconds)))
        total += 1
    return {"total": total, "episodes": page}


@route("GET", "/runs/<run>/paths")
def list_paths(service: Service, run: RunRow, query: Stops) -> Any:
    """List the shortest ways through the design, by default from the start to an end."""
    return core.find_paths(having(service, run, "design.json", "design").design, **asdict(query))


@route("POST", "/runs/<run>/accept", 202)
def accept(service: Service, run: RunRow, body: Acceptance) -> Any:
    """Accept findings in the project's overlay, and start the job that reports the run again.

    The project's other runs follow by themselves.
    """
    if not body.findings or not body.reason.strip():
        raise BotsimError("Name the findings to accept, and say why they may stand.")
    summary = core.read_summary(_reported(service, run))
    with service.store.lock:
        service.jobs.check_idle(run)
        acceptances.adopt(service.store, run.project)
        service.store.edit_overlay(
            run.project, lambda old: core.accept_findings(old, summary, body.findings, body.reason)
        )
        service.jobs.updates.wake()
        return columns(service.jobs.submit(run, "report"))


@route("GET", "/runs/<run>/files/<name>")
def download(service: Service, run: RunRow, name: str) -> Response:
    """Download one of a run's `files`, such as `report.html` or `fixes.zip`."""
    folder = service.store.run(run)
    if name not in DOWNLOADS or not folder.has(name):
        raise NotFound(f"This run has no file {name!r:.80} to download.")
    return send_file(folder.folder / name, as_attachment=True)


@route("GET", "/comparison")
def compare(service: Service, query: Pair) -> Any:
    """Compare two runs: the findings that came and went, and each rate with its test."""
    rows = (service.store.get(RunRow, id) for id in (query.before, query.after))
    comparison = core.compare_runs(*(_reported(service, row) for row in rows))
    groups = ("new", "mended", "unchanged", "untried", "occasional")
    return asdict(comparison) | {name: findings_data(getattr(comparison, name)) for name in groups}


@route("GET", "/trends")
def list_trends(service: Service, query: Trend) -> Any:
    """Get one rate for every run, the oldest first: for whole bots, or for each intent."""
    rows = (
        select(Measure, RunRow.number, RunRow.created_at, Project, Result)
        .join(Result, Result.run_id == Measure.run_id)
        .join(RunRow, RunRow.id == Result.run_id)
        .join(Project, Project.id == RunRow.project_id)
        .where(Measure.name == query.measure, Measure.split == query.split)
        .where(Measure.intent.is_not(None) if query.by_intent else Measure.intent.is_(None))
        .order_by(RunRow.created_at, RunRow.number, Measure.intent)
    )
    if query.project:
        rows = rows.where(Project.id == service.store.get(Project, query.project).id)
    with service.store.begin() as db:
        return [
            {
                **{key: getattr(measure, key) for key in ("run_id", "intent", "count", "total")},
                "number": number,
                "created_at": created.isoformat(),
                "project_id": project.id,
                "project_name": project.name,
                "platform": result.platform,
                "unfinished": result.unfinished,
            }
            for measure, number, created, project, result in db.execute(rows)
        ]
