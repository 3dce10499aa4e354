"""A language's own words and formats."""

import random
from collections.abc import Callable, Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Language:
    """What simulated users say in one language, and what BotSIM listens for in it."""

    # The answers to a yes-or-no question.
    yes: str
    no: str
    # What a user says to let a bot go on after "One moment, please."
    nudge: str
    # Sentences in which to give an answer. Each holds `{value}`.
    sentences: tuple[str, ...] = ("{value}",)
    # A regular expression that finds, in a sentence in lower case, that the bot has broken down.
    crash_words: str = ""
    # By system type, a function that makes up one value as a user would write it. The other types
    # are written as in American English.
    values: Mapping[str, Callable[[random.Random], str]] = field(factory=dict)
