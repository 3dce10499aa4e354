"""Faults in the routes, handlers and form of a page."""

from collections.abc import Iterator

from attrs import frozen

from botsim_core import Mutant, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import END_SESSION
from botsim_dialogflow.cx.parser.elements import Listed, Sheet
from botsim_dialogflow.cx.parser.mutants.conditions import wrong_conditions
from botsim_dialogflow.cx.parser.mutants.fulfillments import fulfillment_slips
from botsim_dialogflow.cx.parser.mutants.pointer import Pointer
from botsim_dialogflow.cx.parser.mutants.slip import ASTRAY, Slip, as_mutants
from botsim_dialogflow.cx.schema import Field, Handler

_UNHEARD = ("intent_missed", "intent_confused", *ASTRAY)
_ANSWERS = ("entity_missed", "entity_wrong")


@frozen
class PageMutants:
    """The mutants of one start page, page or route group."""

    export: Export
    sheet: Sheet

    def __iter__(self) -> Iterator[Mutant]:
        sheet, page = self.sheet, self.sheet.page
        file = Pointer(page.file)
        entry = fulfillment_slips(self.export, page.entry_fulfillment, file.at("entryFulfillment"))
        yield from as_mutants(entry, f"node:{sheet.id}", sheet.place())
        for name, field in sheet.questions():
            place = sheet.field_place(field)
            yield from as_mutants(self._of_field(field), f"question:{name}", place)
        for listed in sheet.handlers():
            yield from as_mutants(self._of_handler(listed), f"transition:{listed.id}", listed.place)

    def _field_at(self, field: Field) -> Pointer:
        page = self.sheet.page
        return Pointer(page.file, ("form", "parameters", page.form.parameters.index(field)))

    def _handler_at(self, listed: Listed) -> Pointer:
        page, handler = self.sheet.page, listed.handler
        if listed.field:
            number = listed.field.fill_behavior.reprompt_event_handlers.index(handler)
            return self._field_at(listed.field).at("fillBehavior", "repromptEventHandlers", number)
        if handler in page.event_handlers:
            return Pointer(page.file, ("eventHandlers", page.event_handlers.index(handler)))
        return Pointer(page.file, ("transitionRoutes", page.transition_routes.index(handler)))

    def _of_field(self, field: Field) -> Iterator[Slip]:
        at = self._field_at(field)
        prompt = at.at("fillBehavior", "initialPromptFulfillment")
        yield from fulfillment_slips(
            self.export, field.fill_behavior.initial_prompt_fulfillment, prompt
        )
        causes = (*ASTRAY, "unfilled_placeholder")
        yield Slip("make_optional", "it is not required", at.at("required").set(False), causes)
        other = "@sys.number" if field.entity_type == "@sys.email" else "@sys.email"
        yield Slip("change_entity", f"it takes {other}", at.at("entityType").set(other), _ANSWERS)

    def _of_handler(self, listed: Listed) -> Iterator[Slip]:
        handler, at = listed.handler, self._handler_at(listed)
        causes: tuple[str, ...] = _UNHEARD if handler.intent else ASTRAY
        # A route that is not taken sets none of its parameters.
        causes += ("entity_wrong",) * bool(handler.trigger_fulfillment.set_parameter_actions)
        yield Slip(
            "drop_handler" if handler.event else "drop_route", "it is gone", at.remove(), causes
        )
        for operator, text in wrong_conditions(handler.condition):
            yield Slip(operator, f"it tests {quote(text)}", at.at("condition").set(text), causes)
        if handler.intent and (intent := self._another_intent()):
            yield Slip("change_intent", f"it takes {intent}", at.at("intent").set(intent), causes)
        if handler.target_page or handler.target_flow:
            key = "targetPage" if handler.target_page else "targetFlow"
            yield Slip("drop_target", "it leads nowhere", at.at(key).remove(), ASTRAY)
            if target := self._another_target(handler):
                yield Slip("change_target", f"it leads to {target}", at.at(key).set(target), ASTRAY)
        yield from fulfillment_slips(
            self.export, handler.trigger_fulfillment, at.at("triggerFulfillment")
        )

    def _another_intent(self) -> str:
        taken = {route.intent for route in self.sheet.page.transition_routes}
        free = (n for n, i in self.export.intents.items() if n not in taken and not i.is_fallback)
        return next(free, "")

    def _another_target(self, handler: Handler) -> str:
        """Return the next one in the console's list, as a slip of the hand would pick it."""
        flow, own = self.sheet.flow, self.sheet.page.display_name
        known = self.export.flows if handler.target_flow else flow.pages if flow else {}
        names = [name for name in known if name != own or name == handler.target]
        names += [END_SESSION] if handler.target_page else []
        after = names.index(handler.target) + 1 if handler.target in names else 0
        return next((n for n in names[after:] + names[:after] if n != handler.target), "")
