"""A time limit that charges a bot only for the time in which we could have heard from it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

# Also the fewest passes of the event loop that a request gets. One over TLS needs about ten.
_STEPS = 32


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    """Raise `TimeoutError` as `asyncio.timeout` does, but leave out the event loop's stalls.

    While a model trains or the machine is busy, no request is written and no reply is read. So the
    time passes in short steps, and a stall of any length uses up only one.
    """
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle
    async with asyncio.timeout(None) as limit:

        def step(left: int) -> None:
            nonlocal timer
            if left:
                timer = loop.call_later(seconds / _STEPS, step, left - 1)
            else:
                limit.reschedule(loop.time())

        timer = loop.call_later(seconds / _STEPS, step, _STEPS - 1)
        try:
            yield
        finally:
            timer.cancel()
