"""The emulator's state machine: handler order, forms, events and the flow stack."""

import pytest

from botsim_core import Mock, Say

FINAL = '$page.params.status = "FINAL"'


def test_intent_routes_rank_page_then_its_group_then_flow(cx):
    names = ("apples", "bananas", "cherries")
    agent = cx.agent(
        cx.route(on="hello", to="Shop"),
        *(cx.route(f"flow {name}", on=name) for name in names),
        pages={
            "Shop": cx.page(cx.route("page apples", on="apples"), groups=["Fruit"]),
            "group Fruit": cx.page(*(cx.route(f"group {name}", on=name) for name in names[:2])),
        },
    )
    assert cx.replies(agent, "hello", *names)[1:] == [
        "page apples",
        "group bananas",
        "flow cherries",
    ]


def test_routes_without_a_target_all_speak_and_one_with_a_target_stops_the_rest(cx):
    routes = [cx.route("one", when="true"), cx.route("two", when="true", to="End Session")]
    agent = cx.agent(cx.route("hi", on="hello"), *routes, cx.route("three", when="true"))

    [turn] = cx.turns(agent, "hello")

    assert (turn.messages, turn.ended) == (["hi", "one", "two"], True)


def test_a_flows_condition_routes_apply_on_its_start_page_only(cx):
    agent = cx.agent(
        cx.route(on="hello", to="Shop"),
        cx.route("flow", when="true"),
        pages={"Shop": cx.page("shop")},
    )
    assert cx.replies(agent, "hello") == ["shop"]


def test_an_intent_out_of_scope_is_a_miss_and_its_handler_keeps_condition_routes_quiet(cx):
    agent = cx.agent(
        cx.route("condition", when="true"),
        cx.route("Sorry?", event="sys.no-match-default"),
        intents={"elsewhere": ["hello"]},
    )
    [turn] = cx.turns(agent, "hello")
    assert (turn.messages, turn.trace.missed) == (["Sorry?"], True)


def test_misses_in_a_row_take_the_numbered_handlers_and_then_the_default(cx):
    events = ("no-match-1", "no-match-2", "no-match-default", "no-input-1")
    agent = cx.agent(*(cx.route(name, event=f"sys.{name}") for name in events))

    replies = cx.replies(agent, "zz", "zz", "zz", "", "zz")

    assert replies == [*events, "no-match-1"]


@pytest.fixture
def order(cx):
    return cx.agent(
        cx.route(on="order", to="Order"),
        cx.route("flow fallback", event="sys.no-match-default"),
        pages={
            "Order": cx.page(
                cx.field("Size", "@size", "Which size?", cx.route("Size!", event="sys.no-match-1")),
                cx.field("count", "@sys.number", "How many?"),
                cx.field("lid", "@sys.any", defaultValue="flat"),
                cx.route("Noted.", when='$page.params.size.status = "UPDATED"'),
                cx.route(
                    "$session.params.count $session.params.SIZE, $session.params.lid lid",
                    when=FINAL,
                    to="End Session",
                ),
            )
        },
        intents={"order": ["a coffee", ["one ", ("small", "size", "@size"), " tea"]]},
        entities={"size": {"small": [], "large": ["big"]}},
    )


def test_a_form_asks_in_order_and_stores_the_entry_value(cx, order):
    replies = cx.replies(order, "a coffee", "big", "2")
    assert replies == ["Which size?", "Noted. How many?", "2 large, flat lid"]


def test_an_intents_parameter_fills_the_form(cx, order):
    [turn] = cx.turns(order, "one big tea")
    assert (turn.messages[-1], turn.trace.slots["size"]) == ("How many?", "large")


def test_a_reprompt_handler_replaces_the_prompt_and_the_flows_fallback_keeps_quiet(cx, order):
    assert cx.replies(order, "a coffee", "zz", "zz")[1:] == ["Size!", "Which size?"]


def test_end_session_forgets_everything(cx, order):
    assert cx.replies(order, "one big tea", "2", "a coffee")[-1] == "Which size?"


def test_end_flow_resumes_after_the_route_that_left_with_the_callers_flow_parameters(cx):
    agent = cx.agent(
        cx.route(on="hello", sets={"$flow.who": "caller"}),
        cx.route("out", when="true", flow="Child"),
        cx.route("back as $flow.who", when="true"),
        pages={"Child/": cx.page(cx.route("in as $flow.who", when="true", to="End Flow"))},
    )
    assert cx.replies(agent, "hello") == ["out in as $flow.who back as caller"]


@pytest.mark.parametrize(
    ("target", "event"),
    [
        ("END_FLOW_WITH_FAILURE", "flow.failed"),
        ("END_FLOW_WITH_CANCELLATION", "flow-cancelled"),
        ("END_FLOW_WITH_HUMAN_ESCALATION", "flow.failed.human-escalation"),
    ],
)
def test_a_flow_that_ends_badly_raises_its_event_at_the_caller(cx, target, event):
    agent = cx.agent(
        cx.route(on="hello", flow="Child"),
        cx.route("caught", event=event),
        pages={"Child/": cx.page(cx.route(when="true", to=target))},
    )
    assert cx.replies(agent, "hello") == ["caught"]


def test_an_intent_is_passed_on_to_a_flow_and_not_to_a_page(cx):
    agent = cx.agent(
        cx.route(on="hello", flow="Child"),
        pages={
            "Child/": cx.page(cx.route("flow", on="hello", to="Inner")),
            "Child/Inner": cx.page(cx.route("page", on="hello")),
        },
    )
    assert cx.replies(agent, "hello") == ["flow"]


