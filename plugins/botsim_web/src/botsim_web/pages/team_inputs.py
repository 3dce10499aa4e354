"""The fields that say which of the team's tests, logs and labels a job is to use."""

import streamlit as st

from botsim_web.fields import HARD_USERS
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, upload_labels


def logs_field(context: PageContext, label: str, help: str | None = None) -> list[str]:
    """Offer the bot's logs. Those that an audit has shown to be readable are chosen."""
    if not (stored := upload_labels(context.project, "logs")):
        return []
    audits = context.api.get("/runs", project=context.bot, origin="audit")
    read = {log["id"] for audit in audits if audit["result"] for log in audit["inputs"]["logs"]}
    chosen, key = (
        [id for id in stored if id in read],
        f"{label}-{context.bot}-{hash(tuple(stored))}",
    )
    return st.multiselect(label, list(stored), chosen, stored.__getitem__, key=key, help=help)


def run_fields(context: PageContext, settings: Data) -> Data:
    """Return further keys for a new run. The choice of users goes into `settings`."""
    if settings.get("run.migration"):
        settings.pop("policy.rules", None)
        return {}
    api, path, fields = context.api, f"/projects/{context.bot}", Data()
    fields["logs"] = logs_field(
        context,
        "Real conversations to play again",
        "Up to 200 of them. The bot gets made-up addresses and numbers in place of the users' own.",
    )
    if users := [name for name in HARD_USERS if name in context.catalog["policy_rules"]]:
        saved = settings.pop("policy.rules", ())
        chosen = st.multiselect(
            "Also play a user who",
            users,
            [name for name in saved if name in users],
            HARD_USERS.__getitem__,
            key=f"users-{context.bot}",
            placeholder="Only users who cooperate",
            help="Each gets up to 20 more conversations. A bot that ignores one gets a warning.",
        )
        if chosen:
            settings["policy.rules"] = chosen
    with st.container(horizontal=True, gap="medium"):
        if files := api.get(f"{path}/tests")["files"]:
            count = sum(len(file["cases"]) for file in files)
            fields["tests"] = st.checkbox(f"Use your rules and tests ({count:,})", True)
        if labels := api.get(f"{path}/labels"):
            label = f"Test the {counted(len(labels), 'message')} that you confirmed"
            fields["confirmed"] = st.checkbox(label, True)
    return fields
