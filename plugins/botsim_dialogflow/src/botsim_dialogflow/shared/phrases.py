"""A training phrase, which both editions store in parts."""

from collections.abc import Iterable

from botsim_core import Utterance, join_utterance


def utterance(parts: Iterable[tuple[str, str]], slots: Iterable[str]) -> Utterance:
    """Join a phrase's texts. One that names any of `slots`, in any letter case, is its value."""
    spelling = {slot.lower(): slot for slot in slots}
    return join_utterance(
        (words, words.strip() and spelling.get(name.strip().lower())) for words, name in parts
    )
