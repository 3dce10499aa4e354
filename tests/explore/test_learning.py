"""What exploring learns of a bot, and what a run of that design then passes and fails."""

import json
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from florist import FALLBACKS, FLOWERS, THANKS, Florist

from botsim_core import Pipeline, Say, TransportError, flatten
from botsim_core.explore.exploration import explore_bot

QUICK = ("--set", "report.formats=[]")


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    out, module = tmp_path_factory.mktemp("florist"), ModuleType("first_florist")
    module.reply = Florist()
    sys.modules[module.__name__] = module
    pipeline = Pipeline(settings={"client.target": "first_florist:reply"})
    result = explore_bot(pipeline, out, ["track my parcel", "sing me a song"])
    del sys.modules[module.__name__]
    return result, out / "design.json"


def wordings(design):
    actions = [a for part in (*design.nodes, *design.transitions) for a in part.actions]
    actions += (a for node in design.nodes for q in node.questions for a in q.prompt)
    return [set(say.texts) for say in flatten(actions) if isinstance(say, Say)]


def question(design, words):
    (found,) = (q for n in design.nodes for q in n.questions if words in q.prompt[0].texts[0])
    return found, next(entity for entity in design.entities if entity.id == found.entity)


def test_it_learns_wordings_templates_and_what_each_question_takes(learnt):
    design = learnt[0].design
    assert learnt[0].exit_code == 0 and design.learnt and not design.tentative
    flower, flowers = question(design, "roses, tulips or lilies")
    assert {v.value for v in flowers.values} == set(FLOWERS) and flowers.open
    assert {"40", "41"} <= {v.value for v in question(design, "How many")[1].values}
    card, text = question(design, "the card say")
    assert text.system == "text"
    for texts in (
        FALLBACKS,
        THANKS,
        [f"Shall I send {{{flower.slot}}} and write to {{email}}?"],
        [f"The card will read: {{{card.slot}}}"],
        ["Your order is number {?1}. Goodbye."],
        ["We are open from 9 to 17."],
    ):
        assert set(texts) in wordings(design)


def test_it_learns_the_count_of_misses_and_the_end(learnt):
    design = learnt[0].design
    misses = [t for t in design.transitions if t.source == question(design, "How many")[0].id]
    assert [(t.attempt, t.stays) for t in misses] == [(1, True), (2, True), (None, False)]
    assert [t.intent for t in design.transitions if t.move == "end"] == ["yes"]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_same_bot_passes_and_the_report_says_what_is_open(learnt, botsim, serve, seed):
    result = botsim("run", learnt[1], *serve(Florist()), "--seed", seed, "--out", "run")
    summary = json.loads(Path("run/summary.json").read_text())
    assert result.code == 0, result.out
    assert summary["learnt"] and summary["episodes"]["passed"] == summary["episodes"]["total"]
    assert summary["findings"] == []
    for report in (result.out, Path("run/report.html").read_text()):
        for told in ("learnt from the bot", "Left open by exploring", "secret word", "sing me"):
            assert told in report


class LowerLimit(Florist):
    most = 39


class Impatient(Florist):
    patience = 2


class WrongFlower(Florist):
    def shown(self, flower):
        return "roses"


class IgnoresNo(Florist):
    def close(self, agreed):
        return super().close(True)


class TakesAnyEmail(Florist):
    def ask(self, prompt, retry, pattern, before=()):
        return super().ask(prompt, retry, ".*" if "@" in pattern else pattern, before)


@pytest.mark.parametrize("bot", [LowerLimit, Impatient, WrongFlower, IgnoresNo, TakesAnyEmail])
def test_a_bot_that_has_changed_fails(learnt, botsim, serve, bot):
    assert botsim("run", learnt[1], *serve(bot()), *QUICK).code == 1


def test_new_words_in_place_of_steady_ones_fail(learnt, botsim, serve):
    class Reworded(Florist):
        def close(self, agreed):
            return super().close(agreed) if agreed else ["Never mind, then."]

    result = botsim("run", learnt[1], *serve(Reworded()), *QUICK)
    assert result.code == 1 and "Never mind, then." in result.out


def test_a_tentative_design_blames_no_departure(learnt, botsim, serve):
    Path("design.json").write_text(
        json.dumps(json.loads(learnt[1].read_text()) | {"tentative": True})
    )
    result = botsim("run", "design.json", *serve(IgnoresNo()), *QUICK)
    assert result.code == 3 and "botsim explore --resume" in result.out


def test_a_resume_that_hears_nothing_leaves_a_confirmed_design_as_it_is(learnt, botsim, serve):
    def down(session, text):
        raise TransportError("no route")

    shutil.copytree(learnt[1].parent, "bot")
    assert botsim("explore", *serve(down), "--out", "bot", "--resume", "--seed", 7).code == 3
    assert json.loads(Path("bot/design.json").read_text()) == json.loads(learnt[1].read_text())


def trips():
    """Where to go depends on where from, and a coin decides whether there is a seat."""
    steps, tosses = {}, iter(range(10**6))

    def reply(session, text):
        given = steps.setdefault(session, [])
        if not given and text == "hello":
            given.append(text)
            return ["From Oslo, Rome or Bonn?"]
        if len(given) not in (1, 2) or text not in ("Oslo", "Rome", "Bonn"):
            return ["I did not understand."]
        given.append(text)
        if len(given) == 2:
            return ["And to Oslo, Rome or Bonn?"]
        if given[1] == text:
            return ["You are there already."]
        return ["One moment.", "It is booked."] if next(tosses) % 3 else ["It is sold out."]

    return reply


def test_states_that_only_look_alike_stay_apart_and_chance_stays_open(botsim, serve):
    result = botsim("explore", *serve(trips()), "--out", "bot")
    assert result.code == 0 and "goes more than one way" in result.out
    nodes = json.loads(Path("bot/design.json").read_text())["nodes"]
    assert sum("And to Oslo" in json.dumps(node) for node in nodes) == 3
    assert botsim("run", "bot/design.json", *serve(trips()), *QUICK, "--seed", 5).code == 0


def test_it_speaks_the_language_of_the_bot(botsim, serve):
    asked = set()

    def reply(session, text, language):
        assert language == "de"
        if session in asked and text in ("ja", "nein"):
            return ["Gebucht." if text == "ja" else "Schade."]
        if text in ("Kino", "Theater"):
            asked.add(session)
            return [f"Soll ich Karten fürs {text} buchen?"]
        return ["Möchten Sie ins Kino oder Theater?" if text == "hallo" else "Wie bitte?"]

    assert botsim("explore", *serve(reply), "--language", "de", "--out", "bot").code == 0
    design = Path("bot/design.json").read_text(encoding="utf-8")
    assert '"language": "de"' in design and "Gebucht." in design and "Schade." in design


def test_a_choice_that_a_statement_names_is_learnt(botsim, serve):
    def story(fled):
        last = {}

        def reply(session, text):
            before, last[session] = last.get(session), text
            if text in ("hello", "give up"):
                return ["It hails. (run, hide)" if text == "hello" else "The end."]
            onward = {"run": fled, "hide": "You are safe."} if before == "hello" else {}
            return [onward.get(text, "I did not understand.")]

        return reply

    assert (
        botsim("explore", *serve(story("The end.")), "--say", "give up", "--out", "bot").code == 0
    )
    assert botsim("run", "bot/design.json", *serve(story("The end.")), *QUICK).code == 0
    assert botsim("run", "bot/design.json", *serve(story("You are safe.")), *QUICK).code == 1
