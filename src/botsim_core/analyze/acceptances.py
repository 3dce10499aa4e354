"""Which of the overlay's acceptances covers what a finding showed."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from attrs import evolve

from botsim_core.analyze.symptoms import stands_for, uncovered
from botsim_core.api.finding import Finding, split_id
from botsim_core.api.overlay import Accepted

# What the base of a run had too is treated as accepted, under a number that no team's reaches.
_KNOWN = 999_999


def is_known(finding: Finding) -> bool:
    return finding.number == _KNOWN


def has_own(accepted: Iterable[Accepted]) -> bool:
    """Tell whether any of these acceptances is the team's."""
    return any(split_id(item.id)[1] != _KNOWN for item in accepted)


def as_accepted(known: Iterable[Finding]) -> list[Accepted]:
    """Return acceptances that cover just what these findings of the base showed."""
    covers: dict[str, list[str]] = defaultdict(list)
    for finding in known:
        covers[f"{split_id(finding.id)[0]}-{_KNOWN}"] += finding.symptoms
    return [Accepted(id=name, reason="known", covers=tuple(own)) for name, own in covers.items()]


def ids_of(finding: Finding) -> tuple[str, ...]:
    """Who accepts an error accepts it as a warning too, but not the other way round."""
    return tuple(dict.fromkeys((finding.id, evolve(finding, severity="error").id)))


class Acceptances:
    """Those of one root cover its symptoms together. One that lists none covers them all."""

    def __init__(self, accepted: Sequence[Accepted]) -> None:
        self.ids = {item.id for item in accepted}
        self._named = {line for item in accepted for line in item.covers or ()}
        self._by_root: dict[str, list[Accepted]] = defaultdict(list)
        for item in sorted(accepted, key=lambda item: split_id(item.id)):
            self._by_root[split_id(item.id)[0]].append(item)

    def alike(self, symptoms: Iterable[str]) -> frozenset[str]:
        """Return as much of the symptoms as any acceptance could tell apart."""
        if not self._named:
            return frozenset()
        return frozenset(line if line in self._named else stands_for(line) for line in symptoms)

    def of(self, findings: Iterable[Finding]) -> list[Accepted]:
        """Return the acceptances of these findings' roots, the earliest first."""
        names = dict.fromkeys(name for f in findings for name in ids_of(f)) if self.ids else ()
        return [item for name in names for item in self._by_root.get(name, ())]


def covering(accepted: Iterable[Accepted], symptoms: Collection[str]) -> Accepted | None:
    """Return the acceptance with which, and those before it, all the symptoms are covered."""
    covers: set[str] = set()
    for item in accepted:
        covers.update(item.covers or ())
        if item.covers is None or (item.covers and not uncovered(symptoms, covers)):
            return item
    return None
