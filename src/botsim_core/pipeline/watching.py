"""Running again each time that an export is saved."""

import os
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.polling import PollingObserver

from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.settings import Settings
from botsim_core.api.summary import Summary
from botsim_core.io.archives import is_at_hand
from botsim_core.io.git import Commit
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.scoping import check_alone
from botsim_core.pipeline.versions import History, Snapshot, extent_of, files_in, holder_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run, is_run

START = "the start of watching"
# Seconds for which the files must stay as they are. Unpacking an export writes many, one by one.
_SETTLED = 0.4
# Seconds between looks at the files, for the disks that send no events, such as shared ones.
_UNASKED = 3.0
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
_State = dict[str, tuple[int, int]]


def check_watchable(source: Path, settings: Settings, out: Run | None, *, overwrite: bool) -> None:
    """Refuse at once what no save could mend."""
    check_alone(settings, against=False)
    if not is_at_hand(source):
        raise BotsimError(f"{source} does not exist. Give the path of the bot's export.")
    if out and holder_of(source).is_relative_to(out.folder.resolve()):
        raise BotsimError(f"A run in {out.folder} would set off the next. Use another --out.")
    if out and is_run(out) and not overwrite:
        raise BotsimError(
            f"{out.folder} holds an earlier run. Use another --out, or replace it with --overwrite."
        )
    if settings.run.changed_since:
        Commit.find(holder_of(source), settings.run.changed_since)


def watched_paths(source: Path, config: Path, settings: Settings, registry: Registry) -> list[Path]:
    """Return the export, the settings file, the overlay and the tests."""
    export = holder_of(source)
    with suppress(BotsimError), open_export(source, settings, registry) as opened:
        export = extent_of(source, opened.index)
    own = map(Path, (settings.run.overlay, *settings.run.tests))
    return list(dict.fromkeys(path.resolve() for path in (export, config, *own)))


def watch(
    watched: Callable[[], Sequence[Path]],
    out: Path,
    run: Callable[[History | None], Summary],
    *,
    has_base: bool,
) -> Iterator[Summary | BotsimError]:
    """Call `run` now and after each save of a `watched` path, and yield what came of it.

    Unless the runs have a base of their own, that is the first version that could be run. It stays
    the base, so a fault is reported until it is gone, and not only once.
    """
    skipped, paths, base, has_run = {out.resolve()}, watched(), None, False
    with tempfile.TemporaryDirectory(prefix="botsim-") as scratch, _events(paths) as woken:
        while True:
            seen = _state(paths, skipped)
            try:
                start = None
                if not (base or has_base):
                    start = Snapshot(START, paths, Path(tempfile.mkdtemp(dir=scratch)), skipped)
                result: Summary | BotsimError = run(base)
                base, has_run = base or start, True
            except PluginError:
                raise
            except BotsimError as error:
                result = error
            except OSError as error:
                result = BotsimError(f"Cannot read {error.filename}: {error.strerror}.")
            yield result
            _wait(woken, seen, partial(_state, paths, skipped))
            # Only an export that can be read tells which files it has.
            paths = paths if has_run else watched()


def _state(paths: Sequence[Path], skipped: Collection[Path]) -> _State:
    """Only these files count, so nothing that a run writes can set off another."""
    found, printed = {}, list[os.stat_result]()
    for stream in (1, 2):
        with suppress(OSError):
            printed.append(os.fstat(stream))
    for file in (file for path in paths for _, file in files_in(path, skipped)):
        try:
            status = os.stat(file)  # noqa: PTH116
        except OSError:
            continue
        if not any(os.path.samestat(status, own) for own in printed):
            found[file] = status.st_mtime_ns, status.st_size
    return found


def _wait(woken: threading.Event, seen: _State, state: Callable[[], _State]) -> None:
    pause = threading.Event()
    while (now := state()) == seen:
        woken.wait(_UNASKED)
        woken.clear()
        pause.wait(_SETTLED / 4)
    while now != seen:
        pause.wait(_SETTLED)
        seen, now = now, state()


class _Waking(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.woken = threading.Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self.woken.set()


@contextmanager
def _events(paths: Sequence[Path]) -> Iterator[threading.Event]:
    """An editor saves a file by putting another in its place, so its folder is what is watched."""
    handler = _Waking()
    folders = {(path, True) if path.is_dir() else (path.parent, False) for path in paths}
    # The system limits how many folders it reports on.
    for observer in (Observer(), PollingObserver(timeout=_UNASKED)):
        try:
            for folder, whole in (each for each in folders if each[0].is_dir()):
                observer.schedule(handler, str(folder), recursive=whole, event_filter=_WRITES)
            observer.start()
            break
        except OSError:
            observer.stop()
    try:
        yield handler.woken
    finally:
        observer.stop()
