import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

REPLY = {
    "slots": [{"name": "price", "value": "$11"}, {"name": "undeclared", "value": "x"}],
    "msg_body": [{"type": "text", "data": {"content": "Found it."}}, {"type": "image", "data": {}}],
}


@pytest.fixture
def order(write_bot, talk):
    """Order from a bot whose webhook is `handler`, and return the turn that calls it."""

    async def run(handler, **webhook):
        call = {
            "name": "call",
            "type": "webhook",
            "url": "http://shop.invalid:8080/price?size={size}&said={_size}",
            "returns": [{"slot": "price", "mock": "$1"}],
            "routes": [{"slot": "price", "test": "filled", "to": "tell"}],
            "next": "sorry",
        }
        bot = write_bot(
            entities=[{"name": "size", "values": [{"value": "large", "synonyms": ["big&tall"]}]}],
            slots=[{"name": "size", "entity": "size"}, "price"],
            go=[
                {"name": "ask", "type": "request", "slot": "size", "prompt": "?", "next": "call"},
                call | webhook,
                {"name": "tell", "type": "inform", "message": "It costs {price}.", "next": "end"},
                {"name": "sorry", "type": "inform", "message": "No price.", "next": "end"},
                {"name": "end", "type": "end"},
            ],
        )
        async with RawTestServer(handler) as server:
            url = str(server.make_url("/hooks"))
            return (await talk(bot, "go", "big&tall", webhook_url=url))[1]

    return run


def test_a_mock_value_that_nothing_reads_is_no_fault(write_bot, botsim):
    call = {"name": "call", "type": "webhook", "url": "https://example.com/", "speaks": False}
    call |= {"returns": [{"slot": "stock", "mock": 3}], "next": "bye"}
    bye = {"name": "bye", "type": "inform", "message": "Bye.", "next": "end"}
    bot = write_bot(slots=["stock"], go=[call, bye, {"name": "end", "type": "end"}])
    assert botsim("run", bot, "--out", "out").code == 0


async def test_the_path_and_query_go_to_the_configured_address(order):
    requests = []

    async def handler(request):
        requests.append((request.method, request.path, dict(request.query)))
        return web.json_response(REPLY)

    turn = await order(handler)
    assert requests == [("GET", "/hooks/price", {"size": "large", "said": "big&tall"})]
    assert turn.messages == ["Found it.", "It costs $11."]
    assert "undeclared" not in turn.trace.slots
    assert (turn.cards, [call.texts for call in turn.live_calls]) == (1, [("Found it.",)])


async def test_a_slot_that_is_not_returned_takes_the_default_route(order):
    async def handler(request):
        return web.json_response({})

    assert (await order(handler)).messages == ["No price."]


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ({"status": 500}, "HTTP 500"),
        ({"text": "<html>"}, "not a webhook response"),
        ({"text": '{"slots": [1]}'}, "not a webhook response"),
    ],
)
async def test_a_failure_halts_unless_the_block_handles_it(order, response, reason):
    async def handler(request):
        return web.Response(**response)

    halt = (await order(handler)).halt
    assert (halt.cause, reason in halt.detail) == ("webhook_failed", True)
    handled = await order(handler, on_error="sorry")
    assert (handled.halt, handled.messages) == (None, ["No price."])
    [call] = handled.live_calls
    assert (call.call, call.result, reason in call.detail) == ("go/call", "broke", True)


async def test_the_blocks_timeout_holds(order):
    async def handler(request):
        await asyncio.Event().wait()

    assert "within 0.05 s" in (await order(handler, timeout=0.05)).halt.detail
