"""Handing goals to workers, so that each goal gets one episode whoever dies."""

import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count, islice
from pathlib import Path

from attrs import define, evolve, field

from botsim_core.api.errors import BotsimError
from botsim_core.api.executor import Log, Simulator, Worker
from botsim_core.api.goal import Goal
from botsim_core.io.stopping import Stop
from botsim_core.io.threads import spawn
from botsim_core.simulate.outage import Outage, unplayed
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import WorkerShare
from botsim_core.workers.bundle import pack
from botsim_core.workers.messages import GIVE_BACK, WorkReply, WorkRequest
from botsim_core.workers.process import GRACE_SECONDS, WorkerProcess

# A worker reports several times a second. One that keeps silent this long is taken for dead.
FROZEN_SECONDS = 120.0
_CLOSING_SECONDS = GRACE_SECONDS + 3
_STARTS = 3
_MOST_AHEAD = 2000
# A goal that was lost this often is played alone, so that a next death is its own doing.
_SUSPECT = 2


@define(eq=False)
class WorkerSlot:
    """A place for one worker at a time, with its share of the client's limits."""

    share: WorkerShare
    worker: Worker | None = None
    ready: bool = False
    failed_starts: int = 0
    goals: dict[str, Goal] = field(factory=dict)
    asked_at: float = 0.0
    # What is left of its share of `llm.budget`.
    tokens: int = 0


def distribute(
    simulator: Simulator,
    goals: Iterable[Goal],
    log: Log,
    *,
    workers: int,
    hire: Callable[[], Worker] = WorkerProcess,
    files: Iterable[Path] | None = None,
) -> None:
    """Play goals on up to `workers` workers, as an `Executor` must. A dead one is replaced.

    `hire` gives a new worker, or raises `OSError`. Workers that have a disk of their own need
    `files`: they get these files and folders of the working folder, and the export.
    """
    assert isinstance(simulator, Runner), "only the simulator that an executor is given will do"
    order = WorkRequest(job=simulator.job) if files is None else pack(simulator, files)
    Dispatcher(simulator, iter(goals), log, order, hire).run(workers)


