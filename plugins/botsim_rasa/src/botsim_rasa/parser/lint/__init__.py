"""Faults in a project's files that its design cannot show."""

from collections.abc import Iterator

from botsim_core import BotDesign, Finding
from botsim_rasa.parser.lint import forms, nlu, responses, scripts
from botsim_rasa.project import Project


def lint_project(project: Project, design: BotDesign) -> Iterator[Finding]:
    yield from scripts.check(project, design)
    yield from forms.check(project)
    yield from responses.check(project)
    yield from nlu.check(project, design)
