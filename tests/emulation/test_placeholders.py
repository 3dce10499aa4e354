"""Filling in messages."""

from botsim_core.emulation import fill_placeholders

SLOTS = {"n": 2.0, "hot": False, "items": ["tea", 1], "name": "{n}"}


def test_values_are_written_as_platforms_do_and_never_read_again():
    text = "{n} {hot} {items} {name} {{n}}"
    assert fill_placeholders(text, SLOTS.get) == "2 false tea, 1 {n} {n}"


def test_an_empty_slot_stays_as_written_unless_told_otherwise():
    assert fill_placeholders("Hi [who], {n}", SLOTS.get, r"\[(\w+)\]") == "Hi [who], {n}"
    assert fill_placeholders("Hi {who}.", SLOTS.get, missing="") == "Hi ."
