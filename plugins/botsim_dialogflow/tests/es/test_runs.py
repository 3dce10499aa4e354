import json
import shutil

import pytest


def is_covered(summary):
    return all(
        part["covered"] == part["total"] for part in summary["coverage"].values() if "total" in part
    )


def test_the_demo_shows_its_four_planted_faults(botsim, tmp_path):
    assert botsim("demo", "dialogflow-es", "--out", "run").code == 0
    findings = json.loads((tmp_path / "run/summary.json").read_text())["findings"]
    errors = {f["cause"]: f["where"] for f in findings if f["severity"] == "error"}
    assert errors.keys() - {"intent_confused"} == {
        "context_never_set",
        "silent",
        "unfilled_placeholder",
    }
    assert len(errors) == 4
    assert errors["silent"].startswith("intents/address.json")
    assert errors["unfilled_placeholder"].startswith("intents/order - yes.json")


@pytest.mark.parametrize("flags", [(), ("--no-trace",)])
def test_the_mended_demo_passes(run_summary, sound_pizzeria, flags):
    summary = run_summary(sound_pizzeria, *flags)
    assert (summary["code"], summary["errors"]) == (0, [])
    assert summary["episodes"]["inconclusive"] == 0
    assert is_covered(summary)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        ("intents/order.json", '"lifespan": 2', '"lifespan": 0', "intent_missed"),
        ("intents/order.json", "with $topping", "with $size", "entity_wrong"),
        ("intents/order.json", '"required": true', '"required": false', "wrong_route"),
        ("intents/hours.json", "open from", "closed from", "wrong_message"),
        ("entities/size_entries_en.json", '"family size"', '"party"', "entity_missed"),
    ],
)
def test_a_regression_is_caught(run_summary, sound_pizzeria, tmp_path, name, right, wrong, cause):
    changed = shutil.copytree(sound_pizzeria, tmp_path / "changed")
    (changed / name).write_text((changed / name).read_text().replace(right, wrong))
    summary = run_summary(sound_pizzeria, "--against", changed)
    assert summary["code"] == 1
    assert cause in summary["errors"]


def test_a_sound_agent_that_uses_every_feature_passes(es, run_summary):
    size = es.parameter("size", "@size", "Which size?", defaultValue="#cart.size")
    kept = [es.parameter("was", value="#cart.size"), es.parameter("note", "@sys.any", "A note?")]
    optional = es.parameter("s", "@size")
    day = es.parameter("day", "@sys.date", "")
    agent = es.agent(
        es.intent("hi", [], "Hello.", events=["WELCOME"], sets={"greeted": 1}),
        es.intent("name", ["who are you"], "A bot.", needs=["greeted"]),
        es.intent("pick", ["a [big](size) one", "pick"], "$size?", sets={"cart": 2}, takes=[size]),
        es.intent("yes", ["yes", "who are you"], "To what?"),
        es.intent("look", ["look", "see [big](s)"], "Here.", "In $s.", takes=[optional]),
        es.intent(
            "pick - yes", ["yes"], "$was: $note", needs=["cart"], sets={"sure": 2}, takes=kept
        ),
        es.intent("pick - yes - yes", ["yes"], "Bye.", needs=["sure"], endInteraction=True),
        es.fallback("Say yes.", "pick - fallback", needs=["cart"]),
        es.intent("ship", ["ship"], takes=[day], webhookUsed=True, webhookForSlotFilling=True),
        es.intent("late", [], "Late by #delay.days days.", events=["delay"], needs=["parcel"]),
        es.intent("track", ["track it"], "On its way.", needs=["shipped"], resets=True),
        es.fallback(),
        entities={"size": {"small": ["little"], "large": ["big"]}},
    )
    summary = run_summary(agent)
    assert (summary["code"], summary["errors"]) == (0, [])
    assert summary["episodes"]["inconclusive"] == 0
    assert is_covered(summary)


def test_the_webhook_s_credentials_reach_no_output(es, botsim, tmp_path):
    secrets = {"url": "https://hunter2.invalid", "password": "hunter2", "headers": {"K": "hunter2"}}
    agent = es.agent(es.intent("buy", ["buy"], "Bought.", webhookUsed=True), webhook=secrets)
    result = botsim("run", agent, "--out", "run")
    assert result.code == 0
    assert "hunter2" not in result.out + result.err
    assert not any(b"hunter2" in path.read_bytes() for path in (tmp_path / "run").iterdir())


def test_real_agents_run_untouched(corpus, run_summary):
    """Phrases that two intents share are the only errors that these agents have."""
    for agent in sorted(path.parent for path in corpus.glob("es/*/agent.json")):
        summary = run_summary(agent, "--episodes", "120")
        assert set(summary["errors"]) <= {"intent_confused"}, agent.name
        assert summary["episodes"]["inconclusive"] == 0, agent.name


def test_users_begin_with_a_welcome_whose_webhook_sets_a_context(es, run_summary, webhook_at):
    agent = es.agent(
        es.intent("hi", ["hello"], "Hi.", events=["WELCOME"], webhookUsed=True, sets={"user": 9}),
        es.intent("plan", ["which plan am I on", "show my plan"], "You are on #user.plan."),
        es.fallback(),
    )
    user = {"name": "s/contexts/user", "lifespanCount": 9, "parameters": {"plan": "gold"}}
    url = webhook_at({"outputContexts": [user]})
    flags = ("--set", f"client.webhook_url={url}", "--set", "goals.seeds_per_intent=0")

    summary = run_summary(agent, *flags)

    assert (summary["code"], summary["episodes"]["passed"]) == (0, summary["episodes"]["total"])
    cold = run_summary(agent, *flags, "--set", "parser.welcome=false")
    assert cold["errors"] == ["unfilled_placeholder"]


@pytest.mark.parametrize(
    ("messages", "more"),
    [
        ([], {"liveAgentHandoff": True}),
        ([{"type": "1", "lang": "en", "title": "Our desk"}], {}),
        ([{"type": "13", "lang": "en", "platform": "telephony"}], {}),
    ],
)
def test_a_hand_off_or_a_card_is_a_reply(es, run_summary, messages, more):
    human = es.intent("human", ["a person please"], *messages, endInteraction=True, **more)
    agent = es.agent(human, es.fallback())
    assert es.turns(agent, "a person please")[0].cards == 1
    assert run_summary(agent, "--set", "goals.seeds_per_intent=0")["errors"] == []
