"""A training phrase, which both editions store in parts."""

from collections.abc import Iterable

from botsim_core import Span, Utterance


def utterance(parts: Iterable[tuple[str, str]], slots: Iterable[str]) -> Utterance:
    """Join a phrase's texts. One that names any of `slots`, in any letter case, is its value."""
    spelling = {slot.lower(): slot for slot in slots}
    text, spans = "", []
    for words, parameter in parts:
        if (slot := spelling.get(parameter.strip().lower())) and words.strip():
            spans.append(Span(slot=slot, start=len(text), end=len(text) + len(words)))
        text += words
    return Utterance(text=text, spans=tuple(spans))
