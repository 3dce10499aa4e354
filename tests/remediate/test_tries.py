import json
from itertools import product
from math import comb, prod
from pathlib import Path

import orders
import pytest
from attrs import evolve
from flaky import TASKS, Flaky
from rig import summary, transcripts

from botsim_core import Episode
from botsim_core.analyze import rates
from botsim_core.analyze.reliability import TriedGoals

SOME = (0.15,) * TASKS


@pytest.fixture
def run(botsim, serve):
    """Test the flaky bot, with its seed and its chances of a fault."""
    bot = Flaky()
    url = serve(bot.handle)
    Path("design.json").write_text(json.dumps(orders.design(TASKS)))

    def run(out, *faults, flags=("--tries", 5), episodes=16, formats="[]", **others):
        bot.reset(out, *faults, **others)
        settings = f"client.url={url}", "goals.paraphrases_per_seed=0", "run.concurrency=1"
        settings += (f"report.formats={formats}", 'plugins.disabled=["botsim-checks"]')
        sets = [f"--set={setting}" for setting in settings]
        return botsim("run", "design.json", "--out", out, "--episodes", episodes, *sets, *flags)

    return run


@pytest.fixture
def compare(botsim):
    return lambda before, after: json.loads(botsim("compare", before, after, "--json").out)


def reliability(*goals):
    tried = TriedGoals()
    episode = Episode(id="", outcome="passed", cause=None, transcript=())
    for number, outcomes in enumerate(goals):
        for outcome in outcomes:
            tried.add(evolve(episode, try_of=f"flow-{number}", outcome=outcome))
    return tried.result()


def test_pass_k_is_unbiased():
    chance, mean = 0.7, [0.0] * 4
    for outcomes in product(("passed", "failed"), repeat=4):
        weight = prod(chance if outcome == "passed" else 1 - chance for outcome in outcomes)
        for own in reliability(outcomes).pass_k:
            mean[own.k - 1] += weight * own.value
    assert mean == pytest.approx([chance**k for k in (1, 2, 3, 4)], abs=1e-4)


def test_tries_with_no_verdict_neither_pass_nor_fail():
    found = reliability(["passed"] * 3, ["passed", "error", "inconclusive"], ["error"] * 3)
    assert [(own.goals, own.value) for own in found.pass_k] == [(2, 1), (1, 1), (1, 1)]
    assert (found.always, found.never, found.unjudged) == (2, 0, 5)


def test_more_tries_of_the_same_goals_do_not_narrow_the_interval():
    few, many = (reliability(["passed"] * n, ["failed"] * n).pass_k[0] for n in (2, 50))
    assert few == many
    assert few.low < 0.1


def test_the_exact_test_agrees_with_counting_and_with_its_approximation(monkeypatch):
    one = rates.exact_p([rates.Stratum(0, 5, 5, 5), rates.Stratum(5, 5, 3, 3)])
    assert one == pytest.approx((1 / comb(10, 5), 1, 1 / comb(10, 5)))
    strata = [rates.Stratum(1, 5, 2, 5)] * 70 + [rates.Stratum(2, 5, 1, 5)] * 50
    near = rates.exact_p(strata)
    monkeypatch.setattr(rates, "_NORMAL", 1000)
    assert rates.exact_p(strata)[:2] == pytest.approx(near[:2], abs=0.005)


