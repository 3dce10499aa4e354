import asyncio
import json

import pytest

from botsim_dialogflow.cx.emulator.replay import replay_cases


def turn(text, page, *replies, intent=None, injected=None, **parameters):
    flow, _, page = page.rpartition("/")
    return {
        "userInput": {"input": {"text": {"text": text}}, "injectedParameters": injected},
        "virtualAgentOutput": {
            "triggeredIntent": {"name": intent},
            "currentPage": {"name": page, "flow": flow or "Default Start Flow"},
            "textResponses": [{"text": [reply]} for reply in replies],
            "sessionParameters": parameters,
        },
    }


@pytest.fixture
def replay(botsim, cx, demo):
    def run(*turns, flags=("--json",), code=0, **more):
        case = {"displayName": "Case", "testCaseConversationTurns": turns, **more}
        cx.write(demo, {"testCases/Case.json": case})
        result = botsim("dialogflow", "replay", demo, *flags)
        assert result.code == code, result.err
        return json.loads(result.out)["cases"][0] if flags else result.out

    return run


def test_a_recording_supplies_the_intent_and_the_webhooks_result(replay):
    ready = "Booking HB0042 is ready at the pier.", "Is there anything else I can do?"
    case = replay(
        turn("psst", "Find Booking", "What is your booking code?", intent="booking.check"),
        turn("HB0042", "Anything Else", *ready, status="ready"),
        turn("nah", "End Session", "Enjoy the ride!", intent="confirm.no"),
    )

    assert (case["name"], case["matched"], case["replies_matched"]) == ("Case", True, True)
    assert [t["page"] for t in case["turns"]] == ["Find Booking", "Anything Else", "End Session"]


def test_a_recorded_page_never_steers_and_every_turn_is_played(replay):
    turns = turn("rent", "Repair/Part", intent="rental.start"), turn("town", "Repair/Part")

    case = replay(*turns, code=1)

    assert not case["matched"]
    assert [(t["flow"], t["page"]) for t in case["turns"]] == [("Rental", "Details")] * 2
    assert "recorded  'Repair: Part'\n  replayed  'Rental: Details'" in replay(
        *turns, flags=(), code=1
    )


def test_other_words_on_the_right_page_are_told_apart(replay):
    case = replay(turn("hours", "Start Page", "We never close.", intent="shop.hours"), code=1)
    assert (case["matched"], case["replies_matched"]) == (True, False)


def test_a_case_may_start_on_a_page_with_injected_parameters(replay):
    case = replay(
        turn("3", "Rental/Confirm", injected={"bike": "city"}),
        testConfig={"flow": "Rental", "page": "Details"},
        code=1,
    )
    assert case["turns"][0]["replies"][0].startswith("That is one city bike for 3 hours")


def test_nothing_replayed_is_no_pass(botsim, cx, replay):
    empty = botsim("dialogflow", "replay", cx.agent(cx.route("Hi.", on="hello")))
    assert (empty.code, "no test cases" in empty.out) == (3, True)
    assert replay(code=3)["untested"] == "it has no turns"


def test_a_case_that_reaches_a_playbook_neither_passes_nor_fails(botsim, cx):
    turns = [turn("hello", "", "How can I help?", intent="hello")]
    case = {"displayName": "Case", "testCaseConversationTurns": turns}
    route = cx.route(on="hello") | {"targetPlaybook": "Helper"}
    agent = cx.agent(route, files={"testCases/Case.json": case})
    result = botsim("dialogflow", "replay", agent)
    assert (result.code, 'the playbook "Helper" is not emulated' in result.out) == (3, True)


def test_today_is_the_day_of_the_recording_in_the_agents_time_zone(cx):
    day = cx.field("day", "@sys.date", "When?")
    page = cx.page(day, cx.route("$session.params.day", when='$page.params.status = "FINAL"'))
    case = {
        "displayName": "Case",
        "creationTime": {"seconds": 1_893_456_000},
        "testCaseConversationTurns": [turn("hi", "Ask", intent="hello"), turn("today", "Ask")],
    }
    agent = cx.agent(
        cx.route(on="hello", to="Ask"),
        pages={"Ask": page},
        files={"testCases/Case.json": case},
        timeZone="America/Denver",
    )
    assert asyncio.run(replay_cases(agent))[0].turns[1].replies == ["2029-12-31"]


def test_the_emulator_reproduces_googles_recordings(corpus):
    current = json.loads((corpus / "cx/current-cases.json").read_text())
    cases = [
        case
        for agent, names in current.items()
        for case in asyncio.run(replay_cases(corpus / "cx" / agent))
        if case.name in names
    ]
    assert sum(case.matched for case in cases) >= 0.85 * len(cases) > 0
    assert sum(case.replies_matched for case in cases) >= 0.8 * len(cases)


@pytest.mark.parametrize(("flow", "code"), [("Rental", 0), ("Repair", 1)])
def test_a_page_is_held_to_the_recorded_current_flow(replay, flow, code):
    recorded = turn("rent", "Details", intent="rental.start")
    played = replay(recorded, code=1)["turns"][0]
    recorded["virtualAgentOutput"] |= {
        "currentPage": {"name": "Details"},
        "currentFlow": {"name": flow},
        "textResponses": [{"text": played["replies"]}],
    }
    assert replay(recorded, code=code)["turns"][0]["recorded_flow"] == flow
