"""Each check of a design's flow, on a faulty design and its sound twin."""

import pytest

from botsim_checks.flow import CHECKS
from botsim_core import BotDesign, Context, load_record

ANSWERED = ["answered"]


def say(text, **more):
    return {"texts": text, **more}


def slot(name):
    return ["slot", name]


class Bakery:
    """A sound bot: it asks for a cake, confirms the order, and goes back to its menu."""

    def __init__(self):
        intents = {
            "order": ["I want a cake", "order a cake"],
            "hours": ["when are you open", "opening hours"],
            "yes": ["yes", "yes please"],
            "no": ["no", "no thanks"],
            "bye": ["that is all"],
        }
        self.intents = {name: {"id": name, "utterances": own} for name, own in intents.items()}
        self.nodes = {
            "menu": {
                "actions": [say("How can I help?", buttons=["Order a cake", "Opening hours"])]
            },
            "order": {"dialog": "order", "questions": [self.question("cake", "Which cake?")]},
            "confirm": {"dialog": "order", "waits": True, "actions": [say("Shall I bake {cake}?")]},
        }
        forget = {"slot": "cake"}
        self.routes = {
            "order": {"source": "menu", "intent": "order", "target": "order"},
            "hours": {"source": "menu", "intent": "hours", "actions": [say("From 8 to 6.")]},
            "bye": {"source": "menu", "intent": "bye", "actions": [say("Goodbye!")], "move": "end"},
            "chosen": {"source": "order", "condition": ANSWERED, "target": "confirm"},
            **{
                name: {
                    "source": "confirm",
                    "intent": name,
                    "target": "menu",
                    "actions": [say(text), forget],
                }
                for name, text in (("yes", "It is in the oven."), ("no", "Nothing is ordered."))
            },
        }

    def question(self, name, prompt):
        return {"id": f"ask/{name}", "slot": name, "entity": "cake", "prompt": [say(prompt)]}

    def add(self, route, *actions):
        self.routes[route].setdefault("actions", []).extend(actions)

    def findings(self):
        data = {
            "name": "bakery",
            "start": "menu",
            "intents": list(self.intents.values()),
            "entities": [
                {"id": "cake", "values": [{"value": "lemon"}, {"value": "carrot"}]},
                {"id": "text", "system": "text"},
            ],
            "nodes": [{"id": name, **node} for name, node in self.nodes.items()],
            "transitions": [{"id": name, **route} for name, route in self.routes.items()],
        }
        design = load_record(data, BotDesign, "bakery")
        checks = (check.factory(None, Context(design=design)) for check in CHECKS)
        return [finding for check in checks for finding in check.check_design(design)]

    def found(self):
        return [(finding.cause, finding.element) for finding in self.findings()]


@pytest.fixture
def bot():
    return Bakery()


def test_the_sound_bot_has_no_finding(bot):
    assert bot.found() == []


@pytest.mark.parametrize(
    ("label", "told"),
    [
        ("Gift vouchers", "no intent that can be matched has a phrase"),
        ("Yes please", '"yes", which has'),
    ],
)
def test_a_button_that_nothing_takes_there(bot, label, told):
    bot.nodes["menu"]["actions"][0]["buttons"].append(label)
    [finding] = bot.findings()
    assert (finding.cause, finding.element, finding.subject) == ("dead_button", "node:menu", label)
    assert told in finding.message


@pytest.mark.parametrize(("lifespan", "found"), [(2, []), (None, [("dead_button", "node:menu")])])
def test_a_button_is_held_against_the_state_in_which_it_shows(bot, lifespan, found):
    bot.routes["hours"]["condition"] = ["ne", slot("context"), None]
    bot.nodes["menu"]["actions"].append({"slot": "context", "value": lifespan})
    bot.add("no", {"slot": "context", "value": 2})
    assert bot.found() == found


@pytest.mark.parametrize(
    ("button", "count"),
    [
        (say('Say "gift vouchers" to buy one.'), 1),
        (say('Say "opening hours" to hear them.'), 0),
        (say("Or else?", buttons=["Gift vouchers"], sends_labels=False), 0),
    ],
)
def test_suggested_words_count_as_buttons_and_payloads_do_not(bot, button, count):
    bot.nodes["menu"]["actions"].append(button)
    assert [cause for cause, _ in bot.found()] == ["dead_button"] * count


