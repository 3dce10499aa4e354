"""Runs a bot's steps until it waits for the user."""

from collections import Counter
from typing import Any, NamedTuple

from attrs import define, field

from botsim_core import Halt, quote
from botsim_core.emulation import as_text
from botsim_einstein.emulator.actions import CHOICES, ActionError, Actions
from botsim_einstein.emulator.memory import Memory
from botsim_einstein.export import Export, label_of
from botsim_einstein.metadata import Tag

# How often in a turn a dialog may begin with nothing changed, and how often at all.
_SAME_AGAIN = 5
_DIALOGS_A_TURN = 200


class Choice(NamedTuple):
    """A button, and what it stands for: a menu's link, a dynamic choice's record, or nothing."""

    label: str
    meaning: Any = None


@define
class Prompt:
    """A menu or a question that waits for the user."""

    step: Tag
    choices: list[Choice]
    question: Tag | None = None
    misses: int = 0


@define
class Frame:
    """A dialog that is running, and the steps that it has yet to take."""

    name: str
    steps: list[Tag] = field(factory=list)


class Machine:
    """One conversation's place in the dialogs. The last of `stack` is the dialog that runs."""

    def __init__(self, export: Export, memory: Memory, actions: Actions) -> None:
        self._export = export
        self._actions = actions
        self.memory = memory
        self.stack: list[Frame] = []
        self.prompt: Prompt | None = None
        self.messages: list[str] = []
        # The components and transfers of this turn.
        self.cards = 0
        self.ended = False
        self.halt: Halt | None = None
        self._begun: Counter[str] = Counter()

    def new_turn(self) -> None:
        self.messages, self.cards, self.halt = [], 0, None
        self._begun.clear()

    def say(self, texts: list[str]) -> None:
        self.messages += (text for text in map(self.memory.merge, texts) if text.strip())

    def enter(self, name: str, *, call: bool = False) -> None:
        """Begin a dialog. Only a call keeps the dialogs that were running."""
        dialog, self.prompt = self._export.dialog(name), None
        if dialog is None:
            self.stack = [Frame(frame.name) for frame in self.stack[-1:]]
            return
        frame = Frame(dialog.word("developerName"), dialog.each("botSteps"))
        self.stack = [*self.stack, frame] if call else [frame]
        state = repr(([(f.name, len(f.steps)) for f in self.stack], self.memory.values))
        self._begun[state] += 1
        if self._begun[state] > _SAME_AGAIN or self._begun.total() > _DIALOGS_A_TURN:
            self.halt = Halt(
                cause="loop", detail=f"the dialog {quote(frame.name)} runs again and again"
            )

    def interrupt(self, name: str) -> None:
        """Call a dialog, and then take the step that was waiting from its start."""
        if self.prompt is not None:
            self.stack[-1].steps.insert(0, self.prompt.step)
        self.stack = self.stack or [Frame("")]
        self.enter(name, call=True)

    def follow(self, link: Tag, *, call: bool = False) -> None:
        if target := link.word("targetBotDialog"):
            self.enter(target, call=call)
        else:
            self._give_up("a dialog that is named in a variable")

    async def run(self) -> None:
        while self.stack and self.prompt is None and not self.ended and self.halt is None:
            if self.stack[-1].steps:
                try:
                    await self._take(self.stack[-1].steps.pop(0))
                except ActionError as error:
                    if not self._enter_system_dialog("ErrorHandling"):
                        self.halt = Halt(cause="webhook_failed", detail=str(error))
            elif len(self.stack) > 1:
                self.stack.pop()
            else:
                break

    async def _take(self, step: Tag) -> None:
        match step.word("type"), step.word("conversationSystemMessage/type"):
            case "Message", _:
                self.say(step.words("botMessages/message"))
            case "Wait", _:
                self.stack[-1].steps.clear()
            case "Group", _:
                if self.memory.holds(step):
                    self.stack[-1].steps[:0] = step.each("botSteps")
            case "Navigation", _:
                self._navigate(step, step.one("botNavigation"))
            case "VariableOperation", _:
                await self._operate(step, step.one("botVariableOperation"))
            case "Invocation", _:
                await self._actions.invoke(step.one("botInvocation"))
            case "RecordLookup", _:
                await self._actions.look_up(step.one("conversationRecordLookup"))
            case "SystemMessage", "Transfer":
                self._transfer()
            case "SystemMessage", "EndChat":
                self.ended = True
            case "RichMessage", _:
                self.cards += 1
            case "GoalStep", _:
                pass
            case other, _:
                self._give_up(f"a step of the type {other!r}")

    def _give_up(self, what: str) -> None:
        self.halt = Halt(
            cause="not_emulated", detail=f"{what}, in the dialog {quote(self.stack[-1].name)}"
        )

    def _enter_system_dialog(self, kind: str) -> bool:
        for entry in self._export.version.tag.each("conversationSystemDialogs"):
            if entry.word("type") == kind and entry.word("dialog"):
                self.enter(entry.word("dialog"))
                return True
        return False

    def _transfer(self) -> None:
        try:
            self._actions.mocked("transfer")
        except ActionError:
            self.ended = not self._enter_system_dialog("TransferFailed")
        else:
            self.ended = True
        self.cards += self.ended

    def _navigate(self, step: Tag, navigation: Tag) -> None:
        kind, links = navigation.word("type"), navigation.each("botNavigationLinks")
        if kind == "TransferToAgent":
            self._transfer()
        elif kind not in ("Call", "Redirect") or not links:
            self._give_up("a navigation that names no dialog")
        elif len(links) == 1:
            self.follow(links[0], call=kind == "Call")
        elif kind == "Redirect":
            self.prompt = Prompt(step, [Choice(self._label(link), link) for link in links])
        else:
            self.stack[-1].steps[:0] = map(_call_of, links)

    def _label(self, link: Tag) -> str:
        target = link.word("targetBotDialog")
        dialog = self._export.dialog(target)
        return self.memory.merge(link.word("label")) or (
            target if dialog is None else label_of(dialog)
        )

    async def _operate(self, step: Tag, operation: Tag) -> None:
        kind = operation.word("type")
        if kind == "Collect" and operation.word("botVariableOperands/targetName"):
            await self._ask(step, operation)
        elif kind == "CollectAttachment":
            self.say(operation.words("botMessages/message"))
            self._give_up("a file upload")
        elif operation.has("messageDefinition"):
            self._give_up("a messaging component that the user fills in")
        elif kind in ("Set", "Unset") and operation.has("botInvocation"):
            await self._actions.invoke(operation.one("botInvocation"))
        elif kind in ("Set", "Unset"):
            for operand in operation.each("botVariableOperands"):
                self.store(operand, self._source(operand) if kind == "Set" else None)
        elif kind != "SetConversationLanguage":
            self._give_up(f"a variable operation of the type {kind!r}")

    def store(self, operand: Tag, value: Any) -> None:
        self.memory.set(operand.word("targetName"), value, operand.word("targetType"))

    def is_set(self, operand: Tag) -> bool:
        return self.memory.get(operand.word("targetName"), operand.word("targetType")) is not None

    def _source(self, operand: Tag) -> Any:
        name, kind = operand.word("sourceName"), operand.word("sourceType")
        if kind.endswith("Variable"):
            return self.memory.get(name, kind)
        return self.memory.merge(operand.word("sourceValue") or name) or None

    async def _ask(self, step: Tag, question: Tag) -> None:
        operand = question.one("botVariableOperands")
        if self.is_set(operand) and not question.flag("askCollectIfSet"):
            return
        labels = question.words("botQuickReplyOptions/literalValue")
        choices = [Choice(self.memory.merge(label)) for label in labels]
        if question.word("quickReplyType") == "Dynamic":
            records = await self._records(question)
            if not records and question.has("invalidInputBotNavigation"):
                self._navigate(step, question.one("invalidInputBotNavigation"))
                return
            if len(records) == 1 and question.flag("autoSelectIfSingleChoice"):
                self.store(operand, records[0])
                return
            template = question.word("quickReplyOptionTemplate")
            # With no reply to go by, made-up choices let the conversation go on.
            choices = [Choice(_caption(r, template), r) for r in records or ["First", "Second"]]
        self.say(question.words("botMessages/message"))
        self.prompt = Prompt(step, choices, question)

    async def _records(self, question: Tag) -> list[Any]:
        if question.has("botInvocation"):
            self.memory.set(CHOICES, None)
            await self._actions.invoke(question.one("botInvocation"))
            found = self.memory.get(CHOICES)
        else:
            name = question.word("sourceVariableName")
            found = self.memory.get(name, question.word("sourceVariableType"))
        return found if isinstance(found, list) else [] if found is None else [found]


def _caption(record: Any, template: str) -> str:
    if not isinstance(record, dict) or not template:
        return as_text(record)
    fields = Memory({str(name).lower(): name for name in record})
    fields.values = record
    return fields.merge(template)


def _call_of(link: Tag) -> Tag:
    step = Tag("botSteps")
    step.add("type", "Navigation")
    navigation = step.add("botNavigation")
    navigation.add("type", "Call")
    navigation.append(link)
    return step
