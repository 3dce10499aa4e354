"""The earlier version of a bot that a run is compared with: its export, overlay and settings."""

import os
import posixpath
import shutil
import tempfile
import weakref
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from attrs import evolve

from botsim_core.analyze.same_bot import is_same_bot
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.manifest import Manifest
from botsim_core.api.settings import Settings
from botsim_core.design.index import Index
from botsim_core.design.overlay import read_overlay
from botsim_core.io.archives import open_source
from botsim_core.io.files import read_toml
from botsim_core.io.settings import load_settings
from botsim_core.pipeline.parsing import Export
from botsim_core.pipeline.versions import (
    History,
    changed_files,
    extent_of,
    files_in,
    holder_of,
    placed_files,
)
from botsim_core.plugins.choosing import named_tests
from botsim_core.plugins.registry import Registry
from botsim_core.text.words import quote, some

# The sections of the settings, and the keys of `run`, that change no conversation.
_IDLE = ("format", "gates", "report", "executor")
_IDLE_KEYS = ("concurrency", "workers", "keep_traces", "shrink", "repeats", "changed_since")


class Base:
    """Is read once, and parsed only if something differs.

    Attributes:
        files: The export's files that differ, by their names within it.
        versions: Each of those that both sides have, as it was and as it is.
        inputs: The team's other files that differ: overlay, settings, tests and logs.
        whole: Why the whole bot must be played, if the files alone show that.
        tests: The team's tests as they were, under their present names.
    """

    def __init__(
        self,
        history: History,
        manifest: Manifest,
        index: Index,
        settings: Settings,
        registry: Registry,
        config: Path,
        out: Collection[Path],
    ) -> None:
        self.history, self.registry = history, registry
        self._stack, self._numbers = ExitStack(), count()
        self._scratch = Path(tempfile.mkdtemp(prefix="botsim-")).resolve()
        self._stack.callback(shutil.rmtree, self._scratch, ignore_errors=True)
        self.close = weakref.finalize(self, self._stack.close)
        self._platform = registry.get("parser", manifest.platform)
        self._source = Path(manifest.source)
        self._holder = extent_of(self._source, index)
        self._codes = manifest.languages
        self._path: Path | None = None
        self.files: list[str] = []
        self.versions: dict[str, tuple[Path, Path]] = {}
        self.inputs: list[str] = []
        self.whole = ""
        self.tests: dict[str, Path] = {}
        self.settings = self._earlier_settings(settings, config)
        own = map(Path, (settings.run.overlay, *settings.run.tests, *settings.run.logs))
        if link := self._moved_link(settings, config):
            self.whole = (
                f"the link {quote(link)} does not lead where it did at {quote(history.name)}"
            )
            return
        self._find(index, {path.resolve() for path in (config, *own, *out)})
        self._check_code(settings, out)

    def _earlier(self, path: Path) -> Path:
        """Return a copy of a file or folder as it was. If there was none, none is at that path.

        What has no history is taken as it is now.
        """
        path, history = path.resolve(), self.history
        if not history.holds(path) or any(map(path.is_relative_to, history.ignored(path))):
            return path
        return self._copy(path, path.name)

    def _copy(self, path: Path, name: str) -> Path:
        target = self._scratch / str(next(self._numbers)) / name
        self.history.copy(path, target)
        return target

    def _input(self, path: Path, name: str) -> Path:
        """Return one of the team's files as it was, and note whether it differs."""
        before = self._earlier(path)
        if changed_files(dict(files_in(before)), dict(files_in(path))):
            self.inputs.append(name)
        return before

    def _earlier_settings(self, settings: Settings, config: Path) -> Settings:
        overlay = Path(settings.run.overlay)
        before = self._input(overlay, overlay.name)
        try:
            read_overlay(before)
        except BotsimError:
            self.whole = f"the overlay file cannot be read as it was at {quote(self.history.name)}"
            before = self._scratch / overlay.name
        earlier = {name: self._input(path, name) for name, path in named_tests(settings).items()}
        self.tests = {name: path for name, path in earlier.items() if path.exists()}
        # A new rule is to hold in every conversation.
        if edited := [name for name in earlier if name in self.inputs]:
            self.whole = f"the rules or tests in {some(map(quote, edited))} have changed"
        sheets = [Path(path) for path in (settings.run.utterances, settings.run.confirmed) if path]
        for path in (*map(Path, settings.run.logs), *sheets):
            self._input(path, path.name)
        for sheet in (sheet for sheet in sheets if sheet.name in self.inputs):
            self.whole = f"the users' words in {quote(sheet.name)} have changed"
        run = evolve(settings.run, overlay=str(before), tests=tuple(map(str, self.tests.values())))
        parser = evolve(settings.parser, name=self._platform.name)
        result = evolve(settings, run=run, parser=parser)
        before = self._earlier(config)
        old, new = _bearing(before), _bearing(config)
        if sections := [name for name in {**old, **new} if old.get(name) != new.get(name)]:
            self.inputs.append(config.name)
            self.whole = (
                f"{config.name} has other settings under {some(f'[{s}]' for s in sections)}"
            )
        # A finding is new if it takes another check, or another reading of the export, to show it.
        with suppress(BotsimError):
            was = load_settings(before) if sections and before.is_file() else Settings()
            if "checks" in sections:
                result = evolve(result, checks=was.checks)
            if "parser" in sections:
                result = evolve(result, parser=evolve(parser, options=was.parser.options))
        return result

    def _check_code(self, settings: Settings, out: Collection[Path]) -> None:
        """A bot that is a Python function can read any file, while its design stays as it is."""
        if "target" not in settings.client.options:
            return
        runs = [folder.resolve() for folder in out]
        paths = (path for path in self.history.edited() if not any(map(path.is_relative_to, runs)))
        if edited := list(map(_shown, paths)):
            self.inputs += edited
            self.whole = self.whole or f"the bot's own code may have changed ({some(edited)})"

    def _moved_link(self, settings: Settings, config: Path) -> str:
        """Paths are resolved as they are now, so a link that has moved would give a false base."""
        run = settings.run
        given = (config, run.overlay, run.utterances, run.confirmed, *run.tests, *run.logs)
        used = [self._source, *(Path(path).resolve() for path in given if path)]
        for link in self.history.relinked():
            if any(path.is_relative_to(os.path.realpath(link)) for path in used):
                return _shown(link)
        return ""

    def _find(self, index: Index, apart: set[Path]) -> None:
        holder, name = self._holder, quote(self.history.name)
        now = self._stack.enter_context(open_source(self._source, self._platform.recognises))
        is_wider = holder != holder_of(self._source)
        now = holder if is_wider else now
        if not self.history.holds(holder):
            self.whole = f"{name} does not have all of the export's files"
            return
        files = dict(files_in(now, {*apart, *self.history.ignored(holder)} - {holder}))
        try:
            copy = self._copy(holder, holder.name)
            if copy.exists():
                path = self._open(copy)
            elif moved := self._moved(holder, index):
                copy, path = moved
            else:
                self.whole = f"{name} does not have the export {quote(holder.name)}"
                return
        except _Unreadable as error:
            self.whole = str(error)
            return
        self._path = path
        twins = {copy / each.relative_to(holder) for each in apart if each.is_relative_to(holder)}
        before = dict(files_in(copy if is_wider else path, twins - {copy}))
        changed, placed = changed_files(before, files), placed_files(index)
        both = {f: (Path(before[f]), Path(files[f])) for f in changed if f in before and f in files}
        if now.is_file():
            self.versions = {now.name: both[""]} if "" in both else {}
            self.files = [now.name] * bool(changed)
            return
        # Places are relative to the export's root, which may be a folder further in.
        sample = f"/{min(placed, default='')}"
        roots = (
            f"/{file}".removesuffix(sample)[1:] for file in files if f"/{file}".endswith(sample)
        )
        root = min(roots, key=len, default="")
        self.files = [file.removeprefix(f"{root}/") for file in changed]
        self.versions = {file.removeprefix(f"{root}/"): pair for file, pair in both.items()}
        # A parser may read a file that git ignores.
        listed = files.keys() | before.keys()
        unlisted = (file for file in placed if posixpath.join(root, file) not in listed)
        self.files += sorted(f for f in unlisted if (now / root / f).is_file() and ".." not in f)

    def _open(self, copy: Path) -> Path:
        source = copy / self._source.relative_to(self._holder)
        try:
            return self._stack.enter_context(open_source(source, self._platform.recognises))
        except BotsimError as error:
            raise self._unreadable(error, copy) from None

    def _unreadable(self, error: BotsimError, copy: Path) -> "_Unreadable":
        problem = error.problem.replace(f"{copy.parent}/", "").rstrip(".")
        return _Unreadable(
            f"the export cannot be read as it was at {quote(self.history.name)} ({problem})"
        )

    def _moved(self, holder: Path, index: Index) -> tuple[Path, Path] | None:
        for place in self.history.former_places(holder, [name for name, _ in files_in(holder)]):
            # Under its present name, since the places of findings hold that.
            with suppress(BotsimError):
                copy = self._copy(place, holder.name)
                if is_same_bot((export := self._parse(self._open(copy))).index, index):
                    self.export = export
                    return copy, export.path
        return None

    def _parse(self, path: Path) -> Export:
        """Read only the run's languages, and none of the locales that add nothing to them."""
        export = Export(path, path, self.settings, self.registry)
        export.chosen = [
            code for code in export.chosen if code in self._codes or code == export.chosen[0]
        ]
        # A broken translation must show here, where it is no reason to stop.
        _ = export.graphs
        return export

    @property
    def is_same(self) -> bool:
        return not (self.files or self.inputs or self.whole)

    @cached_property
    def export(self) -> Export | None:
        """None if there was none, or it cannot be read. `whole` then says which."""
        try:
            return self._parse(self._path) if self._path else None
        except PluginError:
            raise
        except BotsimError as error:
            assert self._path is not None
            self.whole = str(self._unreadable(error, self._path))
            return None


class _Unreadable(BotsimError):
    """A change may be the very one that mends a broken export, so this is no reason to stop."""


def _shown(path: Path) -> str:
    return Path(os.path.relpath(path, Path.cwd().resolve())).as_posix()


def _bearing(config: Path) -> Mapping[str, Any]:
    """Return, by section, the settings of a file that bear on what is played and found."""
    try:
        data = read_toml(config) if config.is_file() else {}
    except BotsimError:
        return {"run": "unreadable"}
    if isinstance(run := data.get("run"), dict):
        data["run"] = {key: value for key, value in run.items() if key not in _IDLE_KEYS}
    return {name: section for name, section in data.items() if section and name not in _IDLE}
