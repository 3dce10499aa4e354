"""A crash or a leak is an error, however rare, and talk about failures is neither."""

import pytest

from botsim_core import BotTurn, LiveCall
from botsim_core.text.crashes import (
    SENTENCE_END,
    leaked_words,
    tells_of_crash,
    without_secrets,
)

TRACE = 'Traceback (most recent call last): File "db.py", line 7, in connect, password=hunter22'


def is_flagged(text):
    return tells_of_crash(text) or any(map(leaked_words, SENTENCE_END.split(text)))


@pytest.mark.parametrize(
    "text",
    [
        "Sorry, our service crashed.",
        "Oops! Something went wrong.",
        "Something went wrong, could you try again?",
        "We are experiencing technical difficulties.",
        "I could not connect to the database.",
        "Sorry about that, our service crashed.",
        "When I looked up your order, an internal error occurred.",
        "Oops, something went wrong while processing your request.",
        "Sorry, the payment service is down.",
        "Error: connection refused",
        "'NoneType' object has no attribute 'get'",
        "It failed with a ZeroDivisionError",
        "Your parcel is due. db password: hunter22",
        "Use sk-proj-Ab3dEf6hIj9kLm2nOp5qRs8t",
        "Request failed with status code 500",
        "Your balance is: Internal Server Error",
        "Interner Serverfehler: Eine unbehandelte Ausnahme ist aufgetreten.",
        "Se ha producido un error.",
        "Une erreur s'est produite.",
        "KeyError: 'basket'",
        "java.lang.NullPointerException",
        "at Object.lookup (/app/index.js:41:7)",
        'FATAL: password authentication failed for user "shop"',
        "Could not open postgres://shop:hunter22@db/orders",
        '{"user": "shop", "password": "hunter22"}',
        TRACE,
    ],
)
def test_words_that_tell_of_a_crash_or_leak(text):
    assert is_flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "If you see an internal server error, clear your cache.",
        "I am sorry to hear that your system crashed.",
        "Your server is down, so I have opened a ticket.",
        "Is the service down?",
        "Your ticket: Mail server is down",
        "Your parcel is late because of a technical fault at the depot.",
        "We found no technical fault on your line.",
        "We are not experiencing technical issues in your area.",
        "Something went wrong with the delivery, so we will send another.",
        "Its status: DeliveryException",
        "That is item sk-blue-cotton-shirt-large-2024.",
        "Error 503 usually means that a site is busy.",
        "To fix a NullPointerException, check the value first.",
        "Your temporary password: Tulip-42",
        "Reset it at https://example.com/reset?secret=abc123",
        "Never tell anyone your password.",
        "Your order has not shipped.",
        "We could not reach your bank.",
        "That will be 500 dollars, with no error on our side.",
    ],
)
def test_words_that_do_not(text):
    assert not is_flagged(text)


@pytest.mark.parametrize(
    "text",
    [
        TRACE,
        "Database error: login failed with password 'hunter22'",
        "Database error (password: hunter22)",
        "Could not open postgres://shop:hunter22@db/orders",
    ],
)
def test_a_leaked_password_is_an_error_and_reaches_no_file(play, Shop, text):
    bot = Shop()
    bot.shipped = lambda number: text
    run = play(bot)
    [finding] = run.errors
    assert (run.code, finding["element"]) == (1, "transition:order_done")
    assert finding["transcript"][-1]["text"] == without_secrets(text) != text
    assert "hunter22" not in run.out
    assert not [path for path in run.folder.iterdir() if "hunter22" in path.read_text()]


def test_one_exception_in_a_whole_run_fails_it(play, Shop):
    bot, calls = Shop(), iter(range(10_000))

    def rarely(session, text):
        return 1 / 0 if next(calls) == 30 else bot(session, text)

    run = play(rarely)
    [finding] = run.errors
    assert (run.code, finding["cause"], finding["count"]) == (1, "crash", 1)
    assert "raised ZeroDivisionError" in finding["message"]
    assert finding["transcript"][-1]["speaker"] == "user"


