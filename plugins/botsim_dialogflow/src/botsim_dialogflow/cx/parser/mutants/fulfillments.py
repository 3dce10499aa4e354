"""Faults in a fulfillment's messages, presets, cases and webhook."""

import re
from collections.abc import Iterator, Sequence

from botsim_core import Mutant, MutationSite, quote, wrong_constant
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.mutants.conditions import wrong_conditions
from botsim_dialogflow.cx.schema import Cases, Fulfillment, Message
from botsim_dialogflow.shared.mutants import ASTRAY, button_mutants, mistyped, seldom, text_mutants

_VALUES = (*ASTRAY, "unfilled_placeholder", "entity_wrong")
_PARAMETER = re.compile(r"\$(?:session\.params|intent\.params|flow)\.(?=\w)")


def fulfillment_mutants(
    export: Export, fulfillment: Fulfillment, at: MutationSite
) -> Iterator[Mutant]:
    spoken = export.in_language(fulfillment.messages)
    for number, message in enumerate(fulfillment.messages):
        if message in spoken:
            yield from _of_message(message, at.at("messages", number))
    yield from _of_cases(export, fulfillment.conditional_cases, at.at("conditionalCases"))
    for number, preset in enumerate(fulfillment.set_parameter_actions):
        here, name = at.at("setParameterActions", number), preset.parameter
        yield here.removed("drop_preset", f"{name} is not set", *_VALUES)
        if "$" not in str(preset.value) and (other := wrong_constant(preset.value)) is not None:
            yield here.changed("change_preset", f"{name} is {other!r}", {"value": other}, *_VALUES)
        if preset.value is None and seldom(at.label, name):
            yield here.changed("quote_keyword", f'{name} is "null"', {"value": "null"}, *_VALUES)
        if "(" not in name and seldom(at.label, name, "name"):
            scope, dot, own = name.rpartition(".")
            typo = {"parameter": f"{scope}{dot}{mistyped(own)}"}
            yield here.changed("misspell_preset", f"it sets {typo['parameter']}", typo, *_VALUES)
    webhook = export.webhooks.get(fulfillment.webhook)
    if webhook and not webhook.disabled:
        yield at.at("webhook").removed("drop_webhook", "no webhook is called", *_VALUES)
        if fulfillment.tag and seldom(at.label, fulfillment.tag):
            yield at.at("tag").removed("drop_tag", "the webhook gets no tag", *_VALUES)


def _of_message(message: Message, at: MutationSite) -> Iterator[Mutant]:
    yield from button_mutants(message.rich, lambda keys: at.at(*keys))
    texts = message.text.text if message.text else ()
    if not any(text.strip() for text in texts):
        return
    said, variants = quote(texts[0]), at.at("text", "text")
    yield from text_mutants(texts, at, variants)
    if any(map(_PARAMETER.search, texts)):
        wrong = [_PARAMETER.sub(r"\g<0>x", text, count=1) for text in texts]
        causes = ("unfilled_placeholder", "wrong_message")
        yield variants.replaced(
            "break_placeholder", f"a parameter is misspelt in {said}", wrong, *causes
        )


def _of_cases(export: Export, blocks: Sequence[Cases], at: MutationSite) -> Iterator[Mutant]:
    for number, block in enumerate(blocks):
        yield from _of_block(export, block, at.at(number))


def _of_block(export: Export, block: Cases, at: MutationSite) -> Iterator[Mutant]:
    for number, case in enumerate(block.cases):
        here = at.at("cases", number)
        spoken = export.in_language(c.message for c in case.case_content if c.message)
        for operator, text in wrong_conditions(case.condition) if spoken else ():
            yield here.changed(
                operator, f"a case tests {quote(text)}", {"condition": text}, *ASTRAY
            )
        for index, content in enumerate(case.case_content):
            inner = here.at("caseContent", index)
            if content.additional_cases:
                yield from _of_block(export, content.additional_cases, inner.at("additionalCases"))
            elif content.message and content.message in spoken:
                yield from _of_message(content.message, inner.at("message"))
