"""Slips in English that leave every word spelt right. The lists here are model-written."""

import re
from collections.abc import Iterator
from functools import lru_cache

from botsim_checks.text.dictionary import MODERN, dictionary, is_common_pair
from botsim_checks.text.languages import language_of
from botsim_checks.text.prose import prose
from botsim_checks.text.reading import Flaw, TextCheck
from botsim_checks.text.typos import Slip, near_words, typo_in
from botsim_checks.text.wordings import Wording
from botsim_core import quote

_SMALL = "the|a|an|to|of|for|and|or|are|you|your|our|with|at|be|can|will|we|i|my|have|from|this|me"
_OWNED = (
    "account|name|address|email|phone|card|order|request|booking|reservation|password|payment"
    "|appointment|question|balance|location|feedback|patience|time|flight|ticket|query|own"
)
_MODAL = "can|could|will|would|should|must|cannot|can't"
_START = r"(?:^|(?<=[.!?] )|(?<=\n))"
_END = r"(?= ?(?:[.!?,]|$))"
_VOWEL_SOUND = r"(?:[ai]|e(?!u|w)|o(?!ne|nce|ui)|u(?:n[^ia]|[mlpg]|r[gb])|hour|honest)"
_CONSONANT_SOUND = r"(?:[bcdfgj-np-tvwyz](?=[a-z]?[aeiouy])|uni(?:que|t|v|f|on)|us[eu]|eu|one\b)"
# Each is a pattern for the wrong words, and what to write in their place.
_RULES = [
    (re.compile(rf"(?<![\w'-])(?:{pattern})(?![\w'-])", re.IGNORECASE), right)
    for pattern, right in (
        (rf"({_SMALL}|please) +\1", r"\1"),
        (r"((?-i:[a-z]{5,}))(?<!ly)(?<!knock)(?<!there) \1(?! \1)", r"\1"),
        (rf"((?:{_SMALL}|in|on|is) (?!and|or)[a-z]+) \1", r"\1"),
        (r"(have|is|are|will|can) (already|also|just|still) \1", r"\2 \1"),
        (r"(?:the|your|(?-i:an?)) (the|your|(?-i:an?))(?= \w)", r"\1"),
        (
            rf"(?:{_START}|(?<!option )(?<!plan )(?<!type )(?<!letter )(?-i:(?=a)))a "
            rf"(?!(?:or|and|is|in|if|on|of|at|as|are|an)\b)((?-i:{_VOWEL_SOUND}[a-z]*))",
            r"an \1",
        ),
        (rf"(?-i:[Aa]n) (?!faq|sms|led\b|nda|seo|suv)((?-i:{_CONSONANT_SOUND}[a-z]*))", r"a \1"),
        (r"your (don't|can't|didn't|haven't|won't|are|have|were|would|should|need to)", r"you \1"),
        (rf"your (welcome{_END}|not|going to|looking for|all set)", r"you're \1"),
        (rf"(thank|help|assist) your(?= (?:for|with|today)\b|{_END})", r"\1 you"),
        (rf"(to|of|in|on|with|from|about|enter|provide|is|what's) you ({_OWNED})", r"\1 your \2"),
        (r"for you (patience|feedback|time|order|booking|reservation|request)", r"for your \1"),
        (rf"you're (own|{_OWNED})(?= (?:is|has|was|number)\b)", r"your \1"),
        (r"it's (own)", r"its \1"),
        (rf"{_START}its (a|an|the|not|been|time to)", r"it's \1"),
        (rf"{_START}lets (get|start|go|try|see|begin|do|talk|make|take|find|check)", r"let's \1"),
        (r"(i|we|you) (can|won)t", r"\1 \2't"),
        (r"their (is|are)", r"there \1"),
        (r"(could|would|should|must) of(?! course)", r"\1 have"),
        (r"(more|less|rather|fewer|greater) then(?= \d| \ufffc| one| two| a\b)", r"\1 than"),
        (r"(like|want|need|able|have|how) too (?!much|many|few|little|long)([a-z]+)", r"\1 to \2"),
        (r"(please|to) (advice)(?= (?:me|us|you)\b)", r"\1 advise"),
        (rf"((?:i|we|you) (?:{_MODAL})) to (?=[a-z])(\w+)", r"\1 \2"),
        (rf"((?:i|we|you) (?:{_MODAL}) (?:help|get|make|take|need|find|ask))s", r"\1"),
        (rf"{_START}(i|we|you|they) has", r"\1 have"),
        (rf"{_START}(we|you|they) is", r"\1 are"),
    )
]
_SMALL_I = re.compile(r"(?<=[a-z,] )i(?='(?:m|ll|ve|d)\b| (?!or\b|and\b|to\b|for\b)[a-z]{2})")
_NO_SPACE = re.compile(r"(?<!\S)([a-z]{2,})([.!?](?=[A-Z])|,)(I|[A-Za-z][a-z]+)(?=[ ']\w)")
_ACCENT = re.compile(r"\w+[´`](?:s|t|m|re|ve|ll|d)\b")
# A word with those before and after it. At either end of a sentence it has one neighbour.
_IN_CONTEXT = re.compile(
    rf"(?<![\w'-])(?=(?:([A-Za-z]+) (?=[a-z])|{_START})([A-Za-z][a-z]{{2,}})"
    r"(?: ([A-Za-z]+)(?![\w'-])|[.,?!](?!\w)))"
)
_MIXED_UP = {
    wrong: right
    for pair in """form:from loose:lose weather:whether quite:quiet chose:choose sing:sign
    manger:manager pleas:please costumer:customer trail:trial wether:whether calender:calendar
    fell:feel filed:field massage:message exiting:existing contract:contact""".split()
    for wrong, right in [pair.split(":")]
}
# How much rarer a word is than its neighbour, before it is taken for a slip of that.
_RARER = 150


