import json
import tomllib

import pytest

from botsim_core import Answer, BotDesign, BotsimError, Draft, load_record
from botsim_neural.frames import Frames, frame_of
from botsim_neural.logs import Exchange, read_logs
from botsim_neural.nlg import NeuralNLG
from botsim_neural.options import RetrievalOptions, T5Options
from botsim_neural.retrieval import RetrievalNLG


@pytest.fixture
def design(cafe):
    return load_record(json.loads(cafe.read_text()), BotDesign, "cafe")


async def wordings(nlg, text, **values):
    answers = tuple(Answer(slot=slot, text=value) for slot, value in values.items())
    return {await nlg.word(Draft(answers=answers, text=text, seed=seed)) for seed in range(20)}


async def test_neural_rewords_a_sentence_and_keeps_its_value(design, t5):
    draft = "I would like to have a large coffee"
    said = await wordings(NeuralNLG(T5Options(**t5), design), draft, size="large")
    assert draft not in said
    assert all(text.split().count("large") == 1 and "small" not in text for text in said)


async def test_neural_says_the_draft_when_the_model_cannot_spell_the_value(design, t5):
    draft = "my code is {Ж~1}"
    assert await wordings(NeuralNLG(T5Options(**t5), design), draft, code="{Ж~1}") == {draft}


async def test_a_bare_value_stays_bare(design, t5, logs):
    retrieval = RetrievalNLG(RetrievalOptions(logs=(str(logs),)), design)
    for nlg in (NeuralNLG(T5Options(**t5), design), retrieval):
        assert await wordings(nlg, "large", size="large") == {"large"}


async def test_retrieval_fills_the_goals_value_into_peoples_words(design, logs):
    nlg = RetrievalNLG(RetrievalOptions(logs=(str(logs),)), design)
    sizes = await wordings(nlg, "it is small", size="small")
    assert sizes == {"make it a small cup", "small for me thanks"}
    assert await wordings(nlg, "it is 12", guests="12") == {"there are 12 of us"}
    assert await wordings(nlg, "it is oat", milk="oat") == {"it is oat"}


def test_retrieval_needs_logs(design):
    with pytest.raises(BotsimError, match="nlg.logs"):
        RetrievalNLG(RetrievalOptions(), design)


def test_a_run_says_what_was_retrieved(botsim, cafe, logs, tmp_path):
    (tmp_path / "asker.py").write_text(
        "def reply(session, text):\n    return ['How many guests will come?']\n"
    )
    settings = ["client.target=asker:reply", "nlg.name=retrieval", f"nlg.logs={logs}"]
    botsim("run", cafe, "--out", "run", *(f"--set={setting}" for setting in settings))
    assert " of us" in (tmp_path / "run" / "episodes.jsonl").read_text()


@pytest.mark.parametrize(
    ("text", "frame"),
    [("it is 3.", "it is {value}."), ("it is 3.5", None), ("13", None), ("3 by 3", None)],
)
def test_a_value_must_stand_whole_and_once(text, frame):
    assert frame_of(text, ["3"]) == frame


@pytest.mark.parametrize(
    "frame", ["not {value}", "{value} or large", "more than {value}", "is it {value}?", "{value}s"]
)
def test_a_frame_that_says_more_than_its_value_is_not_neutral(design, frame):
    assert Frames(design).is_neutral("I think {value} will do")
    assert not Frames(design).is_neutral(frame)


def test_templates_join_the_overlay_once_and_keep_what_it_had(botsim, cafe, logs, tmp_path):
    overlay = tmp_path / "botsim.overlay.toml"
    overlay.write_text('# ours\n[templates]\n"inform.guests" = ["we are {value}"]\n')
    assert "3 new templates from 12 replies" in botsim("neural", "templates", cafe, logs).out
    assert "0 new templates" in botsim("neural", "templates", cafe, logs).out
    assert "# ours" in overlay.read_text()
    assert tomllib.loads(overlay.read_text())["templates"] == {
        "inform.guests": ["we are {value}", "there are {value} of us"],
        "inform.size": ["{value}", "make it a {value} cup", "{value} for me thanks"],
    }


def test_min_count_keeps_only_what_was_said_often(botsim, cafe, logs):
    botsim("parse", cafe, "--out", "run")
    out = botsim("neural", "templates", "run", logs, "--min-count", 2).out
    assert out.splitlines()[:-1] == ['"inform.size": "make it a {value} cup"']


def test_logs_are_read_as_people_save_them(tmp_path):
    path = tmp_path / "export.csv"
    rows = ["Chats of May", "", "Session_ID;Role;Message", "1;Bot;Size?", "2;BOT;Guests?"]
    rows += ["1;Customer;large", ";;", "2;user;4", "2;user;hello?"]
    path.write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    assert read_logs([path]) == {Exchange("Size?", "large"): 1, Exchange("Guests?", "4"): 1}


def test_an_unknown_speaker_is_refused_with_its_line(tmp_path):
    path = tmp_path / "logs.csv"
    path.write_text("speaker,text\nbot,Size?\nAnn,large\n")
    with pytest.raises(BotsimError, match="line 3: the speaker is 'Ann'"):
        read_logs([path])


def test_a_conversation_that_is_named_on_its_first_row_only_is_refused(tmp_path):
    path = tmp_path / "logs.csv"
    path.write_text("conversation,speaker,text\n1,bot,Size?\n,user,large\n")
    with pytest.raises(BotsimError, match="line 3: the conversation is empty"):
        read_logs([path])
