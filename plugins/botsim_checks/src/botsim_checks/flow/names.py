"""Slots that are set under a name which nothing reads, and counters that cannot count."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from rapidfuzz import process
from rapidfuzz.distance import OSA

from botsim_checks.flow.survey import FlowCheck, Survey, is_internal
from botsim_core import LOCAL, Assign, Call, Expr, Finding, Term, quote, slots_read, some

_COUNTER = re.compile(r"count(?!r|y)|attempt|retr(y|ies)|tries|loop|strike", re.IGNORECASE)
_MAX_NAMES = 200
# Elements, each with the value that it gives a slot, or the limit that it tests the slot against.
_Values: TypeAlias = list[tuple[str, Term]]
_Limits: TypeAlias = list[tuple[str, float]]


def assignments(survey: Survey) -> dict[str, _Values]:
    """Return, by slot, each element that sets or clears it, with the value."""
    found: dict[str, _Values] = defaultdict(list)
    for element, actions in survey.actions.items():
        for action in actions:
            if isinstance(action, Assign) and not is_internal(action.slot):
                found[action.slot].append((element, action.value))
    return found


def bare_name(slot: str) -> str:
    """Return a name less its scope, letter case and separators."""
    return re.sub(r"[\W_]", "", slot.removeprefix(LOCAL).casefold())


def shown_slot(slot: str) -> str:
    return quote(slot.removeprefix(LOCAL)) + (" of the flow" if slot.startswith(LOCAL) else "")


class SlotNeverRead(FlowCheck):
    """An action sets or clears a name that is a slip away from one which the bot does use."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        written, asked = assignments(survey), survey.index.user_slots
        used = sorted(slot for slot in {*survey.readers, *asked} if not is_internal(slot))
        bare = [bare_name(slot) for slot in used]
        unread = [slot for slot in written if slot not in survey.readers and slot not in asked]
        for slot in unread[:_MAX_NAMES]:
            edits = min(2, len(bare_name(slot)) // 6)
            near = process.extract(bare_name(slot), bare, scorer=OSA.distance, score_cutoff=edits)
            others = (used[number] for *_, number in near)
            meant = next((o for o in others if self._is_meant(survey, written, slot, o)), None)
            if meant is None:
                continue
            (element, value), *more = written[slot]
            verb = "clears" if value is None else "sets"
            yield survey.finding(
                "slot_never_read",
                element,
                f"The bot {verb} {shown_slot(slot)}, which nothing in the export reads or asks "
                f"for. Elsewhere it uses {shown_slot(meant)}.",
                f"Did you mean {shown_slot(meant)}?",
                slot,
                also=(other for other, _ in more),
            )

    def _is_meant(self, survey: Survey, written: dict[str, _Values], slot: str, other: str) -> bool:
        """Numbered names are siblings, and so are two that one element sets."""
        together = {e for e, _ in written[slot]} <= {e for e, _ in written.get(other, ())}
        # Lint's own check tells of a name that is read and never set.
        is_set = other in written or other in survey.index.user_slots
        # A flow's value is copied into the session for a webhook to read.
        is_copy = any(other in slots_read(value) for _, value in written[slot])
        return (
            is_set
            and not (together or is_copy)
            and re.findall(r"\d+", slot) == re.findall(r"\d+", other)
        )


class StuckCounter(FlowCheck):
    """A count is tested against a limit which it can never reach, or is raised for no test."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        written, limits = assignments(survey), defaultdict[str, _Limits](list)
        for element, test in survey.expressions:
            match test:
                case Expr("lt" | "le" | "gt" | "ge" | "eq", (Expr("slot", (str(slot),)), limit)):
                    if (number := _number(limit)) is not None and number > 0:
                        limits[slot].append((element, number))
        for slot, values in written.items():
            raised = [element for element, value in values if slot in slots_read(value)]
            if slot in survey.index.user_slots:
                continue
            if limits[slot] and not raised:
                yield from self._never_raised(survey, slot, values, limits[slot])
            elif limits[slot]:
                yield from self._always_reset(survey, slot, values, limits[slot])
            elif raised and {*survey.readers[slot]} <= {*raised} and not survey.before_code:
                yield survey.finding(
                    "stuck_counter",
                    raised[0],
                    f"The bot counts in {shown_slot(slot)}, and no condition or message reads it.",
                    "Add the route that is to be taken once the count reaches its limit.",
                    slot,
                )

    def _never_raised(
        self, survey: Survey, slot: str, values: _Values, limits: _Limits
    ) -> Iterator[Finding]:
        numbers = [_number(value) for _, value in values if value is not None]
        highest = max((n for n in numbers if n is not None), default=None)
        if highest is None or None in numbers or not (highest == 0 or _COUNTER.search(slot)):
            return
        calls = [a for own in survey.actions.values() for a in own if isinstance(a, Call)]
        # A flow that a model drives has no step that could count, so its custom code does.
        if survey.design.prompted and any(slot in call.sets for call in calls):
            return
        if beyond := [(element, limit) for element, limit in limits if limit > highest]:
            unless = " If a webhook raises it, accept this." if calls else ""
            yield survey.finding(
                "stuck_counter",
                beyond[0][0],
                f"The bot tests {shown_slot(slot)} against {beyond[0][1]:g}, but nothing in the "
                f"export raises it: it is never set to more than {highest:g}.",
                f"Add 1 to {shown_slot(slot)} at each step that is to be counted.{unless}",
                slot,
                also=(element for element, _ in (*beyond, *values)),
                explains=("impossible_condition",),
            )

    def _always_reset(
        self, survey: Survey, slot: str, values: _Values, limits: _Limits
    ) -> Iterator[Finding]:
        """Each route that raises it leads into a node that starts it anew."""
        resets = {
            node.element
            for node in survey.design.nodes
            for action in node.actions
            if isinstance(action, Assign) and action.slot == slot and _number(action.value) == 0
        }
        entered = []
        for element in (element for element, value in values if slot in slots_read(value)):
            route, node = survey.index.transition(element), survey.graph.node_of.get(element)
            target = route and (node if route.move == "again" else None)
            target = target or (route and survey.index.nodes.get(route.target or ""))
            entered.append(target.element if target else "")
        if {*entered} <= resets and min(limit for _, limit in limits) > 1:
            yield survey.finding(
                "stuck_counter",
                entered[0],
                f"Each time that {shown_slot(slot)} is raised, the bot enters "
                f"{some(map(survey.name, entered))} and sets it back to 0. So it never reaches "
                f"{min(limit for _, limit in limits):g}.",
                "Set it to 0 on the way in, before the first attempt, and not on each entry.",
                slot,
                also=(element for element, _ in (*limits, *values)),
            )


def _number(value: Term) -> float | None:
    is_numeric = isinstance(value, str) and re.fullmatch(r"\d{1,9}", value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(str(value)) if is_numeric or is_number else None
