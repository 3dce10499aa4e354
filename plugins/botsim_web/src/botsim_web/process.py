"""Starting a job's process, hearing from it, and stopping it."""

import json
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired
from threading import Thread
from typing import Any

from attrs import asdict

from botsim_web.worker import Order

_ALWAYS = ("PATH", "HOME", "LANG", "LC_*", "TZ", "PYTHONPATH", "PYTHONHOME", "*LD_LIBRARY_PATH")
# What it takes to fetch a model, to use a GPU, and to reach a bot from behind a proxy.
_WITH_OFFERS = (
    *("HF_*", "XDG_CACHE_HOME", "CUDA_*", "NVIDIA_*", "OMP_NUM_THREADS"),
    *("SSL_CERT_*", "*_CA_BUNDLE", "HTTP*_PROXY", "NO_PROXY", "http*_proxy", "no_proxy"),
)


def environment(granted: Iterable[str] | None, scratch: Path) -> dict[str, str]:
    """Return the few variables that a job gets. The server's other ones may be secrets."""
    names = (*_ALWAYS, *(() if granted is None else (*_WITH_OFFERS, *granted)))
    kept = {k: v for k, v in os.environ.items() if any(fnmatchcase(k, name) for name in names)}
    return kept | {"TMPDIR": str(scratch), "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


class Process:
    """Runs in an empty folder, so that no file of the server or of an upload is imported or read.

    In a session of its own, it and its children can be ended as one, and Ctrl-C does not reach it.
    """

    def __init__(self, order: Order, granted: Iterable[str] | None, scratch: Path) -> None:
        # All that it has reported, the later over the earlier.
        self.news: dict[str, Any] = {}
        self._process = Popen(
            [sys.executable, "-P", "-m", "botsim_web.worker"],
            stdin=PIPE,
            stdout=PIPE,
            cwd=scratch,
            env=environment(granted, scratch),
            start_new_session=True,
        )
        self._listener = Thread(target=self._listen, daemon=True)
        self._listener.start()
        self._send(json.dumps(asdict(order), default=str) + "\n")

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):
                    self.news = self.news | json.loads(line)

    def _send(self, text: str) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write(text.encode())
            self._process.stdin.flush()

    def interrupt(self) -> None:
        """Act as Ctrl-C does: the first lets open conversations finish, and a second does not."""
        self._send("\n")

    def has_ended(self, seconds: float) -> bool:
        with suppress(TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def end(self) -> int:
        """Kill what is left of it, and return its exit status."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        status = self._process.wait()
        self._listener.join(timeout=10)
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        return status
