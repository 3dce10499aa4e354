"""Changing the JSON of an export, for mutants and fixes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from botsim_core.io.files import read_json


def write_json(path: Path, data: Any) -> None:
    """Write data as indented JSON in UTF-8, and make the file's folders."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(data, indent=2, ensure_ascii=False)
    # Half a surrogate pair goes back as the escape that it came as.
    path.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


@contextmanager
def edit_json(path: Path) -> Iterator[Any]:
    """Yield the data of a JSON file, and write it back unless the block raises."""
    data = read_json(path)
    yield data
    write_json(path, data)


def update_at(data: Any, keys: Sequence[str | int], changes: Mapping[Any, Any]) -> None:
    """Change the object or list to which `keys` lead. None removes a key or a position.

    Positions are those from before the change.
    """
    owner = reduce(getitem, keys, data)
    for key, value in changes.items():
        if value is not None:
            owner[key] = value
    for key in sorted((key for key, value in changes.items() if value is None), reverse=True):
        if isinstance(owner, list) or key in owner:
            del owner[key]
