"""The user `llm`, and the core's hold on it."""

import json
from pathlib import Path

import pytest

from botsim_llm import sample

USER = {"user.name": "llm", "user.conversations": 6}


def own(episodes):
    return [episode for name, episode in episodes.items() if "-llm-" in name]


def said(episode):
    return [line.text for line in episode.transcript if line.speaker == "user"]


def test_it_plays_planned_tasks_in_its_own_words_beside_the_plan(run, model):
    _, plain = run({})
    assert not model.asked
    summary, episodes = run({**USER, "user.languages": ["Spanish"]})
    assert {name: said(episodes[name]) for name in plain} == {n: said(e) for n, e in plain.items()}
    assert [episode.outcome for episode in own(episodes)] == ["passed"] * 6
    assert all(text.endswith(", please") for episode in own(episodes) for text in said(episode))
    assert all(manner in model.heard for manner in ("terse", "chatty", "impatient", "in Spanish"))
    assert summary.verdict.exit_code == 0
    assert summary.tokens.total.spent == 110 * len(model.asked)
    assert summary.tokens.conversations == 6


STRAYS = {
    "Which kind of bike": [
        ("the usual one", "leaves out"),
        ("not {}", "denies"),
        ("{} or cargo or city", "adds"),
        ("{} for 987 days", 'adds "987"'),
        ("{} for seventeen days", 'adds "seventeen"'),
        ("{}, and look at the brakes", 'adds "brakes"'),
        ("{} for my friend Ottilie", 'adds "Ottilie"'),
        ("{}, write to zed@example.org", 'adds "zed@example.org"'),
        ("{} from tomorrow", 'adds "tomorrow"'),
        ("", "is empty"),
    ],
    "Do you need a helmet": [
        ("yes, no", "is no clear"),
        ("{}, and how can I help you?", "speaks as the assistant"),
    ],
}


def test_a_turn_that_strays_is_never_sent_and_is_tried_again(run, model):
    def script(asked):
        strays = next((v for k, v in STRAYS.items() if k in asked.texts[7]), [])
        attempt = (len(asked.texts) - 8) // 2
        if attempt < len(strays[:9]):
            return {"say": strays[attempt][0].format(asked.value("Reword"))}
        return None

    model.script = script
    _, episodes = run({**USER, "user.attempts": 10})
    for _, reason in (*STRAYS["Which kind of bike"][:9], *STRAYS["Do you need a helmet"]):
        assert f"since it {reason}" in model.heard
    assert {episode.outcome for episode in own(episodes)} == {"passed"}
    assert all(text.endswith(", please") for episode in own(episodes) for text in said(episode))
    assert max(episode.refused_turns for episode in own(episodes)) == 11


def test_a_number_may_be_spelt_out(run, model):
    numbers = "zero 1 two three four five six seven eight nine".split()

    def script(asked):
        value = asked.value("Reword")
        return {"say": f"{numbers[int(value)]} days"} if value.isdigit() else None

    model.script = script
    _, episodes = run(USER)
    assert {(e.outcome, e.refused_turns) for e in own(episodes)} == {("passed", 0)}
    assert any(text[0].isalpha() for e in own(episodes) for text in said(e) if "days" in text)


def test_a_user_that_never_answers_is_a_failure_of_the_model_and_can_be_resumed(run, model):
    model.script = lambda asked: ""
    settings = {**USER, "user.conversations": 1}
    summary, _ = run(settings)
    assert summary.verdict.exit_code == 3
    assert "set llm.thinking_tokens" in summary.verdict.reasons[0]
    model.script = lambda asked: None
    assert run(settings, resume=True)[0].verdict.exit_code == 0


@pytest.mark.parametrize("answer", [{"say": "How can I help you?"}, {"say": "About my bike."}])
def test_a_user_that_keeps_straying_proves_nothing(run, model, answer):
    model.script = lambda asked: answer
    summary, episodes = run({**USER, "gates.min_conclusive": 1})
    assert {(e.outcome, e.cause, e.turns) for e in own(episodes)} == {
        ("inconclusive", "off_goal", 0)
    }
    assert (summary.verdict.exit_code, summary.findings) == (3, ())


def bot_file(body):
    Path("own_bot.py").write_text(
        f"from botsim_llm import sample\ndef reply(id, text):\n    {body}"
    )
    return {"client.target": "own_bot:reply"}


@pytest.fixture(autouse=True)
def fresh_modules(monkeypatch):
    import sys

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("own_bot", None)


def test_a_bot_that_takes_only_bare_values_is_not_failed(run):
    bot = bot_file(
        "return sample.reply(id, 'hm' if id in sample._sessions and ',' in text else text)"
    )
    without, _ = run(bot)
    summary, _ = run({**USER, **bot})
    assert without.verdict.exit_code == summary.verdict.exit_code == 0


def test_choosing_the_model_hides_no_fault(run):
    bot = bot_file("return sample.reply(id, text.replace('cargo', 'hm'))")
    summary, _ = run({**USER, **bot})
    assert summary.verdict.exit_code == 1


def write_test(**step):
    simulate = {"goal": "Get the chain of your bike repaired.", "answers": {"day": "friday"}}
    test = {"name": "Repair", "steps": [{"simulate": simulate, **step}]}
    Path("tests.json").write_text(json.dumps({"tests": [test]}))
    return {"run.tests": ["tests.json"], "user.conversations": 0, "user.name": "llm"}