def test_every_report_tells_how_often_all_tries_pass(run, botsim):
    result, found = run("flaky", SOME, formats='["html", "junit", "markdown"]'), summary("flaky")
    tries = {}
    for name, (outcome, _, lines) in transcripts("flaky").items():
        said = [line["text"] for line in lines if line["speaker"] == "user"]
        tries.setdefault(name.partition(".")[0], []).append((outcome, said))
    assert {len(own) for own in tries.values()} == {5}
    assert all(said[:2] == own[0][1][:2] for own in tries.values() for _, said in own)
    share = sum(all(outcome == "passed" for outcome, _ in own) for own in tries.values()) / 16
    top = found["reliability"]["pass_k"][-1]
    assert (result.code, found["episodes"]["total"], found["partial"]) == (1, 80, False)
    assert 0 < top["low"] < top["value"] == share < top["high"] < 1
    texts = (Path("flaky", name).read_text() for name in ("summary.md", "report.html"))
    assert all(f"(pass^5): {share:.1%}" in text for text in (result.out, *texts))
    assert f'name="pass^5" value="{share}"' in Path("flaky/junit.xml").read_text()
    assert "In the run: " in botsim("replay", "flaky", "flow-1.try-3").out


def test_a_bot_with_no_model_is_tried_once(run):
    run("once", flags=())
    assert (summary("once")["episodes"]["total"], summary("once")["reliability"]) == (16, None)


def test_lost_tries_are_no_failures(run):
    run("lossy", losses=0.2)
    found = summary("lossy")
    assert found["reliability"]["unjudged"] == found["episodes"]["error"] > 5
    assert {own["value"] for own in found["reliability"]["pass_k"]} == {1}


def test_tries_survive_workers_and_resuming(run):
    flags = ("--tries", 3, "--workers", 2, "--concurrency", 2)
    assert run("whole", flags=flags, episodes=6).code == 0
    whole, log = transcripts("whole"), Path("whole/episodes.jsonl")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:8]))
    Path("whole/started.txt").unlink()
    refused = run("whole", flags=("--tries", 4, "--resume"), episodes=6)
    assert "changes its number of tries" in refused.err
    assert run("whole", flags=("--resume", "--workers", 1), episodes=6).code == 0
    assert transcripts("whole") == whole
    assert summary("whole")["reliability"]["tries"] == len(whole) == 18


def test_a_fault_that_comes_and_goes_is_neither_new_nor_mended(run, compare):
    run("one", (0.2, 0.1, 0, 0))
    run("other", (0.2, 0, 0.1, 0.1))
    assert {f["id"] for f in summary("one")["findings"]} != {
        f["id"] for f in summary("other")["findings"]
    }
    for found in (compare("one", "other"), compare("other", "one")):
        assert (found["exit_code"], found["new"], found["mended"]) == (0, [], [])
        assert found["occasional"]


@pytest.mark.parametrize("seed", [0, 7], ids=["same goals", "other goals"])
def test_a_real_fall_is_a_regression_and_a_real_rise_a_mend(run, compare, botsim, seed):
    run("before", (0.03, 0, 0, 0), episodes=32)
    run("after", (0.03, 1, 0, 0), episodes=32, flags=("--tries", 5, "--seed", seed))
    worse, better = compare("before", "after"), compare("after", "before")
    assert (worse["exit_code"], better["exit_code"]) == (1, 0)
    # With another seed, the words that showed the fault are not said again.
    gone = better["untried" if seed else "mended"]
    assert [f["id"] for f in worse["new"]] == [f["id"] for f in gone] != []
    assert "pass^5): from" in botsim("compare", "before", "after").out


def test_a_known_fault_that_comes_more_often_is_a_regression(run, compare):
    run("before", SOME)
    run("after", (0.55,) * TASKS)
    found = compare("before", "after")
    assert found["exit_code"] == 1
    assert any("Significantly worse: tries failed" in reason for reason in found["reasons"])


def test_a_rare_error_of_a_new_kind_is_not_waved_through(run, compare):
    run("before", SOME)
    run("after", SOME, crashes=0.03)
    found = compare("before", "after")
    assert found["exit_code"] == 3
    assert "too seldom to tell whether that is chance: crash" in found["reasons"][0]


def test_one_failing_goal_of_a_steady_bot_is_a_regression(run, compare):
    run("before", flags=("--tries", 2), episodes=4)
    run("after", (1, 0, 0, 0), flags=("--tries", 2), episodes=4)
    assert compare("before", "after")["exit_code"] == 1
