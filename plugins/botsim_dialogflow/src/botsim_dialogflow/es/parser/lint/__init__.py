"""What is wrong with an ES export, of the kinds that its design cannot show."""

from collections.abc import Iterator
from itertools import chain

from botsim_core import BotDesign, Finding
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.lint.agent import agent_faults
from botsim_dialogflow.es.parser.lint.contexts import context_faults
from botsim_dialogflow.es.parser.lint.lifespans import lifespan_faults
from botsim_dialogflow.es.parser.lint.parameters import parameter_faults
from botsim_dialogflow.es.parser.lint.responses import response_faults
from botsim_dialogflow.es.parser.lint.siblings import odd_settings
from botsim_dialogflow.shared.lint.entities import entity_faults
from botsim_dialogflow.shared.lint.findings import merged

_CHECKS = (
    context_faults,
    lifespan_faults,
    response_faults,
    parameter_faults,
    odd_settings,
    agent_faults,
)


def lint(export: Export, design: BotDesign) -> Iterator[Finding]:
    entities = entity_faults(export.entities, set(export.entities_used()), export.has_webhook)
    return merged(design, chain(*(check(export) for check in _CHECKS), entities))
