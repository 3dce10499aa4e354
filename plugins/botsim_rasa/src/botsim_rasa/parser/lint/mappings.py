"""Slot mappings that take too much, or too little."""

from collections.abc import Iterator
from itertools import combinations

from botsim_core import Finding, listing, quote, some
from botsim_rasa.parser.lint.wording import shown, together
from botsim_rasa.parser.mappings import Mappings, base_of
from botsim_rasa.project import Project
from botsim_rasa.project.domain import (
    FROM_ENTITY,
    FROM_INTENT,
    FROM_TEXT,
    Domain,
    Form,
    Slot,
    SlotMapping,
)
from botsim_rasa.project.scripts import Hear
from botsim_rasa.project.training import read_payload

_ASKED = "Add `conditions` with the form's `active_loop` and this `requested_slot`."


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    mappings, carriers = Mappings(domain), _carriers(project)
    flows = project.assistant.own if project.assistant else ()
    collected = {step.subject for flow in flows for step in flow.collects}
    # A flow gives a message only to the slots that it collects.
    for slot in (slot for slot in domain.slots.values() if slot.name not in collected):
        yield from _greedy(slot)
        yield from _shadowed(slot)
    for form in domain.forms.values():
        if form.name not in domain.actions:
            yield from together(_filled_unasked(mappings, form), few=1)
            if f"validate_{form.name}" not in domain.actions:
                yield from _swallowed(project, mappings, form)
                yield from _one_answer(project, form)
    if not project.pipeline.has_custom and project.is_whole:
        yield from _never_given(project, carriers)


def _greedy(slot: Slot) -> Iterator[Finding]:
    for mapping in slot.mappings:
        if mapping.kind == FROM_TEXT and not (mapping.conditions or mapping.intents):
            message = f"Every message overwrites the slot {quote(slot.name)}, in a form or not."
            old = f"Every message overwrites the slot {slot.name}, in a form or not."
            yield Finding.at(mapping.place, "greedy_mapping", message, _ASKED, known_as=old)
        elif mapping.kind == FROM_INTENT and not (mapping.intents or mapping.not_intents):
            yield Finding.at(
                mapping.place,
                "greedy_mapping",
                f"The from_intent mapping of {quote(slot.name)} names no intent, so any message, "
                f"even a question, sets the slot to {shown(mapping.value)}.",
                "Name the intents that mean this value under `intent`.",
                f"slot:{slot.name}",
                str(mapping.value),
            )


def _shadowed(slot: Slot) -> Iterator[Finding]:
    """Of a slot's mappings, the first that gives a value wins."""
    own = [m for m in slot.mappings if m.kind == FROM_INTENT]
    for first, later in combinations(own, 2):
        shared = [intent for intent in later.intents if intent in first.intents]
        if shared and first.conditions == later.conditions and first.value != later.value:
            yield Finding.at(
                later.place,
                "conflict",
                f"The intent {quote(shared[0])} sets {quote(slot.name)} to {shown(first.value)} "
                f"in one mapping, and to {shown(later.value)} in another. Only one is used.",
                "Give each value intents of its own.",
                f"slot:{slot.name}",
                shared[0],
            )
    if slot.kind == "bool" and len(own) == len(slot.mappings) > 1:
        is_alike = all(m.value == own[0].value and m.conditions == own[0].conditions for m in own)
        if is_alike and own[0].conditions and own[0].value is not None:
            intents = some(quote(intent) for mapping in own for intent in mapping.intents)
            yield Finding.at(
                own[-1].place,
                "conflict",
                f"The intents {intents} all set {quote(slot.name)} to {shown(own[0].value)}, so "
                "the answer makes no difference.",
                "Give the mapping of the opposite answer the opposite value.",
                f"slot:{slot.name}",
            )


def _filled_unasked(mappings: Mappings, form: Form) -> Iterator[Finding]:
    """A mapping of the whole message that holds at an earlier question takes that one's answer."""
    for at, name in enumerate(form.slots):
        for asked in form.slots[:at]:
            answers = {i for m in mappings.of(asked, form.name, asked) for i in m.intents}
            own = (m for m in mappings.of(name, form.name, asked) if _takes(m, answers))
            if mapping := next(own, None):
                yield Finding.at(
                    mapping.place,
                    "greedy_mapping",
                    f"In {quote(form.name)}, the answer for {quote(asked)} also fills "
                    f"{quote(name)}, which is then never asked for.",
                    f"Let the mapping's `conditions` say `requested_slot: {name}`.",
                    f"question:{form.name}/{name}",
                    name,
                )
                break


