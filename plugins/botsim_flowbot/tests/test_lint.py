import json

import pytest

from botsim_flowbot.parser import FlowParser

END = {"name": "end", "type": "end"}
ASK = {"name": "ask", "type": "request", "slot": "city", "prompt": "Where?", "next": "end"}
CALL = {"name": "call", "type": "webhook", "url": "https://example.com/?to={city}", "next": "end"}


def findings(source):
    parser = FlowParser()
    return list(parser.lint(source, parser.parse(source)))


def test_the_sound_twin_is_clean(sound):
    assert findings(sound) == []


def test_an_address_that_cites_an_unfilled_slot_fails_the_run(write_bot, botsim, tmp_path):
    bye = {"name": "bye", "type": "inform", "message": "Bye.", "next": "end"}
    call = CALL | {"url": "https://example.com/?to={_cty}", "next": "bye"}
    bot = write_bot(slots=["city"], go=[ASK | {"next": "call"}, call, bye, END])
    assert botsim("run", bot, "--out", "out").code == 1
    found = json.loads((tmp_path / "out" / "summary.json").read_text())["findings"][0]
    assert found["cause"] == "unfilled_placeholder"
    assert "skill go, block call" in found["where"]
    assert "Did you mean 'city'?" in found["suggestion"]


@pytest.mark.parametrize(
    ("blocks", "key"),
    [
        ([ASK | {"retry": "Again?", "attempts": 1}, END], "retry"),
        ([ASK, CALL | {"speaks": False, "mock_messages": "Hi."}, END], "mock_messages"),
        ([ASK, END | {"restart": True}], "restart"),
    ],
)
def test_a_setting_with_no_effect(write_bot, blocks, key):
    (found,) = findings(write_bot(slots=["city"], go=blocks))
    assert (found.cause, found.severity, found.subject) == ("idle_setting", "warning", key)


def test_a_slot_that_only_a_disabled_skill_fills_is_not_unused(write_bot):
    bot = write_bot(slots=["city", "spare"], old={"blocks": [ASK, END], "enabled": False})
    assert [(f.cause, f.element) for f in findings(bot)] == [("unused_slot", "slot:spare")]
    assert '"old" is switched off' in FlowParser().parse(bot).warnings[0].message


def test_a_keyword_within_another_intents_phrase(write_bot):
    intents = [
        {"name": "help", "includes": ["help", "pa"]},
        {"name": "pay", "utterances": ["Help me pay"]},
    ]
    (found,) = findings(write_bot(help=[END], pay=[END], top={"intents": intents}))
    assert (found.cause, found.subject) == ("greedy_keyword", "help")


def test_a_branch_on_a_webhooks_value_that_says_nothing(write_bot, botsim, tmp_path):
    found = {"name": "found", "type": "inform", "message": "There are seats.", "next": "end"}
    call = CALL | {
        "speaks": False,
        "returns": [{"slot": "seats", "mock": 3}],
        "routes": [{"slot": "seats", "test": "at_least", "value": 1, "to": "found"}],
    }
    bot = write_bot(slots=["city", "seats"], go=[ASK | {"next": "call"}, call, found, END])
    botsim("run", bot, "--out", "out")
    findings = json.loads((tmp_path / "out" / "summary.json").read_text())["findings"]
    assert [f["severity"] for f in findings if f["cause"] == "silent"] == ["warning"]
