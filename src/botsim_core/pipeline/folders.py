"""Choosing and guarding the folder that a run writes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout

from botsim_core.errors import BotsimError
from botsim_core.runfolder import STAGES, Run

RUNS = Path("botsim-runs")


@contextmanager
def run_in(out: str | PathLike[str] | None) -> Iterator[Run]:
    """With no `out`, make a folder that no other run has, and remove it if nothing comes of it."""
    if out:
        yield Run(out)
        return
    try:
        RUNS.mkdir(exist_ok=True)
        prefix = datetime.now().strftime("%Y%m%d-%H%M%S-")
        run = Run(RUNS / Path(tempfile.mkdtemp(prefix=prefix, dir=RUNS)).name)
    except OSError as error:
        raise BotsimError(f"Cannot write {RUNS}: {error.strerror}. Use --out.") from None
    try:
        yield run
    finally:
        if not run.has("manifest.json"):
            shutil.rmtree(run.folder, ignore_errors=True)


@contextmanager
def locked(run: Run) -> Iterator[None]:
    """Hold a folder, making it if need be. The system frees the lock of a process that dies."""
    lock = FileLock(run.folder / ".lock", timeout=0)
    try:
        run.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise BotsimError(f"Another run is writing {run.folder}. Wait, or use another.") from None
    except OSError as error:
        raise BotsimError(f"Cannot use {run.folder} as a folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def check_free(run: Run, source: Path, *, overwrite: bool) -> None:
    """Refuse a folder in which a new run would replace something unasked."""
    own = [run.folder / name for names in STAGES.values() for name in names]
    if source.resolve() in (path.resolve() for path in (run.folder, *own)):
        raise BotsimError(f"A run in {run.folder} would write over its source. Use another --out.")
    if run.has("manifest.json") and not overwrite:
        raise BotsimError(
            f"{run.folder} holds an earlier run. Use another --out, go on with it with --resume, "
            "or replace it with --overwrite."
        )
    if not overwrite and (found := next((path for path in own if path.exists()), None)):
        raise BotsimError(f"A run would write over {found}. Use another --out, or --overwrite.")
