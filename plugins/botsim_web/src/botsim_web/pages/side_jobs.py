"""What the pages of tests, chats, logs, intents and exploring have in common."""

from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages import widgets
from botsim_web.pages.actions import action
from botsim_web.pages.client import ACTIVE
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, show
from botsim_web.wording import plain

_STEPS = {
    "audit": "Judging the conversations",
    "logs": "Reading the logs",
    "intents": "Studying the intents",
    "fixes": "Writing the fixes",
    "explore": "Messages sent",
    "report": "Writing the report",
}


def require(context: PageContext, feature: str) -> None:
    """End the page if the server lacks what it needs."""
    if problem := context.api.get("/features")[feature]:
        note(problem, "warning")
        st.stop()


def side_runs(context: PageContext, origin: str) -> list[Data]:
    """Return the bot's, the newest first. Each has its last own job as `job`."""
    runs = context.api.get("/runs", project=context.project["id"], origin=origin)
    own = ((run, [job for job in run["jobs"] if job["kind"] == origin]) for run in runs)
    return [run | {"job": jobs[-1]} for run, jobs in own if jobs]


def is_active(run: Data) -> bool:
    return run["job"]["state"] in ACTIVE


def statuses(
    context: PageContext, runs: list[Data], noun: str, again: str = "Start it again"
) -> None:
    """Show the progress of each job and, if the newest has not finished, why and how to go on."""
    # Always there, so that the tabs below stay open.
    with st.container():
        for run in (run for run in runs if run is runs[0] or is_active(run)):
            _status(context, run, noun, again)


def _status(context: PageContext, run: Data, noun: str, again: str) -> None:
    job = run["job"]
    if is_active(run):
        _progress(context, job["id"], noun)
    elif job["state"] != "done":
        with st.container(border=True):
            if job["state"] == "failed":
                note(f"The {noun} could not be finished. {plain(job['error'])}", "error")
            else:
                note(f"The {noun} was {job['state']}.", "warning")
            work = partial(context.api.post, f"/jobs/{job['id']}/resume")
            if action(again, work, name=job["id"]):
                st.rerun()


@st.fragment(run_every=1)
def _progress(context: PageContext, id: str, noun: str) -> None:
    job = widgets.active_job(context.api, id)
    text = _STEPS.get(job["step"], "Getting ready")
    if job["done"]:
        text += f": {job['done']:,}" + f" of at most {job['total']:,}" * bool(job["total"])
    with st.container(border=True):
        st.subheader(f"The {noun} is {'stopping' if widgets.is_stopping(id) else 'under way'}")
        share = min(job["done"] / job["total"], 1.0) if job["total"] else 0.0
        st.progress(share, "Waiting for another job" if job["state"] == "queued" else text)
        show("aside", "It goes on if you close this page.")
        widgets.cancel_button(context.api, id)


def figures(values: dict[str, Any]) -> None:
    show("tiles", [(title, value, "") for title, value in values.items()])
