"""The form that starts a run."""

from typing import Any

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, refusals, show, when

_MODELS = {
    "nlu": ("Understanding the bot", "How a message that the design does not hold is matched."),
    "nlg": ("Wording the answers", "How simulated users say a value."),
    "paraphraser": ("Paraphrasing", "How training phrases are reworded."),
}
_NUMBERS = {
    "run.seed": ("Seed", "Another seed picks other phrases and values."),
    "run.concurrency": ("Conversations at once", "Lower it to spare a deployed bot."),
    "run.repeats": ("Repeats of each failure", "Shows whether the bot is flaky."),
    "goals.paraphrases_per_seed": ("Paraphrases of a phrase", "0 turns them off."),
}


def form(context: PageContext) -> None:
    project = context.project
    exports = {u["id"]: u for u in project["uploads"] if u["kind"] == "export"}
    sheets = {u["id"]: u for u in project["uploads"] if u["kind"] == "utterances"}
    if not exports:
        context.lack("This bot has no export yet.", "bots", "Upload an export")
    fields = _Fields(context)
    with st.container(border=True):
        left, middle, right = st.columns(3)
        export = _upload(left, "Export", exports)
        with middle:
            fields.component("client", "Client", "How the bot is reached.", _own_client(context))
        with right:
            fields.number("run.episodes", "Conversations", None, "As many as coverage needs", 1)
        for column, (kind, texts) in zip(st.columns(3), _MODELS.items(), strict=True):
            with column:
                fields.component(kind, *texts)
        with st.expander("More settings"):
            for column, (key, texts) in zip(st.columns(4), _NUMBERS.items(), strict=True):
                with column:
                    fields.number(key, *texts)
            fields.switch("run.trace", "Use the bot's trace, where it has one", True)
            fields.switch("judge.rewords", "The bot rewords its designed messages", False)
            left, right = st.columns(2)
            others = {id: upload for id, upload in exports.items() if id != export}
            against = _upload(left, "Regression test: run this version instead", others, "None")
            sheet = _upload(right, "Real users' words", sheets, "None")
            file = right.file_uploader("Or a new sheet, with the columns `intent` and `text`")
            _locked(context.catalog)
        if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
            with refusals():
                _start(context, fields.settings, file, export=export, against=against, sheet=sheet)


def _start(
    context: PageContext, settings: Data, file: Any, *, sheet: str | None, **uploads: Any
) -> None:
    api, path = context.api, f"/projects/{context.bot}"
    api.patch(path, settings=settings)
    if file:
        sheet = api.upload(f"{path}/uploads", file, kind="utterances")["id"]
    run = api.post(f"{path}/runs", utterances=sheet, **uploads)
    api.post(f"/runs/{run['id']}/jobs", kind="run")
    st.rerun()


def _locked(catalog: Data) -> None:
    locked = [c for c in catalog["components"] if not c["allowed"]]
    if models := [c["name"] for c in locked if c["kind"] in _MODELS]:
        how = "The server's operator can offer them with --allow-models."
        show("aside", f"More models are installed: {', '.join(models)}. {how}")
    if any(c["kind"] == "client" for c in locked):
        show("aside", "To test a deployed bot, ask the server's operator to offer a client for it.")


def _own_client(context: PageContext) -> str:
    platforms = {platform["name"]: platform for platform in context.catalog["platforms"]}
    client = platforms.get(context.project["platform"], {}).get("client")
    return f"The platform's own: {client}" if client else "The platform's own"


def _upload(place: Any, label: str, uploads: dict[str, Data], none: str = "") -> str | None:
    labels = {"": none} if none else {}
    for number, (id, upload) in enumerate(uploads.items()):
        labels[id] = (
            f"{upload['name']} · no. {len(uploads) - number} · {when(upload['created_at'])}"
        )
    return place.selectbox(label, list(labels), format_func=labels.__getitem__) or None


class _Fields:
    """Each field starts from the project's settings, and writes into `settings`."""

    def __init__(self, context: PageContext) -> None:
        self.context, self.saved = context, context.project["settings"]
        redrawn = ("client", *_MODELS)
        self.settings = {k: v for k, v in self.saved.items() if k.split(".")[0] not in redrawn}

    def _keep(self, key: str, value: Any, default: Any) -> None:
        self.settings.pop(key, None)
        if value != default:
            self.settings[key] = value

    def _key(self, key: str) -> str:
        return f"{self.context.bot}-{key}"

    def component(self, kind: str, label: str, help: str, own: str = "") -> None:
        components = self.context.catalog["components"]
        offers = {c["name"]: c for c in components if c["kind"] == kind and c["allowed"]}
        names, key = [*([""] if own else []), *offers], f"{kind}.name"
        index = names.index(self.saved[key]) if self.saved.get(key) in names else 0
        name = st.selectbox(label, names, index, lambda n: n or own, self._key(key), help)
        self._keep(key, name, "")
        if name:
            show("aside", offers[name]["summary"])
        for option in offers[name]["open"] if name else ():
            key = f"{kind}.{option}"
            text = st.text_input(key, str(self.saved.get(key, "")), key=self._key(key))
            self._keep(key, text.strip(), "")

    def number(
        self, key: str, label: str, help: str | None, empty: str = "The default", least: int = 0
    ) -> None:
        # With a value of its own, the field could not be emptied again.
        st.session_state.setdefault(self._key(key), self.saved.get(key))
        value = st.number_input(
            label, least, value=None, help=help, placeholder=empty, key=self._key(key)
        )
        self._keep(key, value, None)

    def switch(self, key: str, label: str, default: bool) -> None:
        self._keep(key, st.checkbox(label, self.saved.get(key, default), self._key(key)), default)
