"""What audits, studies, explorations and chats share. Each is a run that has no number."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import select

from botsim_core import BotsimError
from botsim_web import inputs
from botsim_web.api.routing import Routes, Service
from botsim_web.api.runs import runs_data
from botsim_web.db.tables import Project, RunRow, Upload
from botsim_web.errors import Conflict, NotFound

route = Routes()


@route("GET", "/features")
def list_features(service: Service) -> Any:
    """Tell for `tests`, `logs` and `intents` what this server lacks for them, if anything."""
    return inputs.lacking(service.offers)


def upload_of(service: Service, project: Project, kind: str, id: str | None) -> Upload | None:
    """Return the upload with that id or, with none, the newest of its kind."""
    uploads = service.store.uploads(project.id, kind=kind)
    found = next((upload for upload in uploads if id in (None, upload.id)), None)
    if id and found is None:
        raise BotsimError(f"This bot has no {kind} with the id {id!r:.40}.")
    return found


def export_of(service: Service, project: Project, id: str | None) -> Upload:
    if (export := upload_of(service, project, "export", id)) is None:
        raise BotsimError("This bot has no export. Upload one first.")
    return export


def only(settings: Mapping[str, Any], *beginnings: str) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key.startswith(beginnings)}


def start(service: Service, project: Project, origin: str, **values: Any) -> dict[str, Any]:
    """Make the run and start its one job, whose kind is its origin. A refusal leaves nothing."""
    store = service.store
    service.offers.check(values["settings"])
    with store.lock:
        store.get(Project, project.id)
        row = store.get(
            RunRow, store.add(RunRow(project_id=project.id, origin=origin, **values)).id
        )
        try:
            service.jobs.submit(row, origin)
        except BotsimError:
            store.remove(row)
            raise
    return runs_data(service, store.get(RunRow, row.id))[0]


def drop_earlier(service: Service, project: Project, origin: str, name: str, kept: int) -> None:
    """Delete the idle runs of an origin, but for the newest `kept` that have the file `name`."""
    query = select(RunRow).filter_by(project_id=project.id, origin=origin)
    with service.store.lock:
        rows = service.store.all(query.order_by(RunRow.created_at.desc()))
        whole = [row.id for row in rows if service.store.run(row).has(name)][:kept]
        for row in (row for row in rows if row.id not in whole):
            with suppress(Conflict):
                service.jobs.check_idle(row)
                service.store.remove(row)


def check_origin(run: RunRow, origin: str, noun: str) -> None:
    if run.origin != origin:
        raise NotFound(f"The run {run.id!r} is no {noun}.")
