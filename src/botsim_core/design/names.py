"""The parts of a design as a sentence names them: in the platform's words, and never by an id."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from botsim_core.api.design import (
    LOCAL,
    NO_INPUT,
    NO_MATCH,
    BotDesign,
    Entity,
    Expr,
    Node,
    Place,
    Question,
    Term,
    Transition,
)
from botsim_core.api.element import EACH_TURN, OPENING, Element, Kind
from botsim_core.api.subagent import Handover
from botsim_core.design.operators import UNCONDITIONAL, describe
from botsim_core.text.words import NAMED, plural, quote, shorten, some

_START = "the start of the conversation"
_WHOLE: dict[str, str] = {OPENING: "the greeting", EACH_TURN: "what runs on every turn"}
_EVENTS = {NO_MATCH: "words that are not understood", NO_INPUT: "silence"}
_POSITION = re.compile(r"\d+(\.\d+)*")
_SIMPLE = re.compile(r'the ([a-z ]+) ("[^"]*")(.*)')
_LONGEST = 100


class Names:
    """Each method returns a phrase with its article, such as `the page "Pay"`."""

    def __init__(self, design: BotDesign, part: Callable[[str], object]) -> None:
        self.nouns = design.nouns
        self._design = design
        self._part = part

    def of(self, element: str) -> str:
        """Name any part of the design, also one that it refers to and lacks."""
        element = Element(element)
        match part := self._part(element):
            case Node():
                return self._node(part)
            case Question():
                return self._question(part)
            case Transition():
                return self._transition(part)
            case Entity():
                return self._entity(part)
            case Handover() if element.kind is Kind.HANDOVER:
                return f"the hand-over to {self.node(part.target) if part.target else 'a person'}"
        if element.kind is Kind.SLOT:
            return self.slot(element.name)
        if element.kind is Kind.DESIGN or not element.name:
            return _WHOLE.get(element, "the bot")
        # A part of a kind that only a plugin knows may have its place for a name.
        unknown = Place(element=element.name if element.kind is Kind.OTHER else "")
        placed = self._placed(getattr(part, "place", unknown))
        if element.kind is Kind.GUARD:
            return f"the condition on {placed or quote(element.name)}"
        return placed or _named(getattr(self.nouns, element.prefix, element.prefix), element.name)

    def some(self, elements: Iterable[str]) -> str:
        """Name the first few parts, and count the others. Parts of one kind share their noun."""
        names = list(dict.fromkeys(map(self.of, elements)))
        alike = [found for name in names if (found := _SIMPLE.fullmatch(name))]
        if len(alike) == len(names) > 1 and len({(m[1], m[3]) for m in alike}) == 1:
            return f"the {plural(alike[0][1])} {_listed([m[2] for m in alike])}{alike[0][3]}"
        return _listed(names)

    def node(self, name: str) -> str:
        return self.of(Kind.NODE.of(name))

    def intent(self, name: str) -> str:
        return self.of(Kind.INTENT.of(name))

    def entity(self, name: str) -> str:
        return self.of(Kind.ENTITY.of(name))

    def slot(self, name: str) -> str:
        # With a dot, the name is that of a value within the thing that is marked.
        if (noun := self.nouns.marks.get(name[:1])) and "." not in name:
            return _named(noun, name[1:])
        return _named(self.nouns.slot, self._written(name))

    def call(self, name: str) -> str:
        return _named(self.nouns.call, name)

    def event(self, name: str) -> str:
        return _EVENTS.get(name) or _named("event", name)

    def condition(self, term: Term) -> str:
        """Write a condition as code, since it holds quotation marks of its own."""
        text = describe(self._plain(term))
        is_joined = isinstance(term, Expr) and term.op in ("and", "or")
        return f"`{shorten(text[1:-1] if is_joined else text, 2 * _LONGEST)}`"

    def _plain(self, term: Term) -> Term:
        match term:
            case Expr(op="slot" | "said", args=(str(name), *_)):
                return Expr("slot", self._written(name))
            case Expr(op="answered"):
                return Expr("opaque", "every question is answered")
            case Expr(op="just_filled", args=(str(name), *_)):
                return Expr("opaque", f"{self._written(name)} was just filled")
            case Expr(op="user_text"):
                return Expr("opaque", "the user's words")
            case Expr():
                return Expr(term.op, *map(self._plain, term.args))
        return term

    def _written(self, slot: str) -> str:
        return self.nouns.local + slot.removeprefix(LOCAL) if slot.startswith(LOCAL) else slot

    def _node(self, node: Node) -> str:
        if not self._parts(node.place):
            if node.implicit and node.dialog:
                return _named(self.nouns.dialog, node.dialog)
            if node.implicit or node.id == self._design.start:
                return _START
            return _named(self.nouns.node, node.place.element or node.id)
        return self._placed(node.place) + self._dialog(node)

    def _dialog(self, node: object) -> str:
        """Name a node's dialog where another has a node of the same name."""
        if not isinstance(node, Node) or len(self._dialogs[node.place.element]) < 2:
            return ""
        is_placed = any(name == node.dialog for _, name in self._parts(node.place))
        if is_placed or node.dialog in ("", node.id) or not node.id.startswith(node.dialog):
            return ""
        return f" in {_named(self.nouns.dialog, node.dialog)}"

    def _question(self, question: Question) -> str:
        node = self._asked_at[question.id]
        word, name = (self._parts(question.place) or [("", "")])[-1]
        slot = _named(word, name) if word == self.nouns.slot else self.slot(question.slot)
        return f"the question for {slot} in {self._node(node)}"

    def _entity(self, entity: Entity) -> str:
        """A parser may make up an entity for the values of one slot."""
        word, name = (self._parts(entity.place) or [("", "")])[-1]
        is_made_up = word == self.nouns.slot and entity.id.endswith(name)
        return _named(word, name) if is_made_up else _named(self.nouns.entity, entity.id)

    def _transition(self, route: Transition) -> str:
        node = self._asked_at.get(route.source) or self._part(Kind.NODE.of(route.source))
        source = self._part(Kind.QUESTION.of(route.source)) or node
        parts, dialog = self._parts(route.place), self._dialog(node)
        is_plain = route.intent is None and route.event is None and route.condition in UNCONDITIONAL
        noun = self.nouns.transition
        if not parts:
            owner = self.of(source.element) if isinstance(source, Node | Question) else "the bot"
        elif isinstance(source, Node | Question) and route.place.element == source.place.element:
            owner = _joined(parts) + dialog
        elif is_plain and route.condition is True and parts[1:] and parts[-1][0] == noun:
            return f"the unconditional {noun} of {_joined(parts[:-1])}{dialog}"
        else:
            word, name = parts[-1]
            return _joined(parts if name else [*parts[:-1], (noun, word)]) + dialog
        # The export gives it no name of its own, so it goes by what sets it off.
        if route.implicit and parts:
            return owner
        within = f" in {owner}" if source or parts else ""
        if route.event is not None:
            return f"the {self.nouns.handler} for {self.event(route.event)}{within}"
        if is_plain:
            return f"the {noun} from {owner}"
        trigger = self.intent(route.intent) if route.intent else self.condition(route.condition)
        return f"the {noun} for {trigger}{within}"

    def _placed(self, place: Place) -> str:
        return _joined(self._parts(place))

    def _parts(self, place: Place) -> list[tuple[str, str]]:
        """Return the words and names of a place, or nothing if it is not written that way."""
        before, *pieces = self._words.split(place.element)
        names = (name.strip() for name in pieces[1::2])
        return [] if before else list(zip(pieces[::2], map(_unquoted, names), strict=True))

    @cached_property
    def _words(self) -> re.Pattern[str]:
        n = self.nouns
        own = (n.node, n.transition, n.handler, n.slot, n.entity, n.intent, n.dialog, n.tool)
        words = sorted({*own, n.subagent, *n.places, "example"}, key=len, reverse=True)
        return re.compile(f"(?:^|, )({'|'.join(map(re.escape, words))})(?= |$)")

    @cached_property
    def _asked_at(self) -> dict[str, Node]:
        return {question.id: node for node in self._design.nodes for question in node.questions}

    @cached_property
    def _dialogs(self) -> dict[str, set[str]]:
        dialogs: dict[str, set[str]] = defaultdict(set)
        for node in self._design.nodes:
            dialogs[node.place.element].add(node.dialog)
        return dialogs


def _listed(names: list[str]) -> str:
    return (
        some(names)
        if len(names) > NAMED or len(names) < 2
        else f"{some(names[:-1])} and {names[-1]}"
    )


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] == '"' else name


def _named(noun: str, name: str) -> str:
    if not name:
        return f"the {noun}"
    return f"the {noun} " + (f"`{shorten(name, _LONGEST)}`" if '"' in name else quote(name))


def _joined(parts: list[tuple[str, str]]) -> str:
    """Name the innermost part first. One within another may be known only by its position."""
    named = (
        f"{word} {name}" if depth and _POSITION.fullmatch(name) else _named(word, name)
        for depth, (word, name) in enumerate(parts)
    )
    return " of ".join(reversed(list(named)))
