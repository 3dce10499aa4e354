"""One change to make, and the evidence for it."""

from collections import Counter

from botsim_core.api.summary import Suggestion, SuggestionKind


def suggestion_for(
    element: str, kind: SuggestionKind, text: str, said: Counter[str], target: str = ""
) -> Suggestion:
    """Return a suggestion for these phrases or values, which came in so many episodes each."""
    return Suggestion(
        kind=kind,
        element=element,
        text=text,
        episodes=said.total(),
        phrases=tuple(said),
        target=target,
    )
