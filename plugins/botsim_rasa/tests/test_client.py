import asyncio
from pathlib import Path

import pytest

from botsim_core import BotsimError, Session, Trace, TransportError
from botsim_rasa.client import RasaClient
from botsim_rasa.options import ClientOptions


def talk(server, *texts, **options):
    async def converse():
        client = RasaClient(ClientOptions(**{"url": server.url, **options}))
        try:
            conversation = await client.open(Session(id="run 1/a"))
            return [await conversation.send(text) for text in texts]
        finally:
            await client.close()

    return asyncio.run(converse())


def tracker(*events, intent="greet", **more):
    said = {"event": "user", "parse_data": {"intent": {"name": intent}}}
    events = [event | {"timestamp": n} for n, event in enumerate([said, *events], 1)]
    return 200, {"events": events, "slots": {}, "active_loop": {}, **more}


def action(name, policy="RulePolicy", confidence=1.0):
    return {"event": "action", "name": name, "policy": policy, "confidence": confidence}


@pytest.mark.parametrize("flags", [(), ("--set", "run.trace=false")])
def test_the_sound_bot_passes_and_is_covered(play, replay, flags):
    code, summary = play(replay(), *flags)
    # Nothing clears the slots of its two forms, so lint rightly warns of a second booking.
    found = sorted((f["severity"], f["cause"], f["element"]) for f in summary["findings"])
    assert found == [("warning", "stale_answer", f"node:{n}_form") for n in ("repair", "tracking")]
    assert code == 0
    assert summary["episodes"]["passed"] == summary["episodes"]["total"]
    assert summary["coverage"]["intents"] == {"covered": 11, "reachable": 11, "total": 11}


@pytest.mark.parametrize(
    ("flags", "route"), [((), "wrong_route"), (("--set", "run.trace=false"), "intent_missed")]
)
def test_five_faults_in_the_served_model_are_found(play, replay, flags, route):
    code, summary = play(replay("faulty"), *flags)
    errors = [f for f in summary["findings"] if f["severity"] == "error"]
    assert code == 1
    assert {(f["cause"], f["where"].partition(", ")[2]) for f in errors} == {
        ("intent_confused", "intent call_mechanic"),
        ("entity_missed", "lookup bike"),
        ("wrong_message", "response utter_faq/hours"),
        ("unfilled_placeholder", "response utter_status"),
        (route, 'story "patch it at home"'),
    }


def test_with_no_address_run_says_how_to_start_a_server(botsim, workshop):
    result = botsim("run", workshop, "--out", "run")
    assert result.code == 2
    assert "rasa run -i 127.0.0.1 --enable-api" in result.err
    assert "--set client.url=" in result.err


def test_a_form_is_traced_through_a_refusal_and_an_answer(replay):
    asked, refused, answered = talk(replay(), "please book a repair", "zxqv wrrkt", "road")
    assert (asked.messages, asked.buttons) == (["What kind of bike is it?"], ["Road bike"])
    slots = {"requested_slot": "bike"}
    assert asked.trace == Trace(intent="book_repair", missed=False, node="repair_form", slots=slots)
    assert (refused.trace.missed, refused.trace.node) == (True, "repair_form")
    assert answered.trace.missed is False
    assert answered.trace.slots == {"bike": "road", "requested_slot": "pickup"}


def test_a_message_that_rasa_took_back_keeps_its_intent(replay):
    [turn] = talk(replay(), "yes please")
    assert turn.messages == ["That went over my head."]
    assert (turn.trace.intent, turn.trace.missed) == ("affirm", True)


def test_a_restart_is_traced(replay):
    assert talk(replay(), "hello", "/restart")[1].trace.intent == "restart"


@pytest.mark.parametrize(
    ("events", "missed"),
    [
        ([action("action_shrug", confidence=0.3)], True),
        ([action("utter_greet", "TEDPolicy", 0.8)], False),
        ([{"event": "action_execution_rejected"}, action("utter_hi", "TEDPolicy", 0.8)], True),
        ([{"event": "action_execution_rejected"}, action("utter_hi")], False),
        ([action("action_unlikely_intent"), action("action_default_fallback")], True),
    ],
)
def test_a_miss_depends_on_what_the_policies_did(replay, events, missed):
    (server := replay()).instead["GET"] = tracker(*events)
    assert talk(server, "hello")[0].trace.missed is missed


