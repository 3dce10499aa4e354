"""Values that a bot repeats."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("closing", "verdict"),
    [
        ("six", ("passed", None)),
        ("none", ("passed", None)),
        ("None", ("failed", "unfilled_placeholder")),
        ("undefined", ("failed", "unfilled_placeholder")),
        ("{close}", ("failed", "unfilled_placeholder")),
    ],
)
def test_a_hole_where_a_webhooks_value_is_due_fails(play, Shop, shop, closing, verdict):
    call = {"call": "times", "sets": ["close"]}
    shop["transitions"][3]["actions"] = [call, {"texts": "We are open from nine to {close}."}]

    class Bot(Shop):
        def hours(self):
            yield from ()
            return [f"We are open from nine to {closing}."]

    assert play(Bot()).verdicts("hours") == {verdict}


@pytest.mark.parametrize(("last", "findings"), [("A00000", 1), ("A11111", 2)])
def test_one_wrong_value_in_two_messages_is_one_finding(play, Shop, shop, last, findings):
    shop["nodes"][1]["questions"][1]["prompt"] = [{"texts": "Which email goes with {number}?"}]

    class Bot(Shop):
        def email(self):
            return (yield from self.ask(r"\S+@\S+", "Which email goes with A00000?"))

        def shipped(self, number):
            return super().shipped(last)

    assert [finding["cause"] for finding in play(Bot()).errors] == ["entity_wrong"] * findings


@pytest.mark.parametrize(
    ("write", "passes"),
    [
        (lambda n: f"{n[0]}-{n[1:]}", True),
        (lambda n: f"{n[:3]} {n[3:]}", True),
        (lambda n: f"****{n[-2:]}", True),
        (lambda n: f"{n[:2]}\u2022\u2022\u2022{n[-1]}", True),
        (lambda n: f"****{n[0]}", False),
        (lambda n: f"**{n[:-1]}**", False),
        (lambda n: "******", False),
        (lambda n: n[:-1], False),
    ],
)
def test_a_code_may_be_grouped_or_masked(play, Shop, write, passes):
    bot = Shop()
    bot.shipped = lambda number: f"Order {write(number)} has shipped."
    verdicts = play(bot, "--episodes", 8).verdicts("order")
    assert (verdicts == {("passed", None)}) == passes


@pytest.mark.parametrize(
    ("count", "verdict"),
    [("four", ("passed", None)), *((c, ("failed", "entity_wrong")) for c in ("five", "-4", "40"))],
)
def test_a_number_may_be_written_out(play, Shop, shop, count, verdict):
    shop["entities"][2] = {"id": "reason", "system": "integer"}
    Path("botsim.overlay.toml").write_text('[values]\nreason = ["4"]')

    class Bot(Shop):
        def refund(self):
            yield from self.ask("4", "Is it damaged, late or unwanted?")
            return [f"You get your money back, as it was {count}."]

    assert play(Bot()).verdicts("refund") == {verdict}


SPELLINGS = [
    (
        "date",
        "March 7, 2027",
        [
            "2027-03-07",
            "7/3",
            "03/07/27",
            "Sunday",
            "1804377600",
            "7. März 2027",
            "2027-03-06T23:00:00Z",
        ],
        [
            "2027-03-06",
            "2027-07-03",
            "April 7",
            "7 Jul 2027",
            "March 7, 2026",
            "Monday",
            "8/3/2027",
            "07/03/70",
            "Invalid Date",
        ],
    ),
    (
        "time",
        "4:30 pm",
        ["16:30:00", "4.30pm", "half past 4", "1630 hours", "2027-03-07T21:30:00Z"],
        ["00:00", "4:30 am", "4 pm", "16:00:00"],
    ),
    (
        "datetime",
        "May 7, 2027 at 4:30 pm",
        ["2027-05-07 16:30", "16:30"],
        ["May 8 at 4:30 pm", "May 7, 17:30"],
    ),
    (
        "person",
        "Ada Byron",
        ["Ada", "Ms BYRON", "Frau Byron", "A. Byron"],
        ["Test User", "Ada Smith"],
    ),
    (
        "phone",
        "202-555-0116",
        ["+12025550116", "(202) 555 0116", "***16", "ending in 0116"],
        ["202-555-0100", "212-555-0116"],
    ),
    (
        "money",
        "$1250.75",
        ["1,250.75 USD", "125075 cents", "1.250,75 $", "1250 dollars and 75 cents"],
        ["$0", "$1250", "$1251", "£1250.75", "$11250.75", "$125075"],
    ),
    ("zip", "02134", ["02134-1001", "Allston"], ["2134", "60614"]),
    (
        "digits",
        "004711",
        ["004 711", "the one ending in 4711", "XXXX-11", "...711"],
        ["4711", "4711.0", "ending in 4712"],
    ),
    ("email", "ada@example.com", ["a\u2026@example.com"], ["b\u2026@example.com"]),
    ("city", "Vienna", ["Wien", "VIE", "\u30a6\u30a3\u30fc\u30f3"], ["Springfield"]),
    ("address", "489 Example Street", ["489 Example St, MA 02134"], ["1 Other Road"]),
    ("duration", "2 hours", ["120 minutes", "PT2H", "two hours"], ["99 years"]),
]


@pytest.mark.parametrize(
    ("system", "said", "right", "wrong"), SPELLINGS, ids=[s[0] for s in SPELLINGS]
)
def test_a_value_fails_when_no_reading_makes_it_the_same(echoing, system, said, right, wrong):
    def verdicts(echo):
        template = "You get your money back, as it was {reason}."
        return echoing({"system": system}, said, template, template.format(reason=echo))

    assert {echo: verdicts(echo) for echo in right} == {echo: {PASSED} for echo in right}
    assert {e: verdicts(e) for e in wrong} == {e: {("failed", "entity_wrong")} for e in wrong}


@pytest.mark.parametrize(
    ("entity", "spoil"),
    [
        ({"system": "zip"}, int),
        ({"system": "digits"}, int),
        ({"patterns": [r"\d{8}"]}, int),
        ({"system": "money"}, lambda text: text.partition(".")[0]),
        ({"system": "time"}, lambda text: text.replace(":30", "")),
    ],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_generated_values_expose_a_careless_bot(play, Shop, shop, entity, spoil, seed):
    shop["entities"][2] = {"id": "reason", **entity}

    class Bot(Shop):
        def refund(self):
            pattern = r"\b\d{8}\b" if "patterns" in entity else r"\$?\d[\d.:]*\b( pm)?"
            said = yield from self.ask(pattern, "Is it damaged, late or unwanted?")
            return [f"You get your money back, as it was {spoil(said)}."]

    assert {f["cause"] for f in play(Bot(), "--seed", seed).errors} == {"entity_wrong"}


@pytest.fixture
def echoing(play, Shop, shop):
    """Return the verdicts on a bot that is told `said`, and ends with `reply`."""

    def verdicts(entity, said, template, reply, *before):
        shop["entities"][2] = {"id": "reason", **entity}
        shop["transitions"] = [t for t in shop["transitions"] if "refund" in t["id"]]
        shop["transitions"][-1]["actions"] = [*before, *[{"texts": template}] * bool(template)]
        Path("botsim.overlay.toml").write_text(f'[values]\nreason = ["{said}"]')

        class Bot(Shop):
            def refund(self):
                yield from self.ask(re.escape(said), "Is it damaged, late or unwanted?")
                return [reply]

        return play(Bot(), "--episodes", 1).verdicts("refund")

    return verdicts


CODE, DATE = {"patterns": [r"\d{6}"]}, {"system": "date"}
PASSED, DENIED = ("passed", None), ("failed", "wrong_message")


@pytest.mark.parametrize(
    ("entity", "said", "written", "verdict"),
    [
        (CODE, "552394", "552394 NOT", DENIED),
        (CODE, "552394", "552394. Sorry, the order service crashed. Once", ("failed", "crash")),
        (CODE, "552394", "552394 was lost by us and is", ("failed", "entity_wrong")),
        (CODE, "552394", "No. 552394", PASSED),
        (CODE, "552394", "552,394.00 US dollars", PASSED),
        (CODE, "001946", "1946", ("failed", "entity_wrong")),
        ({"patterns": [r"\d+"]}, "001946", "1946", PASSED),
        ({"patterns": [r"\d{20}"]}, "5" * 20, "5" * 19 + "6", ("failed", "entity_wrong")),
        ({"patterns": [r"A\d"]}, "A1", "A1 not", DENIED),
        (DATE, "May 17, 2027", "May 17, 2027 could not be", DENIED),
        (DATE, "May 17, 2027", "2027-05-17 wasn't", DENIED),
        (DATE, "May 17, 2027", "Monday, the 17th of May", PASSED),
        (DATE, "May 17, 2027", "None", ("failed", "unfilled_placeholder")),
        ({"system": "text"}, "no ice", "no ice", PASSED),
        ({"system": "boolean"}, "nope", "no", PASSED),
        (
            {"values": [{"value": "tea", "synonyms": ["tea, no milk"]}]},
            "tea",
            "tea, no milk",
            PASSED,
        ),
    ],
)
def test_a_placeholder_takes_the_value_and_not_words_that_undo_it(
    echoing, entity, said, written, verdict
):
    reply = f"Order {written} confirmed."
    assert echoing(entity, said, "Order {reason} confirmed.", reply) == {verdict}


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("not shipped yet.", PASSED),
        ("unavailable. The order service crashed.", ("failed", "crash")),
    ],
)
def test_a_webhooks_words_may_be_negative_but_not_a_crash(echoing, words, verdict):
    reply = f"Your order is {words}"
    sets, speaks = {"call": "c", "sets": ["status"]}, {"call": "c", "speaks": True}
    assert echoing(CODE, "552394", "Your order is {status}.", reply, sets) == {verdict}
    assert echoing(CODE, "552394", "", reply, speaks) == {verdict}
    assert echoing(CODE, "552394", "Goodbye.", f"{reply} Goodbye.", speaks) == {verdict}


@pytest.mark.parametrize("template", ["The fee is $5.", "The fee is ${reason}."])
@pytest.mark.parametrize(
    ("fee", "passes"), [("$5", True), ("5 $", True), ("£5", False), ("5%", False)]
)
def test_a_currency_sign_is_no_mere_punctuation(echoing, template, fee, passes):
    verdicts = echoing({"system": "integer"}, "5", template, f"The fee is {fee}!")
    assert (verdicts == {PASSED}) == passes
