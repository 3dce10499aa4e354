"""What only the trace shows: slots that actions set, and the calls that they make."""

import copy

import pytest

from botsim_core import BotTurn, Trace

DESIGN = {
    "name": "Club",
    "start": "menu",
    "intents": [{"id": "join", "utterances": ["join"]}],
    "nodes": [
        {"id": "menu"},
        {"id": "member", "final": True, "actions": [{"texts": "Welcome."}, {"call": "enrol"}]},
    ],
    "transitions": [
        {
            "id": "join",
            "source": "menu",
            "intent": "join",
            "target": "member",
            "actions": [{"slot": "tier", "value": "basic"}, {"slot": "guest"}],
        },
        {
            "id": "upgrade",
            "source": "member",
            "condition": ["eq", ["slot", "tier"], "gold"],
            "actions": [{"slot": "lounge", "value": True}],
        },
    ],
}


def club(slots, calls=("enrol",), exact=True):
    trace = Trace(
        intent="join", node="member", passed=["member"], slots=slots, calls=calls, exact_slots=exact
    )
    return lambda session, text: BotTurn(messages=["Welcome."], trace=trace)


@pytest.mark.parametrize(
    "bot",
    [
        club({"tier": "basic"}),
        club({"tier": "Basic", "guest": "", "added_by_the_channel": 1}),
        club(None, None, exact=False),
        club({"tier": "kept in its own way"}, exact=False),
    ],
)
def test_a_bot_that_does_what_its_actions_say_passes(play, bot):
    assert play(bot, design=DESIGN).verdicts() == {("passed", None)}


@pytest.mark.parametrize(
    ("bot", "cause", "element", "words"),
    [
        (club({"tier": "gold"}), "entity_wrong", "transition:join", '"tier" holds "gold"'),
        (club({}), "entity_wrong", "transition:join", '"tier" holds nothing'),
        (club({"tier": "basic", "guest": "Sam"}), "entity_wrong", "transition:join", "clears it"),
        (
            club({"tier": "basic"}, ()),
            "wrong_route",
            "node:member",
            'did not call the webhook "enrol"',
        ),
        (club({"tier": "basic", "lounge": True}), "wrong_route", "transition:upgrade", "as if"),
    ],
)
def test_a_lapse_is_found_at_its_action_though_the_words_are_right(
    play, bot, cause, element, words
):
    (finding,) = play(bot, design=DESIGN).errors
    assert (finding["cause"], finding["element"]) == (cause, element)
    assert words in finding["message"]
    assert play(bot, "--no-trace", design=DESIGN).errors == []


def test_of_several_routes_that_build_one_value_the_one_that_was_left_out_is_blamed(play):
    design = copy.deepcopy(DESIGN)
    for perk in ("pool", "gym", "spa"):
        actions = [{"slot": "perks", "value": ["concat", ["slot", "perks"], f" {perk}"]}]
        design["transitions"].append({"id": perk, "source": "member", "actions": actions})
    design["opening"] = [{"slot": "perks", "value": "bar"}]
    assert play(club({"tier": "basic", "perks": "bar pool gym spa"}), design=design).errors == []
    (finding,) = play(club({"tier": "basic", "perks": "bar pool spa"}), design=design).errors
    assert (finding["cause"], finding["element"]) == ("wrong_route", "transition:gym")
