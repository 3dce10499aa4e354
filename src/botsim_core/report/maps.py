"""What the page draws its two maps from: the conversation graph, and the utterances."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from typing import Any

from botsim_core.analyze.paths import END, Link, routes_of
from botsim_core.api.design import NO_INPUT, NO_MATCH, Expr, Node, Say, Transition, flatten
from botsim_core.api.summary import Summary
from botsim_core.design.graph import Graph
from botsim_core.design.names import Names
from botsim_core.text.words import readable, shorten, words

_POINTS, _NEIGHBOURS, _COMMON = 900, 10, 90
_EVENTS: dict[str | None, str] = {NO_MATCH: "not understood", NO_INPUT: "silence"}


def graph_data(graph: Graph, summary: Summary) -> dict[str, Any]:
    design, visits = graph.index.design, summary.coverage.visits
    reasons = {gap.element: gap.reason for gap in summary.coverage.uncovered}
    groups, direct, detours, rests, meets = routes_of(graph)

    def state(element: str) -> dict[str, Any]:
        real = {"real": summary.logs.traffic.get(element, 0)} if summary.logs else {}
        return {"visits": visits.get(element, 0), "reason": reasons.get(element), **real}

    def link_data(link: Link) -> dict[str, Any]:
        assert link.transition is not None
        numbers = {"needs": link.needs, **link.effect._asdict()}
        given = {key: sorted(own) for key, own in numbers.items() if own}
        when = _when(link.transition, graph.index.names)
        return {"to": link.to, "when": when, **given, **state(link.transition.element)}

    nodes = [
        {"id": n.id, "dialog": n.dialog, "implicit": n.implicit, "where": readable(str(n.place))}
        | {"says": _first_words(n), "direct": direct[n.id], "detours": detours[n.id]}
        | ({"meets": sorted(meets[n.id])} if meets[n.id] else {})
        | state(n.element)
        for n in design.nodes
    ]
    links = {name: [*map(link_data, own)] for name, own in groups.items()}
    ends = {"start": design.start, "end": END, "rests": rests}
    return {**ends, "nodes": nodes, "groups": list(links.items())}


def _first_words(node: Node) -> str:
    actions = flatten([*node.actions, *(a for question in node.questions for a in question.prompt)])
    return shorten(next((a.texts[0] for a in actions if isinstance(a, Say) and a.texts), ""), 240)


def _when(transition: Transition, names: Names) -> str:
    term = transition.condition
    tests = term.args if isinstance(term, Expr) and term.op == "and" else (term,)
    parts = (names.condition(t).strip("`") for t in tests if t not in (True, Expr("answered")))
    trigger = transition.intent or _EVENTS.get(transition.event, transition.event)
    return shorten(", ".join(filter(None, [trigger, *parts])), 160)


def neighbours(texts: Sequence[dict[str, Any]]) -> list[list[tuple[int, float]]]:
    """Return for each of the first texts its nearest others, with the cosine of their TF-IDF."""
    features = [_features(each["text"]) for each in texts[:_POINTS]]
    counts = Counter(feature for own in features for feature in own)
    vectors, holders = [], defaultdict(list)
    for number, own in enumerate(features):
        # The commonest tell nothing, and would cost the most.
        weights = {f: math.log(len(features) / counts[f]) for f in own if 1 < counts[f] <= _COMMON}
        length = math.hypot(*weights.values()) or 1
        vectors.append({feature: weight / length for feature, weight in weights.items()})
        for feature, weight in vectors[-1].items():
            holders[feature].append((number, weight))
    result = []
    for number, vector in enumerate(vectors):
        cosines: dict[int, float] = defaultdict(float)
        for feature, weight in vector.items():
            for other, theirs in holders[feature]:
                cosines[other] += weight * theirs
        cosines.pop(number, None)
        nearest = nlargest(_NEIGHBOURS, cosines, key=cosines.__getitem__)
        result.append([(other, round(cosines[other], 2)) for other in nearest])
    return result


def _features(text: str) -> list[str]:
    """Runs of letters serve for any script, and outlast a typo."""
    padded = [f" {word} " for word in words(text[:200]).split()]
    size = 4 if text.isascii() else 3
    return sorted({word[n : n + size] for word in padded for n in range(len(word) - size + 1)})
