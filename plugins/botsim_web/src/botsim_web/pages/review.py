"""What BotSIM made of the export, and the corrections of its messages and phrases."""

from collections import defaultdict

import streamlit as st

from botsim_core import capital, plural
from botsim_web.pages.context import PageContext
from botsim_web.pages.corrections import Corrections
from botsim_web.pages.look import note, refusals, show, table
from botsim_web.wording import plain

_SHOWN = 100
_ACTS = {
    "intent_success_message": "opens a task",
    "dialog_success_message": "closes a task",
    "request": "asks for a value",
    "choice": "offers a choice",
    "confirm": "asks for yes or no",
    "retry": "asks again",
    "request_intent": "asks what the user wants",
    "challenge": "asks to type a code back",
    "inform": "tells something",
}


def page(context: PageContext) -> None:
    context.heading(
        "Review",
        "What BotSIM read in the export. You need change nothing here. Your corrections hold for "
        "every later run and version.",
    )
    _, version = context.require_export()
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Go on to the run", type="primary", icon=":material/play_arrow:"):
            context.go("run")
        again = st.button("Read the export again", help="With your corrections and settings.")
        show("aside", f"The newest export: {version}")
    editor = Corrections(context, again=again)
    review, nouns = editor.review, editor.nouns
    counts = {
        nouns["intent"]: len(review["intents"]),
        nouns["entity"]: len(review["entities"]),
        nouns["node"]: len(review["nodes"]),
        nouns["transition"]: review["transitions"],
    }
    tiles = [(capital(plural(noun)), f"{count:,}", "") for noun, count in counts.items()]
    show("tiles", [*tiles, ("Findings so far", f"{len(review['lint']):,}", "")])
    views = {"Findings so far": _findings, "Messages": _messages, "Reworded phrases": _paraphrases}
    tabs = st.tabs(list(views))
    for tab, view in zip(tabs, views.values(), strict=True):
        with tab, refusals():
            view(editor)


def _findings(editor: Corrections) -> None:
    lint, warnings = editor.review["lint"], editor.review["warnings"]
    if lint:
        st.caption("The export alone shows these. A run finds more, and lets you accept any.")
        ranked = sorted(lint, key=lambda finding: finding["severity"] != "error")
        show("fixes", ranked[:_SHOWN])
        if len(lint) > _SHOWN:
            st.caption(f"These are the first {_SHOWN}. A run lists all.")
    else:
        note("The export alone shows nothing wrong. A run may still find faults.", "passed")
    if warnings:
        st.subheader("What BotSIM cannot test")
        table([{"What": plain(w["message"]), "Where": w["where"]} for w in warnings])


def _act(name: str) -> str:
    """The act map follows an act with what it is about."""
    kind = max((k for k in _ACTS if f"{name}_".startswith(f"{k}_")), key=len, default=None)
    return _ACTS[kind] if kind else name.replace("_", " ")


def _messages(editor: Corrections) -> None:
    overlay = editor.overlay
    wordings = {text for texts in overlay["wordings"].values() for text in texts}
    acts: dict[str, dict[str, None]] = defaultdict(dict)
    for dialog in editor.review["acts"].values():
        for act, texts in dialog.items():
            for text in texts:
                if text not in wordings or text in overlay["wordings"]:
                    acts[text][_act(act)] = None
    st.caption("What each message does. Add the other wordings that your deployed bot uses.")
    edited = dict.fromkeys([*overlay["acts"], *overlay["wordings"]])
    # A correction that outlived its message must still be within reach.
    messages = list(dict.fromkeys([*acts, *edited]))
    left, right = st.columns([3, 2], gap="medium")
    with left:
        rows = [
            {
                "Message": text,
                "It": _act(overlay["acts"].get(text, "")) or ", ".join(acts.get(text, ())),
                "Edited": "yes" * (text in edited),
            }
            for text in messages
        ]
        wide = {"Message": st.column_config.TextColumn(width=330)}
        table(rows, column_config=wide) if rows else note("The export has no messages.")
    with right:
        if messages:
            _message(editor, st.selectbox("Message", messages))
        with st.form("small-talk", border=False):
            old = overlay["small_talk"]
            told = "Messages that may come at any time and mean nothing, such as “One moment.”"
            new = editor.lines("Small talk, one a line", old, "", help=told, height=80)
            save = st.form_submit_button("Save the small talk")
        if save:
            gone = [text for text in old if text not in new]
            editor.save(add={"small_talk": new}, remove={"small_talk": gone})


def _message(editor: Corrections, text: str) -> None:
    overlay = editor.overlay
    with st.form("acts", border=False):
        names = list(dict.fromkeys(["", *editor.review["act_names"], *overlay["acts"].values()]))
        act = st.selectbox(
            "What it does",
            names,
            names.index(overlay["acts"].get(text, "")),
            lambda name: _ACTS.get(name, name) or "As it was read",
            help="It decides how the user answers.",
            key=editor.key("act", text),
        )
        old = overlay["wordings"].get(text, [])
        others = editor.lines("Other wordings, one a line", old, text, height=80)
        save = st.form_submit_button("Save the message")
    if save:
        editor.save(set={"acts": {text: act or None}, "wordings": {text: others or None}})


def _paraphrases(editor: Corrections) -> None:
    if not (
        intents := list({**dict.fromkeys(editor.review["intents"]), **editor.own["paraphrases"]})
    ):
        note("This bot has no training phrases to reword.")
        return
    st.caption(
        "BotSIM rewords the training phrases to test how well the bot understands. Drop those "
        "that no user would say, and add your own."
    )
    left, right = st.columns([3, 2], gap="medium")
    intent = right.selectbox(capital(editor.nouns["intent"]), intents)
    own, dropped = editor.own["paraphrases"].get(intent, []), editor.overlay["dropped_paraphrases"]
    made = [
        probe
        for probe in editor.review["paraphrases"]
        if probe["intent"] == intent and probe["text"] not in (probe["seed"], *own)
    ]
    rows = [
        {"Reworded": probe["text"], "Training phrase": probe["seed"]}
        for probe in made
        if probe["text"] not in dropped
    ]
    rows += [{"Reworded": text, "Training phrase": "(your own)"} for text in own]
    with left:
        table(rows) if rows else note("None of its phrases was reworded.")
    with right.form("paraphrases", border=False):
        choices = list(dict.fromkeys([*(probe["text"] for probe in made), *dropped]))
        key = editor.key("drop", intent, dropped)
        unwanted = st.multiselect("Never use", choices, dropped, key=key)
        added = editor.lines("Your own, one a line", own, intent)
        save = st.form_submit_button("Save the phrases")
    if save:
        editor.context.api.patch(
            f"/projects/{editor.context.bot}/overlay",
            add={"dropped_paraphrases": unwanted},
            remove={"dropped_paraphrases": [text for text in dropped if text not in unwanted]},
        )
        editor.save(set={"paraphrases": {intent: added or None}}, language=editor.language)
