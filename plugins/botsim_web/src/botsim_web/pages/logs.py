"""Auditing real conversations: what went wrong in them, and where their users had trouble."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from botsim_web.pages import findings, side_jobs, transcripts, widgets
from botsim_web.pages.actions import action
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, nouns_of, refusals, show, upload_labels, when
from botsim_web.pages.run_state import reasons_of, verdict_of

_TROUBLES = {
    "gave_up": "Gave up",
    "repeated": "Repeated themselves",
    "asked_for_person": "Asked for a person",
}
_LISTED = 10


def page(context: PageContext) -> None:
    context.heading(
        "Logs",
        "An audit judges the conversations that real users had, and shows where they had trouble. "
        "It talks to no bot.",
    )
    side_jobs.require(context, "logs")
    audits = side_jobs.side_runs(context, "audit")
    side_jobs.statuses(context, audits, "audit")
    done = {audit["id"]: audit for audit in audits if audit["result"]}
    last = audits[0]["job"] if audits else {"id": "", "state": "failed"}
    # It closes when an audit starts, and opens again if that fails.
    key = f"audit-{last['id']}-{last['state'] == 'failed'}"
    with st.expander("A new audit", last["state"] == "failed" or not (done or audits), key=key):
        _form(context, last["id"])
    if done:
        with refusals():
            _results(context, done)
    _replayed(context)
    _stored(context)


def _form(context: PageContext, last: str) -> None:
    api, path = context.api, f"/projects/{context.project['id']}"
    stored, exports = (upload_labels(context.project, kind) for kind in ("logs", "export"))
    files = st.file_uploader(
        "Logs: sheets with the columns conversation, speaker and text, or the logs of Dialogflow "
        "CX, Rasa or an OpenAI-style agent",
        accept_multiple_files=True,
        key=f"logs-{context.bot}-{last}",
    )
    show(
        "aside",
        "E-mail addresses, passwords, and phone, card and account numbers are masked in all "
        "results. Names and street addresses are not. The log itself is kept until you delete it.",
    )
    earlier: list[str] = []
    if stored:
        earlier = st.multiselect(
            "Logs that you uploaded before", list(stored), None, stored.__getitem__
        )
    left, right = st.columns(2)
    labels = exports | {"": "None"}
    export = left.selectbox(
        "The export that was live at the time",
        list(labels),
        format_func=labels.__getitem__,
        help="With it, the audit also finds replies that depart from the design.",
    )
    language = None if export else right.text_input("Language", placeholder="A code, such as de")
    left, right = st.columns(2)
    hint: Data = {
        "placeholder": "Only if unusual",
        "help": "In the column of speakers. Commas part several.",
    }
    speakers = {
        "users": left.text_input("What a sheet calls the user", **hint),
        "bots": right.text_input("What a sheet calls the bot", **hint),
    }
    has_tests = bool(api.get(f"{path}/tests")["files"])
    tests = has_tests and st.checkbox("Hold the conversations to your rules", True)

    def start() -> Any:
        added = []
        try:
            for file in files or ():
                added.append(api.upload(f"{path}/logs", file, **speakers)["id"])
            options = {"export": export or None, "language": (language or "").strip() or None}
            return api.post(f"{path}/audits", logs=[*added, *earlier], tests=tests, **options)
        except Refusal:
            for id in added:
                api.delete(f"/uploads/{id}")
            raise

    lacking = not (files or earlier)
    if action("Start the audit", start, among=context.bot, type="primary", disabled=lacking):
        st.rerun()


def _label(audit: Data) -> str:
    names = ", ".join(log["name"] for log in audit["inputs"]["logs"])
    return f"{when(audit['created_at'])} · {names}"


def _results(context: PageContext, audits: dict[str, Data]) -> None:
    id = next(iter(audits))
    if len(audits) > 1:
        id = st.selectbox("Audit", list(audits), 0, lambda id: _label(audits[id]), key=f"of-{id}")
    audit = context.up_to_date(audits[id])
    summary = context.api.get(f"/runs/{id}/summary", for_pages=True)
    logs, code = summary["logs"], summary["verdict"]["exit_code"]
    show("verdict", verdict_of(audit), code, reasons_of(audit), f"Audit of {_label(audit)}")
    if logs["broken_rows"]:
        rows = [f"{row['where']}: {row['problem']}" for row in logs["broken"][:_LISTED]]
        title = f"{counted(logs['broken_rows'], 'row')} could not be read:"
        note("\n".join([title, *rows]), "warning")
    cases = (summary["suite"] or {}).get("cases", ())
    if idle := [f'"{case["name"]}"' for case in cases if case["state"] == "untested"]:
        note(
            f"No conversation put these rules to the test: {', '.join(idle[:_LISTED])}.", "warning"
        )
    troubles = {title: f"{logs['troubles'].get(kind, 0):,}" for kind, title in _TROUBLES.items()}
    side_jobs.figures({"Conversations": f"{logs['conversations']:,}", **troubles})
    views: dict[str, Callable[[], None]] = {
        "Findings": lambda: _findings(context, audit, summary),
        "Where users had trouble": lambda: _trouble(logs),
        "Real paths": lambda: _paths(summary),
        "Conversations": lambda: transcripts.browser(context, audit, summary),
    }
    # Only the open one is drawn, as a long log is slow to search.
    for tab, view in zip(st.tabs(list(views), on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, refusals():
                view()
    with st.container(horizontal=True):
        report, day = f"/runs/{id}/files/report.html", audit["created_at"][:10]
        widgets.download(context, "Download the report", report, f"audit-{day}.html")
        warning = "Its results are deleted. The logs stay."
        if widgets.delete_button(context, "Delete this audit", warning, f"/runs/{id}", id):
            st.rerun()


def _findings(context: PageContext, audit: Data, summary: Data) -> None:
    if not summary["findings"]:
        note("The audit found no fault in these conversations.")
    # What was accepted in a run need not show in any log.
    findings.listing(context, audit, summary | {"unmatched": []})


def _trouble(logs: Data) -> None:
    if not any(logs["spots"].values()):
        note("No user gave up, repeated themselves or asked for a person.")
        return
    show("aside", "These are no findings, and change no verdict.")
    for column, (kind, title) in zip(st.columns(3, gap="medium"), _TROUBLES.items(), strict=True):
        with column:
            st.subheader(title)
            show("team.spots", logs["spots"].get(kind, ())[:_LISTED])


def _paths(summary: Data) -> None:
    logs = summary["logs"]
    if not logs["paths"]:
        note(
            "These logs do not tell which paths users took. Audit them with the bot's export, "
            "or add a column named intent."
        )
        return
    show("aside", "The commonest paths through the bot, up to their twelfth step.")
    show("team.real_paths", logs["paths"], logs["conversations"], nouns_of(summary))


def _replayed(context: PageContext) -> None:
    run = next((run for run in context.runs if run["result"]), None)
    if not (run and (run["inputs"] or {}).get("logs")):
        return
    logs = context.api.get(f"/runs/{run['id']}/summary", for_pages=True)["logs"]
    if logs and logs["replayed"]:
        st.header(f"Played again in run {run['number']}")
        sure = sum(not change["doubt"] for change in logs["changes"])
        show(
            "aside",
            f"Of {counted(logs['replayed'], 'real conversation')}, the bot now answers {sure} "
            "differently. That alone is no finding, as the change may be your fix.",
        )
        show("team.changes", logs["changes"][: 5 * _LISTED])


def _stored(context: PageContext) -> None:
    if not (stored := upload_labels(context.project, "logs")):
        return
    with st.expander("Delete a log"):
        key = f"doomed-{hash(tuple(stored))}"
        if id := st.selectbox("The log", list(stored), None, stored.__getitem__, key=key):
            show("aside", "Its audits stay, and hold only the masked conversations.")
            if action("Delete the log", lambda: context.api.delete(f"/uploads/{id}"), name=id):
                st.rerun()
