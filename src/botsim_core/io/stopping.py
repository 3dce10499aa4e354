"""Ctrl-C and SIGTERM while conversations are open."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Nobody is there to send SIGTERM twice, and a kill follows it, often after ten seconds.
TERMINATION_SECONDS = 5.0


def interrupt(*_: object) -> None:
    """A handler that makes SIGTERM act as Ctrl-C does."""
    # A shell starts a background job deaf to Ctrl-C.
    if not callable(signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.raise_signal(signal.SIGINT)


class Stop:
    """Holds back the first Ctrl-C, so that open conversations can finish. It is a signal handler.

    Once `asked`, no conversation may begin, and the caller raises `KeyboardInterrupt` at the end.
    """

    def __init__(self) -> None:
        self.asked = False
        self._replaced: dict[int, Any] = {}
        main = threading.main_thread().ident
        self._timer = threading.Timer(
            TERMINATION_SECONDS, lambda: signal.pthread_kill(main or 0, signal.SIGTERM)
        )
        self._timer.daemon = True

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Only the main thread hears signals. A program's own SIGTERM handler is left alone."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        try:
            if callable(signal.getsignal(signal.SIGINT)):
                self._replaced[signal.SIGINT] = signal.signal(signal.SIGINT, self)
            if signal.getsignal(signal.SIGTERM) is interrupt:
                self._replaced[signal.SIGTERM] = signal.signal(signal.SIGTERM, self)
            yield
        finally:
            self._timer.cancel()
            for number, handler in self._replaced.items():
                signal.signal(number, handler)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self.asked:
            self._replaced[number](number, frame)
            return
        self.asked = True
        note = "Stopping once the open conversations have ended. %s"
        if number == signal.SIGTERM:
            self._timer.start()
            limit = f"They are cut off in {TERMINATION_SECONDS:g} s."
        else:
            limit = "Another Ctrl-C cuts them off."
        logging.getLogger(__name__).warning(note, limit)
