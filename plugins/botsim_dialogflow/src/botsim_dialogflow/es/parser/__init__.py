"""Describes an ES export as a `BotDesign`."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from attrs import frozen

from botsim_core import BotDesign, Finding, Fixes, Mutant
from botsim_dialogflow.es.export import read_export
from botsim_dialogflow.es.parser.intents import describe
from botsim_dialogflow.es.parser.lint import lint
from botsim_dialogflow.es.parser.mutants import mutants


@frozen(kw_only=True)
class EsParser:
    """A `Parser` that is also a `Linter`, a `Mutator` and a `FixWriter`."""

    # The design does not show every use of an entity type, and an unused one harms no user.
    replaces: ClassVar = ("unused_entity",)

    language: str = ""
    welcome: bool = True

    def parse(self, source: Path) -> BotDesign:
        return describe(read_export(source, self.language), self.welcome)

    def lint(self, source: Path, design: BotDesign) -> Iterable[Finding]:
        return lint(read_export(source, self.language), design)

    def mutants(self, source: Path) -> Iterable[Mutant]:
        return mutants(read_export(source, self.language))

    def write_fixes(self, source: Path, fixes: Fixes, out: Path) -> str:
        # It needs the stand-in models, which parsing and lint do without.
        from botsim_dialogflow.es.parser.fixes import write_fixes

        return write_fixes(read_export(source, self.language), fixes, out)
