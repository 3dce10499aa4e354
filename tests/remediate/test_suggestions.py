import csv
import re
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from botsim_core import ENGLISH, BotDesign, Finding, Fixes, Seed, load_record
from botsim_core.analyze.findings import Findings
from botsim_core.analyze.suggestions import fixes_of, for_findings, suggest
from botsim_core.analyze.value_fixes import pattern_for
from botsim_core.design.index import Index
from botsim_core.generate.rule_paraphraser import RuleParaphraser
from botsim_core.report.summary_text import reach_of


@pytest.fixture
def suggested(shop):
    def result(*episodes):
        index = Index(load_record(shop, BotDesign, "shop"))
        findings = Findings(index, ())
        for episode in episodes:
            findings.add(episode)
        found = [finding for finding, _ in findings.result()]
        return for_findings(suggest(index, findings.observed()), found, {})

    return result


def test_missed_phrases_are_added_and_ranked_by_episodes(suggested, probed):
    fixes = suggested(
        probed("hours", "", "still there?"),
        probed("refund", "", "money back"),
        probed("refund", "hours", "repay me"),
    )
    assert [(s.kind, s.episodes) for s in fixes] == [("add_phrases", 2), ("add_phrases", 1)]
    phrases = {intent: set(texts) for intent, texts in fixes_of(fixes).phrases.items()}
    assert phrases == {"refund": {"money back", "repay me"}, "hours": {"still there?"}}


def test_an_estimate_makes_no_finding_and_still_makes_a_suggestion(index, probed):
    episode = probed("refund", "", "money back")
    fault = evolve(episode.faults[0], severity="warning", analytics_only=True)
    episode = evolve(episode, outcome="warned", faults=(fault,))
    words = {"where": "w", "message": "m", "suggestion": "s", "element": "intent:refund"}
    findings = Findings(index, [Finding(cause="intent_missed", severity="warning", **words)])
    findings.add(episode)
    assert [(f.message, f.episode, seen) for f, seen in findings.result()] == [("m", None, None)]
    assert findings.id_of(findings.root(fault, episode)) == ""
    assert fixes_of(suggest(index, findings.observed())).phrases == {"refund": ("money back",)}


@pytest.mark.parametrize("seed", ["Alexa", "I want a refund for my order", "환불해주세요"])
def test_a_mechanical_change_is_never_a_phrase_to_add(suggested, probed, seed):
    [texts] = RuleParaphraser(0, ENGLISH).paraphrase([Seed(intent="refund", text=seed)], 10)
    texts.append("give me my money back")
    fixes = suggested(*(probed("refund", "", t, source="generated", seed=seed) for t in texts))
    assert [phrase for fix in fixes for phrase in fix.phrases] == ["give me my money back"]
    assert sum(fix.episodes for fix in fixes) == len(texts)


def test_a_value_that_was_misspelt_on_purpose_is_not_suggested(suggested, failed):
    typo = {"said": "DMAAGED!!", "value": "damaged", "doubt": "unpromised", "severity": "warning"}
    assert fixes_of(suggested(failed("entity_missed", "entity:reason", **typo))) == Fixes()


def test_nothing_comes_from_the_eval_split(suggested, probed):
    held_out = probed("refund", "", "secret words", split="eval")
    (fix,) = suggested(held_out)
    assert "secret" not in repr(fix)
    (fix,) = suggested(held_out, probed("refund", "", "money back"))
    assert (fix.phrases, fix.episodes) == (("money back",), 2)


def test_the_fixes_of_one_finding_tell_their_share_of_it(suggested, probed):
    fixes = suggested(
        probed("refund", "", "secret words", split="eval"),
        probed("refund", "", "money back"),
        probed("refund", "", "REFUND THIS!"),
    )
    assert [reach_of(fix) for fix in fixes] == ["1 of 3 conversations"] * 2


