"""The queue of jobs. Each runs in a process of its own, which a thread here looks after."""

import logging
import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from threading import BoundedSemaphore
from typing import Any, Literal, TypeAlias

import stamina
from attrs import define
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from botsim_core import BotsimError
from botsim_web import acceptances, inputs
from botsim_web.config import Limits
from botsim_web.db.tables import ACTIVE, SIDE_RUNS, Job, Result, RunRow, Upload, now
from botsim_web.errors import Conflict, explain
from botsim_web.offers import Grant, Offers
from botsim_web.process import Process
from botsim_web.results import Reading
from botsim_web.store import Store, take_number
from botsim_web.updates import Updates
from botsim_web.worker import Order

JobKind: TypeAlias = Literal[
    "run",
    "check",
    "prepare",
    "parse",
    "paraphrase",
    "goals",
    "simulate",
    "report",
    "fixes",
    "html",
    "blockers",
]

log = logging.getLogger(__name__)

TALKING = ("run", "simulate")
_AFTERWARDS = ("report", "fixes", "html")
# The file that a job starts from, and the job that writes it.
_NEEDS = {
    "paraphrase": ("lint.json", "parse"),
    "goals": ("lint.json", "parse"),
    "blockers": ("lint.json", "parse"),
    "simulate": ("goals.jsonl", "goals"),
    "report": ("episodes.jsonl", "simulate"),
    "fixes": ("summary.json", "report"),
    "html": ("summary.json", "report"),
}
# By the state that a job is to end in: the seconds that its open conversations have to finish, and
# those that it then has for its partial report.
_PATIENCE = {"cancelled": 300, "failed": 60, "interrupted": 3}
_GRACE = {"cancelled": 60, "failed": 60, "interrupted": 5}
_TICK = 0.25
# Of work that a request waits for.
_ASKING_SECONDS = 90
_CHATS = 8


@define
class _Task:
    job: Job
    row: RunRow
    order: Order
    grant: Grant
    future: Future[None] | None = None
    # Set to stop the job: the state in which it is to end.
    stop: str | None = None
    # It was cancelled twice, so its open conversations are not waited for.
    cut_off: bool = False
    # The digest of the acceptances with which it has written a summary, if it has.
    reported_with: str | None = None


