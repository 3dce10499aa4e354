"""What common English wording tells about a message that the design does not hold."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from botsim_core.text.words import signs, words

_FILLER = frozenset(
    """ok okay alright all right sure great good fine perfect got it thanks thank you one a just
    moment second sec minute please hold on hang wait let me check see look that into up this for
    while i i'm i'll checking looking working hmm well understood certainly of course happy to
    help can with bear give""".split()
)
_STOP = frozenset(
    """a an the is are am was were be been to of for please could would can will do does you your
    i me my we our it its that this so now just and then i'm it's you're i've we've
    what's""".split()
)
_NEGATION = re.compile(
    r"\b(not|never|no(?! (problem|worries|charge|cost|fee))|none|nothing|cannot|unable"
    r"|without|\w+n't|fail\w*|errors?|crash\w*|unavailable"
    r"|unsuccessful\w*|declined|denied|rejected)\b"
)
_ALL_WELL = re.compile(r"\b(without|no) (an?y? )?(errors?|problems?|issues?|trouble)\b")
_REFUSAL = re.compile(
    r"(n't|not|cannot) (quite |really )?(understand|get that|catch|follow|recogni[sz]e)"
    r"|not sure (what|i under)|rephrase|(n't|not) (a )?valid|invalid|say that again"
)
_NUMBER = re.compile(r"\d+")
_TWIN_RATIO = 70


def is_filler(text: str) -> bool:
    """It only fills a pause, as "One moment, please." does."""
    return "?" not in text and set(words(text).split()) <= _FILLER


def is_refusal(text: str) -> bool:
    """It says that the user was not understood."""
    return _REFUSAL.search(words(text)) is not None


def contradicts(expected: str, observed: str) -> bool:
    """One of the two tells of a negation or a failure, and the other does not."""
    return is_negative(expected) != is_negative(observed)


def is_negative(text: str) -> bool:
    """It tells of a negation or a failure."""
    return _NEGATION.search(_ALL_WELL.sub("", words(text))) is not None


def changes_figures(expected: str, observed: str) -> bool:
    """Each holds a number, or a sign such as a currency's, that the other lacks."""
    due, given = ({*_NUMBER.findall(text), *signs(text)} for text in (expected, observed))
    return bool(due - given and given - due)


def keeps_content(expected: str, observed: str) -> bool:
    """Every word that carries meaning is still there."""
    return set(words(expected).split()) - _STOP <= set(words(observed).split())


def side_of(text: str, one: Sequence[str], other: Sequence[str]) -> int | None:
    """Return 1 if, of the words that part two twin messages, `text` has only those of `one`.

    Return -1 if it has only those of `other`, 0 if both or neither, and None if they are no twins.
    """
    if not any(fuzz.ratio(a, b, processor=words) >= _TWIN_RATIO for a in one for b in other):
        return None
    said, mine, theirs = (set(words(" ".join(t)).split()) - _STOP for t in ([text], one, other))
    return bool(said & (mine - theirs)) - bool(said & (theirs - mine))
