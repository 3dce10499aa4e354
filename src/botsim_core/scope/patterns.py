"""The part of a design that `--only` names."""

import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from botsim_core.api.design import Node
from botsim_core.api.element import Element, Kind
from botsim_core.api.errors import BotsimError
from botsim_core.design.graph import Graph, closure
from botsim_core.design.index import Index
from botsim_core.io.records import name_hint
from botsim_core.scope.neighbours import Neighbours
from botsim_core.text.words import plural, quote

_DIALOG, _NODE, _INTENT = "flow", "node", "intent"


def named_part(
    graph: Graph, patterns: Sequence[str]
) -> tuple[dict[str, tuple[str, ...]], set[Element], set[Element]]:
    """Return what each pattern names, all that is tested with it, and what must be reached.

    That is each node and intent that is named on its own. Of a dialog, any one node is enough.
    """
    index, near = graph.index, Neighbours(graph)
    names = list(_names(index))
    matched: dict[str, tuple[str, ...]] = {}
    part: set[Element] = set()
    required: set[Element] = set()
    for pattern in patterns:
        if not (found := _matches(index, names, pattern)):
            nouns = index.design.nouns
            kinds = f"{nouns.dialog}, {nouns.node} or {nouns.intent}"
            raise BotsimError(
                f"No {kinds} of {quote(index.design.name)} is named {quote(pattern)}. "
                + name_hint(pattern, {name for _, name, _ in names})
                + f" A * stands for any text, and so can name several {plural(nouns.node)}.",
                setting="run.only",
            )
        matched[pattern] = tuple(dict.fromkeys(element for _, element in found))
        in_dialogs = {element for kind, element in found if kind == _DIALOG}
        required.update(element for _, element in found if element not in in_dialogs)
        for kind, element in found:
            if node := index.node(element):
                part.update(near.of_node(node))
                part.update(_intents(near, node) if kind == _DIALOG else ())
            else:
                part.update(_task(near, element))
    return matched, part, required


def _names(index: Index) -> Iterator[tuple[str, str, Element]]:
    """Yield each name that a user may give, after its kind and before a part that it stands for."""
    for node in index.design.nodes:
        if node.dialog:
            yield _DIALOG, node.dialog, node.element
        own = {node.id, node.id.removeprefix(f"{node.dialog}/"), node.traced_as} - {""}
        yield from ((_NODE, name, node.element) for name in sorted(own) if not node.implicit)
    yield from ((_INTENT, intent.id, intent.element) for intent in index.design.intents)


def _matches(
    index: Index, names: Sequence[tuple[str, str, Element]], pattern: str
) -> list[tuple[str, Element]]:
    """A name that holds a bracket or a colon is first taken as it stands."""
    nouns, text = index.design.nouns, _folded(pattern)
    kinds = {nouns.dialog: _DIALOG, nouns.node: _NODE, nouns.intent: _INTENT}
    kinds |= {kind: kind for kind in (_DIALOG, _NODE, _INTENT)}
    word, _, rest = text.partition(":")
    readings = [("", text), *([(kinds[word], rest.strip())] if word in kinds else ())]
    for fits in (str.__eq__, fnmatchcase):
        for wanted, glob in readings:
            own = (each for each in names if wanted in ("", each[0]))
            if found := [(kind, part) for kind, name, part in own if fits(_folded(name), glob)]:
                return found
    return []


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()


def _intents(near: Neighbours, node: Node) -> Iterator[Element]:
    """A dialog's intents are those that lead into it, and those that it answers itself."""
    own = (route for route in near.routes_at(node) if route.target is None)
    for route in (*near.routes_into(node), *own):
        yield from near.index.intent_of(route.element)


def _task(near: Neighbours, intent: Element) -> set[Element]:
    """Return an intent, its routes, and what follows until the user asks for something else."""
    index, routes = near.index, near.routes_for(intent.name)

    def following(name: str) -> Iterator[str]:
        node = index.nodes[name]
        for route in near.routes_at(node):
            target = index.nodes.get(route.target or "")
            if target and (route.intent is None or target.dialog == node.dialog):
                yield from {target.id} - {index.design.start}

    entered = {route.target for route in routes if route.target} - {index.design.start}
    nodes = closure(entered & index.nodes.keys(), following)
    parts = (element for name in nodes for element in near.of_node(index.nodes[name]))
    return {Kind.INTENT.of(intent.name), *(route.element for route in routes), *parts}
