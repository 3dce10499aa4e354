"""The result of a run, as `summary.json` holds it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs
from attrs.filters import exclude

from botsim_core.analyze.cases import CaseResults, case_gates, suite_summary, with_skipped
from botsim_core.analyze.combined import Analysis, combined, language_summary
from botsim_core.analyze.coverage import measure_coverage
from botsim_core.analyze.findings import Findings
from botsim_core.analyze.gates import RunProgress, decide
from botsim_core.analyze.language_verdicts import language_verdict, run_verdict
from botsim_core.analyze.log_verdict import audit_verdict, with_logs
from botsim_core.analyze.merged_findings import MergedFindings
from botsim_core.analyze.metrics import MetricsCollector
from botsim_core.analyze.migration import MigrationResults, migration_verdict
from botsim_core.analyze.model_use import ModelFailures, token_summary
from botsim_core.analyze.next_input import next_input
from botsim_core.analyze.not_tested import not_tested
from botsim_core.analyze.old_findings import with_symptoms
from botsim_core.analyze.reliability import TriedGoals
from botsim_core.analyze.scoped import elements_of, in_part, is_idle, part_verdict, with_scope
from botsim_core.analyze.simulator_faults import SimulatorFaults
from botsim_core.analyze.stale import stale_in_all
from botsim_core.analyze.subagents import required_parts
from botsim_core.analyze.suggestions import for_findings, suggest
from botsim_core.analyze.tried_fixes import UsableProbes, with_trials
from botsim_core.analyze.untested import UntestedParts
from botsim_core.api.element import Kind
from botsim_core.api.episode import CONCLUSIVE, LOSSES, Reproduction
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Gates
from botsim_core.api.summary import Summary, Undecided
from botsim_core.design.graph import Graph
from botsim_core.io.files import read_json
from botsim_core.io.records import dump, load_record
from botsim_core.runs.folder import Run, default_design
from botsim_core.text.labels import cause_label
from botsim_core.text.words import counted, quote

_DETAILS = 1000


def summarise(run: Run, graphs: Mapping[str, Graph], overlay: Overlay, gates: Gates) -> Summary:
    """Judge each of a run's languages by itself, and then all together."""
    manifest, default = run.manifest, default_design(run)
    findings = MergedFindings.of_run(run, {code: graph.index for code, graph in graphs.items()})
    parts = {
        code: _analyse(run.in_language(code), graph, findings.languages[code], gates)
        for code, graph in graphs.items()
    }
    shortest = {reproduction.finding: reproduction for reproduction in run.reproductions()}
    found = tuple(_reproduced(f, shortest.get(f.id)) for f, _ in findings.result())
    found = in_part(found, scope := run.scope, next(iter(graphs.values())).index)
    locales = {code: own.locales for code, own in manifest.languages.items()}
    tested = {*graphs, *(code for own in locales.values() for code in own)}
    others = tuple(code for code in default.languages if code not in tested)
    summary = next(iter(parts.values())).summary
    if findings.has_several:
        verdicts = {code: part.summary.verdict for code, part in parts.items()}
        verdict = run_verdict(verdicts, found, manifest, others)
        summary = attrs.evolve(combined(run, parts), verdict=verdict)
    suite = suite_summary({code: p.cases for code, p in parts.items()}, summary.coverage.visits)
    designs = {default.language: default} | {c: graph.index.design for c, graph in graphs.items()}
    summary = attrs.evolve(
        summary,
        findings=found,
        unmatched=findings.unmatched(),
        stale=tuple(stale_in_all(overlay, list(designs.values()))),
        languages={c: language_summary(p.summary, locales.get(c, ())) for c, p in parts.items()},
        other_languages=others,
        suite=suite,
        tokens=token_summary(run),
        verdict=summary.verdict if manifest.migration else with_skipped(summary.verdict, suite),
    )
    summary = with_scope(with_logs(summary, run, gates), scope, run.baseline)
    fixes = for_findings(summary.suggestions, summary.findings, findings.merged_ids())
    return attrs.evolve(summary, suggestions=fixes)


