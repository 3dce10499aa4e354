"""The stems of the words that tell what a text is about (English)."""

from collections.abc import Iterable

_STEM = 5
# Model-written: words that tell nothing of a topic.
_EMPTY = frozenset(
    """the and you your are for with that this what how can could would will have has not please
    our was there here which when where who why from about does did want need tell know get like
    any some yes okay sure more thank thanks help give show its it's what's i'm don't intent default
    custom followup next other all but out now just let see one""".split()
)


def topic_stems(words: Iterable[str]) -> set[str]:
    return {w.removesuffix("s")[:_STEM] for w in words if len(w) > 2 and w not in _EMPTY}
