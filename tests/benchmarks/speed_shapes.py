"""Designs of any size, in the shapes that are hard on graph algorithms."""

import random


def ring(size, rng):
    """One cycle through every node, with no condition."""
    return [{} for _ in range(size)], [(n, (n + 1) % size, {}) for n in range(size)]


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
    routes = [(0, n, {"condition": ["eq", ["slot", "code"], n]}) for n in range(1, size)]
    return nodes, routes + [(n, 0, {}) for n in range(1, size)]


def wreck(size, rng):
    """Missing targets, unset slots and unreachable nodes all over."""
    nodes = [{"actions": [{"texts": f"Here is {{thing{n}}}."}]} for n in range(size)]
    routes = [(0, n, {"intent": f"i{n}"}) for n in range(1, size, 2)]
    return nodes, routes + [(n, size + n, {}) for n in range(1, size, 3)]


def design_of(shape, size):
    nodes, routes = shape(size, random.Random(size))
    intents = [fields["intent"] for _, _, fields in routes if "intent" in fields]
    return {
        "name": shape.__name__,
        "start": "n0",
        "intents": [{"id": name, "utterances": [f"take me to {name}", "go"]} for name in intents],
        "entities": [{"id": "count", "system": "integer"}],
        "nodes": [{"id": f"n{n}", **fields} for n, fields in enumerate(nodes)],
        "transitions": [
            {"id": f"t{n}", "source": f"n{source}", "target": f"n{target}", **fields}
            for n, (source, target, fields) in enumerate(routes)
        ],
    }


SHAPES = (ring, tangle, hub, wreck)
