"""A run's suggestions: at least one for each open finding, those for errors first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import evolve

from botsim_core.analyze.evidence import Evidence
from botsim_core.analyze.remedies import is_nlu_miss, nlu_fixes
from botsim_core.api.element import Element
from botsim_core.api.episode import INTENT_CAUSES
from botsim_core.api.finding import Finding
from botsim_core.api.parser import Fixes
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index


def suggest(index: Index, found: Iterable[tuple[Finding, Evidence]]) -> tuple[Suggestion, ...]:
    """Return the remedies for what was misheard, and for what counts only in the analytics.

    Nothing of the eval split is used, so that it can measure what the suggestions achieve.
    """
    placed = (evolve(s, where=s.where or str(index.place(s.element))) for s in _each(index, found))
    return tuple(sorted(placed, key=lambda s: (-s.episodes, s.element, s.text)))


def _each(index: Index, found: Iterable[tuple[Finding, Evidence]]) -> Iterator[Suggestion]:
    # By element and severity, so that no fix counts an estimate among the episodes of an error.
    missed: dict[tuple[str, str], list[tuple[Finding, Evidence]]] = defaultdict(list)
    for finding, evidence in found:
        fault = evidence.fault
        if finding.accepted is not None or not evidence.usable:
            continue
        # Where a lint check has named another cause, it knows the remedy better.
        if finding.cause == fault.cause and is_nlu_miss(fault):
            key = fault.element, "" if fault.analytics_only else finding.severity
            missed[key].append((finding, evidence))
        elif fault.analytics_only:
            yield evolve(_fix_of(finding), findings=())
    for (_, severity), roots in missed.items():
        ids = tuple(finding.id for finding, _ in roots if severity)
        yield from (evolve(fix, findings=ids) for fix in nlu_fixes(index, [e for _, e in roots]))


def _fix_of(finding: Finding) -> Suggestion:
    # The message of a miss quotes the user's words, which may be of the eval split.
    quotes = finding.episode and finding.cause in INTENT_CAUSES
    return Suggestion(
        kind="add_route" if finding.cause == "dead_end" else "mend",
        element=finding.element,
        where=finding.where,
        text=finding.suggestion,
        episodes=_episodes(finding),
        language=finding.languages[0] if len(finding.languages) == 1 else "",
        findings=(finding.id,),
        problem="" if quotes else finding.message,
    )


def _episodes(finding: Finding) -> int:
    return finding.count if finding.episode else 0


def for_findings(
    suggestions: Sequence[Suggestion], findings: Sequence[Finding], ids: Mapping[str, str]
) -> tuple[Suggestion, ...]:
    """Give each open finding its fix, and put those first, with the errors on top.

    `ids` tells which finding of the run each finding of one language became.
    """
    opened = {finding.id: finding for finding in findings if finding.accepted is None}
    places = {name: place for place, name in enumerate(opened)}

    def named(suggestion: Suggestion) -> Suggestion:
        own = {ids.get(name, name) for name in suggestion.findings} & places.keys()
        return evolve(suggestion, findings=tuple(sorted(own, key=places.__getitem__)))

    fixes = [*map(named, suggestions)]
    served = Counter(name for fix in fixes for name in fix.findings)
    fixes += (_fix_of(finding) for name, finding in opened.items() if name not in served)

    def counted(fix: Suggestion) -> Suggestion:
        if not (own := [opened[name] for name in fix.findings]):
            return fix
        total, is_alone = sum(map(_episodes, own)), all(served[f.id] < 2 for f in own)
        episodes = total if is_alone else min(fix.episodes, total)
        return evolve(fix, severity=own[0].severity, episodes=episodes, finding_episodes=total)

    def rank(fix: Suggestion) -> tuple[bool, str, int, int]:
        place = places[fix.findings[0]] if fix.findings else 0
        return not fix.severity, fix.severity or "", -fix.episodes, place

    return tuple(sorted(map(counted, fixes), key=rank))


def fixes_of(suggestions: Iterable[Suggestion]) -> Fixes:
    """Return the training data that the suggestions add. What they move is for a person to do."""
    phrases: dict[str, tuple[str, ...]] = {}
    synonyms: dict[str, dict[str, tuple[str, ...]]] = {}
    for suggestion in suggestions:
        name = Element(suggestion.element).name
        if suggestion.kind == "add_phrases":
            phrases[name] = (*phrases.get(name, ()), *suggestion.phrases)
        elif suggestion.kind == "add_synonyms":
            values = synonyms.setdefault(name, {})
            values[suggestion.target] = (*values.get(suggestion.target, ()), *suggestion.phrases)
    return Fixes(phrases=_once(phrases), synonyms={n: _once(own) for n, own in synonyms.items()})


def _once(texts: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {name: tuple(dict.fromkeys(own)) for name, own in texts.items()}
