"""Faults that an export shows and its design cannot."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import partial

from botsim_core import Finding, Place, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Sheet
from botsim_dialogflow.cx.schema import Fulfillment
from botsim_dialogflow.cx.syntax import Unparsed, parse_condition

# A dollar sign before a dotted name, or a parameter's path that has lost its dollar sign.
_LIKE_A_REFERENCE = re.compile(
    r"\$[^\W\d][\w-]*(?:\.[\w-]+)+|(?<![$\w.])(?:session|intent)\.params\.[\w-]+"
)
_SCOPES = ("$session.params.", "$intent.params.", "$page.params.", "$flow.", "$request.")
_KNOWN = (*_SCOPES, "$sys.func.")
# `Finding.at`, with the place and the element given.
_At = Callable[..., Finding]


def lint(export: Export) -> Iterator[Finding]:
    for sheet in map(Sheet._make, export.sheets()):
        for element, place, fulfillment, condition in _parts(sheet):
            at = partial(Finding.at, place, element=element)
            yield from dict.fromkeys(_problems(at, export, fulfillment, condition))


def _parts(sheet: Sheet) -> Iterator[tuple[str, Place, Fulfillment, str]]:
    yield f"node:{sheet.id}", sheet.place(), sheet.page.entry_fulfillment, ""
    for name, field in sheet.questions():
        place = sheet.field_place(field)
        yield f"question:{name}", place, field.fill_behavior.initial_prompt_fulfillment, ""
    for name, _, handler, _, place in sheet.handlers():
        yield f"transition:{name}", place, handler.trigger_fulfillment, handler.condition


def _problems(
    at: _At, export: Export, fulfillment: Fulfillment, condition: str
) -> Iterator[Finding]:
    for text in (condition, *(case.condition for case in fulfillment.cases())):
        if text.strip() and isinstance(parse_condition(text), Unparsed):
            yield at(
                "bad_condition",
                f"The condition {quote(text)} does not follow Dialogflow's grammar.",
                "Compare with = or !=, write AND, OR and NOT in capitals, and close every bracket.",
                subject=text,
            )
    if fulfillment.webhook and fulfillment.webhook not in export.webhooks:
        yield at(
            "dangling_reference",
            f"It calls the webhook {quote(fulfillment.webhook)}, which the export does not have.",
            "Add the webhook, or choose another.",
            subject=fulfillment.webhook,
        )
    messages = list(fulfillment.every_message())
    spoken = export.in_language(messages)
    for text in (text for message in spoken for text in message.wordings):
        yield from _misspelt_references(at, text)
    if not spoken and any(any(m.wordings) for m in messages if not m.channel):
        yield at(
            "missing_translation",
            f"It has words in another language, and none in {export.language}.",
            f"Add its messages in {export.language}.",
            explains=("silent",),
        )


def _misspelt_references(at: _At, text: str) -> Iterator[Finding]:
    for written in _LIKE_A_REFERENCE.findall(text):
        if written.lower().startswith(_KNOWN):
            continue
        name = written.rpartition(".")[2]
        for meant in get_close_matches(written, [scope + name for scope in _SCOPES], 1, 0.75):
            yield at(
                "unfilled_placeholder",
                f"{quote(written)} is no parameter reference, so users see it as it is written.",
                f"Write {meant}.",
                subject=written,
                error=True,
            )
