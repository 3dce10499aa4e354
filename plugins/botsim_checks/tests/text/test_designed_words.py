"""Each check of what customers read, on a design's own messages."""

import pytest

from botsim_checks.text import CHECKS
from botsim_core import BotDesign, Context, load_record


def say(*texts, **more):
    return {"texts": list(texts), **more}


def findings(*actions, language="en", **parts):
    data = {
        "name": "shop",
        "start": "menu",
        "language": language,
        **parts,
        "nodes": [{"id": "menu", "actions": list(actions)}, *parts.get("nodes", ())],
    }
    design = load_record(data, BotDesign, "shop")
    checks = (check.factory(None, Context(design=design)) for check in CHECKS)
    return [
        f for check in checks if hasattr(check, "check_design") for f in check.check_design(design)
    ]


def causes(*actions, **parts):
    return [finding.cause for finding in findings(*actions, **parts)]


@pytest.mark.parametrize(
    ("text", "cause", "told"),
    [
        ("You will recieve a letter.", "spelling", 'Write "receive"'),
        ("It arrives tommorow.", "spelling", 'Write "tomorrow"'),
        ("It willl be there.", "spelling", 'Write "will"'),
        ("Sorry, I dont know.", "spelling", "don't"),
        ("Please enter the the code.", "grammar", 'Write "the"'),
        ("Shall I send a email?", "grammar", 'Write "an email"'),
        ("Your don't owe anything.", "grammar", "You don't"),
        ("The cafÃ© is open.", "garbled_text", '"café"'),
        ("The caf\ufffd is open.", "garbled_text", "lost"),
        ("Leider kann ich Ihnen nicht helfen, bitte rufen Sie an.", "wrong_language", "German"),
        ("Your bill is due on [due date].", "leftover", "[due date]"),
        ("Call us on XXX-XXXX today.", "leftover", "blank"),
        ("TODO: write the greeting", "leftover", "filler"),
        ("Your total is undefined.", "leftover", "what code prints"),
        ("Your order undefined will ship when it is ready.", "leftover", "what code prints"),
        ("Thanks for choosing COMPANY_NAME, goodbye!", "leftover", "dummy text"),
        ("Booked! We have sent all of the details to", "leftover", "breaks off"),
        ("No hay problema, no se ha reservado nada.", "wrong_language", "Spanish"),
        ("We are <b>closed today.", "leftover", "never closed"),
        ("We are open (on weekdays.", "leftover", "no partner"),
        ("You can pick it up at the", "leftover", "breaks off"),
        ("The voucher is on its way to .", "leftover", 'missing after "to"'),
        ("Your  will wait at the airport.", "leftover", 'missing after "Your"'),
        ("I have reserved 1 nights for you.", "number_agreement", '"1 night"'),
        ("You have 3 ticket.", "number_agreement", '"3 tickets"'),
        ("Your order is on its way. Your order is on its way.", "said_twice", "twice"),
        ("Read the screen, you idiot.", "insult", "insults the user"),
        ("We fly from {city} to {city}.", "wrong_slot_shown", "both sides"),
        ("We fly from {destination} to {origin}.", "wrong_slot_shown", "Swap"),
    ],
)
def test_a_flaw_is_one_finding_at_its_message(text, cause, told):
    [finding] = findings(say(text))
    assert (finding.cause, finding.element) == (cause, "node:menu")
    assert told in f"{finding.message} {finding.suggestion}"


@pytest.mark.parametrize(
    "text",
    [
        "Ask for Kayleigh at the Zanzo desk in Llandudno.",
        "The colour of your favourite jumper is grey, or gray.",
        "See https://shop.example/recieve or write to hlep@shop.example.",
        "Type `git stauts` to see the mistake.",
        "It takes an hour, and a unique code.",
        "I have booked a 2 night stay in room 1.",
        "Are you obese (body mass index [BMI] over 30)?",
        "Type your answer like [day]/[month].",
        "Choose one: 1) tea 2) coffee :)",
        "We are <b>closed</b> today.",
        "Thanks for  your order. Where are you from ?",
        "Helmets come in S, M, L and XXL.",
        "[Important] We close early, and your gate is still TBD.",
        "The card ending 1234 [Visa] paid for [Order 1042].",
        "Sorry: Invalid Date. The cause of the delay is still undefined.",
        "If the field is null, leave it out for an undefined period.",
        "Can I get you jerk chicken? First, screw off the cap. You fool nobody.",
        "Enter text response below, and the preview shows lorem ipsum.",
        "It measures 5 × 3½ m, Ø½ inch, É€ 20°C.",
        "The contract is null and void.",
        "Nobody should tell you that you are stupid.",
        "Bon voyage, and see you soon!",
        "We fly from {origin} to {destination}.",
    ],
)
def test_sound_words_are_not_blamed(text):
    assert causes(say(text)) == []


def test_only_garbled_words_and_the_editors_own_filler_are_errors():
    found = findings(say("The cafÃ© is open."), say("Lorem ipsum."), say("We recieve letters."))
    severities = {finding.cause: finding.severity for finding in found}
    assert severities == {"garbled_text": "error", "leftover": "error", "spelling": "warning"}


def test_spelling_follows_the_bots_language_and_needs_its_words():
    text = say("Ihre Bestelung ist auf dem Weg.")
    assert causes(text, language="de") == ["spelling"]
    assert causes(say("Ihre Bestellung ist auf dem Weg."), language="de") == []
    assert causes(say("Tilauksesi on matkalla, kiitos paljon."), language="fi") == []


