"""What a reporter does."""

from typing import Protocol

from botsim_core.api.summary import Summary
from botsim_core.runs.folder import Run


class Reporter(Protocol):
    """Writes a file about a run."""

    def report(self, run: Run, summary: Summary) -> None:
        """Write into the run folder, with `run.write`."""
        ...
