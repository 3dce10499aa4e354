"""Each check on a faulty agent and on its sound twin, which differ in one value."""

import pytest

from botsim_core import Pipeline
from botsim_dialogflow.es.parser import EsParser
from botsim_dialogflow.plugin import botsim_parsers

TEAS = {"tea": {"green": [], "black": []}}


def lint(source):
    parser = EsParser()
    return list(parser.lint(source, parser.parse(source)))


def shop(es, *intents, entities=TEAS, **more):
    return es.agent(*intents, es.fallback(), entities=entities, **more)


def answer(es, text):
    takes = [es.parameter("tea", "@tea", "Which tea?")]
    return shop(es, es.intent("order", ["order"], text, takes=takes))


def follow_up(es, keys):
    order = es.intent("order", ["order"], "Ordered.", sets={"ordered": 2}, id="1")
    other = es.intent("book", ["book"], "Booked.", sets={"booked": 2}, id="2")
    readers = [es.intent(name, [name], "Ok.", needs=[name]) for name in ("ordered", "booked")]
    return shop(es, order, other, *readers, es.intent("order - yes", ["yes"], "Ok.") | keys)


def outputs(es, name):
    order = es.intent("order", ["order"], "With milk?", sets={name: 2})
    cake = es.intent("cake", ["cake"], "With milk?", sets={"awaiting-milk": 2})
    return shop(es, order, cake, es.intent("yes", ["yes"], "Ok.", needs=["awaiting-milk"]))


def chain(es, lifespan, *, needs=(), text="Done."):
    takes = [es.parameter("tea", "@tea", "Which tea?")]
    return shop(
        es,
        es.intent("order", ["order"], "Milk?", sets={"cart": lifespan, "milk": 1}, takes=takes),
        es.intent("milk", ["yes"], "Pay?", needs=["milk"], sets={"pay": 1}),
        es.intent("pay", ["pay"], text, needs=["pay", *needs]),
    )


def needed_later(es, lifespan):
    return chain(es, lifespan, needs=["cart"])


def read_later(es, lifespan):
    return chain(es, lifespan, text="One #cart.tea.")


def read_in_a_card(es, name):
    takes = [es.parameter("tea", "@tea", "Which tea?")]
    order = es.intent("order", ["order"], "Ok.", sets={"cart": 2}, takes=takes)
    card = {"type": 1, "platform": "slack", "title": f"One #cart.{name}"}
    return shop(es, order, es.intent("pay", ["pay"], "Ok.", card, needs=["cart"]))


def asks_again(es, sets):
    return shop(
        es,
        es.intent("order", ["order"], "Milk?", sets={"milk": 1}),
        es.intent("yes", ["yes"], "Ok.", needs=["milk"]),
        es.fallback("Milk or not?", "again", needs=["milk"], sets=sets),
    )


def parameter(es, keys):
    takes = [es.parameter("tea", "@tea", "Which tea?") | keys, es.parameter("cups", "@sys.number")]
    return shop(es, es.intent("order", ["order [two](cups)"], "One $tea.", takes=takes))


def phrase(es, text):
    return shop(es, es.intent("order", [text], "One $tea.", takes=[es.parameter("tea", "@tea")]))


def marked(es, kind):
    intent = es.intent("order", ["a [green](tea)"], "Ok.", takes=[es.parameter("tea", "@tea")])
    intent["userSays"][0]["data"][1]["meta"] = kind
    return shop(es, intent)


def events(es, name):
    opening = es.intent("open", [], "We are open.", events=["opening"])
    return shop(es, opening, es.intent("hello", [], "Hello.", events=[name] * bool(name)))


def welcome(es, names):
    return shop(es, es.intent("Welcome", ["hi"], "Hello.", events=names))


def leaving(es, keys):
    paid = es.intent("pay", ["pay"], "Paid.", endInteraction=True)
    return shop(es, paid, es.intent("quit", ["stop"], "Enjoy your tea!", **keys))


