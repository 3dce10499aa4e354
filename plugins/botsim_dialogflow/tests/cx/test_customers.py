"""Users who behave like customers, and the team's test data, on agents with nothing else given."""

import json
import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest

from botsim_core import Run, read_summary

FINAL = '$page.params.status = "FINAL"'
YES_NO = {"agree": ["yes", "yes please", "sure"], "refuse": ["no", "no thanks", "nope"]}


@pytest.fixture
def run(botsim, tmp_path):
    def play(agent, *flags):
        out = tmp_path / "run"
        result = botsim(
            "run", agent, "--out", out, "--overwrite", "--set", "report.formats=[]", *flags
        )
        assert result.code != 2, result.err
        return Run(out), read_summary(Run(out))

    return play


def said(run, speaker):
    return [[n.text for n in e.transcript if n.speaker == speaker] for e in run.episodes()]


def heard(run):
    return Counter(text for texts in said(run, "bot") for text in texts)


def is_whole(summary):
    routes = summary.coverage.transitions
    return routes.covered == routes.reachable and not summary.episodes["inconclusive"]


def gate(cx, field, condition, **more):
    """An agent that shows its menu only to those whose answer meets a condition."""
    return cx.agent(
        cx.route(on="my account", to="Ask"),
        pages={
            "Ask": cx.page(field, cx.route(when=FINAL, to="Check", **more)),
            "Check": cx.page(
                cx.route(when=condition, to="Menu"),
                cx.route("We cannot accept that.", when="true", to="End Session"),
            ),
            "Menu": cx.page(
                "Welcome back.", cx.route("Ten pounds.", on="my balance", to="End Session")
            ),
        },
    )


@pytest.mark.parametrize(
    ("entity", "condition"),
    [
        ("date", "$sys.func.IS_PAST_DATE($session.params.it)"),
        ("date", "$session.params.it.year < 1950"),
        (
            "date",
            '$sys.func.MINUS($sys.func.GET_FIELD($sys.func.NOW(), "year"),'
            " $session.params.it.year) >= 18",
        ),
        ("time", "$session.params.it.hours >= 22"),
        ("unit-currency", "$session.params.it.amount > 25000"),
        ("number-sequence", "$sys.func.LEN($session.params.it) = 11"),
        ("any", "$sys.func.LEN($session.params.it) = 7"),
    ],
)
def test_the_conditions_that_read_a_value_choose_it(cx, run, entity, condition):
    played, summary = run(gate(cx, cx.field("it", f"@sys.{entity}", "Go on."), condition))
    assert is_whole(summary)
    assert heard(played)["Ten pounds."]


@pytest.mark.parametrize("entity", ["date", "phone-number"])
def test_a_mock_repeats_the_answer_that_it_is_compared_with(cx, run, entity):
    field = cx.field("it", f"@sys.{entity}", "Go on.")
    agent = gate(cx, field, "$session.params.it = $session.params.on_file", webhook="crm")
    assert is_whole(run(agent)[1])


def test_users_mostly_confirm(cx, run):
    agent = cx.agent(
        cx.route(on="book a table", to="Ask"),
        intents=YES_NO,
        entities={"place": {name: [] for name in ("bar", "garden", "hall", "roof", "cellar")}},
        pages={
            "Ask": cx.page(cx.field("place", "@place", "Where?"), cx.route(when=FINAL, to="Sure")),
            "Sure": cx.page(
                "Shall I book it?",
                cx.route("Dropped.", on="refuse", to="End Session"),
                cx.route(on="agree", to="Mail"),
            ),
            "Mail": cx.page(
                cx.field("mail", "@sys.email", "Your email?"),
                cx.route("Booked.", when=FINAL, to="More"),
            ),
            "More": cx.page(
                "Is there anything else?",
                cx.route("Bye.", on="refuse", to="End Session"),
                cx.route("Tell me.", on="agree", to="Start Page"),
            ),
        },
    )
    played, summary = run(agent)
    flows = Counter(n.text for e in played.episodes() if e.kind == "flow" for n in e.transcript)
    assert is_whole(summary)
    assert flows["Booked."] > 4 * flows["Dropped."] > 0
    assert flows["Bye."] > 3 * flows["Tell me."] > 0


