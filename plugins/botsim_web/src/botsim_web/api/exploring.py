"""Learning the design of a bot that has no export, through a client that the operator offers."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import asdict, field, frozen
from attrs.validators import ge, le, max_len
from flask import Response, send_file

import botsim_core as core
from botsim_core import BotsimError, Finding, Run, load_record, read_json
from botsim_web import inputs
from botsim_web.api import side_runs
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import Project, RunRow
from botsim_web.errors import Conflict, NotFound
from botsim_web.tasks import EXPLORED, learnt_folder
from botsim_web.uploads import keep, plain_name

route = Routes()

PLATFORM = "design"
_BUDGET, _MOST_MESSAGES, _OPENINGS, _LETTERS = 10_000, 100_000, 500, 500
_FILES = ("design.json", "map.md")


@frozen(kw_only=True)
class Further:
    # The words with which users begin, and the most messages to send in all.
    say: tuple[str, ...] = field(default=(), validator=max_len(_OPENINGS))
    budget: int = field(default=_BUDGET, validator=[ge(1), le(_MOST_MESSAGES)])


@frozen(kw_only=True)
class NewExploration(Further):
    # They must name an offered client, as `client.name`.
    settings: Mapping[str, Any]
    logs: tuple[str, ...] = ()
    language: str = field(default="en", validator=max_len(35))


def _openings(*texts: str) -> list[str]:
    found = list(dict.fromkeys(" ".join(text.split()) for text in texts if text.strip()))
    if len(found) > _OPENINGS or any(len(text) > _LETTERS for text in found):
        raise BotsimError(f"Give up to {_OPENINGS} openings, of up to {_LETTERS} characters each.")
    return found


def _check_platform(project: Project) -> None:
    if project.platform not in (None, PLATFORM):
        raise Conflict("This bot has an export, which tests far more. Explore it as a new bot.")


@route("POST", "/projects/<project>/explorations", 202)
def start_exploration(service: Service, project: Project, body: NewExploration) -> Any:
    """Talk to a bot to learn its design. A live bot will act on what it is told."""
    _check_platform(project)
    if "client.name" not in body.settings:
        raise BotsimError("Exploring needs a client that the server's operator has offered.")
    keys = ("client.", "checks.", "run.seed", "run.concurrency", "run.timeout")
    options = {
        "name": plain_name(project.name),
        "say": _openings(*body.say),
        "budget": body.budget,
        "language": body.language,
        "logs": inputs.chosen_logs(service.store, project, body.logs),
    }
    settings = side_runs.only(body.settings, *keys)
    return side_runs.start(service, project, "explore", settings=settings, inputs=options)


def _learnt(service: Service, run: RunRow) -> Path:
    side_runs.check_origin(run, "explore", "exploration")
    return learnt_folder(service.store.folder(run), (run.inputs or {})["name"])


@route("POST", "/runs/<run>/exploration", 202)
def explore_further(service: Service, run: RunRow, body: Further) -> Any:
    """Go on exploring, with more openings or a higher budget, which counts all messages so far."""
    _learnt(service, run)
    store = service.store
    with store.lock:
        service.jobs.check_idle(run)
        old = store.get(RunRow, run.id).inputs or {}
        say = _openings(*old["say"], *body.say)
        store.change(run, inputs=old | {"say": say, "budget": body.budget})
        return columns(service.jobs.submit(store.get(RunRow, run.id), "explore"))


@route("GET", "/runs/<run>/exploration")
def get_exploration(service: Service, run: RunRow) -> Any:
    """Get what was learnt: the `nodes` with their ways, what is left `open`, and the `findings`.

    With no design, `nodes` is null. `in_use` tells that it is the bot's newest export.
    """
    learnt, told = Run(_learnt(service, run)), service.store.folder(run) / EXPLORED
    design = learnt.design if learnt.has("design.json") else None
    found = read_json(learnt.folder / "findings.json") if learnt.has("findings.json") else []
    findings = load_record(found, tuple[Finding, ...], "The findings")
    ending = {"messages": None, "conversations": None, "problem": ""}
    return (read_json(told) if told.exists() else ending) | {
        "nodes": design and [asdict(node) for node in core.outline_of(design)],
        "tentative": bool(design and design.tentative),
        "open": [
            {"message": warning.message, "where": warning.place.element}
            for warning in (design.warnings if design else ())
        ],
        "findings": [{"id": finding.id, **asdict(finding)} for finding in findings],
        "in_use": bool(design) and _is_in_use(service, run.project, learnt.folder / "design.json"),
    }


def _is_in_use(service: Service, project: Project, design: Path) -> bool:
    export = side_runs.upload_of(service, project, "export", None)
    path = export and service.store.file(export)
    return bool(path and path.is_file() and path.read_bytes() == design.read_bytes())


@route("GET", "/runs/<run>/exploration/<name>")
def download_learnt(service: Service, run: RunRow, name: str) -> Response:
    """Download `design.json`, which may be edited and uploaded as an export, or `map.md`."""
    if name not in _FILES or not (path := _learnt(service, run) / name).exists():
        raise NotFound(f"This exploration has no file {name!r:.80} to download.")
    return send_file(path, as_attachment=True)


@route("POST", "/runs/<run>/exploration/use", 201)
def use_design(service: Service, run: RunRow) -> Any:
    """Make the learnt design the bot's newest export, and the explored client that of its runs."""
    store, design = service.store, _learnt(service, run) / "design.json"
    with store.lock, store.scratch_folder() as scratch:
        service.jobs.check_idle(run)
        _check_platform(project := store.get(Project, run.project_id))
        if not design.exists():
            raise Conflict("This exploration has learnt no design.")
        if _is_in_use(service, project, design):
            export = side_runs.export_of(service, project, None)
        else:
            copy = Path(shutil.copyfile(design, scratch / "learnt-design.json"))
            export = keep(store, project, copy, "export")
        others = {k: v for k, v in project.settings.items() if not k.startswith("client.")}
        settings = others | side_runs.only(run.settings, "client.")
        store.change(project, platform=PLATFORM, settings=settings)
    return columns(export)
