"""Dialog act maps: each message by what it does, gathered for each dialog over the graph."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from botsim_core.api.design import NO_INPUT, NO_MATCH, Node, Question, Transition
from botsim_core.api.element import Kind
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index, Message

# How many elements to pass in search of the words that open or close a dialog.
_LOOKAHEAD = 50


def question_act(index: Index, question: Question) -> str:
    """Return the kind of bot act that a question is."""
    if index.vocabulary(question.entity).entity.system == "boolean":
        return "confirm"
    return "choice" if question.choices else "request"


class ActMap:
    """The acts of a design."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.owned: dict[str, list[Message]] = defaultdict(list)
        for message in index.messages.values():
            self.owned[message.owner].append(message)

    def act(self, message: Message) -> str:
        """Return the name of a message's act, such as `request_city` or `retry_city`."""
        if message.act:
            return message.act
        if isinstance(question := self.index.part(message.owner), Question):
            return f"{question_act(self.index, question)}_{question.slot}"
        transition = self.index.transition(message.owner)
        if transition and transition.event in (NO_MATCH, NO_INPUT):
            asked = self.index.questions.get(transition.source)
            return f"retry_{asked.slot}" if asked else "intent_failure_message"
        return (
            "request_intent" if message.owner == Kind.NODE.of(self.index.design.start) else "inform"
        )

    @cached_property
    def openers(self) -> dict[str, list[Message]]:
        """For each intent, the first messages that show that the bot took it."""
        result: dict[str, list[Message]] = defaultdict(list)
        for transition in self.index.design.transitions:
            if transition.intent is not None:
                result[transition.intent] += self._first_words(transition)
        return dict(result)

    def _first_words(self, transition: Transition) -> Iterator[Message]:
        queue, seen = [transition], {transition.id}
        for current in queue:
            node = self.index.nodes.get(current.target or "")
            owners = [current.element]
            if node is not None:
                owners += [node.element, *(q.element for q in node.questions)]
            if spoken := next((self.owned[o] for o in owners if self.owned.get(o)), None):
                yield spoken[0]
            elif node is not None and len(queue) < _LOOKAHEAD:
                queue += [t for t in self.index.routes(node) if t.id not in seen]
                seen.update(t.id for t in queue)

    def _closers(self, graph: Graph) -> set[str]:
        """Return the ids of the last messages before a designed end."""
        queue = [t.element for t in self.index.design.transitions if self._closes(t)]
        queue += (node.element for node in self.index.design.nodes if node.final)
        seen, found = set(queue), set()
        for element in queue:
            if self.owned.get(element):
                found.add(self.owned[element][-1].id)
            elif element != graph.start:
                earlier = [e for e in graph.before(element) if e not in seen]
                seen.update(earlier)
                queue += [e for e in earlier if e.kind is not Kind.INHERITED]
        return found

    def _closes(self, transition: Transition) -> bool:
        start = self.index.design.start
        if transition.event is not None:
            return False
        if transition.stays:
            return transition.source == start and transition.intent is not None
        return transition.move in ("end", "return") or transition.target == start

    def aggregate(self, graph: Graph) -> dict[str, Any]:
        """Return the content of `act_map.json`."""
        dialogs: dict[str, list[Node]] = defaultdict(list)
        for node in self.index.design.nodes:
            dialogs[node.dialog or self.index.design.name].append(node)
        openers = {message.id for messages in self.openers.values() for message in messages}
        closers = self._closers(graph)
        result = {}
        for dialog, nodes in dialogs.items():
            acts: dict[str, dict[str, None]] = defaultdict(dict)
            for element in graph.within_task([node.element for node in nodes]):
                for message in self.owned.get(element, ()):
                    names = [self.act(message)]
                    if message.id in openers:
                        names.append("intent_success_message")
                    if message.id in closers:
                        names.append("dialog_success_message")
                    for name in names:
                        acts[name].update(dict.fromkeys(t.source for t in message.templates))
            result[dialog] = {name: list(texts) for name, texts in acts.items()}
        small_talk = [*self.index.design.small_talk, *self.index.overlay.small_talk]
        return {"dialogs": result, "small_talk": small_talk}
