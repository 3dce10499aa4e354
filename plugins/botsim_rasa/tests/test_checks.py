"""Each check on a faulty copy of the workshop bot. The unchanged bot is the sound twin."""

import pytest

from botsim_core import installed_components
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser import RasaParser

DOMAIN, CONFIG, NLU = "domain.yml", "config.yml", "data/nlu.yml"
RULES, STORIES = "data/rules.yml", "data/stories.yml"
PAYLOAD = """'/inform{{"bike": "road"}}'"""
HIDDEN = "\n    influence_conversation: false"
CLASSIFIER = "  - name: LogisticRegressionClassifier\n"
SEEN_BIKE = (DOMAIN, "type: text" + HIDDEN, "type: categorical\n    values: [road, cargo]")
WITH_DIET = (CONFIG, "LogisticRegressionClassifier", "DIETClassifier")
NO_CODE = [
    (DOMAIN, "actions:\n  - action_page_mechanic\n", ""),
    (RULES, "      - action: action_page_mechanic\n", ""),
]


def rule(*steps, condition=""):
    lines = f"  - rule: new\n    condition: [{condition}]\n    steps: [{', '.join(steps)}]\n"
    return RULES, "rules:\n", f"rules:\n{lines}"


def aside(*more, form="tracking_form"):
    steps = "intent: report_flat", "action: utter_guide", *more
    return rule(*steps, condition=f"active_loop: {form}")


def fork(slot, one, other):
    stories = "".join(
        f"  - story: on {value}\n    steps: [intent: inform, slot_was_set: [{slot}: {value}], "
        f"action: {action}]\n"
        for value, action in ((one, "utter_guide"), (other, "utter_greet"))
    )
    return STORIES, "stories:\n", f"stories:\n{stories}"


@pytest.fixture
def lint(workshop, edit):
    def run(*changes):
        for change in changes:
            edit(*change)
        parser = RasaParser(ParserOptions())
        findings = list(parser.lint(workshop, parser.parse(workshop)))
        assert {f.cause for f in findings} <= {*installed_components()["parser"]["rasa"].checks}
        return findings

    return run


def new(findings):
    return [finding for finding in findings if finding.cause != "stale_answer"]


