"""Choosing and guarding the folder that a run writes."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout

from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.runs.folder import Run, Unwritable, is_run, stored_languages
from botsim_core.runs.layout import files_from
from botsim_core.runs.stage_files import clear

RUNS = Path("botsim-runs")
_LOCK = ".botsim.lock"


@contextmanager
def made(folder: Path) -> Iterator[None]:
    """Make a folder and its parents. Those that were made, and stay empty, are removed again."""
    new = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _unusable(folder, error) from None
        yield
    finally:
        for path in new:
            with suppress(OSError):
                path.rmdir()


def _unusable(folder: Path, error: OSError) -> BotsimError:
    return BotsimError(f"Cannot use {folder} as a folder: {error.strerror}. Use another --out.")


@contextmanager
def run_in(out: str | PathLike[str] | None) -> Iterator[Run]:
    """With no `out`, make a folder that no other run has. If nothing comes of it, none is left."""
    with made(Path(out or RUNS)):
        if out:
            yield Run(out)
            return
        try:
            prefix = datetime.now().strftime("%Y%m%d-%H%M%S-")
            run = Run(RUNS / Path(tempfile.mkdtemp(prefix=prefix, dir=RUNS)).name)
        except OSError as error:
            raise _unusable(RUNS, error) from None
        try:
            yield run
        finally:
            with suppress(OSError):
                run.folder.rmdir()


@contextmanager
def locked(run: Run) -> Iterator[None]:
    """Hold a folder. The system frees the lock of a process that dies."""
    path = run.folder / _LOCK
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise BotsimError(f"Another run is writing {run.folder}. Wait, or use another.") from None
    except OSError as error:
        raise _unusable(run.folder, error) from None
    try:
        yield
    finally:
        # Once released, the file may be another run's lock.
        with suppress(OSError):
            path.unlink()
        lock.release()


def check_apart(run: Run, inputs: Iterable[str | Path | None]) -> None:
    """Refuse a folder in which a run would replace what it reads."""
    files = files_from("parse", stored_languages(run))
    own = {path.resolve() for name in files for path in (run.folder / name, _home(run, name))}
    if any(path and Path(path).resolve() in own for path in inputs):
        raise BotsimError(f"A run in {run.folder} would write over its source. Use another --out.")


def check_no_audit(run: Run) -> None:
    if run.manifest.audit:
        raise BotsimError(
            f"{run.folder} is an audit, which has no bot to talk to. To play its conversations "
            "again, use `botsim run SOURCE --logs LOGS`."
        )


def _home(run: Run, name: str) -> Path:
    return (run.folder / name).parent


def check_own(run: Run, languages: Sequence[str] = ()) -> None:
    """Refuse a folder in which a file with one of a run's names is somebody else's.

    `languages` are those that a new run is to store there.
    """
    stored = stored_languages(run)
    written = set(files_from("parse", stored))
    unwritten = [name for name in files_from("parse", languages) if name not in written]
    if not is_run(run):
        unwritten += files_from("parse")
    elif run.manifest.state == "prepared" and not run.has("episodes.jsonl"):
        unwritten += files_from("simulate", stored)
    if name := next((name for name in unwritten if os.path.lexists(run.folder / name)), None):
        raise BotsimError(
            f"A run would write over {run.folder / name}, which BotSIM did not write. Move that "
            "file, or use another folder."
        )


@contextmanager
def drafting(
    run: Run, languages: Sequence[str], *, overwrite: bool, resumable: bool = True
) -> Iterator[Run]:
    """Yield the folder in which to prepare a new run for `run`. A refusal leaves `run` as it was.

    Where there is an earlier run, that is a scratch folder, which `replace_run` puts in its place.
    """
    check_own(run, languages)
    with ExitStack() as stack:
        if not is_run(run):
            stack.enter_context(_cleared_if_refused(run))
            yield run
        elif overwrite:
            yield Run(
                stack.enter_context(
                    tempfile.TemporaryDirectory(prefix="botsim-", ignore_cleanup_errors=True)
                )
            )
        else:
            resume = " go on with it with --resume," * (resumable and not run.manifest.audit)
            raise BotsimError(
                f"{run.folder} holds an earlier run. Use another --out,{resume} or replace it with "
                "--overwrite."
            )


@contextmanager
def _cleared_if_refused(run: Run) -> Iterator[None]:
    """A mistake in the settings must not leave a folder that blocks the next try."""
    try:
        yield
    except BotsimError as error:
        reported = isinstance(error, PluginError) and run.has("summary.json")
        if not (isinstance(error, Unwritable) or reported or next(run.episodes(), None)):
            clear(run, "parse")
        raise


def replace_run(run: Run, draft: Run) -> None:
    """Put the files of `draft` in place of the earlier run's."""
    if draft is run:
        return
    clear(run, "parse")
    # Copied, since the draft may be on another disk and its goals are still being read.
    for name in filter(draft.has, files_from("parse", stored_languages(draft))):
        with (draft.folder / name).open(encoding="utf-8", newline="") as lines:
            run.write(name, lines)
    run.design = draft.design