def test_previous_page_resumes_and_current_page_enters_again(cx):
    shop = cx.page("shop", cx.route(on="help", to="Help"), cx.route(on="repeat", to="Current Page"))
    agent = cx.agent(
        cx.route(on="hello", to="Shop"),
        pages={"Shop": shop, "Help": cx.page("help", cx.route(when="true", to="Previous Page"))},
    )
    assert cx.replies(agent, "hello", "help", "repeat") == ["shop", "help", "shop"]


def test_pages_that_never_wait_are_a_loop(cx):
    page = cx.page("again", cx.route(when="true", to="Current Page"))
    [turn] = cx.turns(cx.agent(cx.route(on="hello", to="Spin"), pages={"Spin": page}), "hello")
    assert turn.halt.cause == "loop"


def test_a_case_is_chosen_before_the_presets_and_worded_after_them(cx):
    def case(condition, text):
        return {"condition": condition, "caseContent": [{"message": cx.says(text)["messages"][0]}]}

    cases = [case("$session.params.n = null", "first $session.params.n"), case("", "later")]
    agent = cx.agent(cx.route(on="hello", sets={"n": 1}, conditionalCases=[{"cases": cases}]))

    assert cx.replies(agent, "hello", "hello") == ["first 1", "later"]


@pytest.mark.parametrize(("target", "reply"), [(None, "calling failed"), ("Next", "calling next")])
def test_a_webhook_fails_silently_on_the_way_to_another_page(cx, target, reply):
    agent = cx.agent(
        cx.route("calling", on="hello", to=target, webhook="crm", tag="find"),
        cx.route("failed", event="webhook.error"),
        pages={"Next": cx.page("next")},
    )
    mocks = {"crm/find": [Mock(error="webhook.error.timeout")]}
    assert cx.replies(agent, "hello", mocks=mocks) == [reply]


def test_a_playbook_is_not_emulated(cx):
    [turn] = cx.turns(cx.agent({**cx.route(on="hello"), "targetPlaybook": "Helper"}), "hello")
    assert (turn.halt.cause, turn.halt.detail) == ("not_emulated", 'the playbook "Helper"')


def test_a_generator_is_left_out_unless_a_text_stands_in_for_it(cx):
    generators = [{"outputParameter": "$request.generative.joke"}]
    agent = cx.agent(cx.route("$request.generative.joke", on="hello", generators=generators))

    [bare], [given] = cx.turns(agent, "hello"), cx.turns(agent, "hello", generated_text="Ha")

    assert "generator" in bare.omitted
    assert (given.messages, given.omitted) == (["Ha"], "")


def test_the_chosen_language_gives_the_phrases_and_the_messages(cx):
    route = cx.route("Hello", on="hello")
    route["triggerFulfillment"]["messages"] += cx.says("Hola", language="es")["messages"]
    phrases = {"trainingPhrases": [{"parts": [{"text": "buenas"}]}]}
    agent = cx.agent(
        route,
        supportedLanguageCodes=["es"],
        files={"intents/hello/trainingPhrases/es.json": phrases},
    )
    assert cx.replies(agent, "buenas", parser={"language": "es"}) == ["Hola"]
    assert cx.replies(agent, "hello") == ["Hello"]


@pytest.mark.parametrize(
    ("messages", "target"),
    [
        ([{"liveAgentHandoff": {}}], "End Session"),
        ([{"telephonyTransferCall": {"phoneNumber": "+15555550100"}}], "End Session"),
        ([{"payload": {"transferToBot": "billing"}}], "End Session"),
        ([{"text": {"text": ["One moment."]}, "channel": "phone"}], "End Session"),
        ([], "End Flow With Human Escalation"),
    ],
)
def test_a_transfer_or_a_reply_for_one_channel_is_no_silence(cx, run_summary, messages, target):
    route = cx.route(on="a person please", to=target) | {
        "triggerFulfillment": {"messages": messages}
    }
    agent = cx.agent(route)
    [turn] = cx.turns(agent, "a person please")
    assert (turn.messages, turn.cards, turn.ended) == ([], 1, True)
    assert cx.parse(agent).transitions[0].actions == (Say(texts=()),)
    assert run_summary(agent, "--set", "goals.seeds_per_intent=0")["errors"] == []


@pytest.mark.parametrize("entries", [{}, {"12": ["a dozen eggs"]}])
def test_an_extended_system_entity_keeps_its_own_values(cx, entries):
    done = cx.route("$session.params.count it is.", when='$page.params.status = "FINAL"')
    excluded = {"excludedPhrases": [{"value": "13"}]}
    agent = cx.agent(
        cx.route(on="buy", to="Ask"),
        pages={"Ask": cx.page(cx.field("count", "@sys.number", "How many?"), done)},
        entities={"sys.number": entries},
        files={"entityTypes/sys.number/excludedPhrases/en.json": excluded},
    )
    assert cx.replies(agent, "buy", "13", "7")[1:] == ["How many?", "7 it is."]
    [entity] = cx.parse(agent).entities
    assert (entity.system, [value.value for value in entity.values]) == ("number", list(entries))
    if entries:
        assert cx.replies(agent, "buy", "a dozen eggs")[1] == "12 it is."
