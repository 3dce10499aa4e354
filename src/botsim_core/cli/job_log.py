"""Keeping what a bot said from being a command to the CI server that reads our output."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO, cast

# GitHub, GitLab and most others set the first. Azure Pipelines and TeamCity set only their own.
_SERVERS = ("CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION")
# A server may overlook white space, and characters that have no width.
_UNSEEN = r"[^\w!-~\n\r]*"
# Each match ends with the character that would complete the start of a command.
_COMMAND = re.compile(
    rf"(?:^|(?<=[\n\r])){_UNSEEN}:{_UNSEEN}:"
    rf"|#{_UNSEEN}#{_UNSEEN}(?:(?:vso|teamcity){_UNSEEN})?\[",
    re.IGNORECASE,
)


class JobLog:
    """A text stream that spells that character out. The spelling is JSON's, so JSON stays equal."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        # What has been written of the present line, as one write may end in mid-command.
        self._line = ""

    def write(self, text: str) -> int:
        done = len(self._line)
        whole = _COMMAND.sub(lambda m: f"{m[0][:-1]}\\u{ord(m[0][-1]):04x}", self._line + text)
        self.stream.write(whole[done:])
        self._line = whole.rpartition("\n")[2]
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def guarded_output() -> Iterator[None]:
    """In a CI job, guard all that this process prints: a plugin's words and a traceback too."""
    if not any(map(os.environ.get, _SERVERS)):
        yield
        return
    streams = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = (cast(TextIO, JobLog(stream)) for stream in streams)
    # After any other error the guard stays, since Python has yet to print the traceback.
    try:
        yield
    except SystemExit:
        sys.stdout, sys.stderr = streams
        raise
    sys.stdout, sys.stderr = streams


def print_commands(lines: Iterable[str]) -> None:
    """Print commands of our own, whose texts are escaped."""
    stream = sys.stdout.stream if isinstance(sys.stdout, JobLog) else sys.stdout
    stream.writelines(f"{line}\n" for line in lines)
    stream.flush()
