"""Telling which act a bot's message performs, when its words are not those of the design."""

from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process

from botsim_core.api.models import Ranked
from botsim_core.plugins.options import FuzzyOptions
from botsim_core.text.words import words


class FuzzyNLU:
    """Edit similarity of whole texts. Partial ratios would match anything on one shared word."""

    # Two unrelated questions can have over half their letters in common.
    blame_threshold = 0.8

    def __init__(self, options: FuzzyOptions | None = None) -> None:
        options = options or FuzzyOptions()
        self.threshold = options.threshold
        self.margin = options.margin

    async def rank(self, message: str, candidates: Mapping[str, Sequence[str]]) -> list[Ranked]:
        ranked = []
        for act, texts in candidates.items():
            best = process.extractOne(message, texts, scorer=fuzz.ratio, processor=words)
            ranked.append(Ranked(act=act, score=best[1] / 100 if best else 0.0))
        return sorted(ranked, key=lambda item: -item.score)
