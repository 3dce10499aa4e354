"""Faults that an export shows and its design cannot."""

from collections.abc import Iterator
from itertools import chain

from botsim_core import BotDesign, Finding
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Sheet
from botsim_dialogflow.cx.parser.lint.conditions import condition_faults
from botsim_dialogflow.cx.parser.lint.fulfillments import fulfillment_faults
from botsim_dialogflow.cx.parser.lint.generators import generator_faults
from botsim_dialogflow.cx.parser.lint.handlers import handler_faults
from botsim_dialogflow.cx.parser.lint.package import package_faults
from botsim_dialogflow.cx.parser.lint.parameters import parameter_faults
from botsim_dialogflow.cx.parser.lint.playbooks import playbook_faults
from botsim_dialogflow.cx.parser.lint.references import reference_faults
from botsim_dialogflow.cx.parser.lint.values import value_faults
from botsim_dialogflow.cx.parser.lint.webhooks import webhook_faults
from botsim_dialogflow.shared.lint.entities import entity_faults
from botsim_dialogflow.shared.lint.findings import merged

_CHECKS = (
    condition_faults,
    reference_faults,
    value_faults,
    fulfillment_faults,
    webhook_faults,
    handler_faults,
    parameter_faults,
    playbook_faults,
    generator_faults,
)


def lint(export: Export, design: BotDesign) -> Iterator[Finding]:
    parts = [part for sheet in map(Sheet._make, export.sheets()) for part in sheet.parts()]
    return merged(
        design,
        chain(
            *(check(export, parts) for check in _CHECKS),
            entity_faults(export.entities, set(export.entities_used()), bool(export.webhooks)),
            package_faults(export),
        ),
    )
