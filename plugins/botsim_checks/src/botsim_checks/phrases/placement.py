"""Training phrases that stand in the wrong intent, or in two."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log, sqrt
from typing import NamedTuple

from botsim_checks.flow import wording
from botsim_checks.phrases.training import (
    FUNCTION_WORDS,
    PhraseCheck,
    Training,
    name_stems,
    parts,
    stem,
    stems,
)
from botsim_checks.text.prose import name_words
from botsim_core import Finding, Intent, quote, words

_FUNCTION_STEMS = frozenset(map(stem, FUNCTION_WORDS))
# They may tell intents apart, but name no topic.
_GENERAL_STEMS = frozenset(stems("what when where who why how which much yes no not don't"))
# How much a function word weighs, against another that is as rare.
_LIGHT = 0.3
# The least cosine to another intent's phrase, and the most to any of its own intent.
_NEAR, _FAR = 0.6, 0.3
# A word is typical of an intent if this share of its phrases have it.
_TYPICAL = 0.3
_OWN_PHRASES = 3
_COMPARED = 60
_FILLERS = frozenset({"a", "an", "the", "please"})
_WORD = re.compile(r"\w")


class _Phrase(NamedTuple):
    intent: Intent
    text: str
    # Each stem's weight, in a vector of length 1.
    weights: dict[str, float]

    def cosine(self, other: "_Phrase") -> float:
        return sum(weight * other.weights.get(word, 0) for word, weight in self.weights.items())


# By stem and intent, the phrases that have it.
_Having = dict[str, dict[str, list[_Phrase]]]


class MisplacedPhrase(PhraseCheck):
    """A phrase has nothing in common with its intent, and all its telling words with a rival."""

    def faults(self, training: Training) -> Iterator[Finding]:
        yield from self._opposite_answers(training)
        having: _Having = defaultdict(lambda: defaultdict(list))
        for phrase in (phrases := _phrases(training.intents)):
            for word in phrase.weights:
                having[word][phrase.intent.id].append(phrase)
        typical = {
            word: [
                own
                for own in owners.values()
                if _is_typical(word, own) or _names(word, own[0].intent, having)
            ]
            for word, owners in having.items()
        }
        for phrase in phrases:
            intent = phrase.intent
            if len(intent.utterances) < _OWN_PHRASES or self._fits(phrase, having):
                continue
            rivals = (own for word in phrase.weights for own in typical[word][:_COMPARED])
            others = [
                other
                for own in rivals
                if own[0].intent is not intent and training.compete(intent, own[0].intent)
                if self._belongs(phrase, own[0].intent, having)
                for other in own[:_COMPARED]
            ]
            if not others:
                continue
            # Lint reports a phrase that two intents have, and `PhrasesAlike` its near copies.
            if len(training.index.phrase_owners[words(phrase.text)]) > 1:
                continue
            nearest = max(others, key=phrase.cosine)
            # A phrase that names the rival need not be as like any one phrase of it.
            names_it = any(_names(word, nearest.intent, having) for word in phrase.weights)
            if phrase.cosine(nearest) >= (_FAR if names_it else _NEAR) and _plain(
                phrase.text
            ) != _plain(nearest.text):
                yield training.survey.finding(
                    "misplaced_phrase",
                    intent.element,
                    f"The phrase {quote(phrase.text)} is like no other of the intent "
                    f"{quote(intent.id)}, and much like {quote(nearest.text)} of the intent "
                    f"{quote(nearest.intent.id)}, which can be matched at the same point.",
                    f"Move it to {quote(nearest.intent.id)}. If it is meant, add more phrases like "
                    "it.",
                    phrase.text,
                )

    def _belongs(self, phrase: _Phrase, rival: Intent, having: _Having) -> bool:
        """One word alone counts only if the rival's name or most of its phrases have it."""
        telling = phrase.weights.keys() - _FUNCTION_STEMS
        topic = telling - _GENERAL_STEMS
        marks = (
            word
            for word in topic
            if 2 * len(having[word].get(rival.id, ())) >= len(rival.utterances)
        )
        enough = len(topic) > 1 or any(marks) or (bool(topic) and topic <= name_stems(rival.id))
        is_sentence = len(phrase.weights) > 3
        unknown = (w for w in telling - name_stems(rival.id) if rival.id not in having[w])
        return is_sentence and enough and not any(unknown)

    def _fits(self, phrase: _Phrase, having: _Having) -> bool:
        intent = phrase.intent
        if phrase.weights.keys() & name_stems(intent.id):
            return True
        telling = phrase.weights.keys() - _FUNCTION_STEMS
        own = (p for word in telling for p in having[word].get(intent.id, ())[:_COMPARED])
        return any(other is not phrase and phrase.cosine(other) > _FAR for other in own)

    def _opposite_answers(self, training: Training) -> Iterator[Finding]:
        """A yes has little in common with another yes, so its first word decides."""
        owners, language = training.index.phrase_owners, training.survey.language
        for intent in training.intents:
            answers: dict[bool | None, list[str]] = defaultdict(list)
            for utterance in intent.utterances:
                answers[wording.answer_in(utterance.text, language)].append(utterance.text)
            for answer, name in ((True, "yes"), (False, "no")):
                usual, odd = answers[answer], answers[not answer]
                if len(usual) >= max(2 * len(odd), len(intent.utterances) / 5):
                    plain = (t for t in odd if wording.is_bare_answer(t, language))
                    for text in (t for t in plain if len(owners[words(t)]) < 2):
                        yield training.survey.finding(
                            "misplaced_phrase",
                            intent.element,
                            f"The intent {quote(intent.id)} says {name}, as in {quote(usual[0])}, "
                            f"but its phrase {quote(text)} says the opposite.",
                            "Move the phrase to the intent for the other answer.",
                            text,
                        )


