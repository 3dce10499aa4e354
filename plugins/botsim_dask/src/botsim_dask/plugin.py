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
    address: str = ""
    """The scheduler's address. Without it, a cluster of `run.workers` is started on this machine,
    on loopback."""
    files: tuple[str, ...] = ()
    """The files and folders of the working folder that the workers need, such as a bot's modules.
    """
    wait: float = field(default=30.0, validator=gt(0))
    """The seconds to wait for the scheduler, and for a worker whenever there is none."""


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
