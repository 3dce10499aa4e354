"""What a language's common wording tells about a message that the design does not hold."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from botsim_core.api.language import Language
from botsim_core.text.english import ENGLISH
from botsim_core.text.words import has_question_mark, normalise, signs, words

_NUMBER = re.compile(r"\d+")
_TWIN_RATIO = 70


@lru_cache(maxsize=64)
def _fillers(language: Language) -> frozenset[str]:
    return frozenset(language.fillers)


def _content(text: str, language: Language) -> set[str]:
    return set(language.split(words(text))).difference(language.stop_words)


def is_filler(text: str, language: Language = ENGLISH) -> bool:
    """Tell whether `text` only fills a pause, as "One moment, please." does."""
    known = _fillers(language).issuperset(language.split(words(text)))
    return known and not has_question_mark(text) and not is_negative(text, language)


def is_refusal(text: str, language: Language = ENGLISH) -> bool:
    """It says that the user was not understood."""
    return bool(language.refusals and re.search(language.refusals, words(text)))


def contradicts(expected: str, observed: str, language: Language = ENGLISH) -> bool:
    """Tell whether only one of two texts tells of a negation or a failure."""
    return is_negative(expected, language) != is_negative(observed, language)


def is_negative(text: str, language: Language = ENGLISH) -> bool:
    """It tells of a negation or a failure."""
    meant = re.sub(language.all_well, "", words(text)) if language.all_well else words(text)
    return bool(language.negations and re.search(language.negations, meant))


def changes_figures(expected: str, observed: str) -> bool:
    """Tell whether each text holds a number, or a sign such as "$", that the other lacks."""
    due, given = (
        {*_NUMBER.findall(normalise(text)), *signs(text)} for text in (expected, observed)
    )
    return bool(due - given and given - due)


def keeps_content(expected: str, observed: str, language: Language = ENGLISH) -> bool:
    """Every word that carries meaning is still there."""
    return _content(expected, language) <= _content(observed, language)


def side_of(
    text: str, one: Sequence[str], other: Sequence[str], language: Language = ENGLISH
) -> int | None:
    """Return 1 if, of the words that part two twin messages, `text` has only those of `one`.

    Return -1 if it has only those of `other`, 0 if both or neither, and None if they are no twins.
    """
    if not any(fuzz.ratio(a, b, processor=words) >= _TWIN_RATIO for a in one for b in other):
        return None
    said, mine, theirs = (_content(" ".join(t), language) for t in ([text], one, other))
    return bool(said & (mine - theirs)) - bool(said & (theirs - mine))