def test_a_question_after_which_the_bot_moves_on_or_ends(bot):
    bot.add("order", say("Is it for a birthday?"))
    bot.routes["bye"]["actions"] = [say("Would you like a receipt?")]
    assert sorted(bot.found()) == [
        ("question_skipped", "transition:bye"),
        ("question_skipped", "transition:order"),
    ]


def test_a_question_is_rightly_put_again_after_a_miss(bot):
    bot.routes["miss"] = {"source": "order", "event": "no_match", "actions": [say("Pardon?")]}
    assert bot.found() == []


def test_a_no_that_nothing_takes(bot):
    del bot.routes["no"]
    [finding] = bot.findings()
    assert (finding.cause, finding.subject) == ("answer_unheard", '"no"')


@pytest.mark.parametrize(("prompt", "count"), [("We open at nine.", 1), ("Name your cake.", 0)])
def test_a_prompt_that_asks_for_nothing(bot, prompt, count):
    bot.nodes["order"]["questions"] = [bot.question("cake", prompt)]
    assert bot.found() == [("nothing_asked", "question:ask/cake")] * count


def test_yes_and_no_lead_to_the_same(bot):
    bot.routes["no"]["actions"] = bot.routes["yes"]["actions"]
    assert bot.found() == [("same_outcome", "transition:no")]


def test_all_tested_answers_lead_to_the_same(bot):
    bot.nodes["confirm"]["actions"] = [say("Shall I bake it?")]
    lemon = ["eq", slot("cake"), "lemon"]
    bot.routes = {
        "lemon": {"source": "order", "condition": lemon, "target": "confirm"}
    } | bot.routes
    assert bot.found() == [("same_outcome", "transition:lemon")]
    bot.add("lemon", say("A sour choice."))
    assert bot.found() == []


@pytest.mark.parametrize(("name", "count"), [("flavour", 1), ("cake", 0)])
def test_a_value_that_the_request_gave_under_another_name(bot, name, count):
    phrase = {"text": "order a lemon cake", "spans": [{"slot": name, "start": 8, "end": 13}]}
    bot.intents["order"] |= {"slots": {name: "cake"}, "utterances": ["order a cake", phrase]}
    assert bot.found() == [("asked_twice", "question:ask/cake")] * count


@pytest.mark.parametrize(
    ("prompt", "later", "causes"),
    [
        ("Which cake?", say("And {spare}."), ["asked_twice"]),
        ("Which spare cake?", say("And {spare}."), []),
        ("Which spare cake?", say("Good."), ["answer_unused"]),
        ("Which spare cake?", {"call": "bake"}, []),
    ],
)
def test_a_second_question_needs_its_own_words_and_a_use(bot, prompt, later, causes):
    bot.nodes["order"]["questions"].append(bot.question("spare", prompt))
    bot.add("chosen", later)
    bot.add("order", {"slot": "spare"})
    assert [cause for cause, _ in bot.found()] == causes


def test_an_answer_that_a_second_task_reuses(bot):
    bot.routes["yes"]["actions"].pop()
    assert bot.found() == [("stale_answer", "question:ask/cake")]
    bot.add("order", {"slot": "cake"})
    assert bot.found() == []


def test_a_goodbye_that_ends_nothing(bot):
    bot.routes["no"]["actions"][0] = say("Goodbye then.")
    assert bot.found() == [("open_goodbye", "transition:no")]


@pytest.mark.parametrize(("errors", "count"), [([], 1), (["webhook.error"], 0)])
def test_a_webhook_whose_failure_gets_no_word(bot, errors, count):
    call = {"call": "hours", "speaks": True, "open": True, "errors": errors}
    bot.routes["hours"]["actions"] = [call]
    bot.routes["down"] = {"source": "menu", "event": "webhook.error", "actions": [say("Later.")]}
    assert bot.found() == [("silent_failure", "transition:hours")] * count


