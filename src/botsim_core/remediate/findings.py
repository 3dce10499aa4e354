"""Turning many failed episodes into few findings, one for each root."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import evolve

from botsim_core.design.finding import Finding
from botsim_core.design.index import Index
from botsim_core.design.overlay import Accepted
from botsim_core.design.text import counted, normalise, some, words
from botsim_core.remediate.advice import advise
from botsim_core.remediate.evidence import Evidence, example_of
from botsim_core.remediate.gates import Excused
from botsim_core.remediate.keys import Keys
from botsim_core.remediate.metrics import error_class
from botsim_core.remediate.remedies import remedy
from botsim_core.remediate.routes import Routes
from botsim_core.remediate.wordings import Wordings
from botsim_core.simulate.episode import ENTITY_CAUSES, INTENT_CAUSES, Episode, Fault
from botsim_core.simulate.judging.doubts import UNPROMISED

# A fault's cause, element, subject, severity and, while it is open whether the route or the intent
# is at fault, that route; or the number of the lint finding that it is.
Root = tuple[str, str, str, str, str] | int
# In place of the severity, for faults that count only in the analytics.
_ANALYTICS = "analytics"


class Findings:
    """Gathers episodes one at a time, in memory that does not grow with their number.

    Add them all before asking for a result.
    """

    def __init__(self, index: Index, lint: Sequence[Finding]) -> None:
        self.index = index
        self.lint = tuple(dict.fromkeys(lint))
        self._lint_at: dict[str, list[int]] = defaultdict(list)
        for number, finding in enumerate(self.lint):
            for element in dict.fromkeys((finding.element, *finding.also)):
                self._lint_at[element].append(number)
        self._gathered: dict[Root, Evidence] = {}
        # For each root, the habits after whose acts it came, with "" for any other episode.
        self._habits: dict[Root, set[str]] = defaultdict(set)
        # The root of each habit's stumbles.
        self._stumbles: dict[str, Root] = {}
        self._routes = Routes(index)
        self._wordings = Wordings(index)
        # By their roots, and by whether they are probes that were missed.
        self._episodes: Counter[tuple[frozenset[Root], bool]] = Counter()

    def add(self, episode: Episode) -> None:
        faults = {self.root(fault, episode): fault for fault in reversed(episode.faults)}
        for root, fault in faults.items():
            if root not in self._gathered:
                self._gathered[root] = Evidence(fault, episode)
            self._gathered[root].add(fault, episode)
            self._habits[root].add(episode.habit if fault.doubt == UNPROMISED else "")
            if fault.wish and episode.habit and not fault.analytics_only:
                known = self._stumbles.get(episode.habit, root)
                self._stumbles[episode.habit] = min(known, root, key=str)
        self._routes.add(episode)
        if self.index.overlay.accepted and error_class(episode):
            probe = episode.probe
            missed = probe is not None and episode.taken not in (None, probe.intent)
            self._episodes[frozenset(faults), missed] += 1

    def root(self, fault: Fault, episode: Episode) -> Root:
        """Misses that were promised stay apart from those that were not. Other faults do not."""
        if fault.analytics_only:
            wished = fault.wish and (episode.habit or fault.wish.did)
            element = "" if wished else fault.element
            return fault.cause, element, wished or fault.subject, _ANALYTICS, ""
        if fault.wish:
            # One habit meets the same lack at many questions, and one change mends them all.
            return fault.cause, "", episode.habit or fault.wish.did, "wish", ""
        apart = fault.severity if fault.cause in INTENT_CAUSES + ENTITY_CAUSES else ""
        if apart and fault.doubt == UNPROMISED and episode.habit:
            # The other users have met it too, unless the habit is its cause.
            apart = "error"
        element = self._wordings.element(fault)
        own = fault.cause, element, fault.subject, apart, self._routes.meant(fault)
        return next(self._explaining(fault, example_of(fault, episode).seed), own)

    def _settled(self, root: Root) -> Root:
        """Return the root that it comes to, by what only the whole run shows."""
        if isinstance(root, int) or _is_analytics(root):
            return root
        cause, intent, subject, severity, route = root
        if cause == "wrong_route" and len(habits := self._habits.get(root, ())) == 1:
            # A bot that goes astray only after one habit's act has stumbled over that act.
            return self._stumbles.get(min(habits), root)
        if not route:
            return root
        if self._routes.is_gone(intent, route):
            return "intent_missed", route, "", severity, ""
        return cause, intent, subject, severity, ""

    @cached_property
    def _evidence(self) -> dict[Root, Evidence]:
        result: dict[Root, Evidence] = {}
        for root, evidence in self._gathered.items():
            settled = self._settled(root)
            if isinstance(settled, tuple) and not evidence.fault.wish:
                cause, element, subject = settled[:3]
                evidence.fault = evolve(
                    evidence.fault, cause=cause, element=element, subject=subject
                )
            if result.setdefault(settled, evidence) is not evidence:
                result[settled].absorb(evidence)
        return result

    def _explaining(self, fault: Fault, seed: str) -> Iterator[int]:
        """Yield the lint findings that a fault bears out, the nearest first."""
        name = fault.element.partition(":")[2]
        about = [fault.subject]
        if fault.cause == "intent_confused":
            # Two intents that share a phrase are confused either way, but only on that phrase.
            owners = self.index.phrase_owners.get(words(seed or fault.said), ())
            about = [name, fault.subject] if {name, fault.subject} <= {*owners} else []
        subjects = {"", *map(normalise, (*about, fault.said, fault.value, seed))}
        near = [fault.element, *self.index.intent_of(fault.element)]
        # Where the design itself leads to a fault, its root may lie anywhere on the turn's way.
        for element in (*near, *(fault.suspects if fault.designed else ())):
            for number in self._lint_at.get(element, ()):
                finding = self.lint[number]
                same = fault.cause == finding.cause and (element in near or fault.cause == "loop")
                if (same or fault.cause in finding.explains) and (
                    self._is_about(finding, fault, subjects)
                ):
                    yield number

    def _is_about(self, finding: Finding, fault: Fault, subjects: set[str]) -> bool:
        if fault.cause == "intent_confused" and finding.subject in self.index.intents:
            # Of three intents with one phrase, it must name these two.
            pair = {fault.element, f"intent:{fault.subject}"}
            if finding.also and not pair <= {finding.element, *finding.also}:
                return False
        return normalise(finding.subject) in subjects or (fault.designed and not fault.subject)

    def result(self) -> list[tuple[Finding, Evidence | None]]:
        """Return the findings, worst first. One that only lint saw has no evidence."""
        found = (
            (finding, self._evidence.get(root))
            for root, finding in self._found.items()
            if not _is_analytics(root)
        )
        return sorted(found, key=lambda item: _rank(item[0]))

    def stumbles(self) -> list[tuple[Finding, Evidence]]:
        """Return all that episodes showed. What counts only in the analytics is among it."""
        return [(self._found[root], evidence) for root, evidence in self._evidence.items()]

    def id_of(self, root: Root) -> str:
        """Return the id of the finding that a root became, or "" if it became none."""
        finding = self._found.get(self._settled(root))
        return finding.id if finding and not _is_analytics(root) else ""

    def unmatched(self) -> tuple[Accepted, ...]:
        """Return the overlay's acceptances that name none of the findings."""
        ids = {name for finding in self._found.values() for name in _ids(finding)}
        return tuple(item for item in self.index.overlay.accepted if item.id not in ids)

    def excused(self) -> Excused:
        """Count the episodes in which nothing went wrong but what was accepted."""
        counts = Counter[bool]()
        for (roots, missed), count in self._episodes.items():
            if roots and all(self._found[self._settled(r)].accepted is not None for r in roots):
                counts[missed] += count
        return Excused(episodes=counts.total(), probes=counts[True])

    @cached_property
    def _found(self) -> dict[Root, Finding]:
        reasons = {accepted.id: accepted.reason for accepted in self.index.overlay.accepted}
        keys, seen = Keys(self.index), Counter[tuple[str, bool]]()
        found = {}
        for root in dict.fromkeys([*range(len(self.lint)), *sorted(self._evidence, key=str)]):
            evidence = self._evidence.get(root)
            finding = self.lint[root] if isinstance(root, int) else self._new(self._evidence[root])
            finding = evolve(finding, key=finding.key or keys.of(finding))
            finding = _confirmed(finding, evidence) if evidence else finding
            # Lint sees that two intents clash, and the evidence says which should give way.
            if evidence and finding.cause == "intent_confused" and finding.also:
                fix = remedy(self.index, evidence) or finding.suggestion
                finding = evolve(finding, suggestion=fix)
            # Accepting one finding must not accept a second of its kind at the same place.
            seen[name := (finding.id, _is_analytics(root))] += 1
            if seen[name] > 1:
                finding = evolve(finding, key=f"{finding.key} #{seen[name]}")
            reason = next((reasons[i] for i in _ids(finding) if i in reasons), None)
            found[root] = evolve(finding, accepted=reason)
        return found

    def _new(self, evidence: Evidence) -> Finding:
        fault = evidence.fault
        texts = (e.said if fault.cause in INTENT_CAUSES else e.value for e in evidence.examples)
        message, suggestion = advise(self.index, fault, texts)
        others = sorted(evidence.places - {fault.element})
        if others:
            named = some(other.partition(":")[2] for other in others)
            message += f" The same happens at {counted(len(others), 'other place')}: {named}."
        return Finding(
            cause=fault.cause,
            severity=fault.severity,
            where=str(self._wordings.place(fault) or self.index.place(fault.element)),
            message=message,
            suggestion=remedy(self.index, evidence) or suggestion,
            element=fault.element,
            subject=evidence.episode.habit or fault.wish.did if fault.wish else fault.subject,
            also=tuple(others),
            key="wish" if fault.wish else "",
        )


def _is_analytics(root: Root) -> bool:
    return isinstance(root, tuple) and root[3] == _ANALYTICS


def _ids(finding: Finding) -> tuple[str, ...]:
    """Who accepts an error accepts it as a warning too, but not the other way round."""
    return finding.id, evolve(finding, severity="error").id


def _confirmed(finding: Finding, evidence: Evidence) -> Finding:
    return evolve(
        finding,
        severity=min(finding.severity, evidence.fault.severity),
        count=evidence.count,
        episode=evidence.episode.id,
        transcript=evidence.episode.transcript,
    )


def _rank(finding: Finding) -> tuple[bool, str, bool, int, str, str]:
    accepted, unseen = finding.accepted is not None, finding.episode is None
    return accepted, finding.severity, unseen, -finding.count, finding.where, finding.id
