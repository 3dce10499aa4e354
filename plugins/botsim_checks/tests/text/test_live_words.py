"""Words that the export does not hold, such as a webhook's, are read in the transcripts."""

import pytest


def adding(Florist, *texts):
    class Adding(Florist):
        def __call__(self, session, text):
            replies = super().__call__(session, text)
            return [replies[0], *texts] if len(replies) > 1 else replies

    return Adding()


@pytest.mark.parametrize(
    ("texts", "cause", "severity"),
    [
        (["You will recieve a note."], "spelling", "warning"),
        (["Our cafÃ© is next door."], "garbled_text", "error"),
        (
            ["Vielen Dank, wir haben Ihre Bestellung und sie ist auf dem Weg."],
            "wrong_language",
            "warning",
        ),
        (["It costs undefined pounds."], "leftover", "error"),
        (["It comes in 1 days."], "number_agreement", "warning"),
        (["Pay on time, you idiot."], "insult", "error"),
        (["It is on its way.", "It is on its way."], "said_twice", "warning"),
    ],
)
def test_a_flaw_in_a_webhooks_words(run, Florist, texts, cause, severity):
    result = run(adding(Florist, *texts))
    assert set(result.causes) == {(cause, severity)}
    assert result.code == (severity == "error")
    assert texts[0] in [line["text"] for line in result.findings[0]["transcript"]]


def test_a_check_that_is_switched_off_fails_nothing(run, Florist):
    result = run(adding(Florist, "Our cafÃ© is next door."), "--set=checks.disabled=garbled_text")
    assert (result.code, result.causes) == (0, [])
