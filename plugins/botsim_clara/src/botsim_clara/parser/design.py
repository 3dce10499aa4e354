"""A bot as a `BotDesign`: what its author means it to do, not what Clara makes of that."""

from collections.abc import Iterator, Sequence
from string import Formatter
from typing import Any

from botsim_clara.folder import DEFAULTS
from botsim_clara.parser.bot import NO_REPLY
from botsim_clara.parser.entries import UNFIXED, Entry, Qualifier, Reply, Starter, heard
from botsim_clara.parser.scenes import HUB, MAX_SCENES, START, Scene, Scenes
from botsim_core import (
    NO_MATCH,
    Action,
    Assign,
    BotDesign,
    DesignWarning,
    Entity,
    EntityValue,
    Expr,
    Intent,
    Node,
    Nouns,
    Place,
    Say,
    Span,
    Term,
    Transition,
    Utterance,
    all_of,
    any_of,
    escape_braces,
)

FALLBACK = "null_response"
_OPS = {"$gt": "gt", "$eq": "eq", "$lt": "lt", "$lte": "le", "$gte": "ge", "val": "eq"}
_DRAW = Expr("opaque", "Clara's random draw")
_NOUNS = Nouns(
    transition="reply",
    handler="reply",
    entity="class",
    intent="entry",
    dialog="story",
    places=("feeling",),
)