def test_the_bots_own_vocabulary_is_no_typo():
    text = say("Would you like a fresch juice?")
    assert causes(text) == ["spelling"]
    brand = {"id": "brand", "values": [{"value": "Fresch"}]}
    assert "spelling" not in causes(text, entities=[brand])


def test_one_typo_in_many_messages_is_one_finding():
    nodes = [{"id": f"n{n}", "actions": [say(f"You recieve parcel {n}.")]} for n in range(3)]
    [finding] = findings(nodes=nodes)
    assert (finding.element, finding.also) == ("node:n0", ("node:n1", "node:n2"))


def test_a_secret_in_a_message_is_found_and_not_quoted():
    key = "AKIA" + "IOSFODNN7QWERTYU"
    [finding] = findings(say(f"Use the key {key} to log in."))
    assert finding.cause == "internals_shown"
    assert key not in repr(finding)


@pytest.mark.parametrize(("value", "found"), [("lowa", True), ("Resturant", True), ("Iowa", False)])
def test_a_misspelt_value(value, found):
    entity = {"id": "place", "values": [{"value": v} for v in ("Texas", "School", value)]}
    assert causes(entities=[entity]) == ["misspelt_value"] * found


def test_a_misspelling_beside_the_right_word_is_there_on_purpose():
    entry = {"value": "restaurant", "synonyms": ["restaurant", "resturant"]}
    assert causes(entities=[{"id": "place", "values": [entry]}]) == []


def test_a_message_that_a_route_and_its_target_both_send():
    node = {"id": "next", "actions": [say("One moment.")]}
    route = {"id": "go", "source": "menu", "target": "next", "actions": [say("One moment.")]}
    [finding] = findings(nodes=[node], transitions=[route])
    assert (finding.cause, finding.element) == ("said_twice", "transition:go")


@pytest.mark.parametrize(("other", "found"), [("parking", True), ("refund_status", False)])
def test_an_answer_that_was_copied_to_an_unrelated_intent(other, found):
    phrases = {
        "refund": ["I want a refund", "refund my order"],
        "refund_status": ["refund please", "my refund"],
        "parking": ["where is the parking", "is parking free"],
    }
    answer = say("A refund goes back to your card within five working days of the return.")
    names = ("refund", other)
    result = findings(
        intents=[{"id": name, "utterances": phrases[name]} for name in names],
        transitions=[{"id": n, "source": "menu", "intent": n, "actions": [answer]} for n in names],
    )
    assert [(f.cause, f.subject) for f in result] == [("copied_answer", other)] * found


def asking(prompt, entity, transitions=()):
    question = {"id": "ask/it", "slot": "it", "entity": "kind", "prompt": [say(prompt)]}
    return causes(
        nodes=[{"id": "ask", "questions": [question]}],
        entities=[{"id": "kind", **entity}],
        transitions=list(transitions),
    )


@pytest.mark.parametrize(("most", "found"), [(5, False), (4, True), (6, True)])
def test_a_stated_range_is_held_against_the_conditions(most, found):
    it = ["slot", "it"]
    refusal = {
        "id": "refuse",
        "source": "ask",
        "condition": ["or", ["lt", it, 1], ["gt", it, most]],
        "actions": [{"slot": "it"}],
        "target": "ask",
    }
    assert (
        asking("Rate us from 1 to 5.", {"system": "number"}, [refusal]) == ["stated_range"] * found
    )


@pytest.mark.parametrize(
    ("prompt", "pattern", "found"),
    [
        ("What is your 4-digit code?", r"\d{4}", False),
        ("What is your 4-digit code?", r"\d{5}", True),
        ("Give two letters and three or four digits.", r"[A-Z]{2}\d{3,4}", False),
        ("Give two letters and three or four digits.", r"[A-Z]{2}\d{3,5}", True),
        ("Give two letters and three or four digits.", r"[A-Z]{3}\d{3,4}", True),
        ("Give all seven digits.", r"\d{3}-\d{4}", False),
        ("Give at least four digits.", r"\d{4,8}", False),
    ],
)
def test_a_stated_length_is_held_against_the_pattern(prompt, pattern, found):
    assert asking(prompt, {"patterns": [pattern]}) == ["stated_length"] * found


@pytest.mark.parametrize(
    ("reply", "test", "limit", "found"),
    [
        ("Drivers must be 21 or older.", "lt", 21, False),
        ("Drivers must be 21 or older.", "le", 21, True),
        ("Anything over 32 kilos is freight.", "gt", 32, False),
        ("Anything over 32 kilos is freight.", "ge", 32, True),
        ("Anything over 32 kilos is freight.", "gt", 33, True),
        ("You must be over 18 years old.", "lt", 18, False),
        ("That takes more than two weeks.", "gt", 14, False),
    ],
)
def test_a_stated_limit_is_held_against_the_condition(reply, test, limit, found):
    route = {"id": "no", "source": "ask", "condition": [test, ["slot", "it"], limit], "move": "end"}
    result = asking("How much?", {"system": "number"}, [{**route, "actions": [say(reply)]}])
    assert result == ["stated_limit"] * found


@pytest.mark.parametrize(("last", "found"), [("large", False), ("giant", True)])
def test_a_named_choice_is_held_against_the_entity(last, found):
    entity = {"values": [{"value": size} for size in ("small", "medium", last)]}
    assert asking("Is it small, medium or large?", entity) == ["stated_choice"] * found
