"""Every conversation of a run, to search and read."""

import streamlit as st

from botsim_core import cause_label, outcome_label
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import OUTCOMES, Data, counted, note, scroll_to, show, table

_PAGE, _FEW = 200, 10
_WIDTHS = {"Outcome": 100, "The user began": 185, "Cause": 175, "Turns": 50}


def page(context: PageContext) -> None:
    st.title("Transcripts")
    browser(context, *context.reported())


def browser(context: PageContext, run: Data, summary: Data) -> None:
    path = f"/runs/{run['id']}/episodes"

    def forget() -> None:
        st.session_state.pop("episode", None)

    def pick() -> None:
        forget()
        st.session_state["opened"] = True

    first, second, third = st.columns([1, 1, 2])
    outcomes = [outcome for outcome in OUTCOMES if summary["episodes"][outcome]]
    intents = list(summary["metrics"]["all"]["intents"])
    query = {
        "outcome": first.selectbox(
            "Outcome", outcomes, None, outcome_label, placeholder="Any", on_change=forget
        ),
        "intent": second.selectbox("Intent", intents, None, placeholder="Any", on_change=forget),
        "text": third.text_input(
            "Words",
            placeholder="Said by either side",
            on_change=forget,
            key="words",
            bind="query-params",
        ),
    }
    if len(codes := list(summary["languages"])) > 1:
        query["language"] = st.segmented_control("Language", codes, on_change=forget)
    found = context.api.get(path, **query, limit=_PAGE)
    if not (total := found["total"]):
        note("No conversation matches.")
        return
    left, right = st.columns([1, 1], gap="medium")
    with left:
        offset = 0
        if total > _PAGE:
            offset = st.selectbox(
                "Conversations",
                range(0, total, _PAGE),
                format_func=lambda n: f"{n + 1} to {min(n + _PAGE, total)}",
                on_change=forget,
            )
        episodes = (
            context.api.get(path, **query, limit=_PAGE, offset=offset) if offset else found
        )["episodes"]
        picked = table(
            [_row(episode) for episode in episodes],
            height=560 if len(episodes) > _FEW else "auto",
            key=f"episodes-{run['id']}-{query}-{offset}",
            on_select=pick,
            selection_mode="single-cell",
            column_config={name: st.column_config.Column(width=n) for name, n in _WIDTHS.items()},
        ).selection.cells
        st.caption(f"{counted(total, 'conversation')}. Click one to read it.")
    episode = episodes[picked[0][0] if picked else 0]
    wanted_run, wanted = st.session_state.get("episode", (None, None))
    if wanted_run == run["id"]:
        episode = next(iter(context.api.get(path, id=wanted)["episodes"]), episode)
    with right.container(border=True):
        show("episode", episode, str(query["text"]).split())
    if st.session_state.pop("opened", False):
        scroll_to("bs-open")


def _row(episode: Data) -> Data:
    said = (line["text"] for line in episode["transcript"] if line["speaker"] == "user")
    return {
        "Outcome": outcome_label(episode["outcome"]),
        "The user began": next(said, ""),
        "Cause": cause_label(episode["cause"] or ""),
        "Turns": episode["turns"],
    }
