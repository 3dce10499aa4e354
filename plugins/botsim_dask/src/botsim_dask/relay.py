"""What runs on a Dask worker: it keeps BotSIM's own worker processes, and carries their bytes.

A process of its own gives each run fresh modules, and keeps a bot that hangs or crashes from
taking the Dask worker with it.
"""

from threading import Timer

from attrs import field, frozen

from botsim_core import WorkerProcess

# A process that is not asked for this long has lost its run, and is ended.
LEASE_SECONDS = 60.0

_processes: dict[str, WorkerProcess] = {}
_leases: dict[str, Timer] = {}


@frozen
class Parcel:
    """Dask logs a task's arguments, and these may hold a setting that is secret."""

    content: bytes = field(repr=False)


def exchange(key: str, request: Parcel, first: bool) -> Parcel | str:
    """Return the process's reply, or why it is lost. Run again elsewhere, this sends nothing."""
    if lease := _leases.pop(key, None):
        lease.cancel()
    try:
        if first:
            _processes[key] = WorkerProcess()
        if (process := _processes.get(key)) is None:
            return "its Dask worker was restarted, or had given up on this run"
        reply = process.exchange(request.content)
    except OSError as error:
        close(key)
        return str(error)
    _leases[key] = lease = Timer(LEASE_SECONDS, close, [key])
    lease.daemon = True
    lease.start()
    return Parcel(reply)


def close(key: str) -> None:
    if lease := _leases.pop(key, None):
        lease.cancel()
    if process := _processes.pop(key, None):
        process.close()
