"""Breaking off a plain function. It holds up the event loop, so only a signal can."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from botsim_core.io.stopping import Stop

T = TypeVar("T")

# A function that catches the break, and carries on, is broken off again this much later.
_AGAIN_SECONDS = 1.0


class _BreakOff(BaseException):
    """Is no `Exception`, so that the function's own handlers do not swallow it."""


class SignalTimeout:
    """Ends a call that is overdue or cut off. Off the main thread, and on Windows, it cannot."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._calling = False
        self._interrupted = False
        self._rang = False
        # The handlers that ours replace. They stay between calls, as swapping them is slow.
        self._replaced: dict[int, Any] | None = None

    async def call(self, function: Callable[..., T], *args: object) -> T:
        if self._replaced is None:
            self._install()
        if not self._replaced:
            return function(*args)
        if not self._interrupted:
            try:
                try:
                    self._calling, self._rang = True, False
                    signal.setitimer(signal.ITIMER_REAL, self.seconds)
                    result = function(*args)
                finally:
                    self._calling = False
                    signal.setitimer(signal.ITIMER_REAL, 0)
                # A bare `except:` may have made an apology of it, which is no reply to the message.
                if not self._rang:
                    return result
            except (_BreakOff, Exception):
                if not self._rang:
                    raise
        if self._interrupted:
            # The run is about to cancel this conversation.
            await asyncio.Future()
        raise TimeoutError

    def _install(self) -> None:
        self._replaced = {}
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            self._replaced[signal.SIGALRM] = signal.signal(signal.SIGALRM, self._ring)
            if callable(signal.getsignal(signal.SIGINT)):
                self._replaced[signal.SIGINT] = signal.signal(signal.SIGINT, self._ring)

    def _ring(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and self._replaced:
            handler = self._replaced[number]
            may_finish = isinstance(handler, Stop) and not handler.asked
            handler(number, frame)
            if may_finish:
                return
            self._interrupted = True
        if self._calling:
            self._rang = True
            signal.setitimer(signal.ITIMER_REAL, _AGAIN_SECONDS)
            raise _BreakOff

    def remove(self) -> None:
        """Give the signals back to their earlier handlers."""
        for number, handler in (self._replaced or {}).items():
            signal.signal(number, handler or signal.SIG_DFL)
        self._replaced, self._interrupted = None, False
