"""Changing an export's files, which both editions write alike."""

from collections.abc import Mapping, Sequence
from typing import Any


def add_synonyms(synonyms: Mapping[str, Sequence[str]], entries: list[Any], **more: str) -> None:
    """`more` are the further keys of a new entry."""
    for value, words in synonyms.items():
        entry = next((entry for entry in entries if entry.get("value") == value), None)
        if entry is None:
            entries.append(entry := {"value": value, **more})
        entry["synonyms"] = list(dict.fromkeys([*(entry.get("synonyms") or [value]), *words]))
