"""Apex, flows and record look-ups: answered by a mock, or by an address that the user gave."""

from typing import Any

from botsim_core import LiveCall, Mock, TracedCall
from botsim_core.emulation import Mocks, WebhookCaller
from botsim_einstein.emulator.memory import Memory
from botsim_einstein.metadata import Tag
from botsim_einstein.options import EmulatorOptions

# Where an action leaves the dynamic choices of a question.
CHOICES = "$choices"


class ActionError(Exception):
    """An action gave no result."""


class Actions:
    """Runs the actions of one conversation, and stores their results."""

    def __init__(
        self, memory: Memory, mocks: Mocks, options: EmulatorOptions, caller: WebhookCaller
    ) -> None:
        self._memory = memory
        self._mocks = mocks
        self._options = options
        self._caller = caller
        self._live_calls: list[LiveCall] = []
        self._details: list[TracedCall] = []

    def take_live_calls(self) -> list[LiveCall]:
        """Return the calls that went to an address since this was last asked."""
        calls, self._live_calls = self._live_calls, []
        return calls

    def take_details(self) -> list[TracedCall]:
        """Return each call since this was last asked, with its inputs and results."""
        details, self._details = self._details, []
        return details

    def mocked(self, name: str, inputs: dict[str, Any] | None = None) -> None:
        mock = self._mocks.next(name) or Mock()
        result = None if mock.error else mock.slots
        self._details.append(TracedCall(call=name, arguments=inputs or {}, result=result))
        if mock.error is not None:
            raise ActionError(f"{name} failed")
        for variable, value in mock.slots.items():
            self._memory.set(variable, value)

    async def invoke(self, invocation: Tag) -> None:
        inputs, outputs = {}, [("choices", CHOICES)]
        for mapping in invocation.each("invocationMappings"):
            parameter, name = mapping.word("parameterName"), mapping.word("variableName")
            variable = self._memory.key(name, mapping.word("variableType"))
            if mapping.word("type") == "Output":
                outputs.append((parameter, variable))
            else:
                inputs[parameter] = self._memory.get(variable) if name else mapping.word("value")
        await self._run(invocation.word("invocationActionName"), inputs, outputs)

    async def look_up(self, lookup: Tag) -> None:
        names = [*lookup.words("sourceVariableName"), *lookup.words("conditions/rightOperandName")]
        inputs = {name: self._memory.get(name) for name in names}
        outputs = [("records", lookup.word("targetVariableName"))]
        await self._run(f"lookup {lookup.word('SObjectType')}", inputs, outputs)

    async def _run(self, name: str, inputs: dict[str, Any], outputs: list[tuple[str, str]]) -> None:
        if (url := self._options.actions.get(name)) is None:
            self.mocked(name, inputs)
            return
        body, timeout = {"action": name, "inputs": inputs}, self._options.action_timeout
        results, live, error = await self._caller.send(name, url, body, _results, timeout=timeout)
        self._live_calls.append(live)
        self._details.append(TracedCall(call=name, arguments=inputs, result=results))
        if results is None:
            raise ActionError(f"{name} {error}")
        for parameter, variable in outputs:
            self._memory.set(variable, results.get(parameter))


def _results(data: Any) -> dict[str, Any]:
    return dict(data.items())
