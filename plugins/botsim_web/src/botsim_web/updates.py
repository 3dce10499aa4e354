"""Reporting runs again, one at a time, once their bot's acceptances have changed."""

import logging
from contextlib import suppress
from threading import Event, Thread

from sqlalchemy import select, update

from botsim_core import BotsimError, read_summary
from botsim_web import acceptances
from botsim_web.db.tables import ACTIVE, Project, Result, RunRow
from botsim_web.process import Process
from botsim_web.results import Reading, count_cut_off, narrowing
from botsim_web.store import Store
from botsim_web.worker import Order

log = logging.getLogger(__name__)

_TICK = 0.1


class Updates:
    """These reports are no jobs, and give way to any: nobody who asks for something is refused."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._due = Event()
        self._closed = False
        # The run that is being reported, by its id, and the process that does it.
        self._at_work: tuple[str, Process] | None = None
        # Each run, with the acceptances under which it could not be reported.
        self._failed: set[tuple[str, str | None]] = set()
        self._thread = Thread(target=self._serve, name="botsim-updates", daemon=True)

    def start(self) -> None:
        """First fill in what the first release did not keep."""
        store = self.store
        for row in store.all(select(RunRow).where(RunRow.cut_off.is_(None))):
            with suppress(BotsimError):
                store.change(row, cut_off=count_cut_off(run := store.run(row)))
                if row.result and (narrowed := narrowing(run, read_summary(run))):
                    store.change(row, inputs=(row.inputs or {}) | narrowed)
            # What an imported run came with stands, until `adopt` is called for its bot.
            result = row.result
            is_unmarked = result and result.accepted and result.acceptances is None
            if is_unmarked and acceptances.is_as_imported(row):
                self._mark(row, acceptances.current(store, row.project))
        self._thread.start()
        self.wake()

    def wake(self) -> None:
        """Have it look for results that are out of date."""
        self._due.set()

    def give_way(self, row: RunRow | None = None) -> None:
        """Leave a run's folder, or any, alone for as long as the caller holds the store's lock."""
        if self._at_work and (row is None or row.id == self._at_work[0]):
            self._at_work[1].end()
            self._at_work = None
            self.wake()

    def close(self) -> None:
        with self.store.lock:
            self._closed = True
            self.give_way()
        self.wake()
        self._thread.join()

    def _serve(self) -> None:
        while self._due.wait() and not self._closed:
            self._due.clear()
            try:
                if self._report_one():
                    self.wake()
            except Exception:
                log.exception("A run could not be reported again.")

    def _next(self) -> tuple[RunRow, str | None] | None:
        """Return the newest idle run that is out of date, and its bot's acceptances."""
        store = self.store
        wanted = {p.id: acceptances.current(store, p) for p in store.all(select(Project))}
        for row in store.all(select(RunRow).order_by(RunRow.created_at.desc())):
            digest = wanted.get(row.project_id)
            is_idle = not any(job.state in ACTIVE for job in row.jobs)
            is_due = row.result and acceptances.is_outdated(row.result, digest)
            if is_idle and is_due and (row.id, digest) not in self._failed:
                return row, digest
        return None

    def _report_one(self) -> bool:
        store = self.store
        with store.scratch_folder() as scratch:
            with store.lock:
                if self._closed or not (due := self._next()):
                    return False
                row, digest = due
                flags = {"run.overlay": str(store.ensured_overlay(row.project))}
                order = Order(kind="report", folder=str(store.folder(row)), flags=flags)
                (store.folder(row) / "fixes.zip").unlink(missing_ok=True)
                # A report that is cut short may fit neither the old acceptances nor the new.
                self._mark(row, acceptances.UNKNOWN)
                process = Process(order, None, scratch)
                self._at_work = row.id, process
            while not process.has_ended(_TICK):
                pass
            with store.lock:
                if self._at_work is None:
                    return True
                self._at_work = None
                process.end()
                self._failed.add((row.id, digest))
                if process.news.get("state") == "done":
                    reading = Reading(store.run(row))
                    with store.begin() as db:
                        reading.save(db, row, digest)
                    self._failed.discard((row.id, digest))
                else:
                    log.warning("Run %s could not be reported again: %s", row.id, process.news)
        return True

    def _mark(self, row: RunRow, digest: str | None) -> None:
        with self.store.begin() as db:
            db.execute(update(Result).filter_by(run_id=row.id).values(acceptances=digest))
