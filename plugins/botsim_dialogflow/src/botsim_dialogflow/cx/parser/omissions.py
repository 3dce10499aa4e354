"""What an export holds and the design cannot describe."""

from collections.abc import Iterator
from urllib.parse import unquote

from botsim_core import DesignWarning, Place, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Sheet
from botsim_dialogflow.cx.syntax import Unparsed, parse_condition
from botsim_dialogflow.shared.location import files


def omissions(export: Export) -> Iterator[DesignWarning]:
    for name, place in _playbooks(export).items():
        message = f"The playbook {name} is not tested, since a language model runs it."
        yield DesignWarning(message=message, place=place)
    for sheet in map(Sheet._make, export.sheets()):
        for message in dict.fromkeys(_of_sheet(sheet)):
            yield DesignWarning(message=message, place=sheet.place())
    for intent in export.intents.values():
        if intent.priority < 0:
            place = Place(file=intent.file, element=f"intent {intent.display_name}")
            message = f"The intent {intent.display_name} is turned off, so it is not tested."
            yield DesignWarning(message=message, place=place)


def _playbooks(export: Export) -> dict[str, Place]:
    """An export may name a playbook whose files it lacks."""
    found = {export.agent.start_playbook: Place(file="agent.json", element="startPlaybook")}
    for sheet in map(Sheet._make, export.sheets()):
        found |= {h.target_playbook: sheet.place(h) for h in sheet.page.handlers()}
    for path in files(export.root, "playbooks/*/*.json"):
        file = path.relative_to(export.root).as_posix()
        found[unquote(path.stem)] = Place(file=file, element="playbook")
    return {name: place for name, place in found.items() if name}


def _of_sheet(sheet: Sheet) -> Iterator[str]:
    page = sheet.page
    if page.knowledge_connector_settings.enabled:
        yield "A data store answers what no intent matches here, and is not emulated."
    conditions = [route.condition for route in page.transition_routes]
    for fulfillment in page.fulfillments():
        conditions += [case.condition for case in fulfillment.cases()]
        if fulfillment.generators:
            yield "A generator writes text here, and is not emulated."
        if fulfillment.enable_generative_fallback:
            yield "Generative fallback rewords a reply here, and is not emulated."
        if any(message.channel for message in fulfillment.every_message()):
            yield "Messages for a named channel are not tested."
    for condition in conditions:
        if condition.strip() and isinstance(parse_condition(condition), Unparsed):
            yield f"The condition {quote(condition)} could not be read, so any branch on it passes."
