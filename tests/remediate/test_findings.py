import itertools
import json
import random
from pathlib import Path

import pytest
from attrs import evolve

from botsim_core import Accepted, BotDesign, Finding, Overlay, load_record
from botsim_core.analyze.findings import Findings
from botsim_core.design.index import Index


def lint(cause, element="", **more):
    words = {"severity": "warning", "where": "bot.json:7", "message": "m", "suggestion": "s"}
    return Finding(cause=cause, element=element, **words | more)


def found(index, episodes=(), linted=(), accepted=()):
    overlay = Overlay(accepted=tuple(Accepted(id=f.id, reason="known") for f in accepted))
    findings = Findings(Index(index.design, overlay), linted)
    for episode in episodes:
        findings.add(episode)
    return [finding for finding, _ in findings.result()]


def test_one_root_is_one_finding_with_its_shortest_episode_in_any_order(index, failed):
    episodes = [failed("loop", "node:order", lines=n) for n in (5, 2, 9)]
    episodes.append(failed("loop", "node:refund"))
    first = found(index, episodes)
    assert [(f.element, f.count, len(f.transcript)) for f in first] == [
        ("node:order", 3, 2),
        ("node:refund", 1, 1),
    ]
    random.Random(0).shuffle(episodes)
    assert found(index, episodes) == first


ON_THE_WAY = {"designed": True, "suspects": ("transition:to_order", "node:menu")}


@pytest.mark.parametrize(
    ("linted", "fault", "count"),
    [
        (lint("dead_end", "node:order"), {}, 1),
        (lint("dead_end", "node:refund"), {}, 2),
        (lint("unused_slot", "node:order"), {}, 2),
        (lint("dead_end", "node:order", subject="van"), {"said": "Van"}, 1),
        (lint("dead_end", "node:order", subject="van"), {"said": "bus"}, 2),
        (
            lint("dangling", "transition:to_order", explains=("dead_end",), subject="x"),
            ON_THE_WAY,
            1,
        ),
        # The bot left its design, so a flaw in the design is not the root.
        (
            lint("dangling", "transition:to_order", explains=("dead_end",)),
            ON_THE_WAY | {"designed": False},
            2,
        ),
        (lint("dead_end", "node:menu"), ON_THE_WAY, 2),
    ],
)
def test_lint_and_episodes_share_a_finding_only_if_they_share_a_root(
    index, failed, linted, fault, count
):
    findings = found(index, [failed("dead_end", "node:order", **fault)] * 2, [linted])
    assert len(findings) == count
    assert (findings[0].severity, findings[0].count, findings[0].episode) == ("error", 2, "flow-1")


def test_a_shared_phrase_explains_its_own_confusions_either_way_and_no_others(shop, probed):
    for intent in shop["intents"][:3]:
        intent["utterances"].append("do it")
    shared = lint("intent_confused", "intent:refund", subject="order", also=("intent:order",))
    episodes = [
        probed("refund", "order", "do it"),
        probed("order", "refund", "do it now", seed="do it"),
        probed("refund", "order", "money back"),
        probed("order", "order_cancel", "do it"),
    ]
    findings = found(Index(load_record(shop, BotDesign, "shop")), episodes, [shared])
    assert [(f.message == "m", f.count) for f in findings] == [(True, 2), (False, 1), (False, 1)]


def test_a_cycle_is_one_finding_wherever_it_is_entered(index, failed):
    episode = failed("loop", "node:order", **ON_THE_WAY)
    assert len(found(index, [episode], [lint("loop", "node:menu")])) == 1


def test_an_accepted_warning_hides_no_error_but_an_accepted_error_covers_its_warning(index, failed):
    linted, episodes = [lint("dead_end", "node:order")], [failed("dead_end", "node:order")]
    warning, error = found(index, (), linted), found(index, episodes, linted)
    assert found(index, episodes, linted, accepted=warning)[0].accepted is None
    assert found(index, (), linted, accepted=error)[0].accepted == "known"


