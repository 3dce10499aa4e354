"""The answers that a user can give, as `ontology.json` holds them."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from botsim_core.api.design import Question


@frozen(kw_only=True)
class Sample:
    """An answer, and what the bot must store for it. None means that the platform decides."""

    text: str
    value: Any = None


@frozen(kw_only=True)
class Ontology:
    """The content of `ontology.json`. Samples under a slot rank above those of its entity.

    Attributes:
        near_misses: By entity, answers that only just fail to be values.
    """

    entities: Mapping[str, tuple[Sample, ...]] = field(factory=dict)
    slots: Mapping[str, tuple[Sample, ...]] = field(factory=dict)
    near_misses: Mapping[str, tuple[str, ...]] = field(factory=dict)

    def samples(self, question: Question) -> tuple[Sample, ...]:
        """Return the answers to a question. With choices but no values, they are the choices."""
        found = self.slots.get(question.slot) or self.entities.get(question.entity)
        return found or tuple(Sample(text=choice) for choice in question.choices)
