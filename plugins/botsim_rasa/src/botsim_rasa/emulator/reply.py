"""What the bot sends and does in one turn."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from random import Random
from typing import Any

from attrs import define, field

from botsim_core import Halt, TracedCall, quote
from botsim_rasa.emulator.conditions import RenderError, render
from botsim_rasa.project.assistant import DEFAULTS, Assistant
from botsim_rasa.project.domain import Variant

GENERATED = "Here the language model replies in its own words."
_FIELD = re.compile(r"\{\{|\}\}|\{([^\n{}]+)\}")
# The REST channel's name for itself, when it picks a variant.
_CHANNELS = ("collector", "")


@define
class Reply:
    """`events` have the form of a tracker's, and `buttons` each payload by its title."""

    messages: list[str] = field(factory=list)
    buttons: dict[str, str] = field(factory=dict)
    cards: int = 0
    events: list[dict[str, Any]] = field(factory=list)
    passed: list[str] = field(factory=list)
    calls: list[TracedCall] = field(factory=list)
    halt: Halt | None = None
    omitted: str = ""

    def note(self, event: str, **details: Any) -> None:
        self.events.append({"event": event, **details})

    def say(
        self,
        text: str,
        buttons: Mapping[str, str] | None = None,
        name: str = "",
        *,
        is_ours: bool = False,
    ) -> None:
        """The REST channel sends each paragraph as a message, unless there are buttons.

        A text that `is_ours` stands in for Rasa's own words, or for a model's.
        """
        self.messages += filter(None, map(str.strip, [text] if buttons else text.split("\n\n")))
        self.buttons |= buttons or {}
        listed = [{"title": title, "payload": sent} for title, sent in (buttons or {}).items()]
        metadata = {"utter_action": name, "stand_in": is_ours or text == GENERATED}
        self.note("bot", text=text, data={"buttons": listed}, metadata=metadata)


class Responder:
    def __init__(self, assistant: Assistant, rng: Random, holds: Callable[[str], bool]) -> None:
        self._assistant = assistant
        self._rng = rng
        self._holds = holds

    def send(self, name: str, slots: Mapping[str, Any], context: Any, reply: Reply) -> None:
        variant = self._variant(name, slots)
        if variant is None:
            if self._assistant.words_elsewhere and name not in self._assistant.responses:
                reply.say(GENERATED, name=name)
            return

        def filled(text: str) -> str:
            if not variant.is_jinja:
                return _FIELD.sub(lambda match: _field(match, slots), text)
            with suppress(RenderError):
                return render(text, {**slots, "slots": slots, "context": context})
            # A mock leaves empty what the real action would have filled.
            held = {slot: value for slot, value in slots.items() if value is not None}
            try:
                return render(text, {**held, "slots": held, "context": context})
            except RenderError as error:
                # The values are mocks', so the bot may not be at fault.
                detail = f"the template of {quote(name)} failed: {error}"
                reply.halt = Halt(cause="not_emulated", detail=detail)
                return ""

        is_generated = variant.has_prompt and self._assistant.is_reworded(variant)
        text = GENERATED if is_generated else filled(variant.text)
        is_english = str(self._assistant.slots["language"].initial or "en").startswith("en")
        is_ours = is_generated or variant.place.file == DEFAULTS
        if is_ours and not is_english:
            # Our English must not be held against the bot. Lint tells of Rasa's.
            text = name
        if variant.is_jinja:
            text = re.sub(r"\n\s*\n", "\n", text)
        buttons = {filled(button.title): filled(button.payload) for button in variant.buttons}
        reply.say(text, buttons, name, is_ours=is_ours)
        for card in variant.cards:
            own = {button.title: button.sent for button in card.buttons}
            reply.say(f"{card.title} : {card.subtitle}", own, name)
        reply.cards += not (variant.text or variant.cards or variant.is_empty)

    def dispatch(self, message: Mapping[str, Any], slots: Mapping[str, Any], reply: Reply) -> None:
        """Send a message as a custom action returns it. Its other keys fill a response's fields."""
        if name := message.get("response") or message.get("template"):
            self.send(str(name), {**slots, **message}, {}, reply)
            return
        listed = message.get("buttons")
        given = [own for own in listed if isinstance(own, dict)] if isinstance(listed, list) else []
        buttons = {str(own.get("title")): str(own.get("payload") or "") for own in given}
        if message.get("text") or buttons:
            reply.say(str(message.get("text") or ""), buttons)
        else:
            reply.cards += 1

    def _variant(self, name: str, slots: Mapping[str, Any]) -> Variant | None:
        def holds(variant: Variant) -> bool:
            if variant.predicate:
                return self._holds(variant.predicate)
            tests = variant.condition
            return bool(tests) and all(_plain(slots.get(s)) == _plain(due) for s, due in tests)

        variants = self._assistant.responses.get(name, ())
        for channel in _CHANNELS:
            own = [variant for variant in variants if variant.channel == channel]
            plain = [variant for variant in own if not (variant.condition or variant.predicate)]
            if fitting := list(filter(holds, own)) or plain:
                return self._rng.choice(fitting)
        return None


def _plain(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value


def _field(match: re.Match[str], slots: Mapping[str, Any]) -> str:
    if match[1] is None:
        return match[0][0]
    return str(slots[match[1]]) if match[1] in slots else match[0]
