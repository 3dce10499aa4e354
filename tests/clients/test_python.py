import asyncio
import time
from contextlib import suppress
from pathlib import Path

import pytest

PASSED = {("passed", None)}
SORRY = "Sorry, I can only track, cancel and return orders."


def test_a_module_in_the_working_folder(play):
    Path("kiosk_bot.py").write_text("def reply(session_id, text):\n    return ['Hello!']\n")
    design = {
        "name": "Kiosk",
        "start": "a",
        "intents": [{"id": "hi", "utterances": ["hi"]}],
        "nodes": [{"id": "a"}],
        "transitions": [
            {"id": "t", "source": "a", "intent": "hi", "actions": [{"texts": "Hello!"}]}
        ],
    }
    assert play(None, "--set", "client.target=kiosk_bot:reply", design=design).verdicts() == PASSED


def test_a_function_in_threads(play, Shop):
    assert play(Shop(), "--set", "client.threads=true").verdicts() == PASSED


def test_a_greeting_may_come_with_the_first_reply_or_on_an_opening_message(play, Shop, shop):
    shop["opening"] = [{"texts": "Welcome to the shop."}]
    bot = Shop()

    def with_first_reply(session, text):
        return ["Welcome to the shop."] * (session not in bot.sessions) + bot(session, text)

    def when_woken(session, text):
        return ["Welcome to the shop."] if text == "/start" else bot(session, text)

    assert play(with_first_reply).verdicts() == PASSED
    assert play(when_woken, "--set", "client.opening=/start").verdicts() == PASSED


def test_a_function_may_yield_its_messages(play, Shop):
    bot = Shop()

    def plain(session, text):
        yield from bot(session, text)

    async def later(session, text):
        for message in bot(session, text):
            yield message

    assert play(plain).verdicts() == play(later).verdicts() == PASSED


def test_a_module_that_exits_on_import_passes_nothing(play):
    Path("script_bot.py").write_text("raise SystemExit(0)")
    run = play(None, "--set", "client.target=script_bot:reply")
    assert (run.code, "cannot import script_bot:reply" in run.err) == (2, True)


def apologises():
    with suppress(BaseException):
        time.sleep(30)
    return [SORRY]


async def apologises_later():
    with suppress(BaseException):
        await asyncio.sleep(30)
    return [SORRY]


def tries_again():
    apologises()
    time.sleep(3600)


async def never_ends():
    while True:
        yield SORRY


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        (lambda: [3], "is not a list of texts"),
        (lambda: ["x" * 2**21], "over the limit"),
        (lambda: time.sleep(30), "no reply within 0.5 s"),
        (apologises, "no reply within 0.5 s"),
        (apologises_later, "no reply within 0.5 s"),
        (tries_again, "no reply within 0.5 s"),
        (never_ends, "over the limit"),
        (lambda: asyncio.run(None), "needs client.threads=true"),
    ],
)
def test_a_function_that_breaks_is_an_error_and_gives_no_finding(play, fault, detail):
    run = play(lambda *_: fault(), "--episodes", 1, "--set", "run.timeout=0.5")
    [episode] = run.episodes
    assert (run.code, run.errors, episode["outcome"]) == (3, [], "error")
    assert detail in episode["detail"]


def test_an_exception_is_a_crash_and_its_text_is_kept_out(play):
    run = play(lambda *_: {}["sesame"], "--episodes", 1)
    [finding] = run.errors
    assert (run.code, finding["cause"]) == (1, "crash")
    assert "raised KeyError (test_python.py, line" in finding["message"]
    assert "sesame" not in run.out + str(run.episodes)
