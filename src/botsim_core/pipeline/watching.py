"""Running again each time that an export is saved."""

import os
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.polling import PollingObserver

from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.summary import Summary
from botsim_core.pipeline.versions import History, Snapshot, files_in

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


def watch(
    paths: Sequence[Path], out: Path, run: Callable[[History | None], Summary], *, has_base: bool
) -> Iterator[Summary | BotsimError]:
    """Call `run` now and after each save of one of `paths`, and yield what came of it.

    Unless the runs have a base of their own, that is the first version that could be run. It stays
    the base, so a fault is reported until it is gone, and not only once.
    """
    skipped, base = {out.resolve()}, None
    with tempfile.TemporaryDirectory(prefix="botsim-") as scratch, _events(paths) as woken:
        while True:
            seen = _state(paths, skipped)
            try:
                start = None
                if not (base or has_base):
                    start = Snapshot(START, paths, Path(tempfile.mkdtemp(dir=scratch)), skipped)
                result: Summary | BotsimError = run(base)
                base = base or start
            except PluginError:
                raise
            except BotsimError as error:
                result = error
            except OSError as error:
                result = BotsimError(f"Cannot read {error.filename}: {error.strerror}.")
            yield result
            _wait(woken, seen, lambda: _state(paths, skipped))


def _state(paths: Sequence[Path], skipped: Collection[Path]) -> _State:
    """Only these files count, so nothing that a run writes can set off another."""
    found = {}
    for file in (file for path in paths for _, file in files_in(path, skipped)):
        try:
            status = os.stat(file)  # noqa: PTH116
        except OSError:
            continue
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
