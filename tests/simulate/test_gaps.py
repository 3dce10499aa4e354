"""What a user reads must be whole, even where the design has the same gap."""

import pytest

from botsim_core import BotTurn

PASSED = {("passed", None)}


@pytest.fixture
def hours(play, Shop, shop):
    """Run a bot that gives `reply` when asked for its hours, where the design has `route`."""

    def run(reply, **route):
        shop["transitions"][3].update(route)

        class Bot(Shop):
            def hours(self):
                yield from ()
                return reply

        return play(Bot())

    return run


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Ask again about $number.", "failed"),
        ("We close at $session.params.closing.", "failed"),
        ("Ask again about {number}.", "failed"),
        ("We close at $closing.", "warned"),
        ("Our address is ", "warned"),
        ("We close at .", "warned"),
    ],
)
def test_a_gap_in_the_designs_own_words_does_not_pass(hours, text, outcome):
    designed = text.replace("{", "{{").replace("}", "}}")
    run = hours([text], actions=[{"texts": designed}])
    assert run.verdicts("hours") == {(outcome, "unfilled_placeholder")}


@pytest.mark.parametrize(
    "messages",
    [
        ["Entry is $5, or US$4 with #opendoor."],
        ["Tell me which day it is"],
        ["Our hours are", "nine to six."],
        ["See https://example.com/$top/hours"],
    ],
)
def test_whole_words_pass(hours, messages):
    assert hours(messages, actions=[{"texts": m} for m in messages]).verdicts("hours") == PASSED


@pytest.mark.parametrize(
    ("template", "reply", "passes"),
    [
        ("Our address is {extra}", "Our address is ", False),
        ("Our address is {extra}", "Our address is $extra", False),
        ("Parking: {extra}.", "Parking: .", False),
        ("We open at nine. {extra}", "We open at nine. ", True),
    ],
)
def test_a_webhooks_value_may_be_empty_only_where_none_is_needed(hours, template, reply, passes):
    run = hours([reply], actions=[{"call": "shop", "sets": ["extra"]}, {"texts": template}])
    assert run.verdicts("hours") == (PASSED if passes else {("failed", "unfilled_placeholder")})


def test_a_gap_in_a_webhooks_own_words_fails(hours):
    run = hours(["Our address is "], actions=[{"call": "shop", "speaks": True}])
    assert run.verdicts("hours") == {("failed", "unfilled_placeholder")}


@pytest.mark.parametrize("reply", [[], BotTurn(ended=True)])
def test_an_end_without_a_word_fails(hours, reply):
    run = hours(reply, actions=[], move="end")
    [finding] = run.errors
    assert run.verdicts("hours") == {("failed", "silent")}
    assert finding["suggestion"] == 'Add a closing message to the transition "hours".'


def test_an_end_on_a_card_or_a_transfer_passes(hours):
    assert hours([], actions=[{"texts": []}], move="end").code == 0
    assert hours(BotTurn(ended=True, cards=1), actions=[], move="end").code == 0


def test_messages_in_the_wrong_order_are_told_as_that(hours):
    run = hours(
        ["Come by.", "We open at nine."],
        actions=[{"texts": t} for t in ("We open at nine.", "Come by.")],
    )
    assert [f["message"] for f in run.summary["findings"] if f["severity"] == "error"] == [
        'The bot said "Come by.", "We open at nine.", where the design has the order '
        '"We open at nine.", "Come by.".'
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Bitte rufen Sie uns an"),
        ("en", "That is just the way things are"),
        ("en", "Follow us at #cafe.berlin"),
    ],
)
def test_whole_words_are_no_gap(hours, shop, language, text):
    shop["language"] = language
    assert hours([text], actions=[{"texts": text}]).verdicts() == PASSED
