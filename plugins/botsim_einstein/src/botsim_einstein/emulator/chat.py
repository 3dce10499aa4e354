"""One emulated conversation: what each message of the user sets off."""

import re
from contextlib import suppress

from botsim_core import BotTurn, Trace
from botsim_einstein.emulator.actions import ActionError, Actions
from botsim_einstein.emulator.hearing import Hearing, Request, folded
from botsim_einstein.emulator.machine import Choice, Machine, Prompt
from botsim_einstein.emulator.memory import Memory
from botsim_einstein.export import Export
from botsim_einstein.metadata import Tag

# The intent that a message took, and whether it was missed. None is "the platform does not tell".
_Heard = tuple[str | None, bool | None]


class Chat:
    """Tries a message as a button or bare value, an exact request, an answer, then any intent."""

    def __init__(self, export: Export, hearing: Hearing, memory: Memory, actions: Actions) -> None:
        self._export = export
        self._hearing = hearing
        self._actions = actions
        self._machine = Machine(export, memory, actions)
        fallbacks = [name for name in export.dialogs if name.split("_")[-1] == "confused"]
        self._confused = min(fallbacks, key=len, default=None)

    async def start(self) -> BotTurn:
        with suppress(ActionError):
            self._actions.mocked("context")
        self._machine.enter(self._export.version.tag.word("entryDialog"))
        return await self._reply(None, None)

    async def send(self, text: str) -> BotTurn:
        machine = self._machine
        machine.new_turn()
        if machine.ended:
            return BotTurn(ended=True)
        machine.memory.last_input = text
        prompt = machine.prompt
        if prompt is not None and prompt.question is not None:
            return await self._reply(*self._hear_answer(text, prompt, prompt.question))
        return await self._reply(*self._hear_request(text, prompt))

    async def close(self) -> None:
        """There is nothing to release."""

    async def _reply(self, intent: str | None, missed: bool | None) -> BotTurn:
        machine = self._machine
        await machine.run()
        dialog = machine.stack[-1].name if machine.stack else ""
        slots = dict(machine.memory.values)
        return BotTurn(
            messages=machine.messages,
            buttons=[choice.label for choice in machine.prompt.choices] if machine.prompt else (),
            ended=machine.ended,
            halt=machine.halt,
            cards=machine.cards,
            live_calls=self._actions.take_live_calls(),
            trace=Trace(
                intent=intent,
                missed=missed,
                node=dialog or None,
                slots=slots,
                exact_slots=True,
                call_details=self._actions.take_details(),
            ),
        )

    def _hear_request(self, text: str, menu: Prompt | None) -> _Heard:
        hearing = self._hearing
        if menu and (option := _by_label(text, menu) or _by_alias(text, menu)):
            self._machine.follow(option.meaning)
            return None, None
        if request := hearing.exact(text) or hearing.labelled(text) or hearing.estimate(text):
            return self._begin(request, text)
        if self._confused is not None:
            self._machine.interrupt(self._confused)
        return None, True

    def _hear_answer(self, text: str, prompt: Prompt, question: Tag) -> _Heard:
        hearing, operand = self._hearing, question.one("botVariableOperands")
        listens = not question.flag("ignoreIntentRecognition")
        dynamic = question.word("quickReplyType") == "Dynamic"
        choice = _by_label(text, prompt)
        request = hearing.exact(text) if listens and choice is None else None
        if request and not hearing.is_value(operand, text):
            return self._begin(request, text)
        only_choices = dynamic or (prompt.choices and not hearing.knows(operand))
        value = None if choice or only_choices else hearing.value(operand, text)
        if value is None and (choice := choice or _by_alias(text, prompt, within=dynamic)):
            value = choice.meaning if dynamic else hearing.value(operand, choice.label)
            value = choice.label if value is None else value
        if value is not None:
            self._machine.store(operand, value)
            self._machine.prompt = None
            return None, False
        if listens and (request := hearing.estimate(text)) and not self._is_confused(request):
            return self._begin(request, text)
        self._repair(prompt, question, listens)
        return None, True

    def _repair(self, prompt: Prompt, question: Tag, listens: bool) -> None:
        machine, retries = self._machine, question.words("retryMessages/message")
        prompt.misses += 1
        if prompt.misses <= len(retries):
            machine.say([retries[prompt.misses - 1]])
        elif question.flag("optionalCollect"):
            machine.prompt = None
        elif self._confused is not None and listens:
            machine.interrupt(self._confused)
        else:
            machine.say(question.words("botMessages/message"))

    def _is_confused(self, request: Request) -> bool:
        return request.dialog.word("developerName").lower() == self._confused

    def _begin(self, request: Request, text: str) -> _Heard:
        name = request.dialog.word("developerName")
        if self._is_confused(request):
            self._machine.interrupt(name)
            return request.intent, None
        if request.intent is not None:
            self._auto_fill(request.dialog, text)
        self._machine.enter(name)
        return request.intent, False if request.intent else None

    def _auto_fill(self, dialog: Tag, text: str) -> None:
        """Answer the dialog's questions from the request itself, where they allow that."""
        for question in dialog.each(".//botVariableOperation"):
            operand = question.one("botVariableOperands")
            if not (
                question.word("type") != "Collect"
                or question.word("quickReplyType") == "Dynamic"
                or question.flag("askCollectIfSet")
                or operand.flag("disableAutoFill")
                or self._machine.is_set(operand)
                or self._hearing.takes_anything(operand)
            ):
                self._machine.store(operand, self._hearing.value(operand, text))


def _by_label(text: str, prompt: Prompt) -> Choice | None:
    return next((c for c in prompt.choices if folded(c.label) == folded(text)), None)


def _by_alias(text: str, prompt: Prompt, *, within: bool = False) -> Choice | None:
    """A choice's alias is its number."""
    said = re.findall(r"\w+", text) if within else [text.strip()]
    return next((c for n, c in enumerate(prompt.choices, 1) if str(n) in said), None)
