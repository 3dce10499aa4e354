"""Going on with a run that stopped early, or that lost conversations."""

from functools import partial

import streamlit as st

from botsim_web.pages.actions import action
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note
from botsim_web.pages.run_state import has_more, is_idle, talking_job


def can_resume(run: Data) -> bool:
    return is_idle(run) and (has_more(run) or bool(run["cut_off"]))


def explain(run: Data) -> None:
    if can_resume(run) and run["cut_off"]:
        plain = " A plain Resume leaves what was cut off untested." * has_more(run)
        note(
            f"The run was stopped in the middle of {counted(run['cut_off'], 'conversation')} with "
            "the deployed bot. What was cut off can be played again from its start, as a new user. "
            "The bot then gets some messages a second time, and may repeat what it did with them, "
            f"such as placing an order.{plain}",
            "warning",
        )


def buttons(context: PageContext, run: Data) -> None:
    if not (job := talking_job(run)) or not can_resume(run):
        return
    ways = {"Resume": False} if has_more(run) else {}
    if run["cut_off"]:
        ways["Resume, and replay what was cut off" if ways else "Replay what was cut off"] = True
    for label, again in ways.items():
        work = partial(context.api.post, f"/jobs/{job['id']}/resume", rerun_cut_off=again)
        if action(label, work, name=job["id"]):
            if st.session_state.get("page") == "history":
                context.go("run", bot=run["project_id"])
            st.rerun()
