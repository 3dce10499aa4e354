"""Starting runs, watching them, and going on with those that stopped."""

from functools import partial

import streamlit as st

from botsim_web.pages import deleting, resuming, setup, widgets
from botsim_web.pages.client import ACTIVE
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, refusals, show, upload_labels, when
from botsim_web.pages.run_state import label_of, reasons_of, state_of, talking_job, warn_if_short
from botsim_web.wording import plain

_STEPS = {
    "": "Reading the export",
    "paraphrase": "Rewording the training phrases",
    "goals": "Planning the conversations",
    "simulate": "Talking to the bot",
    "intents": "Estimating how the intents will do",
    "reproduce": "Shortening the failures",
    "report": "Writing the report",
}
_STOPPED = {
    "interrupted": "The run was interrupted. The conversations that had ended are kept.",
    "cancelled": "The run was cancelled. The conversations that had ended are kept.",
}


def page(context: PageContext) -> None:
    context.heading("Run", "A run goes on in the background, so you may close this page.")
    played = [(run, job) for run in context.runs if (job := talking_job(run))]
    for number, (run, job) in enumerate(played):
        if job["state"] in ACTIVE:
            _progress(context, run["number"], job["id"])
        elif number == 0:
            with st.container(border=True), refusals():
                _outcome(context, context.up_to_date(run), job)
    if played:
        st.header("A new run")
    if upload_labels(context.project, "export") or not context.runs:
        setup.form(context)
    else:
        note("This bot has no export yet. Upload one under Bots.")
    if earlier := [(run, job) for run, job in played[1:] if resuming.can_resume(run)]:
        st.header("Earlier runs that can be resumed")
    for run, job in earlier:
        with st.container(border=True), refusals():
            _outcome(context, context.up_to_date(run), job)
    deleting.section(context)


@st.fragment(run_every=1)
def _progress(context: PageContext, number: int, id: str) -> None:
    job = widgets.active_job(context.api, id)
    text = (
        "Waiting for another run" if job["state"] == "queued" else _STEPS.get(job["step"], "Busy")
    )
    share = 1.0 if job["step"] in ("reproduce", "report") else job["done"] / (job["total"] or 1)
    if job["total"]:
        text += f": {job['done']:,} of {counted(job['total'], 'conversation')}"
    stopping = widgets.is_stopping(id)
    with st.container(border=True):
        st.subheader(f"Run {number} is {'stopping' if stopping else 'under way'}")
        st.progress(min(share, 1.0), text)
        if stopping and job["step"] == "simulate":
            st.caption("The open conversations are being finished.")
            cut_off = partial(widgets.cancel, context.api, id, cut_off=True)
            st.button("Cut them off", key=f"cut-{id}", on_click=cut_off)
        else:
            widgets.cancel_button(context.api, id)


def _outcome(context: PageContext, run: Data, job: Data) -> None:
    result = run["result"]
    if job["state"] == "done" and result:
        counts = [counted(result[key], key.removesuffix("s")) for key in ("errors", "warnings")]
        about = f"Run {run['number']} · {when(run['created_at'])} · {' and '.join(counts)}, in "
        about += f"{counted(result['episodes'], 'conversation')}."
        # The errors are counted already, and Findings has the rest.
        is_short = result["unfinished"] or (result["exit_code"] and not result["errors"])
        why = reasons_of(run)[:2] if is_short else []
        show("verdict", state_of(run), result["exit_code"], why, about)
        warn_if_short(run)
    else:
        show("aside", label_of(run))
        text = plain(job["error"] or _STOPPED.get(job["state"], "The run has no results."))
        note(text, "error" if job["state"] == "failed" else "warning")
    resuming.explain(run)
    with st.container(horizontal=True):
        resuming.buttons(context, run)
        if result and st.button("See the findings", type="primary", key=f"see-{run['id']}"):
            context.go("findings", run=run["id"])
