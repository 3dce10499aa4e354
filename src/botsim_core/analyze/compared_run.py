"""One of two runs that are compared."""

from collections import Counter

from botsim_core.analyze.metrics import error_class
from botsim_core.analyze.rates import rate
from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.analyze.summary import read_summary
from botsim_core.api.episode import CONCLUSIVE, Episode
from botsim_core.api.metrics import Rate
from botsim_core.design.index import Index
from botsim_core.runs.folder import Run

SPLITS = {None: "training phrases", "dev": "dev", "eval": "eval"}


class ComparedRun:
    """What one pass over a run's episodes tells."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.summary = read_summary(run)
        self.index = Index(run.design)
        self.keys = StableKeys(self.index)
        self.flows: Counter[str | None] = Counter()
        # By split, then by intent and text: whether the probe was missed.
        self.probes: dict[str | None, dict[tuple[str, str], bool]] = {s: {} for s in SPLITS}
        # The elements of the turns that went wrong. Their findings tell of them.
        self.faulty: set[str] = set()
        for episode in run.episodes():
            self._add(episode)

    def _add(self, episode: Episode) -> None:
        for fault in (fault for fault in episode.faults if fault.severity == "error"):
            for element in (fault.element, *fault.suspects):
                self.faulty.update((element, *self.index.intent_of(element)))
        if probe := episode.probe:
            if episode.taken is not None:
                self.probes[probe.split][probe.intent, probe.text] = episode.taken != probe.intent
        elif episode.outcome in CONCLUSIVE:
            self.flows.update(("total", error_class(episode) or "passed"))
            if episode.completed:
                self.flows["completed"] += 1

    def conclusive(self) -> Rate:
        counts = self.summary.episodes
        return rate(sum(counts[outcome] for outcome in CONCLUSIVE), counts["total"])

    @property
    def is_whole(self) -> bool:
        """Every goal of a full run was played."""
        return not (self.summary.partial or self.summary.untried or self.summary.left_out)

    def dropped_checks(self, earlier: "ComparedRun") -> set[str]:
        """Return the checks that judged the `earlier` run and not this one, those of lint too."""
        switched_off = self._disabled_checks() - earlier._disabled_checks()
        return switched_off | (set(earlier.summary.checks) - set(self.summary.checks))

    def _disabled_checks(self) -> set[str]:
        return set(self.run.manifest.settings.get("checks", {}).get("disabled", ()))

    def counterpart(self, element: str, other: "ComparedRun") -> str | None:
        """Return what an element of the `other` run is called here, or None if it was removed."""
        found = self.keys.element(other.keys.key(element))
        if not other.index.part(element) or self.index.part(found):
            return found
        # A part that goes by what it does has another key once it is edited.
        return element if self.index.part(element) else None
