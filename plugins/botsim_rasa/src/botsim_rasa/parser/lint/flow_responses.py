"""Checks of what Rasa Pro adds to responses: Jinja templates, and buttons that set slots."""

import re
from collections.abc import Iterator

from jinja2 import TemplateSyntaxError, nodes

from botsim_core import Finding, listing, quote
from botsim_rasa.names import CANCEL, CANNOT_HANDLE, COMPLETED, CONTINUE, INTENT_ACTIONS
from botsim_rasa.parser.flows.answers import stored
from botsim_rasa.parser.flows.outline import Outline
from botsim_rasa.parser.flows.responses import template_of
from botsim_rasa.parser.lint.wording import hint, meant
from botsim_rasa.project import Project
from botsim_rasa.project.domain import Button, Variant
from botsim_rasa.project.training import read_payload, read_set_slots


def check(project: Project, outline: Outline) -> Iterator[Finding]:
    asked = {step.utter: step.subject for flow in outline.flows for step in flow.collects}
    yield from _untranslated(project, outline)
    for name, variants in project.domain.responses.items():
        problems = [problem for variant in variants for problem in _template(outline, variant)]
        for variant, what, fix in problems[:1]:
            message, causes = f"The response {quote(name)} {what}.", ("unfilled_placeholder",)
            yield Finding.at(
                variant.place,
                "broken_response",
                message,
                fix,
                "",
                name,
                error=True,
                explains=causes,
            )
        for button in {b.title: b for variant in variants for b in variant.buttons}.values():
            for what, fix, is_error in list(_button(project, outline, button, asked.get(name)))[:1]:
                message = f"The button {quote(button.title)} sends `{button.sent:.120}`, {what}."
                yield Finding.at(
                    button.place, "broken_button", message, fix, "", button.title, error=is_error
                )
        for variant in variants:
            yield from _twins(variant)


def _untranslated(project: Project, outline: Outline) -> Iterator[Finding]:
    assistant = outline.assistant
    if project.pipeline.language.startswith("en") or assistant.rephrases:
        return
    flows = (assistant.flows[name] for name in (CANNOT_HANDLE, COMPLETED, CONTINUE, CANCEL))
    sent = (step.utter or step.subject for flow in flows for step in flow.steps.values())
    left = [
        n for n in sent if n in assistant.default_responses and n not in project.domain.responses
    ]
    if left:
        message = f"The bot's patterns send Rasa's own English for {listing(left)}."
        fix = "Define these responses in the domain, in the bot's language."
        yield Finding.at(
            project.pipeline.place, "missing_translation", message, fix, subject="patterns"
        )


def _template(outline: Outline, variant: Variant) -> Iterator[tuple[Variant, str, str]]:
    slots = outline.assistant.slots
    if not variant.is_jinja:
        cited = re.findall(r"\{\{\s*([\w.]+)[^{}]*\}\}", variant.text)
        if "{%" in variant.text or any(name.split(".")[0] in (*slots, "context") for name in cited):
            fix = "Give it `metadata: {template: jinja}`, or write a slot as {name}."
            yield (
                variant,
                "is written for Jinja and is not marked so, so users read its braces",
                fix,
            )
        return
    try:
        template = template_of(variant.text)
    except TemplateSyntaxError as error:
        yield variant, f"is no valid Jinja template: {error.message}", "Correct the template."
        return
    names = list(template.find_all(nodes.Name))
    own = {name.name for name in names if name.ctx != "load"}
    for name in (n.name for n in names if n.name not in (*own, *slots, "context", "slots")):
        if near := meant(name, slots):
            yield variant, f"cites {quote(name)}, which is no slot", f"Write {quote(near)}."
    plain = "".join(part.data for part in template.find_all(nodes.TemplateData))
    for name in (name for name in re.findall(r"\{(\w+)\}", plain) if name in slots):
        what = f"is a Jinja template, so users read {{{name}}} as it stands"
        yield variant, what, f"Write {{{{ {name} }}}}."


def _button(
    project: Project, outline: Outline, button: Button, asked: str | None
) -> Iterator[tuple[str, str, bool]]:
    slots, values = outline.assistant.slots, read_set_slots(button.sent)
    if "{" in button.sent and values is not None:
        return
    if values is None:
        intent = (read_payload(button.sent) or ("",))[0]
        mapped = any(
            not m.intents or intent in m.intents
            for m in project.domain.mappings
            if m.kind != "custom"
        )
        is_taken = mapped or any(intent in flow.triggers for flow in outline.flows)
        is_known = intent in project.domain.intents and intent not in INTENT_ACTIONS
        if is_known and not (is_taken or project.scripts):
            fix = "Add the intent to a flow's `nlu_trigger`, or send /SetSlots(slot=value)."
            yield "which starts no flow and fills no slot", fix, False
        return
    if not values:
        fix = "Write /SetSlots(slot=value), with no comma or bracket in a value."
        yield "which Rasa cannot read", fix, True
    for name, value in values.items():
        if name not in slots:
            fix = hint(name, project.domain.slots, "Correct the name, or define the slot.")
            yield f"and the domain has no slot {quote(name)}", fix, project.is_whole
        elif value != "null" and stored(slots[name], value) is None:
            fix = hint(value, map(str, slots[name].values), "Send a value that the slot takes.")
            yield f"and the {slots[name].kind} slot {quote(name)} refuses that value", fix, True
    if asked and values and asked not in values:
        yield f"which does not answer the question for {quote(asked)}", "Set that slot.", False


def _twins(variant: Variant) -> Iterator[Finding]:
    first: dict[str, Button] = {}
    for button in (button for button in variant.buttons if read_set_slots(button.sent)):
        if (other := first.setdefault(button.sent, button)).title != button.title:
            message = (
                f"The buttons {quote(other.title)} and {quote(button.title)} both send "
                f"`{button.sent:.120}`, so the choice makes no difference."
            )
            fix = "Give each button a value of its own."
            yield Finding.at(button.place, "broken_button", message, fix, subject=button.title)
