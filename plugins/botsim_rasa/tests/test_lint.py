import pytest

from botsim_core import Run
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser import RasaParser

DOMAIN, CONFIG, NLU = "domain.yml", "config.yml", "data/nlu.yml"
RULES, STORIES = "data/rules.yml", "data/stories.yml"
NO_PROMPT = (DOMAIN, "utter_ask_ticket:", "utter_ask_tciket:")
NO_RESPONSE = (DOMAIN, "  utter_status:", "  utter_state:")
ONLY_ELSEWHERE = "entity: ticket\n        conditions: [{active_loop: repair_form}]"
ASKED = (
    "        conditions:\n          - active_loop: repair_form\n            requested_slot: problem"
)


def lint(source):
    """The workshop bot's forms keep their answers, as they did when it was recorded."""
    parser = RasaParser(ParserOptions())
    return [f for f in parser.lint(source, parser.parse(source)) if f.cause != "stale_answer"]


def test_the_sound_bot_has_no_finding(botsim, workshop, edit):
    for last in ("utter_handover", "utter_status"):
        edit(RULES, last, f"{last}\n      - action: action_page_mechanic")
    assert botsim("parse", workshop, "--out", "run").code == 0
    assert not Run("run").lint


@pytest.mark.parametrize(
    ("change", "cause", "where"),
    [
        (NO_RESPONSE, "undefined_action", 'rule "finish tracking"'),
        ((DOMAIN, "- action_page_mechanic", "- action_x"), "undefined_action", "page a mechanic"),
        (NO_PROMPT, "missing_prompt", "form tracking_form"),
        ((DOMAIN, "      - ticket", "      - tickets"), "undeclared", "form tracking_form"),
        ((DOMAIN, "entity: ticket", ONLY_ELSEWHERE), "unfillable_slot", "slot ticket"),
    ],
)
def test_errors(workshop, edit, change, cause, where):
    edit(*change)
    [finding] = lint(workshop)
    assert (finding.severity, finding.cause) == ("error", cause)
    assert where in finding.where


@pytest.mark.parametrize(
    ("change", "cause", "words"),
    [
        ((RULES, "intent: greet", "intent: gret"), "undeclared", 'intent "gret"'),
        ((RULES, "- active_loop: tracking_form", "- active_loop: x"), "undeclared", 'form "x"'),
        ((RULES, "requested_slot: null", "wanted: null"), "undeclared", 'slot "wanted"'),
        ((DOMAIN, "intent: affirm", "intent: agree"), "undeclared", 'intent "agree"'),
        ((NLU, "[road](bike)", "[road](bkie)"), "undeclared", 'entity "bkie"'),
        ((NLU, "intent: inform", "intent: tell"), "undeclared", '"tell" has examples'),
        ((NLU, "intent: stop", "intent: deny"), "no_examples", '"stop" has no examples'),
        ((NLU, "regex: ticket", "regex: tickets"), "unextracted_entity", 'entity "ticket"'),
        ((NLU, "WS-[0-9]{4}", "WS-[0-9"), "invalid_pattern", "WS-[0-9"),
        ((DOMAIN, "'/inform{{", "'/tell{{"), "broken_button", 'intent "tell"'),
        ((DOMAIN, '"road"}}', "road}}"), "broken_button", "not valid JSON"),
        ((DOMAIN, ASKED, ""), "greedy_mapping", 'slot "problem"'),
        ((DOMAIN, "utter_faq/prices", "utter_faq/cost"), "undefined_action", "faq/prices"),
        ((RULES, "      - action: utter_cancelled\n", ""), "silent", 'reply to the intent "stop"'),
        ((RULES, "      - action: utter_status", ""), "unfinished_form", "tracking_form"),
        ((RULES, "intent: call_mechanic", "intent: greet"), "conflict", 'rule "greet"'),
        ((STORIES, "guide_offered\n      - or", "x\n      - or"), "unreachable", 'checkpoint "x"'),
        ((CONFIG, "  - name: RulePolicy", ""), "missing_component", "RulePolicy"),
        ((CONFIG, "  - name: MemoizationPolicy", ""), "missing_component", "stories"),
        ((CONFIG, "  - name: EntitySynonymMapper", ""), "missing_component", "synonyms"),
    ],
)
def test_warnings(workshop, edit, change, cause, words):
    edit(*change)
    [finding] = lint(workshop)
    assert (finding.severity, finding.cause) == ("warning", cause)
    assert words in finding.message


def test_custom_code_may_send_an_intent_that_opens_a_script(workshop, edit):
    edit(NLU, "intent: call_mechanic", "intent: deny")
    assert lint(workshop) == []


def test_an_intent_that_is_gone_harms_no_mapping_that_has_another(workshop, edit):
    edit(DOMAIN, "intent: affirm", "intent: [affirm, old_form]")
    assert lint(workshop) == []


def test_all_that_one_list_of_the_domain_lacks_is_one_finding(workshop, edit):
    edit(NLU, "[road](bike)", "[road](kind) [now](when)")
    [finding] = lint(workshop)
    assert {finding.element, *finding.also} == {"entity:kind", "entity:when"}


def test_a_button_that_no_script_answers(workshop, edit):
    edit(DOMAIN, "  - faq\n", "  - faq\n  - pick\n")
    welcome = "- text: Welcome to the workshop.\n"
    edit(DOMAIN, welcome, welcome + "      buttons: [{title: Pick, payload: /pick}]\n")
    assert [(f.cause, f.element) for f in lint(workshop)] == [("unused_intent", "intent:pick")]


def test_a_payload_may_have_a_stray_quote_after_its_entities(workshop, edit):
    edit(DOMAIN, '"road"}}', '"road"}}"')
    assert lint(workshop) == []


def test_a_retrieval_intent_need_not_be_in_the_domain(workshop, edit):
    edit(DOMAIN, "  - faq\n", "")
    assert lint(workshop) == []


def test_a_fallback_with_no_words_is_a_warning(workshop, edit):
    edit(DOMAIN, "utter_default:", "utter_sorry:")
    edit(RULES, "utter_default", "utter_sorry")
    assert [(f.severity, f.cause) for f in lint(workshop)] == [("warning", "silent")]


def test_a_missing_response_stands_at_the_transition_that_falls_silent(workshop, edit):
    edit(*NO_RESPONSE)
    assert lint(workshop)[0].element == "transition:tracking_form/utter_status"


@pytest.mark.parametrize(
    ("fault", "excuse"),
    [
        (NO_PROMPT, (DOMAIN, "actions:", "actions:\n  - validate_tracking_form")),
        (NO_RESPONSE, (CONFIG, "language: en", "importers: [{name: my.Importer}]")),
    ],
)
def test_what_custom_code_could_mend_is_no_error(workshop, edit, fault, excuse):
    edit(*fault)
    edit(*excuse)
    assert [finding.severity for finding in lint(workshop)] == ["warning"]
