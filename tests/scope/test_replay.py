"""`botsim replay` after the export has been edited."""

import pytest


@pytest.fixture
def replay(cafe):
    """Play again the conversation in which a large party gets no reply."""
    cafe.edit("to: too_many", "to: done")
    run = cafe.run("--only", "booking")
    [silent] = (f for f in run.summary["findings"] if f["cause"] == "silent")
    return lambda: cafe.botsim("replay", run.folder, silent["id"]).out


def test_a_fix_that_changes_the_design_is_not_blamed(cafe, replay):
    assert "Now: failed, silent" in replay()
    cafe.edit("to: done", "to: too_many")
    assert "Now: passed" in (out := replay()) and "Please call us" in out


def test_a_conversation_through_a_part_that_is_gone_says_so(cafe, replay):
    cafe.edit("ask_guests", "ask_party")
    assert "Start a new run to check your change" in replay()
