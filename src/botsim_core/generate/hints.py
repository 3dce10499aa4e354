"""What a slot's name and a question's words say of the answer that is wanted."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import get_args

import regex

from botsim_core.api.design import Question, Say, flatten
from botsim_core.api.language import Language, Topic
from botsim_core.text.english.topics import COUNTS, LENGTH, OPTIONS, TOPICS
from botsim_core.text.templates import Template
from botsim_core.text.words import has_question_mark, name_words, words

_SENTENCE = regex.compile(r"[^\p{Sentence_Terminal}\n]+\p{Sentence_Terminal}*")
_TAG = re.compile(r"<[^<>]*>")
# A code, but no sum of money, and no part of a date, a phone number or an address.
_CODE = re.compile(r"(?<![\w$€£¥₹/.,:@+-])[A-Z]{0,5}-?\d{3,}[A-Z\d]*(?![\w/@%-]|[.,:]\d)", re.ASCII)
_LENGTHS = range(3, 20)


def topics_in(text: str, language: Language) -> list[Topic]:
    """Return what a sentence is about, the narrowest topic first."""
    return [topic for topic in get_args(Topic) if is_about(topic, text, language)]


def is_about(topic: Topic, text: str, language: Language) -> bool:
    pattern = language.topics.get(topic)
    return bool(pattern and regex.search(pattern, words(text)))


def slot_topics(slot: str, language: Language) -> list[Topic]:
    """Authors often name their slots in English, whatever the bot speaks."""
    name = name_words(slot)
    return [*topics_in(name, Language(topics=TOPICS)), *topics_in(name, language)]


def asking_part(text: str) -> str:
    """Return the sentence with which a message asks: its last question, or else all of it."""
    sentences = _SENTENCE.findall(_TAG.sub(" ", text))
    asking = [sentence for sentence in sentences if has_question_mark(sentence)]
    return str(asking[-1]) if asking else " ".join(sentences)


class Hints:
    """The hints of one question."""

    def __init__(self, question: Question, language: Language) -> None:
        self.question = question
        self.language = language
        says = (action for action in flatten(question.prompt) if isinstance(action, Say))
        last = next((say for say in reversed(list(says)) if say.texts), None)
        self.prompts = [" ".join(Template.parse(text).parts) for text in last.texts] if last else []

    @cached_property
    def topics(self) -> list[Topic]:
        """The surest come first."""
        named = slot_topics(self.question.slot, self.language)
        asked = (t for text in self.prompts for t in topics_in(asking_part(text), self.language))
        return list(dict.fromkeys([*named, *asked]))

    @cached_property
    def examples(self) -> list[str]:
        """The codes that the question shows, as in "Your order number, such as A-1234?"."""
        return list(dict.fromkeys(code for text in self.prompts for code in _CODE.findall(text)))

    @cached_property
    def stated_lengths(self) -> list[int]:
        """How many digits the question itself asks for, as "the last four digits" does."""
        text = words(" ".join([*self.prompts, name_words(self.question.slot)]))
        counts = (found[1] or found[2] for found in re.finditer(LENGTH, text))
        return list(dict.fromkeys(COUNTS.get(count) or int(count) for count in counts))

    def lengths(self) -> Iterator[int]:
        """Yield the numbers in a question that may be its length, in any language."""
        text = " ".join(self.prompts)
        if not self.language.is_english:
            read = self.language.readers.get("number")
            numbers = [*map(int, re.findall(r"(?<!\d)\d\d?(?!\d)", text))]
            numbers += (found.value for found in (read(text) if read else ()))
            yield from (int(number) for number in numbers if number in _LENGTHS)
        yield from (len(code) for code in self.examples if code.isdecimal())

    @cached_property
    def options(self) -> list[str]:
        """The answers that an English question offers, as "checking or savings?" does."""
        asked = (words(asking_part(text)) for text in self.prompts if self.language.is_english)
        return next(
            (list(found.groups()) for text in asked if (found := re.search(OPTIONS, text))), []
        )
