"""Trying a model on planted faults and sound conversations, before its word counts."""

import logging
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from math import comb
from pathlib import Path
from typing import NamedTuple

from botsim_core import BotsimError, Line, quote, read_yaml
from botsim_llm.cache import Reply, key_of
from botsim_llm.model import Model, all_of
from botsim_llm.questions import Kind, Question, opinion_on

READING: tuple[Kind, ...] = ("fit", "consistency", "documents", "rule", "choice", "slot")
MEANING: tuple[Kind, ...] = ("meaning",)
# A model that guesses gets through one time in twenty.
_CHANCE = 0.05


class Score(NamedTuple):
    """Of so many `pairs`: the faulty conversations that were flagged, and the sound ones."""

    pairs: int
    caught: int
    false_alarms: int

    @property
    def chance(self) -> float:
        """How often as many flags, put at random, would catch as many. This is Fisher's test."""
        size, flags = self.pairs, self.caught + self.false_alarms
        ways = sum(comb(size, n) * comb(size, flags - n) for n in range(self.caught, flags + 1))
        return ways / comb(2 * size, flags)

    @property
    def beats_chance(self) -> bool:
        return self.chance < _CHANCE

    def __str__(self) -> str:
        return (
            f"caught {self.caught} of {self.pairs} planted faults, and flagged "
            f"{self.false_alarms} of {self.pairs} sound conversations"
        )


def total(scores: Collection[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


@cache
def planted(kind: Kind) -> Sequence[tuple[Question, Question]]:
    """Return each pair of one kind, the faulty conversation first."""

    def question(entry: dict[str, str], last: str) -> Question:
        texts = [*entry.get("before", ()), entry[last]]
        lines = [
            Line(speaker="bot" if (len(texts) - n) % 2 else "user", text=text)
            for n, text in enumerate(texts)
        ]
        return Question(kind=kind, lines=lines, about=entry.get("about", ""))

    entries = read_yaml(Path(__file__).with_name("planted.yaml"))[kind]
    return [(question(entry, "faulty"), question(entry, "sound")) for entry in entries]


def questions_of(kinds: Collection[Kind]) -> Iterator[Question]:
    return (question for kind in kinds for pair in planted(kind) for question in pair)


async def score(model: Model, kind: Kind) -> Score:
    opinions = await all_of(opinion_on(model, question) for question in questions_of([kind]))
    flags = [opinion.verdict == "fault" for opinion in opinions]
    return Score(len(flags) // 2, sum(flags[::2]), sum(flags[1::2]))


class Trial:
    """Refuses a model that does no better than chance in its `role`."""

    def __init__(self, model: Model, kinds: Collection[Kind], role: str) -> None:
        self.model, self.kinds, self.role = model, kinds, role
        self._is_passed = False

    async def require(self) -> None:
        if self._is_passed:
            return
        model = self.model
        prompts = [question.prompt for question in questions_of(self.kinds)]
        key = key_of([model.url, model.name, repr(prompts)])
        async with model.alone(key):
            # That a model has passed is kept, so that no later conversation is charged for it.
            if not model.cache.get(key):
                note = "Trying the model %s as %s first, which takes about %s tokens."
                size = round(sum(prompt.size for prompt in prompts) * 1.6, -3)
                logging.getLogger(__name__).warning(
                    note, quote(model.name), self.role, f"{size:,.0f}"
                )
                result = total([await score(model, kind) for kind in self.kinds])
                if not result.beats_chance:
                    raise BotsimError(
                        f"The model {quote(model.name)} is refused as {self.role}, since it does "
                        f"no better than chance: it {result}. Choose a stronger one.",
                        cli="`botsim llm score` has the details.",
                        setting="llm.model",
                    )
                model.cache.keep(key, Reply("passed", 0, 0))
        self._is_passed = True
