"""Faults that may be BotSIM's own doing. They are counted, and are no findings."""

from collections import Counter, defaultdict

from botsim_core.api.episode import Episode
from botsim_core.api.summary import Undecided
from botsim_core.design.names import Names


class SimulatorFaults:
    """Counts episodes by the cause of the fault and the reason to doubt it."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._counts: Counter[tuple[str, str]] = Counter()
        self._places: dict[tuple[str, str], set[str]] = defaultdict(set)

    def add(self, episode: Episode) -> None:
        ours = {(f.cause, f.doubt): f.element for f in episode.faults if f.analytics_only}
        self._counts.update(ours.keys())
        for kind, element in ours.items():
            self._places[kind].add(element)

    def result(self) -> tuple[Undecided, ...]:
        return tuple(
            Undecided(
                cause=cause,
                detail=f"{doubt} (at {self._names.some(sorted(self._places[cause, doubt]))})",
                count=count,
            )
            for (cause, doubt), count in sorted(self._counts.items(), key=lambda i: (-i[1], i[0]))
        )
