"""The parser of Rasa projects."""

from collections.abc import Iterable
from pathlib import Path

from botsim_core import BotDesign, Finding, Fixes, Mutant, Nouns
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser.actions import Actions
from botsim_rasa.parser.branches import Branches
from botsim_rasa.parser.dialogue import START, Dialogue
from botsim_rasa.parser.entities import describe_entities
from botsim_rasa.parser.fixes import write_nlu
from botsim_rasa.parser.flows import describe_flows
from botsim_rasa.parser.intents import Intents
from botsim_rasa.parser.lint import lint_project
from botsim_rasa.parser.mappings import Mappings
from botsim_rasa.parser.mutants import mutants_of
from botsim_rasa.parser.questions import Questions
from botsim_rasa.parser.threads import Threads
from botsim_rasa.project import Project, read_project

_NOUNS = Nouns(
    node="story step",
    transition="story path",
    handler="fallback",
    dialog="form",
    call="action",
    places=("story", "rule", "response", "action"),
)


class RasaParser:
    """Is also a `Linter`, a `Mutator` and a `FixWriter`."""

    # The design cannot tell which of Rasa's actions clear a slot.
    replaces = ("stale_answer",)

    def __init__(self, options: ParserOptions) -> None:
        self.options = options
        self._last: tuple[BotDesign, Project] | None = None

    def parse(self, source: Path) -> BotDesign:
        project = read_project(source, self.options)
        assistant = project.assistant
        if assistant is None:
            design = _describe_stories(project)
        else:
            stories = _describe_stories(project) if project.scripts else None
            design = describe_flows(project, assistant, stories)
        self._last = design, project
        return design

    def lint(self, source: Path, design: BotDesign) -> Iterable[Finding]:
        if self._last and self._last[0] is design:
            return lint_project(self._last[1], design)
        return lint_project(read_project(source, self.options), design)

    def mutants(self, source: Path) -> Iterable[Mutant]:
        return mutants_of(source, read_project(source, self.options), self.parse(source))

    def write_fixes(self, source: Path, fixes: Fixes, out: Path) -> str:
        return write_nlu(read_project(source, self.options), fixes, out)


def _describe_stories(project: Project) -> BotDesign:
    mappings, actions = Mappings(project.domain), Actions(project)
    entities = describe_entities(project, mappings)
    intents = Intents(project, mappings, entities)
    questions = Questions(mappings, intents, actions)
    branches = Branches(project, Threads(project, mappings), intents)
    dialogue = Dialogue(branches, questions, actions)
    return BotDesign(
        name=project.name,
        nouns=_NOUNS,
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