def test_users_do_not_open_with_a_follow_up(cx, run):
    agent = cx.agent(
        cx.route(on="list my orders", to="Ask"),
        cx.route(on="next", to="List"),
        intents={"next": ["show next", "next page", "more"]},
        pages={
            "Ask": cx.page(
                cx.field("mail", "@sys.email", "Your email?"), cx.route(when=FINAL, to="List")
            ),
            "List": cx.page(
                "Three orders.", cx.route("Sent back.", on="return it", to="End Session")
            ),
        },
    )
    played, summary = run(agent, "--set", "goals.out_of_scope=0")
    assert is_whole(summary)
    assert {texts[0].lower() for texts in said(played, "user")} & {
        "show next",
        "next page",
        "more",
    } == set()


def test_users_find_the_way_when_the_bot_takes_another_than_was_guessed(cx, run):
    agent = cx.agent(
        cx.route(on="good day", to="Fork"),
        pages={
            "Fork": cx.page(
                cx.route(when='$sys.func.MID("abc", 1, 1) = "z"', to="Menu"),
                cx.route(when="true", to="Lobby"),
            ),
            "Lobby": cx.page(
                "This is the lobby.",
                cx.route(on="look around", to="Shop"),
                cx.route(on="go inside", to="Hall"),
            ),
            "Shop": cx.page("Closed.", cx.route(when="true", to="End Session")),
            "Hall": cx.page("This is the hall.", cx.route(on="see the menu", to="Menu")),
            "Menu": cx.page(
                "Soup or salad?", cx.route("Soup it is.", on="some soup", to="End Session")
            ),
        },
    )
    played, summary = run(agent)
    assert not summary.episodes["inconclusive"]
    assert all(
        e.taken == "some soup" for e in played.episodes() if e.probe and e.intent == "some soup"
    )


def bank(cx, files=None):
    fields = [
        cx.field(name, "@sys.number-sequence", f"Your {name}?") for name in ("account", "pin")
    ]
    return cx.agent(
        cx.route(on="my balance", to="Ask"),
        pages={
            "Ask": cx.page(*fields, cx.route(when=FINAL, to="Check", webhook="core", tag="verify")),
            "Check": cx.page(
                cx.route(
                    "You have $session.params.balance.",
                    when='$sys.func.MID($session.params.state, 1, 2) = "OK"',
                    to="Offer",
                ),
                cx.route("Unknown.", when="true", to="End Session"),
            ),
            "Offer": cx.page(
                cx.route("Gold it is.", when='$session.params.tier = "gold"', to="End Session"),
                cx.route("Goodbye.", when="true", to="End Session"),
            ),
        },
        files={"webhooks/core.json": {"displayName": "core"}, **(files or {})},
    )


DATA = """
[parameters]
tier = "gold"
[[records]]
account = "1111"
pin = "0042"
[[records]]
account = 2222
pin = "7"
[[mocks]]
webhook = "core"
slots = { state = "NO" }
[[mocks]]
webhook = "core"
tag = "verify"
when = { account = "1111", pin = ["0042"] }
slots = { state = "OK-1", balance = "12.50" }
[[mocks]]
webhook = "core"
when.account = { over = 2000 }
slots = { state = "OK-2", balance = "99" }
"""