ERRORS = [
    ("broken_button", "Road bike", (DOMAIN, PAYLOAD, "")),
    ("broken_response", "no partner", (DOMAIN, "Ticket {ticket}", "Ticket {ticket")),
    ("duplicate_name", '"bike"', (DOMAIN, "entities:\n", "entities:\n  - bike\n")),
    ("invalid_setting", "has the type", (DOMAIN, "type: bool", "type: boolean")),
    (
        "invalid_setting",
        "type any",
        (DOMAIN, "text" + HIDDEN, "any\n    influence_conversation: true"),
    ),
    ("invalid_setting", "max_value", (DOMAIN, "type: text", "type: float\n    min_value: 5")),
    ("invalid_setting", "from_entitiy", (DOMAIN, "from_entity", "from_entitiy")),
    ("invalid_setting", "no `value`", (DOMAIN, "        value: false\n", "")),
    (
        "invalid_setting",
        "-5",
        (DOMAIN, "forms:", "session_config: {session_expiration_time: -5}\nforms:"),
    ),
    ("invalid_setting", '"ja"', (CONFIG, "language: en", "language: ja")),
    ("invalid_setting", "takes one", (CONFIG, "RegexFeaturizer", "MitieTokenizer")),
    ("invalid_setting", "RegexFeaturiser", (CONFIG, "RegexFeaturizer", "RegexFeaturiser")),
    ("invalid_setting", "in this list", (CONFIG, "RegexFeaturizer", "TEDPolicy")),
    ("invalid_setting", "one user message", aside("intent: deny", "action: tracking_form")),
    ("missing_component", "a tokenizer", (CONFIG, "  - name: WhitespaceTokenizer\n", "")),
    ("missing_component", "dense", (CONFIG, "LogisticRegression", "SklearnIntent")),
    ("skipped_data", "under `condition`", rule(condition="intent: inform")),
    (
        "undefined_action",
        "action_oops",
        (CONFIG, "name: RulePolicy", "{name: RulePolicy, core_fallback_action_name: action_oops}"),
    ),
    ("unknown_key", '"buttom', (DOMAIN, "buttons:", "buttoms:")),
    ("unknown_key", "this level", (STORIES, "flat tyre\n", "flat tyre\n    condition: []\n")),
    ("unknown_key", "has both", (RULES, "- action: utter_paging", "  action: utter_paging")),
]
WARNINGS = [
    ("ambiguous_synonym", "MTB", (NLU, "(bike:mountain)", "(bike:cargo)")),
    ("broken_annotation", "[cargo] (bike)", (NLU, "[cargo](bike)", "[cargo] (bike)")),
    ("broken_annotation", "(cargo)[bike]", (NLU, "[cargo](bike)", "(cargo)[bike]")),
    ("broken_annotation", "cuts a word", WITH_DIET, (NLU, "[cargo](bike) ", "[cargo](bike)")),
    ("broken_button", "no payload", (DOMAIN, f"payload: {PAYLOAD}", "")),
    ("broken_button", "as words", (DOMAIN, PAYLOAD, "book_repair")),
    ("broken_button", '"bikes"', (DOMAIN, '{{"bike"', '{{"bikes"')),
    ("broken_button", "no mapping", (DOMAIN, PAYLOAD, "/report_flat")),
    (
        "broken_button",
        "both send",
        (DOMAIN, PAYLOAD, f"{PAYLOAD}\n        - {{title: Cargo, payload: {PAYLOAD}}}"),
    ),
    ("conflict", "does not influence", fork("pickup", "true", "false")),
    ("conflict", "only whether", (DOMAIN, HIDDEN, ""), fork("bike", "road", "cargo")),
    ("conflict", "beyond its range", (DOMAIN, "text" + HIDDEN, "float"), fork("bike", 2, 3)),
    ("conflict", "in another", (DOMAIN, "intent: deny", "intent: [deny, affirm]")),
    ("conflict", "no difference", (DOMAIN, "value: false", "value: true")),
    ("greedy_mapping", "names no intent", (DOMAIN, "        intent: deny\n", "")),
    ("greedy_mapping", "also fills", (DOMAIN, "            requested_slot: problem\n", "")),
    ("ineffective_setting", "falls back", (CONFIG, "threshold: 0.3", "threshold: 30")),
    ("ineffective_setting", "min_ngram", (CONFIG, "    max_ngram: 4\n", "")),
    ("ineffective_setting", "word boundaries", (NLU, "      - folding\n", "      - 折叠车\n")),
    (
        "ineffective_setting",
        "no synonym",
        (CONFIG, "  - name: RegexEntityExtractor\n", ""),
        (CONFIG, "policies:", "  - name: RegexEntityExtractor\npolicies:"),
    ),
    (
        "ineffective_setting",
        "is unused",
        (CONFIG, "policies:", "  - name: LexicalSyntacticFeaturizer\npolicies:"),
    ),
    (
        "ineffective_setting",
        "30 seconds",
        (DOMAIN, "forms:", "session_config: {session_expiration_time: 0.5}\nforms:"),
    ),
    (
        "missing_component",
        "nlu_fallback",
        (CONFIG, "FallbackClassifier", "KeywordIntentClassifier"),
    ),
    (
        "narrow_mapping",
        '"spare"',
        WITH_DIET,
        (DOMAIN, "entity: ticket", "entity: ticket\n        role: spare"),
    ),
    ("no_return", "utter_guide", aside()),
    ("silent", "has a condition", (DOMAIN, "    - text: Bring it in any morning.\n", "")),
    ("silent", "is empty", (DOMAIN, "I have dropped the booking.", '""')),
    ("silent", 'reply to the intent "inform"', rule("intent: inform")),
    ("skipped_data", "a dash", (NLU, "- sure thing", "sure thing")),
    ("skipped_data", "no steps", rule()),
    ("undeclared", '"pikup"', (DOMAIN, "name: pickup", "name: pikup")),
    (
        "undeclared",
        '"gret"',
        (DOMAIN, "  repair_form:\n", "  repair_form:\n    ignored_intents: [gret]\n"),
    ),
    ("undeclared", '"bkie"', (RULES, "intent: greet", "{intent: greet, entities: [bkie]}")),
    (
        "undeclared",
        "role",
        (RULES, "intent: greet", "{intent: greet, entities: [{bike: x, role: own}]}"),
    ),
    ("undoubled_braces", "single braces", (DOMAIN, '{{"bike": "road"}}', '{"bike": "road"}')),
    ("unfillable_slot", "only while", (DOMAIN, "requested_slot: problem", "requested_slot: bike")),
    (
        "unfinished_story",
        '"later"',
        (STORIES, "utter_guide\n", "utter_guide\n      - checkpoint: later\n"),
    ),
    ("unknown_key", '"treshold"', (CONFIG, " threshold", " treshold")),
    (
        "unknown_key",
        '"not_intents"',
        (DOMAIN, "entity: bike", "entity: bike\n        not_intents: stop"),
    ),
    (
        "unknown_value",
        "requested_slot to be 2",
        (RULES, "requested_slot: null", "requested_slot: 2"),
    ),
    ("unknown_value", '"tandem"', SEEN_BIKE, fork("bike", "road", "tandem")),
    ("unknown_value", "never said", (DOMAIN, "          value: true", '          value: "true"')),
    (
        "unused_response",
        "utter_handover",
        *NO_CODE,
        (RULES, "      - action: utter_handover\n", ""),
    ),
]
SOUND = [
    NO_CODE,
    [(CONFIG, "LogisticRegressionClassifier", "LLMIntentClassifier")],
    [aside("action: tracking_form", "active_loop: tracking_form")],
    [aside("action: action_page_mechanic")],
    [SEEN_BIKE, fork("bike", "road", "Cargo")],
    [(CONFIG, "RegexFeaturizer", "our.own.Featurizer"), (CONFIG, CLASSIFIER, "")],
    [(DOMAIN, f"payload: {PAYLOAD}", "url: https://example.com")],
    [(DOMAIN, PAYLOAD, """'/inform{{"bike": "{bike}"}}'""")],
    [(DOMAIN, "type: bool", "type: bool\n    shared_for_coexistence: true")],
    [(NLU, "- sure thing", "- sure (bike)")],
    [
        (
            DOMAIN,
            "- text: Bring",
            "- condition: [{type: slot, name: pickup, value: false}]\n      text: Bring",
        )
    ],
    [
        (NLU, "      - folding\n", "      - 折叠车\n"),
        *(
            (CONFIG, f"name: {name}", f"{{name: {name}, use_word_boundaries: false}}")
            for name in ("RegexFeaturizer", "RegexEntityExtractor")
        ),
    ],
]