@pytest.mark.parametrize(("name", "count"), [("Cake_", 1), ("cake2", 0), ("baked", 0)])
def test_a_slot_cleared_under_a_misspelt_name(bot, name, count):
    bot.add("hours", {"slot": name})
    assert bot.found() == [("slot_never_read", "transition:hours")] * count


RAISE, RESET = {"slot": "tries", "value": ["add", slot("tries"), 1]}, {"slot": "tries", "value": 0}


@pytest.mark.parametrize(
    ("on_miss", "on_entry", "count"), [([RAISE], [], 0), ([], [], 1), ([RAISE], [RESET], 1)]
)
def test_a_counter_that_never_reaches_its_limit(bot, on_miss, on_entry, count):
    bot.add("order", RESET)
    bot.nodes["order"]["actions"] = on_entry
    bot.routes["miss"] = {"source": "order", "event": "no_match", "move": "again"}
    bot.add("miss", *on_miss)
    limit = ["gt", slot("tries"), 2]
    bot.routes["enough"] = {"source": "order", "condition": limit, "move": "end"}
    assert [cause for cause, _ in bot.found()] == ["stuck_counter"] * count


@pytest.mark.parametrize(("siblings", "count"), [(4, 1), (3, 0)])
def test_the_one_route_that_lacks_what_its_siblings_have(bot, siblings, count):
    for number in range(siblings + 1):
        bot.nodes[f"step{number}"] = {"dialog": "order"}
        bot.routes[f"out{number}"] = {"source": f"step{number}", "intent": "bye", "move": "end"}
        bot.add(f"out{number}", *[{"slot": "reason", "value": "left"}] * bool(number))
    assert bot.found() == [("odd_one_out", "transition:out0")] * count


def test_many_findings_of_one_check_are_one_that_names_them_all(bot):
    for number in range(6):
        bot.intents[f"faq{number}"] = {"id": f"faq{number}", "utterances": [f"topic {number}"]}
        bot.routes[f"faq{number}"] = {"source": "menu", "intent": f"faq{number}"}
        bot.add(f"faq{number}", say("Bye now."))
    [finding] = bot.findings()
    assert all(f"faq{number}" in finding.where + finding.message for number in range(6))


@pytest.mark.parametrize(
    ("prompt", "checked", "found"),
    [("How many?", False, True), ("How many?", True, False), ("What shall it say?", False, False)],
)
def test_a_question_for_a_number_that_takes_any_text(bot, prompt, checked, found):
    bot.nodes["order"]["questions"] = [{**bot.question("cake", prompt), "entity": "text"}]
    if checked:
        bot.add("chosen", {"call": "validate", "open": True})
    assert bot.found() == [("takes_any_text", "question:ask/cake")] * found


@pytest.mark.parametrize(
    ("given", "tested", "found"),
    [("pickup", "pickup", False), ("pickup", "pikup", True), ("size_a", "size_b", False)],
)
def test_a_value_that_is_set_and_tested_in_two_spellings(bot, given, tested, found):
    bot.add("order", {"slot": "way", "value": given})
    bot.routes["bye"]["condition"] = ["ne", slot("way"), tested]
    assert bot.found() == [("misspelt_constant", "transition:bye")] * found


@pytest.mark.parametrize("calls", [False, True])
def test_an_error_message_where_nothing_can_have_failed(bot, calls):
    bot.add("chosen", *[{"call": "bake"}] * calls, say("Something went wrong on our side."))
    assert bot.found() == [("needless_error", "transition:chosen")] * (not calls)


@pytest.mark.parametrize(("target", "found"), [("order", False), ("hours", True)])
def test_a_request_that_leads_to_its_neighbours_dialog(bot, target, found):
    bot.nodes["hours"] = {"dialog": "hours", "actions": [say("From 8 to 6.")]}
    bot.routes["hours"] = {"source": "menu", "intent": "hours", "target": "hours"}
    bot.routes["told"] = {"source": "hours", "target": "desk"}
    bot.nodes["desk"] = {"waits": True, "actions": [say("What else can I do?")]}
    bot.routes["more"] = {"source": "desk", "intent": "order", "target": target}
    assert bot.found() == [("wrong_target", "transition:more")] * found
