"""Every run of every bot, and how a figure has moved."""

import altair as alt
import streamlit as st

from botsim_web.pages.analytics import RATES, SPLITS
from botsim_web.pages.context import PageContext, can_resume, state_of
from botsim_web.pages.look import PERCENT, Data, note, refusals, table, when

_MEASURES = RATES | {"f1": "Intent F1", "transitions_covered": "Transitions covered"}
_LINES = 12


def page(context: PageContext) -> None:
    context.heading("History", "Every run of every bot, those that were imported included.")
    runs = [run for run in context.api.get("/runs") if run["number"]]
    if not runs:
        context.lack("Nothing has been run yet.", "run" if context.bot else "bots", "Start a run")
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
    _trend([p for p in points if platform in (None, p["platform"])], _MEASURES[measure])
    _runs(
        context,
        [
            run
            for run in runs
            if project in (None, run["project_id"])
            and platform in (None, (run["result"] or {}).get("platform"))
        ],
    )


def _trend(points: list[Data], title: str) -> None:
    """A run that is unfinished played other conversations, so it is no point of a trend."""
    values = [
        {
            "Line": point["intent"] or f"{point['project_name']} ({point['platform']})",
            "series": f"{point['project_id']} {point['intent']}",
            "Run": point["number"],
            "When": when(point["created_at"]),
            "Share": point["count"] / point["total"],
            "Count": f"{point['count']} of {point['total']}",
        }
        for point in points
        if point["total"] and not point["unfinished"]
    ]
    if not values:
        note("No finished run has this figure.")
        return
    chart = alt.Chart({"values": values}, height=300).mark_line(point=alt.OverlayMarkDef(size=70))
    percents = alt.Axis(format=".1~%", tickCount=5)
    legend = alt.Legend(title=None, symbolLimit=_LINES, labelLimit=280)
    st.altair_chart(
        chart.encode(
            x=alt.X("Run:O", axis=alt.Axis(labelAngle=0)),
            y=alt.Y("Share:Q", title=title, scale=alt.Scale(zero=True, nice=5), axis=percents),
            color=alt.Color("Line:N", legend=legend, scale=alt.Scale(scheme="tableau10")),
            detail="series:N",
            tooltip=["Line:N", "Run:O", "When:N", alt.Tooltip("Share:Q", format=".1%"), "Count:N"],
        )
    )


def _runs(context: PageContext, runs: list[Data]) -> None:
    picked = table(
        [_row(run) for run in runs],
        key=f"runs-{hash(tuple(run['id'] for run in runs))}",
        on_select="rerun",
        selection_mode="single-row",
        column_config={"Passed": PERCENT},
    ).selection.rows
    if not picked:
        st.caption("Tick a run to open, resume or delete it.")
        return
    run = runs[picked[0]]
    with refusals(), st.container(horizontal=True):
        if st.button("Open", type="primary"):
            context.go("findings" if run["result"] else "run", bot=run["project_id"], run=run["id"])
        if can_resume(run) and st.button("Resume"):
            context.api.post(f"/runs/{run['id']}/jobs", kind="run")
            context.go("run", bot=run["project_id"])
        if st.popover("Delete", type="tertiary").button("Delete this run for good"):
            context.api.delete(f"/runs/{run['id']}")
            st.rerun()


def _row(run: Data) -> Data:
    result = run["result"] or {}
    return {
        "Bot": run["project_name"],
        "Run": run["number"],
        "When": when(run["created_at"]),
        "Verdict": state_of(run),
        "Errors": result.get("errors"),
        "Warnings": result.get("warnings"),
        "Passed": result["passed"] / result["conclusive"] if result.get("conclusive") else None,
        "Conversations": result.get("episodes"),
        "Left out": result.get("left_out") or None,
        "Platform": result.get("platform"),
        "Client": result.get("client"),
    }
