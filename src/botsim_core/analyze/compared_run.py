"""One of two runs that are compared."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from attrs import evolve

from botsim_core.analyze.merged_findings import MergedFindings
from botsim_core.analyze.metrics import error_class
from botsim_core.analyze.rates import rate
from botsim_core.analyze.scoped import elements_of, in_part
from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.analyze.summary import read_summary
from botsim_core.api.coverage import Coverage
from botsim_core.api.episode import CONCLUSIVE, Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.api.metrics import Rate
from botsim_core.design.index import Index
from botsim_core.runs.folder import Run, default_design

SPLITS = {None: "training phrases", "dev": "dev", "eval": "eval"}


class ComparedRun:
    """What one pass over a run's episodes tells. Only the `common` languages count in its rates.

    Its `index` is that of the default language.
    """

    def __init__(self, run: Run, common: Collection[str]) -> None:
        self.run = run
        summary = read_summary(run)
        self.summary = evolve(summary, findings=(*summary.findings, *summary.known))
        # What it tested, or None for the whole bot.
        self.part = elements_of(summary.scope, run.languages)
        self.languages = run.languages
        self.common = sorted(code for code in self.languages if code in common)
        self.index = Index(default_design(run))
        self.outcomes: Counter[str] = Counter()
        self.keys = StableKeys(self.index)
        self.flows: Counter[str | None] = Counter()
        # By split, then by language, intent and text: whether the probe was missed.
        self.probes: dict[str | None, dict[tuple[int, str, str], bool]] = {s: {} for s in SPLITS}
        # The elements of the turns that went wrong. Their findings tell of them.
        self.faulty: set[str] = set()
        for episode in run.episodes():
            if self.language_of(episode) in common:
                self._add(episode)

    def language_of(self, episode: Episode) -> str:
        return episode.language or self.languages[0]

    def number_of(self, episode: Episode) -> int:
        """Return a number for an episode's language that both runs share, or -1 if they do not."""
        code = self.language_of(episode)
        return self.common.index(code) if code in self.common else -1

    def languages_of(self, finding: Finding) -> Collection[str]:
        return finding.languages or self.languages

    def coverage(self, code: str) -> Coverage:
        own = self.summary.languages.get(code)
        return own.coverage if own else self.summary.coverage

    def _add(self, episode: Episode) -> None:
        for fault in (fault for fault in episode.faults if fault.severity == "error"):
            for element in (fault.element, *fault.suspects):
                self.faulty.update((element, *self.index.intent_of(element)))
        # These rates are tested as if of independent cases, and a goal's tries are not that.
        if episode.try_number > 1:
            return
        self.outcomes[episode.outcome] += 1
        if probe := episode.probe:
            if episode.taken is not None:
                key = self.number_of(episode), probe.intent, probe.text
                self.probes[probe.split][key] = episode.taken != probe.intent
        elif episode.outcome in CONCLUSIVE:
            self.flows.update(("total", error_class(episode) or "passed"))
            if episode.completed:
                self.flows["completed"] += 1

    def findings_of(self, fault: Fault, episode: Episode) -> Sequence[str]:
        """Return the ids of the summary's findings that have the root of a fault."""
        return self._stored_ids.get(self._merged.id_of(self._merged.root(fault, episode)), ())

    def symptoms_of(self, fault: Fault, episode: Episode) -> frozenset[str]:
        return self._merged.of(episode).symptoms.of(fault, episode)

    @cached_property
    def _merged(self) -> MergedFindings:
        findings = MergedFindings.of_run(self.run)
        for episode in self.run.episodes():
            findings.add(episode)
        return findings

    @cached_property
    def _stored_ids(self) -> dict[str, list[str]]:
        """The run's overlay is not at hand, and an acceptance may have split a finding."""
        ids = defaultdict(list)
        for finding in self.summary.findings:
            ids[finding.cause, finding.key, finding.subject].append(finding.id)
        return {f.id: ids[f.cause, f.key, f.subject] for f, _ in self._merged.result()}

    def conclusive(self) -> Rate:
        return rate(sum(self.outcomes[outcome] for outcome in CONCLUSIVE), self.outcomes.total())

    @property
    def is_whole(self) -> bool:
        """Every goal of a full run was played."""
        return not (self.summary.partial or self.summary.untried or self.summary.left_out)

    def looked_for(self, finding: Finding, other: "ComparedRun") -> bool:
        """Tell whether a finding of the `other` run lies in what this one tested."""
        element = self.counterpart(finding.element, other)
        if self.part is None or element is None:
            return True
        if finding.episode is None:
            return bool(in_part([evolve(finding, element=element)], self.summary.scope, self.index))
        return element in self.part or not self.index.part(element)

    def has_same_part(self, other: "ComparedRun") -> bool:
        """Both tested the whole bot, or all of the parts with the same names."""
        if self.part is None and other.part is None:
            return True
        mine, theirs = self.summary.scope, other.summary.scope
        if mine is None or theirs is None or mine.changed_since or theirs.changed_since:
            return False
        return mine.only.keys() == theirs.only.keys()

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


def pairs_of(old: ComparedRun, new: ComparedRun) -> list[tuple[str, str]]:
    """Return each language that both runs have, as the one and the other call it."""
    return list(zip(old.common, new.common, strict=True))
