import datetime
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botsim_core import SYSTEM_TYPES, BotsimError, Entity, EntityValue
from botsim_core.design.entities import Vocabulary
from botsim_core.emulation import EntityRecogniser, extra
from botsim_core.generate.system_values import system_values
from botsim_core.generate.values import NONSENSE
from botsim_core.text.english import ENGLISH


def values(text, language="en", **definition):
    recogniser = EntityRecogniser([Entity(id="e", **definition)], language)
    return [found.value for found in recogniser.find("e", text)]


@pytest.mark.parametrize("kind", sorted(SYSTEM_TYPES - {"text"}))
def test_every_generated_value_is_found_bare_and_in_a_sentence(kind):
    entity = Entity(id="e", system=kind)
    recogniser = EntityRecogniser([entity])
    samples = system_values(kind, random.Random(1), 60)
    assert samples
    for sample in samples:
        for sentence in ("{value}", *ENGLISH.sentences):
            text = sentence.format(value=sample)
            (found,) = recogniser.find("e", text)
            assert found.text == text[found.start : found.end] == sample
            assert Vocabulary(entity).value_of(sample) in (None, found.value)
    assert not any(recogniser.find("e", text) for text in (*NONSENSE, "", " "))


def test_free_text_takes_the_whole_message():
    assert values(" zxqv wrrkt ", system="text") == ["zxqv wrrkt"]
    assert values(" ", system="text") == []


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("number", "from -3 to 1,200.5", [-3, 1200.5]),
        ("number", "two hundred and twenty-one, or seventeen", [221, 17]),
        ("number", "0", [0]),
        ("number", "room A12", []),
        ("number", "3명", [3]),
        ("integer", "2.5", []),
        ("ordinal", "the 22nd or the third", [22, 3]),
        ("money", "20 euros", [{"amount": 20, "currency": "EUR"}]),
        ("percent", "ten percent", [10]),
        ("boolean", "not really", [False]),
        ("boolean", "Yeah", [True]),
        ("date", "the 3rd of March 2031", ["2031-03-03"]),
        ("date", "2031-02-30", []),
        ("date", "25/12/2031", ["2031-12-25"]),
        ("time", "12 am or 17:05 then", ["00:00:00", "17:05:00"]),
        ("time", "25:00", []),
        ("datetime", "5 pm on 2031-01-02", ["2031-01-02T17:00:00"]),
        ("time_range", "between 1 pm and 2 pm", [{"start": "13:00:00", "end": "14:00:00"}]),
        ("duration", "half an hour", [{"amount": 0.5, "unit": "hour"}]),
        ("city", "fly to new york", ["New York"]),
        ("city", "I live in Little Snoring", ["Little Snoring"]),
        ("city", "Book a flight", []),
        ("person", "it will do", []),
        ("person", "김민수", ["김민수"]),
        ("last_name", "I am Ada Lovelace", ["Lovelace"]),
        ("phone", "12345", []),
        ("url", "ann.lee@example.com", []),
    ],
)
def test_system_values(kind, text, expected):
    assert values(text, system=kind) == expected


@pytest.mark.parametrize(("language", "text"), [("en", "tomorrow"), ("fr-CA", "pour demain")])
def test_a_relative_day_counts_from_today(language, text):
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    assert values(text, language, system="date") == [tomorrow.isoformat()]
    assert not any(values(nonsense, language, system="date") for nonsense in NONSENSE)


def test_a_list_gives_the_value_of_the_longest_synonym():
    listed = (
        EntityValue(value="L", synonyms=("large", "big")),
        EntityValue(value="XL", synonyms=("extra large",)),
        EntityValue(value="서울"),
    )
    assert values("an EXTRA  large and a big one", values=listed) == ["XL", "L"]
    assert values("bigger", values=listed) == []
    assert values("서울에서 출발", values=listed) == ["서울"]


@pytest.mark.parametrize("pattern", [r"[A-Z]\d{3}", r"^[A-Z]\d{3}$", r"[A-Z]\d|[A-Z]\d{3}"])
def test_a_pattern_matches_whole_words(pattern):
    assert values("it is B123, thanks", patterns=(pattern,)) == ["B123"]
    assert values("B1234", patterns=(pattern,)) == []


def test_undefined_entities_have_no_values():
    assert values("anything") == values("(", patterns=("(",)) == []
    assert EntityRecogniser([]).find("missing", "anything") == []


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(BotsimError, match=r"dateparser.*\[emulation\]"):
        EntityRecogniser([])


FRAGMENTS = st.sampled_from(
    "1 0 99 31 2031 99999999999999999999 / - : . , $ % am pm may of the in days weeks to and a "
    "half hour hundred million twenty New York I no İ ſ ٣ ² 월 일 @ http:// .com St".split()
    + [" "] * 12
)


@given(st.lists(FRAGMENTS, max_size=10).map("".join) | st.text(max_size=12))
def test_any_text_gives_values_that_lie_apart_within_it(text):
    recogniser = EntityRecogniser(Entity(id=kind, system=kind) for kind in SYSTEM_TYPES)
    for kind in SYSTEM_TYPES:
        found = recogniser.find(kind, text)
        assert all(text[value.start : value.end] == value.text != "" for value in found)
        assert all(one.end <= other.start for one, other in pairwise(found))
