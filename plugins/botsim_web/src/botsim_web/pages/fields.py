"""The fields of the form that starts a run."""

from typing import Any

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, show
from botsim_web.wording import plain


class Fields:
    """Each field starts from the project's settings, and writes into `settings`."""

    def __init__(self, context: PageContext) -> None:
        self.context, self.saved = context, context.project["settings"]
        # An offer may have been withdrawn, so these are only what the form now shows.
        redrawn = {c["kind"] for c in context.catalog["components"]} - {"parser"}
        self.settings = {k: v for k, v in self.saved.items() if k.split(".")[0] not in redrawn}
        self._own_client = True

    def choose_another_bot(self, settings: Data) -> None:
        """Start the client's fields from `settings`, and keep them apart from the bot's own."""
        own = {k: v for k, v in self.saved.items() if not k.startswith("client.")}
        self.saved = own | {k: v for k, v in settings.items() if k.startswith("client.")}
        self._own_client = False

    def keep(self, key: str, value: Any, default: Any) -> None:
        self.settings.pop(key, None)
        if value != default:
            self.settings[key] = value

    def _key(self, key: str) -> str:
        is_apart = key.startswith("client.") and not self._own_client
        return f"{self.context.bot}-{'other-' * is_apart}{key}"

    def offers(self, kind: str) -> dict[str, Data]:
        components = self.context.catalog["components"]
        return {c["name"]: c for c in components if c["kind"] == kind and c["allowed"]}

    def component(self, kind: str, label: str, help: str, own: str = "") -> None:
        """`own` is what to call the choice of none, where there is that choice."""
        offers = self.offers(kind)
        names, key = [*([""] if own else []), *offers], f"{kind}.name"
        index = names.index(self.saved[key]) if self.saved.get(key) in names else 0
        name = st.selectbox(label, names, index, lambda n: n or own, self._key(key), help)
        self.keep(key, name, "")
        if name:
            show("aside", plain(offers[name]["summary"]))
        for option in offers[name]["open"] if name else ():
            key, title = f"{kind}.{option}", option.replace("_", " ").capitalize()
            text = st.text_input(title, str(self.saved.get(key, "")), key=self._key(key))
            self.keep(key, text.strip(), "")

    def field(self, key: str, empty: str = "") -> None:
        """Draw an open setting. `empty` says what happens with no value and no default."""
        field = self.context.catalog["settings"][key]
        label, help, default = field["label"], field["help"] or None, field["default"]
        if field["kind"] == "switch":
            value = st.checkbox(label, self.saved.get(key, default), self._key(key), help)
            self.keep(key, value, default)
            return
        kind, scale = (int, 1) if field["kind"] == "count" else (float, 1)
        if field["kind"] == "share":
            label, scale = f"{label} (%)", 100
        saved = self.saved.get(key)
        # With a value of its own, the field could not be emptied again.
        st.session_state.setdefault(self._key(key), None if saved is None else kind(saved * scale))
        number = st.number_input(
            label,
            kind(field["least"] * scale),
            kind(field["most"] * scale),
            None,
            kind(1),
            "%d" if kind is int else "%g",
            self._key(key),
            help,
            placeholder=empty if default is None else f"{default * scale:g}",
        )
        self.keep(key, number if number is None or scale == 1 else number / scale, None)
