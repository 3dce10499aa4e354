"""Saying the same words to the base and to the present bot, and noting where the replies differ."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

from attrs import evolve

from botsim_core.api.client import BotTurn, Session
from botsim_core.api.element import Kind
from botsim_core.api.episode import Episode
from botsim_core.api.errors import TransportError
from botsim_core.api.finding import Line
from botsim_core.api.goal import Goal, UserAct
from botsim_core.api.scope import BehaviourChange
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index, Message
from botsim_core.scope.changes import Changed
from botsim_core.simulate.dialog import worded
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Channel, Transport
from botsim_core.text.crashes import without_secrets
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import normalise

_ENDED = "(ends the conversation)"


class _Turn(NamedTuple):
    """A reply, and what it answers. The first is what the bot says unasked."""

    act: UserAct | None
    reply: tuple[Line, ...]
    node: str | None


class _Wordings:
    """Tells which designed messages a text may be, and which wording of them."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._known: dict[str, dict[Message, int]] = {}

    def of(self, text: str) -> dict[Message, int]:
        if text not in self._known:
            plain = normalise(text)
            self._known[text] = {
                message: number
                for message in self.index.messages.values()
                for number, template in enumerate(message.templates)
                if not template.is_blank and template.capture(plain) is not None
            }
        return self._known[text]

    def are_variants(self, one: str, other: str) -> bool:
        """The same wording with other values in it is no variant."""
        theirs = self.of(other)
        return any(
            theirs.get(message, number) != number for message, number in self.of(one).items()
        )

    def name(self, text: str) -> str:
        """Return a name for a message that holds whatever its wording and its values."""
        return min((message.templates[0].source for message in self.of(text)), default=text)


class BehaviourChanges:
    """Gathers the changes of one language. Each is shown once, by its shortest conversation."""

    def __init__(self, changed: Changed, graph: Graph) -> None:
        self.changed = changed
        self.graph = graph
        self.old, self.new = _Wordings(changed.pairing.old), _Wordings(changed.pairing.new)
        self._shortest: dict[Hashable, BehaviourChange] = {}
        self._counts: Counter[Hashable] = Counter()

    def result(self) -> list[BehaviourChange]:
        found = (evolve(change, count=self._counts[key]) for key, change in self._shortest.items())
        return sorted(found, key=lambda change: (change.where, len(change.way), -change.count))

    def replay(self, goals: Iterable[Goal], old: Runner, new: Runner) -> None:
        """Both bots are local, and get the same words, the same mock replies and the same seed."""
        scripts: dict[Hashable, Goal] = {}
        for goal in (goal for goal in goals if not (goal.subagent or goal.logged)):
            words = tuple(worded(act).text for act in goal.agenda)
            scripts.setdefault((words, repr(goal.mocks)), goal)
        before, after = _play(old, scripts.values()), _play(new, scripts.values())
        differing = [
            n for n, pair in enumerate(zip(before, after, strict=True)) if pair[0] != pair[1]
        ]
        # What the base itself does not say twice, such as the time of day, is no change.
        chosen = list(scripts.values())
        again = _play(old, [chosen[number] for number in differing]) if differing else []
        for number, second in zip(differing, again, strict=True):
            self._compare(before[number], after[number], second)

    def _compare(self, before: list[_Turn], after: list[_Turn], again: list[_Turn]) -> None:
        way: list[Line] = []
        for old, new, second in zip(before, after, again, strict=False):
            way += [Line(speaker="user", text=worded(new.act).text)] if new.act else ()
            if not self._is_alike(old.reply, new.reply):
                if self._is_alike(old.reply, second.reply):
                    self._add(tuple(way), old.reply, new.reply, new.act)
                # Once the two are at different places, the rest follows from this change.
                if not self._is_in_step(old, new):
                    return
            way += new.reply

    def _is_alike(self, before: Sequence[Line], after: Sequence[Line]) -> bool:
        return len(before) == len(after) and all(map(self._is_same, before, after))

    def _is_same(self, one: Line, other: Line) -> bool:
        return one.buttons == other.buttons and (
            one.text == other.text
            or all(own.are_variants(one.text, other.text) for own in (self.old, self.new))
        )

    def _is_in_step(self, old: _Turn, new: _Turn) -> bool:
        is_same_end = self._is_alike(old.reply[-1:], new.reply[-1:])
        if old.node is None or new.node is None or is_same_end:
            return is_same_end
        is_reworded = all(each.depth != "logic" for each in self.changed.differences)
        return is_reworded and self.changed.pairing.name(Kind.NODE, old.node) == new.node

    def add_departures(self, episodes: Iterable[Episode]) -> None:
        """Where the base cannot be played, its design stands in for what it would have said."""
        for episode in episodes:
            lines, turn = episode.transcript, episode.unjudged
            faults = (f for f in episode.faults if f.severity == "error" and not f.designed)
            due = [(fault.line, fault.expected) for fault in faults]
            if turn and turn.observed:
                # From text alone, other words are no fault. They end the conversation.
                said = (n for n, line in enumerate(lines) if line.speaker == "user")
                due.append((max(said, default=0), turn.expected))
            for at, expected in due:
                at += any(line.speaker == "user" for line in lines[at : at + 1])
                reply = tuple(takewhile(lambda line: line.speaker == "bot", lines[at:]))
                is_designed = all(self.new.of(line.text) for line in reply)
                if is_designed and self.old.of(expected):
                    self._add(lines[:at], (Line(speaker="bot", text=expected),), reply, None)

    def _add(
        self,
        way: tuple[Line, ...],
        before: tuple[Line, ...],
        after: tuple[Line, ...],
        act: UserAct | None,
    ) -> None:
        lost = [line for line in before if not any(self._is_same(line, own) for own in after)]
        gained = [line for line in after if not any(self._is_same(own, line) for own in before)]
        element = self._cause(lost, gained, act)
        key = (
            element,
            frozenset(self.old.name(line.text) for line in lost),
            frozenset(self.new.name(line.text) for line in gained),
        )
        self._counts[key] += 1
        if key not in self._shortest or len(way) < len(self._shortest[key].way):
            where = str(self.graph.index.place(element))
            self._shortest[key] = BehaviourChange(
                element=element, where=where, way=way, before=before, after=after
            )

    def _cause(self, lost: Sequence[Line], gained: Sequence[Line], act: UserAct | None) -> str:
        """Return the edit that has one of the messages, or else the one nearest to the user."""
        pairing, node_of = self.changed.pairing, self.graph.node_of
        owners = {m.owner for line in lost for m in self.old.of(line.text)}
        owners |= {m.owner for line in gained for m in self.new.of(line.text)}
        here = Kind.NODE.of(act.node if act and act.node else self.graph.start.name)
        here = here if here in node_of else pairing.later.get(here, here)
        nodes = {node_of[owner].element for owner in owners if owner in node_of}

        def rank(edit: tuple[str, str, str]) -> tuple[bool, ...]:
            own, shown, intent = edit
            is_here = shown in node_of and node_of[shown].element == here
            is_asked = act is not None and act.intent == intent
            is_near = shown in node_of and node_of[shown].element in nodes
            return is_here and is_asked, own in owners, is_asked, is_here, is_near

        return max(self._edits, key=rank, default=("", here, ""))[1]

    @cached_property
    def _edits(self) -> list[tuple[str, str, str]]:
        """For each: its element, the present one that stands for it, and its intent."""
        pairing = self.changed.pairing
        old_nodes, found = Graph(pairing.old).node_of, list[tuple[str, str, str]]()
        for each in (each for each in self.changed.differences if each.depth != "hints"):
            shown = own = each.part.element
            if each.after is None:
                node = old_nodes.get(own)
                shown = pairing.later.get(node.element if node else own, self.graph.start)
            intent = own.name if own.kind is Kind.INTENT else getattr(each.part, "intent", "")
            found.append((own, shown, intent or ""))
        return found


