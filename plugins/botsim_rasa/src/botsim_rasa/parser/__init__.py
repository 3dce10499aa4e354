"""The parser of Rasa projects."""

from collections.abc import Iterable
from pathlib import Path

from botsim_core import BotDesign, Finding, Fixes
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser.actions import Actions
from botsim_rasa.parser.branches import Branches
from botsim_rasa.parser.dialogue import START, Dialogue
from botsim_rasa.parser.entities import describe_entities
from botsim_rasa.parser.fixes import write_nlu
from botsim_rasa.parser.intents import Intents
from botsim_rasa.parser.lint import lint_project
from botsim_rasa.parser.mappings import Mappings
from botsim_rasa.parser.questions import Questions
from botsim_rasa.parser.threads import Threads
from botsim_rasa.project import read_project


class RasaParser:
    """Is also a `Linter` and a `FixWriter`."""

    def __init__(self, options: ParserOptions) -> None:
        self.options = options

    def parse(self, source: Path) -> BotDesign:
        project = read_project(source, self.options)
        mappings, actions = Mappings(project.domain), Actions(project)
        entities = describe_entities(project, mappings)
        intents = Intents(project, mappings, entities)
        questions = Questions(mappings, intents, actions)
        branches = Branches(project, Threads(project, mappings), intents)
        dialogue = Dialogue(branches, questions, actions)
        return BotDesign(
            name=project.name,
            start=START,
            language=project.pipeline.language,
            intents=tuple(intents.all.values()),
            entities=tuple((entities | questions.entities).values()),
            nodes=tuple(dialogue.nodes),
            transitions=tuple(dialogue.transitions),
            warnings=(*project.warnings, *dialogue.warnings),
            opening=tuple(actions.opening()),
            each_turn=tuple(actions.each_turn()),
            other_messages=tuple(actions.unsent()),
        )

    def lint(self, source: Path, design: BotDesign) -> Iterable[Finding]:
        return lint_project(read_project(source, self.options), design)

    def write_fixes(self, source: Path, fixes: Fixes, out: Path) -> str:
        return write_nlu(read_project(source, self.options), fixes, out)
