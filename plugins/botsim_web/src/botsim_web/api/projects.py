"""Projects, with their uploads."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import asdict, frozen
from sqlalchemy import select
from werkzeug.datastructures import FileStorage

from botsim_core import BotsimError, count_utterances
from botsim_web.api.overlays import takes_parameters
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import RUNS, Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.uploads import keep, receive

route = Routes()

_NAME = 100


@frozen(kw_only=True)
class NewProject:
    name: str = ""
    # The platform whose demo to start from.
    demo: str | None = None


@frozen(kw_only=True)
class ProjectChange:
    name: str | None = None
    settings: Mapping[str, Any] | None = None


@frozen(kw_only=True)
class UploadKind:
    kind: Literal["export", "utterances", "successor"] = "export"


def _name(text: str) -> str:
    if not 0 < len(name := " ".join(text.split())) <= _NAME:
        raise BotsimError(f"Give the bot a name of 1 to {_NAME} characters.")
    return name


@route("GET", "/catalog")
def catalog(service: Service) -> Any:
    """List the platforms, the components, the open settings, the checks and the limits."""
    offers = service.offers
    return {
        "platforms": [
            {
                "name": platform.name,
                "summary": platform.summary,
                "client": platform.client,
                "demo": platform.demo is not None,
                "parameters": takes_parameters(platform),
            }
            for platform in offers.platforms.values()
        ],
        "components": list(offers.described()),
        "settings": offers.open_settings(),
        "checks": offers.checks,
        "policy_rules": list(offers.installed.get("policy rule", ())),
        "limits": asdict(service.limits),
    }


@route("GET", "/projects")
def list_projects(service: Service) -> Any:
    """List the projects, the newest first. A project is one bot, over all its versions."""
    projects = service.store.all(select(Project).order_by(Project.created_at.desc()))
    return [columns(project) for project in projects]


@route("POST", "/projects", 201)
def create_project(service: Service, body: NewProject) -> Any:
    """Make a project: an empty one, or one that holds a platform's demo."""
    demo = service.offers.demo(body.demo) if body.demo else None
    name = _name(body.name or (f"{body.demo} demo" if demo else ""))
    project = service.store.add(Project(name=name, platform=body.demo))
    if demo:
        if demo.against:
            keep(service.store, project, demo.against, "against", body.demo)
        keep(service.store, project, demo.source, "export", body.demo)
    return get_project(service, project)


@route("GET", "/projects/<project>")
def get_project(service: Service, project: Project) -> Any:
    """Get a project with its uploads, the newest first."""
    return columns(project) | {
        "uploads": [columns(row) for row in service.store.uploads(project.id)]
    }


@route("PATCH", "/projects/<project>")
def change_project(service: Service, project: Project, body: ProjectChange) -> Any:
    """Rename a project, or replace the settings that its new runs start from."""
    values: dict[str, Any] = {} if body.name is None else {"name": _name(body.name)}
    if body.settings is not None:
        service.offers.check(body.settings)
        values["settings"] = dict(body.settings)
    if values:
        service.store.change(project, **values)
    return get_project(service, service.store.get(Project, project.id))


@route("DELETE", "/projects/<project>", 204)
def delete_project(service: Service, project: Project) -> None:
    """Delete a project, with its uploads, overlay, tests, labels and runs."""
    service.jobs.end_chats(project.id)
    with service.store.lock:
        for run in service.store.all(select(RunRow).filter_by(project_id=project.id)):
            service.jobs.check_idle(run)
        service.store.remove(project)


@route("POST", "/projects/<project>/uploads", 201)
def add_upload(service: Service, project: Project, query: UploadKind, file: FileStorage) -> Any:
    """Upload an export, as a zip or a single file, or a sheet of real users' words.

    A `successor` is the export of the bot that replaces this one, and may be of any platform.
    """
    with service.store.scratch_folder() as scratch:
        path = receive(file.stream, file.filename or "", scratch, service.limits)
        if query.kind == "utterances" and not count_utterances(path):
            raise BotsimError(f"{path.name} has no row under its header.")
        return columns(keep(service.store, project, path, query.kind))


@route("DELETE", "/uploads/<upload>", 204)
def delete_upload(service: Service, upload: Upload) -> None:
    """Delete an upload that no run uses."""
    store, uses = service.store, ("export_id", "against_id", "utterances_id")
    if upload.kind == "export":
        service.jobs.end_chats(upload.project_id)
    with store.lock:
        rows = store.all(select(RunRow).filter_by(project_id=upload.project_id))
        made = [row for row in rows if upload.id in (getattr(row, use) for use in uses)]
        if any(row.origin in RUNS for row in made):
            raise Conflict(f"A run was made from {upload.name}. Delete that run first.")
        for row in rows:
            logs = (row.inputs or {}).get("logs", ())
            if row in made or any(log["id"] == upload.id for log in logs):
                service.jobs.check_idle(row)
        # The results of an audit or a study, and those that a log gave, stand without it.
        for row in made:
            store.change(row, **{use: None for use in uses if getattr(row, use) == upload.id})
        store.remove(upload)
