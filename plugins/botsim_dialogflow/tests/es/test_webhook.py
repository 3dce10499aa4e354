import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer


@pytest.fixture
def agent(es):
    takes = [es.parameter("Count", "@sys.number", "How many?")]
    return es.agent(
        es.intent("buy", ["buy"], "Static.", takes=takes, webhookUsed=True, sets={"cart": 2}),
        es.intent("pay", ["pay"], "That is #bill.total.", needs=["bill"]),
        es.intent("sold out", [], "No #gone.item left.", events=["gone"]),
    )


async def talk(es, agent, answer, *texts, **options):
    requests = []

    async def handle(request):
        requests.append((request.headers, await request.json()))
        if answer is None:
            await asyncio.sleep(5)
        return web.json_response(answer) if isinstance(answer, dict) else answer

    async with RawTestServer(handle) as server:
        turns = await es.converse(agent, *texts, webhook_url=str(server.make_url("/")), **options)
    return turns, requests


async def test_the_webhook_gets_a_full_form_and_sets_words_and_contexts(es, agent, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "k")
    bill = {"name": "s/contexts/Bill", "lifespanCount": 1, "parameters": {"Total": 9.0}}
    answer = {"fulfillment_text": "Bought.", "outputContexts": [bill]}
    turns, requests = await talk(
        es, agent, answer, "buy", "3", "pay", header_env={"Key": "SHOP_KEY"}
    )
    assert [turn.messages for turn in turns] == [["How many?"], ["Bought."], ["That is 9."]]
    ((headers, body),) = requests
    result = body["queryResult"]
    assert (headers["Key"], result["intent"]["displayName"]) == ("k", "buy")
    assert result["parameters"] == {"Count": 3}
    assert result["outputContexts"][0]["parameters"] == {"Count": 3, "Count.original": "3"}


async def test_a_follow_up_event_takes_the_place_of_the_reply(es, agent):
    answer = {"followupEventInput": {"name": "GONE", "parameters": {"item": "figs"}}}
    turns, _ = await talk(es, agent, answer, "buy", "3")
    assert turns[1].messages == ["No figs left."]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (web.Response(status=500), "HTTP 500"),
        (web.Response(text="<html>"), "not a webhook response"),
        ({"fulfillmentMessages": [{"text": {"text": "no list"}}]}, "not a webhook response"),
        ({"outputContexts": [{}]}, "not a webhook response"),
        (None, "did not answer"),
    ],
)
async def test_a_failure_gives_the_static_reply_and_is_reported(es, agent, answer, reason):
    timeout = 0.05 if answer is None else 30
    turns, _ = await talk(es, agent, answer, "buy", "3", webhook_timeout=timeout)
    assert turns[1].messages == ["Static."]
    assert turns[1].halt.cause == "webhook_failed"
    assert reason in turns[1].halt.detail
    assert [(call.call, call.result) for call in turns[1].live_calls] == [("buy", "broke")]


async def test_words_that_a_follow_up_event_hides_are_still_told_of(es, agent):
    answer = {"fulfillmentText": "KeyError: 'figs'", "followupEventInput": {"name": "GONE"}}
    turns, _ = await talk(es, agent, answer, "buy", "3")
    assert [call.texts for call in turns[1].live_calls] == [["KeyError: 'figs'"]]


@pytest.mark.parametrize(
    "answer",
    [
        {"fulfillmentMessages": [{"card": {"title": "Figs"}}]},
        {"fulfillmentMessages": [{"platform": "SLACK", "text": {"text": ["Bought."]}}]},
        {"payload": {"google": {"richResponse": {}}}},
    ],
)
async def test_a_reply_with_no_plain_words_is_a_card(es, agent, answer):
    turns, _ = await talk(es, agent, answer, "buy", "3")
    assert [turn.cards for turn in turns] == [0, 1]
