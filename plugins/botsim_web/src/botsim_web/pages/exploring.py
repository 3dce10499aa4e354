"""Learning the design of a bot that has no export, and reading it before it is tested against."""

from functools import partial

import streamlit as st

from botsim_web.pages import side_jobs, team_inputs, widgets
from botsim_web.pages.actions import action
from botsim_web.pages.context import PageContext
from botsim_web.pages.fields import Fields
from botsim_web.pages.look import Data, counted, lines_of, note, refusals, show, when
from botsim_web.wording import plain

_LISTED, _BUDGET, _MOST = 50, 10_000, 100_000
_NO_CLIENT = (
    "Exploring needs a connection to the bot, and this server offers none. Ask its operator to "
    "offer a client for your bot."
)
_WARNING = (
    "A live bot will act on what it is told. Exploring presses every button, gives made-up values "
    "and says yes, so it may book, order, cancel or call for a person. Explore a test copy."
)


def is_offered(context: PageContext) -> bool:
    """Whether the open bot has no export, or only a design."""
    return bool(context.bot) and context.projects[context.bot or ""]["platform"] in (None, "design")


def _has_client(context: PageContext) -> bool:
    return any(c["kind"] == "client" and c["allowed"] for c in context.catalog["components"])


def new_bot(context: PageContext) -> None:
    """The tab of the page Bots."""
    show("aside", "BotSIM can talk to a bot, learn its design, and then test the bot against that.")
    if not _has_client(context):
        note(_NO_CLIENT, "warning")
        return
    name = st.text_input("The bot's name").strip()
    work = partial(context.api.post, "/projects", name=name)
    if project := action("Go on to exploring", work, type="primary"):
        context.go("explore", bot=project["id"])


def page(context: PageContext) -> None:
    context.heading(
        "Explore",
        "BotSIM talks to a bot that has no export, and learns its design. A run then fails where "
        "the bot no longer behaves so.",
    )
    if context.project and not is_offered(context):
        context.lack("This bot has an export, which tests far more.", "run", "Go to Run")
    runs = side_jobs.side_runs(context, "explore")
    side_jobs.statuses(context, runs, "exploration", "Go on")
    if any(map(side_jobs.is_active, runs)):
        return
    if runs:
        with refusals():
            _results(context, runs)
    with (
        st.expander("Explore anew", key=f"anew-{runs[0]['id']}")
        if runs
        else st.container(border=True)
    ):
        _form(context, runs[0]["inputs"] if runs else {"say": [], "language": "en"})


def _form(context: PageContext, last: Data) -> None:
    if not _has_client(context):
        note(_NO_CLIENT, "warning")
        return
    left, middle, right = st.columns(3)
    with left:
        fields = Fields(context)
        fields.component("client", "Client", "How the bot is reached.")
    language = middle.text_input("Language", last["language"], help="A code, such as en or pt-BR.")
    budget = right.number_input("The most messages to send", 1, _MOST, _BUDGET, 1000)
    say = st.text_area(
        "What users ask for, one a line",
        "\n".join(last["say"]),
        placeholder="my bike is broken\nI want to rent a bike",
        help="Give one phrase for each task. Exploring finds only what the bot offers by itself.",
    )
    logs = team_inputs.logs_field(context, "Logs, for the words with which real users began")
    note(_WARNING, "warning")
    options = {"say": lines_of(say), "budget": budget, "language": language.strip(), "logs": logs}
    path = f"/projects/{context.bot}/explorations"
    work = partial(context.api.post, path, settings=fields.settings, **options)
    if action("Start exploring", work, among=context.bot, type="primary"):
        st.rerun()


def _results(context: PageContext, runs: list[Data]) -> None:
    run = runs[0]
    if len(runs) > 1:
        by_id = {run["id"]: run for run in runs}
        labels = {id: when(run["created_at"]) for id, run in by_id.items()}
        key = f"of-{run['id']}"
        run = by_id[st.selectbox("Exploration", list(labels), 0, labels.__getitem__, key=key)]
    learnt = context.api.get(path := f"/runs/{run['id']}/exploration")
    if learnt["problem"]:
        note(plain(learnt["problem"]), "warning" if learnt["nodes"] else "error")
    nodes = learnt["nodes"] or []
    views = {}
    if nodes:
        _offer(context, path, learnt)
        views["The design"] = partial(_design, nodes)
    if learnt["findings"]:
        views[f"Findings ({len(learnt['findings'])})"] = partial(_findings, learnt["findings"])
    if learnt["open"]:
        views[f"Left open ({len(learnt['open'])})"] = partial(show, "team.open", learnt["open"])
    views["Explore further"] = partial(_further, context, path, run, learnt)
    for tab, view in zip(st.tabs(list(views)), views.values(), strict=True):
        with tab:
            view()
    with st.container(horizontal=True):
        if nodes:
            widgets.download(context, "Download the design", f"{path}/design.json", "design.json")
            widgets.download(context, "Download the map", f"{path}/map.md", "map.md")
        warning, id = "A design that is in use stays, as the bot's export.", run["id"]
        if widgets.delete_button(context, "Delete this exploration", warning, f"/runs/{id}", id):
            st.rerun()


def _offer(context: PageContext, path: str, learnt: Data) -> None:
    errors = sum(finding["severity"] == "error" for finding in learnt["findings"])
    side_jobs.figures(
        {
            "Messages sent": "–" if learnt["messages"] is None else f"{learnt['messages']:,}",
            "Places": len(learnt["nodes"]),
            "Paths between them": sum(len(node["ways"]) for node in learnt["nodes"]),
            "Errors on the way": errors,
        }
    )
    if learnt["tentative"]:
        note(
            "Exploring ended before it had confirmed this design. Where the bot departs from it, a "
            "run will be inconclusive, and not fail. Explore further to confirm it.",
            "warning",
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        if learnt["in_use"]:
            if st.button("Go to Run", type="primary"):
                context.go("run")
            show("aside", "This is the design that the bot is tested against.")
            return
        if action(
            "Test against this design", partial(context.api.post, f"{path}/use"), type="primary"
        ):
            context.go("run")
        show(
            "aside",
            "Read it first. It holds what the bot did, which need not be what it should do.",
        )


def _design(nodes: list[Data]) -> None:
    show("team.outline", widgets.paged("Places", nodes, _LISTED))
    show("aside", "To correct it, download the design, and upload your copy as a new version.")


def _findings(findings: list[Data]) -> None:
    for finding in sorted(findings, key=lambda finding: finding["severity"] != "error")[:_LISTED]:
        with st.container(border=True):
            show("finding", finding)
            show("chat", finding["transcript"])


def _further(context: PageContext, path: str, run: Data, learnt: Data) -> None:
    sent = counted(learnt["messages"] or 0, "message")
    show(
        "aside",
        "What the bot said so far still counts, so explore anew once it has been changed. For an "
        "answer that nobody could guess, such as an account number, add it here too."
        + f" The limit includes the {sent} sent so far."
        * bool(learnt["messages"]),
    )
    say = st.text_area("More words to try, one a line", key=f"more-{run['job']['id']}")
    budget = st.number_input("The most messages in all", 1, _MOST, run["inputs"]["budget"], 1000)
    work = partial(context.api.post, path, say=lines_of(say), budget=budget)
    if action("Explore further", work, name=run["job"]["id"]):
        st.rerun()
