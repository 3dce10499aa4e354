"""The ids and places that the design gives to an export's pages, fields and handlers."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from botsim_core import Located, Place
from botsim_dialogflow.cx.export import Flow
from botsim_dialogflow.cx.names import START_PAGE, node_id
from botsim_dialogflow.cx.schema import Field, Fulfillment, Handler, IntentFile, Page
from botsim_dialogflow.shared.lint.findings import Site


class Sheet(NamedTuple):
    """A start page, a page or a route group, and the flow that owns it."""

    flow: Flow | None
    page: Page

    @property
    def is_start(self) -> bool:
        return self.flow is not None and self.page is self.flow.start

    @property
    def is_group(self) -> bool:
        return self.flow is None or self.flow.groups.get(self.page.display_name) is self.page

    @property
    def id(self) -> str:
        if self.flow is None or self.is_group:
            return group_id(self.flow, self.page.display_name)
        return node_id(self.flow.name, START_PAGE if self.is_start else self.page.display_name)

    def place(self, part: Located | None = None, label: str = "") -> Place:
        name = self.page.display_name
        kind = "route group" if self.is_group else "flow" if self.is_start else "page"
        element = ", ".join(filter(None, (f"{kind} {name}", label)))
        return Place(file=self.page.file, line=part.line if part else None, element=element)

    def field_place(self, field: Field) -> Place:
        return self.place(field, f"parameter {field.display_name}")

    def questions(self) -> Iterator[tuple[str, Field]]:
        """Yield each field that is asked for, with its id."""
        fields = {
            f"{self.id}/?{f.display_name}": f for f in self.page.form.parameters if f.required
        }
        yield from fields.items()

    def handlers(self) -> Iterator["Listed"]:
        """Ids follow from what sets a handler off, so that adding a route renames no other."""
        page, seen = self.page, Counter[str]()
        lists = [(self.id, None, (*page.transition_routes, *page.event_handlers))]
        owned = [(q, f, f.fill_behavior.reprompt_event_handlers) for q, f in self.questions()]
        for source, field, handlers in [*lists, *owned]:
            for handler in handlers:
                condition = " ".join(handler.condition.split())
                trigger = " if ".join(filter(None, (handler.event or handler.intent, condition)))
                name = f"{source}/{trigger}"
                seen[name] += 1
                label = f"{'handler' if handler.event else 'route'} {trigger}"
                label = f"parameter {field.display_name}, {label}" if field else label
                name += f" #{seen[name]}" if seen[name] > 1 else ""
                yield Listed(name, source, handler, field, self.place(handler, label))

    def parts(self) -> Iterator["Part"]:
        """Yield each fulfillment that can run: the entry's, the prompts' and the handlers'."""
        yield Part(self, f"node:{self.id}", self.place(), self.page.entry_fulfillment)
        for name, field in self.questions():
            prompt = field.fill_behavior.initial_prompt_fulfillment
            yield Part(self, f"question:{name}", self.field_place(field), prompt, field)
        for name, _, handler, owner, place in self.handlers():
            yield Part(
                self, f"transition:{name}", place, handler.trigger_fulfillment, owner, handler
            )


class Part(NamedTuple):
    """A fulfillment, with the design's element for it, and the field or handler that has it."""

    sheet: Sheet
    element: str
    place: Place
    fulfillment: Fulfillment
    field: Field | None = None
    handler: Handler | None = None

    @property
    def site(self) -> Site:
        return Site(self.place, self.element)

    @property
    def conditions(self) -> list[str]:
        own = self.handler.condition if self.handler else ""
        texts = (own, *(case.condition for case in self.fulfillment.cases()))
        return [text for text in texts if text.strip()]


class Listed(NamedTuple):
    """A handler, with its id, the id of its source, and the field that owns it, if one does."""

    id: str
    source: str
    handler: Handler
    field: Field | None
    place: Place


def intent_site(intent: IntentFile) -> Site:
    name = intent.display_name
    return Site(Place(file=intent.file, element=f"intent {name}"), f"intent:{name}")


def group_id(flow: Flow | None, name: str) -> str:
    return f"{flow.name if flow else 'agent'}/group {name}"
