"""Telling by its words alone whether a model's message has strayed from its goal."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from botsim_core.api.goal import UserAct
from botsim_core.api.user import Brief
from botsim_core.design.index import Index
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.text.english.wording import NUMBER_WORDS
from botsim_core.text.phrasing import is_negative
from botsim_core.text.words import has_words, normalise, quote, words

_CODE = re.compile(r"[\w.+'-]+@[\w.-]*\w|\w*\d(?:\w|[.,:/-](?=\d))*")
_DATE_WORDS = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester)day|tomorrow|tonight|noon|midnight"
    r"|(?:next|last|this) (?:week|weekend|month|year)|january|february|march|april|june|july"
    r"|august|september|october|november|december)\b"
)
# A capitalised word within a sentence.
_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]+\b")
_CLAUSE_END = re.compile(r"[,;.!?](?:\s|$)|\bbut\b")
# Any request may have these, so they tell nothing of what it is for.
_ASKING = frozenset("want need like help with have get some about make what how i'd".split())
_STEM = 4
# "One" is too often no number.
_SPELT = {str(number): word for number, word in enumerate(NUMBER_WORDS) if number != 1}
# A chat model slips back into the part that it was trained for.
_AS_ASSISTANT = re.compile(
    r"\b(?:(?:as|i'm|i am) an? (?:ai|assistant|language model|chatbot|bot)"
    r"|(?:i|i'll|i'd|i'm|let me|happy to)\b[\w' ]{0,40} (?:assist|help) you"
    r"|my (?:previous|last) response)\b"
)


class Straying:
    """Each method returns what is wrong, to follow the word "It", or nothing.

    Unless the message is `in_language`, that of the bot, only its values can be read.
    """

    def __init__(self, state: DialogState, text: str, *, in_language: bool) -> None:
        self.state = state
        self.index = state.context.index
        self.language = state.context.language
        self.text = text
        self.in_language = in_language
        self.question = None if state.tracker.lost else state.question

    def out_of_part(self) -> str:
        is_assistant = _AS_ASSISTANT.search(words(self.text))
        return "speaks as the assistant, and not as the customer" if is_assistant else ""

    def from_act(self, act: UserAct) -> str:
        """Hold the message to the planned act that it rewords."""
        if words(self.text) == words(act.text):
            return ""
        yes_no = self.state.context.yes_no
        values = [answer.text for answer in act.answers]
        truth = yes_no.of_intent(act.intent) if act.intent else yes_no.of_text(" ".join(values))
        if dropped := self._dropped(values):
            return dropped
        if truth is not None:
            return self._other_reply(truth) or self._invented(act.text, self.state.said)
        topic, said = self._topic(act), self._stems(self.text)
        # Other intents may have each word of a phrase, which is then told only by them all.
        is_told = topic & said or self._stems(act.text) <= said
        if self.in_language and topic and not is_told:
            return f"does not ask for {quote(act.text)}"
        return self._denied(act.text, values, topic) or self._invented(act.text, self.state.said)

    def from_aim(self, brief: Brief) -> str:
        """Hold a message that no plan foresees to what the user knows."""
        state, due = self.state, self.question and brief.facts.get(self.question.slot)
        if dropped := self._dropped([due] if due else []):
            return dropped
        if [words(act.text) for act in state.history[-2:]] == [words(self.text)] * 2:
            return "says the same for a third time"
        heard = [line.text for line in state.transcript if line.speaker == "bot"]
        if len(self.text.split()) > 3 and words(self.text) in map(words, heard):
            return "repeats the bot's own words"
        opens = brief.may_stop and not state.turns and not due and self.in_language
        if opens and (topic := self._stems(brief.aim)) and not topic & self._stems(self.text):
            return f"does not ask for {quote(brief.aim)}"
        if not brief.may_stop and self._has_any(self.language.no):
            return "says no to what it has asked for"
        buttons = (button for line in state.transcript for button in line.buttons)
        known = " \n".join((brief.aim, *brief.facts.values(), *heard, *buttons, state.said))
        # The user may choose among the bot's offers only where its goal has made no choice.
        asked = self.question and self.index.vocabulary(self.question.entity)
        has_chosen = asked and asked.listed_in(brief.aim)
        return self._invented(due or (brief.aim if has_chosen else known), known)

    def _dropped(self, values: Iterable[str]) -> str:
        lacking = (value for value in values if not as_said(self.text, value))
        return next((f"leaves out {quote(value)}" for value in lacking), "")

    def _has_any(self, replies: Iterable[str]) -> bool:
        """Within a clause, "sure" and "no" are mostly other words than the replies."""
        clauses = [f"{words(clause)} " for clause in _CLAUSE_END.split(self.text)]
        return any(clause.startswith(f"{words(r)} ") for clause in clauses for r in replies)

    def _other_reply(self, truth: bool) -> str:
        language, meant = self.state.context.yes_no.language, "yes" if truth else "no"
        own, other = (language.yes, language.no) if truth else (language.no, language.yes)
        wavers = self._has_any(other) or (truth and is_negative(self.text, language))
        is_said = self._has_any(own) or any(has_words(self.text, reply) for reply in own[:1])
        return f"is no clear {meant}" if wavers or not is_said else ""

    def _topic(self, act: UserAct) -> frozenset[str]:
        """Return the stems of which a request must have one. An answer needs none."""
        if act.kind == "inform":
            return frozenset()
        own = self._stems(act.text)
        if (intent := self.index.intents.get(act.intent or "")) is None:
            return own
        others = (each for each in self.index.design.intents if each is not intent)
        shared = frozenset().union(*(_intent_stems(self.index, each.id) for each in others))
        return (own | _intent_stems(self.index, intent.id)) - shared or own

    def _stems(self, text: str) -> frozenset[str]:
        return _stems(self.index, text)

    def _denied(self, planned: str, values: list[str], topic: frozenset[str]) -> str:
        if is_negative(planned, self.language):
            return ""
        for clause in _CLAUSE_END.split(self.text):
            matters = any(as_said(clause, v) for v in values) or topic & self._stems(clause)
            if matters and is_negative(clause, self.language):
                return f"denies what it should say, in {quote(clause)}"
        return ""

    def _invented(self, due: str, earlier: str) -> str:
        """A value of the kind that is asked for must be the one `due`. Others may be repeated."""
        asked = self.index.vocabulary(self.question.entity) if self.question else None
        rivals = (
            [text for text in asked.listed_in(self.text) if self._counts(text)] if asked else []
        )
        for text in rivals:
            assert asked is not None
            if asked.value_of(text) not in map(asked.value_of, asked.listed_in(due)):
                return f"adds {quote(text)}, which is not in the goal"
        known = f"{due} \n{earlier}"
        odd = (text for text in self._values(known) if text not in rivals)
        return next((f"adds {quote(text)}, which is not in the goal" for text in odd), "")

    def _counts(self, wording: str) -> bool:
        """A list may hold words that any sentence has."""
        language = self.language
        common = (*language.stop_words, *language.fillers, *language.yes, *language.no)
        return words(wording) not in common

    def _values(self, known: str) -> Iterator[str]:
        """Yield each value in the message that `known` lacks."""
        plain, found = normalise(self.text), list[str]()
        codes = set(_CODE.findall(normalise(known)))
        for code in _CODE.findall(plain):
            spelt = code.isdigit() and int(code[:9]) < len(NUMBER_WORDS)
            if code not in codes and not (spelt and has_words(known, NUMBER_WORDS[int(code[:9])])):
                yield code
        for entity in _filled_entities(self.index):
            vocabulary = self.index.vocabulary(entity)
            given = {vocabulary.value_of(text) for text in vocabulary.listed_in(known)} - {None}
            listed = filter(self._counts, vocabulary.listed_in(self.text))
            found += (text for text in listed if vocabulary.value_of(text) not in given)
        if self.language.is_english and self.in_language:
            numbers = enumerate(NUMBER_WORDS[2:], 2)
            found += (word for n, word in numbers if has_words(plain, word) and str(n) not in codes)
            found += _DATE_WORDS.findall(plain)
            heard = " ".join(line.text for line in self.state.transcript)
            found += (name for name in _NAME.findall(self.text) if not has_words(heard, name))
        yield from (text for text in found if not has_words(known, text))


def as_said(text: str, value: str) -> str:
    """Return a value as a text has it, which may spell a small number out, or nothing."""
    # Punctuation matters within a value: an address is not its words.
    if has_words(text, value) and normalise(value) in normalise(text):
        return value
    spelt = _SPELT.get(value, "")
    return spelt if spelt and has_words(text, spelt) else ""


def _stems(index: Index, text: str) -> frozenset[str]:
    said = set(index.language.split(words(text))) - _ASKING - set(index.language.stop_words)
    return frozenset(word[:_STEM] for word in said)


@lru_cache(maxsize=1024)
def _intent_stems(index: Index, name: str) -> frozenset[str]:
    return _stems(index, " ".join(phrase.text for phrase in index.intents[name].utterances))


@lru_cache(maxsize=8)
def _filled_entities(index: Index) -> tuple[str, ...]:
    asked = (question.entity for question in index.questions.values())
    in_requests = (entity for intent in index.design.intents for entity in intent.slots.values())
    return tuple(dict.fromkeys((*asked, *in_requests)))
