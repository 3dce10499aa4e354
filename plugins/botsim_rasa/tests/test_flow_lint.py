import pytest

from botsim_core import BotsimError
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser import RasaParser

FLOWS, SLOTS, SAYS = "data/loans.yml", "domain/slots.yml", "domain/responses.yml"


def lint(source):
    parser = RasaParser(ParserOptions())
    return [(f.cause, f.severity) for f in parser.lint(source, parser.parse(source))]


def test_a_sound_project_has_no_finding(library):
    assert lint(library) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (FLOWS, "action: utter_hours", "action: utter_huors", "undefined_action"),
        (FLOWS, "utter: utter_too_long", "utter: utter_long", "undefined_action"),
        (FLOWS, "collect: postcode", "collect: post_code", "undeclared"),
        (FLOWS, "slots.weeks > 6", "slots.week > 6", "undeclared"),
        (FLOWS, "slots.weeks > 6", "weeks > 6", "broken_condition"),
        (FLOWS, "slots.weeks > 6", "slots.weeks => 6", "broken_condition"),
        (FLOWS, "= 'post'", "= post", "broken_condition"),
        (FLOWS, "if: slots.confirmed", "if: slots.confirmed = 'true'", "broken_condition"),
        (SLOTS, "^[0-9]{6}$", "^[0-9{6}$", "broken_condition"),
        (FLOWS, "utter_no_tip\n          next: END", "utter_no_tip", "invalid_flow"),
        (FLOWS, "- link: recommend", "- {link: recommend, next: END}", "invalid_flow"),
        (FLOWS, "- action: action_check_card", "- link: recommend", "invalid_flow"),
        (FLOWS, "      - else: confirm\n", "", "invalid_flow"),
        (FLOWS, "    description: Say when the library is open.\n", "", "invalid_flow"),
        (FLOWS, "force_slot_filling: true", "next: END", "invalid_flow"),
        (FLOWS, "- link: recommend", "- link: pattern_cancel_flow", "invalid_flow"),
        (FLOWS, "action: utter_reported", "call: pattern_search", "invalid_flow"),
        (FLOWS, "  report_damage:", "  report damage:", "invalid_flow"),
        (FLOWS, "ask_before_filling", "ask_before_filing", "unknown_key"),
        (SAYS, "utter_ask_title:", "utter_ask_book:", "missing_prompt"),
        (SAYS, "(delivery=post)", "(delivery=mail)", "broken_button"),
        (SAYS, "(delivery=post)", "(delivery post)", "broken_button"),
        (SAYS, "{% endif %}", "", "broken_response"),
        (SAYS, "No copy of {title}", "No copy of {{ title }}", "broken_response"),
        (SAYS, "like a reading tip?", "like more than {title}?", None),
        ("data/patterns.yml", "flows:", "flow:", "skipped_data"),
        ("config.yml", "FlowPolicy", "RulePolicy", "missing_component"),
    ],
)
def test_a_mistake_is_an_error(library, change, file, old, new, cause):
    change(file, old, new)
    assert lint(library) == [(cause or "unfilled_placeholder", "error")]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (FLOWS, "> 6", "> 6 and slots.fee or slots.copies", "ambiguous_condition"),
        (SLOTS, "weeks: {type: float", "weeks: {type: text", "broken_condition"),
        (SLOTS, "[type: from_llm]}\n  copies", "[type: controlled]}\n  copies", "unfillable_slot"),
        ("config.yml", "language: en", "language: de", "missing_translation"),
        (FLOWS, "loan.\n    if: slots.is_member", "loan.\n    if: slots.title", "broken_condition"),
        (FLOWS, "[card_number]", "[card_numbr]", "undeclared"),
        ("data/patterns.yml", "pattern_cancel_flow", "pattern_cancel_flows", "undeclared"),
        (SAYS, "(confirmed=false)", "(confirmed=true)", "broken_button"),
        (
            FLOWS,
            "The user wants to report a damaged book",
            "Say when the library is open",
            "conflict",
        ),
    ],
)
def test_a_doubt_is_a_warning(library, change, file, old, new, cause):
    change(file, old, new)
    assert set(lint(library)) == {(cause, "warning")}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("- collect: damage", "- ask: damage", r"line \d+, flow report_damage: a step needs one"),
        ("then: ask_title", "than: ask_title", "this `if` has no `then`"),
        ("  utter: utter_too_long", "  say: utter_too_long", "'utter' is missing"),
    ],
)
def test_a_flow_that_cannot_be_read_is_refused_with_its_place(library, change, old, new, message):
    change(FLOWS, old, new)
    with pytest.raises(BotsimError, match=message):
        lint(library)


def test_openings_come_from_triggers_tests_and_descriptions(library):
    design = RasaParser(ParserOptions()).parse(library)
    texts = {intent.id: [u.text for u in intent.utterances] for intent in design.intents}
    assert "when are you open" in texts["opening_hours"]
    assert "I want to report a damaged book" in texts["report_damage"]
    assert "Something to read, please" in texts["borrow_book"]
    # This one gives values too, and so is no bare request.
    assert "Could I have Emma for a fortnight?" not in texts["borrow_book"]
    assert texts.keys().isdisjoint({"sign_in", "recommend"})


def test_a_long_set_of_values_is_no_broken_condition(library, change):
    values = " ".join(map(str, range(7, 1007)))
    change(FLOWS, "slots.weeks > 6", f"({{{values}}} contains slots.weeks)")
    assert lint(library) == []


def test_a_condition_past_the_limit_is_refused_and_not_blamed(library, change):
    change(FLOWS, "slots.weeks > 6", " or ".join(f"slots.weeks = {n}" for n in range(200)))
    with pytest.raises(BotsimError, match="over the limit of 300"):
        lint(library)