@lru_cache(maxsize=1 << 14)
def _rivals(word: str) -> list[str]:
    english = dictionary("en")
    if word in _MIXED_UP:
        return [_MIXED_UP[word]]
    # A word that the dictionary shows to be a typo is left to the check of spelling.
    if (share := english.share(word)) >= 25 or word in MODERN or typo_in(word, "en"):
        return []
    if not share and len(word) > 5:
        return []
    return [
        typo.meant
        for typo in near_words(word, english)
        if typo.slip > Slip.FAR and typo.share > max(20, _RARER * share)
        if typo.meant[0] == word[0]
        if word not in (f"{typo.meant}s", f"{typo.meant}d", f"{typo.meant}r", typo.meant[:-1])
    ]


def _slips(text: str) -> Iterator[tuple[str, str]]:
    """Yield wrong words, each with the right ones."""
    for pattern, right in _RULES:
        yield from ((found[0], found.expand(right)) for found in pattern.finditer(text))
    for found in _NO_SPACE.finditer(re.sub(r"\([^()]*\)", "", text)):
        if all(dictionary("en").share(word.lower()) > 1 for word in (found[1], found[3])):
            yield found[0], found.expand(r"\1\2 \3")
    for first, word, last in _IN_CONTEXT.findall(text):
        if rival := _fitter(first.lower(), word.lower(), last.lower()):
            yield f"{first} {word} {last}".strip(), f"{first} {rival} {last}".strip()


def _fitter(before: str, word: str, after: str) -> str:
    """Return a common word that is a slip away, if it fits between these and `word` does not."""

    def fits(middle: str) -> Iterator[bool]:
        pairs = (before, middle), (middle, after)
        return (is_common_pair(*pair) for pair in pairs if all(pair))

    english = dictionary("en")
    rivals = _rivals(word)
    if not (before and after):
        # One neighbour tells little, so the word must be next to unknown.
        sure = (before or after) and english.share(word) < 1
        rivals = [rival for rival in rivals if sure and english.share(rival) > 200]
    if not rivals or any(fits(word)):
        return ""
    return next((rival for rival in rivals if all(fits(rival))), "")


class Grammar(TextCheck):
    cause = "grammar"

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        if self.bot.language != "en" or language_of(text, "en") != "en":
            return
        plain = prose(text)
        slips = [(wrong.lower(), wrong, right) for wrong, right in _slips(plain)]
        # A bot that writes no capitals at all has a style.
        if plain[:1].isupper() and (found := _SMALL_I.search(plain)):
            words = re.match(r"i.\w+", plain[found.start() :])
            slips += [("i", words[0], "I" + words[0][1:])] if words else []
        slips += [("´", words, re.sub("[´`]", "'", words)) for words in _ACCENT.findall(text)]
        for subject, wrong, right in slips:
            right = right[0].upper() + right[1:] if wrong[0].isupper() else right
            yield Flaw(
                words=wrong,
                subject=subject,
                problem=f"{quote(wrong)} looks like a slip.",
                fix=f"Write {quote(right)}, if that is what is meant.",
            )