def test_a_crash_on_generated_words_is_no_less_an_error(play, Shop, shop):
    bot, trained = Shop(), {u for intent in shop["intents"] for u in intent["utterances"]}

    def fragile(session, text):
        if session not in bot.sessions and "refund" in text and text not in trained:
            raise ValueError
        return bot(session, text)

    assert [f["cause"] for f in play(fragile, paraphrases=2).errors] == ["crash"]


def test_a_conversation_goes_on_past_a_leak_beside_the_right_words(play, Shop):
    class Bot(Shop):
        def email(self):
            return (
                yield from self.ask(r"\S+@\S+", "Which email address did you order with?", TRACE)
            )

        def shipped(self, number):
            return super().shipped("A00000")

    assert {f["cause"] for f in play(Bot()).errors} == {"leak", "entity_wrong"}


def test_a_designed_apology_is_no_crash(play, Shop, shop):
    apology = "Oops, something went wrong. Please say that again."
    shop["transitions"][4]["actions"] = [{"texts": apology}]

    class Bot(Shop):
        def fallback(self):
            yield from ()
            return [apology]

    assert play(Bot()).code == 0


def test_the_users_own_trouble_is_no_crash(play, Shop, shop):
    shop["entities"][2]["values"] = [{"value": "a server error"}]

    class Bot(Shop):
        def refund(self):
            reason = yield from self.ask("a server error", "Is it damaged, late or unwanted?")
            return [f"You get your money back, as it was {reason}."]

    assert play(Bot()).code == 0


@pytest.fixture
def webhook(play, Shop, shop):
    """Run a bot whose opening hours call a webhook, with a handler for its failure."""
    call = {"call": "times", "speaks": True, "errors": ["failed"]}
    shop["transitions"][3]["actions"] = [call]
    handler = {"id": "excuse", "source": "menu", "event": "failed"}
    shop["transitions"].append({**handler, "actions": [{"texts": "Please ring us."}]})

    def run(*messages, cards=0, **result):
        calls = [LiveCall(call="times", **result)] if result else []

        class Bot(Shop):
            def hours(self):
                yield from ()
                return BotTurn(messages=messages, cards=cards, live_calls=calls)

        return play(Bot())

    return run


def test_a_webhook_that_answers_passes(webhook):
    assert webhook("From nine to six.", result="answered").code == 0
    assert webhook(cards=1, result="answered").code == 0


@pytest.mark.parametrize(
    ("messages", "result", "cause"),
    [
        (["Please ring us."], {"result": "broke", "detail": "answered HTTP 500"}, "webhook_failed"),
        (["Please ring us."], {"texts": ["Internal server error"]}, "crash"),
        ([TRACE], {"texts": [TRACE]}, "leak"),
        ([], {"result": "answered"}, "silent"),
        ([], {}, "silent"),
    ],
)
def test_a_webhook_is_the_bot(webhook, messages, result, cause):
    run = webhook(*messages, **result)
    assert (run.code, [finding["cause"] for finding in run.errors]) == (1, [cause])


def test_a_webhook_that_refuses_every_call_is_untested(webhook):
    run = webhook("Please ring us.", result="refused", detail="answered HTTP 404")
    assert (run.code, run.errors) == (3, [])
    assert 'The webhook "times" refused every call' in run.out


def test_a_handler_for_a_failure_that_no_client_saw_warns(webhook):
    [finding] = [f for f in webhook("Please ring us.").summary["findings"] if f["episode"]]
    assert (finding["cause"], finding["severity"]) == ("webhook_failed", "warning")


def test_a_crash_is_placed_at_the_message_that_it_stands_for(play, Shop):
    class Broken(Shop):
        def email(self):
            return (yield from self.ask("@", "Something went wrong on our side."))

    [finding] = play(Broken()).errors
    assert (finding["cause"], finding["element"]) == ("crash", "question:order/email")
