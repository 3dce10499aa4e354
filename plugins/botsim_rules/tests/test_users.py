"""Each user is served by a bot built to cope, and shows up one that is not."""

import json
import random
from pathlib import Path

import pytest

from botsim_core import BotTurn, Trace

USERS = {
    "correction": ("entity_wrong", "corrected an earlier answer"),
    "several_values": ("entity_missed", "gave two values at once"),
    "out_of_order": ("entity_missed", "answered the next question first"),
    "digression": ("intent_missed", 'asked a side question with "when do you open"'),
    "cancel": ("intent_missed", 'called the task off with "cancel"'),
    "human": ("intent_missed", "asked for a person"),
    "silence": ("silent", "stayed silent"),
    "sloppy": ("entity_missed", "typed an answer sloppily"),
}
ALL = ",".join(USERS)


def test_a_bot_that_copes_passes_with_every_user(play, Cafe):
    run = play(Cafe(*USERS), ALL)
    assert {user: run.of(user) for user in USERS} == {user: {"passed"} for user in USERS}
    assert (run.code, run.findings) == (0, [])


@pytest.mark.parametrize("user", USERS)
def test_a_bot_that_lacks_one_skill_gets_one_warning_from_that_user(play, Cafe, user):
    run = play(Cafe(*USERS.keys() - {user}), ALL)
    (finding,) = run.findings
    assert (finding["severity"], finding["subject"], run.code) == ("warning", user, 0)
    assert (finding["cause"], run.of(user)) == (USERS[user][0], {"warned"})
    assert finding["message"].startswith(f"The user {USERS[user][1]}")
    assert "The bot should " in finding["message"]
    assert "design.json" in finding["where"]
    assert finding["count"] > 1


@pytest.mark.parametrize(
    ("user", "says", "forgets", "outcome"),
    [
        (
            "correction",
            {"sorry": ["Okay!", "{prompt}"], "actually": ["Sure. {prompt}"]},
            "",
            "warned",
        ),
        ("digression", {"when": ["We open at nine."]}, "", "passed"),
        ("digression", {"when": ["We open at nine."]}, "when do you open", "warned"),
        ("silence", {"...": ["Are you still there?"]}, "", "passed"),
        ("silence", {"...": ["Are you still there?"]}, "...", "warned"),
        ("cancel", {"cancel": ["Okay, cancelled. {prompt}"]}, "", "warned"),
        ("cancel", {"cancel": ["Okay. The order service crashed."]}, "", "failed"),
        ("cancel", {"cancel": ["I cannot cancel that."]}, "", "warned"),
        ("cancel", {"cancel": ["Okay, I cannot cancel that."]}, "", "warned"),
        ("cancel", {"cancel": ["Cancelled. Nothing was ordered."]}, "cancel", "passed"),
        ("cancel", {"cancel": ["Cancelled. Nothing was ordered."]}, "", "warned"),
        ("cancel", {"cancel": ["Fine, I won't brew it."]}, "cancel", "passed"),
        ("cancel", {"cancel": ["Do you really want to stop?"]}, "", "inconclusive"),
        ("digression", {"when": ["We open at nine. Back to your order."]}, "", "passed"),
    ],
)
def test_fair_words_alone_do_not_serve_a_user(play, Cafe, user, says, forgets, outcome):
    assert play(Cafe(says=says, forgets=forgets), user).of(user) == {outcome}


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Our staff are not in, but you can ring 555 0100.", "passed"),
        ("Write to us at help@example.com. {prompt}", "passed"),
        ("A colleague will be with you soon.", "passed"),
        ("I am better than any human, so let's go on.", "inconclusive"),
        ("Our team built me for that. {prompt}", "warned"),
        ("I cannot connect you.", "warned"),
    ],
)
def test_a_person_must_be_offered_and_not_just_mentioned(play, Cafe, cafe, reply, outcome):
    run = play(Cafe(says={"I want": [reply], "let me": [reply]}), "human")
    at_questions = [e for e in run.episodes if e.get("habit") and len(e["transcript"]) > 2]
    assert [episode["outcome"] for episode in at_questions] == [outcome] * 3


@pytest.mark.parametrize("always", [False, True])
def test_a_wrong_route_is_the_users_stumble_unless_others_meet_it_too(play, Cafe, always):
    bot = Cafe("digression")

    def reply(session, text):
        slots = bot.sessions.get(session)
        if "open" in text and slots == {}:
            del bot.sessions[session]
        elif slots and (always or "open" in text):
            slots["day"] = "Monday"
        return [bot("", text)[0]] if "open" in text else bot(session, text)

    findings = play(reply, "digression").findings
    warnings = [(f["subject"], f["count"]) for f in findings if f["severity"] == "warning"]
    assert warnings == [("digression", 1 if always else 2)]
    assert any(finding["cause"] == "wrong_route" for finding in findings) == always


