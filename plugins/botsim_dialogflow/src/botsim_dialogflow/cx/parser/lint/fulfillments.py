"""Faults in the messages of fulfillments."""

from collections.abc import Iterator, Sequence

from botsim_core import Finding, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Part, intent_site
from botsim_dialogflow.shared.lint.findings import over_limit
from botsim_dialogflow.shared.lint.messages import message_faults, unhandled_events
from botsim_dialogflow.shared.lint.payloads import is_for_messenger
from botsim_dialogflow.shared.lint.translations import Worded, untranslated
from botsim_dialogflow.shared.location import files


def fulfillment_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    events = {part.handler.event.lower() for part in parts if part.handler}
    messenger = is_for_messenger(m.rich for p in parts for m in p.fulfillment.every_message())
    worded = []
    for part in parts:
        messages = list(part.fulfillment.every_message())
        for message in messages:
            yield from message_faults(part.site, message.wordings, message.rich, messenger)
            yield from unhandled_events(part.site, message.rich, events, "Add an event handler.")
            for text in message.wordings:
                yield from over_limit(part.site, quote(text, 60), "characters", len(text), 4000)
        written = [m for m in messages if not m.channel and (any(m.wordings) or m.payload)]
        if any(any(m.wordings) for m in written) and not export.in_language(messages):
            yield part.site.finding(
                "missing_translation",
                f"It has words in another language, and none in {export.language}.",
                f"Add its messages in {export.language}.",
                explains=("silent",),
            )
        elif said := [text for m in export.in_language(written) for text in m.wordings if text]:
            codes = {m.language_code or export.agent.default_language_code for m in written}
            worded.append(Worded(part.site, f"The message {quote(said[0], 80)}", codes))
    if export.language == export.agent.default_language_code.lower():
        yield from untranslated(worded, export.agent.supported_language_codes)
        yield from untranslated(_vocabulary(export), export.agent.supported_language_codes)


def _vocabulary(export: Export) -> list[Worded]:
    return [
        Worded(
            intent_site(intent),
            f"The list of training phrases of {quote(name)}",
            {path.stem for path in files((export.root / intent.file).parent, "*/*.json")},
        )
        for name, intent in export.intents.items()
        if intent.training_phrases and not intent.is_fallback
    ]
