"""A matched intent, from the match until it has all its required parameters."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import define, field

from botsim_dialogflow.es.emulator.contexts import Contexts
from botsim_dialogflow.es.emulator.values import Value
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.names import default_prompt
from botsim_dialogflow.es.references import Reference, references, split
from botsim_dialogflow.es.schema import IntentFile, Parameter
from botsim_dialogflow.shared import rich


@define(kw_only=True)
class Request:
    export: Export
    contexts: Contexts
    rng: random.Random
    intent: IntentFile
    confidence: float = 1.0
    # The parameters of the event that matched it, by their names in lower case.
    event: Mapping[str, Value] = field(factory=dict)
    values: dict[str, Value] = field(factory=dict)

    def begin(self, heard: Mapping[str, Value]) -> None:
        """Work out each parameter from what was heard, its value field and its default."""
        self.values = dict(heard)
        for slot, parameter in self.intent.parameters.items():
            self._set(slot, parameter.value or f"${slot}")
            if slot not in self.values and parameter.default_value:
                self._set(slot, parameter.default_value)

    def answer(self, heard: Mapping[str, Value]) -> None:
        for slot, value in heard.items():
            verbatim = self.intent.parameters[slot].value.lower() == f"${slot}.original"
            self.values[slot] = Value.of(value.original) if verbatim else value

    def missing(self) -> list[Parameter]:
        return [p for s, p in self.intent.parameters.items() if p.required and s not in self.values]

    def named_values(self) -> dict[str, Value]:
        return {self.intent.parameters[slot].name: value for slot, value in self.values.items()}

    def messages(self) -> Iterator[dict[str, Any]]:
        """Yield the next prompt or, once nothing is missing, the intent's reply."""
        for parameter in self.missing()[:1]:
            yield self._text(self.export.prompts(parameter) or [default_prompt(parameter.name)])
            return
        replies = self.export.replies(self.intent)
        whole = [m for m in replies if not all(map(self._lacks_a_value, m.variants or [""]))]
        for message in whole or replies:
            if message.variants:
                yield self._text(message.variants)
            if message.rich:
                yield rich.reworded(message.rich, self._filled)
        for message in self.export.for_integrations(self.intent):
            if rich.replies(message.rich):
                yield {
                    "platform": message.platform.upper(),
                    **rich.reworded(message.rich, self._filled),
                }
        if not replies and (others := self.export.messages(self.intent)):
            # Stands for the replies that only an integration shows, or only under a condition.
            yield {"payload": {message.platform or "conditional": {} for message in others}}

    def _filled(self, text: str) -> str:
        return "".join(map(self._show, split(text, self.export, self.intent)))

    def _lacks_a_value(self, text: str) -> bool:
        empty = self.intent.parameters.keys() - self.values.keys()
        return any(not found.owner and found.name in empty for found in references(text))

    def _set(self, slot: str, text: str) -> None:
        parts = split(text, self.export, self.intent)
        if len(parts) == 1 and isinstance(parts[0], Reference):
            value = self._value(parts[0])
        else:
            value = Value.of("".join(self._show(part, "") for part in parts))
        if value is None:
            self.values.pop(slot, None)
        else:
            self.values[slot] = value

    def _text(self, variants: Sequence[str]) -> dict[str, Any]:
        """Pick one of the variants whose references all have a value, if there is such a one."""
        cut = [split(variant, self.export, self.intent) for variant in variants]
        whole = [parts for parts in cut if all(isinstance(p, str) or self._value(p) for p in parts)]
        parts = self.rng.choice(whole or cut)
        text = "".join(self._show(part) for part in parts)
        return {"text": {"text": [text]}}

    def _show(self, part: str | Reference, unset: str | None = None) -> str:
        if isinstance(part, str):
            return part
        value = self._value(part)
        return value.shown if value else part.text if unset is None else unset

    def _value(self, reference: Reference) -> Value | None:
        value = self.values.get(reference.name)
        if reference.owner:
            value = self.contexts.value(reference.owner, reference.name)
            if value is None and reference.owner in self.intent.event_names:
                value = self.event.get(reference.name)
        for member in reference.members:
            value = value.member(member) if value else None
        return value
