"""Deleting a run, an export or a sheet."""

from functools import partial

import streamlit as st

from botsim_web.pages.actions import action
from botsim_web.pages.client import ACTIVE, Api, Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, upload_labels
from botsim_web.pages.run_state import label_of

_KINDS = {"export": "Export", "utterances": "Sheet", "successor": "The new bot's export"}


def section(context: PageContext) -> None:
    """Let the user delete any one of the bot's runs and uploads."""
    runs = {run["id"]: run for run in context.runs if run["number"]}
    labels = {id: label_of(run) for id, run in runs.items()}
    for kind, title in _KINDS.items():
        own = upload_labels(context.project, kind)
        labels |= {id: f"{title} {label}" for id, label in own.items()}
    with st.expander("Delete a run, an export or a sheet"):
        id = st.selectbox(
            "What to delete",
            list(labels),
            None,
            labels.__getitem__,
            key=f"delete-{hash(tuple(labels))}",
        )
        if id is None:
            return
        doomed = [runs[id]] if id in runs else _made_from(context.runs, id)
        numbers = [str(n) for n in sorted(run["number"] for run in doomed if run["number"])]
        if id in runs:
            note("Its results and transcripts are deleted with it.", "warning")
        elif numbers:
            which = f"Run{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
            note(f"What was made from it is deleted with it: {which}.", "warning")
        work = partial(_delete, context.api, doomed, None if id in runs else id)
        if action("Delete it for good", work, name=id, among=numbers):
            st.rerun()


def _made_from(runs: list[Data], upload: str) -> list[Data]:
    uses = ("export_id", "against_id", "utterances_id")
    return [run for run in runs if upload in (run[use] for use in uses)]


def _delete(api: Api, runs: list[Data], upload: str | None) -> None:
    if any(job["state"] in ACTIVE for run in runs for job in run["jobs"]):
        raise Refusal("A run of it is under way. Wait for that, or cancel it.")
    for run in runs:
        api.delete(f"/runs/{run['id']}")
    if upload:
        api.delete(f"/uploads/{upload}")
