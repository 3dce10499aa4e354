"""What the app keeps: rows in the database, and a folder for each project."""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from sqlalchemy import Engine, Select, delete, select, update
from sqlalchemy.orm import Session, sessionmaker

from botsim_core import BotsimError, Overlay, Run, read_overlay, write_overlay
from botsim_web.db import connect
from botsim_web.db.tables import Job, Project, Row, RunRow, Upload
from botsim_web.errors import NotFound

R = TypeVar("R", bound=Row)

# It is emptied at each start, so it has a name that no folder of the user's has.
_SCRATCH = ".botsim-scratch"
_NOUNS = {Project: "project", Upload: "upload", RunRow: "run", Job: "job"}


class Store:
    """Rows that it returns are plain values: they load nothing more, and save nothing."""

    def __init__(self, root: Path, engine: Engine) -> None:
        self.root = root
        self.engine = engine
        self.scratch = root / _SCRATCH
        # Held over a check and the change that rests on it.
        self.lock = threading.RLock()
        self._sessions = sessionmaker(engine, expire_on_commit=False)

    def begin(self) -> AbstractContextManager[Session]:
        """Start a transaction. On SQLite it shuts out all others, so keep it short and unnested."""
        return self._sessions.begin()

    def get(self, table: type[R], id: str) -> R:
        with self.begin() as db:
            row = db.get(table, id) if id.isascii() and id.isalnum() else None
        if row is None:
            raise NotFound(f"There is no {_NOUNS[table]} {id!r:.40}. It may have been deleted.")
        return row

    def all(self, query: Select[R]) -> list[R]:
        with self.begin() as db:
            return list(db.scalars(query))

    def uploads(self, project_id: str, **filters: str) -> list[Upload]:
        """Return a project's uploads, the newest first."""
        query = select(Upload).filter_by(project_id=project_id, **filters)
        return self.all(query.order_by(Upload.created_at.desc()))

    def add(self, row: R) -> R:
        with self.begin() as db:
            db.add(row)
        return row

    def change(self, row: Project | RunRow | Job, **values: Any) -> None:
        table = type(row)
        with self.begin() as db:
            db.execute(update(table).where(table.id == row.id).values(values))

    def remove(self, row: Project | RunRow | Upload) -> None:
        """Delete a row, what hangs on it, and its folder."""
        table = type(row)
        with self.begin() as db:
            if table is Project:
                db.execute(delete(RunRow).where(RunRow.project_id == row.id))
            db.execute(delete(table).where(table.id == row.id))
        shutil.rmtree(self.folder(row), ignore_errors=True)

    def folder(self, row: Project | RunRow | Upload) -> Path:
        if isinstance(row, Project):
            return self.root / "projects" / row.id
        return self.root / "projects" / row.project_id / row.__tablename__ / row.id

    def run(self, row: RunRow) -> Run:
        return Run(self.folder(row))

    def file(self, upload: Upload) -> Path:
        """An upload has a folder to itself, since a parser may read what lies beside a file."""
        return self.folder(upload) / upload.name

    def overlay(self, project: Project) -> Path:
        return self.folder(project) / "botsim.overlay.toml"

    def ensured_overlay(self, project: Project) -> Path:
        """Return the overlay's path for a job, which would refuse a file that is not there."""
        if not (path := self.overlay(project)).exists():
            self.edit_overlay(project, lambda empty: empty)
        return path

    def edit_overlay(self, project: Project, edit: Callable[[Overlay], Overlay]) -> Overlay:
        path = self.overlay(project)
        with self.lock:
            overlay = edit(read_overlay(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_overlay(path, overlay)
        return overlay

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as name:
            yield Path(name)

    def shown(self, message: str) -> str:
        """Return a message without the server's own folders."""
        scratch = r"/\.botsim-scratch/\w+(/botsim-\w+|/inputs/here)?"
        inside = rf"(/projects/\w+(/(uploads|runs)/\w+(/inputs)?)?|{scratch})?"
        pattern = re.compile(f"{re.escape(str(self.root))}{inside}(/)?")
        return pattern.sub(lambda found: "" if found[0].endswith("/") else "the run", message)


def take_number(db: Session, project_id: str) -> int:
    """Return the next run number of a project. No other transaction can get the same."""
    count = update(Project).where(Project.id == project_id)
    step = count.values(last_number=Project.last_number + 1).returning(Project.last_number)
    return db.scalars(step).one()


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Open a data folder, making it if need be, with the database that `DATABASE_URL` names."""
    root = folder.resolve()
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (root / _SCRATCH).mkdir(exist_ok=True)
    except OSError as error:
        raise BotsimError(f"Cannot write {folder}: {error.strerror}. Use another --data.") from None
    engine = connect(os.environ.get("DATABASE_URL"), root / "botsim.db")
    try:
        yield Store(root, engine)
    finally:
        engine.dispose()
