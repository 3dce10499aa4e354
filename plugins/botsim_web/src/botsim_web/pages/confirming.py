"""Saying whether BotSIM has guessed the intent of a user's message rightly."""

from functools import partial

import streamlit as st

from botsim_web.labels import NEW_INTENT, NO_INTENT
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, show

_BATCH, _LISTED = 10, 20
_SPECIAL = {NO_INTENT: "No request at all", "": "The guess is wrong, and I know no better"}


def _told(intent: str) -> str:
    if intent.startswith(NEW_INTENT):
        return f'A new intent, "{intent.removeprefix(NEW_INTENT)}"'
    return _SPECIAL.get(intent, intent)


def _named(intent: str) -> str:
    return f'"{intent}"' if _told(intent) == intent else _told(intent)


def _words(row: Data) -> Data:
    return {"text": row["text"], "language": row["language"]}


def _change(context: PageContext, **change: list[Data]) -> None:
    """Each answer is stored at once, so none waits for a button."""
    try:
        context.api.patch(f"/projects/{context.bot}/labels", **change)
    except Refusal as refusal:
        st.session_state["labels-refusal"] = str(refusal)


def guesses(context: PageContext, run: Data, study: Data, labels: list[Data]) -> None:
    # A row keeps its place once it is answered, or a double click would answer the next one too.
    state = st.session_state.setdefault(f"guesses-{run['id']}", {"rows": None, "skipped": 0})
    found = context.api.get(f"/runs/{run['id']}/guesses", offset=state["skipped"], limit=_BATCH)
    if not state["rows"]:
        state["rows"] = found["guesses"]
    if refusal := st.session_state.pop("labels-refusal", None):
        note(refusal, "error")
    known = {(label["text"], label["language"]): label["intent"] for label in labels}
    if state["rows"]:
        show(
            "aside",
            f"{counted(found['total'], 'message')} to go, those that teach the most first. Stop "
            "whenever you like: each answer is kept at once. Every later run tests it, and offers "
            "it as a phrase.",
        )
    else:
        note("No message waits to be confirmed. A new study of a sheet or of logs finds some.")
    new = (intent for intent in known.values() if intent.startswith(NEW_INTENT))
    intents = list(dict.fromkeys([*study["intents"], *new]))
    for number, row in enumerate(state["rows"]):
        given = known.get((row["text"], row["language"]))
        _row(context, row, given, intents, f"{run['id']}-{state['skipped']}-{number}")

    def go_on() -> None:
        state["skipped"] += sum((r["text"], r["language"]) not in known for r in state["rows"])
        state.update(rows=None, skipped=state["skipped"] * (state["skipped"] < found["total"]))

    if state["rows"]:
        st.button(f"The next {_BATCH}", on_click=go_on, key=f"next-{hash(str(state['rows']))}")
    if labels:
        confirmed(context, labels)


def _row(context: PageContext, row: Data, given: str | None, intents: list[str], key: str) -> None:
    box = st.container(border=True, key=f"guess-{key}")
    key = f"{key}-{hash((row['text'], given))}"
    text, right, other = box.columns([6, 2, 4], vertical_alignment="center")

    def label(intent: str) -> None:
        _change(context, set=[_words(row) | {"intent": intent, "guess": row["guess"]}])

    def choose() -> None:
        chosen = st.session_state[f"other-{key}"]
        if chosen is not None:
            label(options.get(chosen, NEW_INTENT + chosen))

    with text:
        show("team.guess", row, _named(row["guess"]) if row["guess"] else "")
    if given is not None:
        with right:
            show("team.tag", "Confirmed", "passed")
        with other.container(horizontal=True, vertical_alignment="center", wrap=False):
            show("aside", _named(given))
            undo = partial(_change, context, remove=[_words(row)])
            st.button("Undo", key=f"undo-{key}", type="tertiary", on_click=undo)
        return
    likeliest = dict.fromkeys([*row["others"], *_SPECIAL, *intents])
    options = {_told(intent): intent for intent in likeliest}
    right.button(
        "That is right",
        key=f"right-{key}",
        width="stretch",
        disabled=not row["guess"],
        on_click=label,
        args=(row["guess"],),
    )
    other.selectbox(
        "It is something else",
        list(options),
        None,
        key=f"other-{key}",
        placeholder="Another intent, or type a new one",
        label_visibility="collapsed",
        accept_new_options=True,
        on_change=choose,
    )


def confirmed(context: PageContext, labels: list[Data]) -> None:
    with st.expander(f"Confirmed so far: {len(labels):,}", key="confirmed"):
        wanted = st.text_input("Find", placeholder="Words or an intent").casefold().split()
        found = [
            label
            for label in labels
            if all(word in f"{label['text']} {label['intent']}".casefold() for word in wanted)
        ]
        for label in found[:_LISTED]:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show("team.label", label, _named(label["intent"]))
                st.button(
                    "Take back",
                    key=f"back-{hash((label['text'], label['language']))}",
                    type="tertiary",
                    on_click=partial(_change, context, remove=[_words(label)]),
                )
        if len(found) > _LISTED:
            show("aside", f"These are the newest {_LISTED} of {len(found):,}.")
