import pytest

from botsim_core import Say

LINK = "https://example.com/menu"


def messenger(*elements):
    return {"richContent": [list(elements)]}


def chips(*options):
    return messenger({"type": "chips", "options": list(options)})


def facebook_buttons(*buttons):
    return {"facebook": {"attachment": {"type": "template", "payload": {"buttons": buttons}}}}


PAYLOADS = [
    (chips({"text": "Soup", "link": ""}, {"text": "Menu", "link": LINK}), ["Soup"]),
    (chips({"text": "Soup"}, {"text": "Menu", "anchor": {"href": LINK}}), ["Soup"]),
    (messenger({"type": "button", "text": "Soup", "event": {"name": "soup"}}), []),
    (messenger({"type": "list", "title": "Soup", "event": {"event": "soup"}}), []),
    (
        {
            "facebook": {
                "quick_replies": [
                    {"content_type": "text", "title": "Soup", "payload": "order soup"},
                    {"content_type": "user_email", "title": "Mail"},
                ]
            }
        },
        ["order soup"],
    ),
    (
        facebook_buttons(
            {"type": "postback", "title": "Soup", "payload": "order soup"},
            {"type": "web_url", "title": "Menu", "url": LINK},
            {"type": "phone_number", "title": "Call", "payload": "+12025550100"},
        ),
        ["order soup"],
    ),
    (
        {"telegram": {"reply_markup": {"keyboard": [["Soup", {"text": "Stew"}]]}}},
        ["Soup", "Stew"],
    ),
    (
        {
            "telegram": {
                "reply_markup": {
                    "inline_keyboard": [
                        [{"text": "Soup", "callback_data": "soup"}, {"text": "Menu", "url": LINK}]
                    ]
                }
            }
        },
        ["soup"],
    ),
    (
        {"slack": {"blocks": [{"elements": [{"type": "button", "text": {"text": "Soup"}}]}]}},
        ["Soup"],
    ),
    ({"google": {"richResponse": {"suggestions": [{"title": "Soup"}]}}}, ["Soup"]),
    ({"ourWidget": {"buttons": [{"text": "Soup"}]}}, []),
]
ES_MESSAGES = [
    ({"platform": "telegram", "title": "Which?", "replies": ["Soup"]}, ["Soup"]),
    ({"platform": "google", "suggestions": [{"title": "Soup"}]}, ["Soup"]),
    ({"platform": "google", "items": [{"title": "Soup", "optionInfo": {"key": "s"}}]}, []),
    ({"platform": "google", "buttons": [{"title": "Menu", "openUrlAction": {"url": LINK}}]}, []),
    (
        {
            "platform": "facebook",
            "title": "Lunch",
            "buttons": [
                {"text": "Soup"},
                {"text": "Stew", "postback": "order stew"},
                {"text": "Menu", "postback": LINK},
            ],
        },
        ["Soup", "order stew"],
    ),
]


def offered(actions):
    return [button for action in actions if isinstance(action, Say) for button in action.buttons]


@pytest.mark.parametrize(
    ("message", "sent"), [*(({"payload": p}, s) for p, s in PAYLOADS), *ES_MESSAGES]
)
def test_es_buttons_that_send_words_are_in_the_design_and_the_reply(es, message, sent):
    agent = es.agent(es.intent("lunch", ["lunch"], "Hungry?", message))

    _, node = es.parse(agent).nodes
    (turn,) = es.turns(agent, "lunch")

    assert offered(node.actions) == list(turn.buttons) == sent


@pytest.mark.parametrize(
    ("payload", "sent", "channel"), [*((*case, "") for case in PAYLOADS), (*PAYLOADS[0], "web")]
)
def test_cx_buttons_that_send_words_are_in_the_design_and_the_reply(cx, payload, sent, channel):
    route = cx.route("Hungry?", on="lunch")
    route["triggerFulfillment"]["messages"].append({"payload": payload, "channel": channel})
    agent = cx.agent(route)

    (transition,) = cx.parse(agent).transitions
    (turn,) = cx.turns(agent, "lunch")

    assert offered(transition.actions) == list(turn.buttons) == sent


def test_a_parameter_in_a_button_is_a_placeholder(es):
    takes = [es.parameter("dish", value="soup")]
    agent = es.agent(es.intent("lunch", ["lunch"], {"replies": ["More $dish"]}, takes=takes))

    assert offered(es.parse(agent).nodes[1].actions) == ["More {dish}"]
    assert es.turns(agent, "lunch")[0].buttons == ["More soup"]


def test_an_older_export_ends_the_conversation_from_the_agent_file(es):
    agent = es.agent(
        es.intent("bye", ["bye"], "Bye.", id="7"), googleAssistant={"endIntentIds": ["7"]}
    )
    assert es.turns(agent, "bye")[0].ended


def test_the_words_of_rich_messages_are_there_for_checks_to_read(es, cx):
    card = messenger({"type": "info", "title": "Our menu", "actionLink": LINK})
    speech = {"platform": "telephony", "ssml": "<speak>Soup <break/>today.</speak>"}
    slack = {"platform": "slack", "speech": "Stew today."}
    route = cx.route("Hungry?", on="lunch")
    route["triggerFulfillment"]["messages"] += [
        {"payload": card},
        {"outputAudioText": {"ssml": speech["ssml"]}},
        {"channel": "slack", "text": {"text": ["Stew today."]}},
    ]
    intent = es.intent("lunch", ["lunch"], "Hungry?", {"payload": card}, speech, slack)

    for design in (es.parse(es.agent(intent)), cx.parse(cx.agent(route))):
        texts = [say.texts for say in design.other_messages]
        assert texts == [("Our menu",), ("Soup today.",), ("Stew today.",)]
        assert all("lunch" in say.place.element for say in design.other_messages)
