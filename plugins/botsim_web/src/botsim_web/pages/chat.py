"""Talking to the bot yourself, and keeping the conversation as a test."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages import setup, side_jobs
from botsim_web.pages.actions import action
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.fields import Fields
from botsim_web.pages.look import Data, note, show
from botsim_web.wording import plain

_FILE = "chats.yaml"


def page(context: PageContext) -> None:
    context.heading("Chat", "Talk to the bot yourself, and save the conversation as a test.")
    context.require_export()
    runs = {run["id"]: run for run in side_jobs.side_runs(context, "chat")}
    # After a reload the session has forgotten its own, which is most likely the newest.
    own = st.session_state.get(key := f"chat-{context.bot}")
    id = st.session_state[key] = own if own in runs else next(iter(runs), None)
    chat = context.api.get(f"/runs/{id}/chat") if id else None
    left, right = st.columns([3, 2], gap="large")
    with left:
        if id and chat:
            _conversation(context, id, chat)
        else:
            note("Start a conversation. A deployed bot will act on what you tell it.")
    with right:
        if id and chat and any(turn["said"] for turn in chat["turns"]):
            with st.container(border=True):
                _saving(context, id, chat)
        with st.container(border=True):
            if started := _starting(context, chat, is_own=own == id):
                st.session_state[key] = started["id"]
                st.rerun()


def _starting(context: PageContext, chat: Data | None, *, is_own: bool) -> Any:
    fields = Fields(context)
    setup.client_field(context, fields)
    language = None
    if chat and len(codes := chat["languages"]) > 1:
        language = st.selectbox("Language", codes, codes.index(chat["language"]))

    def start() -> Any:
        if chat and is_own and chat["state"] != "ended":
            with suppress(Refusal):
                context.api.post(f"/jobs/{chat['job_id']}/cancel")
        path = f"/projects/{context.bot}/chats"
        return context.api.post(path, settings=fields.settings, language=language)

    label = "Start a new conversation" if chat else "Start a conversation"
    return action(label, start, among=context.bot, type="secondary" if chat else "primary")


def _conversation(context: PageContext, id: str, chat: Data) -> None:
    turns, state = chat["turns"], chat["state"]

    def send(field: str) -> None:
        if text := st.session_state.get(field):
            try:
                context.api.post(f"/runs/{id}/chat", text=text)
            except Refusal as refusal:
                st.session_state["chat-refusal"] = str(refusal)

    with st.container(border=True, height=440, autoscroll=True):
        show("team.turns", turns)
        if state == "waiting":
            _waiting(context, id)
        elif state == "open" and len(turns) == 1 and not turns[0]["messages"]:
            show("aside", "The bot waits for you to begin.")
    if refusal := st.session_state.pop("chat-refusal", None):
        note(refusal, "error")
    if chat["error"]:
        note(plain(chat["error"]), "error")
    elif state == "ended":
        by_bot = turns and turns[-1]["ended"]
        note(
            "The bot has ended the conversation."
            if by_bot
            else "This chat is over. You can start a new one."
        )
    if state != "ended":
        field = f"message-{id}"
        # It stays enabled while the bot replies, or it would lose the focus at each turn.
        st.chat_input("Your message", key=field, max_chars=2000, on_submit=send, args=(field,))
    if state == "open" and (buttons := turns[-1]["buttons"]):
        # A select box, since the label of a button would be read as Markdown.
        field = f"press-{id}-{len(turns)}"
        st.selectbox("Or press a button", buttons, None, key=field, on_change=send, args=(field,))


@st.fragment(run_every=0.5)
def _waiting(context: PageContext, id: str) -> None:
    with suppress(Refusal):
        if context.api.get(f"/runs/{id}/chat")["state"] == "waiting":
            show("aside", "Waiting for the bot…")
            return
    st.rerun()


def _saving(context: PageContext, id: str, chat: Data) -> None:
    st.subheader("Keep it as a test")
    if problem := context.api.get("/features")["tests"]:
        note(problem, "warning")
        return
    saved: dict[Any, str] = st.session_state.setdefault("chats-saved", {})
    if name := saved.get(so_far := (id, len(chat["turns"]))):
        note(f'Saved as the test "{name}". The next run will play it.', "passed")
        show("aside", "Replace what will change, such as a date or an order number, with *.")
        if st.button("Read it under Tests"):
            editor = st.session_state.setdefault(f"editor-{context.bot}", {"drawn": 0})
            editor.update(name=_FILE, drawn=editor["drawn"] + 1)
            context.go("tests")
        return
    show("aside", "Every later run will say the same, and expect these replies.")
    work = partial(context.api.post, f"/runs/{id}/chat/test", file=_FILE)
    if test := action("Save as a test", work, name=id, waiting="Saving…", type="primary"):
        saved[so_far] = test["name"]
        st.rerun()
