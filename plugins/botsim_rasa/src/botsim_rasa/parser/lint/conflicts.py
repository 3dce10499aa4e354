"""Rules or stories that look alike to the policies, and then run different actions."""

from collections.abc import Hashable, Iterator
from typing import Any

from botsim_core import Finding, quote
from botsim_rasa.project import Project
from botsim_rasa.project.domain import REQUESTED_SLOT, Domain
from botsim_rasa.project.scripts import Act, Hear, Script, SlotsSet, Step, Values

_TOLD_APART = ("categorical", "bool")


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    histories: dict[Hashable, int] = {}
    first: dict[int, tuple[str, Script, int]] = {}
    told = set()
    for script in project.scripts:
        start = (script.is_rule, script.loop, _seen(domain, script.slots), script.at_start_only)
        history = histories.setdefault(start, len(histories))
        for at, steps in enumerate(script.steps):
            if isinstance(step := steps[0], Act) and at:
                action, other, until = first.setdefault(history, (step.name, script, at))
                if action != step.name:
                    slot = _telling_slot(_slots(domain, script, at), _slots(domain, other, until))
                    if slot not in told:
                        told.add(slot or script.name)
                        yield _conflict(domain, script, step, other, action, slot)
                    break
            if seen := frozenset(filter(None, (_state(domain, step) for step in steps))):
                history = histories.setdefault((history, seen), len(histories))


def _conflict(
    domain: Domain, script: Script, step: Act, other: Script, action: str, slot: str | None
) -> Finding:
    message = f"This runs {quote(step.name)} where the {other.place.element} runs {quote(action)}."
    old = f"This runs {step.name} where {other.place.element} runs {action}."
    own = domain.slots.get(slot or "")
    if own is None or (own.featurized and own.kind in _TOLD_APART):
        fix = "Make them agree, or tell them apart by a slot or an earlier step."
        return Finding.at(step.place, "conflict", message, fix, subject=script.name, known_as=old)
    if not own.featurized:
        why = "which does not influence the conversation"
        fix = "Give it `influence_conversation: true`, and the type bool or categorical."
    elif own.kind == "float":
        why = f"in values beyond its range of {own.bounds[0]} to {own.bounds[1]}"
        fix = "Widen its `min_value` and `max_value`."
    else:
        why = "of which the policies see only whether it is set"
        fix = "Make it categorical, and list its values."
    message += f" They differ only in the slot {quote(own.name)}, {why}."
    return Finding.at(step.place, "conflict", message, fix, f"slot:{own.name}", own.name)


def _state(domain: Domain, step: Step) -> Hashable:
    if isinstance(step, SlotsSet):
        return _seen(domain, step.values)
    if isinstance(step, Hear) and step.entities:
        names = frozenset(name for name, _ in step.entities)
        return step.intent, names, step.labels, _seen(domain, _filled(domain, step))
    return step


def _filled(domain: Domain, step: Step) -> Values:
    """Return the slots that a step sets, by itself or through its entities."""
    if not isinstance(step, Hear) or not step.entities:
        return step.values if isinstance(step, SlotsSet) else ()
    given = dict(step.entities)
    return tuple((m.slot, given[m.entity]) for m in domain.mappings if m.entity in given)


def _seen(domain: Domain, values: Values) -> frozenset[tuple[str, Any]]:
    """Return what the policies see of these slots. A slot that the domain lacks stays as it is."""
    seen: set[tuple[str, Any]] = set()
    for name, value in values:
        slot = domain.slots.get(name)
        if slot is None or name == REQUESTED_SLOT:
            seen.add((name, value))
        elif slot.featurized and slot.kind in ("text", "list"):
            seen.add((name, value is not None))
        elif slot.featurized and slot.kind == "float" and isinstance(value, int | float):
            seen.add((name, max(slot.bounds[0], min(slot.bounds[1], value))))
        elif slot.featurized:
            seen.add((name, str(value).lower()))
    return frozenset(seen)


def _slots(domain: Domain, script: Script, until: int) -> dict[str, Any]:
    steps = (step for own in script.steps[:until] for step in own)
    return dict((*script.slots, *(pair for step in steps for pair in _filled(domain, step))))


def _telling_slot(ours: dict[str, Any], theirs: dict[str, Any]) -> str | None:
    """Return the slot by which the author meant to tell two scripts apart."""
    names = [*reversed(ours), *reversed(theirs)]
    differing = [name for name in names if ours.get(name) != theirs.get(name)]
    return next((n for n in differing if n in ours and n in theirs), next(iter(differing), None))
