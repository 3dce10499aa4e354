"""What a message comes to, and what that does to the dialogue stack."""

from contextlib import suppress
from typing import Any

from attrs import define, field

from botsim_rasa import names
from botsim_rasa.emulator.dialogue import Dialogue
from botsim_rasa.emulator.frames import Frame, collected
from botsim_rasa.project.domain import Slot
from botsim_rasa.project.flows import Flow, Step

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_REFUSALS = {
    "bool": "utter_boolean_slot_rejection",
    "float": "utter_float_slot_rejection",
    "categorical": "utter_categorical_slot_rejection",
}


@define
class Commands:
    """`pattern` is one that the user calls up, such as that for cancelling.

    Attributes:
        is_forced: A payload starts the flows, whatever their guards say.
        is_guess: A language model might well have read the message otherwise.
    """

    starts: list[Flow] = field(factory=list)
    slots: dict[str, Any] = field(factory=dict)
    pattern: str = ""
    context: dict[str, Any] = field(factory=dict)
    is_forced: bool = False
    is_guess: bool = False

    def __bool__(self) -> bool:
        return bool(self.starts or self.slots or self.pattern)


def stored(slot: Slot, value: Any) -> Any:
    """Return a value as a slot of this type holds it, or None if it cannot."""
    if slot.kind == "bool":
        return _TRUTHS.get(str(value).lower())
    if slot.kind == "float":
        with suppress(TypeError, ValueError):
            return float(value)
        return None
    if slot.kind == "categorical" and slot.values:
        return next((own for own in slot.values if str(own).lower() == str(value).lower()), None)
    return value


def may_start(dialogue: Dialogue, flow: Flow) -> bool:
    return dialogue.holds(flow.guard) if isinstance(flow.guard, str) else flow.guard


def carry_out(dialogue: Dialogue, commands: Commands, *, refuses_chitchat: bool) -> str | None:
    """Carry the commands out, and return their intent: "" for an answer, and None for a miss."""
    starts = [f for f in commands.starts if commands.is_forced or may_start(dialogue, f)]
    task, asked = dialogue.task, dialogue.asked
    flows = [*starts, *(frame.flow for frame in dialogue.frames)]
    wanted = {step.subject for flow in flows for step in collected(dialogue.assistant, flow)}
    slots = {n: v for n, v in commands.slots.items() if n in wanted and n in dialogue.slots}
    pattern = commands.pattern
    if (pattern == names.CANCEL and not task) or (pattern == names.SKIP and not asked):
        pattern = ""
    if not (starts or slots or pattern):
        dialogue.push_pattern(names.CANNOT_HANDLE, reason=names.NOT_UNDERSTOOD)
        return None
    _start(dialogue, starts)
    _fill(dialogue, slots, [] if starts else task)
    if pattern == names.CANCEL:
        dialogue.push_pattern(pattern, canceled_name=task[0].flow.name, frames=task)
    elif pattern == names.CHITCHAT and refuses_chitchat:
        dialogue.push_pattern(names.CANNOT_HANDLE, reason=names.NO_CHITCHAT)
    elif pattern:
        dialogue.push_pattern(pattern, **commands.context)
    if pattern or starts:
        return pattern or starts[0].id
    return "" if asked in slots else f"{names.CORRECTION}/{next(iter(slots))}"


def _start(dialogue: Dialogue, flows: list[Flow]) -> None:
    closing = (names.COMPLETED, names.SATISFACTION)
    at = next((n for n, frame in enumerate(dialogue.frames) if frame.flow.id in closing), None)
    if flows and at is not None and not any(frame.is_root for frame in dialogue.frames[at:]):
        dialogue.drop(dialogue.frames[at:])
    for flow in reversed(flows):
        if all(frame.flow is not flow for frame in dialogue.frames):
            dialogue.push(flow, "task")
        elif dialogue.asked == "continue_interrupted_flow_confirmation":
            dialogue.set_slot(dialogue.asked, True)
        elif dialogue.asked == "interrupted_flow_to_continue":
            dialogue.set_slot(dialogue.asked, flow.id)


def _fill(dialogue: Dialogue, values: dict[str, Any], task: list[Frame]) -> None:
    """A new value for a slot that the task has already collected is a correction."""
    asked, corrected, places = dialogue.asked, {}, []
    for name, given in values.items():
        slot = dialogue.assistant.slots[name]
        value, held = stored(slot, given), dialogue.slots[name]
        place = _collected_at(dialogue, task, name) if name != asked and held is not None else None
        if value is None and given is not None:
            dialogue.act(
                _REFUSALS[slot.kind], Frame(dialogue.frames[-1].flow, "pattern", {"value": given})
            )
        elif place and value != held:
            corrected[name] = value
            places.append(place)
        else:
            dialogue.set_slot(name, value)
            _validate(dialogue, slot)
    if corrected:
        frame, step = min(places, key=lambda p: (task.index(p[0]), p[0].earlier().index(p[1])))
        dialogue.push_pattern(
            names.CORRECTION,
            corrected_slots=corrected,
            new_slot_values=list(corrected.values()),
            is_reset_only=all(own.always_asks for _, own in places),
            reset_flow_id=frame.flow.id,
            reset_step_id=step.name,
            frames=[frame],
        )


def _collected_at(dialogue: Dialogue, task: list[Frame], name: str) -> tuple[Frame, Step] | None:
    """Return the first step behind the bot that collects a slot, or calls a flow that does."""
    flows = dialogue.assistant.flows
    for frame in (frame for frame in task if frame.origin != "pattern"):
        for step in frame.earlier():
            called = flows.get(step.subject) if step.kind == "call" else None
            asking = collected(dialogue.assistant, called) if called else [step]
            if any(own.kind == "collect" and own.subject == name for own in asking):
                return frame, step
    return None


def _validate(dialogue: Dialogue, slot: Slot) -> None:
    name = slot.name
    if not slot.rejections or dialogue.slots[name] is None:
        return
    dialogue.frames[:] = [f for f in dialogue.frames if f.context.get("validate") != name]
    if dialogue.assistant.overrides(names.VALIDATE):
        dialogue.reply.omitted = f"the project's own {names.VALIDATE}"
    dialogue.push_pattern(
        names.VALIDATE,
        validate=name,
        refill_utter=slot.refill or f"utter_ask_{name}",
        refill_action=f"action_ask_{name}",
        rejections=slot.rejections,
    )
