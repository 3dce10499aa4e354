"""What the planner of a partial run gets to see of a design."""

import json

import pytest

from botsim_core.api.element import Kind
from botsim_core.design.designfile import read_design
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.generate.slices import slice_of


def route(source, intent, target, **more):
    return {"id": f"{source}-{intent}", "source": source, "intent": intent, "target": target} | more


def sets(slot):
    return {"actions": [{"slot": slot, "value": "gold"}]}


def reads(slot):
    return {"condition": ["eq", ["slot", slot], "gold"]}


ROUTES = [
    route("menu", "pay", "pay"),
    route("menu", "bill", "bill"),
    route("bill", "detail", "detail"),
    route("detail", "settle", "pay", **sets("paid")),
    route("detail", "print", "printer"),
    route("pay", "receipt", "receipt"),
    route("receipt", "thanks", "menu", **reads("tier")),
    route("menu", "upgrade", "upgrade", **sets("tier")),
    route("menu", "promote", "promote", actions=[{"slot": "tier", "value": ["slot", "rank"]}]),
    route("menu", "look_up", "found", actions=[{"call": "crm", "sets": ["rank"]}]),
    route("menu", "tell", "told"),
    route("menu", "status", "status", **reads("paid")),
    route("menu", "perks", "perks", **reads("tier")),
    route("menu", "hours", "hours", **sets("day")),
    route("hours", "back", "menu"),
]
WAYS = {"pay", "bill", "detail", "settle", "print", "receipt", "thanks"}


@pytest.fixture
def said(tmp_path):
    names = dict.fromkeys(r["target"] for r in ROUTES)
    slots = {"tell": {"tier": "level"}}
    data = {
        "name": "Bank",
        "start": "menu",
        "intents": [
            {"id": name, "utterances": [name], "slots": slots.get(name, {})}
            for name in (r["intent"] for r in ROUTES)
        ],
        "entities": [{"id": "level", "values": [{"value": "gold"}]}],
        "nodes": [{"id": n, "dialog": n, "inherits": ["menu"] * (n != "menu")} for n in names],
        "transitions": ROUTES,
    }
    (path := tmp_path / "design.json").write_text(json.dumps(data))
    graph, wanted = Graph(Index(read_design(path))), {Kind.NODE.of("pay")}
    return lambda **how: {intent.id for intent in slice_of(graph, wanted, **how).intents}


def test_a_slice_has_every_way_to_the_part_and_all_that_follows_on_those(said):
    assert said(by_slots=False) == WAYS


def test_it_has_every_task_that_shares_a_slot_with_those_and_no_other(said):
    sharing = {"upgrade", "promote", "look_up", "tell", "status", "perks"}
    assert said(by_slots=True) == WAYS | sharing
