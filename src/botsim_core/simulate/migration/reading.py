"""What a reply of the new bot says, and which of the old bot's questions it puts."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from botsim_core.api.client import BotTurn
from botsim_core.api.design import Question, Say
from botsim_core.api.migration import Input, Task
from botsim_core.generate.guesses import guesses_for, hinted_system
from botsim_core.generate.hints import Hints, slot_topics, topics_in
from botsim_core.generate.migration.ways import wordings
from botsim_core.generate.slot_uses import Uses
from botsim_core.generate.system_values import make_up, usual
from botsim_core.simulate.context import RunContext
from botsim_core.text.likeness import Likeness
from botsim_core.text.offers import choices_in
from botsim_core.text.replies import is_asking, is_closing, says_no, sentences_of
from botsim_core.text.seeds import seeded
from botsim_core.text.templates import escape_braces
from botsim_core.text.words import has_words, words

# From this likeness on, two texts are about the same. Closer scores than `MARGIN` tell nothing.
ALIKE, MARGIN = 0.3, 0.1
# What it counts for that a question names the slot, lists its values, or has its topic.
_NAMED, _LISTED, _TOPIC = 0.4, 0.8, 0.35
# What it counts for that the run's NLU takes a text for one of the old bot's.
_RECOGNISED = 0.6
_REMEMBERED = 4096
_PARTS = re.compile(r"\band\b|\?")


class Reply(NamedTuple):
    """One turn of the bot's, less any offer of more help.

    Attributes:
        told: Each message without its questions.
        asked: The sentences with which it asks, and those that follow them.
        closing: The sentence with which it asks for any new request.
    """

    turn: BotTurn
    told: tuple[str, ...]
    asked: str
    closing: str

    @property
    def text(self) -> str:
        return " ".join(self.turn.messages)


class Reader:
    """Serves all conversations of one language."""

    def __init__(self, context: RunContext) -> None:
        self.context = context
        self.language = context.language
        self.known = wordings(context.index.messages.values())
        self.likeness = Likeness(self.known, self.language)
        # The same few questions are held against each other in every turn.
        self._topics = lru_cache(_REMEMBERED)(partial(topics_in, language=self.language))
        self._slot_topics = lru_cache(_REMEMBERED)(partial(slot_topics, language=self.language))

    def read(self, turn: BotTurn) -> Reply:
        told, asked, closing = [], list[str](), ""
        for message in turn.messages:
            own, is_question = list[str](), False
            for sentence in sentences_of(message):
                if is_closing(sentence, self.language):
                    closing = sentence
                elif is_asking(sentence, self.language):
                    asked, closing, is_question = [*asked, sentence], "", True
                else:
                    (asked if is_question else own).append(sentence)
            told += [" ".join(own)] if own else []
        if turn.buttons and told and not (asked or closing):
            asked = [told.pop()]
        if closing:
            told, asked = [*told, *(t for t in asked if not is_asking(t, self.language))], []
        return Reply(turn, tuple(told), " ".join(asked), closing)

    def is_negative(self, texts: Iterable[str]) -> bool:
        return any(says_no(text, self.language) for text in texts)

    def is_yes_no(self, question: str, buttons: Sequence[str] = ()) -> bool:
        if buttons:
            return {*map(self.context.yes_no.of_text, buttons)} >= {True, False}
        return any("yes_no" in self._topics(own) for own in sentences_of(question))

    def kind_asked(self, question: str) -> str:
        """Return the system type that a question's words ask for, if it is no yes or no."""
        return hinted_system([t for t in self._topics(question) if t != "yes_no"])

    def kinds_asked(self, question: str) -> set[str]:
        """Return the type that each part of a question asks for."""
        return {*map(self.kind_asked, _PARTS.split(question))} - {""}

    def kinds_of(self, own: Input) -> set[str]:
        named = hinted_system(self._slot_topics(own.slot)) if own.kind != "yes_no" else ""
        return {named, *map(self.kind_asked, own.prompts)} - {""}

    async def scores(self, reply: Reply, inputs: Sequence[Input]) -> dict[str, float]:
        """Return, by slot, how well a reply passes for the question."""
        question = reply.asked or " ".join(reply.told[-1:])
        prompts = {own.slot: own.prompts for own in inputs if own.prompts}
        recognised = await self.recognised(question, prompts) if question and prompts else ""
        scores = {own.slot: self._score(question, reply, own) for own in inputs}
        if recognised:
            scores[recognised] = max(scores[recognised], _RECOGNISED)
        return scores

    def _score(self, question: str, reply: Reply, own: Input) -> float:
        likeness, buttons = self.likeness, reply.turn.buttons
        parts = [part for text in own.prompts for part in (text, *sentences_of(text)[-1:])]
        # The sentence before a question may say what it is about.
        score = max(
            likeness.best([question], parts),
            likeness.best([" ".join((*reply.told[-1:], question))], own.prompts) - MARGIN,
        )
        if not reply.asked:
            return score
        if own.slot in self.context.index.user_slots and (name := likeness.stems(own.slot)):
            share = likeness.weight(name & likeness.stems(question)) / likeness.weight(name)
            score = max(score, _NAMED * share) + MARGIN * share * (score > 0)
        shown = " ".join((question, *buttons))
        if own.kind != "yes_no" and sum(has_words(shown, text) for text in own.choices) > 1:
            return score + _LISTED
        is_yes_no = self.is_yes_no(question, buttons)
        if own.kind == "yes_no":
            return score if is_yes_no else score / 2
        asked, kinds = self.kinds_asked(question), self.kinds_of(own)
        if asked & kinds:
            return score + _TOPIC
        return score / 2 if is_yes_no or (asked and kinds) else score

    async def recognised(self, text: str, candidates: dict[str, tuple[str, ...]]) -> str:
        """Return the candidate that the run's NLU clearly takes a text for, if there is one."""
        nlu = self.context.judge_setup.nlu
        first, *others = await nlu.rank(text, candidates)
        least = max(nlu.threshold, getattr(nlu, "blame_threshold", 0))
        is_clear = all(first.score - other.score > nlu.margin for other in others[:1])
        return first.act if first.score >= least and is_clear else ""

    async def resemblance(
        self, told: Sequence[str], old: Sequence[str], given: Iterable[str]
    ) -> float:
        """Return how like some words of the old bot's these are, the user's own words aside."""
        sentences = [part for text in told for part in (text, *sentences_of(text))]
        parts = [part for text in old for part in (text, *sentences_of(text))]
        # An answer may be a sentence of common words, which must not all cease to count.
        echoed = self.likeness.stems(" ".join(t for t in given if has_words(" ".join(told), t)))
        score = self.likeness.best([*sentences, " ".join(told)], parts, echoed)
        if score < ALIKE and old:
            rivals = tuple(text for text in self._plain if text not in old)
            for text in told:
                if await self.recognised(text, {"own": tuple(old), "rival": rivals}) == "own":
                    return _RECOGNISED
        return score

    @cached_property
    def _plain(self) -> tuple[str, ...]:
        return self.known[:500] or ("",)

    def is_of_other_task(self, reply: Reply, task: Task, least: float = ALIKE) -> bool:
        """It is much more like what the old bot says elsewhere than like anything in this task."""
        texts = [*reply.told, reply.asked]
        said = (
            *task.said,
            *(" ".join((i.slot, *i.choices)) for i in (*task.way.inputs, *task.spare)),
        )
        rival = self.likeness.best(texts, (text for text in self.known if text not in task.said))
        return rival >= least and rival > self.likeness.best(texts, said) + 2 * MARGIN

    def made_up(self, reply: Reply, seed: int) -> list[str]:
        """Return answers to a question that the old bot did not ask, as exploring would give."""
        language, question = self.context.yes_no.language, reply.asked
        if self.is_yes_no(question, reply.turn.buttons):
            return list(language.yes[:1])
        prompt = (Say(texts=(escape_braces(question),)),)
        hints = Hints(Question(id="", slot="", entity="", prompt=prompt), language)
        system, uses = self.kind_asked(question), Uses(frozenset(), (), ())
        guesses = guesses_for(system, hints, uses, ()).likely[:1] if system else [usual("text")]
        rng = seeded(seed, words(question))
        values = [text for guess in guesses for text in make_up(guess, rng, 1, language)]
        offered = reply.turn.buttons or choices_in(question, language)
        return list(dict.fromkeys([*offered[:1], *hints.examples[:1], *values]))
