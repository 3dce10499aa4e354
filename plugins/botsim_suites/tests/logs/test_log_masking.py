"""No logged address or number reaches a file, the terminal or a bot."""

import json
import re
from pathlib import Path

import pytest
from aiohttp import web

from botsim_core import BotTurn, PersonalData, RecordedTurn, Recording, Trace, TracedCall, quote

PERSONAL = {
    "ann.o'neil+x@mail.co.uk": "email",
    "jörg@müller.de": "email",
    "ann%40mail.org": "email",
    "ann dot lee at mail dot com": "email",
    "+44 (0)20 7946 0958": "phone",
    "(415) 867-5309": "phone",
    "415.867.5309": "phone",
    "06.12.34.56.78": "phone",
    "4929 1234 5678 9015": "card",
    "3400-000000-00009": "card",
    "DE44 5001 0517 5407 3249 31": "account",
    "gb29nwbk60161331926819": "account",
    "87654321": "number",
    "٠٥٠١٢٣٤٥٦٧": "number",
    "four one five eight six seven five three oh nine": "number",
    "415 eight six seven fifty three oh nine": "number",
    "double four double five six seven eight": "number",
    "4929, 1234, 5678, 9015": "card",
    "4929\n1234\n5678\n9015": "card",
    "4929_1234\u200b5678    9015": "card",
    "090\u30fc1234\u30fc5678": "phone",
    "NL91-ABNA-0417-1643-00": "account",
    "ann @ mail.de": "email",
    "ann[at]mail[dot]com": "email",
    "ann underscore lee at gmail": "email",
    "ann&#64;mail.org": "email",
}


def squeezed(text):
    return re.sub(r"[\W_]+", "", text.lower())


def talk(*turns):
    made = (RecordedTurn(text=text, reply=BotTurn(messages=[reply])) for text, reply in turns)
    return Recording(id="a", where="log", turns=tuple(made))


@pytest.mark.parametrize(("value", "kind"), PERSONAL.items())
def test_a_value_is_masked_and_gets_a_stand_in(value, kind):
    assert re.fullmatch(r"use \[(\w+)\], thanks", PersonalData().mask()(f"use {value}, thanks"))
    assert PersonalData().mask()(value) == f"[{kind}]" or kind == "card"
    twice = talk((value, "Once more?"), (f"it is {value}", "Ok."))
    first, second = PersonalData().with_stand_ins(twice).turns
    assert squeezed(value) not in squeezed(first.text) and first.stand_in
    assert second.text == f"it is {first.text}"


@pytest.mark.parametrize(
    "text",
    [
        "on 2026-03-02 10:30:15 or 02.03.2026, for $1250000.50",
        "flight HAT136 at 7, 2 bags, card ending in 7447",
        "1,250,000 in all, or 100, 200, 300 or twenty five a day",
        "123e4567-e89b-12d3-a456-426614174000",
        "logs-20260302.jsonl, line 1234567",
    ],
)
def test_what_only_looks_like_a_number_stays(text):
    assert PersonalData().mask()(text) == text


def test_stand_ins_pass_the_tests_that_a_bot_may_make():
    said = "5500 0000 0000 0004 or DE44 5001 0517 5407 3249 31 or 415-867-5309 or 4111111111111111"
    [turn] = PersonalData().with_stand_ins(talk((said, "Ok."))).turns
    card, iban, phone, other = turn.text.split(" or ")
    assert (card, phone[:10], other) == ("5555 5555 5555 4444", "202-555-01", "4012888888881881")
    assert int(squeezed(iban)[4:] + "1314" + iban[2:4]) % 97 == 1


def test_a_short_number_is_personal_by_what_was_asked_or_by_its_name():
    mask = PersonalData().mask(
        talk(("hi", "Your account number?"), ("it is A-4821", "Send how much?"), ("500", ""))
    )
    assert mask("500 from a4821, my PIN is 9911") == "500 from [account], my PIN is [account]"
    traced = RecordedTurn(text="hi", reply=BotTurn(trace=Trace(slots={"accountNo": 55012.0})))
    assert (
        PersonalData().mask(Recording(id="", where="", turns=(traced,)))("For 55012.")
        == "For [account]."
    )


