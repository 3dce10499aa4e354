"""The form that starts a run."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from botsim_web.pages import checks, kinds, team_inputs
from botsim_web.pages.actions import action
from botsim_web.pages.client import ACTIVE, Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.fields import Fields
from botsim_web.pages.look import Data, counted, show, upload_labels
from botsim_web.pages.run_state import is_migration, reading_settings
from botsim_web.pages.uploading import chosen_upload

_MODELS = {
    "user": ("Playing the user", "What decides each message of a simulated user."),
    "nlu": ("Understanding the bot", "How a message that the export does not hold is matched."),
    "nlg": ("Wording the answers", "How simulated users say a value."),
    "paraphraser": ("Rewording phrases", "How training phrases are reworded."),
    "embedder": (
        "Comparing by meaning",
        "How phrases and users' words are compared.",
        "Not at all",
    ),
}
# By the start of their keys, where the other open settings stand.
_TABS = {"The run": ("run.", "judge."), "What is tried": ("goals.",), "What passes": ("gates.",)}
_IN_VIEW = ("run.episodes", "run.tries", "run.migration")
_COLUMNS = 4


def form(context: PageContext) -> None:
    context.require_export()
    fields = Fields(context)
    with st.container(border=True):
        left, middle, right = st.columns(3)
        with left:
            kind = kinds.kind_field(context)
        if kind == kinds.MIGRATION:
            # The saved client reaches the old bot, which would pass for its own successor.
            earlier = (r for r in context.runs if r["number"] and r["origin"] == "web")
            fields.choose_another_bot(next((r["settings"] for r in earlier if is_migration(r)), {}))
        with middle:
            export = kinds.export_field(context, kind)
        with st.container():
            against = kinds.against_field(context, fields, kind, export)
        with right:
            client_field(context, fields, is_upload=bool(against))
        codes = _languages_of(context, export)
        columns = st.columns(4 if len(codes) > 1 else 3)
        with columns[0]:
            fields.field("run.episodes", "None")
        with columns[1]:
            fields.field("run.tries", "1")
        with columns[2]:
            _parts(context, fields, disabled=kind == kinds.MIGRATION)
        with columns[-1]:
            _languages(context, fields, codes)
        sheet = None
        with st.container():
            # A migration takes its conversations from the old export alone.
            if kind != kinds.MIGRATION:
                sheet = sheet_field(context, export=export, settings=fields.settings)
        run = {"export": export, "against": against, "utterances": sheet}
        with st.container():
            inputs = team_inputs.run_fields(context, fields.settings)
        # It closes when a run starts, so that the progress above it comes into view.
        last = next((run["id"] for run in context.runs if run["number"]), "")
        with st.container(key=f"more-{last}"), st.expander("More settings", key=f"open-{last}"):
            _more(context, fields)
        if off := fields.settings.get(checks.KEY):
            show("aside", f"Switched off under Checks: {counted(len(off), 'check')}.")
        if action(
            "Start the run",
            partial(_start, fields, kind, run, inputs),
            among=[context.bot, *(upload["id"] for upload in context.project["uploads"])],
            waiting="Starting the run…",
            type="primary",
            icon=":material/play_arrow:",
        ):
            st.rerun()


def client_field(context: PageContext, fields: Fields, *, is_upload: bool = False) -> None:
    label, own = "Client", "The export, run on this server"
    if is_upload:
        st.selectbox(label, [own], disabled=True)
        return
    platforms = {platform["name"]: platform for platform in context.catalog["platforms"]}
    client = platforms.get(context.project["platform"], {}).get("client")
    if client == "none":
        own = "None: only read the export"
    elif client is None and not any(upload["demo"] for upload in context.project["uploads"]):
        own = "None chosen"
    fields.component("client", label, "How the bot is reached.", own)
    if not fields.offers("client"):
        show("aside", "To test a deployed bot, ask the server's operator to offer it here.")


def _parts(context: PageContext, fields: Fields, *, disabled: bool) -> None:
    text = st.text_input(
        "Only these parts",
        key=f"only-{context.bot}",
        placeholder="The whole bot",
        help="Names of flows, pages, dialogs or intents, with commas between. `*` is any text.",
        disabled=disabled,
    )
    names = [name.strip() for name in text.split(",") if name.strip()]
    fields.keep("run.only", [] if disabled else names, [])


def _languages(context: PageContext, fields: Fields, codes: list[str]) -> None:
    if not codes:
        return
    saved = fields.saved.get("run.languages", [])
    wanted = {code.casefold() for code in ([saved] if isinstance(saved, str) else saved)}
    chosen: list[str] = []
    if len(codes) > 1:
        first = [code for code in codes if code.casefold() in wanted]
        key, told = f"languages-{context.bot}-{codes}", f"All: {', '.join(codes)}"
        chosen = st.multiselect("Languages", codes, first, key=key, placeholder=told)
    fields.keep("run.languages", chosen, [])


def _languages_of(context: PageContext, export: str) -> list[str]:
    """Return none if the export cannot be read. Starting the run then says why."""
    api, known = context.api, st.session_state.setdefault("languages", {})
    if export not in known:
        read = next((r for r in context.runs if r["stage"] and r["export_id"] == export), None)
        known[export] = []
        # No call of Streamlit's, at which a click could stop this half done.
        with suppress(Refusal):
            draft = read or context.draft(
                context.project["id"],
                "parse",
                export=export,
                settings=reading_settings(context.project["settings"]),
            )
            known[export] = api.get(f"/runs/{draft['id']}/languages")
            if not read:
                api.delete(f"/runs/{draft['id']}")
    return list(known[export])


def _more(context: PageContext, fields: Fields) -> None:
    *tabs, models = st.tabs([*_TABS, "Models"])
    settings = {k: v for k, v in context.catalog["settings"].items() if k not in _IN_VIEW}
    for tab, starts in zip(tabs, _TABS.values(), strict=True):
        keys = [key for key in settings if key.startswith(starts)]
        numbers = [key for key in keys if settings[key]["kind"] != "switch"]
        with tab:
            for start in range(0, len(numbers), _COLUMNS):
                columns = st.columns(_COLUMNS, vertical_alignment="bottom")
                for column, key in zip(columns, numbers[start:], strict=False):
                    with column:
                        fields.field(key, "Any number" if key.startswith("gates.") else "A few")
            for key in keys:
                if key not in numbers:
                    fields.field(key)
    with models:
        # The core's own is no choice until there is another.
        offered = [k for k, texts in _MODELS.items() if len(fields.offers(k)) + len(texts[2:]) > 1]
        for column, kind in zip(st.columns(3) * 2, offered, strict=False):
            with column:
                fields.component(kind, *_MODELS[kind])
        components = context.catalog["components"]
        locked = [f'"{c["name"]}"' for c in components if c["kind"] in _MODELS and not c["allowed"]]
        told = "BotSIM uses only its own small models here." * (not offered)
        if locked:
            told += f" The server's operator can also offer {', '.join(locked)}."
        show("aside", told)


def sheet_field(context: PageContext, **run: Any) -> str | None:
    """Offer the bot's sheets. The one that its last run used stays chosen."""
    sheets = upload_labels(context.project, "utterances")
    played = (r for r in context.runs if r["number"] and r["origin"] == "web")
    last = next((r for r in played if not is_migration(r)), None)
    # One that was uploaded since that run is meant for the next.
    fresh = (
        upload["id"]
        for upload in context.project["uploads"]
        if upload["id"] in sheets and (last is None or upload["created_at"] > last["created_at"])
    )
    return chosen_upload(
        context,
        "utterances",
        {"": "None", **sheets},
        next(fresh, last and last["utterances_id"]) or "",
        label="Real users' words",
        adding="Add a sheet with the column `text`, and `intent` if you know it",
        check=lambda id: context.draft(context.project["id"], "parse", utterances=id, **run),
        help="Each row of the sheet is said to the bot, which must take it for the row's intent.",
    )


