"""`botsim mutate`, on a bot that is small enough to know every mutant's fate."""

import json

import pytest
from attrs import evolve

from botsim_flowbot.parser import FlowParser


@pytest.fixture
def bot(write_bot):
    route = {"slot": "age", "test": "at_least", "value": 18, "to": "adult"}
    ask = {"type": "request", "slot": "age", "prompt": "How old?", "routes": [route]}
    return write_bot(
        slots=[{"name": "age", "entity": "sys.integer"}],
        enter=[
            {"name": "ask", **ask, "next": "child"},
            {"name": "adult", "type": "inform", "message": "Come in at {age}.", "next": "done"},
            {"name": "child", "type": "inform", "message": "Come back later.", "next": "done"},
            {"name": "lost", "type": "inform", "message": "Nobody hears this.", "next": "done"},
            {"name": "done", "type": "end"},
        ],
    )


def only(monkeypatch, operator, change):
    """Let the parser offer one mutant: the first of an operator, with `change` applied."""
    real = FlowParser.mutants

    def mutants(self, source):
        return [change(next(m for m in real(self, source) if m.operator == operator))]

    monkeypatch.setattr(FlowParser, "mutants", mutants)


def test_faults_are_killed_where_they_are_and_unreached_ones_stand_apart(botsim, bot):
    before = bot.read_bytes()
    report = json.loads(botsim("mutate", bot, "--json").out)
    assert bot.read_bytes() == before
    assert len(report["mutants"]) == report["possible"]
    assert len(report["operators"]) >= 12
    assert report["operators"]["boundary_moved"] == {
        "killed": 2,
        "total": 2,
        "named": 2,
        "errors": 2,
        "warnings": 0,
        "score": 1,
    }
    unreached = [mutant for mutant in report["mutants"] if not mutant["reached"]]
    assert {(m["fate"], "block lost" in m["description"]) for m in unreached} == {
        ("survived", True)
    }
    scores = report["scores"]
    assert scores["all"]["total"] == scores["reached"]["total"] + len(unreached)
    assert report["score"] == scores["all"]["killed"] / scores["all"]["total"] < 1


def test_a_seed_draws_the_same_sample(botsim, bot):
    def drawn(seed):
        report = json.loads(botsim("mutate", bot, "--mutants", 4, "--seed", seed, "--json").out)
        return [mutant["description"] for mutant in report["mutants"]]

    assert len(first := drawn(1)) == 4
    assert first == drawn(1) != drawn(2)


def test_an_episode_that_failed_before_kills_nothing(botsim, bot, monkeypatch):
    bot.write_text(bot.read_text().replace("Come in at {age}.", "Come in, {name}."))
    only(monkeypatch, "message_replaced", lambda mutant: evolve(mutant, plant=lambda _: None))
    out = botsim("mutate", bot).out
    assert "Missed in parts that a conversation reaches:\n  message_replaced" in out
    assert "0 of    1 caught" in out


def break_file(path):
    path.write_text("{")


@pytest.mark.parametrize(
    ("changes", "fate", "total"),
    [
        ({"equivalent": "a reason", "plant": lambda _: None}, "equivalent", 0),
        ({"equivalent": "a false claim"}, "killed", 1),
        ({"plant": break_file}, "refused", 0),
        ({"phrases": True}, "killed", 0),
    ],
)
def test_what_counts_towards_the_score(botsim, bot, monkeypatch, changes, fate, total):
    only(monkeypatch, "message_replaced", lambda mutant: evolve(mutant, **changes))
    report = json.loads(botsim("mutate", bot, "--json").out)
    assert (report["mutants"][0]["fate"], report["scores"]["all"]["total"]) == (fate, total)
    assert bool(report["mutants"][0]["reason"]) == (fate != "killed")


def test_a_kill_at_another_place_is_not_named_rightly(botsim, bot, monkeypatch):
    only(monkeypatch, "message_replaced", lambda m: evolve(m, elements=("node:enter/child",)))
    scores = json.loads(botsim("mutate", bot, "--json").out)["scores"]
    assert (scores["all"]["killed"], scores["all"]["named"]) == (1, 0)


def test_a_client_that_runs_no_export_is_refused(botsim, bot):
    result = botsim("mutate", bot, "--set", "client.url=http://127.0.0.1:9")
    assert result.code == 2
    assert "the client 'http' runs none" in result.err


def test_a_slot_that_the_wrong_branch_clears_does_not_hide_the_route(botsim, write_bot):
    route = {"slot": "stock", "test": "at_least", "value": 1, "to": "offer"}
    count = {"type": "compute", "set": [{"slot": "stock", "value": 1}], "routes": [route]}
    blocks = [
        {"name": "count", **count, "next": "none"},
        {"name": "offer", "type": "request", "slot": "sure", "prompt": "Buy?", "next": "done"},
        {"name": "none", "type": "inform", "message": "Sold out.", "next": "done"},
        {"name": "done", "type": "end"},
    ]
    bot = write_bot(
        slots=["stock", {"name": "sure", "entity": "sys.boolean"}],
        enter={"keep_slots": False, "blocks": blocks},
    )
    mutants = json.loads(botsim("mutate", bot, "--json").out)["mutants"]
    (flipped,) = (mutant for mutant in mutants if mutant["operator"] == "boundary_flipped")
    assert (flipped["cause"], flipped["right_place"]) == ("wrong_route", True)


def alone(botsim, bot):
    report = json.loads(botsim("mutate", bot, "--alone", "--json").out)
    [mutant] = report["mutants"]
    return mutant["fate"], mutant["cause"], report["scores"]["all"]


def test_a_mutant_that_is_sound_in_itself_survives_alone(botsim, bot, monkeypatch):
    only(monkeypatch, "boundary_moved", lambda mutant: mutant)
    fate, _, score = alone(botsim, bot)
    assert (fate, score["killed"], score["total"]) == ("survived", 0, 1)
    assert "0 of    1 found" in botsim("mutate", bot, "--alone").out


def test_errors_and_warnings_are_counted_apart(botsim, bot, monkeypatch):
    def planting(old, new):
        def plant(path):
            path.write_text(path.read_text().replace(old, new))

        return lambda mutant: evolve(mutant, plant=plant, elements=("node:enter/adult",))

    with monkeypatch.context() as patch:
        only(patch, "message_replaced", planting("{age}.", "{agge}."))
        fate, cause, score = alone(botsim, bot)
    assert (fate, cause, score["errors"]) == ("killed", "unfilled_placeholder", 1)
    only(monkeypatch, "message_replaced", planting("Come in at", "Please recieve a ticket at"))
    fate, cause, score = alone(botsim, bot)
    assert (fate, cause, score["errors"], score["warnings"]) == ("killed", "spelling", 0, 1)


def test_a_finding_elsewhere_or_an_old_one_finds_no_mutant(botsim, bot, monkeypatch):
    with monkeypatch.context() as patch:
        only(patch, "placeholder_misspelt", lambda m: evolve(m, elements=("node:enter/child",)))
        assert alone(botsim, bot)[0] == "survived"
    bot.write_text(bot.read_text().replace("{age}.", "{agge}."))
    unchanged = {"plant": lambda _: None, "elements": ("node:enter/adult",)}
    only(monkeypatch, "message_replaced", lambda mutant: evolve(mutant, **unchanged))
    assert alone(botsim, bot)[0] == "survived"
