"""Studies of a bot's intents, and the labels that people confirm."""

from itertools import zip_longest
from typing import Any

from attrs import field, frozen
from attrs.validators import ge, le, max_len
from sqlalchemy import delete

from botsim_core import BotsimError, read_json
from botsim_web import inputs, labels
from botsim_web.api import side_runs
from botsim_web.api.routing import Routes, Service, columns
from botsim_web.db.tables import Label, Project, RunRow, now
from botsim_web.errors import Conflict
from botsim_web.tasks import STUDY

route = Routes()

_MOST_LABELS = 20_000


@frozen(kw_only=True)
class NewStudy:
    export: str | None = None
    utterances: str | None = None
    logs: tuple[str, ...] = ()


@frozen(kw_only=True)
class Page:
    offset: int = field(default=0, validator=ge(0))
    limit: int = field(default=50, validator=[ge(1), le(500)])


@frozen(kw_only=True)
class Words:
    text: str = field(validator=max_len(5000))
    language: str = field(default="", validator=max_len(35))


@frozen(kw_only=True)
class Confirmed(Words):
    # One of the bot's, `new: NAME`, `(none)` for no request, or "" if the guess is just wrong.
    intent: str = field(validator=max_len(300))
    guess: str = field(default="", validator=max_len(300))


@frozen(kw_only=True)
class LabelChange:
    set: tuple[Confirmed, ...] = ()
    remove: tuple[Words, ...] = ()


@route("POST", "/projects/<project>/studies", 202)
def start_study(service: Service, project: Project, body: NewStudy) -> Any:
    """Estimate each intent's errors, and sort the unlabelled words of a sheet and of logs.

    It uses the confirmed labels. The study before it is kept until the next one begins.
    """
    inputs.require(service.offers, "intents")
    export = side_runs.export_of(service, project, body.export)
    sheet = body.utterances and side_runs.upload_of(service, project, "utterances", body.utterances)
    logs = inputs.chosen_logs(service.store, project, body.logs)
    side_runs.drop_earlier(service, project, "study", STUDY, 1)
    return side_runs.start(
        service,
        project,
        "study",
        export_id=export.id,
        utterances_id=sheet.id if sheet else None,
        settings=side_runs.only(project.settings, "parser.", "embedder.", "goals.eval_share"),
        inputs={"logs": logs, "confirmed": True},
    )


def _study(service: Service, run: RunRow) -> dict[str, Any]:
    side_runs.check_origin(run, "study", "study of intents")
    if not (folder := service.store.run(run)).has(STUDY):
        raise Conflict("This study has no results yet.")
    return dict(read_json(folder.folder / STUDY))


@route("GET", "/runs/<run>/study")
def get_study(service: Service, run: RunRow) -> Any:
    """Get the `intent_health`, the sorted `unlabelled` words and the `suggestions`."""
    return {k: v for k, v in _study(service, run).items() if k not in ("to_confirm", "written")}


@route("GET", "/runs/<run>/guesses")
def list_guesses(service: Service, run: RunRow, query: Page) -> Any:
    """Get a page of the messages that have no label yet, those that teach the most first."""
    languages = _study(service, run)["to_confirm"]
    known = {label.key for label in labels.labels_of(service.store, run.project_id)}
    rows = [
        {key: row[key] for key in ("text", "guess", "others", "count")} | {"language": code}
        for level in zip_longest(*languages.values())
        for code, row in zip(languages, level, strict=True)
        if row and not (row["intent"] or row["rejected"])
        if labels.key_of(row["text"], code) not in known
    ]
    return {"total": len(rows), "guesses": rows[query.offset : query.offset + query.limit]}


@route("GET", "/projects/<project>/labels")
def list_labels(service: Service, project: Project) -> Any:
    """List the confirmed labels, the newest first."""
    return [columns(label) for label in labels.labels_of(service.store, project.id)]


@route("PATCH", "/projects/<project>/labels", 204)
def change_labels(service: Service, project: Project, body: LabelChange) -> None:
    """`set` or `remove` single labels. Later runs and studies use them, over those of any sheet."""
    rows = {}
    for item in body.set:
        text, intent = " ".join(item.text.split()), " ".join(item.intent.split())
        if not text or intent == labels.NEW_INTENT.strip():
            raise BotsimError("A label needs the user's words, and a new intent needs a name.")
        key = labels.key_of(text, item.language)
        values = {"text": text, "language": item.language, "intent": intent, "guess": item.guess}
        rows[key] = Label(project_id=project.id, key=key, created_at=now(), **values)
    gone = {labels.key_of(item.text, item.language) for item in body.remove}
    with service.store.lock:
        service.store.get(Project, project.id)
        known = {label.key for label in labels.labels_of(service.store, project.id)}
        if len((known - gone) | rows.keys()) > _MOST_LABELS:
            raise Conflict(f"A bot may have {_MOST_LABELS:,} confirmed labels.")
        with service.store.begin() as db:
            replaced = Label.key.in_(known & (gone | rows.keys()))
            db.execute(delete(Label).where(Label.project_id == project.id, replaced))
            db.add_all(rows.values())
