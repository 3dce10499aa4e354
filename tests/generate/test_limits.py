"""Goals at a design's limits, each against a bot that keeps to the limit and one that does not."""

import re

import pytest

ASK_CODE, ASK_PLANT = "What is on the label?", "Which plant?"
SORRY, SURE, KEPT = "Sorry, not here.", "Shall I keep it for you?", "It is put aside."
PLANTS = [f"fern{a}{b}" for a in "abcdefg" for b in "abcdefghij"]


def says(text):
    return [{"texts": text}]


def design(intents, nodes, transitions, entities=()):
    sorry = {"id": "sorry", "source": "menu", "event": "no_match", "actions": says(SORRY)}
    return {
        "name": "Nursery",
        "start": "menu",
        "intents": [{"id": name, "utterances": [f"{name} please"]} for name in intents],
        "entities": list(entities),
        "nodes": [{"id": "menu"}, *nodes],
        "transitions": [sorry, *transitions],
    }


def form(entity, prompt):
    question = {"id": "ask/it", "slot": "it", "entity": entity["id"], "prompt": says(prompt)}
    done = {"id": "done", "source": "ask", "condition": ["answered"], "move": "end"}
    routes = [
        {"id": "to_ask", "source": "menu", "intent": "find", "target": "ask"},
        {**done, "actions": says("We have {it} in stock.")},
    ]
    return design(["find"], [{"id": "ask", "questions": [question]}], routes, [entity])


def asking(prompt, pattern):
    open_sessions = set()

    def reply(session, text):
        if session not in open_sessions and "find" not in text.lower():
            return [SORRY]
        open_sessions.add(session)
        found = re.search(pattern, text)
        return [f"We have {found[0]} in stock." if found else prompt]

    return reply


LABEL = form({"id": "label", "patterns": [r"[A-Z]{2,3}-\d{4}"]}, ASK_CODE)


@pytest.mark.parametrize("pattern", [r"[A-Z]{2,3}-\d{4}", r"\b[A-Z]{2,3}-\d{4}\b"])
def test_a_code_that_is_too_long_may_be_refused_or_cut_to_size(play, pattern):
    played = play(asking(ASK_CODE, pattern), design=LABEL)
    assert (played.code, played.verdicts()) == (0, {("passed", None)})


@pytest.mark.parametrize(
    "pattern",
    [r"[A-Z]{1,3}-\d{4}", r"[A-Z]{2,4}-\d{4}", r"[A-Z]{2,3}-\d{3,4}", r"[A-Z]{2,3}-\d{4,5}"],
)
def test_a_pattern_that_is_one_character_too_wide_fails(play, pattern):
    [error] = play(asking(ASK_CODE, pattern), design=LABEL).errors
    assert (error["cause"], error["element"]) == ("entity_wrong", "question:ask/it")
    accepted = re.search(r'accepted "(.+?)"', error["message"])[1]
    assert re.fullmatch(pattern, accepted)
    assert not re.fullmatch(r"[A-Z]{2,3}-\d{4}", accepted)


@pytest.mark.parametrize("lacks", [None, PLANTS[57], PLANTS[-1]])
def test_the_far_end_of_a_long_list_is_tried(play, lacks):
    plants = form({"id": "plant", "values": [{"value": plant} for plant in PLANTS]}, ASK_PLANT)
    bot = asking(ASK_PLANT, "|".join(plant for plant in PLANTS if plant != lacks))
    errors = play(bot, design=plants).errors
    assert [(e["cause"], lacks in e["message"]) for e in errors] == [
        ("entity_missed", True)
    ] * bool(lacks)


def counting():
    """Each "more" is counted, and what "done" says turns at the third."""
    tries = ["slot", "tries"]
    many = {"condition": ["eq", tries, 3], "actions": says("That is a full tray.")}
    routes = [
        {
            "id": "to_tray",
            "source": "menu",
            "intent": "find",
            "target": "tray",
            "actions": [{"slot": "tries", "value": 0}, *says("The tray is empty.")],
        },
        {
            "id": "more",
            "source": "tray",
            "intent": "more",
            "actions": [{"slot": "tries", "value": ["add", tries, 1]}, *says("One more.")],
        },
        {"id": "full", "source": "tray", "intent": "done", "move": "end", **many},
        {
            "id": "odd",
            "source": "tray",
            "intent": "done",
            "move": "end",
            "actions": says("Packed."),
        },
    ]
    return design(["find", "more", "done"], [{"id": "tray", "waits": True}], routes)


