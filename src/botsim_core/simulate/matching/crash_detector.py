"""Recognising a crash or a leak in a reply."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.api.design import Call
from botsim_core.api.language import Language
from botsim_core.design.index import Index
from botsim_core.design.operators import subterms
from botsim_core.text.crashes import (
    SENTENCE_END,
    crash_words,
    leaked_words,
    without_secrets,
)
from botsim_core.text.templates import Template, escape_braces
from botsim_core.text.words import normalise, words

_REMEMBERED = 4096


class Crash(NamedTuple):
    """A message that shows a crash or a leak or, with a `call`, a webhook that failed."""

    cause: str
    observed: str
    call: str = ""


class CrashDetector:
    """Words that the design itself has, or that the user brought up, are no breakdown."""

    def __init__(self, index: Index, language: Language) -> None:
        self._crash_words = partial(crash_words, language=language)
        self.callers = {
            action.call: element
            for element, action in reversed(list(index.each_action()))
            if isinstance(action, Call)
        } | {tool.id: tool.element for tool in index.design.tools}
        texts = {t.source for message in index.messages.values() for t in message.templates}
        texts.update(index.design.small_talk, index.overlay.small_talk)
        # A message may be put together from texts that actions keep in slots.
        values = [term for _, term in index.terms()]
        values += (term for _, term in index.shown_terms())
        values += [argument for term in values for part in subterms(term) for argument in part.args]
        texts.update(escape_braces(value) for value in values if isinstance(value, str))
        self._designed = [
            Template.parse(sentence)
            for text in texts
            for sentence in SENTENCE_END.split(text)
            if self._crash_words(sentence) or leaked_words(sentence)
        ]
        self._listed = {words(v.value) for entity in index.design.entities for v in entity.values}
        self._labels = {label for m in index.messages.values() for label in m.say.buttons}
        self.signs = lru_cache(_REMEMBERED)(self._signs)

    def _signs(self, text: str) -> list[tuple[str, str]]:
        """Return each cause that a message suggests, leaks first, with the words that do."""
        found = [
            (cause, words(sign))
            for cause, find in (("leak", leaked_words), ("crash", self._crash_words))
            for sentence in SENTENCE_END.split(text)
            if (sign := find(sentence)) and not self._is_designed(sentence, sign)
        ]
        return [(cause, sign) for cause, sign in found if sign not in self._listed]

    def _is_designed(self, sentence: str, sign: str) -> bool:
        """A designed apology excuses its own words, and not what is filled into it."""
        return any(
            words(sign) in words(template.source)
            and (
                words(template.source) in words(sentence)
                or template.capture(normalise(sentence)) is not None
            )
            for template in self._designed
        )

    def _cause(self, text: str, said: str) -> str:
        return next((cause for cause, sign in self.signs(text) if sign not in words(said)), "")

    def masked(self, turn: BotTurn) -> BotTurn:
        """Return a turn without the credentials that it leaks."""
        texts = [without_secrets(text) if self.signs(text) else text for text in turn.messages]
        if leaking := self.leaking(turn.buttons):
            labels = [without_secrets(own) if own in leaking else own for own in turn.buttons]
            turn = evolve(turn, buttons=labels)
        return evolve(turn, messages=texts)

    def leaking(self, labels: Iterable[str], said: str = "") -> list[str]:
        """Return the labels of buttons that show a credential."""
        leaks = (own for own in labels if self._cause(own, said) == "leak")
        return [own for own in leaks if own not in self._labels and without_secrets(own) != own]

    def of(self, turn: BotTurn, said: str) -> Iterator[Crash]:
        """Yield what broke down in a turn. `said` is all that the user has said so far."""
        for call in turn.live_calls:
            if call.result == "broke":
                yield Crash("webhook_failed", call.detail, call.call)
        sources = {text: call.call for call in turn.live_calls for text in call.texts}
        for text in dict.fromkeys([*turn.messages, *sources]):
            if cause := self._cause(text, said):
                yield Crash(cause, without_secrets(text), sources.get(text, ""))
        for label in self.leaking(turn.buttons, said):
            yield Crash("leak", without_secrets(label))
