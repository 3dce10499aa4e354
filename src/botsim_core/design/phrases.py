"""Training phrases that an export stores in parts."""

from collections.abc import Iterable

from botsim_core.api.design import Span, Utterance


def join_utterance(parts: Iterable[tuple[str, str | None]]) -> Utterance:
    """Join the parts of a phrase, each its words and the slot that they fill, if any."""
    text, spans = "", []
    for words, slot in parts:
        if slot and words:
            spans.append(Span(slot=slot, start=len(text), end=len(text) + len(words)))
        text += words
    return Utterance(text=text, spans=tuple(spans))