def test_every_open_finding_has_its_fix_with_its_number_and_errors_come_first(
    botsim, play, Mute, shop
):
    shop["nodes"].append({"id": "lost", "final": True, "actions": [{"texts": "Nobody reads it."}]})
    shop["intents"].append({"id": "gift", "utterances": ["wrap it"]})
    shop["transitions"].append({"id": "gift", "source": "menu", "intent": "gift", "target": "gone"})
    played = play(Mute())
    findings, fixes = played.summary["findings"], played.summary["suggestions"]
    assert {(f["severity"], bool(f["episode"])) for f in findings} >= {
        ("error", True),
        ("error", False),
        ("warning", False),
    }
    assert [(s["findings"], s["severity"], s["episodes"]) for s in fixes if s["findings"]] == [
        ([f["id"]], f["severity"], f["count"] if f["episode"] else 0) for f in findings
    ]
    linted = next(f for f in findings if f["cause"] == "dangling_reference")
    assert linted["suggestion"] in botsim("remediate", played.folder, "--out", "fixes").out
    with Path("fixes/suggestions.csv").open(encoding="utf-8-sig") as sheet:
        rows = {row["findings"]: row for row in csv.DictReader(sheet)}
    assert (rows[linted["id"]]["severity"], rows[linted["id"]]["problem"]) == (
        "error",
        linted["message"],
    )
    botsim("accept", played.folder, linted["id"], "--reason", "known")
    assert linted["suggestion"] not in {fix["text"] for fix in played.summary["suggestions"]}


def test_a_phrase_that_the_export_has_is_not_added_again(suggested, probed):
    (fix,) = suggested(probed("refund", "", "refund this", source="design", split=None))
    assert fix.kind == "deploy"
    (fix,) = suggested(probed("refund", "", "REFUND THIS!"))
    assert "letter case" in fix.text


def test_a_misplaced_phrase_is_moved_with_the_reason(suggested, probed, shop):
    shop["intents"][2]["utterances"].append("where is my order now")
    (fix,) = suggested(
        probed("order", "refund", "where is my order now then"),
        probed("order", "refund", "and where is my order now"),
    )
    assert (fix.kind, fix.element, fix.target) == ("move_phrase", "intent:refund", "order")
    assert (fix.phrases, fix.episodes) == (("where is my order now",), 2)
    assert 'more like "where is my order"' in fix.text


def test_a_phrase_of_two_intents_stays_where_it_fits(suggested, probed, shop):
    for intent in shop["intents"][1:3]:
        intent["utterances"].append("cancel it")
    (fix,) = suggested(probed("order_cancel", "refund", "cancel it", source="design", split=None))
    assert fix.text.startswith('Remove "cancel it" from the intent "refund"')


def test_a_refused_wording_joins_the_value_that_it_is_like(suggested, failed):
    texts = ("too late", "wrong size", "damaged")
    fixes = suggested(*(failed("entity_missed", "entity:reason", value=text) for text in texts))
    synonyms = {"late": ("too late",), "wrong size": ("wrong size",)}
    assert fixes_of(fixes).synonyms == {"reason": synonyms}
    assert [s.phrases for s in fixes if s.kind == "deploy"] == [("damaged",)]


def test_a_wider_pattern_accepts_old_and_new_and_little_else(suggested, failed):
    (fix,) = suggested(
        *(failed("entity_missed", "entity:number", value=v) for v in ("B-123", "C-4567"))
    )
    accepts = re.compile(fix.target).fullmatch
    assert all(map(accepts, ("A12345", "B-123", "C-4567")))
    assert not any(map(accepts, ("hello", "12345", "B-1")))


@given(st.lists(st.text(min_size=1, max_size=8), min_size=1, max_size=4))
def test_a_pattern_accepts_the_values_that_it_was_made_from(values):
    assert all(re.fullmatch(pattern_for(values), value) for value in values)


def test_a_missing_route_is_named_by_the_answer_that_has_none(suggested, failed, shop):
    route = shop["transitions"][-1]
    route |= {"condition": ["eq", ["slot", "reason"], "late"], "move": "goto", "target": "menu"}
    (fix,) = suggested(failed("dead_end", "node:refund", said="it is damaged"))
    assert fix.kind == "add_route"
    assert 'for `reason = "damaged"`' in fix.text


def test_a_misspelt_placeholder_gets_the_nearest_slot(suggested, failed):
    (fix,) = suggested(failed("unfilled_placeholder", "transition:order_done", subject="numbr"))
    assert 'means the slot "number"' in fix.text