def test_a_finding_with_no_element_keeps_its_id_when_its_line_moves(index):
    (before,) = found(index, (), [lint("idle", where="events.json:7, event 2")])
    moved = lint("idle", where="events.json:31, event 3")
    after = found(index, (), [evolve(moved, message="another"), moved], accepted=[before])
    assert [(f.message, f.accepted) for f in after] == [("another", None), ("m", "known")]


def test_accepting_one_finding_does_not_accept_its_twin(index):
    one = lint("idle", "node:order")
    after = found(index, (), [one, one, evolve(one, message="two")], found(index, (), [one]))
    assert [f.accepted for f in after] == [None, "known"]


def steps(*texts):
    """A dialog whose steps have only their positions for names."""
    ids = ["Pay", *(f"Pay/{n}" for n in range(2, len(texts) + 1))]
    nodes = [
        {
            "id": name,
            "dialog": "Pay",
            "actions": [{"texts": text}],
            "place": {"element": f"step {n}"},
        }
        for n, (name, text) in enumerate(zip(ids, texts, strict=True), 1)
    ]
    routes = [{"id": f"{name}/next", "source": name} for name in ids]
    data = {"name": "bot", "start": "Pay", "nodes": nodes, "transitions": routes}
    return Index(load_record(data, BotDesign, "bot"))


@pytest.mark.parametrize("element", ["node:{}", "transition:{}/next"])
def test_an_acceptance_follows_a_step_when_another_is_put_before_it(failed, element):
    def faults(*names):
        return [failed("silent", element.format(name)) for name in names]

    accepted = found(steps("Hello", "Paid"), faults("Pay", "Pay/2"))
    after = found(steps("New", "Hello", "Paid"), faults("Pay", "Pay/2", "Pay/3"), (), accepted)
    assert [f.element for f in after if f.accepted is None] == [element.format("Pay")]


@pytest.mark.parametrize(
    ("period", "words"),
    [(1, "Steady: it came back in 6 of 6"), (2, "Occasional: it came back in 3 of 6")],
)
def test_every_report_tells_what_the_repeats_showed(play, Shop, period, words):
    calls = itertools.count()

    class Moody(Shop):
        def hours(self):
            said = yield from super().hours()
            return said if next(calls) % period else []

    run = play(Moody(), "--set", "run.repeats=6")
    files = ("summary.md", "report.html", "junit.xml")
    for text in (run.out, *((run.folder / name).read_text() for name in files)):
        assert words in text


def test_an_accepted_finding_is_shown_apart_and_fails_no_gate(play, Mute, shop):
    gates = ("--set", "gates.min_passed=1")
    (error,) = play(Mute()).errors
    Path("botsim.overlay.toml").write_text(
        f'[[accepted]]\nid = "{error["id"]}"\nreason = "Due in May"\n'
        '[[accepted]]\nid = "0123456789"\nreason = "Long gone"\n'
    )
    shop["transitions"].reverse()
    run = play(Mute(), *gates)
    assert run.code == 0, run.out
    assert run.errors[0]["accepted"] == "Due in May"
    assert run.summary["unmatched"] == [{"id": "0123456789", "reason": "Long gone"}]
    assert "Due in May" not in json.dumps(run.summary["suggestions"])
    for text in (run.out, *((run.folder / n).read_text() for n in ("summary.md", "report.html"))):
        assert "Due in May" in text.partition("Accepted")[2]
        assert "Long gone" in text.partition("Accepted, but not found")[2]
    junit = (run.folder / "junit.xml").read_text()
    assert "Accepted: Due in May" in junit
    assert "<failure" not in junit

    class Worse(Mute):
        def shipped(self, number):
            return "Order {number} has shipped."

    states = {g["name"]: g["state"] for g in play(Worse(), *gates).summary["verdict"]["gates"]}
    assert states["errors"] == states["min_passed"] == "fails"
