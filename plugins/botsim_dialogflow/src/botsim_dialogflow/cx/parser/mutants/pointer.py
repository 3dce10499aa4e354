"""A value in an export's JSON files, at which a fault is planted."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from botsim_core import read_json
from botsim_dialogflow.cx.location import find_root
from botsim_dialogflow.shared.edits import write_json


class Pointer(NamedTuple):
    """A value in a file, which is relative to the export's root."""

    file: str
    keys: tuple[str | int, ...] = ()

    def at(self, *keys: str | int) -> "Pointer":
        return Pointer(self.file, (*self.keys, *keys))

    def set(self, value: Any) -> Callable[[Path], None]:
        return self._edit(lambda owner, key: owner.__setitem__(key, value))

    def remove(self) -> Callable[[Path], None]:
        return self._edit(lambda owner, key: owner.pop(key))

    def _edit(self, change: Callable[[Any, Any], object]) -> Callable[[Path], None]:
        def plant(source: Path) -> None:
            path = find_root(source) / self.file
            owner = data = read_json(path)
            for key in self.keys[:-1]:
                owner = owner[key]
            change(owner, self.keys[-1])
            write_json(path, data)

        return plant
