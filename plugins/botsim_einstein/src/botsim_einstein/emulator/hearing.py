"""What the emulated bot makes of free text, by exact matches and stand-in models."""

from typing import Any, NamedTuple

from botsim_core import Entity, EntityValue, Intent, Language, Utterance, pattern_error
from botsim_core.emulation import EntityRecogniser, IntentClassifier
from botsim_einstein.export import Export, label_of
from botsim_einstein.metadata import Tag

_STANDARD = {"_currency": "money", "_location": "city", "_organization": "text", "_object": "text"}
_AS_NAMED = "text boolean number date datetime email money percent person phone url"


class Request(NamedTuple):
    """A dialog that the user asked for, and its intent if it has one."""

    dialog: Tag
    intent: str | None


def folded(text: str) -> str:
    return " ".join(text.casefold().split())


class Hearing:
    """Is shared by all conversations."""

    def __init__(self, export: Export, threshold: float, language: Language | None = None) -> None:
        self._export = export
        entities = [_entity(name, part.tag) for name, part in export.definitions("mlSlotClasses")]
        standard = {f"_{kind}": kind for kind in _AS_NAMED.split()} | _STANDARD
        entities += (Entity(id=name, system=kind) for name, kind in standard.items())
        self._entities = {e.id: e for e in entities if e.values or e.patterns or e.system}
        self._recogniser = EntityRecogniser(self._entities.values(), language or export.locale)
        self._requests: dict[str, Request] = {}
        self._listed: dict[str, Request] = {}
        self._labels: dict[str, Request] = {}
        intents = []
        for dialog in export.dialogs.values():
            intent = self._intent(dialog)
            request = Request(dialog, intent.id if intent else None)
            if intent and intent.id not in self._requests:
                self._requests[intent.id] = request
                intents.append(intent)
            untrained = intent is not None and not intent.utterances
            table = self._listed if untrained or dialog.flag("showInFooterMenu") else self._labels
            table.setdefault(folded(label_of(dialog)), request)
        self._classifier = IntentClassifier(intents, threshold=threshold)

    def _intent(self, dialog: Tag) -> Intent | None:
        name, own = self._export.definition("mlIntents", dialog.word("mlIntent"))
        related = own.tag.words("relatedMlIntents/relatedMlIntent") if own else []
        parts = [own, *(self._export.definition("mlIntents", other)[1] for other in related)]
        texts = [
            t for part in parts if part for t in part.tag.words("mlIntentUtterances/utterance")
        ]
        exact = dialog.word("mlIntentTrainingEnabled").lower() == "false"
        phrases = tuple(Utterance(text=text) for text in texts)
        return Intent(id=name, utterances=phrases, literal=exact) if name else None

    def exact(self, text: str) -> Request | None:
        """Match an entry of the options menu, or an utterance."""
        if request := self._listed.get(folded(text)):
            return request
        prediction = self._classifier.classify(text)
        return self._requests[prediction.intent] if prediction.intent and prediction.exact else None

    def labelled(self, text: str) -> Request | None:
        return self._labels.get(folded(text))

    def estimate(self, text: str) -> Request | None:
        return self._requests.get(self._classifier.classify(text).intent or "")

    def _entity(self, operand: Tag) -> Entity | None:
        name, part = self._export.definition("mlSlotClasses", operand.word("sourceName"))
        return self._entities.get(name if part else name.lower())

    def knows(self, operand: Tag) -> bool:
        return self._entity(operand) is not None

    def takes_anything(self, operand: Tag) -> bool:
        entity = self._entity(operand)
        return entity is None or entity.system == "text"

    def is_value(self, operand: Tag, text: str) -> bool:
        """Tell whether `text` is one value of a question's entity, and nothing more."""
        entity = self._entity(operand)
        if entity is None or entity.system == "text":
            return False
        whole = (0, len(text.strip()))
        return any(
            (f.start, f.end) == whole for f in self._recogniser.find(entity.id, text.strip())
        )

    def value(self, operand: Tag, text: str) -> Any:
        """Return the first value of a question's entity in `text`. A missing entity takes all."""
        if (entity := self._entity(operand)) is None:
            return text.strip() or None
        value = next((found.value for found in self._recogniser.find(entity.id, text)), None)
        if isinstance(value, dict):
            return f"{value.get('currency') or 'USD'} {value['amount']:.2f}"
        return value


def _entity(name: str, tag: Tag) -> Entity:
    pattern = tag.word("extractionRegex")
    if pattern and tag.word("extractionType") != "Value":
        return Entity(id=name, patterns=() if pattern_error(pattern) else (pattern,))
    values = (
        EntityValue(value=value, synonyms=(value, *entry.words("synonymGroup/terms")))
        for entry in tag.each("mlSlotClassValues")
        if (value := entry.word("value"))
    )
    return Entity(id=name, values=tuple(values))
