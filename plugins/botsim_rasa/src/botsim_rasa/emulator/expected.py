"""The commands that an end-to-end test gives, or shows by what it expects of a message."""

from collections.abc import Mapping
from typing import Any

from botsim_core import words
from botsim_rasa import names
from botsim_rasa.emulator.commands import Commands
from botsim_rasa.emulator.dialogue import Dialogue
from botsim_rasa.emulator.frames import collected, family
from botsim_rasa.emulator.standin import StandIn, clarification
from botsim_rasa.project.flows import Flow

# The patterns that a user calls up, the likelier first.
_CALLED_UP = (
    names.CANCEL,
    names.CANNOT_HANDLE,
    names.CHITCHAT,
    names.SEARCH,
    names.HANDOFF,
    names.SKIP,
    names.CLARIFICATION,
    names.REPEAT,
)
# Those that follow from what a flow does.
_FOLLOWING = (names.COMPLETED, names.CONTINUE, names.CORRECTION, names.COLLECT)


def given_commands(
    standin: StandIn, dialogue: Dialogue, text: str, expected: Mapping[str, Any]
) -> Commands:
    """`expected` has `flows` that start, `slots`, `responses`, `options`, and whether it `cancels`.

    It also has the slots that are `cleared`, and the test's `next_slots` and `later_responses`.
    Only what a model could command is taken from it. The rest is for the flows to bring about.
    """
    assistant = standin.assistant
    running = [frame.flow for frame in dialogue.frames if not frame.asks]
    commands = _starts(standin, running, expected)
    flows = [*commands.starts, *running]
    for step in (step for flow in flows for step in collected(assistant, flow)):
        slot = assistant.slots.get(step.subject)
        if slot is None or slot.is_controlled or slot.name not in expected.get("slots", ()):
            continue
        value = expected["slots"][slot.name]
        if value is None and slot.name == dialogue.asked:
            value = standin.value(slot, text)
        commands.is_guess |= value is None
        commands.slots |= {} if value is None else {slot.name: value}
    commands.slots |= dict.fromkeys(expected.get("cleared", ()))
    if not commands:
        commands.slots = _corrected(standin, dialogue, expected)
    own = standin.read(text, dialogue)
    if not commands:
        # With no command of its own, a message that is to correct a slot has only been guessed at.
        own.is_guess |= (
            names.CORRECTION in expected.get("flows", ()) and dialogue.asked in own.slots
        )
        return own
    # A test need not name the answer that a message gives to the open question.
    if not (
        commands.starts or commands.pattern or own.is_guess or _is_correction(dialogue, commands)
    ):
        commands.slots = own.slots | commands.slots
    if dialogue.active and dialogue.active.flow.id == names.CORRECTION:
        # These are set once the correction is confirmed, and are no new command.
        pending = dialogue.active.context.get("corrected_slots", {})
        commands.slots = {n: v for n, v in commands.slots.items() if n not in pending}
        return commands or own
    return commands


def _is_correction(dialogue: Dialogue, commands: Commands) -> bool:
    """A message that changes one answer is not, as a whole, the text that is asked for next."""
    slots = dialogue.assistant.slots
    held = (
        n
        for n in commands.slots
        if n in slots and dialogue.slots[n] not in (None, slots[n].initial)
    )
    return dialogue.asked in slots and slots[dialogue.asked].kind == "text" and any(held)


def _corrected(standin: StandIn, dialogue: Dialogue, expected: Mapping[str, Any]) -> dict[str, Any]:
    """Return the new values of a correction that the bot is expected to have confirmed first."""
    asking = [step.utter for step in standin.assistant.flows[names.CORRECTION].collects]
    is_due = names.CORRECTION in expected.get("flows", ()) or any(
        name in asking for name in expected.get("responses", ())
    )
    later = expected.get("next_slots", {}) if asking and is_due and dialogue.task else {}
    wanted = {s.subject for f in dialogue.task[:1] for s in collected(standin.assistant, f.flow)}
    return {
        name: value
        for name, value in later.items()
        if name in wanted and value is not None and dialogue.slots.get(name) is not None
    }


def _senders(
    standin: StandIn, first: str, patterns: list[Flow], expected: Mapping[str, Any]
) -> list[Flow]:
    """Return, of the flows that send a response, those that explain most of the rest of a test."""
    requests, later = standin.requests, set(expected.get("later_responses", ()))
    sent = {flow: set(requests.responses_of(flow)) for flow in (*requests.open, *patterns)}
    scores = {flow: len(own & later) for flow, own in sent.items() if first and first in own}
    best = max(scores.values(), default=0)
    return [flow for flow, score in scores.items() if score == best]


def _starts(standin: StandIn, running: list[Flow], expected: Mapping[str, Any]) -> Commands:
    assistant, requests, commands = standin.assistant, standin.requests, Commands()
    patterns = [assistant.flows[name] for name in _CALLED_UP]
    led_to = {f for flow in running for f in family(assistant, flow, ("call", "link"))}
    for flow in (assistant.flows[n] for n in expected.get("flows", ()) if n in assistant.flows):
        if flow in led_to or (flow.is_pattern and flow not in patterns):
            continue
        if flow.is_pattern:
            commands.pattern = commands.pattern or flow.id
        else:
            commands.starts.append(flow)
        led_to.update(family(assistant, flow, ("call", "link")))
    # A no to the question whether to go on with a flow cancels it too.
    if expected.get("cancels") and not (running and running[-1].id == names.CONTINUE):
        commands.pattern = names.CANCEL
    if not commands:
        following = [assistant.flows[name] for name in _FOLLOWING] if running else []
        own = {name for flow in (*running, *following) for name in requests.responses_of(flow)}
        first = next(iter(expected.get("responses", ())), "")
        fitting = [] if first in own else _senders(standin, first, patterns, expected)
        flow_meant = requests.sender([first], fitting)
        commands.is_guess = len(fitting) > 1 and len(expected.get("later_responses", ())) > 1
        if flow_meant and flow_meant.is_pattern:
            commands.pattern = flow_meant.id
        elif flow_meant:
            commands.starts = [flow_meant]
    if commands.pattern == names.CLARIFICATION:
        # A flow that the project lacks or has closed cannot be offered.
        meant = {words(name.replace("_", " ")) for name in expected.get("options", ())}
        offered = {
            flow.id: flow.name
            for flow in requests.open
            if meant & {words(own.replace("_", " ")) for own in (flow.id, flow.name)}
        }
        return clarification(offered)
    if commands.pattern == names.CANNOT_HANDLE:
        commands.context = {"reason": names.NOT_UNDERSTOOD}
    return commands
