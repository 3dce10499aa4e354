"""A `Form` promises what such a form does: a sound bot passes, and each slip fails."""

import pytest
from attrs import evolve

from botsim_core import (
    BotDesign,
    BotTurn,
    Call,
    Entity,
    EntityValue,
    Form,
    Intent,
    Node,
    Question,
    Say,
    Transition,
    Utterance,
)
from botsim_core.design.designfile import design_data

SIZES = ("small", "large")


def say(text):
    return (Say(texts=(text,)),)


FORM = Form(
    id="order",
    questions=(Question(id="order/size", slot="size", entity="size", prompt=say("Which size?")),),
    retry=say("Once more, please."),
    attempts={"order/size": 3, "order/confirm": 2},
    give_up=say("I give up."),
    confirm=say("Shall I brew a {size} one?"),
    declined=say("Nothing was ordered."),
    done=say("Enjoy your {size} coffee."),
)


def design_of(form):
    sizes = Entity(id="size", values=tuple(EntityValue(value=size) for size in SIZES))
    design = BotDesign(
        name="Cafe",
        start="menu",
        intents=(Intent(id="order", utterances=(Utterance(text="coffee"),)),),
        entities=(sizes, *form.entities),
        nodes=(Node(id="menu"), form.node),
        transitions=(
            Transition(id="in", source="menu", intent="order", target="order"),
            *form.transitions,
        ),
    )
    return design_data(design)


def cafe(*, ends=True, attempts=3, takes_no=True, forgets=True):
    def ask(prompt, answers, limit):
        text = yield BotTurn(messages=[prompt])
        for miss in range(1, limit + 1):
            if found := next((answer for answer in answers if answer in text.lower()), None):
                return found
            if miss < limit:
                text = yield BotTurn(messages=["Once more, please."])
        return None

    def talk():
        size = None
        while True:
            size = (not forgets and size) or (yield from ask("Which size?", SIZES, attempts))
            reply = size and (yield from ask(f"Shall I brew a {size} one?", ("yes", "no"), 2))
            closing = f"Enjoy your {size} coffee." if reply else "I give up."
            if reply == "no" and takes_no:
                closing = "Nothing was ordered."
            yield BotTurn(messages=[closing], ended=ends)

    talks = {}

    def reply(session, text):
        return talks[session].send(text) if session in talks else next(begin(session))

    def begin(session):
        return talks.setdefault(session, talk())

    return reply


@pytest.mark.parametrize("target", [None, "menu"])
def test_a_sound_bot_passes_every_part(play, target):
    played = play(cafe(ends=not target), design=design_of(evolve(FORM, target=target)))
    assert (played.code, played.summary["findings"]) == (0, [])
    assert not played.summary["coverage"]["uncovered"]


@pytest.mark.parametrize("slip", [{"attempts": 2}, {"takes_no": False}, {"forgets": False}])
def test_each_slip_fails(play, slip):
    played = play(cafe(ends=False, **slip), design=design_of(evolve(FORM, target="menu")))
    assert played.errors


def test_the_call_is_made_only_after_a_yes_and_may_fail(play):
    form = evolve(FORM, call=Call(call="brew", errors=("broken",)), failed=say("It is broken."))
    outcomes = {
        (goal["agenda"][-1]["answers"][0]["text"], mock.get("error"))
        for goal in play(cafe(), design=design_of(form)).lines("goals.jsonl")
        for mock in goal.get("mocks", {}).get("brew", ())[:1]
    }
    assert outcomes == {("yes", None), ("yes", "broken")}
