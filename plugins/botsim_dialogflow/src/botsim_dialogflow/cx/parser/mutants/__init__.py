"""Faults to plant in a CX export, one at a time."""

from collections.abc import Iterator

from botsim_core import Mutant
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Sheet
from botsim_dialogflow.cx.parser.mutants.pages import PageMutants
from botsim_dialogflow.cx.parser.mutants.vocabulary import entity_mutants, intent_mutants


def mutants(export: Export) -> Iterator[Mutant]:
    for sheet in map(Sheet._make, export.sheets()):
        yield from PageMutants(export, sheet)
    yield from entity_mutants(export)
    yield from intent_mutants(export)