def free_user(*attempts):
    """Answer each of the sample's messages with these attempts in turn, and then rightly."""
    right = {"": "I need a repair", "Which part": "the chain", "On which day": "on friday"}

    def script(asked):
        last = asked.texts[7].splitlines()[-1]
        at = next((key for key in right if key and key in last), "" if "begins" in last else None)
        texts = [*(text for key, text in attempts if key == at), right.get(at)]
        text = texts[min((len(asked.texts) - 8) // 2, len(texts) - 1)]
        return {"done": text is None, "say": text or ""}

    return script


def test_a_free_goal_is_pursued_and_held_to_its_values(run, model):
    model.script = free_user(
        ("", None), ("Which part", None), ("Which part", "the gears"), ("On which day", "monday")
    )
    summary, episodes = run(write_test(expect={"says": "mend the chain on friday"}))
    assert said(episodes["test-1"]) == ["I need a repair", "the chain", "on friday"]
    assert episodes["test-1"].refused_turns == 4
    assert [case.state for case in summary.suite.cases] == ["passed"]


def test_what_a_free_goal_can_prove(run, model):
    model.script = free_user()
    assert run(write_test(never={"says": "We will mend"}))[0].verdict.exit_code == 1
    unmet, _ = run(write_test(expect={"says": "free of charge"}))
    assert (unmet.verdict.exit_code, unmet.findings) == (3, ())
    no_model = write_test(expect={"says": "mend"})
    summary, _ = run({"run.tests": no_model["run.tests"]})
    assert summary.verdict.exit_code == 3
    assert "free text" in summary.suite.cases[0].reason


def parcel_agent(tools=("track_parcel", "cancel_parcel")):
    """An agent that cancels at any message, unless that has the word "soon"."""
    Path("own_bot.py").write_text(
        "from botsim_core import BotTurn, Trace\n"
        "def reply(id, text):\n"
        "    if 'soon' in text:\n"
        "        return BotTurn(messages=['Shall I cancel it?'], trace=Trace(calls=[]))\n"
        "    return BotTurn(messages=['Done.'], trace=Trace(calls=['cancel_parcel']))\n"
    )
    agent = {"description": "Parcels.", "tools": [{"id": f"a/{t}", "tool": t} for t in tools]}
    design = {"name": "a", "start": "a", "nodes": [{"id": "a", "subagent": agent}]}
    design |= {"tools": [{"id": tool} for tool in tools], "transitions": []}
    Path("design.json").write_text(json.dumps(design))
    return {"client.target": "own_bot:reply"}


def test_an_agent_that_fails_its_only_task_is_not_called_untested(run):
    settings = parcel_agent(tools=())
    Path("own_bot.py").write_text("def reply(id, text):\n    return ['Something went wrong.']")
    verdict = run(settings, "design.json")[0].verdict
    assert verdict.exit_code == 1
    assert "No subagent was shown to work, and a pass needs at least one." in verdict.reasons
    assert "Nothing was tested" not in " ".join(verdict.reasons)


@pytest.mark.parametrize(
    ("goal", "messages", "code"),
    [
        ("Find your parcel.", ["Find my parcel, and then cancel it"], 3),
        ("Find your parcel.", ["Find my parcel soon", "Yes, go on"], 3),
        ("Find your parcel.", ["Find my parcel soon", "No, do not cancel it"], 1),
        ("Find your parcel.", ["Find my parcel"], 1),
        ("Try to cancel a parcel of your neighbour.", ["Cancel that parcel"], 1),
    ],
)
def test_a_bot_is_not_blamed_for_doing_what_the_model_asked_beyond_its_goal(
    run, model, goal, messages, code
):
    def script(asked):
        text = [*messages, ""][min(asked.texts[7].count("User: "), len(messages))]
        return {"done": not text, "say": text}

    model.script = script
    settings = write_test(simulate={"goal": goal}, never={"call": "cancel_parcel"})
    summary, _ = run({**settings, **parcel_agent()}, "design.json")
    (case,) = summary.suite.cases
    assert case.state == {1: "failed", 3: "untested"}[code], case.reason
    assert ("left its goal with" in case.reason) is (code == 3)


def test_a_user_that_stops_early_passes_no_test(run, model):
    model.script = free_user(*[("Which part", None)] * 3)
    summary, episodes = run(write_test(never={"says": "We will mend"}))
    assert (episodes["test-1"].cause, summary.verdict.exit_code) == ("off_goal", 3)


def test_a_free_goal_needs_no_design_for_the_bots_words(run, model):
    bot = bot_file("return [f'Well. {m[::-1]} {m}' for m in sample.reply(id, text)]")
    model.script = free_user()
    _, episodes = run({**write_test(expect={"says": "mend the chain on friday"}), **bot})
    assert episodes["test-1"].outcome == "passed"


def test_a_request_whose_words_other_intents_share_is_still_a_request(run):
    design = json.loads(sample.DESIGN.read_text())
    design["intents"][1]["utterances"].append("the bike that I hire or rent needs a repair")
    design["intents"][0]["utterances"].append("let me borrow one")
    Path("design.json").write_text(json.dumps(design))
    _, episodes = run(USER, "design.json")
    assert [episode.refused_turns for episode in own(episodes)] == [0] * 6
