"""The suggested changes, and everything that can be downloaded."""

from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, refusals, show

_SHOWN = 100
_FILES = {
    "report.html": "Download the report",
    "summary.json": "Results as JSON",
    "episodes.jsonl": "All transcripts",
    "junit.xml": "JUnit XML",
}


def download(context: PageContext, run: Data, name: str, label: str, **options: Any) -> None:
    """Draw a button, if the run has the file. It is fetched only on a click."""
    if name in context.api.get(f"/runs/{run['id']}")["files"]:
        st.download_button(
            label,
            partial(context.api.download, run["id"], name),
            file_name=f"run-{run['number']}-{name}",
            mime="application/octet-stream",
            on_click="ignore",
            icon=":material/download:",
            **options,
        )


def page(context: PageContext) -> None:
    context.heading(
        "Fixes", "What to change, ranked by the conversations that each change would mend."
    )
    run, summary = context.reported()
    suggestions = summary["suggestions"]
    left, right = st.columns([5, 2], gap="large")
    with left:
        if suggestions:
            show("suggestions", suggestions[:_SHOWN])
        else:
            note("This run gives nothing to suggest.")
        if len(suggestions) > _SHOWN:
            st.caption(f"The download lists all {len(suggestions)}.")
    if suggestions:
        with right.container(border=True), refusals():
            _package(context, run)
    with right.container(border=True):
        st.subheader("Reports")
        for name, label in _FILES.items():
            download(context, run, name, label, width="stretch")


def _package(context: PageContext, run: Data) -> None:
    st.subheader("Take them with you")
    st.caption(
        "A zip with a sheet of every suggestion, and the new phrases and synonyms in your "
        "platform's import format. Your export is never changed."
    )
    if "fixes.zip" in context.api.get(f"/runs/{run['id']}")["files"]:
        download(context, run, "fixes.zip", "Download the fixes", type="primary", width="stretch")
    elif st.button("Prepare the fixes", type="primary", width="stretch"):
        with st.spinner("Writing the fixes…"):
            context.api.finish(context.api.post(f"/runs/{run['id']}/jobs", kind="fixes"))
        st.rerun()
