"""A language's own words and formats."""

import random
from collections.abc import Callable, Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Language:
    """What simulated users say in one language, and what BotSIM listens for in it.

    Attributes:
        yes, no: The answers to a yes-or-no question.
        nudge: What a user says to let a bot go on after "One moment, please."
        sentences: Sentences in which to give an answer. Each holds `{value}`.
        crash_words: A regular expression that finds, in a sentence in lower case, that the bot has
            broken down.
        values: By system type, a function that makes up one value as a user would write it. The
            other types are written as in American English.
    """

    yes: str
    no: str
    nudge: str
    sentences: tuple[str, ...] = ("{value}",)
    crash_words: str = ""
    values: Mapping[str, Callable[[random.Random], str]] = field(factory=dict)
