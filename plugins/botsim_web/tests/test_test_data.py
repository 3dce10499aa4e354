"""Customers, mock replies and parameters: how they are typed, stored and refused."""

import pytest

from botsim_web.pages.client import Refusal
from botsim_web.pages.mocks import read_conditions, read_entries, typed, written

BANK = {"webhook": "bank", "slots": {"ok": True}}


@pytest.fixture
def change(api):
    path = f"/projects/{api.project()}/overlay"
    return lambda expect=None, **body: api("PATCH", path, expect, json=body)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("True", True),
        ("-12.5", -12.5),
        ("0042", "0042"),
        ("1e5", "1e5"),
        ('"7"', "7"),
        ("[1]", [1]),
    ],
)
def test_a_value_is_read_as_it_was_meant_and_written_back(text, value):
    for own in (text, written(value)):
        assert (typed(own), type(typed(own))) == (value, type(value))


def test_any_stored_text_survives_being_shown():
    for text in ("true", "12", " a", "a ", "a\nb", "[x", '"', "", "a = b"):
        assert read_entries([f"name = {written(text)}"]) == {"name": text}


def test_what_is_typed_wrongly_is_named():
    for lines, told in (["ok true"], "ok true"), (["a=1", "a=2"], "twice"), (["a={"], "JSON"):
        with pytest.raises(Refusal, match=told):
            read_entries(lines)
    rows = [("sum", "over", "5"), ("sum", "under", "9"), ("", "is", ""), ("to", "one_of", "a, b")]
    assert read_conditions(rows) == {"sum": {"over": 5, "under": 9}, "to": ["a", "b"]}
    for row in (("sum", "is", "7"), ("", "is", "7"), ("pin", "is", "")):
        with pytest.raises(Refusal):
            read_conditions([*rows, row])


def test_a_changed_mock_keeps_its_place(change):
    first, second, new = (BANK | {"when": {"sum": {"over": n}}} for n in (9, 5, 8))
    change(add={"mocks": [first, second, first]})
    mocks = change(remove={"mocks": [first]}, add={"mocks": [new]})["mocks"]
    assert [mock["when"] for mock in mocks] == [new["when"], second["when"]]


def test_each_language_has_its_own_customers(change):
    change(add={"records": [{"town": "Munich"}]})
    for town in ("München", "Köln"):
        overlay = change(language="de", add={"records": [{"town": town}]})
    assert overlay["records"] == [{"town": "Munich"}]
    assert overlay["languages"]["de"]["records"] == [{"town": "München"}, {"town": "Köln"}]


def test_bad_test_data_is_refused_and_changes_nothing(api, change):
    before = change(add={"mocks": [BANK]})
    for body, told in [
        ({"add": {"mocks": [BANK | {"slots": {"a": [None]}}]}}, "null"),
        ({"add": {"mocks": [BANK | {"when": {"a": {"over": "b"}}}]}}, "must be a number"),
        ({"add": {"mocks": [BANK | {"url": "http://127.0.0.1"}]}}, "url"),
        ({"add": {"mocks": ["bank"]}}, "mocks"),
        ({"add": {"records": [{"pin": {"a": 1}}]}}, "records"),
        ({"add": {"small_talk": [{"a": 1}]}}, "small_talk"),
        ({"add": {"accepted": [{"id": "a", "reason": "b"}]}}, "through its run"),
        ({"language": "../de", "set": {"values": {}}}, "language code"),
        ({"language": "de", "add": {"mocks": [BANK]}}, "cannot be changed"),
    ]:
        assert told in change(400, **body)["error"]
    assert change() == before


def test_parameters_are_kept_only_where_the_platform_takes_them(api, demo_files):
    demo_files("dialogflow-cx")
    body = {"set": {"parameters": {"channel": "app"}}}
    for platform, status in (("design", 400), ("dialogflow-cx", 200)):
        project = api.post("/projects", demo=platform)["id"]
        api("PATCH", f"/projects/{project}/overlay", status, json=body)
