"""The page Checks: a switch for each. A bot's choice holds for all its later runs."""

from collections import Counter
from collections.abc import Callable

import streamlit as st

from botsim_core import LINT_CHECKS, capital, cause_label
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, show

KEY = "checks.disabled"
_COLUMNS = 3


def page(context: PageContext) -> None:
    context.heading(
        "Checks",
        "Each looks for one kind of fault. A switch holds from the next run on. To silence one "
        "finding, accept it under Findings. A crash, or a reply that departs from the export, is "
        "always reported. So is a fault of the export that a conversation meets, such as a dead "
        "end: its switch only stops the search of the export.",
    )
    platform, off = context.project["platform"], context.project["settings"].get(KEY, [])
    checks = [
        c for c in context.catalog["checks"] if not c["platforms"] or platform in c["platforms"]
    ]
    found = _found(context)
    if refused := st.session_state.pop("refused", None):
        note(f"That was not saved. {refused}", "error")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input("Find a check", width=320).casefold().split()
        st.button(
            "Switch all on", disabled=not off, on_click=_store, args=(context, lambda _: set())
        )
    on = sum(not check["locked"] and check["name"] not in off for check in checks)
    show("aside", f"{on} of {counted(len(checks), 'check')} are on.")
    shown = [
        check
        for check in checks
        if all(
            w in f"{check['name']} {title(check['name'])} {check['summary']}".casefold()
            for w in words
        )
    ]
    groups = {
        "With findings in the last run": [c for c in shown if c["name"] in found],
        "For any bot": [c for c in shown if c["name"] not in found and not c["platforms"]],
        "For this platform": [c for c in shown if c["name"] not in found and c["platforms"]],
    }
    for heading, group in groups.items():
        if group:
            st.subheader(heading)
        group.sort(key=lambda check: title(check["name"]))
        for start in range(0, len(group), _COLUMNS):
            for column, check in zip(st.columns(_COLUMNS), group[start:], strict=False):
                with column.container(gap=None):
                    _switch(context, check, check["name"] not in off, found[check["name"]])
    if not shown:
        note("No check matches.")


def title(name: str) -> str:
    return capital(cause_label(name.replace("-", "_")))


def is_lint(check: Data) -> bool:
    """Whether its switch holds only for the reading of the export."""
    return check["name"] in LINT_CHECKS or bool(check["platforms"])


def _found(context: PageContext) -> Counter[str]:
    run = next((run for run in context.runs if run["result"]), None)
    findings = context.api.get(f"/runs/{run['id']}/summary")["findings"] if run else ()
    return Counter(finding["check"] or finding["cause"] for finding in findings)


def _switch(context: PageContext, check: Data, is_on: bool, findings: int) -> None:
    name = check["name"]
    key = f"check-{context.bot}-{name}"
    # Another tab may have switched it.
    st.session_state[key] = is_on and not check["locked"]

    def switched() -> None:
        _store(context, lambda off: off - {name} if st.session_state[key] else off | {name})

    st.toggle(title(name), key=key, disabled=check["locked"], on_change=switched)
    about = check["summary"].replace("`", '"')
    about += f" {counted(findings, 'finding')}." * bool(findings)
    if is_lint(check) and not st.session_state[key]:
        about += " A conversation that meets this fault still reports it."
    show("aside", about + " The server's operator switched it off." * check["locked"])


def _store(context: PageContext, change: Callable[[set[str]], set[str]]) -> None:
    """Start from what is stored, since a quick second click comes before the page is drawn."""
    path = f"/projects/{context.bot}"
    try:
        settings = context.api.get(path)["settings"]
        off = sorted(change(set(settings.pop(KEY, ()))))
        context.api.patch(path, settings=settings | ({KEY: off} if off else {}))
    except Refusal as refusal:
        st.session_state["refused"] = str(refusal)
