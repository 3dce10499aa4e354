"""Projects, with their uploads and overlays."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Literal

from attrs import asdict, field, frozen
from sqlalchemy import select
from werkzeug.datastructures import FileStorage

from botsim_core import BotsimError, Overlay, count_utterances, load_record, read_overlay
from botsim_web import acceptances
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import RUNS, Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.uploads import keep, receive

route = Routes()

_NAME = 100
# The acts that BotSIM's own policy rules answer, and how like one a misspelling of it is.
ACTS = ("request", "choice", "confirm", "retry", "request_intent", "challenge")
_MISSPELT = 0.8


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
    kind: Literal["export", "utterances"] = "export"


@frozen(kw_only=True)
class OverlayChange:
    """By the overlay's own keys. Single entries change, so two editors lose nothing."""

    # Entries for its tables. Null removes one.
    set: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    # Items for its lists. An accepted finding is removed by its id.
    add: Mapping[str, tuple[str, ...]] = field(factory=dict)
    remove: Mapping[str, tuple[str, ...]] = field(factory=dict)

    def apply(self, overlay: Overlay) -> Overlay:
        data = asdict(overlay)
        for key, entries in self.set.items():
            merged = _part(data, key, dict) | dict(entries)
            data[key] = {name: value for name, value in merged.items() if value is not None}
        for key, items in self.remove.items():
            old = _part(data, key, list | tuple)
            data[key] = [i for i in old if (i["id"] if isinstance(i, dict) else i) not in items]
        for key, items in self.add.items():
            old = _part(data, key, list | tuple)
            data[key] = [*old, *(item for item in dict.fromkeys(items) if item not in old)]
        changed = load_record(data, Overlay, "The overlay")
        for act in {*changed.acts.values()} - {*overlay.acts.values(), *ACTS}:
            # An operator's own policy rule may wait for any other name.
            if near := get_close_matches(act.lower(), ACTS, 1, _MISSPELT):
                raise BotsimError(f"There is no act {act!r:.80}. Did you mean {near[0]!r}?")
        return changed


def _part(data: dict[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(data.get(key), kind):
        known = ", ".join(name for name, value in data.items() if isinstance(value, kind))
        raise BotsimError(f"{key!r:.80} cannot be changed in that way. These can: {known}.")
    return data[key]


def _name(text: str) -> str:
    if not 0 < len(name := " ".join(text.split())) <= _NAME:
        raise BotsimError(f"Give the bot a name of 1 to {_NAME} characters.")
    return name


@route("GET", "/catalog")
def catalog(service: Service) -> Any:
    """List the platforms, the components that may and may not be chosen, and the limits."""
    platforms = [
        {"name": p.name, "summary": p.summary, "client": p.client, "demo": p.demo is not None}
        for p in service.offers.platforms.values()
    ]
    components = list(service.offers.described())
    return {"platforms": platforms, "components": components, "limits": asdict(service.limits)}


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
    query = select(Upload).filter_by(project_id=project.id).order_by(Upload.created_at.desc())
    return columns(project) | {"uploads": [columns(row) for row in service.store.all(query)]}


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
    """Upload an export, as a zip or a single file, or a sheet of real users' words."""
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


@route("GET", "/projects/<project>/overlay")
def get_overlay(service: Service, project: Project) -> Any:
    """Get a project's corrections, as `botsim.overlay.toml` holds them."""
    return asdict(read_overlay(service.store.overlay(project)))


@route("PATCH", "/projects/<project>/overlay")
def change_overlay(service: Service, project: Project, body: OverlayChange) -> Any:
    """Change entries of the overlay. Jobs that start later use them.

    `set` has entries for its tables, where null removes one. `add` and `remove` have items for its
    lists. An accepted finding is removed by its id, and the bot's runs are then reported again.
    """
    if "accepted" in body.remove:
        acceptances.adopt(service.store, project)
    overlay = service.store.edit_overlay(project, body.apply)
    service.jobs.updates.wake()
    return asdict(overlay)
