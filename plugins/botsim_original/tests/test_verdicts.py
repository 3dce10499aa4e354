"""An act map promises little, and a verdict from it must still be one to trust."""

import json
import re

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from anyio.from_thread import start_blocking_portal

from botsim_core import BotTurn, Trace

HELP, MENU = "I can help with that!", "What can I do for you?"


def outcomes(episodes, intent=None):
    return {(e["outcome"], e["cause"]) for e in episodes if intent in (None, e["intent"])}


def assert_sound(result):
    code, episodes, summary = result
    assert (code, outcomes(episodes), summary["findings"]) == (0, {("passed", None)}, [])


def test_a_sound_bot_passes_and_every_question_is_covered(run, Parcel):
    result = run(Parcel())
    assert_sound(result)
    nodes = result[2]["coverage"]["nodes"]
    assert nodes["covered"] == nodes["total"] == 13


def test_questions_may_come_in_any_order_or_not_at_all(run, Parcel):
    class Bot(Parcel):
        def track(self):
            yield [HELP, "Which address did you order with?"]
            code = yield from self.code()
            return [*self.result(code), *self.goodbye(), MENU]

    result = run(Bot())
    assert_sound(result)
    assert [u["element"] for u in result[2]["coverage"]["uncovered"]] == ["node:Track_parcel/More"]


def test_bubbles_may_be_joined_and_a_trace_is_of_no_account(run, Parcel):
    bot, trace = Parcel(), Trace(intent="projects/p/intents/7", node="Some page", missed=False)
    assert_sound(run(lambda s, text: BotTurn(messages=[" ".join(bot(s, text))], trace=trace)))


def test_a_bot_may_greet_first_and_pause_for_a_word(run, Parcel):
    class Bot(Parcel):
        def talk(self, text):
            yield from super().talk((yield ["Hello, I am Parcel Bot.", MENU]))

        def code(self, *before):
            yield [*before, "One moment while I look."]
            return (yield from super().code())

    assert_sound(run(Bot()))


def test_variants_and_lines_may_have_been_run_together(run, Parcel, files):
    acts = files["conf/dialog_act_map.revised.json"]["DIALOGS"]["Track_parcel"]
    acts["request_Code@Code_Entity"] = ["What is the code? Which code is it? [Try ZX1234.]"]
    acts["small_talk"].append("Your parcelCode $ Day $ Depot $")

    class Bot(Parcel):
        def result(self, code):
            return [f"Your parcel\nCode {code} \nDay Monday \nDepot North"]

    assert_sound(run(Bot()))


def test_part_of_a_success_message_proves_nothing(run, Parcel, files):
    acts = files["conf/dialog_act_map.revised.json"]["DIALOGS"]["Track_parcel_abroad"]
    acts["dialog_success_message"] = ["Customs has cleared it. It comes tomorrow."]
    code, episodes, summary = run(Parcel())
    assert outcomes(episodes, "Track_parcel_abroad") == {("inconclusive", "unrecognised_message")}
    assert (code, summary["findings"]) == (3, [])


def test_it_runs_over_http(run, Parcel):
    bot = Parcel()

    async def handler(request):
        body = await request.json()
        return web.json_response({"messages": bot(body["session"], body["text"])})

    server = RawTestServer(handler)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(server):
        assert_sound(run(None, "--set", f"client.url={server.make_url('/')}"))


def refuses(self, *before):
    while "QP" in (yield [*before, "What is the code?"]):
        before = ["That code looks wrong."]
    return "ZX1234"


def asks_for_ever(self, *before):
    while True:
        yield [*before, "What is the code?"]
        before = ()


def strays(self):
    yield from self.code(HELP)
    yield ["Which address did you order with?"]
    return ["Customs has cleared it."]


def opens_mutely(self):
    yield from self.code()
    return self.goodbye()


CRASH = "A system error occurred. Please try later."
FAULTS = {
    "a listed crash": ("result", lambda *_: [CRASH], "webhook_failed", "reported a failure"),
    "another crash": ("goodbye", lambda _: ["Our service crashed."], "crash", "crashed"),
    "the menu for success": ("goodbye", lambda _: [MENU], "wrong_message", 'no "dialog_success'),
    "small talk for success": (
        "goodbye",
        lambda _: ["One moment while I look."],
        "wrong_message",
        'no "dialog_success',
    ),
    "nothing for success": ("goodbye", lambda _: [], "silent", "said nothing"),
    "a refusal": ("code", refuses, "entity_missed", 'refused "QP9000"'),
    "the same question": ("code", asks_for_ever, "entity_missed", "refused"),
    "no opening": ("track", opens_mutely, "wrong_message", 'no "intent_success'),
    "another's end": ("track", strays, "wrong_route", 'only for "Track_parcel_abroad'),
    "another intent": ("track", lambda self: self.refund(), "intent_confused", 'intent "Refund'),
    "one that opens alike": ("track", lambda self: self.abroad(), "intent_confused", "_abroad"),
    "the fallback": ("track", lambda self: self.fallback(), "intent_missed", "not understand"),
    "another code": (
        "result",
        lambda *_: ["Parcel AA0001 comes on Monday."],
        "entity_wrong",
        "AA0001",
    ),
    "a bare placeholder": (
        "result",
        lambda _, code: [f"Parcel {code} comes on {{!Day}}."],
        "unfilled_placeholder",
        "Day",
    ),
}


