"""BotSIM's workers on a Dask cluster, each pinned to one Dask worker.

Dask would run a lost task again, and so send a live bot the same messages twice. A pinned task
only waits, which leaves it to the core to say what becomes of the goals.
"""

import asyncio
import time
import uuid
from collections import Counter
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from botsim_core import BotsimError
from botsim_dask import relay

_LOOK_SECONDS = 0.5
_PACKAGES = ("botsim-core", "botsim-dask")


class Cluster:
    """`client` is a `distributed.Client`."""

    def __init__(self, client: Any, wait: float) -> None:
        self.client = client
        self.wait = wait
        self.hired: Counter[str] = Counter()
        self._checked: set[str] = set()

    def threads(self) -> dict[str, int]:
        """Return each Dask worker's number of threads, once there is one."""
        end = time.monotonic() + self.wait
        while not (threads := self.present()):
            if time.monotonic() > end:
                raise ConnectionError(f"no Dask worker came within {self.wait:g} s")
            time.sleep(_LOOK_SECONDS)
        return threads

    def present(self) -> dict[str, int]:
        """Dask itself would wait for ever on a scheduler that has gone silent."""
        try:
            return dict(self.client.nthreads(callback_timeout=self.wait))
        except Exception as error:
            raise ConnectionError(f"the Dask scheduler is gone ({type(error).__name__})") from None

    def hire(self) -> "PinnedWorker":
        threads = self.threads()
        address = min(threads, key=lambda name: self.hired[name] / threads[name])
        if address not in self._checked:
            self._check(address)
        self.hired[address] += 1
        return PinnedWorker(self, address)

    def _check(self, address: str) -> None:
        # Being local, this function travels whole, to a worker that may lack this package too.
        def versions(names: tuple[str, ...]) -> list[str]:
            try:
                return [version(name) for name in names]
            except PackageNotFoundError:
                return []

        own = versions(_PACKAGES)
        if self.client.run(versions, _PACKAGES, workers=[address])[address] != own:
            wanted = " and ".join(map("==".join, zip(_PACKAGES, own, strict=True)))
            raise BotsimError(f"The Dask worker {address} needs {wanted}, as the run has.")
        self._checked.add(address)


class PinnedWorker:
    def __init__(self, cluster: Cluster, address: str) -> None:
        self.cluster = cluster
        self.address = address
        self.key = uuid.uuid4().hex
        self.started = self.closed = False

    def exchange(self, request: bytes) -> bytes:
        first, self.started = not self.started, True
        try:
            reply = self._await(relay.Parcel(request), first)
        except (Exception, CancelledError, asyncio.CancelledError) as error:
            reply = f"the Dask cluster lost it ({type(error).__name__})"
        if isinstance(reply, str):
            raise ConnectionError(reply)
        return reply.content

    def _await(self, request: relay.Parcel, first: bool) -> relay.Parcel | str:
        client = self.cluster.client
        name = f"botsim-{uuid.uuid4().hex}"
        task = client.submit(
            relay.exchange, self.key, request, first, key=name, workers=[self.address]
        )
        while True:
            try:
                reply: relay.Parcel | str = task.result(_LOOK_SECONDS)
                return reply
            except TimeoutError:
                if self.closed or self.address not in self.cluster.present():
                    return f"its Dask worker {self.address} left the cluster"

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self.cluster.hired[self.address] -= 1
        # Not as a task, which would queue behind an exchange. If this fails, the lease ends it.
        with suppress(Exception, CancelledError, asyncio.CancelledError):
            if self.address in self.cluster.present():
                self.cluster.client.run(_close, self.key, workers=[self.address])


async def _close(key: str) -> None:
    await asyncio.to_thread(relay.close, key)
