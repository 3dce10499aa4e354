import shutil

import pytest

import botsim_core
from botsim_dialogflow.cx.parser import CxParser

OPERATORS = """change_button copy_phrase message_misspelt repeat_message
break_placeholder change_constant change_entity change_intent change_message
change_preset change_target change_value drop_all_phrases drop_handler drop_message drop_phrase
drop_preset drop_route drop_target drop_value drop_webhook make_optional narrow_pattern
negate_condition shift_boundary swap_connective widen_pattern""".split()


def parts(design):
    questions = [question for node in design.nodes for question in node.questions]
    kinds = {"node": design.nodes, "question": questions, "transition": design.transitions}
    kinds |= {"entity": design.entities, "intent": design.intents}
    return {f"{kind}:{part.id}": part for kind, found in kinds.items() for part in found}


def test_each_operator_changes_the_element_that_it_names(cx, mended, tmp_path):
    mutants = list(CxParser().mutants(mended))
    original = parts(cx.parse(mended))

    last = {mutant.operator: mutant for mutant in mutants}
    assert {*OPERATORS} <= last.keys()
    assert {element for mutant in mutants for element in mutant.elements} <= original.keys()
    for operator, mutant in last.items():
        mutant.plant(copy := shutil.copytree(mended, tmp_path / operator))
        [element] = mutant.elements
        # The design holds neither a payload's shape nor a webhook's tag.
        if operator not in ("flatten_payload", "drop_tag"):
            assert parts(cx.parse(copy)).get(element) != original[element], mutant.description


@pytest.mark.parametrize("operator", ["shift_boundary", "make_optional", "change_value"])
def test_the_goals_of_the_sound_agent_catch_a_mutant(mended, tmp_path, operator):
    mutant = next(m for m in CxParser().mutants(mended) if m.operator == operator)
    mutant.plant(copy := shutil.copytree(mended, tmp_path / "mutant"))

    summary = botsim_core.run(mended, tmp_path / "run", against=copy)

    assert {f.cause for f in summary.findings if f.severity == "error"} & set(mutant.causes)