@pytest.mark.parametrize(
    ("severity", "case"),
    [*(("error", case) for case in ERRORS), *(("warning", case) for case in WARNINGS)],
    ids=lambda value: value if isinstance(value, str) else " ".join(value[:2]),
)
def test_a_fault_is_one_finding(lint, severity, case):
    cause, words, *changes = case
    [finding] = new(lint(*changes))
    assert (finding.severity, finding.cause) == (severity, cause)
    assert words in finding.message


@pytest.mark.parametrize("changes", SOUND)
def test_what_only_resembles_a_fault_is_none(lint, changes):
    assert new(lint(*changes)) == []


def test_a_yes_with_no_mapping_for_a_no(lint, workshop):
    text = (workshop / DOMAIN).read_text()
    refusal = text[text.rindex("      - type: from_intent") : text.index("  problem:")]
    assert [f.cause for f in new(lint((DOMAIN, refusal, "")))] == ["narrow_mapping"]
    declined = rule("intent: deny", "action: repair_form", condition="active_loop: repair_form")
    assert new(lint(declined)) == []


def test_a_form_of_free_text_lets_no_rule_interrupt_it(lint):
    free = "from_text\n        conditions: [active_loop: tracking_form]"
    [finding] = new(
        lint((DOMAIN, "from_entity\n        entity: ticket", free), aside("action: tracking_form"))
    )
    assert (finding.cause, finding.subject) == ("greedy_mapping", "report_flat")
    ignored = "  tracking_form:\n    ignored_intents: [report_flat]\n"
    assert new(lint((DOMAIN, "  tracking_form:\n", ignored))) == []


def test_a_form_keeps_its_answers_unless_an_action_may_clear_them(lint):
    assert [f.element for f in lint()] == ["node:repair_form", "node:tracking_form"]
    by_code = (RULES, "utter_handover\n", "utter_handover\n      - action: action_page_mechanic\n")
    assert [f.element for f in lint(by_code)] == ["node:tracking_form"]
    assert lint((RULES, "utter_status\n", "utter_status\n      - action: action_restart\n")) == []


def test_a_name_that_two_files_define_in_different_ways(lint, workshop):
    (workshop / "domain").mkdir()
    (workshop / "domain/b.yml").write_text("responses: {utter_guide: [text: Glue it.]}")
    (workshop / DOMAIN).rename(workshop / "domain/a.yml")
    assert [(f.cause, f.subject) for f in new(lint())] == [("duplicate_name", "utter_guide")]


def test_a_file_of_stories_that_lacks_its_key(lint):
    [finding] = [f for f in lint((STORIES, "stories:\n", "")) if f.severity == "error"]
    assert (finding.cause, finding.subject) == ("skipped_data", STORIES)


def test_a_habit_is_one_finding(lint):
    [finding] = new(lint(*((NLU, f"- {word}\n", f"{word}\n") for word in ("sure", "nope", "hi"))))
    assert all(word in finding.message for word in ("sure", "nope", "hi"))


def test_a_checkpoint_may_say_what_follows_a_form(lint):
    unclosed = (RULES, "      - action: utter_status\n", "")
    assert [f.cause for f in new(lint(unclosed))] == ["unfinished_form"]
    stories = (
        "  - {story: ask, steps: [intent: track_repair, action: tracking_form, checkpoint: got]}\n"
        "  - {story: tell, steps: [checkpoint: got, action: utter_status]}\n"
    )
    assert new(lint((STORIES, "stories:\n", f"stories:\n{stories}"))) == []
