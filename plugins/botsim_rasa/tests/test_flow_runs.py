import importlib.util
import json
from pathlib import Path

import pytest
import yaml

from botsim_core import Pipeline, run
from botsim_core.tools.mutation import mutation_score
from botsim_rasa.parser import RasaParser

HERE = Path(__file__).parent
DEMO = HERE.parent / "src/botsim_rasa/demo"


def errors(summary):
    return sorted(f.cause for f in summary.findings if f.severity == "error")


def test_a_sound_project_passes_with_no_server_and_says_what_was_not_tested(botsim, library):
    result = botsim("run", library, "--tests", library / "tests", "--out", "run")
    assert result.code == 0
    assert "Not tested: how the bot's language model understands users" in result.out
    summary = json.loads(Path("run/summary.json").read_text())
    routes, visits = summary["coverage"]["transitions"], summary["coverage"]["visits"]
    assert routes["covered"] == routes["total"]
    assert [case["state"] for case in summary["suite"]["cases"]] == ["passed"] * 4
    repairs = ("cancel", "opening_hours", "resume")
    assert all(f"transition:borrow_book/(repair)/{name}" in visits for name in repairs)
    assert "transition:borrow_book/(events)/corrected title" in visits


def test_the_demo_shows_its_two_faults(tmp_path):
    summary = run(DEMO, tmp_path)
    assert errors(summary) == ["loop", "unfilled_placeholder"]


def test_the_design_and_the_emulator_agree_on_a_random_project(tmp_path):
    spec = importlib.util.spec_from_file_location("flow_generator", HERE / "flow_generator.py")
    spec.loader.exec_module(generator := importlib.util.module_from_spec(spec))
    summary = run(generator.Generator(9, 1).write(tmp_path / "bot"), tmp_path / "run")
    assert summary.episodes["passed"] == summary.episodes["total"] > 20


def test_faults_in_flows_are_killed(library, monkeypatch):
    wanted = {"guard_removed", "boundary_moved"}
    every = RasaParser.mutants

    def one_of_each(parser, source):
        return {m.operator: m for m in every(parser, source) if m.operator in wanted}.values()

    monkeypatch.setattr(RasaParser, "mutants", one_of_each)
    trials = mutation_score(Pipeline(), library, None).trials
    assert {trial.operator for trial in trials if trial.fate == "killed"} == wanted


@pytest.mark.parametrize(
    ("file", "old", "new", "state", "words"),
    [
        (
            "data/loans.yml",
            "action: utter_members_only",
            "action: utter_desk",
            "failed",
            "stranger",
        ),
        (
            "tests/e2e.yml",
            "  action_lend:\n",
            "  other:\n",
            "untested",
            'real action "action_lend"',
        ),
        ("tests/e2e.yml", "[{name: title, value: Emma}, ", "[", "untested", 'a value for "title"'),
        ("tests/e2e.yml", "- member:", "- guest:", "untested", "the fixture member"),
        (
            "tests/e2e.yml",
            "action_executed: action_lend",
            "flow_started: recommend",
            "failed",
            "front",
        ),
    ],
)
def test_an_end_to_end_test_fails_only_where_the_bot_is_to_blame(
    library, change, tmp_path, file, old, new, state, words
):
    change(file, old, new)
    settings = {"run.tests": [str(library / "tests")], "goals.sources": [], "run.episodes": 4}
    cases = run(library, tmp_path / "run", settings=settings).suite.cases
    odd = [case for case in cases if case.state != "passed"]
    assert {case.state for case in odd} == {state}
    assert words in f"{odd[0].name} {odd[0].reason}"


def test_stories_are_played_beside_flows_and_forms_are_left_untested(workshop, tmp_path):
    flow = {"description": "Help users buy a voucher.", "steps": [{"action": "utter_greet"}]}
    (workshop / "data/flows.yml").write_text(yaml.safe_dump({"flows": {"voucher": flow}}))
    config = yaml.safe_load((workshop / "config.yml").read_text())
    config["pipeline"].append({"name": "CompactLLMCommandGenerator"})
    config["policies"].append({"name": "FlowPolicy"})
    (workshop / "config.yml").write_text(yaml.safe_dump(config))
    summary = run(workshop, tmp_path / "run", settings={"goals.paraphrases_per_seed": 0})
    assert errors(summary) == []
    assert {"node:voucher", "transition:(rules)/greet"} <= summary.coverage.visits.keys()
    assert "node:repair_form" in [part.element for part in summary.coverage.untested]


def test_each_public_project_is_covered_with_no_error(corpus, tmp_path):
    for project in (path for path in (corpus / "calm").iterdir() if path.is_dir()):
        summary = run(project, tmp_path / project.name)
        routes = summary.coverage.transitions
        assert (errors(summary), routes.covered) == ([], routes.reachable)


def test_a_closed_flow_and_a_branch_for_the_model_get_no_false_finding(botsim, library, change):
    change("data/loans.yml", "- link: recommend", "- {action: utter_tip, next: END}")
    reset = "{noop: true, next: [{if: context.is_reset_only, then: END}, else: ask]}"
    change(
        "data/patterns.yml",
        "- collect: confirm_change",
        f"- {reset}\n    - id: ask\n      collect: confirm_change",
    )
    told = botsim("lint", library).out
    assert "0 errors" in told
    assert "dangling_reference" not in told
    assert "impossible_condition" not in told