def _lasting(fields: Fields, kind: str) -> Data:
    """Return what all of the bot's work is to start from. The rest is for this run alone."""
    kept = {k: v for k, v in fields.settings.items() if k not in ("run.migration", "run.only")}
    if kind == kinds.PLAIN:
        return kept
    saved, own = fields.context.project["settings"], ["policy.rules"]
    # A client that the operator has withdrawn would be refused.
    if offer := fields.offers("client").get(saved.get("client.name")):
        own += [f"client.{option}" for option in ("name", *offer["open"])]
    kept = {k: v for k, v in kept.items() if k not in own and not k.startswith("client.")}
    return kept | {key: saved[key] for key in own if key in saved}


def _start(fields: Fields, kind: str, uploads: Data, inputs: Data) -> None:
    context, settings = fields.context, fields.settings
    api, bot = context.api, context.project["id"]
    if settings.get("run.migration") and not (uploads["against"] or "client.name" in settings):
        raise Refusal("A migration needs the new bot. Add its export, or choose it under Client.")
    for run in api.get("/runs", project=bot):
        # A demo's run gets its `against` from the server.
        same = all(run[f"{k}_id"] == id for k, id in uploads.items() if id or k != "against")
        jobs = (job for job in run["jobs"] if job["kind"] in ("check", "run"))
        if same and run["settings"] == settings and any(job["state"] in ACTIVE for job in jobs):
            raise Refusal("A run with these very settings is under way.")
    api.patch(f"/projects/{bot}", settings=_lasting(fields, kind))
    # A sheet that does not fit, or a missing client, must show before a run is left behind.
    run = context.draft(bot, "check", settings=settings, **uploads, **inputs)
    api.post(f"/runs/{run['id']}/jobs", kind="run")
