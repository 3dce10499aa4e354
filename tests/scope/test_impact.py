"""Which parts a change calls for."""

import json

from botsim_core.design.designfile import read_design
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.scope.changes import compare_designs

PHRASES = {
    "yes": ["yes", "ok"],
    "correct": ["that is my address", "ok"],
    "hours": ["opening times"],
}


def test_a_route_with_another_condition_calls_for_the_intents_that_share_its_phrases(tmp_path):
    def version(condition):
        routes = [{"id": name, "source": "ask", "intent": name, "move": "end"} for name in PHRASES]
        routes[0]["condition"] = condition
        intents = [{"id": name, "utterances": own} for name, own in PHRASES.items()]
        data = {"name": "Desk", "start": "ask", "nodes": [{"id": "ask"}], "intents": intents}
        (path := tmp_path / "design.json").write_text(json.dumps(data | {"transitions": routes}))
        return {"en": Graph(Index(read_design(path)))}

    old, new = (version(["eq", ["slot", "doubts"], number]) for number in (0, 1))
    elements = compare_designs(old, new, [], {})[0]["en"].impact.part().elements
    assert {"intent:yes", "intent:correct"} <= set(elements)
