import shutil

import pytest

import botsim_core
from botsim_dialogflow.es.parser import EsParser

OPERATORS = """break_placeholder change_button change_entity change_message change_value copy_phrase
drop_all_phrases drop_end drop_event drop_input_context drop_message drop_output_context drop_phrase
drop_prompt drop_value drop_webhook make_optional misspell_context shorten_lifespan""".split()


def parts(design):
    questions = [question for node in design.nodes for question in node.questions]
    kinds = {"node": design.nodes, "question": questions, "transition": design.transitions}
    kinds |= {"entity": design.entities, "intent": design.intents}
    return {f"{kind}:{part.id}": part for kind, found in kinds.items() for part in found}


@pytest.mark.parametrize("old", [False, True])
def test_each_mutant_changes_the_design_and_names_parts_of_it(es, tmp_path, old):
    takes, chips = [es.parameter("tea", "@tea", "Which tea?")], {"type": 2, "replies": ["Pay"]}
    agent = es.agent(
        es.intent("hello", [], "Welcome to the tea room.", events=["WELCOME"]),
        es.intent("order", ["order", "buy"], "One $tea.", chips, sets={"cart": 2}, takes=takes),
        es.intent("pay", ["pay"], "Paid.", needs=["cart"], webhookUsed=True, endInteraction=True),
        entities={"tea": {"green": ["sencha"]}},
        old=old,
    )
    before = {path: path.read_bytes() for path in agent.rglob("*.json")}
    mutants, original = list(EsParser().mutants(agent)), parts(es.parse(agent))

    assert {mutant.operator for mutant in mutants} >= set(OPERATORS)
    for number, mutant in enumerate(mutants):
        assert original.keys() & set(mutant.elements), mutant.description
        mutant.plant(copy := shutil.copytree(agent, tmp_path / f"mutant{number}"))
        assert parts(es.parse(copy)) != original, mutant.description
    assert before == {path: path.read_bytes() for path in agent.rglob("*.json")}


def test_the_goals_of_the_sound_agent_catch_a_mutant(sound_pizzeria, tmp_path):
    mutant = next(m for m in EsParser().mutants(sound_pizzeria) if m.operator == "make_optional")
    mutant.plant(copy := shutil.copytree(sound_pizzeria, tmp_path / "mutant"))

    summary = botsim_core.run(sound_pizzeria, tmp_path / "run", against=copy)

    assert {f.cause for f in summary.findings if f.severity == "error"} & set(mutant.causes)
