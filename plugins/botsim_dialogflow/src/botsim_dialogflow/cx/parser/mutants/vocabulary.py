"""Faults in entity types and training phrases."""

from collections.abc import Iterator

from botsim_core import Mutant, MutationSite, Place, quote, read_record
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.mutants.sites import site_in
from botsim_dialogflow.cx.schema import EntryFile, PhraseFile
from botsim_dialogflow.shared.entity_types import EntityType, Entry

# A long list gives no more mutants than this, so that it does not outweigh the flows.
_ENTRIES = 10
_MISHEARD = ("entity_missed", "entity_wrong", "intent_missed", "wrong_route")


def entity_mutants(export: Export) -> Iterator[Mutant]:
    for name, kind in export.entities.items():
        for file in export.translations(kind, "entities"):
            entries = read_record(export.root / file, EntryFile, export.root).entities
            for number, entry in enumerate(entries[:_ENTRIES]):
                place = Place(file=file, element=f"entry {quote(entry.value)}")
                yield from _of_entry(
                    kind, entry, site_in(file, place, f"entity:{name}").at("entities", number)
                )


def _of_entry(kind: EntityType, entry: Entry, at: MutationSite) -> Iterator[Mutant]:
    if kind.kind == "KIND_REGEXP":
        for operator, pattern in (("narrow", f"(?:{entry.value})-X"), ("widen", ".+")):
            wrong = {"value": pattern, "synonyms": [pattern]}
            yield at.replaced(f"{operator}_pattern", f"it is {quote(pattern)}", wrong, *_MISHEARD)
        return
    yield at.removed("drop_value", "it is gone", *_MISHEARD)
    if kind.kind == "KIND_MAP" and entry.synonyms:
        changes = {"value": "something else"}
        yield at.changed("change_value", "it is stored as another", changes, *_MISHEARD)


def phrase_mutants(export: Export) -> Iterator[Mutant]:
    for name, intent in export.intents.items():
        for file in () if intent.is_fallback else export.translations(intent, "trainingPhrases"):
            phrases = read_record(export.root / file, PhraseFile, export.root).training_phrases
            at = site_in(file, file, f"intent:{name}").at("trainingPhrases")
            causes = ("intent_missed", "intent_confused")
            if phrases:
                yield at.at(0).removed("drop_phrase", "drop phrase", *causes, phrases=True)
                yield at.replaced("drop_all_phrases", "drop all phrases", [], *causes, phrases=True)
