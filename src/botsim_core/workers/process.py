"""A worker, seen from the run that it works for."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress

# A worker that is told to stop takes at most this long over closing its client.
GRACE_SECONDS = 3.0


class WorkerProcess:
    """A process on this machine that runs the module `service`.

    It ends when its parent does, even by a kill. It is a new interpreter: a fork is not safe beside
    threads, gRPC or torch.
    """

    def __init__(self, service: str = "botsim_core.workers.service") -> None:
        # The workers are the parallelism, so their numeric libraries need none of their own.
        environment = {"OMP_NUM_THREADS": "1", **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(path or os.curdir for path in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", service],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Ctrl-C then reaches only the run, which stops its workers in order.
            start_new_session=True,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def exchange(self, request: bytes) -> bytes:
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            return bytes(pickle.load(self._replies))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            raise ConnectionError(f"it ended with status {self._process.returncode}") from None

    def close(self) -> None:
        # Closing the buffer would wait for a write that is stuck on a frozen process.
        with suppress(OSError):
            self._requests.raw.close()  # type: ignore[attr-defined]
        try:
            self._process.wait(GRACE_SECONDS + 1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        if not self._replies.closed:
            end_group(self._process.pid)
        self._replies.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def end_group(leader: int) -> None:
    """End the processes that a worker's bot or client has started, such as a pool or a browser."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGTERM)
