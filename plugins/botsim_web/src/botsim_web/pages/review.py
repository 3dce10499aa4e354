"""What BotSIM made of the export, and the corrections that are kept in the overlay."""

from collections import defaultdict
from typing import Any

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, lines_of, note, refusals, show, table

_SHOWN = 100
_ROLES = {"intent_success_message": "opens", "dialog_success_message": "closes"}


def page(context: PageContext) -> None:
    context.heading(
        "Review",
        "This is optional. Your corrections are kept apart from the export, so they hold for every "
        "later run and version.",
    )
    project, api = context.project, context.api
    parsed = next((run for run in context.runs if run["stage"] and run["export_id"]), None)
    if not any(upload["kind"] == "export" for upload in project["uploads"]):
        context.lack("This bot has no export yet.", "bots", "Upload an export")
    with st.container(horizontal=True):
        if parsed and st.button("Go on to the run", type="primary", icon=":material/play_arrow:"):
            context.go("run")
        again = st.button("Read the export again", help="With your corrections and settings.")
    if again or not parsed:
        with st.spinner("Reading the export…"):
            context.prepare(project["id"])
        st.rerun()
    review = api.get(f"/runs/{parsed['id']}/review")
    counts = {
        "Intents": len(review["intents"]),
        "Entities": len(review["entities"]),
        "Nodes": len(review["nodes"]),
        "Transitions": review["transitions"],
        "Findings so far": len(review["lint"]),
    }
    for column, (title, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(title, count, border=True)
    editor = _Editor(context, review, api.get(f"/projects/{project['id']}/overlay"))
    views = {
        "Values": editor.values,
        "Acts": editor.acts,
        "Paraphrases": editor.paraphrases,
        "Checks of the export": editor.checks,
    }
    for tab, view in zip(st.tabs(list(views)), views.values(), strict=True):
        with tab, refusals():
            view()


class _Editor:
    def __init__(self, context: PageContext, review: Data, overlay: Data) -> None:
        self.context, self.review, self.overlay = context, review, overlay

    def _save(self, **change: Any) -> None:
        self.context.api.patch(f"/projects/{self.context.bot}/overlay", **change)
        st.toast("Saved. The next run will use it.", icon=":material/check:")
        st.rerun()

    def _lines(self, label: str, lines: list[str], of: object, **options: Any) -> list[str]:
        key = f"{label}-{self.context.bot}-{of}-{hash(tuple(lines))}"
        return lines_of(st.text_area(label, "\n".join(lines), key=key, **options))

    def values(self) -> None:
        review, own = self.review, self.overlay["values"]
        made = {name: slot["values"] for name, slot in review["slots"].items()}
        made |= {name: texts for name, texts in review["entities"].items() if name not in made}
        if not made:
            note("This bot asks for no values.")
            return
        st.caption(
            "The answers that users will give. Put in your own where the bot needs real ones, such "
            "as order numbers that exist."
        )
        left, right = st.columns([3, 2], gap="medium")
        with left:
            rows = [
                {
                    "Name": name,
                    "Kind": "slot" if name in review["slots"] else "entity",
                    "Edited": "yes" * (name in own),
                    "Answers": ", ".join(own.get(name, texts)[:_SHOWN]),
                }
                for name, texts in made.items()
            ]
            table(rows)
        name = right.selectbox("Slot or entity", list(made))
        with right.form("values", border=False):
            current = own.get(name, made[name])
            answers = self._lines("Answers, one a line", current, name, height=160)
            change: Data = {} if answers == current else {"values": {name: answers or None}}
            if name in review["slots"]:
                key = f"inform.{name}"
                old = self.overlay["templates"].get(key, [])
                sentences = self._lines(
                    "Sentences to say them in", old, name, placeholder="make it {value}", height=68
                )
                change["templates"] = {key: sentences or None}
            with st.container(horizontal=True):
                save = st.form_submit_button("Save the values")
                reset = st.form_submit_button("Reset", type="tertiary", disabled=name not in own)
        if save:
            self._save(set=change)
        if reset:
            self.context.api.patch(
                f"/projects/{self.context.bot}/overlay", set={"values": {name: None}}
            )
            with st.spinner("Making the values again…"):
                self.context.prepare(self.context.project["id"])
            st.rerun()

    def acts(self) -> None:
        overlay = self.overlay
        wordings = {text for texts in overlay["wordings"].values() for text in texts}
        acts: dict[str, dict[str, None]] = defaultdict(dict)
        for dialog in self.review["acts"].values():
            for act, texts in dialog.items():
                for text in texts:
                    if text not in wordings or text in overlay["wordings"]:
                        acts[text][_ROLES.get(act, act)] = None
        if not acts:
            note("This bot has no messages.")
            return
        st.caption(
            "What each of the bot's messages does, and whether it opens or closes a task. Add the "
            "other wordings that your deployed bot uses."
        )
        left, right = st.columns([3, 2], gap="medium")
        edited = {*overlay["acts"], *overlay["wordings"], *overlay["small_talk"]}
        with left:
            rows = [
                {
                    "Message": t,
                    "Act": overlay["acts"].get(t, ", ".join(found)),
                    "Edited": "yes" * (t in edited),
                }
                for t, found in acts.items()
            ]
            wide = st.column_config.TextColumn(width=330)
            table(rows, column_config={"Message": wide})
        text = right.selectbox("Message", list(acts))
        with right.form("acts", border=False):
            act = st.text_input(
                "Act",
                overlay["acts"].get(text, ""),
                placeholder="As it was read",
                help="Such as `confirm`, `choice` or `request`. It decides how the user answers.",
                key=f"act-{self.context.bot}-{text}",
            )
            others = self._lines(
                "Other wordings, one a line", overlay["wordings"].get(text, []), text
            )
            idle = st.checkbox(
                "Small talk: it may come at any time, and means nothing",
                text in overlay["small_talk"],
                key=f"idle-{self.context.bot}-{text}",
            )
            save = st.form_submit_button("Save the message")
        if save:
            change = {"acts": {text: act.strip() or None}, "wordings": {text: others or None}}
            self._save(set=change, **{"add" if idle else "remove": {"small_talk": [text]}})

    def paraphrases(self) -> None:
        overlay, intents = self.overlay, self.review["intents"]
        if not intents:
            note("This bot has no intents.")
            return
        st.caption(
            "Rewordings of the training phrases, which test how well the bot understands. Drop "
            "those that no user would say, and add your own."
        )
        left, right = st.columns([3, 2], gap="medium")
        intent = right.selectbox("Intent", intents)
        own, dropped = overlay["paraphrases"].get(intent, []), overlay["dropped_paraphrases"]
        made = [
            probe
            for probe in self.review["paraphrases"]
            if probe["intent"] == intent and probe["text"] != probe["seed"]
        ]
        rows = [
            {"Paraphrase": p["text"], "Of the phrase": p["seed"], "Split": p["split"]}
            for p in made
            if p["text"] not in dropped
        ]
        rows += [{"Paraphrase": text, "Of the phrase": "(your own)"} for text in own]
        with left:
            table(rows) if rows else note("This intent has no paraphrases.")
        with right.form("paraphrases", border=False):
            choices = list(dict.fromkeys([*(probe["text"] for probe in made), *dropped]))
            unwanted = st.multiselect(
                "Never use", choices, dropped, key=f"drop-{self.context.bot}-{intent}-{dropped}"
            )
            added = self._lines("Your own, one a line", own, intent)
            save = st.form_submit_button("Save the paraphrases")
        if save:
            self._save(
                set={"paraphrases": {intent: added or None}},
                add={"dropped_paraphrases": unwanted},
                remove={"dropped_paraphrases": [text for text in dropped if text not in unwanted]},
            )

    def checks(self) -> None:
        lint, warnings = self.review["lint"], self.review["warnings"]
        if lint:
            st.caption(f"{counted(len(lint), 'finding')}, with no conversation yet.")
            show("findings", lint[:_SHOWN])
        else:
            note("Nothing is wrong that the export alone shows.", "passed")
        if warnings:
            st.subheader("Not represented, and so not tested")
            table([{"What": w["message"], "Where": w["where"]} for w in warnings])
