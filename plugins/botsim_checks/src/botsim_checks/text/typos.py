"""Telling a typo from a word that the dictionary lacks: it is one slip away from a common word."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from botsim_checks.text.dictionary import CONTRACTIONS, Dictionary, dictionary, is_common_pair

_VOWELS = "aeiou"
_KEYS = {
    key: (row, column + row / 3)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
_APOSTROPHES = {word.replace("'", ""): word for word in CONTRACTIONS}
_PREFIX = re.compile(r"^(un|re|pre|non|de|co|sub|multi|auto|mis|over|under|anti|e)(?=\w{4})")
_SUFFIX = re.compile(r"(?<=\w{3})(s|ers?|ed|ing|able|less|ness|ish|ly)$")
# "Transfered" lacks a doubled letter, "makeing" keeps an e, and "tryed" a y.
_CHANGES = re.compile(r"([^aeiou][aeiou][^aeiouwxy]|e|[^aeiou]y|s|ch|sh|x|l|ic)$")
_SPANISH_ENDING = re.compile(r"(?<=\w{3})(o|[ae][sn]?|[aei]mos)$")
_GLUED = frozenset(
    "a the you your to of is and with have will please for that this are can we thank".split()
)
_LONGEST = 24


class Slip(IntEnum):
    """How one word became another. The higher, the less likely that it was meant."""

    # Any letter for another.
    FAR = 0
    # A letter left out or added, or the key beside the right one.
    KEY = 1
    # Two letters swapped, a letter doubled or not doubled, or one vowel for another.
    USUAL = 2


class Typo(NamedTuple):
    """`share` is how often the word that was `meant` comes in a million."""

    meant: str
    slip: Slip
    share: float


def _usual(word: str) -> Iterator[str]:
    for at, letter in enumerate(word):
        head, tail = word[:at], word[at + 1 :]
        yield head + letter * 2 + tail
        if tail:
            yield head + tail if tail[0] == letter else head + tail[0] + letter + tail[1:]
        if letter in _VOWELS and at:
            yield from (head + vowel + tail for vowel in _VOWELS)


def _are_neighbours(one: str, other: str) -> bool:
    if one not in _KEYS or other not in _KEYS or {one, other} == {"c", "s"}:
        return one in _KEYS and other in _KEYS
    return all(abs(a - b) <= 1 for a, b in zip(_KEYS[one], _KEYS[other], strict=True))


def near_words(word: str, words: Dictionary) -> list[Typo]:
    """Return the dictionary's words that are one slip away, the likeliest first."""
    slips: dict[str, Slip] = {}
    for at in range(len(word) + 1):
        head, old, tail = word[:at], word[at : at + 1], word[at + 1 :]
        for new in words.letters:
            if words.share(other := head + new + tail):
                slips[other] = Slip.KEY if _are_neighbours(old, new) else Slip.FAR
            slips[head + new + old + tail] = Slip.KEY
        slips[head + tail] = Slip.KEY
    slips |= dict.fromkeys(_usual(word), Slip.USUAL)
    found = [
        Typo(other, slip, share)
        for other, slip in slips.items()
        if other != word and (share := words.share(other))
    ]
    return sorted(found, key=lambda typo: -typo.share * 10**typo.slip * 3 ** len(typo.meant))


def unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


@lru_cache(maxsize=1 << 16)
def is_word(word: str, language: str) -> bool:
    """The language has this word, or makes it from words that it has. English does for any."""
    words = dictionary(language)
    if word in words or (language != "en" and word in dictionary("en")):
        return True
    if "'" in word:
        stem, _, end = word.rpartition("'")
        if language != "en":
            return is_word(max(stem, end, key=len), language)
        return end in ("s", "d", "ll", "ve", "re") and is_word(stem, language)
    if not word.isascii() and unaccented(word) in words:
        return True
    if language == "en":
        stem = _SUFFIX.sub("", word)
        if word.endswith(("er", "ers")) and words.share(f"{stem}e") > 10:
            return not _is_slip_of_common(word, words, f"{stem}e")
        regular = stem != word and not _CHANGES.search(stem) and words.share(stem) > 1
        plural = word.endswith("s") and word[:-1] in words and word[-2] not in "syhxo"
        return regular or (plural and not _is_slip_of_common(word, words, word[:-1]))
    return language == "es" and _is_spanish_verb(word, words)


