"""Putting the user's answers into words."""

from typing import Protocol

from attrs import frozen

from botsim_core.design.overlay import Overlay
from botsim_core.design.text import normalise
from botsim_core.generate.goal import Answer
from botsim_core.seeds import pick

SENTENCES = ("{value}, please", "it is {value}", "that would be {value}", "let's say {value}")


@frozen(kw_only=True)
class Draft:
    """An answer to word. `text` is the template's wording, which stands in for a failed one."""

    answers: tuple[Answer, ...]
    text: str
    # The bot's question.
    prompt: str = ""
    # The only source of chance, so that a run can be repeated.
    seed: int = 0


class NLG(Protocol):
    """Words the user's answers."""

    async def word(self, draft: Draft) -> str:
        """Return a message that holds the `text` of each answer."""
        ...


class TemplateNLG:
    """Says the draft as it is."""

    async def word(self, draft: Draft) -> str:
        return draft.text


def draft_text(answers: tuple[Answer, ...], overlay: Overlay, seed: int, *, sentence: bool) -> str:
    """Fill the overlay's templates. Without one, a value stands bare or in a `sentence`."""
    parts = []
    for answer in answers:
        templates = overlay.templates.get(f"inform.{answer.slot}") or overlay.templates.get(
            "inform"
        )
        # A bare value is promised and a sentence is not, so bare is kept wherever it is allowed.
        if templates and "{value}" in templates and not sentence:
            templates = None
        if not templates and sentence and len(answers) == 1:
            templates = SENTENCES
        template = pick(templates, seed, answer.slot) if templates else "{value}"
        parts.append(template.replace("{value}", answer.text))
    return ", ".join(parts)


def keeps_values(text: str, answers: tuple[Answer, ...]) -> bool:
    return all(normalise(answer.text) in normalise(text) for answer in answers)