def test_rasas_circuit_breaker_is_a_loop(replay):
    (server := replay()).instead["GET"] = tracker(*[action("utter_greet")] * 10)
    assert talk(server, "hello")[0].halt.cause == "loop"
    server.instead = {"GET": tracker(*[action("utter_greet")] * 9, action("action_listen"))}
    server.said.clear()
    assert talk(server, "hello")[0].halt is None


def test_a_paused_conversation_has_ended(replay):
    (server := replay()).instead["GET"] = tracker(action("action_handoff"), paused=True)
    [turn] = talk(server, "hello")
    assert (turn.ended, turn.cards) == (True, 1)


def test_custom_actions_are_live_calls(replay):
    raised = action("action_pay") | {"metadata": {"execution_success": False}}
    events = action("action_find"), action("utter_greet"), raised, action("action_listen")
    (server := replay()).instead["GET"] = tracker(*events)
    calls = [(call.call, call.result) for call in talk(server, "hello")[0].live_calls]
    assert calls == [("action_find", "answered"), ("action_pay", "broke")]


def test_images_attachments_and_custom_payloads_are_cards(replay):
    reply = [{"image": "map.png"}, {"attachment": "a.pdf"}, {"custom": {"a": 1}}, {"text": "Hi."}]
    (server := replay()).instead["POST"] = (200, reply)
    assert talk(server, "hello", tracker=False)[0].cards == 3


@pytest.mark.parametrize(("method", "crashed"), [("POST", True), ("GET", False)])
def test_a_5xx_is_a_crash_only_in_reply_to_the_message(replay, method, crashed):
    (server := replay()).instead[method] = (500, {})
    with pytest.raises(TransportError) as raised:
        talk(server, "hello")
    assert raised.value.crashed is crashed


@pytest.mark.parametrize("status", [401, 404])
def test_with_the_api_closed_there_is_no_trace_and_no_second_try(replay, status):
    (server := replay()).instead["GET"] = (status, {})
    turns = talk(server, "please book a repair", "zxqv wrrkt")
    assert [turn.trace for turn in turns] == [None, None]
    assert server.requests == ["POST", "GET", "POST"]


def test_the_webhooks_own_address_will_do(replay):
    server = replay()
    assert talk(server, "hello", url=f"{server.url}/webhooks/rest/webhook/")[0].trace


@pytest.mark.parametrize(("setting", "form"), [("token_env", "{}"), ("jwt_env", "Bearer {}")])
def test_a_token_opens_the_api_and_reaches_no_file(play, replay, monkeypatch, setting, form):
    monkeypatch.setenv("RASA_TOKEN", "s3cret&word")
    (server := replay()).token = form.format("s3cret&word")
    assert play(server, "--set", f"client.{setting}=RASA_TOKEN")[0] == 0
    assert server.requests.count("GET") == server.requests.count("POST")
    assert not any("s3cret" in file.read_text() for file in Path("run").glob("*.*"))


def test_a_wrong_or_missing_token_is_named(replay, monkeypatch):
    (server := replay()).token = "right"
    with pytest.raises(BotsimError, match="RASA_TOKEN"):
        talk(server, "hello", token_env="RASA_TOKEN")
    monkeypatch.setenv("RASA_TOKEN", "wrong")
    with pytest.raises(TransportError, match="refused the token"):
        talk(server, "hello", token_env="RASA_TOKEN")


@pytest.mark.parametrize(
    ("method", "answer", "reason"),
    [
        ("POST", (404, {}), "credentials.yml"),
        ("POST", (200, {"text": "hi"}), "list of messages"),
        ("POST", (200, ["hi"]), "list of messages"),
        ("GET", (429, {}), "tracker could not be read"),
        ("GET", (409, {}), "tracker could not be read"),
        ("GET", (200, []), "not a tracker"),
        ("GET", (200, {"events": [], "slots": {}}), "did not record"),
    ],
)
def test_a_failing_server_is_not_blamed_and_gets_no_message_twice(replay, method, answer, reason):
    (server := replay()).instead[method] = answer
    with pytest.raises(TransportError, match=reason) as raised:
        talk(server, "hello")
    assert not raised.value.unprocessed
