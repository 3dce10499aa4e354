"""How users start flows, and how they cancel, correct, digress and return."""

from collections.abc import Iterator
from typing import Any

from attrs import define, evolve, field

from botsim_core import (
    ENGLISH,
    NO_INPUT,
    NO_MATCH,
    Action,
    Assign,
    Expr,
    If,
    Intent,
    Node,
    Place,
    Span,
    Term,
    Transition,
    Utterance,
    all_of,
    words,
)
from botsim_rasa import names
from botsim_rasa.parser.actions import SILENCE
from botsim_rasa.parser.flows import stack as frames
from botsim_rasa.parser.flows.answers import Answers
from botsim_rasa.parser.flows.conditions import Conditions, is_set, negated, slot
from botsim_rasa.parser.flows.openings import Openings
from botsim_rasa.parser.flows.outline import Outline, closure
from botsim_rasa.parser.flows.stack import Stack, end_of, first_of, pattern_of
from botsim_rasa.project.flows import Flow, Step

STARTS, ASIDES = "(flows)", "(patterns)"
_ANEW, _DIGRESSIONS = "(flows, after a task)", "(digressions)"
_COMPLETED, _NO_PATTERN, RESTARTED = "(completed)", "(no pattern)", "(restarted)"
_AFTER_A_TASK = (names.COMPLETED, names.SATISFACTION)
_UNCHANGED = all_of(negated(is_set(name)) for name in (frames.CANCELLED, frames.REWIND))
_IN_PASSING = (names.CHITCHAT, names.HANDOFF, names.SEARCH, names.CLARIFICATION)


@define
class Parts:
    nodes: list[Node] = field(factory=list)
    transitions: list[Transition] = field(factory=list)
    intents: dict[str, Intent] = field(factory=dict)

    def add(self, source: str, label: str, place: Place, **fields: Any) -> None:
        name = f"{source}/{label}"
        self.transitions.append(Transition(id=name, source=source, place=place, **fields))