def test_a_team_may_give_its_own_words(play, Cafe):
    words = ['policy.human.phrases=["Mensch"]', 'policy.human.replies=["Ich verbinde"]']
    bot = Cafe()

    def reply(session, text):
        return ["Ich verbinde."] if text == "Mensch" else bot(session, text)

    assert play(reply, "human", *words).of("human") == {"passed"}


def test_no_english_is_said_to_a_bot_of_another_language(play, Cafe, cafe):
    cafe["language"] = "xx"
    users = {episode.get("habit") for episode in play(Cafe(*USERS), ALL).episodes}
    assert USERS.keys() - users == {"correction", "cancel", "human"}


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("Ich verbinde Sie mit einer Kollegin.", "passed"), ("Ich verbinde Sie nicht.", "warned")],
)
def test_a_person_is_asked_for_in_the_bots_language(play, Cafe, cafe, answer, outcome):
    cafe["language"], bot = "de", Cafe()

    def reply(session, text):
        return [answer] if "Menschen" in text or "Mitarbeiter" in text else bot(session, text)

    assert play(reply, "human").of("human") == {outcome}


@pytest.mark.parametrize(("skills", "outcome"), [(["correction"], "passed"), ([], "warned")])
def test_a_trace_shows_a_correction_that_no_message_repeats(play, Cafe, cafe, skills, outcome):
    cafe["transitions"][-1]["actions"] = [{"texts": "Done."}]
    bot = Cafe(*skills)
    bot.done = lambda slots: "Done."

    def reply(session, text):
        messages = bot(session, text)[-1:]
        return BotTurn(messages=messages, trace=Trace(slots=dict(bot.sessions.get(session, {}))))

    assert play(reply, "correction").of("correction") == {outcome}
    assert play(reply, "correction", "run.trace=false").of("correction") == {"inconclusive"}


@pytest.mark.parametrize(
    ("user", "phrase", "move", "said", "outcome"),
    [
        ("cancel", "never mind", "end", ["Gone."], "passed"),
        ("cancel", "never mind", "end", ["{prompt}"], "failed"),
        ("cancel", "never mind", "goto", ["Gone.", "{prompt}"], "warned"),
        ("human", "get me an agent", "end", ["Gone."], "passed"),
        ("human", "get me an agent", "end", ["{prompt}"], "failed"),
        ("human", "get me an agent", "goto", ["Gone.", "{prompt}"], "warned"),
        ("human", "get me an agent", "goto", ["Call us.", "{prompt}"], "passed"),
    ],
)
def test_what_the_design_promises_is_an_error_to_break(
    play, Cafe, cafe, user, phrase, move, said, outcome
):
    cafe["intents"].append({"id": "leave", "utterances": [phrase]})
    way = {"id": "leave", "source": "milk", "intent": "leave", "move": move}
    designed = said[0] if move == "goto" else "Gone."
    cafe["transitions"].append({**way, "actions": [{"texts": designed}]})
    run = play(Cafe(says={phrase: said}), user)
    at_milk = [
        episode["outcome"]
        for episode in run.episodes
        if episode.get("habit")
        and [x["text"] for x in episode["transcript"] if x["speaker"] == "user"][2:3] == [phrase]
    ]
    assert at_milk == [outcome]
    assert run.code == (outcome == "failed")


def test_the_other_conversations_stay_just_as_they_were(play, Cafe):
    def faulty():
        bot = Cafe()
        bot.done = lambda slots: "One {size} coffee with dairy milk on {day}.".format(**slots)
        return bot

    def told(run):
        return {e["id"]: (e["outcome"], e["transcript"]) for e in run.episodes}

    def errors(run):
        return [finding["id"] for finding in run.findings if finding["severity"] == "error"]

    plain, hard = play(faulty(), ""), play(faulty(), ALL)
    assert told(plain).items() < told(hard).items()
    assert errors(plain) == errors(hard) != []
    assert plain.summary["coverage"]["transitions"] == hard.summary["coverage"]["transitions"]
    assert told(play(faulty(), ALL, "run.concurrency=1")) == told(hard)
    assert told(play(faulty(), "sloppy")).items() < told(hard).items()


def test_the_number_of_a_users_conversations_has_a_limit(play, Cafe):
    run = play(Cafe(), "cancel", "policy.cancel.conversations=2")
    assert sum(episode.get("habit") == "cancel" for episode in run.episodes) == 2


