"""The findings of all of a run's languages, in which one root is one finding."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from botsim_core.analyze.evidence import Evidence
from botsim_core.analyze.findings import FaultGroup, Findings, worst_first
from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.api.design import BotDesign
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.api.overlay import Accepted
from botsim_core.design.index import Index
from botsim_core.plugins.choosing import installed_language
from botsim_core.runs.folder import Run, default_design


def stored_index(design: BotDesign) -> Index:
    """Return the index of a run's design, for a reader that has none of the run's settings."""
    return Index(design, language=installed_language(design.language))


class _Part(NamedTuple):
    language: str
    finding: Finding
    evidence: Evidence | None


class MergedFindings:
    """Has a `Findings` for each language, and is used as they are.

    All take their keys from the `default` design. `locales` are those that count with a language.
    """

    def __init__(
        self,
        indexes: Mapping[str, Index],
        lints: Mapping[str, Sequence[Finding]],
        default: BotDesign,
        locales: Mapping[str, Collection[str]],
        known: Mapping[str, Sequence[Finding]] | None = None,
    ) -> None:
        keys = StableKeys(indexes.get(default.language) or Index(default))
        self.languages = {
            c: Findings(index, lints[c], keys, (known or {}).get(c, ()))
            for c, index in indexes.items()
        }
        self._first = next(iter(indexes))
        self.has_several = len(default.languages) - sum(map(len, locales.values())) > 1

    @classmethod
    def of_run(cls, run: Run, indexes: Mapping[str, Index] | None = None) -> "MergedFindings":
        """Start with what a run folder has besides its episodes. By default there is no overlay."""
        views = {code: run.in_language(code) for code in run.languages}
        # What is wrong with an old bot's export is no fault of its successor.
        lints = {code: () if run.manifest.migration else view.lint for code, view in views.items()}
        return cls(
            indexes or {code: stored_index(view.design) for code, view in views.items()},
            {code: (*lints[code], *view.run_findings) for code, view in views.items()},
            default_design(run),
            {code: own.locales for code, own in run.manifest.languages.items()},
            baseline.findings if (baseline := run.baseline) else None,
        )

    def language_of(self, episode: Episode) -> str:
        return episode.language if episode.language in self.languages else self._first

    def of(self, episode: Episode) -> Findings:
        return self.languages[self.language_of(episode)]

    def add(self, episode: Episode) -> None:
        self.of(episode).add(episode)

    def root(self, fault: Fault, episode: Episode) -> tuple[str, FaultGroup]:
        """Return what `id_of` takes."""
        return self.language_of(episode), self.of(episode).root(fault, episode)

    def id_of(self, root: tuple[str, FaultGroup]) -> str:
        """Return the id of the finding that a root became, or "" if it became none."""
        language, group = root
        return self._ids.get((language, self.languages[language].id_of(group)), "")

    def result(self) -> list[tuple[Finding, Evidence | None]]:
        """Return the findings, worst first. Each has the words and evidence of one language."""
        found = [(finding, evidence) for finding, evidence, _ in self._merged]
        return sorted(found, key=lambda item: worst_first(item[0]))

    def unmatched(self) -> tuple[Accepted, ...]:
        """Return the overlay's acceptances that cover nothing in any language."""
        first, *others = (findings.unmatched() for findings in self.languages.values())
        return tuple(item for item in first if all(item in other for other in others))

    def merged_ids(self) -> dict[str, str]:
        """Return the id of the finding that each finding of one language became."""
        return {own: merged for (_, own), merged in self._ids.items()}

    @cached_property
    def _ids(self) -> dict[tuple[str, str], str]:
        return {(p.language, p.finding.id): f.id for f, _, parts in self._merged for p in parts}

    @cached_property
    def _merged(self) -> list[tuple[Finding, Evidence | None, list[_Part]]]:
        by_id: dict[str, list[_Part]] = defaultdict(list)
        for code, findings in self.languages.items():
            for finding, evidence in findings.result():
                by_id[finding.id].append(_Part(code, finding, evidence))
        groups = list(by_id.values())
        errors = {_root(g[0].finding): g for g in groups if g[0].finding.severity == "error"}
        kept = []
        for parts in groups:
            # What one language tells apart, as an error and a warning, stays apart.
            worse = errors.get(_root(parts[0].finding), parts)
            if {part.language for part in worse}.isdisjoint(part.language for part in parts):
                worse += parts
            else:
                kept.append(parts)
        return [(*self._one(parts), parts) for parts in kept]

    def _one(self, parts: Sequence[_Part]) -> tuple[Finding, Evidence | None]:
        _, shown, evidence = min(parts, key=lambda p: (p.finding.severity, not p.finding.episode))
        counts = [part.finding.count for part in parts if part.finding.episode]
        codes = {part.language for part in parts} if self.has_several else set()
        finding = evolve(
            shown,
            count=sum(counts) or shown.count,
            symptoms=tuple(sorted({line for part in parts for line in part.finding.symptoms})),
            languages=tuple(code for code in self.languages if code in codes),
        )
        return finding, evidence


def _root(finding: Finding) -> tuple[str, str, str, int]:
    """A root has at most one open finding of a severity, and one for each acceptance."""
    number = 0 if finding.accepted is None else finding.number
    return finding.cause, finding.key, finding.subject, number
