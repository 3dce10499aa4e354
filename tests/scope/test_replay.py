"""`botsim replay` after the export has been edited."""

import pytest


@pytest.fixture
def replay(cafe):
    """Play again the conversation in which a large party gets no reply."""
    cafe.edit("to: too_many", "to: done")
    run = cafe.run("--only", "booking")
    [silent] = (f for f in run.summary["findings"] if f["cause"] == "silent")
    return lambda by="id": cafe.botsim("replay", run.folder, silent[by]).out


def test_a_fix_that_changes_the_design_is_not_blamed(cafe, replay):
    assert "Now: failed, silent" in replay()
    cafe.edit("to: done", "to: too_many")
    assert "Now: passed" in (out := replay()) and "Please call us" in out


def test_a_conversation_through_a_part_that_is_gone_says_so(cafe, replay):
    cafe.edit("ask_guests", "ask_party")
    assert "Start a new run to check your change" in replay()


def test_a_question_that_a_fix_adds_is_answered(cafe, replay):
    cafe.edit("  - price\n", "  - price\n  - {name: room, entity: room}\n")
    cafe.edit("entities:\n", "entities:\n  - {name: room, values: [hall, garden]}\n")
    ask = "{name: room, type: request, slot: room, prompt: Which room, retry: Where, next: booked}"
    cafe.edit("      - {name: booked", f"      - {ask}\n      - {{name: booked")
    cafe.edit("to: done", "to: room")
    assert "Now: passed" in (out := replay("episode")) and "Your table is booked" in out


def test_a_phrase_that_is_gone_is_not_held_against_the_bot(cafe, replay):
    cafe.edit("book a table, reserve a seat, do you have room tonight", "party of mine, seat us")
    assert "Now: not judged" in (out := replay()) and "Now: failed" not in out
