import re

import pytest

from botsim_core import Entity, EntityValue, Intent, Mock, Span, Utterance
from botsim_core.emulation import EntityRecogniser, IntentClassifier, Mocks
from botsim_core.generate.values import NONSENSE


def phrase(marked):
    text, spans = "", []
    for plain, said, slot in re.findall(r"([^\[]*)(?:\[(.*?)\]\((\w+)\))?", marked):
        text += plain + said
        if slot:
            spans.append(Span(slot=slot, start=len(text) - len(said), end=len(text)))
    return Utterance(text=text, spans=tuple(spans))


def intent(name, *phrases, **more):
    return Intent(id=name, utterances=tuple(map(phrase, phrases)), **more)


@pytest.fixture(scope="module")
def classifier():
    cities = tuple(EntityValue(value=name) for name in ("Oslo", "New York", "서울", "부산"))
    entities = [Entity(id="city", values=cities), Entity(id="any", system="text")]
    intents = [
        intent(
            "fly",
            "book a flight",
            "fly from [Oslo](origin) to [New York](goal)",
            slots={"origin": "city", "goal": "city"},
        ),
        intent("hotel", "book a hotel", "I need a room for the night", "help"),
        intent("help", "help", "what can you do"),
        intent("note", "jot down [milk](what)", "[eggs](what)", slots={"what": "any"}),
        intent("menu", "Main menu", literal=True),
        intent("날씨", "[서울](곳)의 날씨 알려줘", "오늘 날씨 어때", slots={"곳": "city"}),
        intent("주문", "피자 주문하고 싶어요", "배달 주문할게요"),
    ]
    return IntentClassifier(intents, EntityRecogniser(entities))


def slots(prediction):
    return {slot: [f.value for f in found] for slot, found in prediction.slots.items()}


def test_a_shared_phrase_goes_to_the_first_in_scope(classifier):
    assert classifier.classify("Help!", ["help", "hotel"]).intent == "help"
    assert classifier.classify("Help!", ["unknown", "hotel", "help"]).intent == "hotel"


def test_punctuation_decides_between_phrases_of_the_same_words():
    classifier = IntentClassifier([intent("agree", "sure"), intent("doubt", "sure?")])
    taken = [classifier.classify(text).intent for text in ("sure?", "Sure?", "sure", "sure!")]
    assert taken == ["doubt", "doubt", "agree", "agree"]


@pytest.mark.parametrize(
    ("text", "exact", "expected"),
    [
        ("fly from Oslo to New York", True, {"origin": ["Oslo"], "goal": ["New York"]}),
        ("Fly,  from OSLO to new york!", True, {"origin": ["Oslo"], "goal": ["New York"]}),
        ("fly from New York to Oslo", True, {"origin": ["New York"], "goal": ["Oslo"]}),
        ("can I fly to Oslo from New York", False, {"origin": ["New York"], "goal": ["Oslo"]}),
        ("부산의 날씨 알려줘", True, {"곳": ["부산"]}),
        ("jot down a dozen ripe bananas", False, {"what": ["a dozen ripe bananas"]}),
    ],
)
def test_slots_follow_the_annotations(classifier, text, exact, expected):
    prediction = classifier.classify(text)
    assert (prediction.exact, slots(prediction)) == (exact, expected)
    assert all(text[f.start : f.end] == f.text for v in prediction.slots.values() for f in v)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("please book me a hotle room", "hotel"),
        ("피자를 주문할래요", "주문"),
        ("날씨가 어때요", "날씨"),
    ],
)
def test_a_paraphrase_is_estimated(classifier, text, expected):
    prediction = classifier.classify(text)
    assert (prediction.intent, prediction.exact) == (expected, False)
    assert 0.3 <= prediction.score < 1


@pytest.mark.parametrize("text", [*NONSENSE, "", "?", "my grandmother collects stamps"])
def test_unrelated_text_is_rejected(classifier, text):
    assert classifier.classify(text).intent is None


def test_a_request_for_an_intent_out_of_scope_is_rejected(classifier):
    assert classifier.classify("book a hotel", ["fly"]).intent is None
    assert classifier.classify("book a hotel", []).intent is None


def test_a_literal_intent_matches_only_as_written(classifier):
    assert classifier.classify("main menu").intent == "menu"
    assert classifier.classify("main menu please").intent is None


def test_one_intent_is_enough_to_train_on():
    classifier = IntentClassifier([intent("pay", "pay my bill")])
    assert classifier.classify("pay the bill").intent == "pay"
    assert classifier.classify("sing a song").intent is None


def test_mocks_come_in_order_and_the_last_repeats():
    first, last = Mock(slots={"n": 1}), Mock(error="down")
    mocks = Mocks({"stock": [first, last]})
    assert [mocks.next("stock") for _ in range(3)] == [first, last, last]
    assert mocks.next("other") is None


def test_a_threshold_for_one_message_leaves_the_classifier_s_own():
    pay = Intent(id="pay", utterances=(Utterance(text="pay my bill"),))
    classifier, text = IntentClassifier([pay], threshold=0.99), "I want to pay the bill"
    assert classifier.classify(text, threshold=0).intent == "pay"
    assert classifier.classify(text).intent is None
