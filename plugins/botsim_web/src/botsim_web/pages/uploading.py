"""A choice among a bot's uploads of one kind, beside a field that adds one."""

from collections.abc import Callable
from threading import Lock
from typing import Any

import streamlit as st

from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note


def chosen_upload(
    context: PageContext,
    kind: str,
    labels: dict[str, str],
    chosen: str,
    *,
    label: str,
    adding: str,
    check: Callable[[str], Data],
    help: str | None = None,
) -> str | None:
    """`check` makes a draft with a new upload. That is kept only if this raises no refusal."""
    key = f"{kind}-{context.bot}"
    left, right = st.columns(2)
    upload = left.selectbox(
        label,
        list(labels),
        list(labels).index(chosen),
        labels.__getitem__,
        key=f"{key}-{hash(tuple(labels))}",
        help=help,
    )
    # The uploader is replaced once its file is dealt with, so no file lingers there.
    taken = st.session_state.setdefault(key, {"files": 0, "refusal": ""})
    if file := right.file_uploader(adding, key=f"{key}-file-{taken['files']}"):
        with right, st.spinner("Reading the file…"), taken.setdefault("lock", Lock()):
            if taken.get("id") != file.file_id:
                taken |= {"id": file.file_id, "refusal": _add(context, file, kind, check)}
                taken["files"] += 1
        st.rerun()
    if taken["refusal"]:
        note(f"The file was not added. {taken['refusal']}", "error")
        taken["refusal"] = ""
    return upload or None


def _add(context: PageContext, file: Any, kind: str, check: Callable[[str], Data]) -> str:
    """Return why the file does not fit, if it does not."""
    api, upload = context.api, None
    try:
        upload = api.upload(f"/projects/{context.bot}/uploads", file, kind=kind)
        api.delete(f"/runs/{check(upload['id'])['id']}")
    except Refusal as refusal:
        if upload:
            api.delete(f"/uploads/{upload['id']}")
        return str(refusal)
    return ""