def test_records_mocks_and_parameters_of_the_overlay_are_used(cx, run):
    Path("botsim.overlay.toml").write_text(DATA)
    played, summary = run(bank(cx))
    seen = {
        (*re.findall(r"\d+", " ".join(user)), text)
        for user, bot in zip(said(played, "user"), said(played, "bot"), strict=True)
        for text in bot
        if text.startswith("You have")
    }
    assert seen == {("1111", "0042", "You have 12.50."), ("2222", "7", "You have 99.")}
    assert heard(played)["Gold it is."]
    assert not heard(played)["Goodbye."]
    assert summary.stale == ()


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (("over", "above"), "'above' is no comparison"),
        (("2000", '"many"'), "when.account.over must be a number"),
        (('slots = { state = "NO" }', 'error = "e"\nslots.a = 1'), "both slots and an error"),
    ],
)
def test_a_mistake_in_a_mock_is_refused(cx, botsim, wrong, told):
    Path("botsim.overlay.toml").write_text(DATA.replace(*wrong))
    result = botsim("lint", bank(cx))
    assert (result.code, told in " ".join(result.err.split())) == (2, True)


def test_test_data_that_names_nothing_is_reported(cx, run):
    Path("botsim.overlay.toml").write_text(
        DATA.replace('"verify"', '"verfy"').replace('pin = "7"', 'pn = "7"')
    )
    stale = " ".join(run(bank(cx))[1].stale)
    assert "Did you mean 'core/verify'?" in stale
    assert "Did you mean 'pin'?" in stale


def test_the_answers_and_results_of_test_cases_are_used_unasked(cx, run):
    def turn(text, **parameters):
        return {
            "userInput": {"input": {"text": {"text": text}}},
            "virtualAgentOutput": {"sessionParameters": parameters},
        }

    known = {"account": "5550001", "pin": "9876"}
    turns = [turn("my balance"), turn("it is 5550001", account="5550001")]
    turns.append(turn("9876", **known, state="OK!", balance="7.25"))
    files = {"testCases/a.json": {"displayName": "a", "testCaseConversationTurns": turns}}
    played, _ = run(bank(cx, files=files))
    assert ["my balance", *known.values()] in said(played, "user")
    assert heard(played)["You have 7.25."]


def test_init_offers_what_blocks_coverage_and_filling_that_in_opens_it(cx, run, botsim):
    agent = bank(cx)
    assert not is_whole(run(agent)[1])
    assert 'Give a reply of the webhook "core/verify"' in botsim("init", agent).out
    path = Path("botsim.overlay.toml")
    text = re.sub(r"(?m)^# (?!small|\"Which)", "", path.read_text())
    assert tomllib.loads(text)["mocks"] == [
        {"webhook": "core/verify", "slots": {"state": "A REAL VALUE"}}
    ]
    assert "records" not in text
    path.write_text(text.replace("A REAL VALUE", "OK"))
    assert is_whole(run(agent)[1])


def test_init_adds_the_slots_that_a_real_webhook_did_not_know(cx, run, botsim, webhook_at):
    url = webhook_at({"sessionInfo": {"parameters": {"state": "NO"}}})
    Path("botsim.overlay.toml").write_text("# Ours.\nformat = 1\n")
    agent = bank(cx)
    played, _ = run(agent, "--set", f"client.webhooks.core={json.dumps(url)}")
    for _ in range(2):
        assert botsim("init", agent, "--run", played.folder).code == 0
    text = Path("botsim.overlay.toml").read_text()
    assert text.startswith("# Ours.\n")
    assert re.findall(r"(?m)^# (\w+) = ", text) == ["account", "pin"]


def test_no_user_gives_one_customers_account_with_anothers_pin(cx, run):
    Path("botsim.overlay.toml").write_text(
        DATA.replace("over = 2000 }", 'over = 2000 }\nwhen.pin = "7"')
    )
    played, _ = run(bank(cx))
    given = {tuple(re.findall(r"\d+", " ".join(texts))[:2]) for texts in said(played, "user")}
    assert {pair for pair in given if len(pair) == 2} == {("1111", "0042"), ("2222", "7")}


def test_only_the_branch_for_an_absurd_value_gets_one(cx, run):
    field = cx.field("dob", "@sys.date", "When were you born?")
    played, summary = run(gate(cx, field, "$sys.func.IS_PAST_DATE($session.params.dob)"))
    assert is_whole(summary)
    assert 0 < sum(bool(goal.absurd) for goal in played.goals()) <= 3
