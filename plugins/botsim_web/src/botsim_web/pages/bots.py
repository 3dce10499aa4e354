"""The first page: add a bot, or open one."""

from functools import partial
from typing import Any

import streamlit as st

from botsim_web.fields import PARTS
from botsim_web.pages import exploring
from botsim_web.pages.actions import action
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, refusals, show
from botsim_web.pages.run_state import label_of, reading_settings

_COLUMNS = 3
_READING = "Reading the export…"


def page(context: PageContext) -> None:
    context.heading(
        "Test a chatbot",
        "Give BotSIM your bot's export. It plays simulated users through all of it, and "
        "tells you what broke, where, and how to fix it.",
    )
    upload, demo, earlier, unknown = st.tabs(
        ["Upload an export", "Try a demo", "Import a run", "No export?"]
    )
    with upload:
        _upload(context)
    with demo:
        _demos(context)
    with earlier:
        _import(context)
    with unknown:
        exploring.new_bot(context)
    if context.projects:
        _bots(context)


def _upload(context: PageContext) -> None:
    api, parsers = (
        context.api,
        {c["name"]: c for c in context.catalog["components"] if c["kind"] == "parser"},
    )
    file = st.file_uploader("The export: a zip of its folder, or a single file")
    left, middle, right = st.columns(3)
    known = left.selectbox(
        "It is",
        ["", *context.projects],
        key="version-of",
        format_func=lambda id: (
            f'A new version of "{context.projects[id]["name"]}"' if id else "A new bot"
        ),
    )
    name = middle.text_input("Name", placeholder="From the file's name", disabled=bool(known))
    platform = right.selectbox(
        "Platform", ["", *parsers], format_func=lambda name: name or "Recognise it"
    )
    chosen = {"parser.name": platform} if platform else {}
    options = parsers[platform]["open"] if platform else []
    for column, option in zip(
        st.columns(max(len(options), 3)) if options else (), options, strict=False
    ):
        if value := column.text_input(PARTS.get(option, option), placeholder="The default").strip():
            chosen[f"parser.{option}"] = value

    def add() -> str:
        assert file is not None
        title = name.strip() or file.name.rpartition(".")[0][:100] or file.name[:100]
        project = context.projects[known] if known else api.post("/projects", name=title)
        try:
            _add_export(context, project, file, chosen)
        except Refusal:
            if not known:
                api.delete(f"/projects/{project['id']}")
            raise
        return str(project["id"])

    among, lacking = list(context.projects), file is None
    if bot := action(
        "Add the bot", add, among=among, waiting=_READING, type="primary", disabled=lacking
    ):
        context.go("review", bot=bot)


def _add_export(context: PageContext, project: Data, file: Any, parser: dict[str, str]) -> None:
    """An export that cannot be read changes nothing."""
    api, path = context.api, f"/projects/{project['id']}"
    settings = project["settings"]
    if parser:
        settings = {k: v for k, v in settings.items() if not k.startswith("parser.")} | parser
    upload = api.upload(f"{path}/uploads", file)
    try:
        context.prepare(project["id"], export=upload["id"], settings=reading_settings(settings))
    except Refusal:
        api.delete(f"/uploads/{upload['id']}")
        raise
    api.patch(path, settings=settings)


def _grid(items: list[Data]) -> list[tuple[Any, Data]]:
    rows = range(0, len(items), _COLUMNS)
    cells = [cell for _ in rows for cell in st.columns(_COLUMNS)]
    return [(cell.container(border=True), item) for cell, item in zip(cells, items, strict=False)]


def _demos(context: PageContext) -> None:
    st.caption("Each demo is a small bot with planted faults.")
    for cell, platform in _grid([p for p in context.catalog["platforms"] if p["demo"]]):
        with cell, refusals():
            show("card", platform["name"], platform["summary"])
            work = partial(_add_demo, context, name := platform["name"])
            if bot := action("Open this demo", work, name=name, waiting=_READING):
                context.go("review", bot=bot)


def _add_demo(context: PageContext, platform: str) -> str:
    id = context.api.post("/projects", demo=platform)["id"]
    context.prepare(id)
    return str(id)


def _import(context: PageContext) -> None:
    file = st.file_uploader("A zip of a run's folder, such as one from your CI server")
    project = st.selectbox(
        "File it under",
        ["", *context.projects],
        format_func=lambda id: context.projects[id]["name"] if id else "The bot's own name",
    )
    work = partial(context.api.upload, "/imports", file, project=project or None)
    among = list(context.projects)
    if run := action("Import the run", work, among=among, type="primary", disabled=file is None):
        context.go("findings", bot=run["project_id"], run=run["id"])


def _bots(context: PageContext) -> None:
    st.header("Your bots")
    runs = [run for run in context.api.get("/runs") if run["number"]]
    latest = {run["project_id"]: context.up_to_date(run) for run in _newest(runs)}
    for cell, project in _grid(list(context.projects.values())):
        id, run = project["id"], latest.get(project["id"])
        with cell, refusals():
            state = label_of(run) if run else "Not run yet"
            show("card", project["name"], f"{state} · {project['platform'] or 'no export'}")
            with st.container(horizontal=True):
                if st.button("Open", key=f"open-{id}"):
                    target = ("findings" if run["result"] else "run") if run else "review"
                    context.go(target, bot=id, run=run and run["id"])
                with st.popover("Manage", type="tertiary", key=f"manage-{id}"):
                    _manage(context, project)


def _newest(runs: list[Data]) -> list[Data]:
    return list({run["project_id"]: run for run in reversed(runs)}.values())


def _manage(context: PageContext, project: Data) -> None:
    id = project["id"]
    name = st.text_input("New name", project["name"], key=f"name-{id}")
    if st.button("Rename", key=f"rename-{id}"):
        context.api.patch(f"/projects/{id}", name=name)
        st.rerun()
    sure = st.checkbox("Delete its uploads, corrections and runs for good", key=f"sure-{id}")
    if st.button("Delete the bot", key=f"delete-{id}", disabled=not sure):
        context.api.delete(f"/projects/{id}")
        st.rerun()