@pytest.mark.parametrize(("step", "broken", "cause", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_fails_the_run_with_its_cause(run, Parcel, step, broken, cause, words):
    code, episodes, summary = run(type("Bot", (Parcel,), {step: broken})())
    (finding,) = summary["findings"]
    assert (code, finding["severity"], finding["cause"]) == (1, "error", cause)
    assert words in finding["message"]
    assert ".json" in finding["where"]
    assert outcomes(episodes, "Refund") == {("passed", None)}


@pytest.mark.parametrize(
    "ending",
    [
        ["Thank you for not shipping with us."],
        ["Thanks for shipping with us."],
        ["We lost it.", "Thank you for shipping with us."],
        ["What is your date of birth?"],
    ],
)
def test_words_that_the_map_lacks_prove_nothing(run, Parcel, ending):
    code, episodes, summary = run(type("Bot", (Parcel,), {"goodbye": lambda _: ending})())
    assert outcomes(episodes, "Track_parcel") == {("inconclusive", "unrecognised_message")}
    assert (code, summary["findings"]) == (3, [])


@pytest.mark.parametrize(
    ("listed", "shown", "outcome"),
    [
        (["10023", "20456"], "77777", "failed"),
        (["2", "12"], "12", "failed"),
        (["Okafor", "Lind"], "Lind", "warned"),
        (["Okafor", "Lind"], "lost as the depot failed and", "inconclusive"),
        (["10023"], "0010023", "passed"),
        (["5550100"], "15550100", "passed"),
        (["10023"], "0023", "passed"),
        (["2"], "two", "passed"),
        (["2"], "15", "passed"),
    ],
)
def test_a_repeated_answer_must_be_the_users_own(run, Parcel, files, listed, shown, outcome):
    files["conf/ontology.revised.json"]["Track_parcel"]["Code@Code_Entity"] = listed

    class Bot(Parcel):
        def code(self, *before):
            yield [*before, "What is the code?"]
            return shown

    _, episodes, _ = run(Bot())
    first = [e for e in episodes if any(line["text"] == listed[0] for line in e["transcript"])]
    assert {episode["outcome"] for episode in first} == {outcome}


def test_the_overlay_settles_words_that_the_map_lacks(run, Parcel, tmp_path):
    (tmp_path / "botsim.overlay.toml").write_text(
        'small_talk = ["Lovely weather."]\n[wordings]\n"Thank you for shipping with us." = ["Bye!"]'
    )
    assert_sound(run(type("Bot", (Parcel,), {"goodbye": lambda _: ["Lovely weather. Bye!"]})()))


def test_a_bot_that_raises_is_not_passed(run, Parcel):
    code, episodes, _ = run(type("Bot", (Parcel,), {"goodbye": lambda _: 1 / 0})())
    assert (code, outcomes(episodes, "Track_parcel")) == (1, {("failed", "crash")})


def test_a_name_said_for_lack_of_utterances_blames_nobody(run, Parcel, files):
    for name in [name for name in files if name.startswith("goals_dir")]:
        del files[name]
    bot = Parcel()
    code, episodes, summary = run(
        lambda session, text: bot(session, text.replace("Refund", "refund"))
    )
    assert outcomes(episodes, "Refund") == {("passed", None)}
    assert outcomes(episodes, "Track_parcel") == {("inconclusive", "no_value")}
    assert (code, summary["findings"]) == (3, [])
    assert "add utterances" in summary["undecided"][0]["detail"]


class MapBot:
    """Does what an act map says: it opens, puts each question in `order`, and ends."""

    def __init__(self, dialogs, order, fault=""):
        self.dialogs, self.order, self.fault = dialogs, order, fault
        self.sessions = {}

    def __call__(self, session, text):
        if session in self.sessions:
            return self.sessions[session].send(text)
        self.sessions[session] = talk = self.talk(text.replace(" ", "_"))
        return next(talk)

    def talk(self, name):
        names = list(self.dialogs)
        acts = self.dialogs[names[names.index(name) - (self.fault == "intent")]]
        ending, said, slots = acts["dialog_success_message"], acts["intent_success_message"][:1], {}
        asks = [a for a in acts if "@" in a and acts[a][0] not in ending]
        # An opening that asks something is the first question.
        asks = sorted(self.order(asks), key=lambda act: said[0] not in acts[act])
        for act in asks if said[0] not in ending else ():
            prompt = re.sub(r"\{!(.*?)\}", lambda m: slots.get(m[1], "Sample 7"), acts[act][0])
            slots[act[8:].partition("@")[0]] = yield list(dict.fromkeys([*said, prompt]))
            while self.fault == "refusal":
                yield next(texts[:1] for act, texts in acts.items() if act.startswith("NER_"))
            said = []
        crash = [text for text in acts.get("small_talk", ()) if "system error" in text]
        last = {"crash": [*crash, ending[0]], "skip": acts["request_intent"][:1]}
        yield list(dict.fromkeys([*said, *last.get(self.fault, ending[:1])]))
        yield from self.talk(name)


@pytest.fixture
def shipped(corpus):
    folder = corpus / "botsim-original"
    return folder, json.loads((folder / "dialog_act_map.revised.json").read_bytes())["DIALOGS"]


@pytest.mark.parametrize("order", [list, reversed])
def test_a_sound_bot_passes_on_the_files_that_the_original_ships(run, shipped, order):
    result = run(MapBot(shipped[1], order), source=shipped[0])
    assert_sound(result)
    assert {episode["intent"] for episode in result[1]} == set(shipped[1])


@pytest.mark.parametrize("fault", ["crash", "skip", "refusal", "intent"])
def test_a_broken_bot_passes_no_task_of_the_files_that_the_original_ships(run, shipped, fault):
    code, episodes, _ = run(MapBot(shipped[1], list, fault), source=shipped[0])
    asking = {name for name, acts in shipped[1].items() if "small_talk" in acts}
    assert "passed" not in {e["outcome"] for e in episodes if e["intent"] in asking}
    assert code == (3 if fault == "intent" else 1)
