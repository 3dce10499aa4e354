"""Conversations that a person types. Each is held by a job, which ends once nobody speaks."""

import time
from collections.abc import Mapping
from typing import Any

from attrs import frozen

from botsim_core import BotsimError, read_json
from botsim_web.api import side_runs, team_tests
from botsim_web.api.routing import Routes, Service
from botsim_web.db.tables import ACTIVE, Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.tasks import CHAT, mailbox

route = Routes()

_KEPT, _TURNS, _LETTERS = 5, 200, 2000
# A slower reply is left for `GET` to fetch, so that no request is held for long.
_WAIT_SECONDS = 10


@frozen(kw_only=True)
class NewChat:
    export: str | None = None
    language: str | None = None
    # By default the bot's. Only those of the client count.
    settings: Mapping[str, Any] | None = None


@frozen(kw_only=True)
class Message:
    text: str


@frozen(kw_only=True)
class Target:
    file: str = "chats.yaml"


@route("POST", "/projects/<project>/chats", 202)
def start_chat(service: Service, project: Project, body: NewChat) -> Any:
    """Begin a conversation with the bot, through the client that a run would use."""
    export = side_runs.export_of(service, project, body.export)
    given = project.settings if body.settings is None else body.settings
    settings = side_runs.only(project.settings, "parser.", "run.timeout")
    settings |= side_runs.only(given, "client.")
    settings |= {"run.languages": [body.language]} if body.language else {}
    # As in a run, it is the demo's copy with the planted faults that answers.
    planted = export.demo and side_runs.upload_of(service, project, "against", None)
    side_runs.drop_earlier(service, project, "chat", CHAT, _KEPT)
    uploads = {"export_id": export.id, "against_id": planted.id if planted else None}
    return side_runs.start(service, project, "chat", settings=settings, **uploads)


@route("GET", "/runs/<run>/chat")
def get_chat(service: Service, run: RunRow) -> Any:
    """Get a conversation's `turns`, and its `state`: `waiting` for the bot, `open` or `ended`."""
    side_runs.check_origin(run, "chat", "chat")
    # The job is read first: once it has ended, the file is complete.
    job, folder = service.store.get(RunRow, run.id).jobs[-1], service.store.run(run)
    chat: dict[str, Any] = {"language": None, "languages": [], "turns": []}
    data = read_json(folder.folder / CHAT) if folder.has(CHAT) else chat
    turns = data["turns"]
    state = "waiting" if not turns or folder.has(mailbox(len(turns))) else "open"
    if job.state not in ACTIVE or (turns and turns[-1]["ended"]):
        state = "ended"
    return {**data, "state": state, "job_id": job.id, "error": job.error}


@route("POST", "/runs/<run>/chat")
def say(service: Service, run: RunRow, body: Message) -> Any:
    """Send a message, and get the conversation once the bot has replied or ten seconds are over."""
    if not 0 < len(body.text.strip()) <= _LETTERS:
        raise BotsimError(f"A message has 1 to {_LETTERS:,} characters.")
    with service.store.lock:
        chat = get_chat(service, run)
        if chat["state"] == "waiting":
            raise Conflict("The bot has not replied yet, so this message was not sent.")
        if chat["state"] == "ended" or len(chat["turns"]) > _TURNS:
            raise Conflict("The conversation is over, so this was not sent. Start a new one.")
        service.store.run(run).write(mailbox(len(chat["turns"])), body.text)
    deadline = time.monotonic() + _WAIT_SECONDS
    while (chat := get_chat(service, run))["state"] == "waiting" and time.monotonic() < deadline:
        time.sleep(0.1)
    return chat


@route("POST", "/runs/<run>/chat/test", 201)
def save_chat(service: Service, run: RunRow, body: Target) -> Any:
    """Add the conversation so far to a `file` of the bot's tests, expecting the same replies."""
    turns, store = get_chat(service, run)["turns"], service.store
    if not any(turn["said"] for turn in turns):
        raise BotsimError("There is nothing to save, as the bot has answered no message yet.")
    export = store.get(Upload, run.export_id) if run.export_id else None
    return team_tests.add_test(
        service,
        run.project,
        body.file,
        export=export or side_runs.export_of(service, run.project, None),
        settings=side_runs.only(run.settings, "parser.", "run.languages"),
        added={"turns": turns},
    )
