"""Checks of forms and slot mappings."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import pairwise

from botsim_core import Finding, some
from botsim_rasa.project import Project
from botsim_rasa.project.domain import CUSTOM, FROM_TEXT, Domain, Form, SlotMapping
from botsim_rasa.project.scripts import Act, Hear, Loop, Script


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
            if form.name in started and not any(_closes(s, form.name) for s in project.scripts):
                message = f"No rule or story says what follows once {form.name} is filled."
                fix = "Add a rule with the form as its condition, that ends in the closing actions."
                yield Finding.at(form.place, "unfinished_form", message, fix, f"node:{form.name}")
    yield from _unknown_names(domain)
    yield from _greedy_mappings(domain)


def _closes(script: Script, form: str) -> bool:
    """After the form, it runs another action with no message between."""
    turn = [step for step in script.all_steps() if isinstance(step, Hear | Act)]
    return any(
        isinstance(step, Act) and isinstance(following, Act) and step.name == form
        for step, following in pairwise(turn)
    )


def _required_slots(domain: Domain, form: Form, *, certain: bool) -> Iterator[Finding]:
    for name in form.slots:
        element, slot = f"question:{form.name}/{name}", domain.slots.get(name)
        if slot is None:
            message = f"The form requires the slot {name}, which the domain does not define."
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
                f"The form has no words with which to ask for {name}, so it waits in silence.",
                f"Add the response utter_ask_{name}.",
                element,
                error=certain and not by_code,
                explains=("silent",),
            )
        if not any(mapping.may_hold_in(form.name) for mapping in slot.mappings):
            yield Finding.at(
                slot.place,
                "unfillable_slot",
                f"No mapping fills {name} while {form.name} is active, so no answer is taken.",
                "Give the slot a mapping, or correct its `conditions`.",
                element,
                error=certain,
                explains=("loop", "entity_missed"),
            )


def _unknown_names(domain: Domain) -> Iterator[Finding]:
    users: dict[str, list[SlotMapping]] = defaultdict(list)
    for mapping in domain.mappings:
        for name in dict.fromkeys(_unknown(domain, mapping)):
            users[name].append(mapping)
    for name, (first, *others) in users.items():
        message = f"The mapping names the {name}, which the domain does not have."
        fix = "Correct the name, or add it to the domain."
        if name.startswith("intent ") and (meant := _meant(domain, name.removeprefix("intent "))):
            fix = f"Did you mean {meant}? Otherwise add it to the domain."
        fix += f" Mappings of {some(m.slot for m in others)} name it too." * bool(others)
        also = tuple(dict.fromkeys(f"slot:{mapping.slot}" for mapping in others))
        yield Finding.at(first.place, "undeclared", message, fix, subject=name, also=also)


def _unknown(domain: Domain, mapping: SlotMapping) -> Iterator[str]:
    """A mapping that has a real intent still works beside one that is gone, if none was meant."""
    works = any(map(domain.has_intent, mapping.intents))
    intents = (i for i in mapping.intents if not works or _meant(domain, i))
    yield from (f"entity {e}" for e in [mapping.entity] if e and e not in domain.entities)
    yield from (f"intent {i}" for i in (*intents, *mapping.not_intents) if not domain.has_intent(i))
    yield from (f"form {f}" for f, _ in mapping.conditions if f and f not in domain.forms)
    yield from (f"slot {s}" for _, s in mapping.conditions if s and s not in domain.slots)


def _meant(domain: Domain, intent: str) -> str | None:
    return next(iter(get_close_matches(intent, domain.intents, 1, 0.8)), None)


def _greedy_mappings(domain: Domain) -> Iterator[Finding]:
    for mapping in domain.mappings:
        if mapping.kind == FROM_TEXT and not (mapping.conditions or mapping.intents):
            message = f"Every message overwrites the slot {mapping.slot}, in a form or not."
            fix = "Add `conditions` with the form's `active_loop` and this `requested_slot`."
            yield Finding.at(mapping.place, "greedy_mapping", message, fix)
