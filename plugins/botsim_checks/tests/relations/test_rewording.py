"""Another letter case, or a synonym, gets the same outcome."""

import pytest

from botsim_core import Traits
from botsim_core.clients.python import PythonClient


@pytest.fixture
def Strict(Florist):
    class StrictBot(Florist):
        def is_request(self, text):
            return "bouquet" in text

    return StrictBot


@pytest.fixture
def Plain(Florist):
    class PlainBot(Florist):
        def flower_in_request(self, text):
            return None if "narcissi" in text else self.flower(text)

    return PlainBot


def test_a_sound_bot_takes_every_variant(run, Florist):
    result = run(Florist())
    assert (result.code, result.causes) == (0, [])
    said = {line["text"] for e in result.episodes.values() for line in e["transcript"]}
    assert {"A BOUQUET PLEASE", "a bouquet of narcissi"} <= said
    assert said & {"leeds", "derby", "truro"}


def test_a_request_that_is_missed_in_capitals_is_a_warning(run, Strict):
    result = run(Strict())
    assert result.causes == [("case_sensitive", "warning")]
    assert '"A BOUQUET PLEASE" it says "Sorry' in result.findings[0]["message"]


def test_a_value_that_is_refused_in_lower_case_is_one_warning(run, Florist):
    class Proper(Florist):
        def town(self, text):
            return super().town(text) if text != text.lower() else None

    result = run(Proper())
    assert result.causes == [("case_sensitive", "warning")]
    assert 'entity "town"' in result.findings[0]["message"]


def test_a_synonym_that_is_lost_in_a_request_is_a_warning(run, Plain):
    result = run(Plain())
    assert result.causes == [("synonym_differs", "warning")]
    assert '"narcissi" as the value "daffodils"' in result.findings[0]["message"]


def test_a_request_that_is_missed_in_any_case_is_not_put_down_to_that(run, Florist):
    class Deaf(Florist):
        def is_request(self, text):
            return super().is_request(text) and "please" not in text.lower()

    assert run(Deaf()).causes == [("intent_missed", "error")]


@pytest.mark.parametrize("bot", ["Strict", "Plain"])
def test_the_miss_of_a_stand_in_model_is_no_finding(run, request, monkeypatch, bot):
    build = PythonClient.__init__

    def as_stand_in(self, *args):
        build(self, *args)
        self.traits = Traits(stand_in=True)

    monkeypatch.setattr(PythonClient, "__init__", as_stand_in)
    assert run(request.getfixturevalue(bot)()).causes == []


def test_a_check_that_is_switched_off_plays_no_conversation(run, Strict):
    result = run(Strict(), '--set=checks.disabled=["case_sensitive"]')
    assert result.causes == []
    assert not any(name.startswith("case") for name in result.episodes)