@pytest.mark.parametrize(("full", "code"), [({3}, 0), ({2, 3}, 1), ({3, 4, 5, 6}, 1)])
def test_a_counter_is_tried_on_each_side_of_its_limit(play, full, code):
    trays = {}

    def reply(session, text):
        if session not in trays:
            trays.update({session: 0} if "find" in text.lower() else {})
            return ["The tray is empty." if session in trays else SORRY]
        if "more" in text.lower():
            trays[session] += 1
            return ["One more."]
        return ["That is a full tray." if trays[session] in full else "Packed."]

    assert play(reply, design=counting()).code == code


def offer():
    keep = {"id": "keep", "source": "offer", "intent": "yes", "target": "menu"}
    routes = [
        {"id": "to_offer", "source": "menu", "intent": "find", "target": "offer"},
        {**keep, "actions": says(KEPT)},
    ]
    return design(["find", "yes"], [{"id": "offer", "waits": True, "actions": says(SURE)}], routes)


def offering(unasked, *, restarts=False):
    asked = set()

    def reply(session, text):
        if "find" in text.lower() and (restarts or session not in asked):
            asked.add(session)
            return [SURE]
        if "yes" in text.lower() and session in asked:
            asked.remove(session)
            return [KEPT]
        return [unasked if "yes" in text.lower() else SORRY]

    return reply


def test_an_intent_that_is_taken_out_of_scope_is_an_error(play):
    [error] = play(offering(KEPT), design=offer()).errors
    assert (error["cause"], error["element"]) == ("out_of_scope", "intent:yes")
    assert '"yes please"' in error["message"]


@pytest.mark.parametrize("reply", [SORRY, SURE, "Yes to what?"])
def test_any_other_reply_to_it_is_right(play, reply):
    played = play(offering(reply), design=offer())
    assert (played.code, played.verdicts()) == (0, {("passed", None)})
    assert "scope-1" in {episode["id"] for episode in played.episodes}


def test_a_new_task_that_is_begun_out_of_scope_is_no_fault(play):
    played = play(offering(SORRY, restarts=True), design=offer())
    assert (played.code, played.verdicts()) == (0, {("passed", None)})


def test_those_conversations_can_be_switched_off(play):
    assert play(offering(KEPT), "--set=goals.out_of_scope=0", design=offer()).code == 0


def with_buttons(*labels):
    drawn = offer()
    drawn["nodes"][1]["actions"] = [{"texts": SURE, "buttons": list(labels)}]
    return drawn


def test_each_button_is_pressed_where_it_is_shown(play):
    played = play(offering(SORRY), design=with_buttons("Yes", "Yes, keep it"))
    presses = [e["transcript"][-3:] for e in played.episodes if e["id"].startswith("button-")]
    assert [[line["text"] for line in lines] for lines in presses] == [
        [SURE, "Yes", KEPT],
        [SURE, "Yes, keep it", KEPT],
    ]
    assert (played.code, played.errors) == (0, [])


@pytest.mark.parametrize("checks", ["[]", '["dead_button"]'])
def test_a_button_that_the_bot_does_not_understand_is_one_error(play, checks):
    drawn = with_buttons("Yes", "Wrap it")
    drawn["transitions"].append(
        {"id": "again", "source": "offer", "event": "no_match", "actions": says(SORRY)}
    )
    played = play(offering(SORRY), f"--set=checks.disabled={checks}", design=drawn)
    [finding] = [f for f in played.summary["findings"] if f["cause"] == "dead_button"]
    assert (played.code, finding["severity"]) == (1, "error")
    assert '"Wrap it"' in finding["message"]
    assert play(offering(SORRY), "--set=goals.buttons=false", design=drawn).code == 0


def test_a_number_that_a_message_shows_is_tried_as_one(play):
    played = play(
        asking("How many?", r"\d+"), design=form({"id": "n", "system": "integer"}, "How many?")
    )
    [episode] = [episode for episode in played.episodes if episode["id"].startswith("one-")]
    assert episode["transcript"][-1]["text"] == "We have 1 in stock."
