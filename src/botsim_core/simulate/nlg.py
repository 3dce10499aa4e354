"""Putting the user's answers into words."""

from collections.abc import Sequence

from botsim_core.api.goal import Answer
from botsim_core.api.models import Draft
from botsim_core.api.overlay import Overlay
from botsim_core.text.seeds import pick
from botsim_core.text.words import normalise


class TemplateNLG:
    """Says the draft as it is."""

    async def word(self, draft: Draft) -> str:
        return draft.text


def draft_text(
    answers: tuple[Answer, ...], overlay: Overlay, seed: int, sentences: Sequence[str]
) -> str:
    """Fill the overlay's templates. Without one, a value stands bare or in a given sentence."""
    parts = []
    for answer in answers:
        templates = overlay.templates.get(f"inform.{answer.slot}") or overlay.templates.get(
            "inform"
        )
        # A bare value is promised and a sentence is not, so bare is kept wherever it is allowed.
        if templates and "{value}" in templates and not sentences:
            templates = None
        if not templates and sentences and len(answers) == 1:
            templates = tuple(sentences)
        template = pick(templates, seed, answer.slot) if templates else "{value}"
        parts.append(template.replace("{value}", answer.text))
    return ", ".join(parts)


def keeps_values(text: str, answers: tuple[Answer, ...]) -> bool:
    return all(normalise(answer.text) in normalise(text) for answer in answers)
