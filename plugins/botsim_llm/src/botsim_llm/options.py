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
    """The section `[user]`.

    Attributes:
        personas: Names from `PERSONAS`, or descriptions of your own. They take turns.
        languages: Further personas, each of which writes in this language, such as "Spanish".
        conversations: The most planned tasks that the model plays, beside the plan's own user.
        attempts: How often it may try one turn.
    """

    personas: tuple[str, ...] = tuple(PERSONAS)
    languages: tuple[str, ...] = ()
    conversations: int = field(default=40, validator=ge(0))
    attempts: int = field(default=3, validator=[ge(1), le(10)])


@frozen(kw_only=True)
class NLUOptions(ModelChoice):
    """`shortlist` is how many of the design's messages the model chooses from."""

    shortlist: int = field(default=12, validator=[ge(1), le(100)])


@frozen(kw_only=True)
class ReaderOptions(ModelChoice):
    """The section `[checks.reader]`.

    Attributes:
        questions: What it asks, beside the team's rules in plain words.
        gates: Those of the questions whose findings are errors.
        documents: Text files that the bot must not contradict.
        characters: The most of a conversation, and of the documents, that one request holds.
    """

    questions: tuple[Topic, ...] = get_args(Topic)
    gates: tuple[Topic, ...] = ()
    documents: tuple[str, ...] = ()
    characters: int = field(default=12_000, validator=ge(500))
