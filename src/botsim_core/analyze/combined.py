"""One summary of the summaries of a run's languages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from botsim_core.analyze.cases import CaseResults
from botsim_core.analyze.coverage import measure_coverage
from botsim_core.analyze.metrics import MetricsCollector
from botsim_core.analyze.reliability import TriedGoals
from botsim_core.analyze.scoped import elements_of
from botsim_core.analyze.tried_fixes import ranked
from botsim_core.analyze.untested import UntestedParts
from botsim_core.api.coverage import Coverage
from botsim_core.api.summary import LanguageSummary, Suggestion, Summary, Undecided
from botsim_core.design.graph import Graph
from botsim_core.runs.folder import Run


class Analysis(NamedTuple):
    """One language's summary, with what it was counted from."""

    summary: Summary
    graph: Graph
    meter: MetricsCollector
    tested: UntestedParts
    cases: CaseResults
    tried: TriedGoals


def language_summary(summary: Summary, locales: tuple[str, ...]) -> LanguageSummary:
    figures = summary.metrics.all.overall
    return LanguageSummary(
        verdict=summary.verdict,
        episodes=summary.episodes,
        coverage=summary.coverage,
        passed=figures.passed,
        intent_errors=figures.intent_errors,
        entity_errors=figures.entity_errors,
        other_errors=figures.other_errors,
        locales=locales,
    )


def combined(run: Run, parts: Mapping[str, Analysis]) -> Summary:
    """Add the figures up. The verdict and the findings are left as the first language has them."""
    summaries = {code: part.summary for code, part in parts.items()}
    first, every = next(iter(parts.values())), summaries.values()
    meter = MetricsCollector(first.graph.index, stand_in=first.meter.stand_in)
    tried = TriedGoals()
    for part in parts.values():
        meter.absorb(part.meter)
        tried.absorb(part.tried)
    metrics = meter.result()
    health = (evolve(own, language=c) for c, s in summaries.items() for own in s.intent_health)
    return evolve(
        first.summary,
        partial=any(summary.partial for summary in every),
        episodes=metrics.all.overall.episodes,
        turns=sum(summary.turns for summary in every),
        retries=sum(summary.retries for summary in every),
        coverage=_coverage(run, parts),
        untried=sum(summary.untried for summary in every),
        left_out=run.manifest.left_out,
        undecided=_added(item for summary in every for item in summary.undecided),
        estimates=_added(item for summary in every for item in summary.estimates),
        unrepresented=tuple(dict.fromkeys(item for s in every for item in s.unrepresented)),
        unplayed_utterances=tuple(sorted(row for s in every for row in s.unplayed_utterances)),
        suggestions=ranked(_suggestions(summaries)),
        intent_health=tuple(sorted(health, key=lambda each: -each.expected_error)),
        unlabelled=tuple(
            evolve(own, language=c) for c, s in summaries.items() for own in s.unlabelled
        ),
        metrics=metrics,
        reliability=tried.result(),
    )


def _added(items: Iterable[Undecided]) -> tuple[Undecided, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    for item in items:
        counts[item.cause, item.detail] += item.count
    return tuple(
        Undecided(cause=cause, detail=detail, count=count)
        for (cause, detail), count in counts.most_common()
    )


def _coverage(run: Run, parts: Mapping[str, Analysis]) -> Coverage:
    """What any language covered counts. What any left untested is listed, with that language."""
    visits: Counter[str] = Counter()
    for part in parts.values():
        visits.update(part.summary.coverage.visits)
    turns = (item for part in parts.values() for item in part.tested.parts.items())
    nowhere = {element: turn for element, turn in turns if element not in visits}
    graph = next(iter(parts.values())).graph
    elements = elements_of(run.scope, parts)
    whole = measure_coverage(graph, dict(visits), nowhere, run.unplanned, run.manifest, elements)
    untested = (
        evolve(gap, reason=f"in {code}, {gap.reason}")
        for code, part in parts.items()
        for gap in part.summary.coverage.untested
    )
    return evolve(whole, untested=tuple(untested))


def _suggestions(summaries: Mapping[str, Summary]) -> Iterator[Suggestion]:
    """Phrases and synonyms keep to their language. A change that has none may serve several."""
    alike: dict[Suggestion, list[Suggestion]] = {}
    for code, summary in summaries.items():
        for suggestion in summary.suggestions:
            own = evolve(suggestion, language=code)
            key = own if own.phrases else evolve(suggestion, episodes=0, findings=())
            alike.setdefault(key, []).append(own)
    return map(_one, alike.values())


def _one(alike: Sequence[Suggestion]) -> Suggestion:
    language = alike[0].language if len({s.language for s in alike}) == 1 else ""
    findings = tuple(name for suggestion in alike for name in suggestion.findings)
    episodes = sum(suggestion.episodes for suggestion in alike)
    return evolve(alike[0], episodes=episodes, language=language, findings=findings)