def _play(runner: Runner, goals: Iterable[Goal]) -> list[list[_Turn]]:
    numbers = count(1)

    async def talk(goal: Goal, transport: Transport) -> list[_Turn]:
        session = Session(
            id=f"{runner.job.run_id}-again-{next(numbers)}",
            seed=stable_hash(runner.settings.run.seed, goal.id),
            mocks=goal.mocks if runner.traits.takes_mocks else {},
            language=runner.index.design.language,
        )
        channel, turns = Channel(transport, runner.client, session), list[_Turn]()
        act: UserAct | None = None
        try:
            turns.append(_turn(None, reply := await channel.start()))
            for act in goal.agenda:
                text = worded(act).text
                if reply.ended or not (text or runner.traits.takes_silence):
                    break
                turns.append(_turn(act, reply := await channel.send(text)))
        except TransportError as error:
            turns.append(_Turn(act, (Line(speaker="bot", text=f"(breaks off: {error})"),), None))
        finally:
            await channel.close()
        return turns

    async def work(transport: Transport) -> list[list[_Turn]]:
        return [await talk(goal, transport) for goal in goals]

    return runner.within_loop(work)


def _turn(act: UserAct | None, turn: BotTurn) -> _Turn:
    return _Turn(act, tuple(_lines(turn)), turn.trace.node if turn.trace else None)


def _lines(turn: BotTurn) -> Iterator[Line]:
    texts = [*map(without_secrets, turn.messages)] or [""] * bool(turn.buttons)
    for number, text in enumerate(texts, 1):
        yield Line(speaker="bot", text=text, buttons=tuple(turn.buttons) * (number == len(texts)))
    if turn.cards:
        yield Line(speaker="bot", text="(sends a card, an image or a transfer)")
    if turn.ended:
        yield Line(speaker="bot", text=_ENDED)
