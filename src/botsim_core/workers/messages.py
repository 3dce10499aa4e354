"""What a run and its workers tell each other. Each request gets exactly one `Report`."""

from collections.abc import Mapping

from attrs import field, frozen

from botsim_core.simulate.episode import Episode
from botsim_core.simulate.simulator import Job


@frozen(kw_only=True)
class Order:
    """The first request. Each later one is a list of goals."""

    job: Job = field(repr=False)
    # For a worker with a disk of its own: all that its working folder holds, by relative path.
    files: Mapping[str, bytes] | None = field(default=None, repr=False)


@frozen(kw_only=True)
class Report:
    """The episodes that ended since the last report, and what stopped the worker, if anything."""

    episodes: tuple[Episode, ...] = ()
    error: Exception | None = None
