"""What the planner of a partial run gets to see of a design."""

import json

import pytest

from botsim_core.api.element import Kind
from botsim_core.design.designfile import read_design
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.generate.slices import Slice


def route(source, intent, target, **more):
    return {"id": f"{source}-{intent}", "source": source, "intent": intent, "target": target} | more


def sets(value):
    return {"actions": [{"slot": "tier", "value": value}]}


ROUTES = [
    route("menu", "pay", "pay"),
    route("menu", "bill", "bill"),
    route("bill", "detail", "detail"),
    route("detail", "settle", "pay"),
    route("pay", "receipt", "receipt"),
    route("receipt", "thanks", "menu", condition=["eq", ["slot", "tier"], "gold"]),
    route("menu", "upgrade", "upgrade", **sets("gold")),
    route("menu", "promote", "promote", **sets("gold")),
    route("menu", "downgrade", "downgrade", **sets("plain")),
    route("menu", "hours", "hours"),
    route("hours", "back", "menu"),
]


@pytest.fixture
def said(tmp_path):
    names = dict.fromkeys(r["target"] for r in ROUTES)
    data = {
        "name": "Bank",
        "start": "menu",
        "intents": [{"id": r["intent"], "utterances": [r["intent"]]} for r in ROUTES],
        "nodes": [{"id": n, "dialog": n, "inherits": ["menu"] * (n != "menu")} for n in names],
        "transitions": ROUTES,
    }
    (path := tmp_path / "design.json").write_text(json.dumps(data))
    part = Slice(Graph(Index(read_design(path))), {Kind.NODE.of("pay")})
    return {intent.id for intent in part.design().intents}


def test_a_slice_has_every_way_to_the_part_and_on_from_it(said):
    assert said >= {"pay", "bill", "detail", "settle", "receipt", "thanks"}


def test_a_slice_has_one_task_for_each_value_that_is_read_further_on(said):
    assert said & {"upgrade", "promote", "downgrade"} == {"upgrade", "downgrade"}


def test_a_slice_lacks_a_task_that_has_nothing_to_do_with_the_part(said):
    assert said.isdisjoint({"hours", "back"})