def family(es, keys):
    intents = [
        es.intent(f"order.{name}", [f"some {name}"], "Ok.", webhookUsed=True)
        for name in ("tea", "cake", "soup", "pie", "milk")
    ]
    for intent in intents:
        intent["responses"][0]["action"] = "order"
    return shop(es, *intents[:-1], intents[-1] | keys)


def switched(es, is_on):
    return shop(es, es.intent("pay", ["pay"], webhookUsed=True), webhook={"available": is_on})


def fallback(es, is_one):
    return es.agent(es.intent("rest", ["rest"], "Pardon?", fallbackIntent=is_one))


def negative(es, text):
    return es.agent(es.intent("order", ["order"], "Ok."), es.fallback(phrases=[text]))


def threshold(es, value):
    return shop(es, mlMinConfidence=value)


def entities(es, kinds):
    order = es.intent("order", ["order"], "Ok.", takes=[es.parameter("tea", "@tea", "Which?")])
    return shop(es, order, entities=TEAS | kinds)


def codes(es, value):
    kinds = {"tea": {name: [] for name in ("green", "black", "white", "red")}}
    root = entities(es, kinds)
    path = root / "entities/tea_entries_en.json"
    path.write_text(path.read_text().replace('"value": "red"', f'"value": "{value}"'))
    return root


def button(es, name):
    content = [[{"type": "button", "text": "Pay", "event": {"name": name}}]]
    order = es.intent("order", ["order"], {"type": 4, "payload": {"richContent": content}})
    return shop(es, order, es.intent("pay", [], "Paid.", events=["checkout"]))


def stray(es, stem):
    files = {f"intents/{stem}_usersays_de.json": []}
    return shop(es, es.intent("order", ["order"], "Ok."), files=files)


def replies(*labels):
    return {"type": 2, "platform": "facebook", "title": "Pick one", "replies": labels}


ORDERED = {"contexts": ["ordered"]}
TWINS = [
    ("context_never_set", follow_up, {"contexts": ["orderd"]}, ORDERED),
    ("follow_up_cut_off", follow_up, {}, ORDERED),
    ("follow_up_cut_off", follow_up, {"contexts": ["booked"], "parentId": "1"}, ORDERED),
    ("import_refused", follow_up, ORDERED | {"id": "2"}, ORDERED | {"id": "3"}),
    ("import_refused", follow_up, ORDERED | {"parentId": "9"}, ORDERED | {"parentId": "1"}),
    ("import_refused", stray, "ordre", "order"),
    ("import_refused", entities, {"hot tea": {"chai": []}}, {"hot-tea": {"chai": []}}),
    ("context_never_read", outputs, "awaiting-mlik", "awaiting-milk"),
    ("context_never_read", outputs, "extras", "awaiting-milk"),
    ("context_not_active", needed_later, 1, 2),
    ("context_not_active", read_later, 1, 2),
    ("context_not_active", asks_again, {}, {"milk": 1}),
    ("unfilled_placeholder", answer, "One $tee.", "One $tea."),
    ("unfilled_placeholder", read_in_a_card, "drink", "tea"),
    ("bad_parameter", parameter, {"prompts": []}, {}),
    ("bad_parameter", parameter, {"dataType": ""}, {}),
    ("bad_parameter", parameter, {"value": "tea"}, {}),
    ("bad_parameter", parameter, {"value": "$cups"}, {}),
    ("wrong_entity", parameter, {"dataType": "@sys.email"}, {}),
    ("bad_annotation", phrase, "a green one", "a [green](tea) one"),
    ("bad_annotation", phrase, "[green](tea) for [two](cups)", "[green](tea) for two"),
    ("bad_annotation", marked, "@sys.color", "@tea"),
    ("intent_never_matched", events, "", "closing"),
    ("intent_never_matched", events, "opening", "closing"),
    ("event_never_fires", events, "FACEBOOK_WELCOM", "FACEBOOK_WELCOME"),
    ("no_welcome", welcome, [], ["WELCOME"]),
    ("open_goodbye", leaving, {}, {"endInteraction": True}),
    ("odd_setting", family, {"auto": False}, {}),
    ("odd_setting", family, {"responses": [{}]}, {}),
    ("fulfillment_off", switched, False, True),
    ("no_fallback", fallback, False, True),
    ("negative_example", negative, "Order!", "weather"),
    ("bad_threshold", threshold, 0.01, 0.3),
    ("bad_entity", entities, {"tea": {}}, {}),
    ("dangling_reference", entities, {"tea": {"@cake:side": []}}, {}),
    ("shared_synonym", entities, {"tea": {"green": ["mild"], "white": ["mild"]}}, {}),
    ("value_not_a_synonym", codes, "rooibos", "R1"),
    ("silent", answer, [], ["Ok."]),
    ("empty_response", answer, ["Ok.", ""], ["Ok."]),
    ("missing_translation", answer, {"lang": "de", "speech": "Gut."}, {"speech": "Good."}),
    ("bad_payload", answer, replies("A large pot of green tea"), replies("A large pot")),
    ("bad_link", answer, {"type": 3, "imageUrl": "tea.png"}, {"imageUrl": "https://a.example/t"}),
    ("bad_ssml", answer, "<speak>Ok.<speak>", "<speak>Ok.</speak>"),
    ("unhandled_event", button, "chekout", "checkout"),
]