class Jobs:
    """Only one of these may work on a store, since it takes any other's jobs for interrupted."""

    def __init__(self, store: Store, offers: Offers, limits: Limits) -> None:
        self.store, self.offers, self.limits = store, offers, limits
        self._tasks: dict[str, _Task] = {}
        self._closed = False
        # Long runs must not hold up an upload or a report.
        self._long = ThreadPoolExecutor(limits.jobs, "botsim-run")
        self._short = ThreadPoolExecutor(limits.jobs, "botsim-stage")
        self._chats = ThreadPoolExecutor(_CHATS, "botsim-chat")
        self._asking = BoundedSemaphore(limits.jobs)
        for job in store.all(select(Job).where(Job.state.in_(ACTIVE))):
            row = store.get(RunRow, job.run_id)
            self._finish(job, row, acceptances.UNKNOWN, state="interrupted")
        for stale in store.scratch.glob("*"):
            shutil.rmtree(stale, ignore_errors=True)
        self.updates = Updates(store)
        self.updates.start()

    def check_idle(self, row: RunRow) -> None:
        """Refuse a run that has a job. Otherwise its folder is free while the lock is held."""
        if any(job.state in ACTIVE for job in self.store.get(RunRow, row.id).jobs):
            raise Conflict("A job is at work on this run. Wait for it, or cancel it.")
        self.updates.give_way(row)

    def submit(self, row: RunRow, kind: str, *, rerun_cut_off: bool = False) -> Job:
        """Queue a job. `run` and `simulate` go on from where an earlier one stopped."""
        with self.store.lock:
            self.check_idle(row)
            self._check_fits(row, kind)
            if kind == "report":
                acceptances.adopt(self.store, row.project)
            order, grant = self._order(row, kind, rerun_cut_off)
            with self.store.begin() as db:
                current = db.get_one(RunRow, row.id)
                if kind in TALKING and current.number is None:
                    current.number, current.created_at = take_number(db, row.project_id), now()
                db.add(job := Job(run_id=row.id, kind=kind))
            task = self._tasks[job.id] = _Task(job, row, order, grant)
            pool = self._long if kind in (*TALKING, *SIDE_RUNS) else self._short
            task.future = (self._chats if kind == "chat" else pool).submit(self._do, task)
        return job

    def ask(self, order: Order, grant: Grant, what: str) -> Any:
        """Return the answer of a short piece of work, which has a process but no row."""
        if not self._asking.acquire(timeout=_ASKING_SECONDS):
            raise Conflict("The server is busy. Try again in a minute.")
        try:
            with self.store.scratch_folder() as scratch:
                process = Process(order, grant.env, scratch)
                deadline = time.monotonic() + _ASKING_SECONDS
                while not (process.has_ended(_TICK) or self._closed or time.monotonic() > deadline):
                    pass
                process.end()
        finally:
            self._asking.release()
        if process.news.get("state") == "done":
            return process.news["answer"]
        late = f" in {_ASKING_SECONDS} seconds" * (time.monotonic() > deadline)
        failed = f"{what} could not be read{late}, so nothing was changed."
        raise BotsimError(process.news.get("error", failed))

    def end_chats(self, project_id: str) -> None:
        """End a bot's open chats, and wait for that. The caller must not hold the store's lock."""
        with self.store.lock:
            own = (t for t in self._tasks.values() if t.row.project_id == project_id)
            chats = [task for task in own if task.job.kind == "chat"]
            for task in chats:
                self._stop(task, "interrupted")
        wait([task.future for task in chats if task.future and not task.future.cancelled()])

    def _check_fits(self, row: RunRow, kind: str) -> None:
        run = self.store.run(row)
        if self._closed:
            raise Conflict("The server is stopping. Try again once it is back.")
        if len(self._tasks) >= self.limits.queue:
            raise Conflict(f"{len(self._tasks)} jobs are waiting already. Try again later.")
        if row.origin in SIDE_RUNS and not (row.origin == "audit" and kind in _AFTERWARDS):
            self._check_side_job(row, kind)
            return
        if kind not in _AFTERWARDS and row.origin == "import":
            raise Conflict("An imported run cannot be played again. Upload its export instead.")
        if kind not in (*TALKING, *_AFTERWARDS) and run.has("episodes.jsonl"):
            raise Conflict(f"`{kind}` would drop this run's conversations. Start a new run.")
        if kind == "simulate" and row.against_id:
            raise Conflict("A run against another export is played by the job `run`.")
        if kind in _NEEDS and not run.has(_NEEDS[kind][0]):
            raise Conflict(f"`{kind}` needs the job `{_NEEDS[kind][1]}` first.")

    def _check_side_job(self, row: RunRow, kind: str) -> None:
        if kind != row.origin:
            raise Conflict(f"This is no test of the bot, so it has no job `{kind}`.")
        if kind == "chat" and row.jobs:
            raise Conflict("A conversation that has ended cannot go on. Start a new one.")
        if kind == "chat" and sum(t.job.kind == kind for t in self._tasks.values()) >= _CHATS:
            raise Conflict(f"{_CHATS} chats are open on this server. End one, or try again later.")

    def _order(self, row: RunRow, kind: str, rerun_cut_off: bool) -> tuple[Order, Grant]:
        """The settings are checked again, since the operator may have withdrawn an offer."""
        store = self.store
        export, against, utterances = (
            store.get(Upload, id) if id else None
            for id in (row.export_id, row.against_id, row.utterances_id)
        )
        if export is None and kind not in ("audit", "explore"):
            export = next(iter(store.uploads(row.project_id, kind="export")), None)
        if kind in _AFTERWARDS:
            # These use no client and no model, and the folder remembers the rest.
            grant = Grant(flags={}, env=None)
        else:
            grant = self.offers.grant(row.settings, export.demo if export else None)
        flags = grant.flags | {"run.overlay": str(store.ensured_overlay(row.project))}
        if kind in TALKING:
            # Always given, or the folder would remember one user's consent for every later resume.
            flags["run.rerun_cut_off"] = rerun_cut_off or flags.get("run.rerun_cut_off", False)
        if utterances:
            flags["run.utterances"] = str(store.file(utterances))
        source, other = (str(store.file(u)) if u else None for u in (export, against))
        order = Order(
            kind=kind,
            folder=str(store.folder(row)),
            source=source,
            against=other,
            platform=row.project.platform,
            flags=flags,
        )
        if kind in SIDE_RUNS:
            store.folder(row).mkdir(parents=True, exist_ok=True)
        return inputs.with_inputs(store, row, order), grant

    def cancel(self, job: Job) -> None:
        """Stop a job once its open conversations have ended. A second call cuts them off."""
        with self.store.lock:
            if job.id not in self._tasks:
                raise Conflict("The job has ended already.")
            task = self._tasks[job.id]
            task.cut_off = task.stop is not None
            self._stop(task, task.stop or "cancelled")

    def close(self) -> None:
        """Interrupt every job, and wait until no process is left."""
        with self.store.lock:
            self._closed = True
            for task in reversed(list(self._tasks.values())):
                self._stop(task, "interrupted")
        self.updates.close()
        self._long.shutdown()
        self._short.shutdown()
        self._chats.shutdown()

    def _stop(self, task: _Task, state: str) -> None:
        task.stop = state
        if task.future and task.future.cancel():
            del self._tasks[task.job.id]
            self._finish(task.job, task.row, None, state=state)
            self.updates.wake()

    def _do(self, task: _Task) -> None:
        try:
            with self.store.scratch_folder() as scratch:
                outcome = self._attend(task, scratch)
        except Exception:
            log.exception("Job %s could not be run.", task.job.id)
            outcome = {"state": "failed", "error": "The server failed. Its log says why."}
        try:
            self._finish(task.job, task.row, task.reported_with, **outcome)
        except Exception:
            log.exception("The end of job %s could not be saved.", task.job.id)
        finally:
            with self.store.lock:
                del self._tasks[task.job.id]
            self.updates.wake()

    def _attend(self, task: _Task, scratch: Path) -> dict[str, Any]:
        self.store.change(task.job, state="running", started_at=now())
        folder = self.store.folder(task.row)
        reported, accepted = _reported(folder), acceptances.current(self.store, task.row.project)
        process = Process(task.order, task.grant.env, scratch)
        began, error = time.monotonic(), None
        stopped: float | None = None
        cut: float | None = None
        saved: dict[str, Any] = {}
        try:
            while not process.has_ended(_TICK):
                if not task.stop and time.monotonic() - began > self.limits.job_minutes * 60:
                    task.stop = "failed"
                    error = f"Stopped at the limit of {self.limits.job_minutes:g} minutes a job."
                if task.stop and stopped is None:
                    stopped = time.monotonic()
                    process.interrupt()
                elif task.stop and stopped and cut is None:
                    # Past the conversations, a second interrupt would only lose the report.
                    if process.news.get("step") != "simulate":
                        cut = time.monotonic()
                    elif task.cut_off or time.monotonic() - stopped > _PATIENCE[task.stop]:
                        cut = time.monotonic()
                        process.interrupt()
                if task.stop and cut and time.monotonic() - cut > _GRACE[task.stop]:
                    break
                if (progress := _progress(process)) != saved:
                    # The episodes are safe in their folder, whatever the database does.
                    with suppress(OperationalError):
                        self.store.change(task.job, **progress)
                        saved = progress
        finally:
            status = process.end()
        state = process.news.get("state") or task.stop
        if state is None:
            state = "interrupted" if status < 0 else "failed"
            error = f"The job's process ended with status {status}. The server's log may say why."
        if state == "done" and (scratch / "fixes.zip").exists():
            shutil.move(scratch / "fixes.zip", folder / "fixes.zip")
        elif _reported(folder) != reported:
            (folder / "fixes.zip").unlink(missing_ok=True)
            task.reported_with = acceptances.UNKNOWN if accepted is None else accepted
        error = None if state == "done" else process.news.get("error", error)
        return {**_progress(process), "state": state, "error": error and self.store.shown(error)}

    @stamina.retry(on=OperationalError, attempts=None, timeout=120)
    def _finish(self, job: Job, row: RunRow, reported_with: str | None, **outcome: Any) -> None:
        """Whoever sees the job end also sees its results."""
        reading = None
        try:
            reading = Reading(self.store.run(row))
        except BotsimError as error:
            outcome |= {"state": "failed", "error": self.store.shown(explain(error))}
        with self.store.begin() as db:
            if reading:
                if reported_with is None:
                    reported_with = db.scalar(select(Result.acceptances).filter_by(run_id=row.id))
                reading.save(db, row, reported_with)
            db.execute(update(Job).where(Job.id == job.id).values(finished_at=now(), **outcome))


def _reported(folder: Path) -> int | None:
    """Return when the summary was written, from which the fixes are made."""
    summary = folder / "summary.json"
    return summary.stat().st_mtime_ns if summary.exists() else None


def _progress(process: Process) -> dict[str, Any]:
    news = process.news
    return {key: news[key] for key in ("step", "done", "total") if key in news}
