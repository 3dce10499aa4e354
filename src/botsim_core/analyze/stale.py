"""Entries of the overlay that do nothing: misspelt, or outlived by an edit of the export."""

from collections.abc import Iterator

from botsim_core.design.index import Index
from botsim_core.text.words import normalise, quote


def stale_entries(index: Index) -> Iterator[str]:
    overlay = index.overlay
    texts = {normalise(text) for message in index.messages.values() for text in message.say.texts}
    for table, keys in (("wordings", overlay.wordings), ("acts", overlay.acts)):
        for key in keys:
            if normalise(key) not in texts:
                yield f"{table}: no message has the text {quote(key)}"
    slots = {question.slot for question in index.questions.values()}
    entities = {*index.entities, *(question.entity for question in index.questions.values())}
    for key in overlay.values:
        if key not in slots and key not in entities:
            yield f"values: {quote(key)} is no entity, and no slot that is asked for"
    templates = {"inform", *(f"inform.{slot}" for slot in slots)}
    for key in overlay.templates:
        if key not in templates:
            yield f"templates: {quote(key)} is neither inform nor inform.SLOT for a slot asked for"
    for key in overlay.paraphrases:
        if key not in index.intents:
            yield f"paraphrases: there is no intent {quote(key)}"
