"""What is around every page: the menu, and the choice of bot."""

from collections import Counter
from functools import partial
from pathlib import Path

import streamlit as st

from botsim_web.pages import (
    analytics,
    bots,
    chat,
    checks,
    compare,
    data,
    exploring,
    findings,
    fixes,
    history,
    intents,
    logs,
    paths,
    review,
    running,
    team_tests,
    transcripts,
)
from botsim_web.pages.actions import enter_page
from botsim_web.pages.client import Api
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import refusals, show, when

_HERE = Path(__file__).parent
_MENU = {
    "Test": [
        ("bots", "smart_toy", bots.page),
        ("explore", "explore", exploring.page),
        ("review", "edit_note", review.page),
        ("test-data", "database", data.page),
        ("checks", "checklist", checks.page),
        ("tests", "rule", team_tests.page),
        ("chat", "chat", chat.page),
        ("run", "play_circle", running.page),
    ],
    "Real users": [
        ("logs", "receipt_long", logs.page),
        ("intents", "psychology", intents.page),
    ],
    "Results": [
        ("findings", "bug_report", findings.page),
        ("fixes", "build", fixes.page),
        ("analytics", "bar_chart", analytics.page),
        ("transcripts", "forum", transcripts.page),
        ("paths", "account_tree", paths.page),
    ],
    "Over time": [
        ("history", "history", history.page),
        ("compare", "compare_arrows", compare.page),
    ],
}


def draw(api: Api, *, signed_in: bool) -> None:
    st.set_page_config("BotSIM", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "logo.svg"), size="large")
    st.html(_HERE / "look.css")
    context = PageContext(api)
    for entries in _MENU.values():
        for name, icon, page in entries:
            title = name.replace("-", " ").capitalize()
            is_hidden = name == "explore" and not exploring.is_offered(context)
            context.pages[name] = st.Page(
                partial(page, context),
                title=title,
                icon=f":material/{icon}:",
                url_path=name,
                visibility="hidden" if is_hidden else "visible",
            )
    menu = {
        title: [context.pages[name] for name, *_ in entries] for title, entries in _MENU.items()
    }
    current = st.navigation(menu, expanded=True)
    if context.bot:
        namesakes = Counter(project["name"] for project in context.projects.values())
        labels = {
            id: p["name"] + f" ({when(p['created_at'])}, {id[:4]})" * (namesakes[p["name"]] > 1)
            for id, p in context.projects.items()
        }
        context.switch("bot", "Bot", labels)
    if signed_in:
        with st.sidebar:
            show("sign_out")
    name = next(name for name, page in context.pages.items() if page.title == current.title)
    enter_page(name)
    if context.was_deleted and name not in ("bots", "history"):
        st.title(current.title)
        context.lack("The bot that was open here has been deleted.", "bots", "See your bots")
    with refusals():
        current.run()
