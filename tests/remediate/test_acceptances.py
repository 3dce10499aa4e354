"""An acceptance covers what was seen, under any seed, and no more."""

import json
import tomllib
from pathlib import Path

import pytest
from attrs import evolve

from botsim_core import Accepted, Expr, Finding, Line, Overlay, Transition
from botsim_core.analyze.findings import Findings
from botsim_core.design.index import Index

OVERLAY = Path("botsim.overlay.toml")


@pytest.fixture
def accept(botsim):
    def run(played, reason="Known."):
        assert played.code == 1
        assert botsim("accept", played.folder, "--all", "--reason", reason).code == 0
        assert not still_open(played)

    return run


def still_open(played):
    return [finding for finding in played.errors if not finding["accepted"]]


def test_more_refused_values_are_a_finding_that_is_accepted_in_turn(play, botsim, accept, Picky):
    accept(play(Picky("late")))
    for flags in (("--seed", 5), ("--episodes", 90)):
        assert not still_open(play(Picky("late"), *flags))
    worse = play(Picky("late", "unwanted"))
    new, old = worse.errors
    assert (new["id"], new["symptoms"]) == (old["id"] + "-2", ["value: unwanted"])
    assert '"late"' not in new["message"]
    assert {"speaker": "user", "text": "unwanted", "buttons": []} in new["transcript"]
    assert new["id"] in (worse.folder / "junit.xml").read_text().partition("<failure")[2]
    assert "user: unwanted" in botsim("replay", worse.folder, new["id"]).out
    accept(worse, "That too.")
    assert {f["id"]: f["accepted"] for f in worse.errors} == {
        old["id"]: "Known.",
        new["id"]: "That too.",
    }
    stored = tomllib.loads(OVERLAY.read_text())
    assert stored["format"] == 2
    assert [item["covers"] for item in stored["accepted"]] == [["value: late"], ["value: unwanted"]]
    assert [item["id"] for item in play(Picky("unwanted")).summary["unmatched"]] == [old["id"]]


def test_an_acceptance_with_no_symptoms_holds_until_it_is_narrowed(play, botsim, Picky):
    (error,) = play(Picky("late")).errors
    OVERLAY.write_text(f'# Ours.\n[[accepted]]\nid = "{error["id"]}"\nreason = "Old." # Ask Al.\n')
    played = play(Picky("late"))
    assert not still_open(played)
    assert "Accepted with no limit" in played.out
    assert "The failed conversations show only errors that you accepted" in played.out
    assert "Narrowed" in botsim("accept", played.folder, "--all", "--reason", "New.").out
    assert 'reason = "Old." # Ask Al.' in OVERLAY.read_text()
    assert len(still_open(play(Picky("late", "unwanted")))) == 1


def test_a_silence_that_another_route_comes_to_is_new(play, accept, shop, Mute):
    class Muter(Mute):
        def order_cancel(self):
            yield from self.number()
            return []

    shop["nodes"].append({"id": "void", "final": True})
    shop["transitions"][3] |= {"actions": [], "target": "void"}
    accept(play(Mute()))
    shop["intents"].reverse()
    assert not still_open(play(Mute(), "--seed", 3))
    shop["transitions"][6] |= {"actions": [], "target": "void", "move": "goto"}
    [new] = still_open(play(Muter()))
    assert (new["element"], new["symptoms"]) == ("node:void", ["route: order_cancel_done"])


def test_another_value_without_a_route_is_new(index, failed):
    def symptoms(*routed):
        tests = [Expr("eq", Expr("slot", "reason"), value) for value in routed]
        routes = [Transition(id=str(t), source="refund", condition=t, move="end") for t in tests]
        design = evolve(index.design, transitions=tuple(routes))
        return shown(Index(design), failed("silent", "node:refund", designed=True))[0].symptoms

    assert symptoms("damaged", "late") == ("no route: reason = unwanted",)
    assert symptoms("damaged") == ("no route: reason = late", "no route: reason = unwanted")


def test_a_lint_finding_that_has_grown_is_open_again(botsim, shop):
    def lint():
        Path("design.json").write_text(json.dumps(shop))
        findings = json.loads(botsim("lint", "design.json", "--json").out)["findings"]
        return next(f for f in findings if f["cause"] == "intent_confused")

    def share(*phrases):
        for intent in shop["intents"][:2]:
            intent["utterances"] += phrases

    share(*(f"do it {n}" for n in range(7)))
    first = lint()
    covers = json.dumps(first["symptoms"])
    OVERLAY.write_text(f'[[accepted]]\nid = "{first["id"]}"\nreason = "r"\ncovers = {covers}\n')
    shop["intents"][0]["utterances"].insert(0, "my order is late")
    assert lint()["accepted"] == "r"
    share("just do it")
    grown = lint()
    assert (grown["id"], grown["accepted"]) == (first["id"] + "-2", None)
    assert grown["message"].endswith("Not accepted so far: phrase: just do it.")


