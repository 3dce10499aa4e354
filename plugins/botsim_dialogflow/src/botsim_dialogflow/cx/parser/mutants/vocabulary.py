"""Faults in entity types and training phrases."""

from collections.abc import Iterator

from botsim_core import Mutant, Place, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.mutants.pointer import Pointer
from botsim_dialogflow.cx.parser.mutants.slip import Slip, as_mutants
from botsim_dialogflow.cx.schema import EntryFile, PhraseFile
from botsim_dialogflow.shared.entity_types import EntityType, Entry
from botsim_dialogflow.shared.records import read_record

# A long list gives no more mutants than this, so that it does not outweigh the flows.
_ENTRIES = 10
_MISHEARD = ("entity_missed", "entity_wrong", "intent_missed", "wrong_route")


def entity_mutants(export: Export) -> Iterator[Mutant]:
    for name, kind in export.entities.items():
        for file in export.translations(kind, "entities"):
            entries = read_record(export.root / file, EntryFile, export.root).entities
            for number, entry in enumerate(entries[:_ENTRIES]):
                slips = _of_entry(kind, entry, Pointer(file, ("entities", number)))
                place = Place(file=file, element=f"entry {quote(entry.value)}")
                yield from as_mutants(slips, f"entity:{name}", place)


def _of_entry(kind: EntityType, entry: Entry, at: Pointer) -> Iterator[Slip]:
    if kind.kind == "KIND_REGEXP":
        for operator, pattern in (("narrow", f"(?:{entry.value})-X"), ("widen", ".+")):
            plant = at.set({"value": pattern, "synonyms": [pattern]})
            yield Slip(f"{operator}_pattern", f"it is {quote(pattern)}", plant, _MISHEARD)
        return
    yield Slip("drop_value", "it is gone", at.remove(), _MISHEARD)
    if kind.kind == "KIND_MAP" and entry.synonyms:
        plant = at.at("value").set("something else")
        yield Slip("change_value", "it is stored as another", plant, _MISHEARD)


def phrase_mutants(export: Export) -> Iterator[Mutant]:
    for name, intent in export.intents.items():
        for file in () if intent.is_fallback else export.translations(intent, "trainingPhrases"):
            phrases = read_record(export.root / file, PhraseFile, export.root).training_phrases
            at = Pointer(file, ("trainingPhrases",))
            edits = {"drop_phrase": at.at(0).remove(), "drop_all_phrases": at.set([])}
            for operator, plant in edits.items() if phrases else ():
                yield Mutant(
                    operator=operator,
                    description=f"{file}: {operator.replace('_', ' ')}",
                    plant=plant,
                    elements=(f"intent:{name}",),
                    causes=("intent_missed", "intent_confused"),
                    phrases=True,
                )
