"""What an export holds and the design cannot describe."""

from collections.abc import Iterator

from botsim_core import DesignWarning, Place, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Sheet
from botsim_dialogflow.cx.parser.playbooks import place_of
from botsim_dialogflow.cx.syntax import Unparsed, parse_condition


def omissions(export: Export) -> Iterator[DesignWarning]:
    if export.start_playbook and export.start_playbook not in export.playbooks:
        message = (
            f"The export lacks the playbook {quote(export.start_playbook)}, with which it starts."
        )
        yield DesignWarning(
            message=message, place=Place(file="agent.json", element="startPlaybook")
        )
    for name, playbook in export.playbooks.items():
        if playbook.has_code:
            message = f"The code block and the handlers of the playbook {quote(name)} are not read."
            yield DesignWarning(message=message, place=place_of(playbook))
    for sheet in map(Sheet._make, export.sheets()):
        for message in dict.fromkeys(_of_sheet(sheet)):
            yield DesignWarning(message=message, place=sheet.place())
    for intent in export.intents.values():
        if intent.priority < 0:
            place = Place(file=intent.file, element=f"intent {intent.display_name}")
            message = f"The intent {quote(intent.display_name)} is turned off, so it is not tested."
            yield DesignWarning(message=message, place=place)


def _of_sheet(sheet: Sheet) -> Iterator[str]:
    page = sheet.page
    if page.knowledge_connector_settings.enabled:
        yield "A data store answers what no intent matches here, and is not emulated."
    conditions = [route.condition for route in page.transition_routes]
    for fulfillment in page.fulfillments():
        conditions += [case.condition for case in fulfillment.cases()]
        if fulfillment.generators:
            yield "The words that a generator writes here are not judged."
        if fulfillment.enable_generative_fallback:
            yield "Generative fallback rewords a reply here, and is not emulated."
        if any(message.channel for message in fulfillment.every_message()):
            yield "Messages for a named channel are not tested."
    for condition in conditions:
        if condition.strip() and isinstance(parse_condition(condition), Unparsed):
            yield f"The condition {quote(condition)} could not be read, so any branch on it passes."