def _analyse(run: Run, graph: Graph, findings: Findings, gates: Gates) -> Analysis:
    """Read the episodes of one language once."""
    manifest, index = run.manifest, graph.index
    meter = MetricsCollector(index, stand_in=manifest.stand_in)
    details: Counter[tuple[str, str]] = Counter()
    tested, estimates, tried = (
        UntestedParts(index, required_parts(graph, manifest)),
        SimulatorFaults(index.names),
        TriedGoals(),
    )
    cases = CaseResults(run.cases, index, manifest.locales_of(index.design.language))
    if manifest.migration:
        cases = MigrationResults(run.cases, index, [(goal.id, goal.case) for goal in run.goals()])
        # Each case must be judged, and it does not matter how many conversations that took.
        gates = attrs.evolve(gates, min_conclusive=0)
    study, probes = run.intent_study, UsableProbes()
    models = ModelFailures()
    turns = retries = 0
    unplayed = list(manifest.unplayed_utterances)
    untried: Counter[str] = Counter()
    for episode in run.episodes():
        findings.add(episode)
        meter.add(episode)
        tested.add(episode)
        estimates.add(episode)
        cases.add(episode)
        probes.add(episode)
        tried.add(episode)
        models.add(episode)
        if (probe := episode.probe) and probe.source == "real" and episode.taken is None:
            unplayed.append(
                f"{quote(probe.text)}: {episode.detail or cause_label(episode.cause or '')}"
            )
        turns += episode.turns
        retries += episode.retries
        if episode.outcome not in CONCLUSIVE:
            key = (episode.cause or "", episode.detail.removeprefix(LOSSES["not_tried"]))
            if episode.loss == "not_tried":
                untried[key[1]] += 1
            details[
                key if key in details or len(details) < _DETAILS else (key[0], "for other reasons")
            ] += 1
    undecided = tuple(
        Undecided(cause=cause, detail=detail, count=count)
        for (cause, detail), count in sorted(details.items(), key=lambda item: (-item[1], item[0]))
    )
    scope, metrics = run.scope, meter.result()
    found = in_part((finding for finding, _ in findings.result()), scope, index)
    part = elements_of(scope, [index.design.language])
    coverage = measure_coverage(graph, tested.visits, tested.parts, run.unplanned, manifest, part)
    counts = metrics.all.overall.episodes
    # A rule may be about another part of the bot than the one that is tested.
    idle = cases.idle_rules() if part is not None else set()
    progress = RunProgress(
        goals=manifest.goals,
        undecided=undecided,
        untried=untried,
        pending_checks=manifest.pending_checks,
        health=[h for h in study.health if part is None or Kind.INTENT.of(h.intent) in part],
        model_gates=list(models.gates(audit=manifest.audit)),
        nouns=index.design.nouns,
        case_gates=list(case_gates(gates, (own for own in cases.results() if own.id not in idle))),
        not_tested=list(
            not_tested(index, manifest, coverage, len(unplayed), counts["inconclusive"])
        ),
        next_input=lambda: (
            None
            if manifest.audit or manifest.migration
            else next_input(graph, coverage, tested.parts, found, manifest)
        ),
    )
    verdict = decide(gates, found, metrics, coverage, findings.accepted_counts(), progress)
    if scope:
        hint, left = progress.next_input, [f"{counted(len(idle), 'rule')} that did not come up"]
        verdict = attrs.evolve(verdict, not_tested=(*verdict.not_tested, *left * bool(idle)))
        verdict = part_verdict(verdict, scope, index, gates, found, coverage, metrics, hint)
    if manifest.migration:
        verdict = migration_verdict(verdict, index, manifest)
    if manifest.audit:
        verdict = audit_verdict(verdict, found, counts, undecided, gates)
    elif manifest.languages and not is_idle(part, manifest.languages[index.design.language]):
        verdict = language_verdict(verdict, index.design.language, manifest, gates, found)
    observed = () if manifest.migration else suggest(index, findings.observed())
    summary = Summary(
        bot=index.design.name,
        platform=manifest.platform,
        client=manifest.client,
        emulated=manifest.emulated,
        partial=counts["total"] < manifest.goals,
        verdict=verdict,
        episodes=counts,
        turns=turns,
        checks=manifest.checks,
        retries=retries,
        simulation_seconds=manifest.simulation_seconds,
        coverage=coverage,
        findings=found,
        untried=untried.total(),
        left_out=manifest.left_out,
        idle_habits=tuple(name for name, goals in manifest.habits.items() if not goals),
        undecided=undecided,
        estimates=estimates.result(),
        unrepresented=tuple(f"{w.message} ({w.place})" for w in index.design.warnings),
        migration=manifest.migration,
        learnt=index.design.learnt,
        unplayed_utterances=tuple(sorted(unplayed)),
        suggestions=with_trials(index, observed, study.suggestions, probes),
        intent_health=study.health,
        unlabelled=(study.unlabelled,) if study.unlabelled else (),
        intents_not_studied=study.skipped,
        metrics=metrics,
        reliability=tried.result(),
        nouns=index.design.nouns,
    )
    return Analysis(summary, graph, meter, tested, cases, tried)


def _reproduced(finding: Finding, again: Reproduction | None) -> Finding:
    # An acceptance may have split the finding since.
    if again is None or again.episode.id != finding.episode:
        return finding
    transcript = again.episode.transcript
    return attrs.evolve(finding, transcript=transcript, tries=again.tries, failures=again.failures)


def finding_data(finding: Finding) -> dict[str, Any]:
    public = exclude("explains", "also", "known_as", "trace", "seconds")
    return {"id": finding.id, **attrs.asdict(finding, filter=public)}


def summary_data(summary: Summary) -> dict[str, Any]:
    """Return the content of `summary.json`."""
    findings = [finding_data(finding) for finding in summary.findings]
    unmatched = [dump(accepted) for accepted in summary.unmatched]
    known = [finding_data(finding) for finding in summary.known]
    return {**attrs.asdict(summary), "findings": findings, "unmatched": unmatched, "known": known}


def read_summary(run: Run) -> Summary:
    """Return the summary that a run folder holds."""
    path = run.folder / "summary.json"
    # The manifest tells a folder that is no run, and one of a newer format.
    if run.manifest and not path.is_file():
        stage = "report" if run.has("episodes.jsonl") else "simulate"
        raise BotsimError(f"{path} is missing. Run `botsim {stage} {run.folder}` first.")
    data = read_json(path)
    for findings in map(data.get, ("findings", "known")) if isinstance(data, dict) else ():
        for finding in findings if isinstance(findings, list) else ():
            if isinstance(finding, dict):
                finding.pop("id", None)
    summary = load_record(data, Summary, str(path))
    return attrs.evolve(summary, findings=with_symptoms(summary.findings, run))
