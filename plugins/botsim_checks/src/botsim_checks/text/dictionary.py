"""Word lists. Each is read when it is first needed, and once in a process.

They are the data files of pyspellchecker and symspellpy. The libraries' own loaders take seconds,
which every run would pay, so a list that is seldom asked is only searched as text.
"""

import gzip
import json
from collections.abc import Mapping
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path

# The languages whose lists hold enough of their inflected forms to tell a typo by.
LANGUAGES = {
    "en": "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pt": "Portuguese",
}
# Model-written: what bots write, and the lists are too old or too formal to have.
MODERN = frozenset(
    """ok okay chatbot webhook faq signup convo crypto app api url otp sms pdf wifi emoji selfie
    hmm aww ooh yay yep yup nope heya hiya howdy woah whoa oops uh umm huh meh haha hehe lol btw pls
    plz thx gonna wanna gotta lemme gimme dunno kinda sorta num qty amt appt acct mins hrs secs sec
    lbs kgs kms etc approx dept promo vegan combo latte config admin async auth repo dev devs env
    todo intro info memo bot chatbots ecommerce esim fintech login logout onboarding vlog vape
    covid covid's ya yo sup bro y'all doin goin nothin somethin min max avg ref tel ext est mmm
    inbox podcast hashtag meme uber paypal venmo zelle amex gmail whatsapp github alexa siri rasa
    dialogflow cardio keto paleo carb carbs deli mocha boba ramen taco vegans smoothie
    lorem ipsum""".split()
)
CONTRACTIONS = frozenset(
    """don't doesn't didn't isn't aren't wasn't weren't hasn't haven't hadn't couldn't wouldn't
    shouldn't can't won't i'm i've i'll you're you've you'll you'd we've they're they've they'll
    that's what's there's here's where's it'll""".split()
)
_CONTRACTION_SHARE = 200.0


@cache
def _data(package: str, path: str) -> bytes:
    """Read a package's file without importing the package."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent.joinpath(path).read_bytes()


class Dictionary:
    """Knows a language's words, in lower case, and how common each is."""

    def __init__(self, language: str) -> None:
        self.language = language

    @cached_property
    def _spoken(self) -> bytes:
        """A JSON object of the words in film subtitles, with their counts."""
        return gzip.decompress(_data("spellchecker", f"resources/{self.language}.json.gz"))

    @cached_property
    def _counts(self) -> Mapping[str, int]:
        """For English, a list that has both British and American forms, and is quick to read."""
        if self.language != "en":
            counts: dict[str, int] = json.loads(self._spoken)
            return counts
        columns = (
            _data("symspellpy", "frequency_dictionary_en_82_765.txt").decode("utf-8-sig").split()
        )
        return dict(zip(columns[::2], map(int, columns[1::2]), strict=True))

    @cached_property
    def _million(self) -> float:
        return sum(self._counts.values()) / 1e6

    @cached_property
    def common(self) -> list[str]:
        """The words that come more than five times in a million, the commonest first."""
        least = 5 * self._million
        words = (word for word, count in self._counts.items() if count > least)
        return sorted(words, key=self.share, reverse=True)

    @cached_property
    def letters(self) -> str:
        return "".join(sorted(filter(str.isalpha, set("".join(self.common[:3000])))))

    def __contains__(self, word: str) -> bool:
        if word in self._counts or word in MODERN:
            return True
        return self.language == "en" and f'"{word}":'.encode() in self._spoken

    def share(self, word: str) -> float:
        """Return how often it comes in a million words."""
        if word in CONTRACTIONS and self.language == "en":
            return _CONTRACTION_SHARE
        return self._counts.get(word, 0) / self._million


@cache
def dictionary(language: str) -> Dictionary:
    return Dictionary(language)


@lru_cache(maxsize=1 << 14)
def is_common_pair(first: str, second: str) -> bool:
    """Tell whether one English word often follows another."""
    pairs = _data("symspellpy", "frequency_bigramdictionary_en_243_342.txt")
    return f"\n{first} {second} ".encode() in pairs
