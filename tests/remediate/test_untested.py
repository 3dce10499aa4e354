"""Passed means tested: what was reached must have been judged, and enough must be reached."""

import json
import tomllib
from itertools import pairwise
from pathlib import Path

import orders
import pytest

from botsim_core import TransportError


def spoiling(change):
    """Return the bot `orders`, with the last reply of its task 7 changed."""

    def bot(session, text):
        [reply] = orders.reply(session, text)
        return change(reply) if reply.startswith("We will") and "item 7 " in reply else [reply]

    return bot


def drop(reply):
    raise TransportError("the connection broke")


def untested(run):
    return [gap["element"] for gap in run.summary["coverage"]["untested"]]


def pasted(run):
    return tomllib.loads(run.summary["verdict"]["next_input"]["lines"])


@pytest.mark.parametrize(
    "change",
    [lambda reply: [reply.replace("will", "will not")], lambda r: [r, "Do you like jazz?"], drop],
)
def test_one_task_of_twenty_that_was_never_judged_is_untested(play, change):
    run = play(spoiling(change), "--set", "goals.values_per_question=2", design=orders.design(20))
    assert (run.code, run.errors) == (3, [])
    assert run.summary["episodes"]["passed"] > 0.9 * run.summary["episodes"]["total"]
    assert "transition:item7_done" in untested(run)
    assert all("item7" in element for element in untested(run))
    assert "transition:item7_done" not in run.summary["coverage"]["visits"]


@pytest.mark.parametrize("turn", range(8))
def test_one_dropped_connection_on_a_part_that_others_passed_fails_nothing(play, turn):
    calls = iter(range(10_000))

    def bot(session, text):
        return drop(text) if next(calls) == 20 + turn else orders.reply(session, text)

    run = play(bot, "--concurrency", 1, design=orders.design(2))
    assert (run.code, run.summary["episodes"]["error"]) == (0, 1)


def test_a_denial_is_not_made_good_by_other_conversations(play, Shop):
    class Bot(Shop):
        def refund(self):
            [reply] = yield from super().refund()
            return [reply.replace("You get", "You never get") if "late" in reply else reply]

    run = play(Bot(), "--set", "gates.min_conclusive=0.5")
    assert (run.code, untested(run)) == (3, ["transition:refund_done"])
    assert not run.summary["verdict"]["next_input"]["lines"]


@pytest.mark.parametrize(
    "ending",
    [
        lambda n: [f"We have sent {n} on its way."],
        lambda n: [f"Order {n} has shipped.", "Cheers, mate"],
    ],
)
def test_the_lines_to_paste_settle_an_unknown_message(play, Shop, ending):
    class Bot(Shop):
        def order(self):
            number = yield from self.number()
            yield from self.email()
            return ending(number)

    run = play(Bot())
    lines = run.summary["verdict"]["next_input"]["lines"]
    assert (run.code, lines in run.out) == (3, True)
    Path("botsim.overlay.toml").write_text(lines)
    assert play(Bot()).code == 0


def test_the_slot_that_opens_the_most_is_named(play, Picky, shop):
    shop["entities"][0], shop["entities"][2] = {"id": "number"}, {"id": "reason"}
    run = play(Picky("late", "unwanted"))
    assert (run.code, list(pasted(run)["values"])) == (3, ["number"])
    Path("botsim.overlay.toml").write_text('[values]\nnumber = ["A12345"]')
    assert list(pasted(play(Picky("late", "unwanted")))["values"]) == ["reason"]


def test_a_webhook_that_knows_no_made_up_value_leaves_most_untested(play):
    lookup = {"call": "lookup", "sets": ["known"]}
    steps = [f"step{n}" for n in range(6)]
    design = {
        "name": "Bank",
        "start": "menu",
        "intents": [{"id": "balance", "utterances": ["my balance"]}],
        "entities": [{"id": "digits", "system": "digits"}],
        "nodes": [
            {"id": "menu"},
            {
                "id": "ask",
                "questions": [
                    {
                        "id": "q",
                        "slot": "account",
                        "entity": "digits",
                        "prompt": [{"texts": "Account?"}],
                    }
                ],
            },
            {"id": "check", "actions": [lookup]},
            *({"id": step} for step in steps),
        ],
        "transitions": [
            {"id": "start", "source": "menu", "intent": "balance", "target": "ask"},
            {"id": "asked", "source": "ask", "condition": ["answered"], "target": "check"},
            {"id": "known", "source": "check", "condition": ["slot", "known"], "target": "step0"},
            {"id": "unknown", "source": "check", "move": "end", "actions": [{"texts": "Unknown."}]},
            *({"id": f"to_{b}", "source": a, "target": b} for a, b in pairwise(steps)),
            {"id": "done", "source": steps[-1], "move": "end", "actions": [{"texts": "Rich."}]},
        ],
    }

    def bot(session, text):
        if not any(map(str.isdigit, text)):
            return ["Account?"]
        return ["Rich." if "4711" in text else "Unknown."]

    run = play(bot, design=design)
    assert (run.code, list(pasted(run)["values"])) == (3, ["account"])
    assert "Only 3 of the 10 transitions that can be reached" in run.out
    Path("botsim.overlay.toml").write_text('[values]\naccount = ["4711"]')
    assert play(bot, design=design).code == 0


@pytest.mark.parametrize("lost", [3, 4])
def test_an_export_that_lost_its_phrases_does_not_pass(play, Shop, shop, lost):
    for intent in shop["intents"][:lost]:
        intent["utterances"] = []
    run = play(Shop())
    assert run.code == 3
    assert "Export the bot again with training phrases" in run.out


def test_handlers_that_no_user_can_set_off_are_not_held_against_a_bot(play, Shop, shop):
    events = ["no_input", *(f"custom.{n}" for n in range(12))]
    shop["transitions"] += [
        {"id": event, "source": "menu", "event": event, "actions": [{"texts": "Hello?"}]}
        for event in events
    ]
    run = play(Shop())
    assert (run.code, run.summary["verdict"]["reasons"]) == (0, [])
    assert "8/21 transitions (8 can be reached)" in run.out


def test_the_verdict_line_says_what_was_not_tested(play, Shop, shop):
    shop["intents"].append({"id": "jobs", "utterances": ["are you hiring"]})
    shop["warnings"] = [{"message": "The carousel is not read."}]
    Path("said.csv").write_text("intent,text\njobs,any vacancies\nhours,when do you open\n")
    run = play(Shop(), "--episodes", 12, "--utterances", "said.csv")
    [line] = [line for line in run.out.splitlines() if line.startswith("Passed.")]
    assert f"{run.summary['left_out']} conversations that --episodes left out" in line
    assert "1 row of --utterances" in line
    assert "1 part of the export that BotSIM cannot read" in line
    for name in ("summary.md", "report.html"):
        assert "The carousel is not read." in (run.folder / name).read_text()
    assert "The carousel is not read." in run.out
    assert "any vacancies" in json.dumps(run.summary["unplayed_utterances"])


def test_a_run_too_short_to_cover_half_does_not_pass(play, Shop):
    run = play(Shop(), "--episodes", 1)
    assert run.code == 3
    assert "Run without --episodes" in run.out
    assert play(Shop(), "--episodes", 1, "--set", "gates.min_reachable_coverage=0").code == 0
