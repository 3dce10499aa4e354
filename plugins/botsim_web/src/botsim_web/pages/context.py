"""What every page is given: the API, and the bot and run that the user is looking at."""

from functools import cached_property
from typing import Any, NoReturn

import streamlit as st

from botsim_web.pages.client import ACTIVE, Api, Refusal
from botsim_web.pages.look import VERDICTS, Data, counted, note, show, when


def talking_job(run: Data) -> Data | None:
    """Return the latest job that played the run's conversations."""
    return next((job for job in reversed(run["jobs"]) if job["kind"] in ("run", "simulate")), None)


def state_of(run: Data) -> str:
    job = talking_job(run)
    if job and job["state"] != "done":
        return "Could not run" if job["state"] == "failed" else str(job["state"]).capitalize()
    return VERDICTS.get(run["result"]["exit_code"], "Unknown") if run["result"] else "No results"


def can_resume(run: Data) -> bool:
    job = talking_job(run)
    if job is None or job["state"] in ACTIVE:
        return False
    return bool(job["state"] != "done" or (run["result"] and run["result"]["unfinished"]))


def reasons_of(run: Data) -> list[str]:
    """Return the verdict's reasons, as they read with no command line."""
    advice = " It can be resumed under Run." * (run["origin"] == "web")
    return [reason.replace(" Use --resume.", advice) for reason in run["result"]["reasons"]]


def warn_if_short(run: Data) -> None:
    if left_out := run["result"]["left_out"]:
        note(
            f"Run {run['number']} was limited, and left out {counted(left_out, 'conversation')} "
            "of a full run. Faults that only they would show are missed.",
            "warning",
        )


def label_of(run: Data) -> str:
    return f"Run {run['number']} · {state_of(run)} · {when(run['created_at'])}"


class PageContext:
    """Lasts for one drawing of a page. Choices are kept in the session, and in the address."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.pages: dict[str, Any] = {}
        self.projects: dict[str, Data] = {p["id"]: p for p in api.get("/projects")}
        self.bot = self._chosen("bot", self.projects)

    @staticmethod
    def _chosen(key: str, known: dict[str, Data]) -> str | None:
        wanted = st.session_state.get(key) or st.query_params.get(key)
        chosen = wanted if wanted in known else next(iter(known), None)
        if chosen:
            st.session_state[key] = chosen
            if st.query_params.get(key) != chosen:
                st.query_params[key] = chosen
        return chosen

    @cached_property
    def catalog(self) -> Data:
        return dict(self.api.get("/catalog"))

    @cached_property
    def project(self) -> Data:
        """The chosen bot. With none, the page ends with a way to add one."""
        if self.bot is None:
            self.lack("There is no bot yet.", "bots", "Add a bot")
        return dict(self.api.get(f"/projects/{self.bot}"))

    @cached_property
    def runs(self) -> list[Data]:
        """The bot's runs and drafts, the newest first."""
        return list(self.api.get("/runs", project=self.project["id"]))

    def reported(self) -> tuple[Data, Data]:
        """Let the user choose among the runs with results. Return that run, and its summary."""
        runs = {run["id"]: run for run in self.runs if run["result"]}
        # A run that has ended since the last look must not hide behind an earlier one.
        newest = (self.bot, next(iter(runs), None))
        before = st.session_state.get("newest") or newest
        if before != newest and before[0] == self.bot:
            st.session_state["run"] = newest[1]
        st.session_state["newest"] = newest
        if not (chosen := self._chosen("run", runs)):
            self.lack("This bot has no results yet.", "run", "Go to Run")
        labels = {id: f"Run {run['number']} · {state_of(run)}" for id, run in runs.items()}
        self.switch("run", "Run", labels)
        with st.sidebar:
            show("aside", when(runs[chosen]["created_at"]))
        return runs[chosen], self.api.get(f"/runs/{chosen}/summary")

    @staticmethod
    def switch(key: str, title: str, labels: dict[str, str]) -> None:
        # A widget's own state would be lost on a page that does not draw it.
        widget = f"{key}-{st.session_state[key]}-{hash(tuple(labels.items()))}"
        st.sidebar.selectbox(
            title,
            list(labels),
            index=list(labels).index(st.session_state[key]),
            format_func=labels.__getitem__,
            key=widget,
            on_change=lambda: st.session_state.update({key: st.session_state[widget]}),
        )

    def heading(self, title: str, about: str) -> None:
        st.title(title)
        show("aside", about)

    def go(self, page: str, **state: Any) -> NoReturn:
        st.session_state.update(state | ({"newest": None} if "run" in state else {}))
        st.switch_page(self.pages[page])

    def lack(self, text: str, page: str, label: str) -> NoReturn:
        note(text)
        if st.button(label, type="primary"):
            self.go(page)
        st.stop()

    def prepare(self, project: str, **run: Any) -> None:
        """Read a project's export into a new draft, and drop the drafts that this replaces."""
        api = self.api
        draft = api.post(f"/projects/{project}/runs", **run)
        try:
            api.finish(api.post(f"/runs/{draft['id']}/jobs", kind="prepare"))
        except Refusal:
            api.delete(f"/runs/{draft['id']}")
            raise
        for old in api.get("/runs", project=project):
            ours = [(job["kind"], job["state"] in ACTIVE) for job in old["jobs"]]
            if old["id"] != draft["id"] and ours == [("prepare", False)]:
                api.delete(f"/runs/{old['id']}")
