import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from botsim_core import BotsimError, Mock

FOUND = {"FindOrder": [Mock(slots={"Status": "packed"})]}


async def test_a_menu_shows_its_own_labels_or_those_of_its_dialogs(shop, talk):
    (opening,) = await talk(shop)
    assert opening.messages == ["Welcome to Spoke & Chain.", "What can I do for you?"]
    assert opening.buttons == ["Track Order", "Rent a bike", "Book Repair", "My Bikes", "Goodbye"]


@pytest.mark.parametrize("text", ["track  ORDER", "1", "where is my order"])
async def test_a_dialog_is_reached_by_label_number_or_utterance(shop, talk, text):
    *_, turn = await talk(shop, text, "it is AB-1234", mocks=FOUND)
    assert turn.messages == ["Order AB-1234 is packed."]
    assert turn.trace.slots == {"Status": "packed"}


async def test_a_miss_gets_the_retry_and_then_confused(shop, talk):
    *_, first, second = await talk(shop, "1", "qqq", "qqq")
    assert first.messages == ["Try AB-1234."]
    assert second.messages == ["Sorry, I did not get that.", "What is the order number?"]


async def test_an_optional_question_is_passed_over(shop, talk):
    mocks = {"FreeSlots": [Mock(slots={"$choices": ["9:00", "14:00"]})]}
    _, offer, picked, skipped = await talk(shop, "Book Repair", "14:00", "qqq", mocks=mocks)
    assert offer.buttons == ["9:00", "14:00"]
    assert picked.trace.slots["Slot"] == "14:00"
    assert skipped.messages[0] == "Your repair is booked."


@pytest.mark.parametrize(("days", "rate"), [("6", "daily"), ("7", "weekly")])
async def test_a_request_fills_its_question_and_a_call_returns(shop, talk, days, rate):
    _, asked, _, done = await talk(shop, "hire a cargo bike", days, "jo@example.com")
    assert asked.messages == ["For how many days?"]
    assert done.messages == [f"A Cargo bike is yours at the {rate} rate.", "Anything else?"]


async def test_an_intent_interrupts_a_question_unless_that_is_turned_off(shop, talk):
    *_, left = await talk(shop, "Rent a bike", "human")
    *_, held = await talk(shop, "Rent a bike", "racer", "2", "human")
    assert (left.messages, left.ended) == (["Let me find a mechanic."], True)
    assert (held.messages, held.ended) == (["What is your email?"], False)


async def test_exact_matching_takes_no_paraphrase(shop, talk):
    *_, turn = await talk(shop, "talk to a person now")
    assert turn.trace.intent != "Agent"


async def test_failures_lead_to_the_system_dialogs(shop, talk):
    mocks = {"FindOrder": [Mock(error="failed")], "transfer": [Mock(error="failed")]}
    *_, broke, busy = await talk(shop, "1", "AB-1234", "human", mocks=mocks)
    assert broke.messages[0] == "Something broke on our side."
    assert (busy.messages[-1], busy.ended) == ("Everyone is in the workshop.", False)


async def test_an_action_calls_the_address_that_the_user_gave(shop, talk):
    bodies = []

    async def answer(request):
        bodies.append(await request.json())
        return web.json_response({"status": "late"})

    app = web.Application()
    app.router.add_post("/", answer)
    async with Server(app) as server:
        actions = {"FindOrder": str(server.make_url("/"))}
        *_, turn = await talk(shop, "1", "AB-1234", actions=actions, mocks=FOUND)
        with pytest.raises(BotsimError, match="no action 'Find'. It has FindOrder"):
            await talk(shop, actions={"Find": actions["FindOrder"]})
    assert bodies == [{"action": "FindOrder", "inputs": {"order": "AB-1234"}}]
    assert turn.messages == ["Order AB-1234 is late."]


async def test_an_action_that_breaks_is_told_of_though_the_error_handler_hides_it(shop, talk):
    async def answer(request):
        return web.Response(status=500)

    app = web.Application()
    app.router.add_post("/", answer)
    async with Server(app) as server:
        actions = {"FindOrder": str(server.make_url("/"))}
        *_, turn, later = await talk(shop, "1", "AB-1234", "human", actions=actions)
    assert (turn.messages[0], turn.halt) == ("Something broke on our side.", None)
    assert [(call.call, call.result) for call in turn.live_calls] == [("FindOrder", "broke")]
    assert (later.live_calls, later.ended, later.cards) == ([], True, 1)
