"""Changing an export's files, which both editions write alike."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def add_synonyms(synonyms: Mapping[str, Sequence[str]], entries: list[Any], **more: str) -> None:
    """`more` are the further keys of a new entry."""
    for value, words in synonyms.items():
        entry = next((entry for entry in entries if entry.get("value") == value), None)
        if entry is None:
            entries.append(entry := {"value": value, **more})
        entry["synonyms"] = list(dict.fromkeys([*(entry.get("synonyms") or [value]), *words]))


def write_json(path: Path, data: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(data, indent=2, ensure_ascii=False)
    # Half a surrogate pair goes back as the escape that it came as.
    path.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")
