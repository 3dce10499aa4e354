"""Faults in the routes, handlers and form of a page."""

from collections.abc import Iterator

from attrs import frozen

from botsim_core import Mutant, MutationSite, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import END_SESSION
from botsim_dialogflow.cx.parser.elements import Listed, Sheet
from botsim_dialogflow.cx.parser.mutants.conditions import wrong_conditions
from botsim_dialogflow.cx.parser.mutants.fulfillments import fulfillment_mutants
from botsim_dialogflow.cx.parser.mutants.sites import site_in
from botsim_dialogflow.cx.schema import Field, Handler
from botsim_dialogflow.shared.mutants import ASTRAY, UNHEARD

_UNHEARD = (*UNHEARD, *ASTRAY)
_ANSWERS = ("entity_missed", "entity_wrong")


@frozen
class PageMutants:
    """The mutants of one start page, page or route group."""

    export: Export
    sheet: Sheet

    def __iter__(self) -> Iterator[Mutant]:
        sheet, page = self.sheet, self.sheet.page
        at = site_in(page.file, sheet.place(), f"node:{sheet.id}").at("entryFulfillment")
        yield from fulfillment_mutants(self.export, page.entry_fulfillment, at)
        for name, field in sheet.questions():
            at = site_in(page.file, sheet.field_place(field), f"question:{name}")
            yield from self._of_field(field, at.at(*self._field_keys(field)))
        for listed in sheet.handlers():
            at = site_in(page.file, listed.place, f"transition:{listed.id}")
            yield from self._of_handler(listed.handler, at.at(*self._handler_keys(listed)))

    def _field_keys(self, field: Field) -> tuple[str | int, ...]:
        return "form", "parameters", self.sheet.page.form.parameters.index(field)

    def _handler_keys(self, listed: Listed) -> tuple[str | int, ...]:
        page, handler = self.sheet.page, listed.handler
        if listed.field:
            number = listed.field.fill_behavior.reprompt_event_handlers.index(handler)
            return *self._field_keys(listed.field), "fillBehavior", "repromptEventHandlers", number
        if handler in page.event_handlers:
            return "eventHandlers", page.event_handlers.index(handler)
        return "transitionRoutes", page.transition_routes.index(handler)

    def _of_field(self, field: Field, at: MutationSite) -> Iterator[Mutant]:
        prompt = at.at("fillBehavior", "initialPromptFulfillment")
        yield from fulfillment_mutants(
            self.export, field.fill_behavior.initial_prompt_fulfillment, prompt
        )
        causes = (*ASTRAY, "unfilled_placeholder")
        yield at.changed("make_optional", "it is not required", {"required": False}, *causes)
        other = "@sys.number" if field.entity_type == "@sys.email" else "@sys.email"
        yield at.changed("change_entity", f"it takes {other}", {"entityType": other}, *_ANSWERS)

    def _of_handler(self, handler: Handler, at: MutationSite) -> Iterator[Mutant]:
        causes: tuple[str, ...] = _UNHEARD if handler.intent else ASTRAY
        # A route that is not taken sets none of its parameters.
        causes += ("entity_wrong",) * bool(handler.trigger_fulfillment.set_parameter_actions)
        yield at.removed("drop_handler" if handler.event else "drop_route", "it is gone", *causes)
        for operator, text in wrong_conditions(handler.condition):
            yield at.changed(operator, f"it tests {quote(text)}", {"condition": text}, *causes)
        if handler.intent and (intent := self._another_intent()):
            yield at.changed("change_intent", f"it takes {intent}", {"intent": intent}, *causes)
        if handler.target_page or handler.target_flow:
            key = "targetPage" if handler.target_page else "targetFlow"
            yield at.at(key).removed("drop_target", "it leads nowhere", *ASTRAY)
            if target := self._another_target(handler):
                yield at.changed("change_target", f"it leads to {target}", {key: target}, *ASTRAY)
        yield from fulfillment_mutants(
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
