"""The first page: add a bot, or open one."""

from typing import Any

import streamlit as st

from botsim_web.pages.client import Refusal
from botsim_web.pages.desk import Desk, label_of
from botsim_web.pages.look import Data, refusals, show

_COLUMNS = 3


def page(desk: Desk) -> None:
    desk.heading(
        "Test a chatbot",
        "Give BotSIM your bot's export. It plays simulated users through the whole design, and "
        "tells you what broke, where, and how to mend it.",
    )
    upload, demo, earlier = st.tabs(["Upload an export", "Try a demo", "Import a run"])
    with upload:
        _upload(desk)
    with demo:
        _demos(desk)
    with earlier:
        _import(desk)
    if desk.projects:
        _bots(desk)


def _upload(desk: Desk) -> None:
    api, parsers = (
        desk.api,
        {c["name"]: c for c in desk.catalog["components"] if c["kind"] == "parser"},
    )
    file = st.file_uploader("The export: a zip of its folder, or a single file")
    left, middle, right = st.columns(3)
    known = left.selectbox(
        "It is",
        ["", *desk.projects],
        format_func=lambda id: (
            f"A new version of {desk.projects[id]['name']}" if id else "A new bot"
        ),
    )
    name = middle.text_input("Name", placeholder="From the file's name", disabled=bool(known))
    platform = right.selectbox(
        "Platform", ["", *parsers], format_func=lambda name: name or "Recognise it"
    )
    chosen = {"parser.name": platform} if platform else {}
    options = parsers[platform]["open"] if platform else []
    for column, option in zip(st.columns(max(len(options), 3)), options, strict=False):
        if value := column.text_input(f"parser.{option}", placeholder="The default").strip():
            chosen[f"parser.{option}"] = value
    if not st.button("Add the bot", type="primary", disabled=file is None) or file is None:
        return
    with refusals():
        with st.spinner("Reading the export…"):
            name = name.strip() or file.name.rpartition(".")[0][:100] or file.name[:100]
            project = desk.projects[known] if known else api.post("/projects", name=name)
            try:
                _add_export(desk, project, file, chosen)
            except Refusal:
                if not known:
                    api.delete(f"/projects/{project['id']}")
                raise
        desk.go("review", bot=project["id"])


def _add_export(desk: Desk, project: Data, file: Any, parser: dict[str, str]) -> None:
    """An export that cannot be read changes nothing."""
    api, path = desk.api, f"/projects/{project['id']}"
    settings = project["settings"]
    if parser:
        settings = {k: v for k, v in settings.items() if not k.startswith("parser.")} | parser
    upload = api.upload(f"{path}/uploads", file)
    try:
        desk.prepare(project["id"], export=upload["id"], settings=settings)
    except Refusal:
        api.delete(f"/uploads/{upload['id']}")
        raise
    api.patch(path, settings=settings)


def _grid(items: list[Data]) -> list[tuple[Any, Data]]:
    rows = range(0, len(items), _COLUMNS)
    cells = [cell for _ in rows for cell in st.columns(_COLUMNS)]
    return [(cell.container(border=True), item) for cell, item in zip(cells, items, strict=False)]


def _demos(desk: Desk) -> None:
    st.caption("Each demo is a small bot with planted faults.")
    for cell, platform in _grid([p for p in desk.catalog["platforms"] if p["demo"]]):
        with cell, refusals():
            show("card", platform["name"], platform["summary"])
            if st.button("Open this demo", key=f"demo-{platform['name']}"):
                with st.spinner("Reading the export…"):
                    project = desk.api.post("/projects", demo=platform["name"])
                    desk.prepare(project["id"])
                desk.go("review", bot=project["id"])


def _import(desk: Desk) -> None:
    file = st.file_uploader("A zip of a folder that `botsim run` wrote")
    project = st.selectbox(
        "File it under",
        ["", *desk.projects],
        format_func=lambda id: desk.projects[id]["name"] if id else "The bot's own name",
    )
    if st.button("Import the run", type="primary", disabled=file is None):
        with refusals():
            run = desk.api.upload("/imports", file, project=project or None)
            desk.go("findings", bot=run["project_id"], run=run["id"])


def _bots(desk: Desk) -> None:
    st.header("Your bots")
    runs = [run for run in desk.api.get("/runs") if run["number"]]
    latest = {run["project_id"]: run for run in reversed(runs)}
    for cell, project in _grid(list(desk.projects.values())):
        id, run = project["id"], latest.get(project["id"])
        with cell, refusals():
            state = label_of(run) if run else "Not run yet"
            show("card", project["name"], f"{state} · {project['platform'] or 'no export'}")
            with st.container(horizontal=True):
                if st.button("Open", key=f"open-{id}"):
                    target = ("findings" if run["result"] else "run") if run else "review"
                    desk.go(target, bot=id, run=run and run["id"])
                with st.popover("Manage", type="tertiary"):
                    _manage(desk, project)


def _manage(desk: Desk, project: Data) -> None:
    id = project["id"]
    name = st.text_input("New name", project["name"], key=f"name-{id}")
    if st.button("Rename", key=f"rename-{id}"):
        desk.api.patch(f"/projects/{id}", name=name)
        st.rerun()
    sure = st.checkbox("Delete its uploads, corrections and runs for good", key=f"sure-{id}")
    if st.button("Delete the bot", key=f"delete-{id}", disabled=not sure):
        desk.api.delete(f"/projects/{id}")
        st.rerun()
