"""Telling chance from change, where a bot does not answer the same twice.

A goal that both runs played is held against itself, try by try. Of the others only the goal counts,
among those for the same intent, since the tries of one goal are more alike than those of two.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

from attrs import evolve

from botsim_core.analyze.compared_run import ComparedRun
from botsim_core.analyze.rates import Stratum, exact_p, rate
from botsim_core.analyze.reliability import has_passed
from botsim_core.api.goal import Goal
from botsim_core.api.metrics import Rate
from botsim_core.io.records import json_line
from botsim_core.text.seeds import stable_hash


class _Try(NamedTuple):
    number: int
    failed: bool
    findings: frozenset[str]


class _Goal(NamedTuple):
    # What it has in common with the goals that may stand for it in the other run.
    kind: Hashable
    is_repeated: bool
    tries: list[_Try]


class Frequency(NamedTuple):
    """How often something came in both runs.

    Attributes:
        rise, fall: The one-sided p-values of a change in either direction.
        least: The lowest `rise` or `fall` that so few cases could have given.
        steady: In one of the runs, it came in every try of some goal that was tried several times.
    """

    before: Rate
    after: Rate
    rise: float
    fall: float
    least: float
    steady: bool


class ComparedTries:
    """The judged tries of two runs."""

    def __init__(self, old: ComparedRun, new: ComparedRun) -> None:
        repeats = old.summary.reliability or new.summary.reliability
        before, after = (_goals(run) if repeats else {} for run in (old, new))
        # Where all tries of each goal agree, there is no chance to allow for.
        self.vary = any(
            len({(each.failed, each.findings) for each in goal.tries}) > 1
            for goal in (*before.values(), *after.values())
        )
        self._pairs = [
            (before[key], after[key])
            for key in before.keys() & after.keys()
            if before[key].is_repeated or after[key].is_repeated
        ]
        groups: dict[Hashable, tuple[list[_Goal], list[_Goal]]] = defaultdict(lambda: ([], []))
        for side, (own, other) in enumerate(((before, after), (after, before))):
            for key in own.keys() - other.keys():
                groups[own[key].kind][side].append(own[key])
        self._groups = [
            (earlier, later)
            for earlier, later in groups.values()
            if earlier and later and any(goal.is_repeated for goal in (*earlier, *later))
        ]
        # For each run, the findings that showed where the other run has no tries to set beside.
        self._certain: list[set[str]] = []
        for side, goals in enumerate((before, after)):
            compared = {id(pair[side]) for pair in self._pairs}
            compared.update(id(goal) for group in self._groups for goal in group[side])
            alone = (goal for goal in goals.values() if id(goal) not in compared)
            self._certain.append({n for goal in alone for t in goal.tries for n in t.findings})

    def of_failures(self) -> Frequency | None:
        if not (self._pairs or self._groups):
            return None
        return self._frequency(lambda each: each.failed, lambda each: each.failed)

    def of_finding(self, earlier: Collection[str], later: Collection[str]) -> Frequency | None:
        """Return how often a root came, by the ids that it has in each run.

        None means that chance has no part in it, or that only one of the runs can tell.
        """
        certain = self._certain[1].intersection(later) if later else self._certain[0] & {*earlier}
        if not self.vary or certain:
            return None
        found = self._frequency(
            lambda each: not each.findings.isdisjoint(earlier),
            lambda each: not each.findings.isdisjoint(later),
            only_affected=True,
        )
        return found if found.before.count or found.after.count else None

    def _frequency(
        self,
        earlier: Callable[[_Try], bool],
        later: Callable[[_Try], bool],
        *,
        only_affected: bool = False,
    ) -> Frequency:
        strata: list[Stratum] = []
        counts: Counter[tuple[int, bool]] = Counter()
        steady = False
        pairs = (([one], [other]) for one, other in self._pairs)
        for number, group in enumerate((*pairs, *self._groups)):
            hits = [
                [list(map(shows, goal.tries)) for goal in goals]
                for goals, shows in zip(group, (earlier, later), strict=True)
            ]
            if only_affected and not any(any(own) for side in hits for own in side):
                continue
            counts.update((n, hit) for n, side in enumerate(hits) for own in side for hit in own)
            steady |= any(len(own) > 1 and all(own) for side in hits for own in side)
            strata.append(_stratum(*hits, same_goal=number < len(self._pairs)))
        before, after = (rate(counts[n, True], counts[n, True] + counts[n, False]) for n in (0, 1))
        return Frequency(before, after, *exact_p(strata), steady)


def _stratum(
    before: Sequence[Sequence[bool]], after: Sequence[Sequence[bool]], *, same_goal: bool
) -> Stratum:
    if same_goal:
        return Stratum(sum(before[0]), len(before[0]), sum(after[0]), len(after[0]))
    # A goal with more tries would have more occasions to fail.
    k = min(max(map(len, before)), max(map(len, after)))
    earlier, later = ([any(own[:k]) for own in side if len(own) >= k] for side in (before, after))
    return Stratum(sum(earlier), len(earlier), sum(later), len(later))


def _content(goal: Goal) -> Hashable:
    """A subagent's goal stays the same when a tool is added, which renumbers it and adds a mock."""
    own = evolve(goal, id="", mocks={}) if goal.aim else goal
    return stable_hash(json_line(evolve(own, language="")))


def _goals(sample: ComparedRun) -> dict[Hashable, _Goal]:
    """Return a run's goals by their ids or aims, and all that their users say."""
    run = sample.run
    content = {goal.id: (goal.aim, _content(goal)) for goal in run.goals()}
    goals: dict[Hashable, _Goal] = {}
    for episode in run.episodes():
        passed = has_passed(episode)
        if passed is not None and (language := sample.number_of(episode)) >= 0:
            name = episode.try_of or episode.id
            aim, said = content.get(name, ("", None))
            new = _Goal((language, episode.kind, aim or episode.intent), bool(episode.try_of), [])
            shown = frozenset(n for f in episode.faults for n in sample.findings_of(f, episode))
            tries = goals.setdefault(((language, aim) if aim else name, said), new).tries
            tries.append(_Try(episode.try_number, not passed, shown))
    for goal in goals.values():
        goal.tries.sort(key=lambda each: each.number)
    return goals
