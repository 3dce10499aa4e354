"""Turning many failed episodes into few findings, one for each root."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from attrs import define, evolve, field

from botsim_core.analyze.acceptances import Acceptances, as_accepted, covering, has_own, ids_of
from botsim_core.analyze.advice import advise
from botsim_core.analyze.evidence import Evidence, merged
from botsim_core.analyze.gates import AcceptedCounts
from botsim_core.analyze.metrics import error_class
from botsim_core.analyze.remedies import remedy
from botsim_core.analyze.roots import FaultRoot, Root, RootCauses, is_analytics
from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.analyze.symptoms import Symptoms, breaks_down, every, uncovered
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import CONCLUSIVE, ENTITY_CAUSES, INTENT_CAUSES, Episode, Fault
from botsim_core.api.finding import Finding, Severity, split_id
from botsim_core.api.overlay import Accepted
from botsim_core.design.index import Index
from botsim_core.text.words import counted, some

# Where so many phrases or values failed and none worked, any other would fail too.
_ALL = 3


class FaultGroup(NamedTuple):
    """The faults of one root that no acceptance can tell apart."""

    root: Root
    severity: Severity
    symptoms: frozenset[str]


@define
class _Portion:
    """What one acceptance covers of a root, or else what none does."""

    accepted: Accepted | None
    groups: list[FaultGroup] = field(factory=list)
    symptoms: set[str] = field(factory=set)


class _Found(NamedTuple):
    finding: Finding
    evidence: Evidence | None
    share: _Portion
    analytics_only: bool


class Findings:
    """Gathers episodes one at a time, in memory that does not grow with their number.

    Add them all before asking for a result. `keys` are those of the bot's default language, and
    `known` are the findings of an earlier version, which count as accepted.
    """

    def __init__(
        self,
        index: Index,
        lint: Sequence[Finding],
        keys: StableKeys | None = None,
        known: Sequence[Finding] = (),
    ) -> None:
        self.index = index
        self.lint = tuple(dict.fromkeys(lint))
        self.keys = keys or StableKeys(index)
        self.symptoms = Symptoms(index, self.keys)
        self._roots = RootCauses(index, self.lint)
        self._acceptances = Acceptances([*index.overlay.accepted, *as_accepted(known)])
        self._gathered: dict[FaultGroup, Evidence] = {}
        # By their groups, by whether they count as faulty, and as probes that were missed.
        self._episodes: Counter[tuple[frozenset[FaultGroup], bool, bool]] = Counter()
        # The elements that worked at least once, and the entities that were asked for.
        self._worked: set[str] = set()
        self._asked: set[str] = set()
        self._matched: set[str] = set()

    def add(self, episode: Episode) -> None:
        groups: set[FaultGroup] = set()
        for root, fault in zip(self._roots.add(episode), episode.faults, strict=True):
            symptoms = self.symptoms.of(fault, episode)
            group = FaultGroup(root, fault.severity, self._acceptances.alike(symptoms))
            if group not in self._gathered:
                self._gathered[group] = Evidence(fault, episode)
            evidence = self._gathered[group]
            if group not in groups:
                evidence.add(fault, episode)
            evidence.show(symptoms)
            evidence.places.update([fault.element] if fault.wish else ())
            groups.add(group)
        if groups:
            probe = episode.probe
            missed = probe is not None and episode.taken not in (None, probe.intent)
            self._episodes[frozenset(groups), bool(error_class(episode)), missed] += 1
        if episode.outcome in CONCLUSIVE:
            given = [Kind.ENTITY.of(name) for name in episode.entities]
            passed = [*episode.covered, *given]
            self._asked.update(given)
            if faulty := Counter(fault.element for fault in episode.faults):
                passed = list(Counter(passed) - faulty)
            self._worked.update(passed)

    def root(self, fault: Fault, episode: Episode) -> FaultGroup:
        """Return what `id_of` takes."""
        symptoms = self.symptoms.of(fault, episode) if self._acceptances.ids else ()
        alike = self._acceptances.alike(symptoms)
        return FaultGroup(self._roots.of(fault, episode), fault.severity, alike)

    def id_of(self, root: FaultGroup) -> str:
        """Return the id of the finding that a root became, or "" if it became none."""
        found = self._by_group.get(root)
        return found.finding.id if found and not found.analytics_only else ""

    def result(self) -> list[tuple[Finding, Evidence | None]]:
        """Return the findings, worst first. One that only lint saw has no evidence."""
        found = ((f.finding, f.evidence) for f in self._found if not f.analytics_only)
        return sorted(found, key=lambda item: worst_first(item[0]))

    def observed(self) -> list[tuple[Finding, Evidence]]:
        """Return all that episodes showed. What counts only in the analytics is among it."""
        return [(found.finding, found.evidence) for found in self._found if found.evidence]

    def unmatched(self) -> tuple[Accepted, ...]:
        """Return the overlay's acceptances that cover nothing in this run."""
        matched = self._matched if self._found else ()
        return tuple(item for item in self.index.overlay.accepted if item.id not in matched)

    def accepted_counts(self) -> AcceptedCounts:
        """Count the episodes in which nothing went wrong but what was accepted."""
        counts = Counter[bool]()
        for (groups, faulty, missed), number in self._episodes.items():
            if faulty and all(self._by_group[group].share.accepted for group in groups):
                counts[missed] += number
        return AcceptedCounts(episodes=counts.total(), probes=counts[True])

    @cached_property
    def _by_group(self) -> dict[FaultGroup, _Found]:
        return {group: found for found in self._found for group in found.share.groups}

    @cached_property
    def _found(self) -> list[_Found]:
        by_root: dict[Root, list[FaultGroup]] = defaultdict(list)
        for group in self._gathered:
            by_root[self._roots.settled(group.root)].append(group)
        seen, result = Counter[tuple[str, bool]](), list[_Found]()
        for root in dict.fromkeys([*range(len(self.lint)), *sorted(by_root, key=str)]):
            evidence = self._evidence(root, by_root[root])
            whole = self._finding(root, evidence)
            whole = evolve(whole, key=whole.key or self.keys.of(whole))
            # Accepting one finding must not accept a second of its kind at the same place.
            seen[name := (whole.id, is_analytics(root))] += 1
            if seen[name] > 1:
                whole = evolve(whole, key=f"{whole.key} #{seen[name]}")
            result += self._split(root, whole, self._shares(root, whole, by_root[root], evidence))
        return result

    def _evidence(self, root: Root, groups: Sequence[FaultGroup]) -> Evidence | None:
        if not groups:
            return None
        evidence = merged([self._gathered[group] for group in groups])
        if len(groups) > 1:
            evidence.count = sum(n for key, n in self._episodes.items() if key[0] & {*groups})
        if isinstance(root, FaultRoot) and not evidence.fault.wish:
            evidence.fault = evolve(
                evidence.fault, cause=root.cause, element=root.element, subject=root.subject
            )
        return evidence

    def _shares(
        self, root: Root, whole: Finding, groups: Sequence[FaultGroup], evidence: Evidence | None
    ) -> dict[int, _Portion]:
        """Sort what a root showed by the number of its acceptance, with 0 for none."""
        shares: dict[int, _Portion] = {}

        def share(accepted: list[Accepted], alike: list[str], symptoms: list[str]) -> _Portion:
            found = covering(accepted, alike)
            # An acceptance whose finding has grown is still needed.
            touched = (item for item in accepted if not {*symptoms}.isdisjoint(item.covers or ()))
            self._matched.update(item.id for item in (found, *touched) if item)
            result = shares.setdefault(split_id(found.id)[1] if found else 0, _Portion(found))
            result.symptoms.update(symptoms)
            return result

        least: Severity = "warning"
        if isinstance(root, int):
            least, linted = self.lint[root].severity, [*self.symptoms.of_lint(self.lint[root])]
            share(self._acceptances.of([evolve(whole, severity=least)]), linted, linted)
        total = list(self._total(evidence)) if evidence else []
        total += self.symptoms.language(whole)
        for group in sorted(groups, key=lambda g: (str(g.root), g.severity, sorted(g.symptoms))):
            own = evolve(whole, severity=min(least, group.severity))
            rivals = (
                evolve(
                    own, cause=rival.cause, key=self.keys.key(rival.element), subject=rival.subject
                )
                for rival in self._roots.rivals(group.root)
            )
            accepted = self._acceptances.of([own])
            accepted += [item for item in self._acceptances.of(rivals) if item.covers]
            symptoms = [*self._gathered[group].symptoms, *total]
            share(accepted, [*group.symptoms, *total], symptoms).groups.append(group)
        return shares

    def _total(self, evidence: Evidence) -> Iterator[str]:
        """Yield that every phrase or value fails, if the run shows that."""
        fault, examples = evidence.fault, evidence.examples
        if breaks_down(fault) and fault.element not in self._worked:
            yield every("value")
        if fault.wish or fault.unseen or fault.element in self._worked:
            return
        if fault.cause in INTENT_CAUSES and len({e.said for e in examples}) >= _ALL:
            # An intent that takes nonsense may do well with its own phrases.
            yield from [every("phrase")] if fault.element != Kind.INTENT.of(fault.subject) else ()
        asked = fault.element in self._asked or Element(fault.element).kind is not Kind.ENTITY
        if fault.cause in ENTITY_CAUSES and asked and len({e.value for e in examples}) >= _ALL:
            yield every("value")

    def _split(self, root: Root, whole: Finding, shares: dict[int, _Portion]) -> Iterator[_Found]:
        """Yield a finding for each acceptance of a root, and one for what goes beyond them."""
        if 0 in shares:
            # Lint's words would only come twice.
            for number in [n for n, share in shares.items() if n and not share.groups]:
                shares[0].symptoms |= shares.pop(number).symptoms
        taken: set[str] = set()
        for number, share in sorted(shares.items(), reverse=True):
            evidence = self._evidence(root, share.groups)
            symptoms = tuple(sorted(share.symptoms))
            finding = evolve(self._finding(root, evidence), key=whole.key, symptoms=symptoms)
            if accepted := share.accepted:
                blanket = accepted.covers is None
                finding = evolve(finding, number=number, accepted=accepted.reason, blanket=blanket)
                taken.add(finding.id)
            else:
                finding = self._beyond(finding, taken)
            yield _Found(finding, evidence, share, is_analytics(root))

    def _beyond(self, finding: Finding, taken: set[str]) -> Finding:
        """Give an open finding an id that no acceptance has, and say what is new in it."""
        if earlier := self._acceptances.of([finding]):
            covers = {line for item in earlier for line in item.covers or ()}
            new = some(uncovered(finding.symptoms, covers) or finding.symptoms, "; ")
            lead = "Not accepted so far" if has_own(earlier) else "New in it"
            finding = evolve(finding, message=f"{finding.message} {lead}: {new}.")
        taken = taken | {item.id for item in earlier}
        numbered = (evolve(finding, number=number) for number in count(1))
        return next(f for f in numbered if taken.isdisjoint(ids_of(f)))

    def _finding(self, root: Root, evidence: Evidence | None) -> Finding:
        if evidence is None:
            assert isinstance(root, int)
            return self.lint[root]
        finding = self.lint[root] if isinstance(root, int) else self._new(evidence)
        # Lint sees that two intents clash, and the evidence says which should give way.
        if finding.cause == "intent_confused" and finding.also:
            finding = evolve(finding, suggestion=remedy(self.index, evidence) or finding.suggestion)
        return evolve(
            finding,
            severity=min(finding.severity, evidence.fault.severity),
            count=evidence.count,
            episode=evidence.episode.id,
            transcript=evidence.episode.transcript,
        )

    def _new(self, evidence: Evidence) -> Finding:
        fault = evidence.fault
        texts = (e.said if fault.cause in INTENT_CAUSES else e.value for e in evidence.examples)
        message, suggestion = advise(self.index, fault, texts)
        others = sorted(evidence.places - {fault.element})
        if others:
            named = self.index.names.some(others)
            message += f" The same happens at {counted(len(others), 'other place')}: {named}."
        # With no design, the log is the one place to point to.
        logged = "" if self.index.part(fault.element) else evidence.episode.source
        return Finding(
            cause=fault.cause,
            severity=fault.severity,
            where=fault.where
            or str(self._roots.wordings.place(fault) or logged or self.index.place(fault.element)),
            message=message,
            suggestion=remedy(self.index, evidence) or suggestion,
            element=fault.element,
            subject=evidence.episode.habit or fault.wish.did if fault.wish else fault.subject,
            also=tuple(others),
            key="wish" if fault.wish else "",
            check=fault.check,
            opinion=fault.opinion,
        )


def worst_first(finding: Finding) -> tuple[bool, str, bool, int, str, str]:
    accepted, unseen = finding.accepted is not None, finding.episode is None
    return accepted, finding.severity, unseen, -finding.count, finding.where, finding.id
