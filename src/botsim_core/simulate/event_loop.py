"""The event loop on which conversations run."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from botsim_core.io.threads import run_aside

T = TypeVar("T")


def run_loop(
    work: Callable[[], Awaitable[T]], listening: Callable[[], AbstractContextManager[Any]]
) -> T:
    """Run `work` on a new event loop. Within `listening`, Ctrl-C only asks it to stop."""

    async def main() -> T:
        asyncio.get_running_loop().set_exception_handler(_unless_interrupted)
        # Within the loop, so that a second Ctrl-C reaches the handler that cancels this task.
        with listening():
            return await work()

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's own loop is running, and one thread holds only one.
        with listening():
            return run_aside(main())
    return asyncio.run(main())


async def at_once(count: int, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `work` so many times at once. The first to fail stops the others."""
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(count):
                group.create_task(work())
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None


def _unless_interrupted(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if not isinstance(context.get("exception"), KeyboardInterrupt):
        loop.default_exception_handler(context)
