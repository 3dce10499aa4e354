"""Annotations that their entity, or the other phrases of their intent, contradict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from botsim_checks.phrases.training import (
    FUNCTION_WORDS,
    PhraseCheck,
    Training,
    listed,
    parts,
    slot_name,
    stems,
)
from botsim_core import Entity, Finding, Intent, quote, words

# So many other annotations must agree before one that does not is odd.
_AGREEING = 2
_LONGEST_VALUE = 4
_NO_VALUES = FUNCTION_WORDS - {"us"}
# Other types have more wordings than can be known here, as "Christmas" is a date.
_EXACT_TYPES = ("number", "integer", "email", "phone")


class _Mark(NamedTuple):
    """Annotated words, with the word before them."""

    phrase: str
    text: str
    slot: str
    entity: Entity
    cue: str


def _marks(training: Training, intent: Intent) -> Iterator[_Mark]:
    for utterance in intent.utterances:
        own = parts(utterance)
        for before, (text, slot) in zip(own[::2], own[1::2], strict=False):
            entity = training.index.entities.get(intent.slots.get(slot, ""))
            if entity and text.strip():
                cue = words(before.text).rpartition(" ")[2]
                yield _Mark(utterance.text, text.strip(), slot, entity, cue)


def _wordings(entity: Entity) -> set[tuple[str, ...]]:
    return {stems(wording) for entry in entity.values for wording in entry.wordings}


def _is_list(entity: Entity) -> bool:
    """The design holds all that it accepts. A composite's wordings are only samples."""
    is_whole = all(entry.value for entry in entity.values)
    return is_whole and not (entity.open or entity.learnt or entity.system)


class UnlistedValue(PhraseCheck):
    """Words are annotated as an entity that does not list them. The entity is what is named."""

    def faults(self, training: Training) -> Iterator[Finding]:
        index = training.index
        known = cache(lambda name: _wordings(index.entities[name]))
        for intent in training.intents:
            for mark in _marks(training, intent):
                entity, vocabulary = mark.entity, index.vocabulary(mark.entity.id)
                if not (_is_list(entity) and vocabulary.closed):
                    continue
                # A number beyond a pattern's range is trained so that the bot can refuse it.
                if entity.patterns and mark.text.isdigit():
                    continue
                if stems(mark.text) in known(entity.id) or vocabulary.may_occur_in(mark.text):
                    continue
                yield training.survey.finding(
                    "unlisted_value",
                    entity.element,
                    f"The phrase {quote(mark.phrase)} of the intent {quote(intent.id)} marks "
                    f"{quote(mark.text)} as the entity {quote(entity.id)}, which has no such value "
                    "or synonym. The bot gets no value from those words.",
                    f"Add {quote(mark.text)} to the entity, or correct the annotation.",
                    mark.text,
                )


class WrongAnnotation(PhraseCheck):
    """The words cannot be of a system type, or the word before them calls for another slot."""

    def faults(self, training: Training) -> Iterator[Finding]:
        for intent in training.intents:
            marks = list(_marks(training, intent))
            after: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
            for mark in marks:
                after[mark.entity.id, mark.cue][mark.slot] += 1
            for mark in marks:
                rivals = after[mark.entity.id, mark.cue]
                if reason := _not_of_its_type(training, mark) or _of_another_slot(mark, rivals):
                    yield training.survey.finding(
                        "wrong_annotation",
                        intent.element,
                        f"The phrase {quote(mark.phrase)} of the intent {quote(intent.id)} marks "
                        f"{quote(mark.text)} as {slot_name(mark.slot)}, {reason}.",
                        "Remove that annotation, or choose the parameter that was meant.",
                        mark.text,
                    )


def _not_of_its_type(training: Training, mark: _Mark) -> str:
    entity, vocabulary = mark.entity, training.index.vocabulary(mark.entity.id)
    if entity.system in ("", "text", "boolean") or entity.values or not training.survey.is_english:
        return ""
    # Capitals may make a name of a word, as in "Will".
    is_empty = mark.text.islower() and _NO_VALUES.issuperset(words(mark.text).split())
    if is_empty or (entity.system in _EXACT_TYPES and not vocabulary.may_occur_in(mark.text)):
        return f"though those words are no value of {quote(entity.id)}"
    return ""


def _of_another_slot(mark: _Mark, rivals: Counter[str]) -> str:
    slot, count = rivals.most_common(1)[0]
    is_odd = rivals[mark.slot] == 1 and count == rivals.total() - 1 >= _AGREEING
    if is_odd and mark.cue.isalpha():
        return f"but its {count} other such values after {quote(mark.cue)} are {slot_name(slot)}"
    return ""


class MissingAnnotation(PhraseCheck):
    """A phrase has a value of a slot that the bot uses, and does not mark it."""

    def faults(self, training: Training) -> Iterator[Finding]:
        survey, entities = training.survey, training.index.entities
        used = {*survey.readers, *(q.slot for q in training.index.questions.values())}
        # On some platforms phrases have no annotations, and yet fill slots.
        if not any(u.spans for intent in training.intents for u in intent.utterances):
            return
        listed_values = cache(lambda name: _spellings(entities[name]))
        for intent in training.intents:
            marks = list(_marks(training, intent))
            slots = {e: slot for slot, e in intent.slots.items() if slot in used and e in entities}
            for name, slot in slots.items():
                own = [mark for mark in marks if mark.entity.id == name]
                seen = Counter(words(mark.text) for mark in own if mark.entity.system != "text")
                plain = dict(_unmarked(intent, name, listed_values(name) | seen.keys()))
                # Words that mostly stand unmarked mean something else, as "check" may.
                bare = Counter(plain.values())
                sure = {v for v in bare if v in listed_values(name) or seen[v] > bare[v]}
                plain = {phrase: value for phrase, value in plain.items() if value in sure}
                if not plain or (own and len(own) < _AGREEING * len(plain)):
                    continue
                (phrase, value), *rest = plain.items()
                slot = own[0].slot if own else slot
                yield survey.finding(
                    "missing_annotation",
                    intent.element,
                    f"The phrase {quote(phrase)} of the intent {quote(intent.id)} does not mark "
                    f"{quote(value)} as {slot_name(slot)}, "
                    + ("as its other phrases do" if own else "and no phrase fills that parameter")
                    + ". The bot may miss that value."
                    + (f" The same holds for {listed(text for text, _ in rest)}." if rest else ""),
                    "Annotate the value.",
                    slot,
                )


def _spellings(entity: Entity) -> set[str]:
    """A learnt entity's values were gathered from annotations, right or wrong."""
    entries = () if entity.learnt else entity.values
    return {words(wording) for entry in entries for wording in entry.wordings}


def _unmarked(intent: Intent, entity: str, values: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each phrase that marks no value of the entity and has one, with that value."""
    for utterance in intent.utterances if values else ():
        if any(intent.slots.get(span.slot) == entity for span in utterance.spans):
            continue
        runs = (run for part in parts(utterance)[::2] for run in _runs(part.text))
        if value := max((run for run in runs if run in values), key=len, default=""):
            yield utterance.text, value


def _runs(text: str) -> Iterator[str]:
    """Yield each few words in a row that could be a value."""
    plain = words(text).split()
    for start in range(len(plain)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(plain)) + 1):
            run = " ".join(plain[start:end])
            if len(run) > 1 and not FUNCTION_WORDS.issuperset(plain[start:end]):
                yield run
