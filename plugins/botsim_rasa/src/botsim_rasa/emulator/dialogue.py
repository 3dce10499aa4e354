"""The dialogue stack, which runs flows and patterns step by step."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any

from botsim_core import Halt, Session, TracedCall, quote
from botsim_core.emulation import Mocks
from botsim_rasa import names
from botsim_rasa.emulator.conditions import DateReader, Evaluator, RenderError, render
from botsim_rasa.emulator.frames import Frame, Origin, family, scoped_slots
from botsim_rasa.emulator.reply import GENERATED, Reply, Responder
from botsim_rasa.project.assistant import Assistant
from botsim_rasa.project.flows import Flow, Step

# A turn that takes more steps than this will never end.
_MOST_STEPS = 2000
# Under this name a mock has the messages that its action sends.
_MESSAGES = "$messages"


class Dialogue:
    """One conversation's slots and stack. All that happens is written into `reply`."""

    def __init__(self, assistant: Assistant, session: Session, date_of: DateReader) -> None:
        self._date_of = date_of
        self.assistant = assistant
        self.slots: dict[str, Any] = {name: s.initial for name, s in assistant.slots.items()}
        self.frames: list[Frame] = []
        self.reply = self.last_reply = Reply()
        self.mocks = Mocks(session.mocks)
        self.is_over = False
        self._typed = {n for n, slot in assistant.slots.items() if slot.kind in ("bool", "float")}
        self._responder = Responder(assistant, Random(session.seed), self.holds)

    @property
    def asked(self) -> str:
        """The slot for which the bot waits, if there is one."""
        return self.frames[-1].asks if self.frames else ""

    @property
    def active(self) -> Frame | None:
        """The topmost frame that is not there just to fill a slot."""
        return next((frame for frame in reversed(self.frames) if not frame.asks), None)

    @property
    def task(self) -> list[Frame]:
        """The frame of the user's topmost task, and all above it."""
        roots = [n for n, f in enumerate(self.frames) if f.is_root and not f.is_cancelled]
        return self.frames[roots[-1] :] if roots else []

    def holds(self, condition: str, frame: Frame | None = None) -> bool:
        evaluator = Evaluator(self.slots, self._context(frame), self._typed, self._date_of)
        return evaluator.holds(condition)

    def _context(self, frame: Frame | None) -> dict[str, Any]:
        """A frame that fills a slot also sees the context of the flow that wants it."""
        below = self.active if frame and frame.asks else None
        return _shown({**(below.context if below else {}), **(frame.context if frame else {})})

    def set_slot(self, name: str, value: Any) -> None:
        if name in self.slots:
            self.slots[name] = value
            self.reply.note("slot", name=name, value=value)

    def reset(self, slots: Sequence[str]) -> None:
        for name in (name for name in slots if name in self.slots):
            self.set_slot(name, self.assistant.slots[name].initial)

    def push(self, flow: Flow, origin: Origin, **context: Any) -> None:
        self.frames.append(Frame(flow, origin, context))

    def push_pattern(self, pattern: str, **context: Any) -> None:
        self.push(self.assistant.flows[pattern], "pattern", **context)

    def advance(self) -> None:
        """Run the stack until the bot listens."""
        for _ in range(_MOST_STEPS):
            if not self.frames or self.is_over:
                return
            frame = self.frames[-1]
            if (step := self._next(frame)) is None:
                self._end(frame)
            elif self._run(frame, step):
                return
        flow = (self.active or self.frames[-1]).flow
        self.reply.halt = Halt(
            cause="loop", detail=f"the flow {quote(flow.id)} never waits for the user"
        )
        self.reply.messages[:] = dict.fromkeys(self.reply.messages)
        self.frames.clear()

    def _next(self, frame: Frame) -> Step | None:
        flow, name = frame.flow, frame.resume
        if frame.is_cancelled:
            return None
        if not frame.is_begun:
            frame.is_begun, name = True, flow.first
            self.reply.note("flow_started", flow_id=flow.id, metadata=_shown(frame.context))
            self.reply.passed += [flow.id] * frame.is_root
        elif not name and frame.step:
            taken = (
                branch.target
                for branch in frame.step.branches
                if branch.condition is None or self.holds(branch.condition, frame)
            )
            name = next(taken, names.END)
        frame.resume, frame.step = "", flow.steps.get(name)
        frame.step_id = _id_of(frame.step) if frame.step else frame.step_id
        return frame.step

    def _run(self, frame: Frame, step: Step) -> bool:
        """Tell whether the bot now listens."""
        flow = frame.flow
        if not (flow.is_default or frame.asks):
            name = step.subject if step.kind == "collect" else step.name
            self.reply.passed.append(f"{flow.id}/{name}")
        if step.kind == "action":
            action = step.subject
            with suppress(RenderError):
                action = render(action, {"context": frame.context, "slots": self.slots})
            self.act(action, frame)
            return action == names.LISTEN
        if step.kind == "collect":
            self._collect(step)
        elif step.kind == "call" and self.assistant.is_external(step):
            self._call(step.subject)
        elif step.kind in ("call", "link"):
            self._jump(frame, step)
        for name, value in step.values:
            self.set_slot(name, value)
        return False

    def _collect(self, step: Step) -> None:
        if step.always_asks:
            self.set_slot(step.subject, None)
        self.push_pattern(
            names.COLLECT,
            collect=step.subject,
            utter=step.utter,
            collect_action=f"action_ask_{step.subject}",
            rejections=step.rejections,
        )

    def _jump(self, frame: Frame, step: Step) -> None:
        target = self.assistant.flows.get(step.subject)
        if step.kind == "link":
            self._leave(frame)
        if target is None:
            return
        if step.kind == "call" or target.is_pattern:
            self.push(target, "call" if step.kind == "call" else "pattern")
        else:
            self.push(target, "aside" if frame.origin == "pattern" else frame.origin)

    def _leave(self, frame: Frame) -> None:
        self.frames.remove(frame)
        if not frame.is_cancelled:
            self.reply.note("flow_completed", flow_id=frame.flow.id, step_id=frame.step_id)
        if frame.origin != "call":
            self.reset(scoped_slots(self.assistant, frame.flow))

    def drop(self, frames: Sequence[Frame]) -> None:
        """Take frames off the stack, with no pattern to follow them."""
        for frame in frames:
            frame.is_cancelled = True
            self._leave(frame)

    def _end(self, frame: Frame) -> None:
        self._leave(frame)
        if not (frame.is_root or frame.flow.id == names.SEARCH):
            return
        below = self.active
        if below is None:
            if frame.flow.completes:
                self.push_pattern(names.COMPLETED, previous_flow_name=frame.flow.name)
        elif frame.origin != "aside" and below.origin != "pattern" and not below.is_cancelled:
            waiting = [f.flow for f in self.frames if f.is_root and not f.is_cancelled][::-1]
            if below.is_begun and waiting:
                self.push_pattern(
                    names.CONTINUE,
                    previous_flow_name=waiting[0].name,
                    interrupted_flow_names=[flow.name for flow in waiting],
                    interrupted_flow_ids=[flow.id for flow in waiting],
                    interrupted_flow_options=" or ".join(flow.name for flow in waiting),
                    multiple_flows_interrupted=len(waiting) > 1,
                )

    def act(self, action: str, frame: Frame | None = None) -> None:
        """Run an action. One that the domain lacks does nothing, as in Rasa's own patterns."""
        assistant = self.assistant
        if assistant.is_custom(action):
            # A validator has nothing to look at while its slot is empty.
            slot = action.removeprefix("validate_")
            if not (frame and frame.asks == slot and self.slots.get(slot) is None):
                self._call(action)
        elif action in assistant.responses or action.startswith("utter_"):
            self.reply.note("action", name=action)
            self._responder.send(action, self.slots, self._context(frame), self.reply)
        elif action in (*names.FLOW_ACTIONS, *names.BUILT_IN_ACTIONS):
            self.reply.note("action", name=action)
            self._built_in(action, frame)

    def _call(self, name: str) -> bool:
        """Answer a call from its mock, and tell whether it has one."""
        mock = self.mocks.next(name)
        self.reply.note("action", name=name)
        result = None if mock is None or mock.error else dict(mock.slots)
        self.reply.calls.append(TracedCall(call=name, result=result))
        if mock and mock.error:
            self._cancel(self.task)
            self.push_pattern(names.INTERNAL_ERROR, error_type=names.ACTION_FAILED, info={})
        for slot, value in (result or {}).items():
            self.set_slot(slot, value)
        for message in (result or {}).get(_MESSAGES, ()):
            self._responder.dispatch(message, self.slots, self.reply)
        return mock is not None

    def _cancel(self, frames: Sequence[Frame]) -> None:
        for frame in frames:
            if frame.origin != "pattern" and not frame.is_cancelled:
                self.reply.note("flow_cancelled", flow_id=frame.flow.id, step_id=frame.step_id)
            frame.is_cancelled = True

    def _built_in(self, action: str, frame: Frame | None) -> None:
        context = frame.context if frame else {}
        is_pattern = frame is not None and frame.flow.is_pattern
        below = self.frames[: self.frames.index(frame)] if frame and is_pattern else []
        if action == names.REJECT_SLOT and frame:
            self._reject(frame)
        elif action == names.CANCEL_FLOW:
            self._cancel([f for f in context.get("frames", self.task) if f in below])
        elif action in (names.CANCEL_INTERRUPTED, names.CLEAN_STACK):
            self._cancel(below)
        elif action == names.CORRECT_SLOT and "corrected_slots" in context:
            for name, value in context["corrected_slots"].items():
                self.set_slot(name, value)
            if (target := context["frames"][0]) in below:
                self.frames[below.index(target) + 1 : len(below)] = []
                target.resume = context["reset_step_id"]
        elif action == names.RESUME_FLOW:
            self._resume(below)
        elif action == names.RESTART:
            self._responder.send("utter_restart", self.slots, {}, self.reply)
            self.frames.clear()
            self.reset(list(self.slots))
        elif action == names.FALLBACK:
            self.act("utter_default")
        elif action == names.RESET_ROUTING:
            self.reset([n for n, slot in self.assistant.slots.items() if not slot.is_shared])
        elif action == names.REPEAT_MESSAGES:
            self._repeat()
        elif action in (names.TRIGGER_CHITCHAT, names.TRIGGER_SEARCH) and not self._call(action):
            self.reply.say(GENERATED)
        self.is_over |= action == names.HANG_UP

    def _reject(self, frame: Frame) -> None:
        if self.slots.get(frame.asks) is not None:
            for rejection in frame.context.get("rejections", ()):
                if self.holds(rejection.condition, frame):
                    self.act(rejection.utter, frame)
                    self.set_slot(frame.asks, None)
                    return

    def _resume(self, below: Sequence[Frame]) -> None:
        """Put the task that the user has chosen on top of the other interrupted ones."""
        chosen = str(self.slots["interrupted_flow_to_continue"]).casefold()
        starts = [n for n, frame in enumerate(below) if frame.is_root]
        for start, end in pairwise([*starts, len(below)]):
            flows = family(self.assistant, below[start].flow)
            if any(chosen in (flow.id.casefold(), flow.name.casefold()) for flow in flows):
                self.frames[: len(below)] = [*below[:start], *below[end:], *below[start:end]]
                return

    def _repeat(self) -> None:
        said = [event for event in self.last_reply.events if event["event"] == "bot"]
        # A question that is still open is put again in any case.
        for event in said[:-1] if any(frame.asks for frame in self.frames) else said:
            buttons = {button["title"]: button["payload"] for button in event["data"]["buttons"]}
            self.reply.say(event["text"], buttons, event["metadata"]["utter_action"])


def _id_of(step: Step) -> str:
    """Return a step's id or, if it has none, what follows the number in the one that Rasa makes."""
    made = step.subject if step.kind == "action" else f"{step.kind}_{step.subject}".rstrip("_")
    return step.id or made


def _shown(context: dict[str, Any]) -> dict[str, Any]:
    """Return a context without the emulator's own records."""
    return {key: value for key, value in context.items() if key not in ("frames", "rejections")}
