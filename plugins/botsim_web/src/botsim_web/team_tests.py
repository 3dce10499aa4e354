"""A bot's rules and tests: a folder of files, which a change enters only once they were read."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

from botsim_core import BotsimError, TooLarge, open_source, quote, read_json
from botsim_web.config import MEGABYTE
from botsim_web.db.tables import Project
from botsim_web.errors import Conflict, NotFound
from botsim_web.store import Store
from botsim_web.uploads import plain_name

# By the name of each file that holds or serves tests: its `cases`, and its `problem` if it has one.
Contents: TypeAlias = dict[str, dict[str, Any]]

MOST_FILES, MOST_MB = 2000, 20
# Among them are forms that cannot be run. Those are kept, so that a run names them as untested.
_ENDINGS = (".yaml", ".yml", ".json", ".txt", ".xml", ".md", ".csv", ".xlsx", ".xlsm")
_LEVELS = 10


def names_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def version_of(path: Path) -> str:
    """Return a name for a file's content, which is empty if there is no such file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else ""


def checked_name(name: str) -> str:
    parts = name.split("/")
    if len(parts) > _LEVELS or any(part != plain_name(part) for part in parts):
        raise BotsimError(
            f"{quote(name)} cannot name a file. Use letters, digits, spaces and - _ . in it."
        )
    if not name.lower().endswith(_ENDINGS):
        raise BotsimError(
            f"{quote(name)} is no file of rules or tests. Its name must end in .yaml, or in .txt, "
            ".json or .xml for the tests of other tools."
        )
    return name


def files_of(upload: Path) -> dict[str, bytes]:
    """Return an upload's files by the names that they are to have. A zip becomes a folder."""
    if upload.suffix.lower() != ".zip":
        _check_size([upload])
        return {checked_name(upload.name): upload.read_bytes()}
    with open_source(upload) as unpacked:
        found = dict(_within(unpacked)) if unpacked.is_dir() else {unpacked: [unpacked.name]}
        _check_size(list(found))
        files: dict[str, bytes] = {}
        for path, parts in found.items():
            name = checked_name("/".join(map(plain_name, [upload.stem, *parts])))
            if name in files:
                raise BotsimError(f"Two files of the zip would be named {quote(name)}. Rename one.")
            files[name] = path.read_bytes()
    return files


def _within(folder: Path) -> Iterator[tuple[Path, list[str]]]:
    for name in names_in(folder):
        parts = name.split("/")
        is_hidden = any(part.startswith((".", "~$")) or part == "node_modules" for part in parts)
        if name.lower().endswith(_ENDINGS) and not is_hidden:
            yield folder / name, parts


def _check_size(files: list[Path]) -> None:
    if len(files) > MOST_FILES or sum(f.stat().st_size for f in files) > MOST_MB * MEGABYTE:
        raise TooLarge(
            f"A bot's rules and tests may have {MOST_FILES:,} files and {MOST_MB} MB in all. "
            "Leave out what is no test."
        )


class TeamTests:
    def __init__(self, store: Store, project: Project) -> None:
        self.store, self.project = store, project
        self.folder = store.folder(project) / "tests"
        self._contents = store.folder(project) / "tests.json"

    def names(self) -> list[str]:
        return names_in(self.folder)

    def path(self, name: str) -> Path:
        if name not in self.names():
            raise NotFound(
                f"This bot has no file of tests {quote(name)}. It may have been deleted."
            )
        return self.folder / name

    def contents(self) -> Contents:
        """Return what each file held when the files were last read."""
        known = read_json(self._contents) if self._contents.exists() else {}
        return {name: known.get(name, {"cases": [], "problem": ""}) for name in self.names()}

    def change(
        self,
        files: Mapping[str, bytes],
        read: Callable[[Path], Contents],
        versions: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Write files into a copy, and keep those that `read` finds in use there. Name them.

        A file is replaced only if it still has the version that the caller saw.
        """
        with self.store.scratch_folder() as scratch:
            draft = scratch / "tests"
            with self.store.lock:
                seen = {name: version_of(self.folder / name) for name in files} | {
                    **(versions or {})
                }
                self._check_versions(seen)
                self.copy_to(draft)
            for name, content in files.items():
                _write(draft, name, content)
            _check_size([draft / name for name in names_in(draft)])
            contents = read(draft)
            kept = [name for name in files if name in contents]
            with self.store.lock:
                # The bot may have been deleted in the meantime.
                self.store.get(Project, self.project.id)
                self._check_versions(seen)
                for name in kept:
                    (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).replace(self.folder / name)
                if self.folder.exists():
                    (scratch / "contents").write_text(json.dumps(self.contents() | contents))
                    (scratch / "contents").replace(self._contents)
        return kept

    def _check_versions(self, seen: Mapping[str, str]) -> None:
        for name, version in seen.items():
            if (now := version_of(self.folder / name)) == version:
                continue
            if not version:
                raise Conflict(f"There is a file {quote(name)} already, and it was not replaced.")
            raise Conflict(
                f"{quote(name)} has been {'changed' if now else 'deleted'} since you opened it. "
                "Copy your text, and open the file again."
            )

    def copy_to(self, target: Path) -> None:
        target.mkdir(parents=True)
        if self.folder.exists():
            shutil.copytree(self.folder, target, dirs_exist_ok=True)

    def delete(self, name: str) -> None:
        """Delete a file, or a folder with all its files."""
        with self.store.lock:
            within = [own for own in self.names() if own.startswith(f"{name}/")]
            for path in [self.folder / own for own in within] or [self.path(name)]:
                path.unlink()
                while (path := path.parent) != self.folder and not any(path.iterdir()):
                    path.rmdir()


def _write(folder: Path, name: str, content: bytes) -> None:
    try:
        (folder / PurePosixPath(name).parent).mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    except OSError as error:
        raise BotsimError(f"No file can be named {quote(name)}: {error.strerror}.") from None