@pytest.mark.parametrize(
    ("cause", "build", "wrong", "right"), TWINS, ids=[f"{c}-{b.__name__}" for c, b, *_ in TWINS]
)
def test_a_fault_is_found_and_its_twin_is_not(es, cause, build, wrong, right):
    assert [finding.cause for finding in lint(build(es, wrong))] == [cause]
    assert lint(build(es, right)) == []


def test_the_platform_lists_the_causes_that_have_a_twin():
    assert set(botsim_parsers()[1].checks) == {cause for cause, *_ in TWINS}


def test_a_goodbye_may_stay_open_in_an_agent_that_nobody_speaks_to(es):
    assert lint(shop(es, es.intent("bye", ["bye"], "Goodbye!"))) == []


def test_a_reference_in_a_payload_only_warns(es):
    [finding] = lint(answer(es, {"type": 4, "payload": {"template": "Hello, ${user}"}}))
    assert (finding.cause, finding.severity) == ("unfilled_placeholder", "warning")


def test_a_check_can_be_switched_off(botsim, es):
    agent = leaving(es, {})
    assert botsim("lint", agent, "--json").out.count('"cause": "open_goodbye"') == 1
    result = botsim("lint", agent, "--json", "--set", 'checks.disabled=["open_goodbye"]')
    assert (result.code, "open_goodbye" in result.out) == (0, False)


def test_what_a_caller_may_pass_in_and_a_tag_for_payments_are_no_errors(es):
    found = lint(
        shop(
            es,
            es.intent("log out", ["log out"], "Done.", needs=["member"], sets={"member": 0}),
            es.intent(
                "verify", ["verify"], "Ok.", needs=["user_unverified"], sets={"user_verified": 5}
            ),
            es.intent("pay", ["pay"], "Pay our tag $luigispizza.", needs=["user_verified"]),
        )
    )
    assert {finding.severity for finding in found} == {"warning"}


@pytest.mark.parametrize(("reply", "found"), [("It is on its way.", True), ("Cancelled.", False)])
def test_a_no_with_the_reply_of_the_yes(es, tmp_path, reply, found):
    agent = shop(
        es,
        es.intent("order", ["order"], "Shall I send it?", sets={"asked": 2}),
        es.intent("order - yes", ["yes"], "It is on its way.", needs=["asked"]),
        es.intent("order - no", ["no"], reply, needs=["asked"]),
    )
    causes = [finding.cause for finding in Pipeline().parse(agent, tmp_path / "run").lint]
    assert causes == ["same_outcome"] * found
