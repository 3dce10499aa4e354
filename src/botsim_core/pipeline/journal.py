"""The episode log, which outlasts a kill at any moment."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from botsim_core.generate.goal import Goal
from botsim_core.runfolder import Run, json_line, unwritable
from botsim_core.simulate.episode import Episode
from botsim_core.simulate.outage import NOT_TRIED, unplayed
from botsim_core.workers.dispatch import WORKER_DIED

_CUT_OFF = "the run was cut off during this conversation (see run.rerun_cut_off)"


class Journal(ExitStack):
    """Appends episodes. With a live bot it also notes each goal before its first message.

    `rerun` starts again a live bot's conversations that were cut off.
    """

    def __init__(self, run: Run, *, live: bool, rerun: bool) -> None:
        super().__init__()
        self.run = run
        self._may_rerun = rerun or not live
        self._done: set[str] = set()
        self._cut_off: set[str] = set()
        self.count = 0
        self.any_failed = False
        self._take_stock()
        self._episodes = self._open("episodes.jsonl")
        self._started = self._open("started.txt") if live else None

    def _take_stock(self) -> None:
        """The log is written anew only if it must be, since a disk may have no room for two."""
        run, outdated = self.run, False
        for name in filter(run.has, ("episodes.jsonl", "started.txt")):
            _drop_torn_line(run.folder / name)
        for episode in run.episodes():
            if self._stands(episode):
                self._done.add(episode.id)
                self._tally(episode)
            else:
                outdated = True
        if outdated:
            run.write("episodes.jsonl", map(json_line, filter(self._stands, run.episodes())))
        if run.has("started.txt") and not self._may_rerun:
            with (run.folder / "started.txt").open(encoding="utf-8") as lines:
                self._cut_off = {name for line in lines if (name := line[:-1]) not in self._done}

    def _stands(self, episode: Episode) -> bool:
        lost = episode.detail.startswith((_CUT_OFF, WORKER_DIED))
        return not episode.detail.startswith(NOT_TRIED) and not (lost and self._may_rerun)

    def _open(self, name: str) -> BinaryIO:
        try:
            return self.enter_context((self.run.folder / name).open("ab", buffering=0))
        except OSError as error:
            raise unwritable(self.run.folder / name, error) from None

    def pending(self, goals: Iterable[Goal]) -> Iterator[Goal]:
        """Yield the goals that are still to play."""
        for goal in goals:
            if goal.id in self._cut_off:
                self.record(unplayed(goal, _CUT_OFF))
            elif goal.id not in self._done:
                yield goal

    def begin(self, goal: Goal) -> None:
        if self._started is not None:
            _append(self._started, goal.id + "\n")

    def record(self, episode: Episode) -> None:
        _append(self._episodes, json_line(episode))
        self._tally(episode)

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
