import shutil

import pytest

from botsim_core import BotsimError, Pipeline
from botsim_core.tools.mutation import mutation_score
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser import RasaParser


def mutants(source, **options):
    return list(RasaParser(ParserOptions(**options)).mutants(source))


@pytest.mark.parametrize(
    ("operator", "part", "cause"),
    [
        ("payload_emptied", "response utter_ask_bike", "broken_button"),
        ("braces_undoubled", "response utter_ask_bike", "undoubled_braces"),
        ("default_removed", "response utter_handover", "silent"),
        ("response_misnamed", "response utter_ask_ticket", "missing_prompt"),
        ("mapping_widened", "slot pickup", "greedy_mapping"),
        ("condition_copied", "slot problem", "unfillable_slot"),
        ("key_misspelt", 'rule "greet"', "unknown_key"),
        ("annotation_broken", "intent book_repair", "broken_annotation"),
        ("component_removed", "WhitespaceTokenizer", "missing_component"),
        ("action_swapped", 'rule "greet"', ""),
    ],
)
def test_lint_alone_finds_a_mutant_that_shows_in_the_files(
    workshop, monkeypatch, operator, part, cause
):
    mutant = next(m for m in mutants(workshop) if m.operator == operator and part in m.elements)
    monkeypatch.setattr(RasaParser, "mutants", lambda *_: [mutant])
    [trial] = mutation_score(Pipeline(), workshop, None, alone=True).trials
    assert (trial.fate, trial.cause) == ("killed" if cause else "survived", cause)


def test_a_mutant_changes_nothing_but_its_fault(workshop, tmp_path):
    parser = RasaParser(ParserOptions())
    copy = shutil.copytree(workshop, tmp_path / "copy")
    next(m for m in mutants(workshop) if m.operator == "phrase_copied").plant(copy)
    before, after = (
        [u.text for intent in parser.parse(source).intents for u in intent.utterances]
        for source in (workshop, copy)
    )
    assert sorted(after) == sorted([*before, "I want to book a repair"])


def test_files_outside_the_project_are_left_alone(workshop, tmp_path):
    (workshop / "data").rename(tmp_path / "common")
    found = mutants(workshop, data=("../common",))
    assert found
    assert not [m for m in found if m.description.startswith(("rule", "story", "intent"))]


def test_a_domain_file_is_not_enough(workshop):
    with pytest.raises(BotsimError, match="project's folder"):
        mutants(workshop / "domain.yml")
