"""The slots and events by which a design keeps what Rasa keeps on its dialogue stack.

A flow that a user starts is *called*, and so is a pattern. Each returns with an event, by which the
place where the user was knows how to go on.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from botsim_core import LOCAL, Action, Assign, Expr, If, Term
from botsim_rasa.names import (
    ACTION_FAILED,
    CANCEL,
    CANNOT_HANDLE,
    CHITCHAT,
    CLARIFICATION,
    COMPLETED,
    CONTINUE,
    CORRECTION,
    EMPTY_MESSAGE,
    INTERNAL_ERROR,
    NO_CHITCHAT,
    NOT_UNDERSTOOD,
    TRIGGER_CHITCHAT,
)
from botsim_rasa.parser.flows.conditions import slot, value_term
from botsim_rasa.parser.flows.outline import Outline
from botsim_rasa.project.flows import Flow

# The names of the flow that the user started last, and of the one that it interrupts.
TASK, INTERRUPTED = "$task", "$interrupted"
CANCELLED, REWIND = "$cancelled", "$rewind"
CORRECTING, NEW_VALUE = "$correcting", "$new value"
# This call is a flow that was started or linked to, and one to which a pattern linked.
IS_TASK, IS_ASIDE = f"{LOCAL}task", f"{LOCAL}aside"

# A handler of an event also takes the longer ones.
RETURNED = "returned"
FINISHED, ASIDE = f"{RETURNED}.finished", f"{RETURNED}.aside"
COMPLETE = f"{FINISHED}.complete"
FAILED = "action_failed"

_CONTEXT = {
    CANCEL: ("canceled_name",),
    CANNOT_HANDLE: ("reason",),
    CLARIFICATION: ("names",),
    COMPLETED: ("previous_flow_name",),
    CONTINUE: ("previous_flow_name",),
    CORRECTION: ("is_reset_only",),
    INTERNAL_ERROR: ("error_type",),
}


def end_of(flow: Flow) -> str:
    return f"{flow.id}/(end)"


def first_of(flow: Flow) -> str:
    return f"{flow.id}/{flow.first}" if flow.steps else end_of(flow)


def running(flow: Flow) -> str:
    """Return the slot that tells that another flow has called this one."""
    return f"$running {flow.id}"


def pattern_of(flow: Flow) -> str:
    """Return a flow's id as Rasa has it."""
    return flow.id.partition(" ")[0] if flow.is_default else flow.id


class Stack:
    def __init__(self, outline: Outline, *, has_policy_for_chitchat: bool) -> None:
        self._outline = outline
        self._assistant = outline.assistant
        chitchat = [step.subject for step in self._assistant.flows[CHITCHAT].steps.values()]
        # Rasa then turns small talk away before its pattern starts.
        self.refuses_chitchat = TRIGGER_CHITCHAT in chitchat and not has_policy_for_chitchat
        links = self._assistant.flows[CANCEL].of_kind("link")
        self._saved = (TASK, INTERRUPTED, *[CANCELLED] * bool(links))

    def context(self, flow: Flow) -> dict[str, Term] | None:
        """Return what a flow's conditions find under `context`."""
        if not flow.is_pattern:
            return None
        keys = _CONTEXT.get(pattern_of(flow), ())
        return {key: slot(f"$context.{key}") for key in keys} | {
            "multiple_flows_interrupted": False
        }

    def contexts(self, flow: Flow, *, asks_anew: bool) -> Iterator[dict[str, Term] | None]:
        """Yield the context with each of the values that a simulated user can bring about.

        If `asks_anew`, some user corrects a slot that has `ask_before_filling`.
        """
        known: dict[str, list[Term]] = {
            "reason": [NOT_UNDERSTOOD, *[NO_CHITCHAT] * self.refuses_chitchat],
            "error_type": [EMPTY_MESSAGE, ACTION_FAILED],
            "is_reset_only": [False, *[True] * asks_anew],
        }
        if (context := self.context(flow)) is None:
            yield None
            return
        keys = [key for key in context if key in known]
        for values in product(*(known[key] for key in keys)):
            yield context | dict(zip(keys, values, strict=True))

    def set_context(self, **context: Term) -> tuple[Action, ...]:
        """Return the actions that set a pattern's context, as far as any condition reads it."""
        read = ((key, value) for key, value in context.items() if key in self._read)
        return tuple(Assign(slot=f"$context.{key}", value=value) for key, value in read)

    @cached_property
    def _read(self) -> set[str]:
        tests = (b.condition or "" for step in self._outline.flow_of for b in step.branches)
        return {key for test in tests for key in re.findall(r"\bcontext\.(\w+)", test)}

    def begin(self, flow: Flow) -> tuple[Action, ...]:
        saved = (Assign(slot=f"{LOCAL}{name}", value=slot(name)) for name in self._saved)
        return (
            *saved,
            *(Assign(slot=name) for name in self._saved if name == CANCELLED),
            Assign(slot=INTERRUPTED, value=slot(TASK)),
            Assign(slot=TASK, value=flow.name),
            Assign(slot=IS_TASK, value=True),
        )

    def finish(self, flow: Flow) -> tuple[Action, ...]:
        """Return what happens when a flow ends that no other has called."""
        restored = (Assign(slot=name, value=slot(f"{LOCAL}{name}")) for name in self._saved)
        return (*self.reset(self._outline.resets(flow)), *(() if flow.is_pattern else restored))

    def reset(self, names: list[str]) -> tuple[Action, ...]:
        slots = self._assistant.slots
        return tuple(Assign(slot=name, value=value_term(slots[name].initial)) for name in names)

    def restart(self) -> tuple[Action, ...]:
        own = (TASK, INTERRUPTED, CANCELLED, REWIND)
        called = (running(flow) for flow in self._outline.tasks if flow.id in self._outline.callers)
        return (*self.reset([*self._assistant.slots]), *(Assign(slot=s) for s in (*own, *called)))

    def correct(self, slots: list[str]) -> tuple[Action, ...]:
        """Return what `action_correct_flow_slot` does, to whichever of `slots` is corrected."""
        each = (
            If(
                condition=Expr("eq", slot(CORRECTING), name),
                then=(Assign(slot=name, value=slot(NEW_VALUE)),),
            )
            for name in slots
        )
        return (*each, Assign(slot=REWIND, value=slot(CORRECTING))) if slots else ()