def _takes(mapping: SlotMapping, answers: set[str]) -> bool:
    """A mapping with no condition at all, or no intent, has a finding of its own."""
    if mapping.kind not in (FROM_TEXT, FROM_INTENT):
        return False
    if mapping.conditions and all(asked for _, asked in mapping.conditions):
        return False
    if mapping.kind == FROM_TEXT and not mapping.intents:
        return bool(mapping.conditions)
    return not answers.isdisjoint(mapping.intents)


def _swallowed(project: Project, mappings: Mappings, form: Form) -> Iterator[Finding]:
    """A rule interrupts a form only with a message that fills no slot."""
    for rule in (script for script in project.scripts if script.loop == form.name):
        for step in (step for step in rule.all_steps() if isinstance(step, Hear) and step.intent):
            takers = [
                next(
                    (m for m in mappings.by_message(step.intent, form.name, s) if m.slot == s), None
                )
                for s in form.slots
            ]
            if takers and all(m and m.kind == FROM_TEXT and not m.intents for m in takers):
                yield Finding.at(
                    step.place,
                    "greedy_mapping",
                    f"Every question of {quote(form.name)} takes {quote(step.intent)} for its "
                    "answer, so this rule never interrupts the form.",
                    "List the intent under the form's `ignored_intents`.",
                    f"node:{form.name}",
                    step.intent,
                )


def _one_answer(project: Project, form: Form) -> Iterator[Finding]:
    """A script that interrupts the form may be what takes the other answer."""
    domain = project.domain
    for slot in (domain.slots[name] for name in form.slots if name in domain.slots):
        if slot.kind != "bool" or len(slot.mappings) != 1 or slot.initial is not None:
            continue
        (only,) = slot.mappings
        if only.kind == FROM_INTENT and only.intents and only.value is not None:
            heard = (
                step.intent
                for script in project.scripts
                if script.loop == form.name or form.name in script.actions
                for step in script.all_steps()
                if isinstance(step, Hear)
            )
            if not any(map(_is_yes_or_no, {*heard} - {*only.intents})):
                yield Finding.at(
                    only.place,
                    "narrow_mapping",
                    f"Only {listing(only.intents)} fills the slot {quote(slot.name)}, so "
                    f"the form {quote(form.name)} does not take the opposite answer.",
                    "Add a from_intent mapping with the opposite value.",
                    f"question:{form.name}/{slot.name}",
                )


def _is_yes_or_no(intent: str) -> bool:
    return not {"affirm", "deny", "yes", "no", "confirm"}.isdisjoint(intent.lower().split("_"))


def _carriers(project: Project) -> dict[tuple[str, str, str], set[str]]:
    """Return the intents whose examples or buttons give each entity, by its role and group."""
    found: dict[tuple[str, str, str], set[str]] = {}
    for intent, examples in project.training.examples.items():
        for mark in (mark for example in examples for mark in example.marks):
            found.setdefault((mark.entity, mark.role, mark.group), set()).add(base_of(intent))
    for button in project.domain.buttons:
        intent, entities = read_payload(button.sent) or ("", None)
        for entity in entities or ():
            found.setdefault((entity, "", ""), set()).add(intent)
    return found


def _never_given(
    project: Project, carriers: dict[tuple[str, str, str], set[str]]
) -> Iterator[Finding]:
    """Custom code may send buttons with any entity, but with no role or group."""
    domain, training = project.domain, project.training
    matched = {*project.pipeline.pretrained, *training.lookups, *training.regexes}
    annotated = {entity for entity, _, _ in carriers}
    for mapping in (m for m in domain.mappings if m.kind == FROM_ENTITY):
        entity, label = mapping.entity, mapping.role or mapping.group
        if (entity, mapping.role, mapping.group) in carriers or entity not in domain.entities:
            continue
        if label:
            wanted = (
                f"{quote(entity)} with the {'role' if mapping.role else 'group'} {quote(label)}"
            )
        elif entity in matched or not _is_only_way(domain, mapping):
            continue
        else:
            wanted = quote(entity) + " with no role or group" * (entity in annotated)
        yield Finding.at(
            mapping.place,
            "narrow_mapping",
            f"The slot {quote(mapping.slot)} waits for the entity {wanted}, which no example is "
            "annotated with, so the mapping fills nothing.",
            "Correct the mapping, or annotate examples in this way.",
            f"slot:{mapping.slot}",
            f"{entity} {label}".strip(),
        )


def _is_only_way(domain: Domain, mapping: SlotMapping) -> bool:
    forms = [form.name for form in domain.forms.values() if mapping.slot in form.slots]
    return len(domain.slots[mapping.slot].mappings) == 1 and any(
        (domain.asking_action(form, mapping.slot) or "").startswith("utter_")
        and f"validate_{form}" not in domain.actions
        for form in forms
    )
