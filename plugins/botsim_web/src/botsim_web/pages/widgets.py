"""Controls that several pages draw."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages.actions import action
from botsim_web.pages.client import ACTIVE, Api, Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, show


def active_job(api: Api, id: str) -> Data:
    """Return a job that is under way. Once it is not, the whole page is drawn again."""
    try:
        job = api.get(f"/jobs/{id}")
    except Refusal:
        st.rerun()
    if job["state"] not in ACTIVE:
        st.rerun()
    return dict(job)


def is_stopping(id: str) -> bool:
    return bool(st.session_state.get("stopping") == id)


def cancel(api: Api, id: str, *, cut_off: bool = False) -> None:
    # The API cuts a job off at the second request, which a double click must not send.
    if cut_off or not is_stopping(id):
        st.session_state["stopping"] = id
        # It may just have ended by itself.
        with suppress(Refusal):
            api.post(f"/jobs/{id}/cancel")


def cancel_button(api: Api, id: str) -> None:
    on_click = partial(cancel, api, id)
    st.button("Cancel", key=f"cancel-{id}", on_click=on_click, disabled=is_stopping(id))


def download_button(
    context: PageContext, label: str, content: Callable[[], bytes], ending: str, **options: Any
) -> None:
    """Draw a button that fetches `content` on a click, into a file that is named after the bot."""
    bot = "-".join(re.findall(r"\w+", context.project["name"]))[:40] or "bot"
    st.download_button(
        label,
        content,
        file_name=f"{bot}-{context.project['id'][:4]}-{ending}",
        mime="application/octet-stream",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def download(context: PageContext, label: str, path: str, ending: str, **query: Any) -> None:
    download_button(context, label, partial(context.api.fetch, path, **query), ending)


def delete_button(context: PageContext, label: str, warning: str, path: str, name: str) -> bool:
    """Ask once more, and return whether `path` was deleted."""
    with st.popover(label, key=f"delete-{name}"):
        show("aside", warning)
        return bool(action("Delete it for good", partial(context.api.delete, path), name=name))


def paged(label: str, items: list[Data], size: int, **options: Any) -> list[Data]:
    """Return `size` of the items. If there are more, the user chooses which."""
    if len(items) <= size:
        return items
    start = st.selectbox(
        label,
        range(0, len(items), size),
        format_func=lambda n: f"{n + 1} to {min(n + size, len(items))} of {len(items)}",
        **options,
    )
    return items[start : start + size]
