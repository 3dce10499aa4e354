"""An export's files now and earlier: which there are, and which of them differ."""

import json
import os
import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Protocol

from botsim_core.api.errors import BotsimError
from botsim_core.design.index import Index
from botsim_core.io.files import read_json
from botsim_core.io.yamlfile import read_yaml
from botsim_core.pipeline.folders import RUNS
from botsim_core.runs.folder import Run, is_run
from botsim_core.scope.differences import parts_of

# What tools, editors and systems leave beside an export, and no parser reads.
_NOT_THE_BOT = {RUNS.name, "__pycache__", "node_modules", "__MACOSX", "Thumbs.db", "desktop.ini"}
# Only of files: a folder may be named after an intent, such as `call.log`.
_SCRATCH = ("~", "#", ".swp", ".swx", ".tmp", ".pyc", ".log", ".sarif")
# How many folders above an export's file its other files are looked for.
_ABOVE = 4


class History(Protocol):
    """Has files as they once were. All paths are resolved."""

    name: str
    commit: str

    def holds(self, path: Path) -> bool:
        """Tell whether it would know of that file or folder, had there been one."""
        ...

    def copy(self, path: Path, target: Path) -> bool:
        """Write a file or folder to `target` as it was. Return whether there was one."""
        ...

    def ignored(self, path: Path) -> Collection[Path]:
        """Return what lies under `path`, and is never kept."""
        ...

    def edited(self) -> Sequence[Path]:
        """Return all the files that it keeps track of, and that are new, different or gone."""
        ...

    def relinked(self) -> Sequence[Path]:
        """Return the symbolic links that are new, or lead elsewhere than they did."""
        ...

    def former_places(self, path: Path, names: Sequence[str]) -> Sequence[Path]:
        """Return where a file, or a folder with these `names`, may have been moved from."""
        ...


class Snapshot:
    """The `History` of some files and folders, which are copied into `folder` as they are now."""

    commit = ""

    def __init__(
        self, name: str, paths: Sequence[Path], folder: Path, skipped: Collection[Path]
    ) -> None:
        self.name = name
        self._skipped = skipped
        self._copies = {path: folder / str(number) for number, path in enumerate(paths)}
        for path, copy in self._copies.items():
            _copy(path, copy, skipped)

    def holds(self, path: Path) -> bool:
        return path in self._copies

    def copy(self, path: Path, target: Path) -> bool:
        if path in self._copies:
            _copy(self._copies[path], target, ())
        return target.exists()

    def ignored(self, path: Path) -> Collection[Path]:
        return self._skipped

    def edited(self) -> Sequence[Path]:
        return ()

    def relinked(self) -> Sequence[Path]:
        return ()

    def former_places(self, path: Path, names: Sequence[str]) -> Sequence[Path]:
        return ()


def _copy(path: Path, target: Path, skipped: Collection[Path]) -> None:
    for name, file in files_in(path, skipped):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target / name)


def holder_of(source: Path) -> Path:
    """Return the file or folder that is an export, or the zip that its path leads into."""
    path = source.resolve()
    return next((each for each in path.parents if each.is_file()), path)


def extent_of(source: Path, index: Index) -> Path:
    """Return the file or folder that holds all of an export.

    Given one of its files, such as `agent.json`, a parser may read those around it too.
    """
    holder = holder_of(source)
    if holder.is_file() and zipfile.is_zipfile(holder):
        return holder
    roots = [holder] * holder.is_dir() + [*holder.parents[:_ABOVE]]
    read = [holder]
    for name in placed_files(index) - {holder.name}:
        found = (Path(os.path.normpath(root / name)) for root in roots)
        read += islice(filter(Path.exists, found), 1)
    return Path(os.path.commonpath(read))


def placed_files(index: Index) -> set[str]:
    """Return the files that a design's parts and messages come from."""
    said = (message.say.place for message in index.messages.values())
    return {place.file for place in (*(part.place for part in parts_of(index)), *said) if place} - {
        ""
    }


def files_in(root: Path, skipped: Collection[Path] = ()) -> Iterator[tuple[str, str]]:
    """Yield the name and the path of each of an export's files. A lone file has the name ""."""
    if root.is_file():
        yield "", str(root)
    left_out, top = set(map(str, skipped)), str(root)
    for folder, folders, files in os.walk(top, followlinks=True):
        if "manifest.json" in files and folder != top and is_run(Run(folder)):
            folders.clear()
            continue
        own = (
            name for name in folders if _is_own(name) and f"{folder}{os.sep}{name}" not in left_out
        )
        folders[:] = sorted(name for name in own if not _leads_back(Path(folder, name)))
        prefix = f"{folder}/"[len(top) + 1 :].replace(os.sep, "/")
        for name in sorted(n for n in files if _is_own(n) and not n.endswith(_SCRATCH)):
            if (path := f"{folder}{os.sep}{name}") not in left_out and os.path.isfile(path):  # noqa: PTH113
                yield prefix + name, path


def _is_own(name: str) -> bool:
    return not (name.startswith(".") or name in _NOT_THE_BOT)


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.samefile(above) for above in folder.parents)


def changed_files(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """Return the names that only one side has, or whose content differs in more than its layout."""
    return sorted(
        name
        for name in before.keys() | after.keys()
        if not (
            name in before and name in after and _is_same(Path(before[name]), Path(after[name]))
        )
    )


def _is_same(one: Path, other: Path) -> bool:
    first, second = one.read_bytes(), other.read_bytes()
    if first == second or first.replace(b"\r\n", b"\n") == second.replace(b"\r\n", b"\n"):
        return True
    read = {".json": read_json, ".yaml": read_yaml, ".yml": read_yaml}.get(other.suffix.lower())
    if read is None:
        return False
    try:
        # The order of keys may be that of a form's questions, so it counts.
        return json.dumps(read(one), default=repr) == json.dumps(read(other), default=repr)
    except (BotsimError, TypeError):
        return False
