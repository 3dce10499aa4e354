"""The episode log, which outlasts a kill at any moment."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from botsim_core.api.episode import Episode
from botsim_core.api.goal import Goal
from botsim_core.io.records import json_line
from botsim_core.runs.folder import Run, unwritable
from botsim_core.simulate.outage import Downtime, as_lost, unplayed


class Journal(ExitStack):
    """Appends episodes. With a live bot it also notes each goal before its first message.

    It leaves the folder alone until there is something to log, and then calls `start` first.
    `rerun` starts again a live bot's conversations that were cut off.
    """

    def __init__(
        self, run: Run, start: Callable[[], None], *, resume: bool, live: bool, rerun: bool
    ) -> None:
        super().__init__()
        self.run = run
        self._start = start
        self._live = live
        self._may_rerun = rerun or not live
        # A client may yet refuse its settings as it connects, so only an episode ousts a result.
        self._replaces = not resume and run.has("episodes.jsonl")
        self._begun: list[str] = []
        self._done: set[str] = set()
        self._again: set[str] = set()
        self._cut_off: set[str] = set()
        self._episodes: BinaryIO | None = None
        self._started: BinaryIO | None = None
        self._downtime = Downtime()
        self.count = 0
        self.any_failed = False
        if resume:
            self._take_stock()

    def _take_stock(self) -> None:
        for episode in self.run.episodes():
            if self._stands(episode):
                self._done.add(episode.id)
                self._tally(episode)
            else:
                self._again.add(episode.id)
        if not self._may_rerun:
            self._cut_off = set(self._started_ids()) - self._done - self._again

    def _started_ids(self) -> Iterator[str]:
        if self.run.has("started.txt"):
            with (self.run.folder / "started.txt").open(encoding="utf-8", errors="replace") as file:
                yield from (line[:-1] for line in file if line.endswith("\n"))

    def _stands(self, episode: Episode) -> bool:
        if episode.model_failure and episode.outcome != "failed":
            return bool(episode.turns) and not self._may_rerun
        if episode.outcome != "error":
            return True
        if episode.undelivered or episode.loss == "not_tried":
            return False
        return not (episode.loss and self._may_rerun)

    def open(self) -> BinaryIO:
        """Make the folder ready for episodes, unless it is."""
        if self._episodes is None:
            self._start()
            self._tidy()
            self._episodes = self._open("episodes.jsonl")
            self._started = self._open("started.txt") if self._live else None
        if self._started is not None and self._begun:
            _append(self._started, "".join(f"{name}\n" for name in self._begun))
            self._begun.clear()
        return self._episodes

    def _tidy(self) -> None:
        """The log is written anew only if it must be, since a disk may have no room for two."""
        run = self.run
        for name in filter(run.has, ("episodes.jsonl", "started.txt")):
            _drop_torn_line(run.folder / name)
        if self._again:
            # First, or a kill in between would leave these goals as begun and cut off.
            if run.has("started.txt"):
                kept = (name for name in self._started_ids() if name not in self._again)
                run.write("started.txt", (f"{name}\n" for name in kept))
            run.write("episodes.jsonl", map(json_line, filter(self._stands, run.episodes())))

    def _open(self, name: str) -> BinaryIO:
        try:
            return self.enter_context((self.run.folder / name).open("ab", buffering=0))
        except OSError as error:
            raise unwritable(self.run.folder / name, error) from None

    def pending(self, goals: Iterable[Goal]) -> Iterator[Goal]:
        """Yield the goals that are still to play."""
        for goal in goals:
            if goal.id in self._cut_off:
                self.record(unplayed(goal, "cut_off"))
            elif goal.id not in self._done:
                yield goal

    def is_open(self, goal: Goal) -> bool:
        """Tell whether a goal had neither been played nor been cut off when the run began."""
        return goal.id not in self._done and goal.id not in self._cut_off

    def begin(self, goal: Goal) -> None:
        if self._live:
            self._begun.append(goal.id)
        if self._episodes is not None or not self._replaces:
            self.open()

    def record(self, episode: Episode) -> None:
        _append(self.open(), json_line(episode))
        self._tally(episode)
        self._downtime.add(episode)

    def finish(self) -> None:
        """Close the log. Only now is it known which crashes were those of a bot that was down."""
        self.open()
        self.close()
        if ids := self._downtime.ids:
            episodes = (as_lost(e) if e.id in ids else e for e in self.run.episodes())
            self.run.write("episodes.jsonl", map(json_line, episodes))

    def _tally(self, episode: Episode) -> None:
        self.count += 1
        self.any_failed |= episode.outcome == "failed"


def _drop_torn_line(path: Path) -> None:
    with path.open("rb") as file:
        whole = sum(len(line) for line in file if line.endswith(b"\n"))
    os.truncate(path, whole)


def _append(file: BinaryIO, line: str) -> None:
    """After a failure the file takes no more, so a torn line is always the last."""
    data = line.encode()
    try:
        while data and not file.closed:
            data = data[file.write(data) :]
    except OSError as error:
        file.close()
        raise unwritable(Path(file.name), error) from None
    if data:
        raise unwritable(Path(file.name), OSError(0, "an earlier write failed"))
