"""The answers that simulated users give: single values, and the records of whole customers."""

import re

import streamlit as st

from botsim_core import capital, plural
from botsim_web.pages.client import Refusal
from botsim_web.pages.corrections import Corrections
from botsim_web.pages.look import Data, note, show, table

_SHOWN = 100


def values(editor: Corrections) -> None:
    review, own, nouns = editor.review, editor.own["values"], editor.nouns
    slots = review["slots"]
    made = {name: own.get(slot["entity"], slot["values"]) for name, slot in slots.items()}
    made |= {name: texts for name, texts in review["entities"].items() if name not in made}
    made |= {name: [] for name in (*review["arguments"], *own) if name not in made}
    if not made:
        note("This bot asks for no values.")
        return
    st.caption(
        "The answers that users will give. Put in your own where the bot needs real ones, such "
        "as order numbers that exist."
        + " Codes and names of the default language hold here too."
        * bool(editor.language)
    )
    kinds = dict.fromkeys(review["arguments"], f"input of a {nouns['tool']}")
    kinds |= dict.fromkeys(review["entities"], nouns["entity"])
    kinds |= dict.fromkeys(slots, nouns["slot"])
    recorded = {slot for record in editor.own["records"] for slot in record}
    left, right = st.columns([2, 3], gap="medium")
    with right:
        rows = [
            {
                "Name": name,
                "Kind": kinds.get(name, "not in the export"),
                "From": "customers" if name in recorded else "you" if name in own else "BotSIM",
                "Answers": ", ".join(own.get(name, texts)[:_SHOWN]),
            }
            for name, texts in made.items()
        ]
        table(rows)
    label = f"{capital(nouns['slot'])} or {nouns['entity']}"
    name = left.selectbox(label, list(made), key=editor.choice("slot", list(made)))
    with left.form("values", border=False):
        if asked := slots.get(name, {}).get("question"):
            show("aside", f'The bot asks: "{asked}"')
        if name in recorded:
            note("Users take this from the customers, so change it there.")
        current = own.get(name, made[name])
        # A box that was emptied is filled again, even if nothing had to be stored.
        emptied = st.session_state.get("emptied", 0)
        answers = editor.lines("Answers, one a line", current, (name, emptied), height=140)
        change: Data = {} if answers == current else {"values": {name: answers or None}}
        if name in slots:
            key = f"inform.{name}"
            old = editor.own["templates"].get(key, [])
            sentences = editor.lines(
                "Sentences to say them in", old, name, placeholder="make it {value}", height=68
            )
            change["templates"] = {key: sentences or None}
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the values", type="primary")
            reset = st.form_submit_button("Reset", type="tertiary", disabled=name not in own)
    if save:
        st.session_state["emptied"] = emptied + (not answers)
        why = " With no answers of yours, users give BotSIM's own." * (not answers)
        editor.save(f"Nothing has changed.{why}", set=change, language=editor.language)
    if reset:
        editor.save(set={"values": {name: None}}, language=editor.language)


def customers(editor: Corrections, needed: list[str]) -> None:
    """`needed` are the slots that keep parts of the bot untested."""
    records, slots = editor.own["records"], editor.review["slots"]
    if not slots and not records:
        note("This bot asks for no values.")
        return
    st.caption(
        "Answers that belong together, such as an account and its PIN. Each simulated user keeps "
        "to one customer. Use test accounts, since these values appear in the transcripts."
    )
    used = list(dict.fromkeys(slot for record in records for slot in record))
    left, right = st.columns([2, 3], gap="medium")
    with right:
        if records:
            rows = [
                {" ": f"Customer {n + 1}"} | {s: r.get(s) for s in used}
                for n, r in enumerate(records)
            ]
            table(rows)
        elif editor.language and editor.overlay["records"]:
            note("This language uses the codes and names of the default language's customers.")
        else:
            note("There is no customer yet.")
    place = left.selectbox(
        "Customer",
        [-1, *range(len(records))],
        format_func=lambda n: f"Customer {n + 1}" if n >= 0 else "A new customer",
        key=editor.key("customer", records),
    )
    old = records[place] if place >= 0 else {}
    names = list(dict.fromkeys([*slots, *used]))
    first = [name for name in dict.fromkeys([*used, *needed]) if name in names]
    label = f"{capital(plural(editor.nouns['slot']))} that belong together"
    chosen = left.multiselect(label, names, first, key=editor.key("fields", first))
    with left.form("customer", border=False):
        new = {slot: _field(editor, slot, old, records) for slot in chosen}
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the customer", type="primary", disabled=not chosen)
            remove = st.form_submit_button("Remove", type="tertiary", disabled=not old)
    if save and not all(new.values()):
        lacking = next(slot for slot, text in new.items() if not text)
        raise Refusal(f'Fill in "{lacking}", or take it out of the list above.')
    if save or remove:
        added, gone = [new] * save, [old] * bool(old)
        editor.save(add={"records": added}, remove={"records": gone}, language=editor.language)


def _field(editor: Corrections, slot: str, record: Data, records: list[Data]) -> str:
    show("label", slot, editor.review["slots"].get(slot, {}).get("question", ""))
    # A label is read as Markdown, so this one keeps only the name's letters and digits.
    label = " ".join(["Answer for", *re.findall(r"[^\W_]+", slot)])
    key = editor.key("answer", slot, record, records)
    return str(
        st.text_input(label, record.get(slot, ""), key=key, label_visibility="collapsed")
    ).strip()
