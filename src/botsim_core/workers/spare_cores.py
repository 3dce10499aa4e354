"""The default executor: it plays in this process, and has workers on the other cores help out."""

import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain, islice

from attrs import evolve

from botsim_core.api.executor import Log, Simulator
from botsim_core.api.goal import Goal
from botsim_core.io.threads import spawn
from botsim_core.simulate.job import Job
from botsim_core.simulate.runner import Runner
from botsim_core.workers.dispatch import dismiss
from botsim_core.workers.messages import WorkReply, WorkRequest
from botsim_core.workers.process import WorkerProcess, cores

# A worker takes about as long to start as this many goals take to play.
GOALS_PER_WORKER = 2000
# Writing the log for more would keep this process busy, and a container may see cores that it
# cannot use.
_MOST_WORKERS = 7
_LEAST_AHEAD = 100


class SpareCores:
    """It never waits for a worker. What one has not finished by the end is played here."""

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        if not isinstance(simulator, Runner) or not _may_share(simulator):
            simulator.run(goals, log)
            return
        goals = iter(goals)
        first = deque(islice(goals, GOALS_PER_WORKER * min(cores() - 1, _MOST_WORKERS)))
        helpers: list[_Helper] = []
        try:
            with suppress(OSError):
                for number in range(len(first) // GOALS_PER_WORKER):
                    helpers.append(_Helper(simulator.job, number))
            simulator.run(_own(chain(first, goals), helpers, log), log)
        finally:
            dismiss(helper.worker for helper in helpers)


def _may_share(simulator: Runner) -> bool:
    """Copies of a team's own bot could get in each other's way, and of a model fill the memory."""
    traits, settings = simulator.traits, simulator.settings
    is_limited = traits.concurrency is not None or traits.rate is not None
    has_models = any(choice.name for choice in (settings.user, settings.nlu, settings.nlg))
    return traits.local and traits.emulated and not is_limited and not has_models


class _Helper:
    """A worker and the goals that it holds. One that fails is asked no more."""

    def __init__(self, job: Job, number: int) -> None:
        self.worker = WorkerProcess()
        self.goals: dict[str, Goal] = {}
        self._reply: Future[bytes] | None = None
        self._ask(WorkRequest(job=evolve(job, run_id=f"{job.run_id}-{number}w")))

    def _ask(self, request: object) -> None:
        self._reply = spawn(self.worker.exchange, pickle.dumps(request))

    def serve(self, goals: Iterator[Goal], log: Log) -> None:
        """If it has reported, log its episodes and give it further goals."""
        if (reply := self._reply) is None or not reply.done():
            return
        self._reply = None
        report: WorkReply | None = None if reply.exception() else pickle.loads(reply.result())
        if report is None or report.error is not None:
            return
        for episode in report.episodes:
            if goal := self.goals.pop(episode.id, None):
                log.begin(goal)
                log.record(episode)
        ahead = max(3 * len(report.episodes), _LEAST_AHEAD)
        new = list(islice(goals, max(ahead - len(self.goals), 0)))
        self.goals.update((goal.id, goal) for goal in new)
        self._ask(new)


def _own(goals: Iterator[Goal], helpers: list[_Helper], log: Log) -> Iterator[Goal]:
    """Yield the goals for this process, and between two of them see to the workers."""
    while True:
        for helper in helpers:
            helper.serve(goals, log)
        if goal := next(goals, None):
            yield goal
        elif held := max((helper.goals for helper in helpers), key=len, default=None):
            yield held.popitem()[1]
        else:
            return
