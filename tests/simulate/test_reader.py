import pytest

from botsim_core import BotDesign, FuzzyNLU, load_record
from botsim_core.api.overlay import Overlay
from botsim_core.design.index import Index
from botsim_core.simulate.matching.messages import MessageMatcher
from botsim_core.text.phrasing import contradicts

RIVAL = "What is your flight number?"


@pytest.mark.parametrize(
    ("text", "blames"),
    [("What is the flight number?", True), ("What is your favourite van?", False)],
)
async def test_spelling_blames_a_bot_only_for_a_near_copy(text, blames):
    nodes = [{"id": "start", "actions": [{"texts": RIVAL}]}]
    design = load_record({"name": "bot", "start": "start", "nodes": nodes}, BotDesign, "")
    nlu = FuzzyNLU()
    [ranked] = await nlu.rank(text, {"rival": [RIVAL]})
    assert ranked.score > nlu.threshold
    named = await MessageMatcher(Index(design, Overlay()), nlu).near(text, {"due": ["Pick a car."]})
    assert bool(named) == blames


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("Your booking was made without errors.", False),
        ("Your booking was made, with no issues.", False),
        ("Your booking was made with errors.", True),
        ("No problem, but your booking was not made.", True),
    ],
)
def test_the_absence_of_trouble_is_no_negation(text, opposite):
    assert contradicts("Your booking is made.", text) == opposite