def _plain(text: str) -> list[str]:
    return [word for word in words(text).split() if _WORD.match(word) and word not in _FILLERS]


def _is_typical(word: str, having: Sequence[_Phrase]) -> bool:
    least = max(2, _TYPICAL * len(having[0].intent.utterances))
    return word not in _FUNCTION_STEMS and len(having) >= least


def _names(word: str, intent: Intent, having: _Having) -> bool:
    """It ends the intent's name, and at most one other intent's phrases have it."""
    return len(having[word]) <= 2 and [word] == list(map(stem, name_words(intent.id)[-1:]))


def _phrases(intents: Sequence[Intent]) -> list[_Phrase]:
    """A word weighs the more, the fewer intents have it."""
    texts = [(i, u.text, dict.fromkeys(stems(u.text))) for i in intents for u in i.utterances]
    spread = Counter(word for word, _ in {(w, i.id) for i, _, own in texts for w in own})
    rarity = {
        word: log(1 + len(intents) / count) * (_LIGHT if word in _FUNCTION_STEMS else 1)
        for word, count in spread.items()
    }
    phrases = []
    for intent, text, own in texts:
        length = sqrt(sum(rarity[word] ** 2 for word in own))
        phrases.append(_Phrase(intent, text, {word: rarity[word] / length for word in own}))
    return phrases


class PhrasesAlike(PhraseCheck):
    """Two rivals have a phrase that differs only in annotated values, articles or a "please"."""

    def faults(self, training: Training) -> Iterator[Finding]:
        owners: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        # Lint reports the pairs that share a very phrase.
        known = {
            (a, b)
            for own in training.index.phrase_owners.values()
            for a in own[:8]
            for b in own[:8]
        }
        for intent in training.intents:
            for utterance in intent.utterances:
                shape: list[str] = []
                for text, slot in parts(utterance):
                    shape += [f"@{intent.slots.get(slot)}"] if slot else _plain(text)
                # A bare value is told from another by its own words.
                if all(word.startswith("@") for word in shape):
                    continue
                for name, text in list(owners[tuple(shape)].items())[:8]:
                    rival = training.index.intents[name]
                    if (name, intent.id) not in known and training.compete(intent, rival):
                        known.add((name, intent.id))
                        yield training.survey.finding(
                            "phrases_alike",
                            intent.element,
                            f"The phrase {quote(utterance.text)} of the intent {quote(intent.id)} "
                            f"looks to an intent model the same as {quote(text)} of the intent "
                            f"{quote(name)}, which can be matched at the same point.",
                            "Delete the phrase from the intent that fits less, or reword it.",
                            utterance.text,
                            also=(rival.element,),
                        )
                owners[tuple(shape)].setdefault(intent.id, utterance.text)
