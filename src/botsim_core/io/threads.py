"""Waiting for a call that may never return."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def spawn(function: Callable[..., T], *args: object) -> Future[T]:
    """As a pool's `submit`. A pool would fill up with hung calls, and hold up the exit."""
    future: Future[T] = Future()

    def call() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*args))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


async def in_thread(function: Callable[..., T], *args: object) -> T:
    """As `asyncio.to_thread`, with `spawn`."""
    return await asyncio.wrap_future(spawn(function, *args))


def run_aside(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, on a new thread. Ctrl-C, which only this thread hears, cancels `work`."""
    stop: Future[None] = Future()

    async def main() -> T:
        task = asyncio.ensure_future(work)
        asyncio.wrap_future(stop).add_done_callback(lambda _: task.cancel())
        return await task

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(asyncio.run, main()).result()
        finally:
            stop.cancel()
