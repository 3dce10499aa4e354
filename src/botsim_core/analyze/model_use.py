"""What language models have cost a run, and what their failures left unjudged."""

from collections import Counter
from collections.abc import Iterator

from botsim_core.api.episode import Episode
from botsim_core.api.llm import TokenSummary
from botsim_core.api.summary import Gate
from botsim_core.runs.folder import Run
from botsim_core.text.words import counted


class ModelFailures:
    """Gathers episodes one at a time."""

    def __init__(self) -> None:
        self._details: Counter[str] = Counter()

    def add(self, episode: Episode) -> None:
        if episode.model_failure:
            self._details[episode.detail] += 1

    def gates(self, *, audit: bool) -> Iterator[Gate]:
        """However few they are, the one that was lost may be the one that shows a fault."""
        if not self._details:
            return
        detail = min(self._details, key=lambda text: (-self._details[text], text))
        again = "Use --resume, and against a live bot set run.rerun_cut_off too."
        yield Gate(
            name="model",
            state="unknown",
            message=f"A language model could not do its part in "
            f"{counted(self._details.total(), 'conversation')}: {detail}. "
            + ("Audit again: the replies so far are cached." if audit else again),
        )


def token_summary(run: Run) -> TokenSummary | None:
    if (total := run.manifest.tokens) is None:
        return None
    each = Counter(e.tokens.spent + e.tokens.cached for e in run.episodes() if e.tokens)
    mean = round(sum(size * n for size, n in each.items()) / (each.total() or 1))
    return TokenSummary(total=total, conversations=each.total(), per_conversation=mean)
