"""Training phrases that name their slots, as in "fly to {City}", as users would say them."""

from collections.abc import Mapping

from botsim_core.api.design import Entity, Utterance
from botsim_core.api.language import Language
from botsim_core.design.entities import Vocabulary
from botsim_core.design.phrases import join_utterance
from botsim_core.generate.values import entity_texts
from botsim_core.text.english import ENGLISH
from botsim_core.text.placeholders import BRACES, split_placeholders
from botsim_core.text.seeds import pick


def sample_utterance(
    phrase: str,
    slots: Mapping[str, Entity],
    placeholder: str = BRACES,
    *,
    language: Language = ENGLISH,
) -> Utterance | None:
    """Put a value of its entity in place of each slot that a phrase names, and annotate it.

    A phrase always gets the same values, and two slots get different ones where there are enough.
    Return None if it names a slot that is not in `slots`, or whose entity gives no value.
    """
    parts: list[tuple[str, str | None]] = []
    said: dict[str, str] = {}
    taken: set[str] = set()
    for words, slot in split_placeholders(phrase, placeholder):
        if slot is not None and slot not in said:
            if slot not in slots:
                return None
            vocabulary = Vocabulary(slots[slot])
            # Two synonyms are one value.
            texts = entity_texts(vocabulary, 0, language)
            values = {text: str(vocabulary.value_of(text) or text) for text in texts}
            if not values:
                return None
            fresh = [text for text, value in values.items() if value not in taken]
            said[slot] = pick(fresh or list(values), phrase, slot)
            taken.add(values[said[slot]])
        parts.append((words if slot is None else said[slot], slot))
    return join_utterance(parts)
