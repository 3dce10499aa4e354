"""Which intents will fail with real users, and what those users say that has no intent."""

from functools import partial

import streamlit as st

from botsim_web.pages import confirming, setup, side_jobs, team_inputs, widgets
from botsim_web.pages.actions import action
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, refusals, show, upload_labels, when
from botsim_web.pages.run_state import reading_settings

_SHOWN = 50


def page(context: PageContext) -> None:
    context.heading(
        "Intents",
        "Which intents will be misunderstood, and why. With your users' own words, BotSIM also "
        "proposes phrases and new intents. It talks to no bot.",
    )
    side_jobs.require(context, "intents")
    export, _ = context.require_export()
    studies = side_jobs.side_runs(context, "study")
    side_jobs.statuses(context, studies, "study")
    run = next((study for study in studies if study["job"]["state"] == "done"), None)
    labels = context.api.get(f"/projects/{context.bot}/labels")
    last = studies[0]["id"] if studies else ""
    with st.expander("A new study", not studies, key=f"study-{last}"):
        chosen = {
            "utterances": setup.sheet_field(
                context, export=export, settings=reading_settings(context.project["settings"])
            ),
            "logs": team_inputs.logs_field(context, "Logs, for the requests in them"),
        }
        start = partial(context.api.post, f"/projects/{context.bot}/studies", **chosen)
        is_busy = any(map(side_jobs.is_active, studies))
        if action("Study the intents", start, among=context.bot, type="primary", disabled=is_busy):
            st.rerun()
    if run is None:
        if labels:
            confirming.confirmed(context, labels)
        return
    told = f"Studied on {when(run['created_at'])}."
    if newer := sum(label["created_at"] > run["created_at"] for label in labels):
        told += f" You have confirmed {counted(newer, 'message')} since then."
    if run["export_id"] != export:
        told += " That was of an earlier export."
    with st.container(horizontal=True, vertical_alignment="center"):
        _again(context, run, is_busy=is_busy)
        show("aside", told)
    _results(context, run, labels)


def _again(context: PageContext, run: Data, *, is_busy: bool) -> None:
    """Offer the same study, of the newest export and with all that is confirmed by now."""
    stored = upload_labels(context.project, "logs")
    logs = [log["id"] for log in run["inputs"]["logs"] if log["id"] in stored]
    path = f"/projects/{context.bot}/studies"
    start = partial(context.api.post, path, utterances=run["utterances_id"], logs=logs)
    if action("Study again", start, name=run["id"], disabled=is_busy):
        st.rerun()


def _results(context: PageContext, run: Data, labels: list[Data]) -> None:
    study = context.api.get(f"/runs/{run['id']}/study")
    views = {
        "Health": partial(_health, study),
        "Users' words": partial(_words, study),
        "Confirm": partial(confirming.guesses, context, run, study, labels),
        "Suggestions": partial(_fixes, context, run, study),
    }
    for tab, view in zip(st.tabs(list(views), key="intents"), views.values(), strict=True):
        with tab, refusals():
            view()


def _health(study: Data) -> None:
    if not (health := study["intent_health"]):
        why = study["intents_not_studied"] or "the bot has no intent with training phrases"
        note(f"No estimate was made, as {why}.")
        return
    mean = sum(each["expected_error"] for each in health) / len(health)
    show(
        "aside",
        f"The share of each intent's requests that will be misunderstood, {mean:.0%} on average. "
        "BotSIM's own intent model estimates it from the training phrases, and your platform's may "
        "do better or worse. Begin at the top.",
    )
    show("team.health", widgets.paged("Intents", health, _SHOWN))


def _words(study: Data) -> None:
    if not study["unlabelled"]:
        note("This study had no words that lack an intent. Give a new one a sheet or logs.")
    for own in study["unlabelled"]:
        language = f" in {own['language']}" if own["language"] else ""
        parts = {
            "are for intents that the bot has": sum(group["count"] for group in own["requests"]),
            "may need a new intent": sum(group["count"] for group in own["new_intents"]),
            "are like nothing else": own["noise"]["count"] if own["noise"] else 0,
            "are phrases or have a label already": own["known"],
            "were left out, for personal data or past the limit": own["left_out"],
        }
        told = ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)
        total = counted(own["messages"], "message")
        show("aside", f"By BotSIM's guess, of {total}{language}, {told}.")
        left, right = st.columns(2, gap="large")
        with left:
            st.subheader("May need a new intent")
            show("team.groups", own["new_intents"])
        with right:
            st.subheader("For intents that the bot has")
            show("team.groups", own["requests"][:_SHOWN])


def _fixes(context: PageContext, run: Data, study: Data) -> None:
    if not (suggestions := study["suggestions"]):
        note("This study found no change that would help. More of your users' words may show one.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        path = f"/runs/{run['id']}/files/fixes.zip"
        widgets.download(context, "Download the fixes", path, "intent-fixes.zip")
        show("aside", "With the new phrases in your platform's import format.")
    show("team.tried_fixes", suggestions[: 2 * _SHOWN])
