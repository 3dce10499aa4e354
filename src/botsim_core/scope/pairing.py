"""Which part of an earlier design became which part of the present one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Protocol, TypeVar

from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.api.design import Action, Node, Question, Say, Transition, flatten
from botsim_core.api.element import Element, Kind
from botsim_core.design.index import Index


class _Named(Protocol):
    @property
    def element(self) -> Element: ...


T = TypeVar("T", bound=_Named)


class Pairing:
    """An id may hold a position, a condition or a name, and an edit can change any of those.

    So parts go together first by what they do, then by their ids, and then by what they still have
    in common. `later` and `earlier` give each paired element's name in the other design.
    """

    def __init__(self, old: Index, new: Index) -> None:
        self.old, self.new = old, new
        self.old_keys, self.new_keys = StableKeys(old), StableKeys(new)
        self.later: dict[str, Element] = {}
        self.earlier: dict[str, Element] = {}
        before, after = old.design, new.design
        self._pair(before.intents, after.intents, lambda i, _: i.id, lambda i, _: i.utterances)
        self._pair(before.entities, after.entities, lambda entity, _: entity.id)
        self._pair(before.tools, after.tools, lambda tool, _: tool.id)
        self._pair(before.nodes, after.nodes, self._key, _content, lambda node, _: node.id)
        self._pair(
            list(old.questions.values()),
            list(new.questions.values()),
            lambda question, is_old: (self._asker(question, is_old), question.slot),
            self._asker,
        )
        self._pair(
            before.transitions,
            after.transitions,
            lambda t, is_old: (self._trigger(t, is_old), self._effect(t, is_old)),
            self._trigger,
            self._effect,
            # A group that was renamed has no part of its own by which to be known.
            lambda t, is_old: (
                (self._trigger(t, is_old)[1:], self._effect(t, is_old)[1:])
                if self._is_renamed_group(t.source, is_old)
                else ()
            ),
        )

    def _pair(
        self, olds: Sequence[T], news: Sequence[T], *keys: Callable[[T, bool], Hashable]
    ) -> None:
        """Pair what is left by each key in turn, and alike parts in their order."""
        for key in keys:
            waiting: dict[Hashable, deque[Element]] = defaultdict(deque)
            for part in news:
                waiting[key(part, False)].append(part.element)
            for part in olds:
                if (own := key(part, True)) and (alike := waiting.get(own)):
                    self.later[part.element] = found = alike.popleft()
                    self.earlier[found] = part.element
            olds = [part for part in olds if part.element not in self.later]
            news = [part for part in news if part.element not in self.earlier]

    def name(self, kind: Kind, name: str) -> str:
        """Return what the earlier design's part of that kind and id is called now."""
        found = self.later.get(kind.of(name))
        return found.name if found else name

    def source(self, name: str) -> str:
        """Return what an earlier source of transitions is called now."""
        return self.name(Kind.NODE if name in self.old.nodes else Kind.QUESTION, name)

    def _key(self, node: Node, is_old: bool) -> str:
        return (self.old_keys if is_old else self.new_keys).key(node.element)

    def _asker(self, question: Question, is_old: bool) -> str:
        if is_old:
            return self.later.get(self.old.asked_at[question.id].element, "")
        return self.new.asked_at[question.id].element

    def _source(self, route: Transition, is_old: bool) -> Hashable:
        """The source of a node that is gone must not pass for a new node with the same id."""
        if not is_old:
            return route.source
        kind = Kind.NODE if route.source in self.old.nodes else Kind.QUESTION
        is_gone = self.old.part(own := kind.of(route.source)) and own not in self.later
        return None if is_gone else self.source(route.source)

    def _trigger(self, route: Transition, is_old: bool) -> tuple[Hashable, ...]:
        intent = route.intent and (self.name(Kind.INTENT, route.intent) if is_old else route.intent)
        return self._source(route, is_old), intent, route.event, route.attempt, route.condition

    def _effect(self, route: Transition, is_old: bool) -> tuple[Hashable, ...]:
        target = route.target and (self.name(Kind.NODE, route.target) if is_old else route.target)
        return self._source(route, is_old), target, route.move, _texts(route.actions)

    def _is_renamed_group(self, source: str, is_old: bool) -> bool:
        own, other = (self.old, self.new) if is_old else (self.new, self.old)
        return not (source in own.nodes or source in own.questions or source in other.handlers)


def _texts(actions: Sequence[Action]) -> tuple[tuple[str, ...], ...]:
    return tuple(action.texts for action in flatten(actions) if isinstance(action, Say))


def _content(node: Node, _: bool) -> Hashable:
    """What a node that was renamed is known by. One that says and asks nothing has none."""
    said, asked = _texts(node.actions), tuple((q.slot, _texts(q.prompt)) for q in node.questions)
    return (said, asked) if said or asked else ()


class PairedKeys(StableKeys):
    """Gives the earlier design's findings the ids and symptoms that they have in the present."""

    def __init__(self, pairing: Pairing) -> None:
        super().__init__(pairing.old)
        self._pairing = pairing

    def key(self, element: str) -> str:
        now = self._pairing.later.get(element)
        return self._pairing.new_keys.key(now) if now else self._pairing.old_keys.key(element)

    def name(self, element: str) -> str:
        now = self._pairing.later.get(element)
        return self._pairing.new_keys.name(now) if now else self._pairing.old_keys.name(element)
