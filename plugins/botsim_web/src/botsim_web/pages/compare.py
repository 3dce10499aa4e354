"""Two runs side by side."""

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, show, table
from botsim_web.pages.run_state import is_migration, label_of, noted, reasons_of, warn_if_short
from botsim_web.wording import plain

_GROUPS = {
    "new": "New",
    "mended": "Fixed",
    "unchanged": "Unchanged",
    "untried": "Not tried again",
    "occasional": "Come and go",
}
_VERDICTS = {0: "No regression", 1: "Regression", 3: "Inconclusive"}
_SHOWN = 100


def page(context: PageContext) -> None:
    context.heading(
        "Compare", "What came and went between two runs, and which figures really moved."
    )
    runs = [run for run in context.api.get("/runs") if run["result"]]
    runs.sort(key=lambda run: run["project_id"] != context.bot)
    own = sum(run["project_id"] == context.bot for run in runs)
    if len(runs) < 2 or not own:
        context.lack("It takes two runs with results to compare.", "run", "Go to Run")
    by_id = {run["id"]: run for run in runs}
    labels = {run["id"]: f"{run['project_name']} · {label_of(run)}" for run in runs}
    left, right = st.columns(2)
    # Another bot's run is there to be chosen, as it may be the same bot under another name.
    key = f"{context.bot}-{hash(tuple(by_id))}"
    alike = (n for n in range(1, own) if _kind(runs[n]) == _kind(runs[0]))
    earlier = next(alike, None)
    before = left.selectbox("Before", list(labels), earlier, labels.__getitem__, f"before-{key}")
    after = right.selectbox("After", list(labels), 0, labels.__getitem__, f"after-{key}")
    if before is None and own > 1:
        note("No earlier run had the same limit and scope. Choose one under Before.")
        return
    if before is None:
        lone = "This bot has one run with results, and it takes two to compare."
        context.lack(lone, "run", "Go to Run")
    if before == after:
        note("Choose two different runs.")
        return
    pair = [context.up_to_date(by_id[id]) for id in (before, after)]
    comparison = context.api.get("/comparison", before=before, after=after)
    code, reasons = comparison["exit_code"], [plain(text) for text in comparison["reasons"]]
    reasons = reasons if code else ["No new error, no less coverage, and no figure fell.", *reasons]
    show("verdict", _VERDICTS[code], code, reasons)
    for run in pair:
        warn_if_short(run)
        if run["result"]["unfinished"] or run["result"]["exit_code"] == 3:
            doubt = f"Run {run['number']} tells too little for a full comparison."
            note(" ".join([doubt, *reasons_of(run)]), "warning")
    left, right = st.columns([1, 1], gap="large")
    with left:
        st.subheader("Findings")
        groups = [name for name in _GROUPS if comparison[name] or name in ("new", "mended")]
        titles = [f"{_GROUPS[name]} ({len(comparison[name])})" for name in groups]
        first = next((t for t, name in zip(titles, groups, strict=True) if comparison[name]), None)
        for tab, name in zip(st.tabs(titles, default=first), groups, strict=True):
            with tab:
                found = comparison[name]
                show("findings", found[:_SHOWN]) if found else st.caption("None.")
    with right:
        st.subheader("Figures")
        rows = [_row(change) for change in comparison["changes"]]
        if pair := comparison["pass_k"]:
            figure = f"Passes all {pair[1]['k']} tries"
            rows.append({"Figure": figure, "Before": pair[0]["value"], "After": pair[1]["value"]})
        table(rows, shares=("Before", "After"))
        st.caption("A change counts only if chance would give it less than one time in 20.")


def _kind(run: Data) -> tuple[object, ...]:
    """Runs of different kinds hold other conversations, and seldom compare."""
    narrowing = (run["settings"].get(key) for key in ("run.only", "run.episodes"))
    lacking = (sorted(noted(run, key)) for key in ("only_languages", "unused"))
    return is_migration(run), run["result"]["scope"], *narrowing, *lacking


def _row(change: Data) -> Data:
    before, after = change["before"]["value"], change["after"]["value"]
    verdict = "worse" if change["worse"] else "better"
    if not change["significant"]:
        verdict = "the same" if before == after else "within chance"
    name = change["label"].capitalize() + " (estimate)" * change["estimated"]
    return {"Figure": name, "Before": before, "After": after, "Change": verdict}
