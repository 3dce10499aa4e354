"""Intents, as the design's."""

from collections.abc import Iterator

from botsim_core import Intent
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import intent_site


def intents(export: Export) -> Iterator[Intent]:
    """The fallback intent holds negative examples, which no route can take."""
    for intent in export.intents.values():
        if not intent.is_fallback:
            slots = {slot_name(p.id): p.entity for p in intent.parameters}
            yield Intent(
                id=intent.display_name,
                utterances=intent.utterances(slots) if intent.priority >= 0 else (),
                slots=slots,
                place=intent_site(intent).place,
            )