class Description:
    """Builds the design, and remembers which of its transitions each entry became."""

    def __init__(self, scenes: Scenes) -> None:
        self.bot, self.scenes = scenes.bot, scenes
        written = {
            heard(s.said) for e in self.bot.entries if e.kind != "feeling" for s in e.phrases
        }
        # Where a starter is also one that Clara makes for a feeling, the author's own is meant.
        self.entries = {
            entry.id: entry
            for entry in self.bot.entries
            if entry.phrases
            and not (entry.kind == "feeling" and heard(entry.written[0]) in written)
        }
        self.nodes = {scene.node: scene for scene in reversed(scenes.reached)}
        self.routes: dict[str, list[Transition]] = {entry.id: [] for entry in self.bot.entries}
        for entry in scenes.anywhere:
            self._add(START, entry, scenes.offer(START, entry).rest)
        for scene in reversed(self.nodes.values()):
            for entry in scenes.own(scene):
                self._add(scene, entry, scenes.offer(scene, entry).first)

    def design(self) -> BotDesign:
        bot = self.bot
        replies = [reply for entry in self.entries.values() for reply in entry.replies]
        read = {q.name for reply in replies for q in reply.qualifiers or ()}
        return BotDesign(
            name=bot.name,
            nouns=_NOUNS,
            start=HUB,
            intents=tuple(_intent(e) for e in self.entries.values() if self.routes[e.id]),
            entities=tuple(
                Entity(
                    id=name,
                    values=tuple(
                        EntityValue(value=t) for t in {m.text.strip(): 0 for m in members}
                    ),
                    place=members[0].place,
                )
                for name, members in bot.classes.items()
            ),
            nodes=tuple(self._node(scene) for scene in reversed(self.nodes.values())),
            transitions=(*(t for routes in self.routes.values() for t in routes), self._fallback()),
            warnings=tuple(self._warnings()),
            opening=tuple(Assign(slot=n, value=_term(v)) for n, v in bot.variables.items()),
            each_turn=tuple(Assign(slot=n, value=Expr("opaque", n)) for n in UNFIXED if n in read),
        )

    def _node(self, scene: Scene) -> Node:
        entry = self.scenes.reached[scene]
        if entry is None:
            return Node(id=HUB, waits=True, final=True, place=Place(element="the conversation"))
        entry = self.bot.by_id[entry.target or entry.id]
        return Node(
            id=scene.node,
            dialog=entry.place.file,
            inherits=(HUB,),
            waits=True,
            final=True,
            place=entry.place,
        )

    def _add(self, scene: Scene, entry: Entry, replies: Sequence[Reply]) -> None:
        """Replies that are alike but for their words are one transition. Clara draws among them."""
        if entry.id not in self.entries:
            return
        alike: dict[str, list[Reply]] = {}
        for reply in replies:
            effects = self.bot.changes(reply), self.scenes.after(scene, entry, reply).node
            alike.setdefault(repr((self._condition(reply), effects)), []).append(reply)
        groups = list(alike.values())
        conditions = [self._condition(group[0]) for group in groups]
        for number, group in enumerate(groups):
            node = self.scenes.after(scene, entry, group[0]).node
            suffix = f" @ {scene.node}" if scene.node != HUB and entry.kind != "story" else ""
            self.routes[entry.id].append(
                Transition(
                    id=f"{entry.id}{suffix} #{number + 1}",
                    source=scene.node,
                    intent=entry.id,
                    condition=_drawn(conditions[number], conditions[number + 1 :]),
                    actions=self._actions(group),
                    target=node if node in self.nodes else None,
                    move="goto" if node in self.nodes else "leave",
                    implicit=entry.kind == "feeling",
                    place=entry.place,
                )
            )

    def _condition(self, reply: Reply) -> Term:
        if reply.qualifiers is None:
            return True
        return any_of([self._test(qualifier) for qualifier in reply.qualifiers])

    def _test(self, qualifier: Qualifier) -> Term:
        name, operand = qualifier.name, qualifier.operand
        values = [0] if name in UNFIXED else self.bot.values(name)
        if values and all(type(value) in (int, float) for value in (operand, *values)):
            return Expr(_OPS[qualifier.op], Expr("slot", name), operand)
        # Clara compares by Python's rules, under which "1" is not 1.
        holding = [value for value in values if qualifier.holds({name: value})]
        if name in UNFIXED:
            return Expr("opaque", f"{name} {qualifier.op} {operand!r}")
        return any_of([Expr("eq", Expr("slot", name), _term(value)) for value in holding])

    def _actions(self, replies: Sequence[Reply]) -> tuple[Action, ...]:
        changes = self.bot.changes(replies[0])
        values: dict[str, Term] = {}
        texts = (self._template(reply.text, values) for reply in replies if reply.text.strip())
        say = Say(texts=tuple(dict.fromkeys(texts)), values=values)
        assigns = [Assign(slot=name, value=_term(value)) for name, value in changes.items()]
        return (*assigns, say) if say.texts else tuple(assigns)

    def _template(self, text: str, values: dict[str, Term]) -> str:
        """Turn a Python format string into a template. Formatted values could be anything."""
        if text == NO_REPLY:
            return escape_braces(self._null_response())
        if self.bot.unformattable(text):
            return escape_braces(text)
        template = ""
        for literal, name, spec, conversion in Formatter().parse(text):
            template += escape_braces(literal)
            if name is not None:
                known = self.bot.values(name)
                if spec or conversion or not known or not all(map(_is_plain, known)):
                    name = f"{name.replace('{', '').replace('}', '')} as text"
                    values[name] = Expr("opaque", name)
                template += f"{{{name}}}"
        return template

    def _null_response(self) -> str:
        return NO_REPLY if self.bot.null_response is None else self.bot.null_response

    def _fallback(self) -> Transition:
        text = self._null_response()
        return Transition(
            id=FALLBACK,
            source=HUB,
            event=NO_MATCH,
            actions=(Say(texts=(escape_braces(text),) if text.strip() else ()),),
            target=HUB,
            implicit=self.bot.null_response is None,
            place=Place(file="config.json", element=FALLBACK),
        )

    def _warnings(self) -> Iterator[DesignWarning]:
        folder = self.bot.folder
        for name in DEFAULTS:
            if name not in folder.settings:
                message = "Clara does not start without this file, so a default stands in for it."
                yield DesignWarning(message=message, place=Place(file=name))
        for event in self.bot.events:
            message = "Clara sends an event's message to no session, so it is not tested."
            yield DesignWarning(message=message, place=event.place)
        if len(self.scenes.reached) >= MAX_SCENES:
            message = f"Only the first {MAX_SCENES} sets of live contexts are described."
            yield DesignWarning(message=message)


def _intent(entry: Entry) -> Intent:
    groups = {s.member.group for s in entry.phrases if s.member}
    return Intent(
        id=entry.id,
        utterances=tuple(map(_utterance, entry.phrases)),
        slots={f"%{group}": group for group in sorted(groups)},
        literal=entry.kind == "feeling",
        unscoped=entry.kind == "story",
        place=entry.place,
    )


def _utterance(starter: Starter) -> Utterance:
    member = starter.member
    if member is None or not (text := member.text.strip()):
        return Utterance(text=starter.said)
    start = starter.said.rfind(text)
    span = Span(slot=f"%{member.group}", start=start, end=start + len(text))
    return Utterance(text=starter.said, spans=(span,))


def _is_plain(value: Any) -> bool:
    return type(value) in (int, float) or (isinstance(value, str) and value not in ("", "None"))


def _term(value: Any) -> Term:
    return value if isinstance(value, str | int | float) else repr(value)


def _drawn(own: Term, later: Sequence[Term]) -> Term:
    """A reply that qualifies is sure to come only if no later one qualifies too."""
    rivals = any_of(later)
    if rivals is False:
        return own
    chance = _DRAW if rivals is True else Expr("or", Expr("not", rivals), _DRAW)
    return all_of([own, chance])
