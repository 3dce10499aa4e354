"""The settings of the rules, kept apart so that listing them imports nothing heavy."""

import re
from typing import Any

from attrs import Attribute, field, frozen
from attrs.validators import ge


def _is_pattern(_: object, option: "Attribute[Any]", pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{option.name} is no regular expression: {error}") from None


def _hold_value(_: object, __: object, phrases: tuple[str, ...]) -> None:
    if lacking := [phrase for phrase in phrases if "{value}" not in phrase]:
        raise ValueError(f"phrases: {lacking[0]!r} must hold {{value}}")


@frozen(kw_only=True)
class UserOptions:
    conversations: int = field(default=20, validator=ge(1))
    """The most places at which this user is tried, in one conversation each."""


@frozen(kw_only=True)
class CorrectionOptions(UserOptions):
    phrases: tuple[str, ...] = field(default=(), validator=_hold_value)
    """What the user says, in place of the language's phrases. Each must hold `{value}`."""


@frozen(kw_only=True)
class AskingOptions(UserOptions):
    intents: tuple[str, ...] = ()
    """The design's intents that the user means, if the rule finds the wrong ones or none."""
    phrases: tuple[str, ...] = ()
    """What the user says where the design has no such intent, in place of the language's phrases.
    """


@frozen(kw_only=True)
class HumanOptions(AskingOptions):
    replies: tuple[str, ...] = ()
    """More words by which the bot hands over, where its design has none."""


@frozen(kw_only=True)
class ChallengeOptions:
    pattern: str = field(
        default=r'["“]([^"“”]+)["”]|\b(\w*\d[\w-]*\w|[A-Z]{2,})\b', validator=_is_pattern
    )
    """A regular expression that finds the code in the bot's message. The code is its first group
    or, with no group, all of the match. The default finds quoted words, a word with a digit,
    or a word in capitals."""
    code: str = ""
    """What to type where the message does not hold the code, as with a code that is sent by SMS."""
