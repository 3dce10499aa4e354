"""The `dask` executor."""

import asyncio
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import distributed

from botsim_core import BotsimError, Goal, Log, Simulator, distribute
from botsim_dask.cluster import Cluster

# Much of distributed has no annotations.
_dask: Any = distributed
_CLOSING_SECONDS = 2


class DaskExecutor:
    def __init__(self, address: str, files: Sequence[str], wait: float) -> None:
        self.address = address
        self.files = files
        self.wait = wait

    def run(self, simulator: Simulator, goals: Iterable[Goal], log: Log) -> None:
        asked = simulator.settings.run.workers
        with ExitStack() as stack:
            where = self.address or stack.enter_context(_local_cluster(asked))
            cluster = Cluster(stack.enter_context(self._connect(where)), self.wait)
            try:
                threads = sum(cluster.threads().values())
            except ConnectionError as error:
                raise BotsimError(f"executor.address: {error}.") from None
            files = [*map(Path, self.files), *_bot_modules(simulator)] if self.address else None
            workers = asked if asked > 1 else threads
            distribute(simulator, goals, log, workers=workers, hire=cluster.hire, files=files)

    @contextmanager
    def _connect(self, where: Any) -> Iterator[Any]:
        try:
            client = _dask.Client(where, timeout=self.wait, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise BotsimError(
                f"executor.address: no Dask scheduler answers at {self.address} "
                f"({type(error).__name__}). An address looks like tcp://host:8786."
            ) from None
        client.loop.asyncio_loop.set_exception_handler(_unless_abandoned)
        try:
            yield client
        finally:
            with suppress(TimeoutError):
                client.close(timeout=_CLOSING_SECONDS)


def _unless_abandoned(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A wait for a lost worker's result outlives its time-out, and Dask then prints its end."""
    if not isinstance(context.get("exception"), _dask.client.AllExit):
        loop.default_exception_handler(context)


def _local_cluster(workers: int) -> Any:
    """Its Dask workers only relay, so they are threads here. It listens on loopback alone."""
    return _dask.LocalCluster(
        n_workers=workers if workers > 1 else os.cpu_count() or 1,
        threads_per_worker=1,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=None,
        silence_logs=logging.ERROR,
    )


def _bot_modules(simulator: Simulator) -> Iterator[Path]:
    """Yield the `python` client's module or package, if it lies in the working folder."""
    client = simulator.settings.client
    if client.name == "python":
        top = client.options["target"].partition(":")[0].partition(".")[0]
        yield from (path for path in (Path(f"{top}.py"), Path(top)) if path.exists())
