"""Calls to a webhook at an address that the user set."""

import asyncio
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from botsim_core import LiveCall
from botsim_core.emulation import WebhookCaller, WebhookError


async def call(handler, timeout=30):
    caller = WebhookCaller()
    async with RawTestServer(handler) as server:
        try:
            return await caller.call("POST", str(server.make_url("/")), "{}", dict, timeout=timeout)
        except WebhookError as error:
            return error.of_call("crm")
        finally:
            await caller.close()


@pytest.mark.parametrize(
    ("response", "result", "detail"),
    [
        ({"status": 500}, "broke", "answered HTTP 500"),
        ({"status": 404}, "refused", "answered HTTP 404"),
        ({"status": 302}, "broke", "answered HTTP 302"),
        ({"text": "<html>"}, "broke", "sent a reply that is not a webhook response"),
    ],
)
async def test_only_a_4xx_may_be_a_right_reply(response, result, detail):
    async def handler(request):
        return web.Response(**response)

    assert await call(handler) == LiveCall(call="crm", result=result, detail=detail)


async def test_a_webhook_that_never_answers_is_broken():
    async def handler(request):
        await asyncio.Event().wait()

    late = await call(handler, timeout=0.05)
    assert (late.result, late.detail) == ("broke", "did not answer within 0.05 s")


async def test_our_own_work_on_the_event_loop_is_not_charged_to_the_webhook():
    async def handler(request):
        for _ in range(3):
            # Holds up the caller's loop for longer than its limit, as a model's training does.
            asyncio.get_running_loop().call_soon(time.sleep, 0.15)
            await asyncio.sleep(0)
        return web.json_response({"status": "packed"})

    assert await call(handler, timeout=0.1) == {"status": "packed"}


async def test_a_named_call_gives_its_reply_or_its_error_as_a_result(monkeypatch):
    async def handler(request):
        if (await request.json())["size"] == "huge":
            return web.Response(status=422)
        return web.json_response([request.headers["X-Team"]])

    monkeypatch.setenv("TEAM", "baristas")
    caller = WebhookCaller(header_env={"X-Team": "TEAM"})
    async with RawTestServer(handler) as server:
        url = str(server.make_url("/"))
        good, bad = [
            await caller.send("brew", url, {"size": size}, list, timeout=30, texts=tuple)
            for size in ("small", "huge")
        ]
        await caller.close()
    assert good == (["baristas"], LiveCall(call="brew", texts=("baristas",)), None)
    assert (bad.reply, bad.live.result, bad.error.kind) == (None, "refused", 422)
