"""Logs of real conversations, and their audits. A log itself is never given out again."""

from typing import Any

from attrs import frozen
from werkzeug.datastructures import FileStorage

from botsim_core import BotsimError
from botsim_web import inputs
from botsim_web.api import side_runs
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import Project
from botsim_web.uploads import keep, receive_log

route = Routes()

_NAMES = 500


@frozen(kw_only=True)
class Speakers:
    # What a sheet calls the two sides, if those names are unusual. Commas part several.
    users: str = ""
    bots: str = ""


@frozen(kw_only=True)
class NewAudit:
    logs: tuple[str, ...]
    # The export that was live when the logs were written. With none, no design judges them.
    export: str | None = None
    tests: bool = True
    language: str | None = None


@route("POST", "/projects/<project>/logs", 201)
def add_log(service: Service, project: Project, query: Speakers, file: FileStorage) -> Any:
    """Upload a log, which may be gzipped, or a zip of several."""
    inputs.require(service.offers, "logs")
    if len(query.users + query.bots) > _NAMES:
        raise BotsimError(f"The speakers' names may have {_NAMES} characters in all.")
    speakers = {
        side: [name.strip() for name in names.split(",") if name.strip()]
        for side, names in (("users", query.users), ("bots", query.bots))
    }
    with service.store.scratch_folder() as scratch:
        path = receive_log(file.stream, file.filename or "", scratch, service.limits)
        return columns(keep(service.store, project, path, "logs", speakers=speakers))


@route("POST", "/projects/<project>/audits", 202)
def start_audit(service: Service, project: Project, body: NewAudit) -> Any:
    """Judge `logs` by the checks, by the bot's rules and, with an `export`, by its design.

    The audit is a run with no number, and has a summary, conversations and a report as any other.
    """
    inputs.require(service.offers, "logs")
    if not body.logs:
        raise BotsimError("Choose the logs to audit.")
    export = body.export and side_runs.export_of(service, project, body.export)
    settings = side_runs.only(project.settings, "checks.", "judge.", "nlu.", "run.trace")
    settings |= side_runs.only(project.settings, "parser.") if export else {}
    settings |= {"run.languages": [body.language]} if body.language else {}
    return side_runs.start(
        service,
        project,
        "audit",
        export_id=export.id if export else None,
        settings=settings,
        inputs={"logs": inputs.chosen_logs(service.store, project, body.logs), "tests": body.tests},
    )
