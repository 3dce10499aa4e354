"""The suggested changes, and everything that can be downloaded."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages import widgets
from botsim_web.pages.actions import action
from botsim_web.pages.client import Api, Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, refusals, show
from botsim_web.pages.run_state import reasons_of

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
        content = partial(_content, context.api, run["id"], name)
        widgets.download_button(context, label, content, f"run-{run['number']}-{name}", **options)


def _content(api: Api, id: str, name: str) -> bytes:
    """An imported report was written for the command line, so it is first written anew."""
    run = api.get(f"/runs/{id}")
    is_ours = any((job["kind"], job["state"]) == ("html", "done") for job in run["jobs"])
    if name == "report.html" and run["origin"] == "import" and not is_ours:
        # If the run is busy, the report that it has is better than none.
        with suppress(Refusal):
            api.finish(api.post(f"/runs/{id}/jobs", kind="html"))
    return api.download(id, name)


def page(context: PageContext) -> None:
    context.heading("Fixes", "What to change: errors before warnings, and the most frequent first.")
    run, summary = context.reported()
    by_id = {finding["id"]: finding for finding in summary["findings"]}
    suggestions = [_with_problem(suggestion, by_id) for suggestion in summary["suggestions"]]
    findings = [finding for finding in summary["findings"] if finding["accepted"] is None]
    # A run that an earlier release reported has suggestions that name no finding.
    further = [s for s in suggestions if not s["findings"] and not _is_fix_of(s, findings)]
    left, right = st.columns([5, 2], gap="large")
    with left:
        own = [suggestion for suggestion in suggestions if suggestion["findings"]]
        show("suggestions", own[:_SHOWN]) if own else show("fixes", findings[:_SHOWN])
        if len(own or findings) > _SHOWN:
            st.caption(f"These are the first {_SHOWN}. Findings has all.")
        if further:
            st.subheader("Further suggestions")
            st.caption("No finding calls for these, but they would help the bot to understand.")
            show("suggestions", further[:_SHOWN])
        if len(further) > _SHOWN:
            st.caption("The download lists all.")
        if not findings and not further:
            note("This run has no finding to fix.")
            if run["result"]["exit_code"]:
                note(" ".join(["It still did not pass.", *reasons_of(run)]), "warning")
    # The zip is in the format of the export, which in a migration is the old bot's.
    if suggestions and not summary["migration"]:
        with right.container(border=True), refusals():
            _package(context, run)
    with right.container(border=True):
        st.subheader("Reports")
        for name, label in _FILES.items():
            download(context, run, name, label, width="stretch")


def _package(context: PageContext, run: Data) -> None:
    st.subheader("Take them with you")
    st.caption(
        "A zip with a sheet of the fixes, and the new phrases and "
        "synonyms in your platform's import format. Your export is never changed."
    )
    if "fixes.zip" in context.api.get(f"/runs/{run['id']}")["files"]:
        download(context, run, "fixes.zip", "Download the fixes", type="primary", width="stretch")
    elif action(
        "Prepare the fixes",
        lambda: context.api.finish(context.api.post(f"/runs/{run['id']}/jobs", kind="fixes")),
        name=run["id"],
        waiting="Writing the fixes…",
        type="primary",
        width="stretch",
    ):
        st.rerun()


def _with_problem(suggestion: Data, findings: dict[str, Data]) -> Data:
    first = next((findings[id] for id in suggestion["findings"] if id in findings), None)
    if first is None:
        return suggestion | {"cause": suggestion["kind"].replace("mend", "change")}
    where = first["location"] if suggestion["where"] == first["where"] else suggestion["where"]
    return suggestion | {"cause": first["cause"], "problem": first["message"], "where": where}


def _is_fix_of(suggestion: Data, findings: list[Data]) -> bool:
    return any(
        suggestion["text"] in finding["suggestion"]
        and (suggestion["element"] in (finding["element"], "") or suggestion["phrases"])
        for finding in findings
    )
