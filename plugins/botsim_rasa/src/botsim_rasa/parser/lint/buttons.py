"""Checks of buttons and their payloads."""

import re
from collections.abc import Iterator
from typing import Any

from botsim_core import Finding, quote
from botsim_rasa.names import INTENT_ACTIONS
from botsim_rasa.parser.lint.wording import hint, together
from botsim_rasa.parser.mappings import Mappings
from botsim_rasa.project import Project
from botsim_rasa.project.domain import CUSTOM, FROM_ENTITY, Button, Domain, Form, Variant
from botsim_rasa.project.scripts import Hear
from botsim_rasa.project.training import read_payload

_SINGLE_BRACES = re.compile(r'^[^{]*\{\s*"[^{}]*\}[^}]*$')


def check(project: Project) -> Iterator[Finding]:
    domain, undoubled = project.domain, []
    for name, variants in domain.responses.items():
        told = set()
        for variant in variants:
            for found in (*_twins(variant), *(f for b in variant.buttons for f in _one(domain, b))):
                if found.subject not in told:
                    told.add(found.subject)
                    yield found
        single = (b for v in variants for b in v.buttons if _SINGLE_BRACES.match(b.payload))
        if not told and (button := next(single, None)):
            message = (
                f"The payload `{button.payload:.120}` has single braces. Rasa takes them for a "
                "slot, and logs an error each time that it sends the button."
            )
            fix = 'Double them, as in /intent{{"entity": "value"}}.'
            undoubled.append(Finding.at(button.place, "undoubled_braces", message, fix, "", name))
    yield from together(undoubled)
    mappings = Mappings(domain)
    for form in domain.forms.values():
        if {form.name, f"validate_{form.name}"}.isdisjoint(domain.actions):
            yield from _untaken(project, mappings, form)


def _broken(button: Button, message: str, fix: str, **more: Any) -> Finding:
    subject = button.title or button.payload
    return Finding.at(button.place, "broken_button", message, fix, subject=subject, **more)


def _one(domain: Domain, button: Button) -> Iterator[Finding]:
    """A payload that cites a slot is known only once it is filled in."""
    title, payload = button.title, button.sent.strip()
    if not (title.strip() and payload):
        if not button.is_special:
            lack = "has no payload to send" if title else "has no title"
            message = f"The button {quote(title or payload)} {lack}."
            fix = "Give it a `title`, and a `payload` such as /intent."
            # Some channels send the title of a button that has no `payload` key.
            yield _broken(button, message, fix, error=button.has_payload_key and bool(title))
    elif (sent := read_payload(payload)) is None:
        name = payload.partition("{")[0]
        if name in domain.intents and ("_" in name or name != payload):
            message = (
                f"The button {quote(title)} sends {quote(name)} as words, and not as an intent."
            )
            yield _broken(button, message, f"Begin the payload with a slash: /{name}.")
    elif payload.startswith("/SetSlots") or re.match(r"/[^{]*\{\w+\}", payload):
        return
    elif not domain.has_intent(sent[0]):
        message = (
            f"The button {quote(title)} sends the intent {quote(sent[0])}, which the domain does "
            "not list."
        )
        fix = "Correct the payload, or list the intent under `intents`."
        old = f"The button {title!r} sends the intent {sent[0]}, which the domain does not list."
        yield _broken(button, message, hint(sent[0], domain.intents, fix), known_as=old)
    elif sent[1] is None:
        if not any(f"{{{slot}}}" in button.payload for slot in domain.slots):
            message = f"The entities that the button {title!r} sends are not valid JSON."
            yield _broken(button, message, 'Write the payload as /intent{{"entity": "value"}}.')
    elif entity := next((name for name in sent[1] if name not in domain.entities), None):
        message = (
            f"The button {quote(title)} sends the entity {quote(entity)}, which the domain does "
            "not list, so Rasa drops it."
        )
        fix = "Correct the payload, or list it under `entities`."
        yield _broken(button, message, hint(entity, domain.entities, fix))


def _twins(variant: Variant) -> Iterator[Finding]:
    """Two buttons may well mean the same intent, but hardly the same value."""
    first: dict[str, Button] = {}
    for button in variant.buttons:
        other, sent = first.setdefault(button.sent, button), read_payload(button.sent)
        is_all = len(variant.buttons) == 2 and sent is not None
        sent = None if button.sent.startswith("/SetSlots") else sent
        if other.title != button.title and sent and (sent[1] or is_all):
            message = (
                f"The buttons {quote(other.title)} and {quote(button.title)} both send "
                f"`{button.sent:.120}`, so the choice makes no difference."
            )
            yield _broken(button, message, "Give each button a payload of its own.")


def _untaken(project: Project, mappings: Mappings, form: Form) -> Iterator[Finding]:
    """A button under a form's question should fill a slot, or start a script that interrupts."""
    domain, heard = project.domain, set(INTENT_ACTIONS)
    for script in project.scripts:
        if (script.is_rule and script.loop in (None, form.name)) or form.name in script.actions:
            heard.update(step.intent for step in script.all_steps() if isinstance(step, Hear))
    for slot in form.slots:
        own = [m for name in form.slots for m in mappings.of(name, form.name, slot)]
        if not any(m.slot == slot for m in own) or any(m.kind == CUSTOM for m in own):
            continue
        variants = domain.responses.get(domain.asking_action(form.name, slot) or "", ())
        for button in {b.title: b for v in variants for b in v.buttons}.values():
            intent, entities = read_payload(button.sent) or ("", None)
            if entities is None or intent in heard or any(_one(domain, button)):
                continue
            fitting = (m for m in own if m.kind != FROM_ENTITY or m.entity in entities)
            if not any(mappings.admits(m, intent, form.name) for m in fitting):
                message = (
                    f"The button {quote(button.title)} sends `{button.sent:.120}`, which no "
                    f"mapping of {quote(slot)} takes, and no rule answers while the form asks."
                )
                yield _broken(button, message, "Correct the payload, or add a mapping for it.")
