"""The language models of a simulated user, of its goals, and of intent health."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from attrs import frozen

from botsim_core.api.goal import Answer


@frozen(kw_only=True)
class Ranked:
    """How well a message fits an act, from 0 to 1."""

    act: str
    score: float


class NLU(Protocol):
    """Ranks candidate acts for a bot's message.

    It may have the attribute `blame_threshold`. Below that score, no act counts against the bot.
    """

    @property
    def threshold(self) -> float:
        """Below this score, the message is unknown."""
        ...

    @property
    def margin(self) -> float:
        """Scores that lie closer than this do not tell two acts apart."""
        ...

    async def rank(self, message: str, candidates: Mapping[str, Sequence[str]]) -> Sequence[Ranked]:
        """Score each act by its wordings, best first."""
        ...


@frozen(kw_only=True)
class Draft:
    """An answer to put into words. `text` is the template's wording, used if the NLG's is refused.

    Attributes:
        prompt: The bot's question.
        seed: The only source of chance, so that a run can be repeated.
    """

    answers: tuple[Answer, ...]
    text: str
    prompt: str = ""
    seed: int = 0


class NLG(Protocol):
    """Words the user's answers."""

    async def word(self, draft: Draft) -> str:
        """Return a message that holds the `text` of each answer."""
        ...


@frozen(kw_only=True)
class Seed:
    """A training phrase to reword. A paraphrase that loses any of `keep` is dropped."""

    intent: str
    text: str
    keep: tuple[str, ...] = ()


class Paraphraser(Protocol):
    """Rewords training phrases.

    If it has the attribute `only_tests = True`, no fix offers its paraphrases as training phrases.
    """

    def paraphrase(self, seeds: Sequence[Seed], count: int) -> Iterable[Sequence[str]]:
        """Give each seed, in order, its paraphrases, best first. `count` of them will be used."""
        ...


class Embedder(Protocol):
    """Turns texts into vectors, so that they can be compared by their meaning."""

    def embed(self, texts: Sequence[str]) -> Sequence[Sequence[float]]:
        """Return a vector for each text, in order. All must have the same size."""
        ...
