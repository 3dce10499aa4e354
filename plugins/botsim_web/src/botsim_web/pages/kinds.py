"""What a run holds the export against: the bot itself, another version, or its successor."""

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.fields import Fields
from botsim_web.pages.look import Data, show, upload_labels
from botsim_web.pages.run_state import is_migration
from botsim_web.pages.uploading import chosen_upload

PLAIN, REGRESSION, MIGRATION = "plain", "regression", "migration"
_TITLES = {
    PLAIN: "The bot does what its export says",
    REGRESSION: "Another version still does the same",
    MIGRATION: "The new bot has kept its tasks (migration)",
}


def last_run(context: PageContext) -> Data | None:
    return next((run for run in context.runs if run["number"] and run["origin"] == "web"), None)


def kind_field(context: PageContext) -> str:
    """That of the last run stays chosen."""
    exports, last = upload_labels(context.project, "export"), last_run(context)
    kinds = [kind for kind in _TITLES if kind != REGRESSION or len(exports) > 1]
    chosen = PLAIN
    if last and (is_migration(last) or last["against_id"] in exports):
        chosen = MIGRATION if is_migration(last) else REGRESSION
    key = f"kind-{context.bot}"
    return st.selectbox("Test that", kinds, kinds.index(chosen), _TITLES.__getitem__, key)


def export_field(context: PageContext, kind: str) -> str:
    """The newest is what a run tests, so it is an earlier one that another version is held to."""
    exports, last = upload_labels(context.project, "export"), last_run(context)
    ids = list(exports)
    chosen = ids[kind == REGRESSION]
    if kind == MIGRATION and last and is_migration(last):
        chosen = last["export_id"]
    label = {PLAIN: "Export", REGRESSION: "The export to keep to", MIGRATION: "The old bot"}[kind]
    key = f"export-{context.bot}-{kind}-{hash(tuple(ids))}"
    return st.selectbox(label, ids, ids.index(chosen), exports.__getitem__, key)


def against_field(context: PageContext, fields: Fields, kind: str, export: str) -> str | None:
    """Return the upload that is to run in the export's place. None is the bot under Client."""
    fields.keep("run.migration", kind == MIGRATION, False)
    exports = upload_labels(context.project, "export")
    others = {id: label for id, label in exports.items() if id != export}
    if kind == REGRESSION:
        key = f"against-{context.bot}-{hash(tuple(others))}"
        return st.selectbox("The version to run", list(others), 0, others.__getitem__, key)
    if kind != MIGRATION:
        return None
    show(
        "aside",
        "The new bot may be on another platform, and ask in "
        "another order and in other words. It must still do each task, and keep each rule.",
    )
    successors = upload_labels(context.project, "successor")
    labels = successors | {id: f"This bot's export {label}" for id, label in others.items()}
    if fields.offers("client") or not labels:
        labels[""] = "The deployed bot under Client" if fields.offers("client") else "None yet"
    last = last_run(context)
    chosen = next(iter(labels))
    if last and is_migration(last):
        fresh = (
            u["id"] for u in context.project["uploads"] if u["created_at"] > last["created_at"]
        )
        chosen = next((id for id in fresh if id in successors), last["against_id"] or "")
    return chosen_upload(
        context,
        "successor",
        labels,
        chosen if chosen in labels else next(iter(labels)),
        label="The new bot",
        adding="Add the new bot's export",
        check=lambda id: context.draft(
            context.project["id"],
            "check",
            export=export,
            against=id,
            settings={k: v for k, v in fields.settings.items() if not k.startswith("client.")},
        ),
    )
