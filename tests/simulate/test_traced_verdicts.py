"""Verdicts where the client tells where the bot is, or why it broke off."""

import pytest
from attrs import evolve

from botsim_core import BotTurn, Halt, Trace

PASSED = {("passed", None)}


@pytest.fixture
def traced(Shop):
    """The shop's bot with a trace. `change` edits each turn."""

    def build(bot=None, change=lambda turn: turn):
        bot, tasks = bot or Shop(), {}

        def reply(session, text):
            intent = None if session in tasks else bot.intent(text)
            task = tasks.setdefault(session, intent)
            messages = bot(session, text)
            if task in ("hours", "fallback") or not messages[-1].endswith("?"):
                del tasks[session]
            node = "menu" if task in ("hours", "fallback") else task
            trace = Trace(intent=None if intent == "fallback" else intent, node=node)
            return change(BotTurn(messages=messages, trace=trace))

        return reply

    return build


def test_a_sound_bot_passes_with_and_without_its_trace(play, traced):
    assert play(traced()).verdicts() == play(traced(), "--no-trace").verdicts() == PASSED


@pytest.mark.parametrize("ending", ["We lost your order.", "Order {} has NOT shipped."])
def test_the_trace_makes_other_words_a_wrong_message(play, traced, Shop, ending):
    bot = Shop()
    bot.shipped = ending.format
    assert play(traced(bot)).verdicts("order") == {("failed", "wrong_message")}
    without = play(traced(bot), "--no-trace")
    assert without.verdicts("order") == {("inconclusive", "unrecognised_message")}


def test_the_trace_proves_a_rewording_that_keeps_the_content(play, traced, Shop):
    bot = Shop()
    bot.shipped = "Your order {} has now shipped.".format
    assert play(traced(bot)).verdicts() == PASSED


def test_the_trace_names_the_intent_that_was_taken(play, traced, Shop):
    bot = Shop()
    bot.keywords = (("cancel|order|parcel", "order"), *Shop.keywords)
    run = play(traced(bot))
    assert run.verdicts("order_cancel") == {("failed", "intent_confused")}
    faults = [fault for episode in run.episodes for fault in episode.get("faults", ())]
    assert {(f["element"], f["subject"]) for f in faults} == {("intent:order_cancel", "order")}


def at_refund(**changes):
    return lambda turn: evolve(turn, **changes) if "money" in turn.messages[0] else turn


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"halt": Halt(cause="webhook_failed")}, ("failed", "webhook_failed")),
        ({"halt": Halt(cause="loop")}, ("failed", "loop")),
        ({"halt": Halt(cause="not_emulated")}, ("inconclusive", "not_emulated")),
        ({"omitted": "a generator"}, ("inconclusive", "not_emulated")),
        ({"omitted": "a generator", "messages": ["Bye."]}, ("failed", "wrong_message")),
        ({"trace": Trace(node="refund", slots={"reason": "stolen"})}, ("failed", "entity_wrong")),
    ],
)
def test_what_the_client_tells_of_a_turn(play, traced, changes, verdict):
    run = play(traced(change=at_refund(**changes)))
    assert (run.verdicts("refund"), run.verdicts("order")) == ({verdict}, PASSED)