def test_a_user_who_gets_no_conversation_is_named(botsim, play, Cafe, tmp_path):
    play(Cafe(), "cancel", "run.episodes=1")
    assert 'no room for them: 1\n  "cancel"' in botsim("report", tmp_path / "run-0").out


def test_a_user_named_after_the_goals_is_refused(botsim, play, Cafe, tmp_path):
    play(Cafe(), "")
    result = botsim("simulate", tmp_path / "run-0", "--overwrite", "--set", "policy.rules=cancel")
    assert result.code == 2
    assert "no conversations for the policy rule 'cancel'" in result.err


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ('policy.cancel.intents=["hour"]', "Did you mean 'hours'?"),
        ('policy.correction.phrases=["oops"]', "must hold {value}"),
        ("policy.challenge.pattern=(", "no regular expression"),
    ],
)
def test_a_mistake_in_the_options_is_named(botsim, cafe, setting, words):
    Path("design.json").write_text(json.dumps(cafe))
    name = setting.split(".")[1]
    result = botsim(
        "run",
        "design.json",
        "--set=client.target=no:bot",
        f"--set=policy.rules={name}",
        "--set",
        setting,
    )
    assert result.code == 2
    assert words in " ".join(result.err.split())


def test_the_act_challenge_is_named_in_the_overlay_and_answered_by_its_rule(play, Cafe, cafe):
    prompt = {"texts": "To confirm, type {code}.", "values": {"code": ["opaque", "a new code"]}}
    cafe["nodes"][1]["questions"] = [
        {"id": "pin", "slot": "pin", "entity": "pin", "prompt": [prompt]}
    ]
    cafe["entities"] = [{"id": "pin"}]
    cafe["transitions"][-1]["actions"] = [{"texts": "Confirmed."}]
    codes, menu = {}, Cafe()

    def reply(session, text):
        if session not in codes and "coffee" not in text.lower():
            return menu(session, text)
        code = codes.setdefault(session, str(random.Random(session).randrange(1000, 9999)))
        return ["Confirmed." if text == code else f"To confirm, type {code}."]

    assert play(reply, "challenge").summary["undecided"][0]["cause"] == "no_value"
    Path("botsim.overlay.toml").write_text('[acts]\n"To confirm, type {code}." = "challenge"')
    run = play(reply, "challenge")
    assert {episode["outcome"] for episode in run.episodes} == {"passed"}
    assert run.summary["coverage"]["transitions"]["covered"] == 4


@pytest.mark.parametrize(
    ("bot", "trace"),
    [("cx/divebooker", "false"), ("es/bike-shop", "true"), ("einstein/trustbot", "false")],
)
def test_on_real_bots_each_user_adds_one_warning_at_most(play, corpus, bot, trace):
    pytest.importorskip("botsim_einstein" if "einstein" in bot else "botsim_dialogflow")
    run = play(None, ALL, f"run.trace={trace}", "goals.phrases_per_intent=1", source=corpus / bot)
    own = [f for f in run.findings if f["episode"].rpartition("-")[0] in USERS]
    assert len(own) == len({f["subject"] for f in own} & USERS.keys()) > 0
    assert (run.code, {finding["severity"] for finding in own}) == (0, {"warning"})


@pytest.mark.parametrize(("skills", "outcome"), [(["correction"], "passed"), ([], "failed")])
def test_a_correction_is_made_by_the_designs_own_intent(play, Cafe, cafe, skills, outcome):
    span = {"slot": "size", "start": 8, "end": 13}
    phrases = [{"text": f"make it {size}", "spans": [span]} for size in ("small", "large")]
    cafe["intents"].append({"id": "resize", "utterances": phrases, "slots": {"size": "size"}})
    cafe["transitions"].append({"id": "resize", "source": "milk", "intent": "resize"})
    bot = Cafe(*skills)
    run = play(lambda session, text: bot(session, text)[-1:], "correction")
    (episode,) = (e for e in run.episodes if e["id"] == "correction-1")
    assert episode["transcript"][4]["text"].startswith("make it ")
    assert episode["outcome"] == outcome


def test_the_habit_in_the_manual_works(play, Cafe, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/guides/difficult-users.md").read_text(
        encoding="utf-8"
    )
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    monkeypatch.setattr("botsim_rules.pauses.Silence", lambda *_: names["Hesitant"]())
    assert play(Cafe(), "silence").of("hesitant") == {"passed"}
    assert play(Cafe(forgets="hang on"), "silence").of("hesitant") == {"warned"}
