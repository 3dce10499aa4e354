import random

import pytest
from attrs import evolve
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from botsim_core.analyze.metrics import MetricsCollector
from botsim_core.analyze.rates import f1, holm, paired_p, rate, unpaired_p

INTENTS = ["hours", "order", "order_cancel", "refund"]


def measured(index, episodes, stand_in=False):
    meter = MetricsCollector(index, stand_in=stand_in)
    for episode in episodes:
        meter.add(episode)
    return meter.result()


@pytest.mark.parametrize(("count", "total"), [(0, 5), (5, 5), (1, 3), (81, 263), (1, 100_000)])
def test_intervals_are_scipys(count, total):
    expected = stats.binomtest(count, total).proportion_ci(method="wilson")
    found = rate(count, total)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_a_rate_of_nothing_has_no_value():
    assert (rate(0, 0).value, rate(0, 0).low, rate(0, 0).high) == (None, 0, 1)


def test_the_interval_of_f1_holds_the_truth_19_times_in_20():
    draw, truth = random.Random(0), 2 * 0.7 / (2 * 0.7 + 0.3)
    samples = [sum(draw.random() < 0.7 for _ in range(40)) for _ in range(2000)]
    held = [f1(hits, 40 - hits).low <= truth <= f1(hits, 40 - hits).high for hits in samples]
    assert 0.93 < sum(held) / len(held) < 0.97


def test_p_values_are_scipys():
    table = stats.chi2_contingency([[30, 70], [45, 75]])
    assert unpaired_p(rate(30, 100), rate(45, 120)) == pytest.approx(table.pvalue)
    assert paired_p(25, 10) == pytest.approx(stats.binomtest(10, 35).pvalue, abs=0.002)
    assert paired_p(0, 0) == unpaired_p(rate(0, 9), rate(0, 4)) == 1
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize("seed", range(3))
def test_precision_recall_and_f1_are_scikit_learns(index, probed, seed):
    draw = random.Random(seed)
    meant = draw.choices(INTENTS, k=200)
    taken = [draw.choice([name, name, "", *INTENTS]) for name in meant]
    section = measured(index, map(probed, meant, taken)).dev
    scores = precision_recall_fscore_support(meant, taken, labels=INTENTS)[:3]
    expected = dict(zip(INTENTS, zip(*scores, strict=True), strict=True))
    expected[""] = precision_recall_fscore_support(meant, taken, labels=INTENTS, average="micro")[
        :3
    ]
    for name, figures in {**section.intents, "": section.overall}.items():
        found = figures.precision.value, figures.recall.value, figures.f1.value
        assert found == pytest.approx(expected[name], abs=1e-4)


def test_dev_and_eval_are_apart(index, probed):
    episodes = [
        probed("order", "refund"),
        probed("order", ""),
        probed("order", "order", split="eval"),
    ]
    metrics = measured(index, episodes)
    assert metrics.dev.confusion == {"order": {"": 1, "refund": 1}}
    assert metrics.eval.confusion == {"order": {"order": 1}}
    assert [s.overall.intent_errors.value for s in (metrics.dev, metrics.eval)] == [1, 0]
    assert metrics.all.overall.episodes["total"] == 3


def test_rates_are_of_conclusive_episodes_and_totals_of_all(index, probed, failed):
    lost = evolve(failed("loop", "node:order"), outcome="error", cause="transport", faults=())
    episodes = [
        evolve(probed("order", "order"), turns=2, seconds=0.2, entities=("number",)),
        evolve(probed("order", ""), seconds=0.4),
        evolve(failed("entity_missed", "entity:number"), entities=("number",)),
        failed("entity_wrong", "question:refund/reason"),
        failed("loop", "node:order"),
        evolve(lost, turns=3, seconds=30),
    ]
    metrics = measured(index, episodes)
    f = metrics.all.overall
    rates = f.passed, f.completed, f.intent_errors, f.entity_errors, f.other_errors
    assert [(r.count, r.total) for r in rates] == [(1, 5), (1, 5), (1, 5), (2, 5), (1, 5)]
    assert (f.episodes["total"], f.episodes["error"], f.turns) == (6, 1, 1)
    assert (f.latency.mean, f.latency.p50, f.latency.p95) == (0.2, 0.1, 0.4)
    entities = {name: (e.missed.value, e.wrong.value) for name, e in metrics.entities.items()}
    assert entities == {"number": (0.5, 0), "reason": (0, 1)}


def test_a_probe_that_was_understood_counts_though_the_rest_is_not_emulated(index, probed):
    heard = evolve(probed("order", "order"), outcome="inconclusive", cause="not_emulated")
    assert measured(index, [heard, probed("order", "")]).all.overall.intent_errors.value == 0.5


def test_a_rare_mistake_makes_no_cluster(index, probed):
    episodes = [probed(name, name) for name in INTENTS for _ in range(30)]
    episodes += [probed("order", "order_cancel")] * 5 + [probed("hours", "refund")]
    assert measured(index, episodes).all.clusters == (("order", "order_cancel"),)


def test_only_a_stand_ins_guesses_are_estimates(index, probed):
    trained = probed("order", "order", source="design", split=None)
    assert not measured(index, [trained], stand_in=True).all.estimated
    assert not measured(index, [probed("order", "order")]).dev.estimated
    metrics = measured(index, [trained, probed("order", "order")], stand_in=True)
    assert (metrics.all.estimated, metrics.dev.estimated) == (True, True)


def test_coverage_is_by_flow_and_names_what_it_missed(play, Shop, shop):
    shop["nodes"].append({"id": "attic", "dialog": "old", "final": True})
    coverage = play(Shop()).summary["coverage"]
    assert coverage["nodes"] == {"covered": 4, "total": 5, "reachable": 4}
    assert coverage["dialogs"]["old"]["nodes"] == {"covered": 0, "total": 1}
    assert [gap["element"] for gap in coverage["uncovered"]] == ["node:attic"]
    assert coverage["visits"]["intent:hours"] >= 2
