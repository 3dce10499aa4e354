"""Whether one run played the conversations that showed another run's findings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botsim_core.analyze.compared_run import ComparedRun, pairs_of
from botsim_core.analyze.symptoms import symptom
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import CONCLUSIVE, ENTITY_CAUSES, INTENT_CAUSES, Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.runs.folder import Run
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import normalise

# A finding's id, a language's number, and symptoms that it showed in that language. Any one
# conversation that showed them stands for the rest.
_Case = tuple[str, int, frozenset[str]]
_Kinds = frozenset[tuple[str, str]]


class _Requirement(NamedTuple):
    """What a conversation on an edited export must pass and say, to stand for a failing one."""

    elements: frozenset[str]
    text: str


def played_again(gone: Sequence[Finding], old: ComparedRun, new: ComparedRun) -> set[str]:
    """Return the ids of those findings that the later run would have shown, were they still there.

    That takes the same words and webhook replies up to the failing turn. An edit of the export
    changes the goals, so after one a whole run may take the same routes instead.
    """
    played = _played(gone, old, new, by_routes=new.is_whole)
    return {name for name, cases in played.items() if all(cases)}


def played_before(fresh: Sequence[Finding], old: ComparedRun, new: ComparedRun) -> set[str]:
    """Return the ids of those later findings of which the earlier run would have shown any part."""
    played = _played(fresh, new, old, by_routes=True)
    return {name for name, cases in played.items() if any(cases)}


def _played(
    findings: Sequence[Finding], own: ComparedRun, other: ComparedRun, *, by_routes: bool
) -> dict[str, list[bool]]:
    """Tell, for each case of each finding of the run `own`, whether the `other` run passed it.

    Lint always looks, and a part that the other run's bot lacks needs no trying.
    """
    # The same words prove nothing of a team's rule or test, unless that was there to judge them.
    cases = {case.id for case in own.run.cases}
    suite = other.summary.suite
    passed_cases = {case.id for case in suite.cases if case.state == "passed"} if suite else ()
    result = {
        f.id: [True]
        for f in findings
        if f.episode is None
        or other.counterpart(f.element, own) is None
        or f.element in passed_cases
    }
    if not (asked := [f for f in findings if f.id not in result and f.element not in cases]):
        return result
    replanned = by_routes and any(
        own.run.in_language(mine).design != other.run.in_language(theirs).design
        for mine, theirs in pairs_of(own, other)
    )
    # By a conversation's words up to a turn: the case, and the other faults of that turn.
    turns: dict[int, set[tuple[_Case, _Kinds]]] = defaultdict(set)
    ways: dict[_Case, set[_Requirement]] = defaultdict(set)
    mocks = _mocks(own.run)
    for case, fault, episode in _cases(asked, own):
        others = _kinds(episode, fault.line) - {(fault.cause, fault.subject)}
        said = dict(_prefixes(episode, mocks))
        turns[said.get(fault.line, said[0])].add((case, others))
        ways[case].update([_requirement(fault, own, other)] if replanned else ())
    left, mocks = dict(ways), _mocks(other.run)
    for episode in (e for e in other.run.episodes() if e.outcome in CONCLUSIVE):
        language = other.number_of(episode)
        for line, prefix in _prefixes(episode, mocks):
            for case, others in turns.get(prefix, ()):
                if case[1] == language and _kinds(episode, line) <= others:
                    left.pop(case, None)
        if replanned:
            passed = {*episode.covered} - {fault.element for fault in episode.faults}
            due = (case for case in left if case[1] == language)
            for case in [case for case in due if _follows(episode, passed, left[case])]:
                del left[case]
    for case in ways:
        result.setdefault(case[0], []).append(case not in left)
    return result


def _cases(asked: Sequence[Finding], run: ComparedRun) -> Iterator[tuple[_Case, Fault, Episode]]:
    by_id = {finding.id: finding for finding in asked}
    for episode in run.run.episodes():
        for fault in episode.faults:
            own = [by_id[name] for name in run.findings_of(fault, episode) if name in by_id]
            shown = run.symptoms_of(fault, episode) if own else frozenset()
            # The run's overlay is not at hand, and may have given this value.
            value = {symptom("value", normalise(fault.value))}
            for finding in own:
                if named := (shown | value).intersection(finding.symptoms):
                    yield (finding.id, run.number_of(episode), named), fault, episode


def _mocks(run: Run) -> dict[str, int]:
    goals = run.goals() if run.manifest.takes_mocks and run.has("goals.jsonl") else ()
    return {goal.id: stable_hash(sorted(goal.mocks.items())) for goal in goals if goal.mocks}


def _prefixes(episode: Episode, mocks: dict[str, int]) -> Iterator[tuple[int, int]]:
    """Yield the line at which each turn begins, with a name for all that led to it."""
    name = mocks.get(episode.try_of or episode.id, 0)
    if not episode.transcript or episode.transcript[0].speaker == "bot":
        yield 0, name
    for number, line in enumerate(episode.transcript):
        if line.speaker == "user":
            yield number, (name := stable_hash(name, line.text))


def _kinds(episode: Episode, line: int) -> _Kinds:
    return frozenset((f.cause, f.subject) for f in episode.faults if f.line == line)


def _requirement(fault: Fault, own: ComparedRun, other: ComparedRun) -> _Requirement:
    """A bot that is not its export may fail on anything that the user said."""
    routes = [t.element for t in own.index.own_transitions(fault.suspects)]
    elements = (other.counterpart(element, own) for element in (fault.element, *routes[:1]))
    passable = frozenset(e for e in elements if e and Element(e).kind is not Kind.ENTITY)
    heard = fault.cause in INTENT_CAUSES + ENTITY_CAUSES and not fault.unseen
    exact = heard or not (fault.designed or other.summary.emulated)
    return _Requirement(passable, fault.said if exact else "")


def _follows(episode: Episode, passed: set[str], ways: set[_Requirement]) -> bool:
    said = {"", *(line.text for line in episode.transcript if line.speaker == "user")}
    faulty = {fault.said for fault in episode.faults if fault.said}
    return any(way.elements <= passed and way.text in said - faulty for way in ways)
