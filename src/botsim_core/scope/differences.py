"""How two versions of a design differ, part by part."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from attrs import evolve

from botsim_core.api.design import (
    Action,
    Call,
    Entity,
    If,
    Intent,
    Node,
    Place,
    Question,
    Say,
    Transition,
)
from botsim_core.api.element import Element, Kind
from botsim_core.api.scope import Edit
from botsim_core.api.subagent import Tool
from botsim_core.design.index import Index
from botsim_core.scope.pairing import Pairing

Listed = Intent | Entity | Node | Question | Transition | Tool
# What bears on every conversation. `records` only suggest values, and no run sends the
# `other_messages`.
_OF_THE_WHOLE = """language opening each_turn small_talk unfilled loose scripts learnt tentative
    observed parameters prompted""".split()


class Difference(NamedTuple):
    """A part as it was and as it is. `depth` tells how much of it differs.

    `hints` are what a parser infers from elsewhere in the export, such as the slots that a webhook
    is likely to set, and `words` are its messages.
    """

    before: Listed | None
    after: Listed | None
    depth: Literal["hints", "words", "logic"]

    @property
    def part(self) -> Listed:
        part = self.after or self.before
        assert part is not None
        return part

    def edit(self, pairing: Pairing) -> Edit:
        index, element = pairing.new if self.after else pairing.old, self.part.element
        where = str(index.place(element))
        if self.before and self.after:
            return Edit(element=element, kind="edited", where=where)
        return Edit(element=element, kind="added" if self.after else "removed", where=where)


def parts_of(index: Index) -> Iterator[Listed]:
    design = index.design
    lists: tuple[Iterable[Listed], ...] = (
        design.nodes,
        index.questions.values(),
        design.transitions,
    )
    return chain(*lists, design.intents, design.entities, design.tools)


def differs_as_a_whole(pairing: Pairing) -> bool:
    old, new = pairing.old.design, pairing.new.design
    greeting = old.greeting and pairing.name(Kind.INTENT, old.greeting)
    if (pairing.name(Kind.NODE, old.start), greeting) != (new.start, new.greeting):
        return True
    return any(getattr(old, name) != getattr(new, name) for name in _OF_THE_WHOLE)


def differences(pairing: Pairing) -> list[Difference]:
    """A part that was only renamed, or stands at another line, does not differ."""
    olds = {part.element: part for part in parts_of(pairing.old)}
    moved, found = _reordered(pairing), list[Difference]()
    for after in parts_of(pairing.new):
        if (before := olds.get(pairing.earlier.get(after.element, Element()))) is None:
            found.append(Difference(None, after, "logic"))
            continue
        one, other = _comparable(_renamed(before, after, pairing)), _comparable(after)
        if after.element in moved:
            found.append(Difference(before, after, "logic"))
        elif one == other:
            continue
        elif _bare(one, words=True) == _bare(other, words=True):
            found.append(Difference(before, after, "hints"))
        else:
            is_wording = _bare(one, words=False) == _bare(other, words=False)
            found.append(Difference(before, after, "words" if is_wording else "logic"))
    gone = (part for element, part in olds.items() if element not in pairing.later)
    return found + [Difference(part, None, "logic") for part in gone]


def _reordered(pairing: Pairing) -> set[str]:
    """Return the routes and questions that have changed places with another that they kept."""
    lists: dict[Any, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for route in pairing.old.design.transitions:
        if now := pairing.new.transition(pairing.later.get(route.element, "")):
            lists[now.source, now.intent, now.event][0].append(now.element)
    for route in pairing.new.design.transitions:
        if route.element in pairing.earlier:
            lists[route.source, route.intent, route.event][1].append(route.element)
    for node in pairing.new.design.nodes:
        if before := pairing.old.node(pairing.earlier.get(node.element, "")):
            lists[node.id] = (
                [pairing.later[q.element] for q in before.questions if q.element in pairing.later],
                [q.element for q in node.questions if q.element in pairing.earlier],
            )
    pairs = (pair for old, new in lists.values() for pair in zip(old, new, strict=True))
    return {now for was, now in pairs if was != now}


def _renamed(part: Listed, now: Listed, pairing: Pairing) -> Listed:
    """Return an earlier part with the names that all have now."""
    if isinstance(part, Transition) and isinstance(now, Transition):
        intent = part.intent and pairing.name(Kind.INTENT, part.intent)
        target = part.target and pairing.name(Kind.NODE, part.target)
        return evolve(part, id=now.id, source=now.source, intent=intent, target=target)
    if isinstance(part, Node) and isinstance(now, Node):
        shares, inherits = (tuple(map(pairing.source, own)) for own in (part.shares, part.inherits))
        names: dict[str, Any] = {"id": now.id, "dialog": now.dialog, "traced_as": now.traced_as}
        return evolve(part, shares=shares, inherits=inherits, **names)
    return evolve(part, id=now.id)


def _comparable(part: Listed) -> Listed:
    if not isinstance(part, Node):
        return evolve(part, place=Place())
    subagent = part.subagent and evolve(
        part.subagent,
        tools=_placeless(part.subagent.tools),
        handovers=_placeless(part.subagent.handovers),
        examples=_placeless(part.subagent.examples),
    )
    return evolve(part, place=Place(), questions=(), subagent=subagent)


def _placeless(parts: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(evolve(part, place=Place()) for part in parts)


def _bare(part: Listed, *, words: bool) -> Listed:
    """Return a part without its hints, and without its messages unless `words` are to stay."""
    match part:
        case Node():
            return evolve(part, actions=_bare_actions(part.actions, words), final=False)
        case Question():
            return evolve(part, prompt=_bare_actions(part.prompt, words), also_fills={})
        case Transition():
            return evolve(part, actions=_bare_actions(part.actions, words))
    return part


def _bare_actions(actions: Sequence[Action], words: bool) -> tuple[Action, ...]:
    def bare(action: Action) -> Action:
        if isinstance(action, If):
            then, otherwise = (_bare_actions(own, words) for own in (action.then, action.otherwise))
            return evolve(action, then=then, otherwise=otherwise)
        return Call(call=action.call) if isinstance(action, Call) else action

    return tuple(bare(action) for action in actions if words or not isinstance(action, Say))
