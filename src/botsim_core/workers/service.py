"""A worker's own program. Requests come on stdin, and its end is the order to stop."""

import asyncio
import gc
import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, NoReturn

from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.goal import Goal
from botsim_core.plugins.registry import Registry
from botsim_core.simulate.event_loop import at_once
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Transport
from botsim_core.workers.messages import GIVE_BACK, WorkReply, WorkRequest
from botsim_core.workers.process import GRACE_SECONDS, end_group

# The longest that a request waits for episodes to end.
_REPORT_SECONDS = 0.2


class Service:
    """Plays goals on the main thread, where a signal can time a bot out. Another thread talks."""

    def __init__(self, requests: BufferedReader, replies: BinaryIO) -> None:
        self.requests = requests
        self.replies = replies
        self.scratch: str | None = None
        self.goals: asyncio.Queue[Goal] = asyncio.Queue()
        self.ended: deque[Episode] = deque()
        self.given_back: deque[str] = deque()
        self.error: Exception | None = None
        # A report is due: the worker is ready, has failed, or is running out of goals.
        self.due = threading.Event()
        self.take: Callable[[bytes], object] = lambda request: None
        self.cancel: Callable[[], object] = self.exit

    def run(self) -> NoReturn:
        try:
            order: WorkRequest = pickle.loads(pickle.load(self.requests))
        except EOFError:
            self.exit()
        talker = threading.Thread(target=self._talk, daemon=True)
        talker.start()
        try:
            self._unpack(order)
            threading.Thread(target=self._watch_start, daemon=True).start()
            job = order.job
            registry = Registry.discover(job.settings.plugins.disabled)
            registry.meter.budget = job.budget
            simulator = Runner(job, registry)
            simulator.within_loop(lambda transport: self._play(simulator, transport))
        except asyncio.CancelledError:
            pass
        except Exception as error:
            self.error, self.cancel = _portable(error), self.exit
            self.due.set()
            talker.join()
        self.exit()

    def _unpack(self, order: WorkRequest) -> None:
        if order.files is not None:
            self.scratch = tempfile.mkdtemp(prefix="botsim-worker-")
            os.chdir(self.scratch)
            for name, content in order.files.items():
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)

    async def _play(self, simulator: Runner, transport: Transport) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        async def work() -> None:
            while True:
                self.ended.append(await simulator.play(await self.goals.get(), transport))
                if len(self.ended) >= self.goals.qsize():
                    self.due.set()
                await asyncio.sleep(0)

        def take(request: bytes) -> None:
            if request == GIVE_BACK:
                while not self.goals.empty():
                    self.given_back.append(self.goals.get_nowait().id)
            else:
                for goal in pickle.loads(request):
                    self.goals.put_nowait(goal)

        self.take = lambda request: loop.call_soon_threadsafe(take, request)
        self.cancel = lambda: loop.call_soon_threadsafe(task.cancel)
        self.due.set()
        await at_once(simulator.concurrency, work)

    def _watch_start(self) -> None:
        """No request is read until the worker is ready, which may take long, or never happen."""
        if not self.requests.peek(1):
            self._stop()

    def _talk(self) -> NoReturn:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            self.due.wait()
            while True:
                self.due.clear()
                error = self.error
                episodes = tuple(self.ended.popleft() for _ in range(len(self.ended)))
                back = tuple(self.given_back.popleft() for _ in range(len(self.given_back)))
                report = WorkReply(episodes=episodes, error=error, given_back=back)
                pickle.dump(pickle.dumps(report), self.replies)
                self.replies.flush()
                request = pickle.load(self.requests)
                # The loop of a worker that has failed is closed.
                with suppress(RuntimeError):
                    self.take(request)
                self.due.wait(_REPORT_SECONDS)
        self._stop()

    def _stop(self) -> NoReturn:
        with suppress(RuntimeError):
            self.cancel()
        time.sleep(GRACE_SECONDS)
        self.exit()

    def exit(self) -> NoReturn:
        """Wait for no thread, since a bot's own may hang."""
        if self.scratch is not None:
            os.chdir(tempfile.gettempdir())
            shutil.rmtree(self.scratch, ignore_errors=True)
        with suppress(OSError):
            sys.stdout.flush()
        end_group(os.getpid())
        os._exit(0)


def _portable(error: Exception) -> Exception:
    """Return an error that the run can rebuild, whatever the worker has imported."""
    if isinstance(error, BotsimError):
        return (PluginError if isinstance(error, PluginError) else BotsimError)(str(error))
    return RuntimeError("A worker failed:\n" + "".join(traceback.format_exception(error)))


def main() -> NoReturn:
    gc.set_threshold(50_000)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a bot reads or prints must not get into the conversation with the run.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        # A bot's forked child would hold the pipe open, and so hide this process's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno(), inheritable=False))
    Service(requests, replies).run()


if __name__ == "__main__":
    main()
