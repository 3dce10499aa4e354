"""Faults in the messages of fulfillments."""

from collections.abc import Iterator, Sequence

from botsim_core import Finding, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.shared.lint.findings import over_limit
from botsim_dialogflow.shared.lint.messages import message_faults, unhandled_events
from botsim_dialogflow.shared.lint.payloads import is_for_messenger


def fulfillment_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    events = {part.handler.event.lower() for part in parts if part.handler}
    messenger = is_for_messenger(m.rich for p in parts for m in p.fulfillment.every_message())
    for part in parts:
        messages = list(part.fulfillment.every_message())
        for message in export.for_any_channel(messages):
            yield from message_faults(part.site, message.wordings, message.rich, messenger)
            yield from unhandled_events(part.site, message.rich, events, "Add an event handler.")
            for text in message.wordings:
                yield from over_limit(part.site, quote(text, 60), "characters", len(text), 4000)
        # The core compares the agent's languages. It sees no words in one that is not listed.
        worded = next((m for m in messages if not m.channel and any(m.wordings)), None)
        if worded and not export.in_language(messages):
            text = next(filter(None, worded.wordings))
            code = worded.language_code or export.agent.default_language_code
            yield part.site.finding(
                "missing_translation",
                f"The message {quote(text)} exists in {quote(code)}, but is missing in "
                f"{quote(export.language)}.",
                f"Add it in {quote(export.language)}.",
                explains=("silent",),
            )
