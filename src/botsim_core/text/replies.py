"""What a sentence of a bot's does, whatever it is about: it asks, closes, or says no."""

import re

import regex

from botsim_core.api.language import Language
from botsim_core.text.english import wording
from botsim_core.text.markup import without_markup
from botsim_core.text.words import has_question_mark, words

# A full stop within a figure or an address ends nothing.
_END = regex.compile(r"(?<=[.!?])\s+|(?<=[\p{Sentence_Terminal}--[.!?]])|\n", regex.VERSION1)
_LONGEST = 4000


def sentences_of(text: str) -> list[str]:
    parts = (part.strip() for part in _END.split(without_markup(text[:_LONGEST])))
    return [part for part in parts if part]


def _has(text: str, language: Language, own: str, english: str = "") -> bool:
    patterns = filter(None, (own, english if language.is_english else ""))
    return any(regex.search(pattern, words(text)) for pattern in patterns)


def is_asking(sentence: str, language: Language) -> bool:
    return has_question_mark(sentence) or _has(sentence, language, "", wording.REQUESTS)


def is_closing(sentence: str, language: Language) -> bool:
    """It asks for the next request, as "Anything else?" and "How can I help?" do."""
    own = "" if language.is_english else language.topics.get("anything_else", "")
    return _has(sentence, language, own, wording.OFFERS_OF_HELP)


def is_at_a_loss(text: str, language: Language) -> bool:
    """It says that the user was not understood, or cannot be helped with that."""
    return _has(text, language, language.refusals, wording.INABILITY)


def says_no(text: str, language: Language) -> bool:
    """It has a negation or an apology, or tells that the bot did not understand."""
    plain = re.sub(language.all_well, " ", words(text)) if language.all_well else text
    negated = _has(plain, language, language.negations, wording.APOLOGIES)
    return negated or is_at_a_loss(text, language)


def has_parts(question: str) -> bool:
    """It may ask for two things. The "And" with which a question begins joins nothing."""
    sentences = sentences_of(question)
    is_joined = any("and" in words(sentence).split()[1:] for sentence in sentences)
    return is_joined or sum(map(has_question_mark, sentences)) > 1
