"""The newest export as BotSIM read it, and the overlay that Review and Test data edit."""

from typing import Any

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, lines_of, nouns_of
from botsim_web.pages.run_state import reading_settings

_TABLES = ("values", "acts", "wordings", "templates", "paraphrases")
_LISTS = ("dropped_paraphrases", "records", "mocks")
_EMPTY: Data = {"values": {}, "templates": {}, "paraphrases": {}, "records": []}


class Corrections:
    """Making one reads the export if need be, and draws the choice of language.

    Attributes:
        own: The entries that hold for that language: the overlay itself, or the language's table.
    """

    def __init__(self, context: PageContext, *, again: bool = False) -> None:
        self.context, api = context, context.api
        self.export = context.require_export()[0]
        self.overlay = api.get(f"/projects/{context.bot}/overlay")
        # Always there, so that the tabs below stay where they are, and stay open.
        waiting, choice = st.container(), st.container()
        if again or not (found := self._draft()):
            with waiting, st.spinner("Reading the export…"):
                run = {
                    "export": self.export,
                    "settings": reading_settings(context.project["settings"]),
                }
                id = context.prepare(context.project["id"], **run)["id"]
            found = id, api.get(f"/runs/{id}/review")
        self.draft, self.review = found
        if len(codes := self.review["languages"]) > 1:
            key = self.choice("language", codes)
            if (code := choice.selectbox("Language", codes, key=key, width=200)) != codes[0]:
                self.review = api.get(f"/runs/{self.draft}/review", language=code)
        code = self.review["language"]
        self.language = None if code == self.review["default_language"] else code
        tables = self.overlay["languages"]
        self.own = tables.get(code, _EMPTY) if self.language else self.overlay
        self.nouns = nouns_of(self.review)
        if told := st.session_state.pop("told", None):
            st.toast(told)

    def _draft(self) -> tuple[str, Data] | None:
        """Return what was read of the export, unless it would show what no longer holds."""
        context = self.context
        wanted = reading_settings(context.project["settings"])
        for run in context.runs:
            # A run that was played has been parsed again since it was prepared.
            jobs = [(job["kind"], job["state"]) for job in run["jobs"]]
            is_draft = not run["number"] and ("prepare", "done") in jobs
            if (
                is_draft
                and run["export_id"] == self.export
                and reading_settings(run["settings"]) == wanted
            ):
                review = dict(context.api.get(f"/runs/{run['id']}/review"))
                is_narrowed = "run.languages" in run["settings"]
                if (
                    review["overlay"]
                    and not is_narrowed
                    and _still_holds(review["overlay"], self.overlay)
                ):
                    return run["id"], review
        return None

    def save(self, unchanged: str = "Nothing has changed.", /, **change: Any) -> None:
        saved = self.context.api.patch(f"/projects/{self.context.bot}/overlay", **change)
        told = unchanged if _entries(saved) == _entries(self.overlay) else None
        st.session_state["told"] = told or "Saved. The next run will use it."
        st.rerun()

    def choice(self, name: str, options: list[str]) -> str:
        """Return a widget's key. A button elsewhere chooses for it by setting `wanted-NAME`."""
        key = f"{name}-{self.context.bot}"
        if (wanted := st.session_state.pop(f"wanted-{name}", None)) in options:
            st.session_state[key] = wanted
        return key

    def key(self, *parts: object) -> str:
        return f"{self.context.bot}-{self.language}-{hash(str(parts))}"

    def lines(self, label: str, lines: list[str], of: object, **options: Any) -> list[str]:
        key = self.key(label, of, lines)
        return lines_of(st.text_area(label, "\n".join(lines), key=key, **options))


def _entries(overlay: Data) -> Data:
    tables = {code: own for code, own in overlay["languages"].items() if any(own.values())}
    return overlay | {"languages": tables}


def _still_holds(then: Data, now: Data) -> bool:
    """A page can lay a new correction over what was read, but cannot take an old one out."""
    tables = ((then.get(name, {}), now.get(name, {})) for name in _TABLES)
    languages = then.get("languages", {}).items()
    return (
        all(new.get(key) == entry for old, new in tables for key, entry in old.items())
        and all(item in now.get(name, ()) for name in _LISTS for item in then.get(name, ()))
        and all(_still_holds(own, now["languages"].get(code, {})) for code, own in languages)
    )
