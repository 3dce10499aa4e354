"""Every run of every bot, and how a figure has moved."""

from functools import partial

import altair as alt
import streamlit as st

from botsim_web.pages import resuming
from botsim_web.pages.actions import action
from botsim_web.pages.analytics import RATES, SPLITS
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, percent, refusals, table, when
from botsim_web.pages.run_state import is_of_whole_bot, noted, state_of

_MEASURES = RATES | {"f1": "Understanding (F1 score)", "transitions_covered": "Coverage"}
# As many as the colours that can be told apart.
_LINES = 20


def page(context: PageContext) -> None:
    context.heading("History", "Every run of every bot, those that were imported included.")
    runs = [run for run in context.api.get("/runs") if run["number"]]
    if not runs:
        context.lack("Nothing has been run yet.", "run" if context.bot else "bots", "Start a run")
    if outdated := _outdated(runs):
        _await_updates(context, outdated)
    columns = st.columns(4)
    platforms = sorted({run["result"]["platform"] for run in runs if run["result"]})
    platform = columns[0].selectbox("Platform", platforms, None, placeholder="All")
    project = columns[1].selectbox(
        "Of the bot",
        list(context.projects),
        None,
        lambda id: context.projects[id]["name"],
        placeholder="All",
    )
    measure = columns[2].selectbox("Figure", list(_MEASURES), format_func=_MEASURES.__getitem__)
    split = columns[3].selectbox("Among", list(SPLITS), format_func=SPLITS.__getitem__)
    by_intent = bool(project) and st.toggle("A line for each intent")
    points = context.api.get(
        "/trends", measure=measure, split=split, project=project, by_intent=by_intent
    )
    apart = {run["id"] for run in runs if not is_of_whole_bot(run) or noted(run, "only_languages")}
    points = [point for point in points if point["run_id"] not in apart]
    _trend([p for p in points if platform in (None, p["platform"])], measure)
    _runs(
        context,
        [
            run
            for run in runs
            if project in (None, run["project_id"])
            and platform in (None, (run["result"] or {}).get("platform"))
        ],
    )


def _outdated(runs: list[Data]) -> list[str]:
    return [run["id"] for run in runs if run["result"] and run["result"]["outdated"]]


@st.fragment(run_every=2)
def _await_updates(context: PageContext, outdated: list[str]) -> None:
    if _outdated(context.api.get("/runs")) != outdated:
        st.rerun()
    st.caption("Some runs are being reported again, with the findings that are now accepted.")


def _trend(points: list[Data], measure: str) -> None:
    """A run that is unfinished played other conversations, so it is no point of a trend."""
    values = [
        {
            "Line": point["intent"] or f"{point['project_name']} ({point['platform']})",
            "series": f"{point['project_id']} {point['intent']}",
            "Run": point["number"],
            "When": when(point["created_at"]),
            "Share": point["count"] / point["total"],
            "Figure": percent(point["count"], point["total"]),
            "Count": f"{point['count']} of {point['total']}",
        }
        for point in points
        if point["total"] and not point["unfinished"]
    ]
    if not values:
        note("No finished run of a whole bot, in all its languages, has this figure.")
        return
    # The points come the oldest first, so each line ends with its latest figure.
    latest = {value["Line"]: value["Share"] for value in values}
    sign = -1 if measure.endswith("_errors") else 1
    lines = sorted(latest, key=lambda line: (sign * latest[line], line))
    if len(lines) > _LINES:
        label = f"Lines to draw, {_LINES} at most of {len(lines)}. At first they are the worst."
        lines = st.multiselect(label, lines, lines[:_LINES], max_selections=_LINES)
        values = [value for value in values if value["Line"] in lines]
    scale = alt.Scale(domain=sorted(lines), scheme="tableau10" if len(lines) <= 10 else "tableau20")
    title, height = _MEASURES[measure], 300 + 20 * len(lines)
    chart = alt.Chart({"values": values}, height=height).mark_line(
        point=alt.OverlayMarkDef(size=70)
    )
    percents = alt.Axis(format=".1~%", tickCount=5)
    # Below, since beside the chart it would leave that no room on a phone.
    legend = alt.Legend(title=None, symbolLimit=0, labelLimit=280, orient="bottom", columns=1)
    st.altair_chart(
        chart.encode(
            x=alt.X("Run:O", axis=alt.Axis(labelAngle=0)),
            y=alt.Y("Share:Q", title=title, scale=alt.Scale(zero=True, nice=5), axis=percents),
            color=alt.Color("Line:N", legend=legend, scale=scale),
            detail="series:N",
            tooltip=["Line:N", "Run:O", "When:N", "Figure:N", "Count:N"],
        )
    )


def _runs(context: PageContext, runs: list[Data]) -> None:
    picked = table(
        [_row(run) for run in runs],
        key=f"runs-{hash(tuple(run['id'] for run in runs))}",
        on_select="rerun",
        selection_mode="single-row",
        shares=["Passed"],
    ).selection.rows
    if not picked:
        st.caption("Tick a run to open, resume or delete it.")
        return
    run = runs[picked[0]]
    resuming.explain(run)
    with refusals(), st.container(horizontal=True):
        if st.button("Open", type="primary"):
            context.go("findings" if run["result"] else "run", bot=run["project_id"], run=run["id"])
        resuming.buttons(context, run)
        with st.popover("Delete", type="tertiary", key=f"delete-{run['id']}"):
            work = partial(context.api.delete, f"/runs/{run['id']}")
            if action("Delete this run for good", work, name=run["id"]):
                st.rerun()


def _row(run: Data) -> Data:
    result = run["result"] or {}
    findings = {} if result.get("outdated") else result
    return {
        "Bot": run["project_name"],
        "Run": run["number"],
        "When": when(run["created_at"]),
        "Verdict": state_of(run),
        "Errors": findings.get("errors"),
        "Warnings": findings.get("warnings"),
        "Passed": result["passed"] / result["conclusive"] if result.get("conclusive") else None,
        "Conversations": result.get("episodes"),
        "Left out": result.get("left_out") or None,
        "Platform": result.get("platform"),
        "Client": result.get("client"),
    }
