"""Faults in entity types and training phrases."""

from collections.abc import Iterator

from botsim_core import Mutant, read_record
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.mutants.sites import site_in
from botsim_dialogflow.cx.schema import EntryFile, PhraseFile
from botsim_dialogflow.shared.mutants import entry_mutants, lenders, phrase_mutants


def entity_mutants(export: Export) -> Iterator[Mutant]:
    for name, kind in export.entities.items():
        for file in export.translations(kind, "entities"):
            entries = read_record(export.root / file, EntryFile, export.root).entities
            at = site_in(file, file, f"entity:{name}").at("entities")
            yield from entry_mutants(kind, entries, at)


def intent_mutants(export: Export) -> Iterator[Mutant]:
    intents = {name: intent for name, intent in export.intents.items() if not intent.is_fallback}
    lent = lenders({n: [u.text for u in intent.utterances(())] for n, intent in intents.items()})
    for name, intent in intents.items():
        lender, text = lent.get(name, ("", ""))
        for file in export.translations(intent, "trainingPhrases"):
            if read_record(export.root / file, PhraseFile, export.root).training_phrases:
                at = site_in(file, file, f"intent:{name}").at("trainingPhrases")
                yield from phrase_mutants(at, {"parts": [{"text": text}], "repeatCount": 1}, lender)
