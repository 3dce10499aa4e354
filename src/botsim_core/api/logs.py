"""The checks that bring real conversations, and those that judge only such."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from botsim_core.api.episode import Fault
from botsim_core.api.finding import Line
from botsim_core.api.recording import BrokenRow, Recording, Trouble


@runtime_checkable
class LogSource(Protocol):
    """Reads a team's logs, and knows what in them is personal. It serves only a run with logs."""

    @property
    def replays(self) -> int:
        """The most conversations that a run plays again."""
        ...

    def read_logs(self, paths: Sequence[Path]) -> Iterable[Recording | BrokenRow]:
        """Yield the conversations of these files and folders, one at a time."""
        ...

    def language_of(self, paths: Sequence[Path]) -> str:
        """Return the code of the language in which the logs begin, or "" if they do not tell."""
        ...

    def mask(self, recording: Recording) -> Callable[[str], str]:
        """Return a function that masks a conversation's personal data in any text about it."""
        ...

    def with_stand_ins(self, recording: Recording) -> Recording:
        """Return a conversation whose user gives made-up values in place of personal ones."""
        ...

    def troubles(
        self, recording: Recording, places: Sequence[str], misses: Collection[int]
    ) -> Iterable[Trouble]:
        """Yield the signs of trouble.

        As far as a design tells, `places` has by turn where the bot then waited, and `misses` the
        turns in which it did not understand the user.
        """
        ...


@runtime_checkable
class RecordingCheck(Protocol):
    """Reads each real conversation of an audit, with all that its log tells."""

    def check_recording(self, recording: Recording, transcript: Sequence[Line]) -> Iterable[Fault]:
        """Yield what the bot did wrong, each with the `line` of `transcript` that shows it."""
        ...
