"""Checks of forms and slot mappings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from botsim_core import Finding, listing, quote
from botsim_rasa.parser.lint.wording import meant
from botsim_rasa.project import Project
from botsim_rasa.project.domain import CUSTOM, FROM_TRIGGER, Domain, Form, Slot, SlotMapping
from botsim_rasa.project.scripts import Act, Checkpoint, Hear, Loop, Script


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    steps = (step for script in project.scripts for step in script.all_steps())
    started = {step.name for step in steps if isinstance(step, Act | Loop)}
    for form in domain.forms.values():
        if form.name not in domain.actions:
            # A validator may ask for a slot, fill it, or leave it out.
            has_code = f"validate_{form.name}" in domain.actions
            certain = form.name in started and project.is_whole and not has_code
            yield from _required_slots(domain, form, certain=certain)
            if form.name in started and not any(_follows(s, form.name) for s in project.scripts):
                message = (
                    f"No rule or story says what follows once the form {quote(form.name)} is "
                    "filled."
                )
                fix = "Add a rule with the form as its condition, that ends in the closing actions."
                yield Finding.at(form.place, "unfinished_form", message, fix, f"node:{form.name}")
    yield from _unknown_names(domain)


def _follows(script: Script, form: str) -> bool:
    """It acts after the form, hands on to a checkpoint, or is a rule that is meant to close it."""
    steps = [step for step in script.all_steps() if isinstance(step, Hear | Act | Checkpoint)]
    if script.loop == form and steps and isinstance(steps[0], Act) and steps[0].name != form:
        return True
    return any(
        isinstance(step, Act) and step.name == form and not isinstance(following, Hear)
        for step, following in pairwise(steps)
    )


def _required_slots(domain: Domain, form: Form, *, certain: bool) -> Iterator[Finding]:
    for name in form.slots:
        element, slot = f"question:{form.name}/{name}", domain.slots.get(name)
        if slot is None:
            message = f"The form requires the slot {quote(name)}, which the domain does not define."
            fix = "Correct the name, or define it under `slots`."
            yield Finding.at(form.place, "undeclared", message, fix, element, error=certain)
            continue
        if slot.initial is not None:
            continue
        by_code = any(mapping.kind == CUSTOM for mapping in slot.mappings)
        if domain.asking_action(form.name, name) is None:
            yield Finding.at(
                form.place,
                "missing_prompt",
                f"The form has no words with which to ask for the slot {quote(name)}, so it waits "
                "in silence.",
                f"Add the response {quote('utter_ask_' + name)}.",
                element,
                error=certain and not by_code,
                explains=("silent",),
            )
        if not any(mapping.may_hold_in(form.name) for mapping in slot.mappings):
            yield Finding.at(
                slot.place,
                "unfillable_slot",
                f"No mapping fills the slot {quote(name)} while {quote(form.name)} is active, so "
                "no answer is taken.",
                "Give the slot a mapping, or correct its `conditions`.",
                element,
                error=certain,
                explains=("loop", "entity_missed"),
            )
        elif other := _asked_instead(domain, form, slot):
            yield Finding.at(
                slot.place,
                "unfillable_slot",
                f"The mappings of {quote(name)} hold only while {quote(form.name)} asks for "
                f"{quote(other)}, so no answer to its own question is taken.",
                f"Let their `conditions` say `requested_slot: {name}`.",
                element,
                explains=("loop", "entity_missed"),
            )


def _asked_instead(domain: Domain, form: Form, slot: Slot) -> str | None:
    """A slot with no question of its own may rightly be filled by the answer for another."""
    if domain.asking_action(form.name, slot.name) is None:
        return None
    asked = [
        requested if mapping.kind != FROM_TRIGGER else ""
        for mapping in slot.mappings
        for name, requested in mapping.conditions or [(form.name, "")]
        if name == form.name
    ]
    is_wrong = all(other != slot.name and other in domain.slots for other in asked)
    return asked[0] if is_wrong else None


def _unknown_names(domain: Domain) -> Iterator[Finding]:
    users: dict[str, list[SlotMapping]] = defaultdict(list)
    for mapping in domain.mappings:
        for name in dict.fromkeys(_unknown(domain, mapping)):
            users[name].append(mapping)
    for name, (first, *others) in users.items():
        kind, _, own = name.partition(" ")
        message = f"The mapping names the {kind} {quote(own)}, which the domain does not have."
        old = f"The mapping names the {name}, which the domain does not have."
        fix = "Correct the name, or add it to the domain."
        if kind == "intent" and (near := meant(own, domain.intents)):
            fix = f"Did you mean {quote(near)}? Otherwise add it to the domain."
        fix += f" Mappings of {listing(m.slot for m in others)} name it too." * bool(others)
        also = tuple(dict.fromkeys(f"slot:{mapping.slot}" for mapping in others))
        yield Finding.at(
            first.place, "undeclared", message, fix, subject=name, also=also, known_as=old
        )


def _unknown(domain: Domain, mapping: SlotMapping) -> Iterator[str]:
    """A mapping that has a real intent still works beside one that is gone, if none was meant."""
    works = any(map(domain.has_intent, mapping.intents))
    intents = (
        i
        for i in mapping.intents
        if not works or (i not in domain.intents and meant(i, domain.intents))
    )
    yield from (f"entity {e}" for e in [mapping.entity] if e and e not in domain.entities)
    yield from (f"intent {i}" for i in (*intents, *mapping.not_intents) if not domain.has_intent(i))
    yield from (f"form {f}" for f, _ in mapping.conditions if f and f not in domain.forms)
    yield from (f"slot {s}" for _, s in mapping.conditions if s and s not in domain.slots)