class Repair:
    """`rest` is the node at which the bot waits with no flow on its stack."""

    def __init__(
        self, outline: Outline, stack: Stack, answers: Answers, openings: Openings, rest: str
    ) -> None:
        self.outline = outline
        self.assistant = outline.assistant
        self.flows = self.assistant.flows
        self.stack = stack
        self.answers = answers
        self.openings = openings
        self.rest = rest
        self.parts = Parts()
        self._corrections = {
            step: list(self._correctable(flow, step))
            for flow in outline.tasks
            for step in flow.collects
        }
        self.corrected = sorted({s.subject for own in self._corrections.values() for s in own})
        self.asks_anew = any(s.always_asks for own in self._corrections.values() for s in own)
        self._startable = [flow for flow in outline.tasks if flow.id in openings.intents]
        # An opening that is a plain yes or no is taken for an answer.
        plain = {words(text) for text in (*ENGLISH.yes, *ENGLISH.no)}
        self._digressions = [
            flow
            for flow in self._startable
            if plain.isdisjoint(words(u.text) for u in openings.intents[flow.id].utterances)
        ]

    def _add(self, source: str, label: str, place: Place, **fields: Any) -> None:
        if (intent := fields.get("intent")) in self.openings.intents:
            self.parts.intents[intent] = self.openings.intents[intent]
        self.parts.add(source, label, place, **{"implicit": True, **fields})

    def _pattern(self, source: str, label: str, pattern: str, *actions: Any, **fields: Any) -> None:
        place = self.flows[pattern].place
        self._add(source, label, place, actions=actions, target=pattern, move="call", **fields)

    def _guard(self, flow: Flow) -> Term:
        is_forced = flow.id in self.openings.forced
        return is_forced or Conditions(self.assistant.slots).holds(flow.guard)

    def add_beginnings(self) -> None:
        """Add what users can do while no task is in hand."""
        place = Place(file=self.assistant.own[0].place.file, element="no flow is active")
        waiting = Node(id=self.rest, inherits=(STARTS, ASIDES), waits=True, final=True, place=place)
        waiting = evolve(waiting, traced_as=names.NO_FORM)
        self.parts.nodes += [
            waiting,
            Node(id=_COMPLETED, inherits=(STARTS,), implicit=True, place=place),
        ]
        self.parts.nodes += (
            Node(id=n, implicit=True, place=place) for n in (_NO_PATTERN, RESTARTED)
        )
        self._add(_NO_PATTERN, "return", place, move="return", raises=frames.RETURNED)
        self._add(RESTARTED, "rest", place, target=self.rest)
        self._misses(self.rest)
        for event in (frames.COMPLETE, frames.ASIDE):
            self._add(STARTS, event, place, event=event, target=_COMPLETED)
        self._add(STARTS, frames.RETURNED, place, event=frames.RETURNED, target=self.rest)
        self._pattern(_COMPLETED, "call", names.COMPLETED)
        self._add(_COMPLETED, "rest", place, target=self.rest)
        after = [name for p in _AFTER_A_TASK for name in self.outline.resets(self.flows[p])]
        for flow in self._startable:
            start = {"intent": flow.id, "condition": self._guard(flow), "target": flow.id}
            self._add(STARTS, flow.id, flow.place, move="call", implicit=False, **start)
            self._add(_ANEW, flow.id, flow.place, actions=self.stack.reset(after), **start)
        for flow in self._digressions:
            self._digress(_DIGRESSIONS, flow)
        for pattern in (flow for flow in self.flows.values() if flow.is_pattern):
            if pattern.id in self.openings.intents and pattern.id not in (names.CANCEL, names.SKIP):
                self._aside(pattern)

    def _aside(self, pattern: Flow) -> None:
        source, target = ASIDES if pattern.id in _IN_PASSING else STARTS, pattern.id
        offered = [flow.name for flow in self.outline.tasks if flow.guard is not False][:2]
        context: dict[str, Term] = {}
        if pattern.id == names.CLARIFICATION:
            context = {"names": Expr("list", *offered)}
        elif pattern.id == names.CHITCHAT and self.stack.refuses_chitchat:
            target, context = names.CANNOT_HANDLE, {"reason": names.NO_CHITCHAT}
        # A search interrupts a task as a flow does.
        alone = pattern.id != names.SEARCH or negated(is_set(frames.INTERRUPTED))
        actions = self.stack.set_context(**context)
        self._pattern(source, pattern.id, target, *actions, intent=pattern.id, condition=alone)

    def _misses(self, node: str) -> None:
        reason = self.stack.set_context(reason=names.NOT_UNDERSTOOD)
        self._pattern(node, "not understood", names.CANNOT_HANDLE, *reason, event=NO_MATCH)
        if node == self.rest and not self.flows[names.INTERNAL_ERROR].is_default:
            kind = self.stack.set_context(error_type=names.EMPTY_MESSAGE)
            self._pattern(node, "empty message", names.INTERNAL_ERROR, *kind, event=NO_INPUT)

    def _digress(self, source: str, flow: Flow) -> None:
        """Only one task is interrupted at a time, and never by a flow that is running."""
        free = [negated(is_set(frames.INTERRUPTED)), Expr("ne", slot(frames.TASK), flow.name)]
        free += [negated(is_set(frames.running(flow)))] * (flow.id in self.outline.callers)
        fields = {"intent": flow.id, "target": flow.id, "move": "call"}
        self._add(
            source, flow.id, flow.place, condition=all_of([*free, self._guard(flow)]), **fields
        )

    def events(self, flow: Flow) -> tuple[str, ...]:
        return () if flow.is_pattern else (f"{flow.id}/(events)",)

    def may_fail(self, flow: Flow) -> bool:
        """Actions are made to fail only where the project says what happens then."""
        return not flow.is_pattern and not self.flows[names.INTERNAL_ERROR].is_default

    def wait(self, flow: Flow, step: Step, node: Node) -> None:
        """Add a node that has a question, with all that a user may do there but answer."""
        inherits: tuple[str, ...] = (_ANEW,) if pattern_of(flow) in _AFTER_A_TASK else ()
        if not flow.is_pattern:
            inherits = (f"{flow.id}/(repair)", *self.events(flow), _DIGRESSIONS, ASIDES)
        self.parts.nodes.append(evolve(node, inherits=inherits))
        self._misses(node.id)
        for earlier in self._corrections.get(step, ()):
            self._correct(node.id, earlier)

    def go_on(self, node: str, target: str, when: Term) -> None:
        """Lead from a node to `target` once a pattern has returned and left its flow as it was."""
        idle = all_of([_UNCHANGED, when])
        self._add(node, "go on", Place(), event=frames.RETURNED, condition=idle, target=target)

    def _correctable(self, flow: Flow, step: Step) -> Iterator[Step]:
        """Yield the question just before this one, and the flow's first."""
        own_slot = self.assistant.slots.get(step.subject)
        is_skipped = own_slot and own_slot.initial is not None and not step.always_asks
        if not self.assistant.has_model or step.is_forced or is_skipped:
            return
        family = closure([flow], self._relatives)
        asked = [own.subject for other in family for own in other.collects]
        earlier = [own for own in self.outline.before(step) if own.kind == "collect"]
        for own in dict.fromkeys([*earlier[:1], *(s for s in flow.collects[:1] if s in earlier)]):
            held = self.assistant.slots.get(own.subject)
            if held is None or own is step or asked.count(own.subject) > 1 or held.rejections:
                continue
            if not held.mappings or any(m.written == "from_llm" for m in held.mappings):
                yield own

    def _relatives(self, flow: Flow) -> Iterator[Flow]:
        yield from (self.outline.flow_of[step] for step in self.outline.callers.get(flow.id, ()))
        yield from self.outline.with_called(flow)

    def _correct(self, node: str, earlier: Step) -> None:
        name, intent = earlier.subject, f"{names.CORRECTION}/{earlier.subject}"
        entity = self.answers.corrections(self.assistant.slots[name])
        lead = f"Sorry, change the {name.replace('_', ' ')} to "
        texts = (lead + value.wordings[0] for value in entity.values)
        self.parts.intents[intent] = Intent(
            id=intent,
            utterances=tuple(
                Utterance(text=t, spans=(Span(slot=frames.NEW_VALUE, start=len(lead), end=len(t)),))
                for t in texts
            ),
            slots={frames.NEW_VALUE: entity.id},
            literal=True,
            unscoped=True,
            place=earlier.place,
        )
        differs = all_of([is_set(name), Expr("ne", slot(name), slot(frames.NEW_VALUE))])
        actions = (
            Assign(slot=frames.CORRECTING, value=name),
            *self.stack.set_context(is_reset_only=earlier.always_asks),
        )
        label = f"correct {name}"
        self._pattern(node, label, names.CORRECTION, *actions, intent=intent, condition=differs)
        # The same value once more, or a first one, is no correction.
        kept = (Assign(slot=name, value=slot(frames.NEW_VALUE)),)
        fields = {"intent": intent, "actions": kept, "target": _NO_PATTERN, "move": "call"}
        self._add(node, f"repeat {name}", earlier.place, **fields)

    def add_frame(self, flow: Flow) -> None:
        """Add the nodes at which a flow begins and ends, and what takes it up after a pattern."""
        end, place = end_of(flow), flow.place
        begin = Node(id=flow.id, dialog=flow.id, implicit=flow.is_pattern, place=place)
        is_called = flow.id in self.outline.callers
        is_begun = flow.id in self.openings.intents or flow.id in self.outline.linkers
        if flow.is_pattern or is_begun or not is_called:
            # A session may begin without a word.
            quiet: tuple[Action, ...] = (SILENCE,) * (flow.id == names.SESSION)
            actions = quiet if flow.is_pattern else self.stack.begin(flow)
            self.parts.nodes.append(evolve(begin, actions=actions))
            if other := self.assistant.other_releases.get(flow.id):
                unsure = Expr("likely", "another release of Rasa", False)
                self._add(flow.id, "other release", place, condition=unsure, target=other.id)
            self._add(flow.id, "(begin)", place, target=first_of(flow))
        self.parts.nodes.append(evolve(begin, id=end, implicit=True))
        leave: dict[str, Any] = {"move": "return", "raises": frames.RETURNED}
        if is_called:
            left = (Assign(slot=frames.running(flow)),)
            called = negated(is_set(frames.IS_TASK))
            self._add(end, "called", place, condition=called, actions=left, **leave)
        actions = self.stack.finish(flow)
        if not flow.is_pattern or flow.id == names.SEARCH:
            actions += self.stack.set_context(previous_flow_name=flow.name)
            if self._may_be_aside(flow):
                raises = frames.ASIDE if flow.completes else frames.RETURNED
                aside = {**leave, "raises": raises, "condition": is_set(frames.IS_ASIDE)}
                self._add(end, "aside", place, actions=actions, **aside)
            leave["raises"] = frames.COMPLETE if flow.completes else frames.FINISHED
        self._add(end, "return", place, actions=actions, **leave)
        if not flow.is_pattern:
            self._events(flow)
            self._interruptions(flow)

    def _may_be_aside(self, flow: Flow) -> bool:
        def linking(own: Flow) -> Iterator[Flow]:
            return (self.outline.flow_of[step] for step in self.outline.linkers.get(own.id, ()))

        return not flow.is_pattern and any(own.is_pattern for own in closure([flow], linking))

    def end_if_cancelled(self, flow: Flow, source: str, event: str | None = None) -> None:
        """A cancelled flow ends, and so does each flow that called it."""
        done = (If(condition=is_set(frames.IS_TASK), then=(Assign(slot=frames.CANCELLED),)),)
        cancelled = {"condition": is_set(frames.CANCELLED), "actions": done, "target": end_of(flow)}
        self._add(source, "cancelled", flow.place, event=event, **cancelled)

    def _events(self, flow: Flow) -> None:
        [group], event = self.events(flow), frames.RETURNED
        self.end_if_cancelled(flow, group, event)
        for step in dict.fromkeys(s for own in flow.collects for s in self._corrections[own]):
            back = {
                "condition": Expr("eq", slot(frames.REWIND), step.subject),
                "actions": (Assign(slot=frames.REWIND),),
                "target": f"{flow.id}/{step.name}",
            }
            self._add(group, f"corrected {step.subject}", step.place, event=event, **back)
        if self.may_fail(flow):
            failed = self.stack.set_context(error_type=names.ACTION_FAILED)
            failed += (Assign(slot=frames.CANCELLED, value=True),)
            self._pattern(group, "failed", names.INTERNAL_ERROR, *failed, event=frames.FAILED)

    def _interruptions(self, flow: Flow) -> None:
        """Each flow has its own transitions for these, so that each is put to the test."""
        group, task = f"{flow.id}/(repair)", slot(frames.TASK)
        if not flow.collects:
            return
        context = self.stack.set_context(previous_flow_name=task)
        self._pattern(
            group, "resume", names.CONTINUE, *context, event=frames.FINISHED, condition=_UNCHANGED
        )
        if names.CANCEL in self.openings.intents:
            context = self.stack.set_context(canceled_name=task)
            self._pattern(group, "cancel", names.CANCEL, *context, intent=names.CANCEL)
        if names.SKIP in self.openings.intents:
            self._pattern(group, "skip", names.SKIP, intent=names.SKIP)
        family = closure([flow], self._relatives)
        others = [own for own in self._digressions if own not in family]
        if others:
            self._digress(
                group, min(others, key=lambda own: (own.guard is not True, len(own.steps)))
            )

    def add_unraised(self, pattern: Flow) -> None:
        """Let a pattern that no simulated user can bring about follow an event of its own."""
        self._pattern(STARTS, f"on {pattern.id}", pattern.id, event=pattern.id)
