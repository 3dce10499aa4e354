"""Runs, and the jobs that take them through their stages."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from attrs import frozen
from sqlalchemy import select
from werkzeug.datastructures import FileStorage

from botsim_core import BotsimError
from botsim_web import acceptances, inputs
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import ACTIVE, RUNS, Job, Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.imports import import_run
from botsim_web.jobs import TALKING, JobKind
from botsim_web.uploads import receive

route = Routes()

# Not the manifest, which holds the server's paths and the operator's settings.
DOWNLOADS = (
    *("report.html", "fixes.zip", "summary.json", "summary.md", "junit.xml", "episodes.jsonl"),
    *("design.json", "act_map.json", "ontology.json", "paraphrases.jsonl", "goals.jsonl"),
)


@frozen(kw_only=True)
class NewRun:
    # Ids of the project's uploads.
    export: str | None = None
    against: str | None = None
    utterances: str | None = None
    logs: tuple[str, ...] = ()
    # Whether to use the bot's rules and tests, and its confirmed labels.
    tests: bool = True
    confirmed: bool = True
    settings: Mapping[str, Any] | None = None


@frozen(kw_only=True)
class NewJob:
    kind: JobKind = "run"


@frozen(kw_only=True)
class Within:
    project: str | None = None


@frozen(kw_only=True)
class Listed(Within):
    origin: Literal["audit", "study", "explore", "chat"] | None = None


@frozen(kw_only=True)
class Resumption:
    rerun_cut_off: bool = False


def outdated(service: Service, runs: Sequence[RunRow]) -> set[str]:
    """Return the ids of the runs whose results do not yet follow their bot's acceptances."""
    projects = {run.project_id: run.project for run in runs if run.result}
    wanted = {id: acceptances.current(service.store, project) for id, project in projects.items()}
    found = {
        run.id
        for run in runs
        if run.result and acceptances.is_outdated(run.result, wanted[run.project_id])
    }
    if found:
        # `botsim web import` cannot tell the server of what it has changed.
        service.jobs.updates.wake()
    return found


def runs_data(service: Service, *runs: RunRow) -> list[dict[str, Any]]:
    behind = outdated(service, runs)
    return [
        columns(run)
        | {
            "project_name": run.project.name,
            "jobs": [columns(job) for job in run.jobs],
            "result": run.result and columns(run.result) | {"outdated": run.id in behind},
        }
        for run in runs
    ]


@route("GET", "/runs")
def list_runs(service: Service, query: Listed) -> Any:
    """List the runs of one project or of all, the newest first, with their jobs and results.

    Audits, studies, explorations and chats are listed only by their `origin`.
    """
    runs = select(RunRow).order_by(RunRow.created_at.desc(), RunRow.number.desc())
    runs = runs.where(RunRow.origin.in_([query.origin] if query.origin else RUNS))
    if query.project:
        runs = runs.filter_by(project_id=service.store.get(Project, query.project).id)
    return runs_data(service, *service.store.all(runs))


@route("POST", "/projects/<project>/runs", 201)
def create_run(service: Service, project: Project, body: NewRun) -> Any:
    """Make a run, by default of the newest export and with the project's settings.

    `export`, `against`, `utterances` and `logs` are ids of uploads. `settings` has the dotted keys
    of `botsim.toml` that are open to web users. With `run.migration`, `against` may be a successor.
    Nothing happens until a job is started.
    """
    store = service.store
    settings = dict(project.settings if body.settings is None else body.settings)
    service.offers.check(settings)
    logs = inputs.chosen_logs(store, project, body.logs)
    with store.lock:
        uploads = store.uploads(project.id)

        def find(kind: str, id: str | None) -> Upload:
            for upload in uploads:
                if upload.kind == kind and id in (None, upload.id):
                    return upload
            which = f" with the id {id!r:.40}" if id else ""
            raise BotsimError(f"This bot has no {kind}{which}. Upload one first.")

        export = find("export", body.export)
        migrating = settings.get("run.migration") is True
        planted = (u.id for u in uploads if u.kind == "against" and export.demo and not migrating)
        is_successor = any((u.id, u.kind) == (body.against, "successor") for u in uploads)
        other = "successor" if migrating and is_successor else "export"
        run = RunRow(
            project_id=project.id,
            export_id=export.id,
            against_id=find(other, body.against).id if body.against else next(planted, None),
            utterances_id=find("utterances", body.utterances).id if body.utterances else None,
            settings=settings,
            inputs={"logs": logs, "tests": body.tests, "confirmed": body.confirmed},
        )
        return runs_data(service, store.get(RunRow, store.add(run).id))[0]


@route("POST", "/imports", 201)
def add_import(service: Service, query: Within, file: FileStorage) -> Any:
    """Import a zipped run folder, into a project or under its bot's own name."""
    project = service.store.get(Project, query.project) if query.project else None
    with service.store.scratch_folder() as scratch:
        path = receive(file.stream, file.filename or "", scratch, service.limits)
        run = import_run(service.store, path, project=project)
    service.jobs.updates.wake()
    return runs_data(service, run)[0]


@route("GET", "/runs/<run>")
def get_run(service: Service, run: RunRow) -> Any:
    """Get a run: its last complete stage, its jobs, its result and its files."""
    files = [name for name in DOWNLOADS if service.store.run(run).has(name)]
    return runs_data(service, run)[0] | {"files": files}


@route("DELETE", "/runs/<run>", 204)
def delete_run(service: Service, run: RunRow) -> None:
    """Delete a run and its folder."""
    with service.store.lock:
        service.jobs.check_idle(run)
        service.store.remove(run)


@route("POST", "/runs/<run>/jobs", 202)
def start_job(service: Service, run: RunRow, body: NewJob) -> Any:
    """Start a job in the background: one stage, `prepare`, `fixes`, or `run` for every stage.

    `check` tells whether `run` could begin, and gives the run no number.
    """
    return columns(service.jobs.submit(run, body.kind))


@route("GET", "/jobs/<job>")
def get_job(service: Service, job: Job) -> Any:
    """Get a job's state and progress."""
    return columns(job)


@route("POST", "/jobs/<job>/cancel", 202)
def cancel_job(service: Service, job: Job) -> Any:
    """Stop a job once its open conversations have ended, and report what was played.

    A second request cuts those conversations off.
    """
    service.jobs.cancel(job)
    return columns(service.store.get(Job, job.id))


@route("POST", "/jobs/<job>/resume", 202)
def resume_job(service: Service, job: Job, body: Resumption) -> Any:
    """Go on, as a new job, with one that stopped early or whose bot could not be reached.

    With `rerun_cut_off`, the conversations that were cut off begin again, as new users. A deployed
    bot then gets some messages a second time.
    """
    run = service.store.get(RunRow, job.run_id)
    again = body.rerun_cut_off and run.cut_off
    unfinished = job.kind in TALKING and (again or (run.result and run.result.unfinished))
    if job.state in ACTIVE or (job.state == "done" and not unfinished):
        raise Conflict(f"The job is {job.state}, so there is nothing to resume.")
    return columns(service.jobs.submit(run, job.kind, rerun_cut_off=body.rerun_cut_off))
