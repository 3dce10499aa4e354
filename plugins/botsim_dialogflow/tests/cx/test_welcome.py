"""Users begin as the channel makes them begin."""

import json

import pytest

from botsim_core import Run

WELCOME = "Default Welcome Intent"
SHOWS = "You are on the $session.params.plan plan."
QUIET = ("--set", "goals.seeds_per_intent=0")
PHRASES = {WELCOME: ["hello", "hi there"], "plan": ["which plan am I on", "show my plan"]}


def first_words(summary):
    episodes = Run(summary["folder"]).episodes()
    return {e.id: next((x.text for x in e.transcript if x.speaker == "user"), "") for e in episodes}


def unfilled(summary):
    faults = (fault for episode in Run(summary["folder"]).episodes() for fault in episode.faults)
    return [fault.element for fault in faults if fault.cause == "unfilled_placeholder"]


def test_a_slot_that_the_welcome_webhook_sets_is_filled(cx, run_summary, webhook_at):
    agent = cx.agent(
        cx.route("Welcome.", on=WELCOME, webhook="crm"),
        cx.route(SHOWS, on="plan"),
        intents=PHRASES,
        files={"webhooks/crm.json": {"displayName": "crm"}},
    )
    url = webhook_at({"sessionInfo": {"parameters": {"plan": "gold"}}})
    for flags in ((), ("--set", f"client.webhooks.crm={url}")):
        summary = run_summary(agent, *QUIET, *flags)
        assert (summary["code"], unfilled(summary)) == (0, [])
        assert summary["episodes"]["passed"] == summary["episodes"]["total"]


def test_a_channel_with_no_welcome_finds_the_slot_empty(cx, run_summary):
    welcome = cx.route("Welcome.", on=WELCOME, sets={"plan": "gold"})
    agent = cx.agent(welcome, cx.route(SHOWS, on="plan"), intents=PHRASES)
    assert unfilled(run_summary(agent, *QUIET)) == []
    assert unfilled(run_summary(agent, *QUIET, "--set", "parser.welcome=false")) != []


def test_a_welcome_that_only_talks_is_not_put_before_every_request(cx):
    assert cx.parse(cx.agent(cx.route("Welcome.", on=WELCOME))).greeting is None


def test_an_intent_that_the_welcome_puts_out_of_reach_is_still_tested(cx, run_summary):
    agent = cx.agent(
        cx.route(on=WELCOME, flow="Desk"),
        cx.route("We have two plans.", on="plan"),
        pages={"Desk/": cx.page(cx.route("The desk is shut.", when="true", to="End Session"))},
        intents=PHRASES,
    )
    staying = cx.agent(
        cx.route("Welcome.", on=WELCOME, flow="Desk"),
        cx.route("We have two plans.", on="plan"),
        pages={"Desk/": cx.page(cx.route("Goodbye.", on="bye", to="End Session"))},
        intents=PHRASES,
    )
    for source in (agent, staying):
        summary = run_summary(source, *QUIET)
        intents = summary["coverage"]["intents"]
        assert (summary["code"], intents["covered"]) == (0, intents["total"])
        assert set(PHRASES["plan"]) <= set(first_words(summary).values())


@pytest.mark.parametrize("trigger", [{"event": "WELCOME"}, {"on": WELCOME}])
@pytest.mark.parametrize("target", [None, "Menu"])
def test_a_welcome_that_no_user_can_say_is_sent_unasked(cx, run_summary, botsim, trigger, target):
    agent = cx.agent(
        cx.route("Welcome.", sets={"plan": "gold"}, to=target, **trigger),
        cx.route(SHOWS, on="plan"),
        pages={"Menu": cx.page("How can I help?")} if target else {},
        intents={"plan": PHRASES["plan"]} | ({WELCOME: []} if "on" in trigger else {}),
    )

    summary = run_summary(agent, *QUIET)

    assert (summary["code"], unfilled(summary)) == (0, [])
    episodes = list(Run(summary["folder"]).episodes())
    assert {(e.outcome, e.transcript[0].text) for e in episodes} == {("passed", "Welcome.")}
    assert botsim("dialogflow", "test-cases", summary["folder"], "--out", agent).code == 0
    replayed = botsim("dialogflow", "replay", agent, "--json")
    assert replayed.code == 0
    assert json.loads(replayed.out)["cases"][0]["turns"][0]["replies"][0] == "Welcome."


def test_a_task_that_follows_the_welcome_is_counted_under_its_own_intent(cx, run_summary):
    welcome = cx.route("Welcome.", on=WELCOME, sets={"plan": "gold"})
    summary = run_summary(cx.agent(welcome, cx.route(SHOWS, on="plan"), intents=PHRASES), *QUIET)
    episodes = Run(summary["folder"]).episodes()
    assert {e.intent for e in episodes if "intent:plan" in e.covered and not e.probe} == {"plan"}
