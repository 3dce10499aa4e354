"""The verdict, and each finding with its place, its fix and its transcript."""

from functools import partial

import streamlit as st

from botsim_web.pages import overview, widgets
from botsim_web.pages.actions import action
from botsim_web.pages.context import PageContext
from botsim_web.pages.fixes import download
from botsim_web.pages.look import Data, refusals, scroll_to, show
from botsim_web.pages.team_tests import keep_finding

_PAGE = 20
_GROUPS = {"error": "Errors", "warning": "Warnings", "accepted": "Accepted"}


def page(context: PageContext) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Findings")
        corner = st.container(width="content")
    run, summary = context.reported()
    with corner:
        download(context, run, "report.html", "Download the report")
    overview.draw(context, run, summary)
    listing(context, run, summary)


def listing(context: PageContext, run: Data, summary: Data) -> None:
    """Draw the findings. One is open, in its own place, so that a phone shows it too."""
    groups: dict[str, list[Data]] = {name: [] for name in _GROUPS}
    for finding in summary["findings"]:
        groups[finding["severity"] if finding["accepted"] is None else "accepted"].append(finding)
    if present := [name for name, group in groups.items() if group]:
        name = st.segmented_control(
            "Show",
            present,
            default=present[0],
            required=True,
            format_func=lambda name: f"{_GROUPS[name]} ({len(groups[name])})",
            label_visibility="collapsed",
        )
        _rows(context, run, groups[name or present[0]])
    if summary["unmatched"]:
        reasons = [f"{item['reason']}" for item in summary["unmatched"][:_PAGE]]
        show("points", "You accepted these, and this run did not find them:", reasons)


def _rows(context: PageContext, run: Data, group: list[Data]) -> None:
    group = widgets.paged("Findings", group, _PAGE, label_visibility="collapsed", width=200)
    chosen = next((f for f in group if f["id"] == st.session_state.get("finding")), group[0])
    for finding in group:
        with st.container(border=True), refusals():
            if finding is chosen:
                _detail(context, run, finding)
                continue
            with st.container(horizontal=True, vertical_alignment="center"):
                show("headline", finding, place=False)
                st.button(
                    "Open",
                    key=f"finding-{finding['id']}",
                    on_click=st.session_state.update,
                    kwargs={"finding": finding["id"], "opened": True},
                )
    if st.session_state.pop("opened", False):
        scroll_to("bs-open")


def _detail(context: PageContext, run: Data, finding: Data) -> None:
    api, id = context.api, finding["id"]
    name = f"{run['id']}-{id}"
    left, right = st.columns(2, gap="medium") if finding["transcript"] else (st.container(), None)
    with left:
        show("finding", finding)
        # A key for each finding, or a form that is open would stay so for the next one.
        with st.container(horizontal=True, key=f"acts-{name}"):
            if finding["episode"] and run["number"] and st.button("Open the full transcript"):
                context.go("transcripts", episode=(run["id"], finding["episode"]), opened=True)
            if finding["accepted"] is not None:
                work = partial(_take_back, context, finding)
                if action("Take the acceptance back", work, name=name):
                    st.rerun()
            else:
                with st.popover("Accept it", key=f"accept-{name}"), st.form(name, border=False):
                    st.caption("It stays in the reports, but no longer fails this bot's runs.")
                    reason = st.text_input("Why may it stand?")
                    accepted = st.form_submit_button("Accept the finding", type="primary")
                if accepted:
                    api.post(f"/runs/{run['id']}/accept", findings=[id], reason=reason)
                    st.rerun()
        keep_finding(context, run, finding)
    if right:
        with right:
            st.caption("The shortest conversation that shows it")
            show("chat", finding["transcript"])


def _take_back(context: PageContext, finding: Data) -> None:
    path = f"/projects/{context.bot}/overlay"
    accepted = context.api.get(path)["accepted"]
    # A warning may stand by the acceptance of the same fault as an error, which has another id.
    about = f"{finding['cause']} at {finding['where']}"
    ids = [item["id"] for item in accepted if item["id"] == finding["id"]] or [
        item["id"]
        for item in accepted
        if (item["reason"], item["about"]) == (finding["accepted"], about)
    ]
    context.api.patch(path, remove={"accepted": ids or [finding["id"]]})
