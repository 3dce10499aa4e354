"""The odd one out among an entity's values and synonyms."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_checks.phrases.training import PhraseCheck, Training, stems
from botsim_core import Entity, Finding, quote, words

# So many other values must begin with a capital before one that does not is odd.
_CAPITALISED = 8

_Slip = tuple[str, str, str]


class OddValue(PhraseCheck):
    def faults(self, training: Training) -> Iterator[Finding]:
        asked = (question.entity for question in training.index.questions.values())
        used = {*asked, *(name for intent in training.intents for name in intent.slots.values())}
        for entity in (e for e in training.survey.design.entities if e.id in used):
            for slips in (_of_another_value, _lists_in_one, _small_letter):
                for text, told, mend in slips(entity):
                    message = f"In the entity {quote(entity.id)}, {told}."
                    yield training.survey.finding("odd_value", entity.element, message, mend, text)


def _of_another_value(entity: Entity) -> Iterator[_Slip]:
    """A synonym has a word of another value's name, and none of its own value or synonyms."""
    named: dict[str, set[str]] = defaultdict(set)
    used: dict[str, set[str]] = defaultdict(set)
    for entry in entity.values:
        for word in stems(entry.value):
            named[word].add(entry.value)
        for synonym in entry.synonyms:
            used[words(synonym)].add(entry.value)
    # A code or a number may stand in any name by chance.
    names = (e.value for e in entity.values if e.value[:1].isalpha() and not e.value.isupper())
    whole = {stems(name): name for name in names}
    for entry in (entry for entry in entity.values if entry.value):
        for synonym in (s for s in entry.synonyms if len(used[words(s)]) == 1):
            own = stems(synonym)
            if any(entry.value in named[word] for word in own):
                continue
            other = next((whole[k] for k in (own, *((w,) for w in own)) if k in whole), None)
            # "Cheeseburger" has the synonym "cheese burger", though "burger" is a value too.
            if other and _joined(other) not in _joined(entry.value):
                told = f"{quote(synonym)} is a synonym of {quote(entry.value)}, though it names"
                mend = f"Move it to {quote(other)}, or delete it."
                yield synonym, f"{told} the value {quote(other)}", mend


def _joined(text: str) -> str:
    return words(text).replace(" ", "")


def _lists_in_one(entity: Entity) -> Iterator[_Slip]:
    """Synonyms were typed into one field, with commas between them."""
    for entry in entity.values:
        for wording in entry.wordings:
            items = [stems(item) for item in wording.split(",")]
            if len(items) > 2 and stems(entry.value) in items:
                told = f"{quote(wording)} is one synonym, which matches only if users say all of it"
                yield wording, told, "Enter each synonym on its own."


def _small_letter(entity: Entity) -> Iterator[_Slip]:
    """A capital was lost or mistyped, as in "lndia"."""
    small = [entry.value for entry in entity.values if entry.value.islower()]
    capitalised = sum(entry.value[:1].isupper() for entry in entity.values)
    if len(small) == 1 and small[0][0].isalpha() and capitalised >= _CAPITALISED:
        told = f"{capitalised} values begin with a capital, and {quote(small[0])} alone does not"
        yield small[0], told, "Check its first letter, and write it as the others are written."
