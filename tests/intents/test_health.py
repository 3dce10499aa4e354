import json
from pathlib import Path

import numpy as np
import pytest

from botsim_core.api import limits
from botsim_core.intents.cross_validation import RIDGE, Examples, held_out


def kinds(health):
    return {reason["kind"] for reason in health["reasons"]}


def test_the_closed_form_gives_what_training_anew_gives():
    random = np.random.default_rng(0)
    vectors = np.abs(random.normal(size=(12, 30)))
    vectors /= np.linalg.norm(vectors, axis=1)[:, None]
    cosines, labels = (vectors @ vectors.T).astype("f4"), np.arange(12) % 3
    groups, trained = np.array([0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 9, 11]), np.arange(12) != 5
    held = held_out(cosines, Examples(np.arange(12), labels, groups, trained), 3)
    for row in range(12):
        kept = (groups != groups[row]) & trained
        known = cosines[np.ix_(kept, kept)] + RIDGE * np.eye(kept.sum())
        ridge = cosines[row, kept] @ np.linalg.solve(known, np.eye(3)[labels[kept]])
        for intent in range(3):
            own = vectors[kept & (labels == intent)]
            centre = own.sum(axis=0) / np.linalg.norm(own.sum(axis=0))
            near = max(centre @ vectors[row], *(own @ vectors[row]))
            assert held.nearness[row, intent] == pytest.approx(near, abs=1e-4)
            assert held.scores[row, intent] == pytest.approx(ridge[intent] + near / 4, abs=2e-3)


def test_a_sound_bot_has_low_estimates_and_no_reasons(desk):
    health = desk.health()
    assert health.keys() == desk.phrases.keys()
    for each in health.values():
        assert each["low"] < each["expected_error"] < min(each["high"], 0.15)
        assert (each["confused_with"], each["reasons"], each["phrases"]) == ([], [], 12)


@pytest.mark.parametrize(
    ("phrases", "kind"),
    [
        (["close my account", "I am leaving for good"], "few_phrases"),
        (
            [f"close my customer account {end}" for end in "now so ok pls then".split()],
            "alike_phrases",
        ),
    ],
)
def test_a_thin_intent_is_the_weakest_and_says_why(desk, phrases, kind):
    desk.phrases["close"] = phrases
    weakest = desk.study()["intent_health"][0]
    assert (weakest["intent"], kinds(weakest)) == ("close", {kind})
    assert weakest["expected_error"] > 0.4


def test_phrases_that_differ_only_in_a_value_are_one_wording(desk):
    cities = (
        "Oslo",
        "Rio de Janeiro",
        "San Francisco",
        "Kuala Lumpur",
        "Addis Ababa",
        "Buenos Aires",
    )
    spans = [[{"slot": "city", "start": 7, "end": 7 + len(city)}] for city in cities]
    desk.phrases["fly"] = [
        {"text": f"fly to {c}", "spans": s} for c, s in zip(cities, spans, strict=True)
    ]
    design = json.loads(Path(desk.save()).read_text())
    design["intents"][-1]["slots"] = {"city": "city"}
    design["entities"] = [{"id": "city", "system": "city"}]
    Path("design.json").write_text(json.dumps(design))
    weakest = json.loads(desk.botsim("intents", "design.json", "--json").out)["intent_health"][0]
    assert "Its 6 phrases have only 1 different wording" in weakest["reasons"][0]["text"]


def test_intents_overlap_only_where_they_compete(desk):
    desk.phrases["money_back"] = desk.said("refund", 12)
    health = desk.health()
    assert list(health)[:2] in (["refund", "money_back"], ["money_back", "refund"])
    assert health["refund"]["confused_with"] == ["money_back"]
    assert "overlap" in kinds(health["refund"])
    desk.inner = ["money_back"]
    apart = desk.health()
    assert apart["refund"]["expected_error"] < health["refund"]["expected_error"] / 2
    assert "money_back" not in apart["refund"]["confused_with"]


def test_a_phrase_in_the_wrong_place_is_named(desk):
    stray = "unlock the passcode"
    desk.phrases["delivery"].append(stray)
    [reason] = desk.health()["delivery"]["reasons"]
    assert reason == {
        "kind": "misplaced_phrase",
        "text": f'Its phrase "{stray}" looks more like a phrase of "password".',
    }


@pytest.mark.parametrize(
    "phrases",
    [
        {"one": ["hello"]},
        {"one": ["🙂"], "two": ["🙂", " "]},
        {"one": ["환불해 주세요", "돈을 돌려주세요"], "two": ["密码忘了", "重置密码"], "none": []},
    ],
)
def test_the_smallest_bots_get_an_estimate(desk, phrases):
    desk.phrases = phrases
    health = desk.study("--utterances", desk.sheet(["hello there", "?"]))["intent_health"]
    assert {each["intent"] for each in health} == {name for name in phrases if phrases[name]}
    assert all(0 <= each["low"] < each["expected_error"] < each["high"] <= 1 for each in health)


def test_a_large_bot_is_sampled_and_one_past_the_limit_is_told(desk, monkeypatch):
    monkeypatch.setattr(limits, "STUDIED_PHRASES", 20)
    assert [each["phrases"] for each in desk.health().values()] == [12] * 4
    monkeypatch.setattr(limits, "STUDIED_PHRASES", 3)
    assert (
        "no estimate was made, as the bot has more than 3"
        in desk.botsim("intents", "design.json").out
    )


def test_an_estimate_fails_a_run_only_through_its_gate(desk, botsim):
    desk.phrases["close"] = ["close my account"]
    result = botsim("run", desk.flowbot(), "--out", "run")
    assert result.code == 0
    assert 'estimates from the training phrases\n  "close": about 65%' in result.out
    summary = json.loads(Path("run/summary.json").read_text())
    assert summary["intent_health"][0].keys() >= {"intent", "expected_error", "confused_with"}
    assert [finding["cause"] for finding in summary["findings"]] == ["few_phrases"]
    failed = botsim("report", "run", "--check", "--set", "gates.max_expected_error=0.5")
    assert failed.code == 1
    assert 'estimates that more of the requests for "close"' in failed.out
    assert botsim("report", "run", "--check", "--set", "gates.max_expected_error=0.7").code == 0
    assert botsim("intents", "bot.json", "--set", "gates.max_expected_error=0.5").code == 1
    Path("run/intents.json").unlink()
    assert botsim("report", "run", "--check", "--set", "gates.max_expected_error=0.7").code == 3
