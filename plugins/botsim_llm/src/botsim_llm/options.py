"""The components' settings, kept apart so that listing them imports nothing heavy.

Each may name a model of its own, in place of that of `[llm]`.
"""

from typing import Literal, TypeAlias, get_args

from attrs import field, frozen
from attrs.validators import ge, le

from botsim_core import ModelChoice

# What the reader asks of a conversation, and of the design.
Topic: TypeAlias = Literal["fit", "consistency", "documents", "design"]

PERSONAS = {
    "terse": "You are terse, and use as few words as you can.",
    "rambling": "You are chatty, and add a remark that holds no facts.",
    "confused": "You are a little confused, and hesitate, but you do answer.",
    "impatient": "You are impatient, and let the bot feel it.",
}


@frozen(kw_only=True)
class UserOptions(ModelChoice):
    """The section `[user]`."""

    personas: tuple[str, ...] = tuple(PERSONAS)
    """The personas, which take turns. A sentence such as "You are 80, and very formal." is a
    persona of your own."""
    languages: tuple[str, ...] = ()
    """Further personas, each of which writes in a language such as "Spanish"."""
    conversations: int = field(default=40, validator=ge(0))
    """The most planned tasks that the model plays, beside the plan's own user."""
    attempts: int = field(default=3, validator=[ge(1), le(10)])
    """How often the model may try one turn."""


@frozen(kw_only=True)
class NLUOptions(ModelChoice):
    """The section `[nlu]`."""

    shortlist: int = field(default=12, validator=[ge(1), le(100)])
    """How many of the design's messages the model chooses from."""


@frozen(kw_only=True)
class ReaderOptions(ModelChoice):
    """The section `[checks.reader]`."""

    questions: tuple[Topic, ...] = get_args(Topic)
    """What the model is asked about, beside your own rules in plain words."""
    gates: tuple[Topic, ...] = ()
    """The questions whose findings are errors. The others give warnings."""
    documents: tuple[str, ...] = ()
    """Text files that the bot must not contradict."""
    characters: int = field(default=12_000, validator=ge(500))
    """The most characters of a conversation, and of the documents, in one request."""
