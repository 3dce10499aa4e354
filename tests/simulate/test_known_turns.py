"""A turn that is recalled has the paths that walking it again would give."""

import json

import pytest

from botsim_core import Mock
from botsim_core.design.designfile import read_design
from botsim_core.design.index import Index
from botsim_core.simulate.tracking.known_turns import KnownTurns, RecallingExecutor
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.state import State, Stimulus
from botsim_core.symbolic.unknowns import SlotValue


@pytest.fixture
def index(tmp_path):
    tests = [
        ["eq", ["user_text"], "secret"],
        ["eq", ["slot", "flag"], "true"],
        *(["eq", ["slot", "status"], n] for n in range(3)),
    ]
    routes = [
        {"id": f"t{n}", "source": "look", "condition": test, "move": "end"}
        for n, test in enumerate(tests)
    ]
    data = {
        "name": "Status",
        "start": "menu",
        "intents": [{"id": "go", "utterances": ["go"]}],
        "nodes": [
            {"id": "menu"},
            {"id": "look", "actions": [{"call": "look", "sets": ["status"]}]},
        ],
        "transitions": [{"id": "in", "source": "menu", "target": "look", "intent": "go"}, *routes],
    }
    (file := tmp_path / "design.json").write_text(json.dumps(data))
    return Index(read_design(file))


def test_it_tells_apart_texts_values_and_mocks(index):
    known = KnownTurns(index)
    cases = [
        ("go", 1, {}),
        ("secret", 1, {}),
        ("go", True, {}),
        ("go", 1, {"look": (Mock(slots={"status": 2}),)}),
    ]
    for text, flag, mocks in cases * 3:
        state = State("menu", "menu", {"flag": SlotValue(flag)})
        request = Stimulus("intent", "go", text=text)

        paths = RecallingExecutor(index, mocks, known).step(state, request)

        assert paths == SymbolicExecutor(index, mocks=mocks).step(state, request)
        for path in paths:
            path.unscripted = True
    assert len(known.paths) == len(cases)
