"""Each check of training phrases and entities, on a faulty design and its sound twin."""

import re

import pytest

from botsim_checks.phrases import CHECKS
from botsim_core import BotDesign, Context, load_record


def utterance(marked):
    """Read "to [Leeds](to)" as a phrase with an annotation."""
    text, spans = "", []
    for plain, value, slot in re.findall(r"([^\[]*)(?:\[(.*?)\]\((\w+)\))?", marked):
        text += plain + value
        spans += [{"slot": slot, "start": len(text) - len(value), "end": len(text)}] * bool(slot)
    return {"text": text, "spans": spans}


class Railway:
    def __init__(self):
        self.phrases = {
            "book": [
                "a ticket from [Leeds](origin) to [Derby](goal)",
                "book a seat from [York](origin) to [Leeds](goal)",
                "a ticket to [York](goal) for [2](seats)",
                "book a train from [Derby](origin)",
            ],
            "lost": [
                "I lost my bag",
                "my bag is lost",
                "I lost a bag on board",
                "where is lost property",
            ],
            "hours": ["when do you open", "are you open today", "what are your hours"],
            "yes": ["yes", "yes please", "sure", "I think so"],
            "no": ["no", "nope", "no thanks", "I don't think so"],
        }
        self.towns = {"Leeds": [], "Derby": [], "York": ["Eboracum"]}
        self.sources = {}

    def findings(self):
        slots = {"origin": "town", "goal": "town", "seats": "count"}
        data = {
            "name": "railway",
            "start": "menu",
            "intents": [
                {
                    "id": name,
                    "utterances": list(map(utterance, own)),
                    "slots": slots if name == "book" else {},
                }
                for name, own in self.phrases.items()
            ],
            "entities": [
                {
                    "id": "town",
                    "values": [{"value": v, "synonyms": [v, *s]} for v, s in self.towns.items()],
                },
                {"id": "count", "system": "number"},
            ],
            "nodes": [{"id": "menu", "actions": [{"texts": "{origin} {goal}"}]}, {"id": "desk"}],
            "transitions": [
                {"id": name, "source": self.sources.get(name, "menu"), "intent": name}
                for name in self.phrases
            ],
        }
        design = load_record(data, BotDesign, "railway")
        checks = (check.factory(None, Context(design=design)) for check in CHECKS)
        return [finding for check in checks for finding in check.check_design(design)]

    def found(self):
        return [(finding.cause, finding.element) for finding in self.findings()]


@pytest.fixture
def bot():
    return Railway()


def test_the_sound_bot_has_no_finding(bot):
    assert bot.found() == []


@pytest.mark.parametrize(
    ("intent", "phrase", "cause", "element"),
    [
        ("hours", "I have lost my bag", "misplaced_phrase", "intent:hours"),
        ("yes", "can I have the hours", "misplaced_phrase", "intent:yes"),
        ("yes", "no thank you", "misplaced_phrase", "intent:yes"),
        ("hours", "please where is the lost property", "phrases_alike", "intent:hours"),
        ("book", "a ticket to [Hull](goal)", "unlisted_value", "entity:town"),
        ("book", "book from [York](goal)", "wrong_annotation", "intent:book"),
        ("book", "book a [ticket](seats)", "wrong_annotation", "intent:book"),
        ("book", "book me a ticket to Derby", "missing_annotation", "intent:book"),
    ],
)
def test_a_faulty_phrase_is_quoted(bot, intent, phrase, cause, element):
    bot.phrases[intent].append(phrase)
    [finding] = bot.findings()
    assert (finding.cause, finding.element, finding.severity) == (cause, element, "warning")
    assert utterance(phrase)["text"] in finding.message


@pytest.mark.parametrize(
    ("intent", "phrase"),
    [("yes", "no doubt"), ("hours", "how late"), ("book", "a ticket to [Eboracum](goal)")],
)
def test_an_unusual_phrase_is_no_fault(bot, intent, phrase):
    bot.phrases[intent].append(phrase)
    assert bot.found() == []


def test_intents_that_are_never_in_scope_together_may_be_alike(bot):
    bot.phrases["hours"].append("I have lost my bag")
    bot.sources["lost"] = "desk"
    assert bot.found() == []


def test_few_phrases_stand_out_only_among_many(bot):
    bot.phrases["refund"] = ["refund"]
    assert bot.found() == []
    for name in ("lost", "hours", "yes", "no"):
        bot.phrases[name] += [f"{name} {number}" for number in range(3)]
    assert bot.found() == [("few_phrases", "intent:refund")]


@pytest.mark.parametrize(
    ("value", "synonyms", "found"),
    [
        ("Derby", ["Leeds station"], True),
        ("Derby", ["Derby, Derby Midland, DBY"], True),
        ("Newyork", ["new York"], False),
    ],
)
def test_an_odd_synonym(bot, value, synonyms, found):
    bot.towns[value] = synonyms
    assert bot.found() == [("odd_value", "entity:town")] * found
