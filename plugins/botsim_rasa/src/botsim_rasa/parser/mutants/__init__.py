"""The faults that `botsim mutate --alone` may plant in a project."""

from collections.abc import Iterator
from pathlib import Path

from botsim_core import BotDesign, BotsimError, Mutant
from botsim_rasa.parser.mutants import data, domain
from botsim_rasa.parser.mutants.sites import Sites
from botsim_rasa.project import Project


def mutants_of(source: Path, project: Project, design: BotDesign) -> Iterator[Mutant]:
    if source.is_file():
        raise BotsimError(f"{source} is only a part of the project. Give the project's folder.")
    sites = Sites(source, design)
    yield from domain.mutants(project, sites)
    yield from data.mutants(project, sites)
