"""Having a function called on a spare core, while this process does something else."""

import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from botsim_core.io.threads import spawn
from botsim_core.workers.process import WorkerProcess

T = TypeVar("T")


@contextmanager
def spare_call(function: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start a function that has no side effect, and give one that waits for its result.

    If the other process fails in any way, the function is called here, and raises what it will.
    """
    try:
        request, worker = pickle.dumps(function), WorkerProcess(__name__)
    except OSError:
        yield function
        return
    reply = spawn(worker.exchange, request)
    try:
        yield lambda: function() if reply.exception() else pickle.loads(reply.result())
    finally:
        worker.close()


def main() -> NoReturn:
    """Answer one request. The end of the input is the order to stop, done or not."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr

    def answer(request: bytes) -> None:
        try:
            pickle.dump(pickle.dumps(pickle.loads(request)()), replies)
            replies.flush()
        finally:
            os._exit(0)

    try:
        spawn(answer, pickle.load(requests))
        requests.read()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
