"""The hook, and the executor's settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import field, frozen
from attrs.validators import gt

from botsim_core import Component, Context, hookimpl

if TYPE_CHECKING:
    from botsim_core import Executor


@frozen(kw_only=True)
class Options:
    # A scheduler's address. Without one, a local cluster of `run.workers` is started.
    address: str = ""
    # Files and folders of the working folder that the workers need, such as a bot's modules.
    files: tuple[str, ...] = ()
    # Seconds to wait for the scheduler, and for a worker whenever there is none.
    wait: float = field(default=30.0, validator=gt(0))


def _executor(options: Options, context: Context) -> Executor:
    from botsim_dask.executor import DaskExecutor

    return DaskExecutor(options.address, options.files, options.wait)


@hookimpl
def botsim_executors() -> Iterator[Component[Executor]]:
    yield Component(
        name="dask",
        summary="Shares the conversations among the workers of a Dask cluster.",
        options=Options,
        factory=_executor,
    )