def _is_spanish_verb(word: str, words: Dictionary) -> bool:
    """The list has a verb's infinitive, and few of its forms. Stress may have split its vowel."""
    stem = _SPANISH_ENDING.sub("", word)
    stems = {stem, "o".join(stem.rsplit("ue", 1)), "e".join(stem.rsplit("ie", 1))}
    return stem != word and any(s + end in words for s in stems for end in ("ar", "er", "ir"))


def _is_slip_of_common(word: str, words: Dictionary, stem: str) -> bool:
    """It could be made from `stem`, but a far commoner word is as near."""
    least = max(10, 30 * words.share(stem))
    return any(typo.slip and typo.share > least for typo in near_words(word, words))


def _is_compound(word: str, words: Dictionary) -> bool:
    if words.language == "en" and words.share(_PREFIX.sub("", word)) > 1:
        return True
    shortest = 4 if words.language == "en" else 3
    return words.language in ("en", "de", "nl") and any(
        words.share(word[at:]) > 1
        and max(words.share(word[:at]), words.share(word[:at].removesuffix("s"))) > 1
        for at in range(shortest, len(word) - 3)
    )


def _is_likely(word: str, typo: Typo, language: str) -> bool:
    """The shorter a word, the more real words lie one slip away, and so the more is asked."""
    size = len(word)
    if word[0] != typo.meant[0] and typo.slip < Slip.USUAL and size < 7:
        return False
    if language != "en":
        # The lists lack many an inflected form.
        ending = word[-2:] != typo.meant[-2:] and sorted(word) != sorted(typo.meant)
        # Their counts are far too low for some common words, such as German nouns.
        common = typo.share > 2 or (typo.slip is Slip.USUAL and size > 6)
        return size > 4 and typo.slip > Slip.FAR and common and not ending
    if size <= 3:
        return size == 3 and typo.share > 500 and sorted(word) == sorted(typo.meant)
    if size == 4:
        return typo.slip > Slip.FAR and typo.share > 40
    if size <= 6:
        return typo.share > (100, 2, 1)[typo.slip]
    return typo.share > (2, 0.5, 0.2)[typo.slip]


@lru_cache(maxsize=1 << 14)
def typo_in(word: str, language: str) -> Typo | None:
    """Return what a word in lower case is a typo for, if it is one."""
    if len(word) > _LONGEST or re.search(r"([aiuy])\1\1|(\w)\2\2\2|([^lsf])\3\3$", word):
        return None
    words = dictionary(language)
    if language == "en" and word in _APOSTROPHES and word not in ("ill", "wont", "cant"):
        return Typo(_APOSTROPHES[word], Slip.USUAL, words.share(_APOSTROPHES[word]))
    if is_word(word, language):
        return None
    near = near_words(word, words)
    if accented := next((t for t in near if unaccented(t.meant) == word and t.share > 2), None):
        return accented._replace(slip=Slip.USUAL)
    typo = next((typo for typo in near if _is_likely(word, typo, language)), None)
    if _is_compound(word, words) and not (typo and typo.share > (100, 100, 5)[typo.slip]):
        return _glued(word, words)
    return typo or _glued(word, words) or _two_slips(word, words)


def _glued(word: str, words: Dictionary) -> Typo | None:
    """Find a missing space, as in "ofthe"."""
    for at in range(1, len(word)) if words.language == "en" and len(word) > 3 else ():
        parts = word[:at], word[at:]
        share = min(map(words.share, parts))
        if not _GLUED.isdisjoint(parts) and share > 20 and is_common_pair(*parts):
            return Typo(" ".join(parts), Slip.KEY, share)
    return None


def _two_slips(word: str, words: Dictionary) -> Typo | None:
    """A long word can take two, as "tommorow" does."""
    if len(word) < 8 or words.language != "en":
        return None
    near = extract(word, words.common, scorer=OSA.distance, score_cutoff=2)
    # Another start or ending makes another word, as with "rebooking" and "bookable".
    alike = (other for other, _, _ in near if other[0] == word[0] and other[-1] == word[-1])
    meant = next(alike, None)
    return Typo(meant, Slip.FAR, words.share(meant)) if meant else None


def is_beyond_a_name(word: str, typo: Typo, least: float = 15) -> bool:
    """It is a typo even where it may be a name, as names differ from words mostly at their ends."""
    inside = word[0] == typo.meant[0] and word[-1] == typo.meant[-1] and " " not in typo.meant
    shortest = 5 if sorted(word) == sorted(typo.meant) else 7
    return inside and typo.slip > Slip.FAR and typo.share > least and len(word) >= shortest
