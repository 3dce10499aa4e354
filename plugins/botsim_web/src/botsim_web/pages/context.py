"""What every page is given: the API, and the bot and run that the user is looking at."""

import json
import time
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import streamlit as st

from botsim_web.pages.client import ACTIVE, Api, Refusal
from botsim_web.pages.look import Data, note, show, upload_labels
from botsim_web.pages.run_state import is_idle, state_of, talking_job
from botsim_web.wording import plain

_TRIES = 2


class PageContext:
    """Lasts for one drawing of a page. Choices are kept in the session, and in the address."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.pages: dict[str, Any] = {}
        self.projects: dict[str, Data] = {p["id"]: p for p in api.get("/projects")}
        wanted = self._wanted("bot")
        # What was clicked for a bot that is gone must not be done to the one that takes its place.
        self.was_deleted = bool(wanted) and wanted not in self.projects
        self.bot = self._chosen("bot", self.projects)

    @staticmethod
    def _wanted(key: str) -> Any:
        return st.session_state.get(key, st.query_params.get(key))

    def _chosen(self, key: str, known: dict[str, Data]) -> str | None:
        wanted = self._wanted(key)
        st.session_state[key] = chosen = wanted if wanted in known else next(iter(known), None)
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

    def require_export(self) -> tuple[str, str]:
        """Return the newest one's id and label. With none, the page ends with a way to add it."""
        if not (exports := upload_labels(self.project, "export")):
            self.lack("This bot has no export yet.", "bots", "Upload an export")
        return next(iter(exports.items()))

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
        runs[chosen] = self.up_to_date(runs[chosen])
        labels = {id: f"Run {run['number']} · {state_of(run)}" for id, run in runs.items()}
        self.switch("run", "Run", labels)
        return runs[chosen], self.api.get(f"/runs/{chosen}/summary", for_pages=True)

    def up_to_date(self, run: Data) -> Data:
        """Return a run once its result follows the bot's acceptances, out of turn if need be."""
        path = f"/runs/{run['id']}"
        job = talking_job(run)
        if not (run["result"] or {}).get("outdated") or (job and job["state"] in ACTIVE):
            return run
        with st.spinner("Reporting the run again, with the findings that are now accepted…"):
            for _ in range(_TRIES):
                for job in run["jobs"][-1:]:
                    self.api.wait(job)
                if not (run := dict(self.api.get(path)))["result"]["outdated"]:
                    return run
                # Another tab may have been faster.
                with suppress(Refusal):
                    self.api.post(f"{path}/jobs", kind="report")
                run = self.api.get(path)
        why = run["jobs"] and run["jobs"][-1]["error"]
        why = plain(why or "Try again later.")
        note(f"This run is shown with earlier acceptances. {why}", "warning")
        return run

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
        # `st.query_params` would add a step to the browser's history, and Back take two presses.
        # The comment makes the script a new one at each drawing, so that it runs again.
        st.sidebar.html(
            "<script class='bs-address'>{const url = new URL(location);"
            f"url.searchParams.set({json.dumps(key)}, {json.dumps(st.session_state[key])});"
            f"history.replaceState(history.state, '', url);}} // {time.time()}</script>",
            unsafe_allow_javascript=True,
        )

    def heading(self, title: str, about: str) -> None:
        st.title(title)
        show("aside", about)

    def go(self, page: str, **state: Any) -> NoReturn:
        st.session_state.update(state | ({"newest": None} if "run" in state else {}))
        st.switch_page(self.pages[page])

    def lack(self, text: str, page: str, label: str) -> NoReturn:
        note(text)
        # A link, since this drawing may be the only one that shows it.
        st.page_link(self.pages[page], label=label, icon=":material/arrow_forward:")
        st.stop()

    def draft(self, project: str, kind: str, **run: Any) -> Data:
        """Make a run, and take it through a job that plays nothing. If that fails, none is left."""
        draft = self.api.post(f"/projects/{project}/runs", **run)
        try:
            self.api.finish(self.api.post(f"/runs/{draft['id']}/jobs", kind=kind))
        except Refusal:
            self.api.delete(f"/runs/{draft['id']}")
            raise
        return dict(draft)

    def prepare(self, project: str, **run: Any) -> Data:
        """Read a project's export into a new draft, and drop the drafts that this replaces."""
        api, draft = self.api, self.draft(project, "prepare", **run)
        for old in api.get("/runs", project=project):
            is_ours = {job["kind"] for job in old["jobs"]} - {"blockers"} == {"prepare"}
            if old["created_at"] < draft["created_at"] and is_ours and is_idle(old):
                with suppress(Refusal):
                    api.delete(f"/runs/{old['id']}")
        return draft
