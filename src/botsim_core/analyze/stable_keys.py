"""Names for the parts of a design that hold no line number and no position in a list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from botsim_core.api.design import Action, Assign, Call, Node, Say, Transition, flatten
from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index
from botsim_core.design.operators import describe
from botsim_core.text.seeds import stable_hash

# A number that stands alone, such as `2` or `2.1.3`, may be a position.
_POSITION = re.compile(r"(?<![\w.])\d+(?:\.\d+)*(?!\w)")


class StableKeys:
    """Some platforms can name a step only by its position, which the next edit may change.

    So a node, question or transition with a number in its id goes by what it does. Parts that are
    alike in that too are counted in their order.
    """

    def __init__(self, index: Index) -> None:
        self.index = index

    def of(self, finding: Finding) -> str:
        """Return what stands for a finding's place in its id."""
        if not finding.element:
            return _unnumbered(f"{finding.where}\n{finding.known_as or finding.message}")
        return self.key(finding.element)

    def key(self, element: str) -> str:
        return self._keys.get(element, element)

    def name(self, element: str) -> str:
        """Return a name for people that lasts as long as the key does."""
        name, key = Element(element).name, self._keys.get(element)
        if key is None:
            return name
        return f"{_unnumbered(name).replace('/#', '')} #{stable_hash(key) % 16**6:06x}"

    def element(self, key: str) -> str:
        """Return the element that has a key now."""
        return self._elements.get(key, key)

    @cached_property
    def _elements(self) -> dict[str, str]:
        return {key: element for element, key in self._keys.items()}

    @cached_property
    def _keys(self) -> dict[str, str]:
        design, keys, seen = self.index.design, dict[str, str](), Counter[str]()
        ways: dict[str, list[Transition]] = defaultdict(list)
        for transition in design.transitions:
            ways[transition.source].append(transition)

        def name(element: Element, stem: str, content: Iterable[str]) -> None:
            key = element.kind.of(f"{_unnumbered(stem)} {stable_hash(*content):x}")
            seen[key] += 1
            keys[element] = key if seen[key] == 1 else f"{key} {seen[key]}"

        for node in design.nodes:
            if _is_numbered(node):
                stem = f"{node.dialog} {node.place.element or node.id}"
                name(node.element, stem, _does(node, ways[node.id]))
            for question in node.questions:
                if node.element in keys or _POSITION.search(question.id):
                    content = (_unnumbered(question.slot), *_action_texts(question.prompt))
                    name(question.element, keys.get(node.element, node.id), content)
        for t in design.transitions:
            source = keys.get(Kind.NODE.of(t.source)) or keys.get(Kind.QUESTION.of(t.source))
            if source or _POSITION.search(t.id):
                content = (source or t.source, _trigger(t), *_action_texts(t.actions))
                name(t.element, t.id.removeprefix(t.source), content)
        return keys


def _is_numbered(node: Node) -> bool:
    """A dialog's first step may bear the dialog's name, and have its number only in its place."""
    of_dialog = node.dialog and node.id.startswith(node.dialog)
    return bool(_POSITION.search(f"{node.id} {node.place.element}" if of_dialog else node.id))


def _unnumbered(text: str) -> str:
    return _POSITION.sub("#", text)


def _does(node: Node, ways: Iterable[Transition]) -> list[str]:
    """A node that does nothing itself is known by its ways on."""
    own = [
        *_action_texts(node.actions),
        *(_unnumbered(question.slot) for question in node.questions),
    ]
    return own or sorted(f"{_trigger(t)} {_unnumbered(t.target or '')}" for t in ways)


def _trigger(transition: Transition) -> str:
    intent = _unnumbered(transition.intent or "")
    return f"{intent} {transition.event} {transition.attempt} {describe(transition.condition)}"


def _action_texts(actions: Iterable[Action]) -> Iterator[str]:
    for action in flatten(actions):
        match action:
            case Say():
                yield from (*action.texts[:1], *action.buttons[:1])
            case Assign(slot=name) | Call(call=name):
                yield _unnumbered(name)
