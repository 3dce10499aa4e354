"""The page Test data. It begins with what keeps parts of the bot untested."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from botsim_web.pages import answers, mocks
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.corrections import Corrections
from botsim_web.pages.look import Data, counted, note, refusals, scroll_to, show
from botsim_web.pages.run_state import is_of_whole_bot

VALUES, CUSTOMERS, REPLIES = "Values", "Customers", "Mock replies"
_SHOWN = 3


def page(context: PageContext) -> None:
    context.heading(
        "Test data",
        "BotSIM makes up what users say and what your own systems reply. Give it real values only "
        "where made-up ones cannot get through.",
    )
    editor = Corrections(context)
    blockers: list[Data] = []
    with st.container(), refusals():
        source, blockers = _blockers(editor)
        with st.container(border=bool(blockers)):
            _needs(editor, source, blockers)
    slots = [blocker["name"] for blocker in blockers if blocker["kind"] == "slot"]
    calls = {blocker["name"]: blocker["slots"] for blocker in blockers if blocker["kind"] == "call"}
    views: dict[str, Callable[[Corrections], None]] = {
        VALUES: answers.values,
        CUSTOMERS: partial(answers.customers, needed=slots),
        REPLIES: partial(mocks.replies, wanted=calls),
    }
    platforms = {platform["name"]: platform for platform in context.catalog["platforms"]}
    if (
        platforms.get(context.project["platform"], {}).get("parameters")
        or editor.overlay["parameters"]
    ):
        views["Session parameters"] = mocks.parameters
    tabs = st.tabs(list(views), key=editor.choice("tab", list(views)), on_change="rerun")
    if st.session_state.pop("opened", False):
        scroll_to("stTabs")
    for tab, view in zip(tabs, views.values(), strict=True):
        with tab, refusals():
            view(editor)


def _blockers(editor: Corrections) -> tuple[str, list[Data]]:
    """Only a run can tell that the bot knew none of the made-up values, so that comes first."""
    context = editor.context
    played = (r for r in context.runs if r["result"] and r["export_id"] == editor.export)
    # What a run left out was not blocked by anything.
    whole = (r for r in played if not r["result"]["left_out"] and not r["result"]["unfinished"])
    if run := next((run for run in whole if is_of_whole_bot(run)), None):
        key = f"{run['id']}-{run['result']['episodes']}"
        if st.session_state.get("blockers", [None])[0] != key:
            st.session_state["blockers"] = key, context.api.get(f"/runs/{run['id']}/blockers")
        return f"run {run['number']}", st.session_state["blockers"][1]
    api, path = context.api, f"/runs/{editor.draft}"
    with suppress(Refusal):
        return "the export", api.get(f"{path}/blockers")
    with st.spinner("Looking for what needs test data…"):
        # An earlier drawing, or another tab, may have been faster.
        with suppress(Refusal):
            api.post(f"{path}/jobs", kind="blockers")
        api.finish(api.get(path)["jobs"][-1])
    return "the export", api.get(f"{path}/blockers")


def _needs(editor: Corrections, source: str, blockers: list[Data]) -> None:
    if not blockers:
        more = " A run may show that the bot needs real values." * (source == "the export")
        note(f"Judging by {source}, no test data is missing.{more}", "passed")
        return
    st.subheader("What would let BotSIM test more")
    show("aside", f"Judging by {source}. The first opens the most.")
    several = sum(blocker["kind"] == "slot" for blocker in blockers) > 1
    for blocker in blockers[:_SHOWN]:
        _need(editor, blocker, together=several)
    if len(blockers) > _SHOWN:
        with st.expander(f"{len(blockers) - _SHOWN} more"):
            for blocker in blockers[_SHOWN:]:
                _need(editor, blocker, together=several)


def _need(editor: Corrections, blocker: Data, *, together: bool) -> None:
    name, overlay = blocker["name"], editor.overlay
    if blocker["kind"] == "call":
        title, about = f'A reply of the {editor.nouns["call"]} "{name}"', ""
        given = any(f"{name}/".startswith(f"{mocks.call_of(m)}/") for m in overlay["mocks"])
        wanted = {"tab": REPLIES, "call": name}
    else:
        slot = editor.review["slots"].get(name, {})
        title = f'Real values for the {editor.nouns["slot"]} "{name}"'
        about = f' The bot asks: "{slot["question"]}"' if slot.get("question") else ""
        tables = (overlay, editor.own)
        recorded = any(name in record for table in tables for record in table["records"])
        given = recorded or any({name, slot.get("entity")} & {*t["values"]} for t in tables)
        wanted = {
            "tab": CUSTOMERS if recorded or (together and not given) else VALUES,
            "slot": name,
        }
    with st.container(horizontal=True, vertical_alignment="center"):
        show("need", title, f"Opens up to {counted(blocker['opens'], 'part')}.{about}", given)
        st.button(
            "Change" if given else "Give it",
            key=editor.key("need", blocker),
            on_click=st.session_state.update,
            kwargs={"opened": True} | {f"wanted-{key}": value for key, value in wanted.items()},
        )
