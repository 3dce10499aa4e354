"""Designs of any size, in the shapes that are hard on graph algorithms."""

import random
from collections import defaultdict

from botsim_core import Kind
from botsim_core.design.graph import closure


def ask(n):
    prompt = [{"texts": f"How many, at step {n}?"}]
    return {"id": f"q{n}", "slot": f"s{n}", "entity": "count", "prompt": prompt}


def ring(size, rng):
    """One cycle through every node. Each says something, and a request leads to the next."""
    nodes = [{"actions": [{"texts": f"This is page {n}."}], "waits": True} for n in range(size)]
    return nodes, [(n, (n + 1) % size, {"intent": f"i{n % 5}"}) for n in range(size)]


def forms(size, rng):
    """Forms of five questions. Any answer can lead back a step, and the last one to the menu."""
    nodes, routes = [{}], []
    for n in range(1, size):
        first, slot = n % 5 == 1, f"s{n}"
        nodes.append({"questions": [ask(n)], "actions": [{"slot": slot}]})
        again = ["and", ["answered"], ["gt", ["slot", slot], 5]]
        routes += [(0, n, {"intent": f"i{n}"})] * first
        routes.append((n, n if first else n - 1, {"condition": again}))
        routes.append((n, (n + 1) % size if n % 5 else 0, {"condition": ["answered"]}))
    return nodes, routes


def tangle(size, rng):
    """Questions, and three routes to anywhere from each node, on slots that many nodes test."""
    nodes, routes = [], []
    for n in range(size):
        slot = ["slot", f"s{n % (size // 4)}"]
        question = {
            "id": f"q{n}",
            "slot": slot[1],
            "entity": "count",
            "prompt": [{"texts": "How many?"}],
        }
        nodes.append({"questions": [question], "inherits": ["n0"]} if n % 2 else {})
        for test in (["gt", slot, rng.randrange(9)], ["eq", slot, rng.randrange(9)], True):
            routes.append((n, rng.randrange(size), {"condition": ["and", ["answered"], test]}))
        routes += [(0, n, {"intent": f"i{n}"})] * (n % 10 == 0)
    return nodes, routes


def hub(size, rng):
    """One node with a route to every other, each of which shares one large group and leads back."""
    nodes = [{"shares": ["n0"]} for _ in range(size)]
    nodes[0] = {"questions": [ask(0)]}
    routes = [(0, n, {"condition": ["eq", ["slot", "s0"], n]}) for n in range(1, size)]
    return nodes, routes + [(n, 0, {}) for n in range(1, size)]


def design_of(shape, size):
    nodes, routes = shape(size, random.Random(size))
    intents = dict.fromkeys(fields["intent"] for _, _, fields in routes if "intent" in fields)
    return {
        "name": shape.__name__,
        "start": "n0",
        "intents": [{"id": name, "utterances": [f"take me to {name}"]} for name in intents],
        "entities": [{"id": "count", "system": "integer"}],
        "nodes": [{"id": f"n{n}", **fields} for n, fields in enumerate(nodes)],
        "transitions": [
            {"id": f"t{n}", "source": f"n{source}", "target": f"n{target}", **fields}
            for n, (source, target, fields) in enumerate(routes)
        ],
    }


def reachable_parts(design):
    """Return the nodes and routes of a hub or a tangle that may be passed, by a count of its own.

    It leaves out a route on a slot that no question fills, or whose value an earlier route of its
    node takes, and what only such routes lead to. So it errs towards too many.
    """
    asked = {q["slot"] for node in design["nodes"] for q in node.get("questions", ())}
    routes, above = defaultdict(list), {}
    for route in design["transitions"]:
        source, test = route["source"], route.get("condition", True)
        test = test[-1] if test is not True and test[0] == "and" else test
        if test is not True:
            op, (_, slot), number = test
            if slot not in asked or number > above.get(source, number):
                continue
            above |= {source: number} if op == "gt" else {}
        routes[source].append(route)
    nodes = closure([design["start"]], lambda node: [route["target"] for route in routes[node]])
    taken = (route["id"] for node in nodes for route in routes[node])
    return {*map(Kind.NODE.of, nodes), *map(Kind.TRANSITION.of, taken)}


SHAPES = (ring, forms, hub, tangle)