def test_a_value_that_a_quotation_cuts_short_is_masked_too():
    said = "write to annabel.lee@mail.org"
    assert PersonalData().mask(talk((said, "Ok.")))(quote(said, 22)) == '"write to [cut]..."'


@pytest.mark.parametrize(
    "text",
    ['{"account": "4821"}', "account_number=4821", "pin 4 8 2 1", "PIN: four eight two one"],
)
def test_a_named_code_is_masked_in_any_spelling(text):
    assert "[account]" in PersonalData().mask()(text)


def test_what_only_a_call_holds_is_masked_in_any_text():
    arguments = {"card": {"number": "48213"}, "pins": ["9911"], "to": "annabel.lee@mail.org"}
    result = "account_no: 55012, DE44 5001 0517 5407 3249 31"
    trace = Trace(call_details=[TracedCall(call="pay", arguments=arguments, result=result)])
    mask = PersonalData().mask(
        Recording(id="", where="", turns=(RecordedTurn(reply=BotTurn(trace=trace)),))
    )
    assert mask("48213 or 9911 or 55012") == "[account] or [account] or [account]"
    assert mask('to "annabel.l..." from DE44 5001 ...') == 'to "[cut]..." from [cut]...'


def test_a_password_that_the_bot_asked_for_is_neither_stored_nor_sent():
    asked = talk(("hi", "Reset your password?"), ("okay", "Enter your password."), ("Tr0ub&x", ""))
    assert PersonalData().mask(asked)("okay, Tr0ub&x") == "okay, [secret]"
    assert PersonalData().with_stand_ins(asked).turns[2].text == "[secret]"


SECRETS = ("annabel", "867-5309", "8675309", "4929 1234", "87654321", "hunter22")
TOLD = "I am annabel@mail.org, 415-867-5309, card 4929 1234 5678 9015, password: hunter22"


def leaks(*texts):
    files = (path.read_text("utf-8") for path in Path("out").rglob("*") if path.is_file())
    whole = "\n".join((*texts, *files))
    return [secret for secret in SECRETS if secret in whole]


def test_an_audit_writes_nothing_personal_unless_it_is_told_to(audit, agent):
    call = ("pay_bill", {"account": 87654321, "to": "annabel2@mail.org"}, f"Error: timeout {TOLD}")
    steps = (TOLD, call, f"Something went wrong. {{name}} {TOLD}", TOLD, f"Is it {TOLD}?")
    log = [agent(*steps) | {"id": "whatsapp:+14158675309"}, f'{{"text": "{TOLD}']
    result, summary = audit(
        "log.jsonl", log, "--set", "run.keep_traces=true", reports="html,junit,markdown"
    )
    assert {"crash", "failed_call", "invented_argument"} <= {f.cause for f in summary.findings}
    assert leaks(result.out, result.err) == []
    assert "[email], [phone]" in Path("out/report.html").read_text("utf-8")
    audit("log.jsonl", log, "--set", "checks.logs.mask=false")
    assert "annabel" in leaks() and "hunter22" not in leaks()


def test_the_designs_own_number_stays_readable(audit, shop):
    design = shop.read_text().replace("nine to six.", "nine to six. Ring 020 7946 0000.")
    Path("design.json").write_text(design)
    reply = "We are open every day from nine to six. Ring 020 7946 0000."
    audit("log.csv", {"a": ["when are you open", reply]}, "--source", "design.json")
    assert reply in Path("out/episodes.jsonl").read_text()


@pytest.mark.parametrize("mask", ["true", "false"])
def test_a_live_bot_gets_only_stand_ins(botsim, write, serve, shop, mask):
    heard = []

    async def bot(request):
        heard.append((await request.json())["text"])
        return web.json_response({"messages": ["Noted."]})

    write("log.csv", {"a": [TOLD, "Noted.", "account 87654321", "Noted."]})
    settings = (f"client.url={serve(bot)}", f"checks.logs.mask={mask}", "goals.seeds_per_intent=0")
    result = botsim(
        "run", shop, "--logs", "log.csv", "--out", "out", *(f"--set={s}" for s in settings)
    )
    assert any(text.startswith("I am user1@example.com, 202-555-01") for text in heard)
    assert any(re.fullmatch(r"account \d{8}", text) for text in heard)
    assert leaks(json.dumps(heard), result.out) == []
