"""An intent's training phrases, in the form that the core takes."""

from botsim_core import Intent, Place
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared.phrases import utterance


def examples(intent: IntentFile, place: Place | None = None) -> Intent:
    slots = {slot: p.entity for slot, p in intent.parameters.items() if p.entity}
    phrases = ([(part.text, part.alias) for part in phrase.data] for phrase in intent.phrases)
    return Intent(
        id=intent.name,
        utterances=tuple(utterance(parts, slots) for parts in phrases),
        slots=slots,
        literal=not intent.auto,
        place=place or Place(),
    )