def shown(index, *episodes, after=(), linted=()):
    """Return the open findings of `episodes`, once the findings `after` were accepted."""
    accepted = tuple(Accepted(id=f.id, reason="known", covers=f.symptoms) for f in after)
    findings = Findings(Index(index.design, Overlay(accepted=accepted)), linted)
    for episode in episodes:
        findings.add(episode)
    return [finding for finding, _ in findings.result() if finding.accepted is None]


def test_a_lint_finding_at_more_places_is_new(index):
    words = {"where": "w", "message": "m", "suggestion": "s", "element": "node:order"}
    two = Finding(cause="idle", severity="error", also=("node:refund",), **words)
    known = shown(index, linted=[two])
    assert not shown(index, after=known, linted=[evolve(two, also=())])
    assert shown(index, after=known, linted=[evolve(two, also=("node:menu",))])


@pytest.mark.parametrize("cause", ["wrong_message", "wrong_route", "crash", "webhook_failed"])
def test_other_words_are_new_and_other_values_are_not(index, failed, cause):
    def episode(reply, *answers):
        lines = [Line(speaker="user", text=text) for text in answers]
        broken = failed(cause, "node:order", observed=reply, line=len(lines) - 1)
        return evolve(broken, transcript=(*lines, Line(speaker="bot", text=reply)))

    text = "{}, order {} is lost since {}, as it was {}. See ticket {}."
    first = episode(text.format("Ann Lee", "A12345", "2027-03-05", "late", "4f2a"), "Ann Lee")
    same = episode(text.format("Bo Day", "A99", "June 3, 2027", "damaged", 7), "it is Bo Day")
    other = episode("Ann Lee, go away.", "Ann Lee")
    known = shown(index, first)
    assert not shown(index, same, after=known)
    [new] = shown(index, first, other, after=known)
    assert (new.count, new.transcript) == (1, other.transcript)


def test_what_a_crash_said_does_not_reach_the_overlay(index, failed):
    [finding] = shown(index, failed("leak", "node:order", observed="password=hunter"))
    assert "hunter" not in str(finding.symptoms)


def test_a_second_fault_in_an_accepted_conversation_is_new(index, failed):
    first, second = (failed("entity_missed", "entity:reason", value=v) for v in ("late", "damaged"))
    both = evolve(first, faults=first.faults + second.faults)
    [new] = shown(index, both, after=shown(index, first))
    assert new.symptoms == ("value: damaged",)


def test_more_missed_phrases_are_new_unless_all_were_missed(index, probed):
    missed = [probed("refund", "", text) for text in ("repay me", "money back", "cash", "undo")]
    understood = evolve(probed("refund", "refund"), covered=("intent:refund",))
    known = shown(index, understood, *missed[:3])
    assert [f.symptoms for f in shown(index, understood, *missed, after=known)] == [
        ("phrase: undo",)
    ]
    assert not shown(index, *missed[:3], after=known)
    assert not shown(index, missed[3], after=shown(index, *missed[:3]))


def test_generated_values_are_alike_until_all_of_them_fail(index, failed):
    def refusal(value):
        return evolve(failed("entity_missed", "entity:number", value=value), entities=("number",))

    taken = evolve(refusal(""), outcome="passed", cause=None, faults=())
    known, others = shown(index, taken, refusal("A00000")), [refusal(f"A0000{n}") for n in "123"]
    assert not shown(index, taken, *others, after=known)
    assert shown(index, *others, after=known)


def test_a_missed_phrase_stays_accepted_where_a_short_run_blames_its_route(index, failed):
    details = {"said": "refund this", "suspects": ("transition:to_refund",)}
    missed = failed("intent_missed", "intent:refund", **details)
    taken = evolve(missed, outcome="passed", faults=(), covered=("transition:to_refund",))
    assert shown(index, missed)[0].element == "transition:to_refund"
    assert not shown(index, missed, after=shown(index, missed, taken))


@pytest.mark.parametrize(
    ("reasons", "error", "code"),
    [("late", KeyError, 0), ("late unwanted", KeyError, 1), ("late", ZeroDivisionError, 1)],
)
def test_an_accepted_crash_covers_its_answer_and_its_error(
    botsim, play, Shop, reasons, error, code
):
    def crashing(reasons, error):
        class Bot(Shop):
            def refund(self):
                reply = yield from super().refund()
                if any(reason in reply[0] for reason in reasons.split()):
                    raise error
                return reply

        return Bot()

    botsim("accept", play(crashing("late", KeyError)).folder, "--all", "--reason", "Known.")
    assert play(crashing(reasons, error), "--seed", 4).code == code


def test_accepting_again_restores_an_overlay_that_was_deleted(botsim, play, Mute):
    run = play(Mute())
    for _ in range(2):
        Path("botsim.overlay.toml").unlink(missing_ok=True)
        assert botsim("accept", run.folder, "--all", "--reason", "Known.").code == 0
    assert play(Mute()).code == 0
