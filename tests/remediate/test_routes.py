"""A route that is gone, against an intent that is poorly trained."""

import pytest


@pytest.fixture
def design(shop):
    """The hours can also be asked for in the middle of a refund."""
    route = next(route for route in shop["transitions"] if route["id"] == "hours")
    shop["transitions"].append({**route, "id": "hours_aside", "source": "refund"})
    return shop


def places(played):
    return {(finding["cause"], finding["element"]) for finding in played.errors}


def test_an_intent_that_works_elsewhere_puts_the_fault_at_the_route(play, Shop, design):
    played = play(Shop(), design=design)
    assert places(played) == {("intent_missed", "transition:hours_aside")}
    assert 'Restore the transition "hours_aside"' in played.errors[0]["suggestion"]


def test_an_intent_that_works_nowhere_is_one_finding(play, Shop, design):
    class Bot(Shop):
        keywords = tuple(pair for pair in Shop.keywords if pair[1] != "hours")

    assert places(play(Bot(), design=design)) == {("intent_missed", "intent:hours")}


def test_one_missed_phrase_is_the_intents_fault(play, Shop):
    class Bot(Shop):
        def intent(self, text):
            return "fallback" if text == "opening hours" else super().intent(text)

    assert places(play(Bot())) == {("intent_missed", "intent:hours")}
