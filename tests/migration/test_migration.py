import json
import shutil
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
from attrs import evolve
from bistro import DESIGN, OMISSIONS, WORDS, Successor

from botsim_core import Run, installed_components, read_summary
from botsim_core.analyze.cases import case_gates
from botsim_core.api.settings import Gates
from botsim_core.report.cases import case_notes

QUICK = ("--set", "report.formats=[]", "--set", 'plugins.disabled=["botsim-checks"]')


@pytest.fixture
def migrate(play):
    return lambda bot, *flags: play(bot, "--migration", *(flags or QUICK), design=DESIGN)


def cases(result, state):
    return {c["name"]: c["reason"] for c in result.summary["suite"]["cases"] if c["state"] == state}


@pytest.mark.parametrize(
    ("wording", "changes"),
    [(0, ()), (1, ("asks more", "curt", "welcomes")), (None, ("asks both", "ends on limit"))],
)
def test_a_faithful_rewrite_passes(migrate, wording, changes):
    result = migrate(Successor(wording, *changes))
    assert (cases(result, "failed"), cases(result, "untested")) == ({}, {})
    assert (result.code, result.summary["findings"], len(cases(result, "passed"))) == (0, [], 18)


@pytest.mark.parametrize(
    "omissions",
    [
        ("no wine", "no hours", "no contact", "no certain", "no stop"),
        ("no limit", "any ref", "any spot", "any age", "deaf to no"),
        ("not cellar", "not 8", "17 will do"),
        ("no result",),
    ],
    ids=lambda omissions: omissions[0],
)
def test_each_omission_is_one_finding(migrate, omissions):
    result = migrate(Successor(0, *omissions))
    names = {case["id"]: case["name"] for case in result.summary["suite"]["cases"]}
    found = sorted((finding["cause"], names[finding["element"]]) for finding in result.errors)
    assert (result.code, found) == (1, sorted(OMISSIONS[name] for name in omissions))


def test_wholly_other_words_are_untested_and_not_blamed(migrate):
    result = migrate(Successor(2, "asks more"))
    assert (result.code, result.summary["findings"]) == (3, [])
    assert "Dusk till late." in cases(result, "untested")["hours"]


@pytest.mark.parametrize("wording", [2, None], ids=["other words", "other words each time"])
def test_an_omission_that_cannot_be_told_is_never_kept(migrate, wording):
    omissions = ("no contact", "no limit", "any ref", "any age", "deaf to no")
    result, names = migrate(Successor(wording, *omissions)), {OMISSIONS[o][1] for o in omissions}
    assert names.isdisjoint(cases(result, "passed"))
    assert cases(result, "failed").keys() <= names


def test_tasks_behind_a_question_that_no_user_can_answer_are_untested(migrate):
    result = migrate(Successor(0, "signs in", "no stop"))
    assert (result.code, result.errors, cases(result, "passed")) == (3, [], {})
    assert "membership key" in cases(result, "untested")["wine"]


def test_the_overlay_settles_other_words(migrate):
    old = "We are open from 5 to 11 every evening."
    Path("botsim.overlay.toml").write_text(f'[wordings]\n"{old}" = ["{WORDS["open"][2]}"]\n')
    assert "hours" in cases(migrate(Successor(2)), "passed")


def test_other_figures_are_not_the_same_answer(migrate):
    assert [*cases(migrate(Successor(0, "other hours")), "untested")] == ["hours"]


def test_what_was_lost_is_shown_accepted_and_mended(migrate, botsim):
    before = migrate(Successor(0, "no limit", "no wine"), "--seed", 0)
    assert 'refused "9" for "guests" with "Sorry, our tables seat at most 8."' in before.out
    assert "The old bot's tasks: 4 (3 kept, 1 lost)" in before.out
    assert cases(before, "skipped")["age in wine"] == 'it was lost with the task "wine"'
    for name in ("summary.md", "report.html"):
        assert "Lost in the migration" in (before.folder / name).read_text()
    failed = ET.parse(before.folder / "junit.xml").findall(".//testcase[failure]")
    assert sorted(case.get("classname") for case in failed) == ["Bistro.rules", "Bistro.tasks"]
    assert "Now: failed" in botsim("replay", before.folder, before.errors[0]["id"]).out
    after = migrate(Successor(), "--seed", 0)
    compared = json.loads(botsim("compare", before.folder, after.folder, "--json").out)
    assert (compared["exit_code"], len(compared["mended"])) == (0, 2)
    assert botsim("compare", after.folder, before.folder).code == 1
    botsim("accept", before.folder, "--all", "--reason", "Dropped on purpose.")
    assert migrate(Successor(1, "no limit", "no wine")).code == 0


def test_a_rule_that_quotes_an_answer_is_not_quoted_again(migrate):
    result, name = migrate(Successor(0, "any age")), 'rule (what follows "17" for age in wine)'
    assert f"the {name}" in " ".join(result.out.split()) and '"what follows' not in result.out
    summary = read_summary(Run(result.folder))
    own = tuple(evolve(c, state="untested") for c in summary.suite.cases if c.state == "failed")
    notes = case_notes(evolve(summary, suite=evolve(summary.suite, cases=own)))
    assert f", the {name}: " in notes["Neither kept nor lost for certain"][0]
    assert next(case_gates(Gates(), own)).message.startswith(f"The {name} is untested")


def test_a_bot_that_is_down_or_cut_short_is_not_passed(migrate):
    def down(session, text):
        raise ConnectionError("no route")

    for result in (migrate(down), migrate(Successor(), "--episodes", 4)):
        assert (result.code, result.errors) == (3, [])


def test_a_crash_is_an_error(migrate):
    class Crashing(Successor):
        def wine(self):
            yield from self.ask("years")
            raise KeyError("cellar")

    assert [finding["cause"] for finding in migrate(Crashing()).errors] == ["crash"]


def test_tries_and_resuming(migrate, botsim):
    result = migrate(Successor(None), "--tries", 2, *QUICK)
    log = result.folder / "episodes.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:5]))
    (result.folder / "started.txt").unlink(missing_ok=True)
    assert botsim("report", result.folder, "--check").code == 3
    assert botsim("run", "design.json", "--out", result.folder, "--resume").code == 0
    assert result.summary["reliability"]["pass_k"][1]["value"] == 1


def test_a_migration_has_no_use_for_a_teams_tests(migrate):
    Path("rules.yaml").write_text("rules: []")
    assert "no use for run.tests" in migrate(Successor(), "--tests", "rules.yaml").err


def test_the_new_export_may_be_of_another_platform(botsim):
    travel = installed_components()["parser"]["flowbot"].demo.source.with_name("travel-sound.yaml")
    assert botsim("parse", travel, "--out", "parsed").code == 0
    old = shutil.copy("parsed/design.json", "old.json")
    assert "add --migration" in botsim("run", old, "--against", travel, "--client", "flowbot").err
    result = botsim("run", old, "--migration", "--against", travel, *QUICK)
    assert (result.code, "The old bot's tasks: 8 (8 kept)" in result.out) == (0, True)
    assert "would run the old one" in botsim("run", travel, "--migration").err