class Processes:
    """The executor of `--workers`."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        distribute(simulator, goals, log, workers=simulator.settings.run.workers)


def dismiss(workers: Iterable[Worker]) -> None:
    """A worker on a machine that has gone silent never confirms its end."""
    for closed in wait([spawn(worker.close) for worker in workers], _CLOSING_SECONDS).done:
        closed.result()


class Dispatcher:
    """Decides everything on the caller's thread. Other threads only wait for replies."""

    def __init__(
        self,
        simulator: Runner,
        goals: Iterator[Goal],
        log: Log,
        order: WorkRequest,
        hire: Callable[[], Worker],
    ) -> None:
        self.simulator = simulator
        self.local = simulator.traits.local
        self.goals = goals
        self.log = log
        self.order = order
        self.hire = hire
        self.outage = Outage(simulator.index)
        # Goals to hand out before new ones: the next in line, and those that a death gave back.
        self.waiting: deque[Goal] = deque(islice(goals, 1))
        self.suspects: deque[Goal] = deque()
        self.losses: Counter[str] = Counter()
        self.asked: dict[Future[bytes], WorkerSlot] = {}
        self.hires = count(1)
        self.last_failure = ""
        self.stop = Stop()

    def run(self, workers: int) -> None:
        concurrency = self.simulator.concurrency
        if self.local and self.simulator.traits.concurrency is None:
            concurrency = max(concurrency, workers)
        size = min(workers, concurrency)
        self.seats = [WorkerSlot(WorkerShare(number, size, concurrency)) for number in range(size)]
        meter = self.simulator.registry.meter
        for seat in self.seats:
            seat.tokens = (meter.budget - meter.total.spent) // size
        try:
            for seat in self.seats if self.waiting else ():
                self._fill(seat)
            with self.stop.listening():
                while self._has_goals() or any(seat.goals for seat in self.seats):
                    self._listen()
        finally:
            dismiss(seat.worker for seat in self.seats if seat.worker)
        if self.stop.asked:
            raise KeyboardInterrupt
        self.outage.give_up((*self.suspects, *self.waiting), self.log.record)
        self.outage.give_up(self.goals, self.log.record)

    def _has_goals(self) -> bool:
        return bool(self.waiting or self.suspects) and not (self.outage.reason or self.stop.asked)

    def _fill(self, seat: WorkerSlot) -> None:
        seat.worker, seat.ready = None, False
        if seat.failed_starts >= _STARTS or self.stop.asked:
            return
        try:
            seat.worker = self.hire()
        except OSError as error:
            self.last_failure = str(error)
            return
        job = self.order.job
        run_id = f"{job.run_id}-{next(self.hires)}"
        job = evolve(job, share=seat.share, run_id=run_id, budget=seat.tokens)
        self._ask(seat, pickle.dumps(evolve(self.order, job=job)))

    def _ask(self, seat: WorkerSlot, request: bytes) -> None:
        assert seat.worker is not None
        seat.asked_at = time.monotonic()
        self.asked[spawn(seat.worker.exchange, request)] = seat

    def _listen(self) -> None:
        if not self.asked:
            raise BotsimError(
                f"No worker could be started: {self.last_failure}. What was logged is kept: fix "
                "that, and resume the run.",
                cli="Use --resume.",
            )
        for future in wait(self.asked, 1, FIRST_COMPLETED).done:
            seat = self.asked.pop(future)
            try:
                reply = future.result()
            except OSError as error:
                self._lose(seat, str(error))
            else:
                self._hear(seat, pickle.loads(reply))
        patience = FROZEN_SECONDS + self.order.job.settings.run.timeout
        for future, seat in list(self.asked.items()):
            if seat.ready and not future.done() and time.monotonic() - seat.asked_at > patience:
                del self.asked[future]
                self._lose(seat, "it stopped answering")

    def _hear(self, seat: WorkerSlot, report: WorkReply) -> None:
        episodes = report.episodes
        for episode in episodes:
            del seat.goals[episode.id]
            if episode.tokens:
                seat.tokens -= episode.tokens.spent
                self.simulator.registry.meter.add(episode.tokens)
            self.log.record(episode)
            self.outage.add(episode)
        if (
            isinstance(report.error, BotsimError)
            and not seat.ready
            and self.order.files is not None
        ):
            raise type(report.error)(
                f"A worker, which has its own packages, files and variables, says: {report.error}"
            )
        if report.error is not None:
            raise report.error
        seat.ready, seat.failed_starts = True, 0
        if self.stop.asked:
            for name in report.given_back:
                del seat.goals[name]
            # A live bot's goals are logged as begun, and a worker holds none that it cannot begin.
            self._ask(seat, GIVE_BACK if self.local else pickle.dumps([]))
            return
        # A live bot's goals are handed out only as they begin, so all that a worker holds are
        # in flight. Others are sent ahead, by what the worker gets through between two reports.
        ahead = min(3 * len(episodes), _MOST_AHEAD) if self.local else 0
        new = self._next(seat, seat.share.concurrency + ahead - len(seat.goals))
        for goal in new:
            self.log.begin(goal)
            seat.goals[goal.id] = goal
        self._ask(seat, pickle.dumps(new))

    def _next(self, seat: WorkerSlot, room: int) -> list[Goal]:
        if self.outage.reason or self._is_on_trial(seat):
            return []
        if self.suspects:
            return [] if seat.goals else [self.suspects.popleft()]
        self.waiting.extend(islice(self.goals, max(room + 1 - len(self.waiting), 0)))
        return [self.waiting.popleft() for _ in range(min(room, len(self.waiting)))]

    def _is_on_trial(self, seat: WorkerSlot) -> bool:
        return len(seat.goals) == 1 and self.losses[next(iter(seat.goals))] >= _SUSPECT

    def _lose(self, seat: WorkerSlot, why: str) -> None:
        assert seat.worker is not None
        # Its share of the limits is free only once it is gone.
        dismiss([seat.worker])
        self.last_failure = why
        seat.failed_starts += not seat.ready
        if self.local and not self._is_on_trial(seat):
            for goal in seat.goals.values():
                self.losses[goal.id] += 1
                (self.suspects if self.losses[goal.id] >= _SUSPECT else self.waiting).append(goal)
        elif lost := [unplayed(goal, "worker_died", why) for goal in seat.goals.values()]:
            for episode in lost:
                self.log.record(episode)
            self.outage.add(lost[0])
        seat.goals.clear()
        self._fill(seat)
