"""The steps of a dialog, as nodes and transitions."""

from typing import Any

from attrs import frozen

from botsim_core import Action, Assign, Call, Node, Place, Say, Term
from botsim_einstein.metadata import Tag
from botsim_einstein.parser.draft import ANY_TIME, BETWEEN_QUESTIONS, Draft, is_menu

ACTION_FAILED = "action_failed"
TRANSFER_FAILED = "transfer_failed"


@frozen(kw_only=True)
class Step:
    """One step, with the node that follows it."""

    draft: Draft
    dialog: str
    tag: Tag
    id: str
    following: str
    place: Place

    def node(self, *actions: Action, name: str = "", **fields: Any) -> str:
        """Add the step's node or, with a `name`, one that spells out a part of it."""
        node_id = f"{self.id}/{name}" if name else self.id
        fields = {"implicit": bool(name), "place": self.place, **fields}
        self.draft.nodes.append(
            Node(id=node_id, dialog=self.dialog, traced_as=self.dialog, actions=actions, **fields)
        )
        return node_id

    def rest(self, *actions: Action, name: str = "", **fields: Any) -> str:
        """Add a node at which the bot waits for whatever the user wants next."""
        scope = (ANY_TIME, BETWEEN_QUESTIONS)
        return self.node(*actions, name=name, waits=True, final=True, inherits=scope, **fields)

    def link(self, key: str, source: str = "", **fields: Any) -> None:
        self.draft.link(source or self.id, key, self.place, **fields)

    def go_on(self, source: str = "") -> None:
        self.link("next", source, target=self.following, implicit=True)

    def leave(self, reason: str, *actions: Action) -> None:
        """End what can be tested here. The steps after it still count as reachable."""
        self.draft.warn(f"{reason}, so a conversation is followed only this far.", self.place)
        self.node(*actions)
        self.link("leave", move="leave", implicit=True)
        self.link("next", event="beyond_the_design", target=self.following, implicit=True)

    def call(self, name: str, slots: list[str]) -> Call:
        """Describe an action of this step, whose failure leads to the error handler."""
        handler = self.draft.system_dialog("ErrorHandling")
        if handler is not None:
            self.draft.redirect(self.id, "error", handler, self.place, event=ACTION_FAILED)
        return self.draft.variables.call(name, slots, (ACTION_FAILED,) if handler else ())

    def invocation(self, tag: Tag, *more: str) -> Call:
        outputs = [m for m in tag.each("invocationMappings") if m.word("type") == "Output"]
        slot = self.draft.variables.slot
        slots = [slot(m.word("variableName"), m.word("variableType")) for m in outputs]
        return self.call(tag.word("invocationActionName"), [*filter(None, slots), *more])


def is_next_step(tag: Tag) -> bool:
    """Tell whether a step leaves its dialog for good, as the builder's Next Step does."""
    kind = tag.word("botNavigation/type") or tag.word("conversationSystemMessage/type")
    return kind in ("Redirect", "TransferToAgent", "Transfer")


def navigate(step: Step, navigation: Tag) -> None:
    """Add the node and the ways on of a step that calls, redirects, shows a menu or transfers."""
    kind, links = navigation.word("type"), navigation.each("botNavigationLinks")
    if kind == "TransferToAgent":
        transfer(step)
    elif kind not in ("Call", "Redirect") or not links:
        step.leave("This navigation names no dialog")
    elif is_menu(navigation):
        _menu(step, links)
    elif not all(link.word("targetBotDialog") for link in links):
        step.leave("The dialog to go to is held in a variable")
    elif kind == "Redirect":
        step.draft.redirect(step.node(), "go", links[0].word("targetBotDialog"), step.place)
    else:
        step.node()
        for number, link in enumerate(links, 1):
            target = step.draft.name(link.word("targetBotDialog"))
            step.link(f"call {number}", move="call", target=target)
        step.go_on()


def option_label(draft: Draft, link: Tag) -> str:
    target = link.word("targetBotDialog")
    dialog = draft.export.dialog(target)
    return link.word("label") or ("" if dialog is None else dialog.word("label")) or target


def _menu(step: Step, links: list[Tag]) -> None:
    draft = step.draft
    labels = [option_label(draft, link) for link in links]
    step.rest(Say(texts=(), buttons=tuple(labels)))
    for number, (label, link) in enumerate(zip(labels, links, strict=True), 1):
        place = draft.place(link, f"{step.place.element}, option {number}")
        # A label with a merge field is not known beforehand, but its alias is.
        intent = draft.option(label if label and "{!" not in label else str(number), place)
        if target := link.word("targetBotDialog"):
            draft.redirect(step.id, f"option {number}", target, place, intent=intent)
        else:
            draft.link(step.id, f"option {number}", place, intent=intent, move="leave")


def transfer(step: Step) -> None:
    """Whether an agent is free is outside the design, as an action's result is."""
    if handler := step.draft.system_dialog("TransferFailed"):
        step.node(Call(call="transfer", errors=(TRANSFER_FAILED,)))
        step.draft.redirect(step.id, "failed", handler, step.place, event=TRANSFER_FAILED)
    else:
        step.node()
    step.link("transfer", move="end", actions=(Say(texts=()),))


def assignments(step: Step, operation: Tag) -> list[Assign]:
    variables, result = step.draft.variables, []
    for operand in operation.each("botVariableOperands"):
        slot = variables.slot(operand.word("targetName"), operand.word("targetType"))
        source, kind = operand.word("sourceName"), operand.word("sourceType")
        value: Term = None
        if operation.word("type") == "Set" and kind.endswith("Variable"):
            value = variables.read(source, kind)
        elif operation.word("type") == "Set":
            value = variables.constant(operand.word("sourceValue") or source, slot)
        result.append(Assign(slot=slot, value=value))
    return result
