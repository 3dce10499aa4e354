"""What lint finds in subagents."""

import json
from pathlib import Path

import pytest

from botsim_core.design.schemas import violations


@pytest.fixture
def lint(botsim, store):
    def findings():
        Path("design.json").write_text(json.dumps(store))
        result = botsim("lint", "design.json", "--json")
        return [
            (f["severity"], f["cause"], f["message"]) for f in json.loads(result.out)["findings"]
        ]

    return findings


def orders(store):
    return store["nodes"][1]["subagent"]


def test_a_sound_design_has_no_finding(lint):
    assert lint() == []


@pytest.mark.parametrize(
    ("change", "severity", "words"),
    [
        ({"arguments": {"order": "48151"}}, "error", '"order" is of the type string, not integer'),
        ({"arguments": {"number": 1}}, "error", '"order" is missing; the schema has no "number"'),
        ({"arguments": {"order": 1, "fast": True}}, "warning", 'the schema has no "fast"'),
        ({"tool": "trak"}, "error", 'calls the tool "trak", which does not exist'),
    ],
)
def test_an_example_is_held_to_the_tools(lint, store, change, severity, words):
    orders(store)["examples"][0]["turns"][0]["calls"][0].update(change)
    [(found, cause, message)] = lint()
    assert (found, cause) == (severity, "example_mismatch")
    assert words in message


def test_names_that_dangle_and_what_nothing_uses(lint, store):
    orders(store)["tools"][2]["tool"] = "refunds"
    store["nodes"][0]["subagent"]["handovers"][1]["target"] = "acount"
    assert sorted(cause for _, cause, _ in lint()) == [
        "dangling_reference",
        "dangling_reference",
        "unreachable",
        "unused_tool",
    ]


def test_a_guard_that_nothing_opens_is_an_error_unless_the_caller_can(lint, store):
    del orders(store)["tools"][1]["sets"]
    assert {finding[:2] for finding in lint()} == {("error", "impossible_condition")}
    store["parameters"] = ["verified"]
    assert lint() == []


@pytest.mark.parametrize("schema", [{"$ref": "other.json"}, {"type": "text"}, {"required": True}])
def test_a_schema_that_cannot_be_used_blames_nothing(schema):
    assert violations(schema, {"a": 1}) is None


def test_a_null_is_an_argument_that_was_left_out():
    schema = {"properties": {"a": {"type": "string"}, "b": {"type": "string"}}, "required": ["a"]}
    assert violations(schema, {"a": "x", "b": None}) == []
    assert [v.path for v in violations(schema, {"a": None})] == ["a"]
