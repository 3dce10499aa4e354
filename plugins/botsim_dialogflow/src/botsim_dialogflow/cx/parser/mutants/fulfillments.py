"""Faults in a fulfillment's messages, presets, cases and webhook."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from botsim_core import quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.mutants.conditions import wrong_conditions
from botsim_dialogflow.cx.parser.mutants.pointer import Pointer
from botsim_dialogflow.cx.parser.mutants.slip import ASTRAY, Slip
from botsim_dialogflow.cx.schema import Cases, Fulfillment, Message

_VALUES = (*ASTRAY, "unfilled_placeholder", "entity_wrong")
_PARAMETER = re.compile(r"\$(?:session\.params|intent\.params|flow)\.(?=\w)")
_WRONG_TEXT = "Our offices have moved to the third floor."


def fulfillment_slips(export: Export, fulfillment: Fulfillment, at: Pointer) -> Iterator[Slip]:
    spoken = export.in_language(fulfillment.messages)
    for number, message in enumerate(fulfillment.messages):
        if message in spoken:
            yield from _of_message(message, at.at("messages", number))
    yield from _of_cases(export, fulfillment.conditional_cases, at.at("conditionalCases"))
    for number, preset in enumerate(fulfillment.set_parameter_actions):
        here, name = at.at("setParameterActions", number), preset.parameter
        yield Slip("drop_preset", f"{name} is not set", here.remove(), _VALUES)
        if (other := _another(preset.value)) is not None:
            yield Slip(
                "change_preset", f"{name} is {other!r}", here.at("value").set(other), _VALUES
            )
    webhook = export.webhooks.get(fulfillment.webhook)
    if webhook and not webhook.disabled:
        yield Slip("drop_webhook", "no webhook is called", at.at("webhook").remove(), _VALUES)


def _of_message(message: Message, at: Pointer) -> Iterator[Slip]:
    texts = message.text.text if message.text else ()
    if not any(text.strip() for text in texts):
        return
    said, variants = quote(texts[0]), at.at("text", "text")
    yield Slip("drop_message", f"{said} is not said", at.remove(), ("wrong_message", "silent"))
    yield Slip(
        "change_message", f"{said} is replaced", variants.set([_WRONG_TEXT]), ("wrong_message",)
    )
    if any(map(_PARAMETER.search, texts)):
        plant = variants.set([_PARAMETER.sub(r"\g<0>x", text, count=1) for text in texts])
        causes = ("unfilled_placeholder", "wrong_message")
        yield Slip("break_placeholder", f"a parameter is misspelt in {said}", plant, causes)


def _of_cases(export: Export, blocks: Sequence[Cases], at: Pointer) -> Iterator[Slip]:
    for number, block in enumerate(blocks):
        yield from _of_block(export, block, at.at(number))


def _of_block(export: Export, block: Cases, at: Pointer) -> Iterator[Slip]:
    for number, case in enumerate(block.cases):
        here = at.at("cases", number)
        spoken = export.in_language(c.message for c in case.case_content if c.message)
        for operator, text in wrong_conditions(case.condition) if spoken else ():
            yield Slip(
                operator, f"a case tests {quote(text)}", here.at("condition").set(text), ASTRAY
            )
        for index, content in enumerate(case.case_content):
            inner = here.at("caseContent", index)
            if content.additional_cases:
                yield from _of_block(export, content.additional_cases, inner.at("additionalCases"))
            elif content.message and content.message in spoken:
                yield from _of_message(content.message, inner.at("message"))


def _another(value: Any) -> Any:
    """Return a near miss of a constant, or None for any other value."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    if not isinstance(value, str) or "$" in value:
        return None
    if re.fullmatch("[0-9]{1,9}", value):
        return str(int(value) + 1)
    return {"true": "false", "false": "true"}.get(value.lower(), f"{value}x")
