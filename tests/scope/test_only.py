"""`--only`: a part is tested, and every report says so."""

from pathlib import Path
from xml.etree import ElementTree as ET

import pytest

import botsim_core


def test_a_flow_is_tested_whole_and_nothing_else_is(cafe):
    run = cafe.run("--only", "booking")
    assert run.code == 0
    assert "Your table is booked." in run.said and "large party" in run.said
    assert "Which size" not in run.said and "eight to six" not in run.said
    coverage = run.summary["coverage"]
    assert coverage["nodes"]["covered"] == coverage["nodes"]["total"] == 4
    assert coverage["intents"]["total"] == 1 and not coverage["uncovered"]


def test_a_fault_fails_only_the_part_that_has_it(cafe, unpriced):
    unpriced()
    assert cafe.run("--only", "ordering").causes() == {"unfilled_placeholder"}
    other = cafe.run("--only", "booking")
    assert (other.code, other.summary["findings"]) == (0, [])


def test_a_node_is_reached_and_then_left(cafe):
    run = cafe.run("--only", "ask_size")
    assert run.code == 0 and "We have small and large." in run.said
    assert run.summary["scope"]["only"] == {"ask_size": ["node:ordering/ask_size"]}


@pytest.mark.parametrize("pattern", ["intent:table", "BOOKING", "book*", "skill:booking", "table"])
def test_a_part_has_several_names(cafe, pattern):
    run = cafe.run("--only", pattern)
    assert "Your table is booked." in run.said and "Which size" not in run.said


def test_a_pattern_that_names_nothing_is_an_error(cafe):
    run = cafe.run("--only", "booking", "--only", "ordring")
    assert run.code == 2 and '"ordring"' in run.err and "'ordering'" in run.err
    assert not run.folder.exists()
    assert cafe.run("--only", "").code == 2


def test_a_part_that_no_user_can_reach_does_not_pass(cafe):
    cafe.edit("to: too_many", "to: booked")
    run = cafe.run("--only", "too_many", "--only", "opening")
    assert run.code == 3 and '"too_many" could not be tested: nothing leads to it' in run.out


def test_each_node_that_a_wildcard_names_must_be_reached(cafe):
    assert cafe.run("--only", "t*").code == 0
    cafe.edit("to: too_many", "to: booked")
    run = cafe.run("--only", "t*")
    assert run.code == 3 and "too_many" in run.out and "nothing leads to it" in run.out
    assert cafe.run("--only", "book*").code == 0


def test_every_report_says_that_it_is_of_a_part(cafe):
    run = cafe.run("--only", "opening", formats="markdown,junit,html")
    sentence = 'Only "opening" was tested, and not the whole bot.'
    assert f"Passed (part of the bot). {sentence}" in run.out
    assert run.summary["verdict"]["reasons"][0] == sentence
    assert "Passed (part of the bot)" in (run.folder / "summary.md").read_text()
    assert "and not the whole bot" in (run.folder / "report.html").read_text()
    junit = ET.parse(run.folder / "junit.xml")
    assert junit.find(".//testcase[@name='scope']/system-out").text == sentence
    assert junit.find(".//testcase[@name='booking/booked']/skipped") is not None
    assert junit.find(".//testcase[@name='opening/tell']/skipped") is None


def test_a_gate_on_the_whole_design_is_named_and_left_out(cafe):
    run = cafe.run("--only", "opening", "--set", "gates.min_node_coverage=0.9")
    assert run.code == 0 and "gates.min_node_coverage, which is for a full run" in run.out


def test_compare_takes_a_part_for_no_more_than_it_is(cafe, unpriced):
    unpriced()
    whole, part, again = cafe.run(), cafe.run("--only", "booking"), cafe.run("--only", "booking")
    later = botsim_core.compare_runs(*(botsim_core.Run(r.folder) for r in (whole, part)))
    assert later.exit_code == 3 and not later.mended and later.untried
    earlier = botsim_core.compare_runs(*(botsim_core.Run(r.folder) for r in (part, whole)))
    assert earlier.exit_code == 3 and not earlier.new
    same = cafe.botsim("compare", part.folder, again.folder)
    assert same.code == 0 and 'Only "booking" was tested' in same.out


def test_the_stages_and_python_take_it_as_a_setting(cafe):
    Path("botsim.toml").write_text('[run]\nonly = "opening"\n[report]\nformats = []\n')
    pipeline = botsim_core.Pipeline()
    pipeline.parse("bot.yaml", "out")
    few = pipeline.goals("out")
    assert list(pipeline.simulate("out").scope.only) == ["opening"]
    whole = botsim_core.Pipeline(settings={"run.only": []})
    assert whole.goals("out", overwrite=True) > 3 * few
    assert botsim_core.Run("out").scope is None


def test_a_run_is_not_resumed_with_another_part(cafe):
    run = cafe.run("--only", "opening")
    again = cafe.botsim("run", "bot.yaml", "--out", run.folder, "--resume", "--only", "booking")
    assert again.code == 2 and "cannot be resumed" in again.err
