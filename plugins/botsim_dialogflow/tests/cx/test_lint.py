import pytest

from botsim_dialogflow.cx.parser import CxParser


def lint(source, **options):
    parser = CxParser(**options)
    return list(parser.lint(source, parser.parse(source)))


@pytest.mark.parametrize(
    "written",
    ["$sesión.params.name", "$session.param.name", "$session.name", "session.params.name"],
)
def test_a_misspelt_reference_is_an_error_with_the_right_spelling(cx, written):
    [finding] = lint(cx.agent(cx.route(f"Hi {written}.", on="hello")))

    assert (finding.cause, finding.severity) == ("unfilled_placeholder", "error")
    assert finding.suggestion == "Write $session.params.name."


def test_prices_addresses_and_sound_references_are_left_alone(cx):
    text = (
        "Pay $5.99 or $XX.XX at $shop.example.com, $session.params.a.b. $flow.x $request.language"
    )
    assert lint(cx.agent(cx.route(text, on="hello"))) == []


def test_a_condition_outside_the_grammar(cx):
    [finding] = lint(cx.agent(cx.route("One.", when="$session.params.n == 1")))
    assert (finding.cause, finding.subject) == ("bad_condition", "$session.params.n == 1")


def test_a_webhook_that_the_export_lacks(cx):
    [finding] = lint(cx.agent(cx.route(on="hello", webhook="crm")))
    assert (finding.cause, finding.subject) == ("dangling_reference", "crm")


def test_a_message_that_was_not_translated(cx):
    agent = cx.agent(cx.route("Hi", on="hello"), supportedLanguageCodes=["es", "en-gb"])

    assert [finding.cause for finding in lint(agent, language="es")] == ["missing_translation"]
    assert lint(agent, language="en-gb") == []
