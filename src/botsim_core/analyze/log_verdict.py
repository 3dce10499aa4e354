"""What a team's logs add to a summary, and the verdict of an audit."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from botsim_core.analyze.gates import finding_gates, verdict_of
from botsim_core.analyze.real_conversations import by_traffic
from botsim_core.api.episode import CONCLUSIVE
from botsim_core.api.finding import Finding
from botsim_core.api.log_figures import LogFigures
from botsim_core.api.settings import Gates
from botsim_core.api.summary import Gate, Summary, Undecided, Verdict
from botsim_core.runs.folder import Run
from botsim_core.text.words import counted

# Users go where they please, so an audit answers for its conversations and not for the design.
_OF_A_RUN = ("max_untested", "min_reachable_coverage", "languages", "translations")
_REPLACED = ("errors", "max_warnings", "min_conclusive")


def audit_verdict(
    verdict: Verdict,
    findings: Sequence[Finding],
    episodes: Mapping[str, int],
    undecided: Sequence[Undecided],
    gates: Gates,
) -> Verdict:
    """Return what the `verdict` of a run comes to, where its episodes are real conversations."""
    total, least = episodes["total"], gates.min_conclusive
    judged = sum(episodes[outcome] for outcome in CONCLUSIVE)
    message = (
        f"{judged} of {counted(total, 'conversation')} could be judged, and a pass needs "
        f"{least * 100:g}%."
    )
    if not (holds := judged >= least * total):
        message = f"Only {message} The commonest reason: {undecided[0].detail}."
    own = Gate(name="min_conclusive", state="holds" if holds else "unknown", message=message)
    kept = (gate for gate in verdict.gates if gate.name not in (*_OF_A_RUN, *_REPLACED))
    return verdict_of((*finding_gates(gates, findings), own, *kept), None, verdict.not_tested)


def with_logs(summary: Summary, run: Run, gates: Gates) -> Summary:
    if (logs := run.log_figures) is None:
        return summary
    audit, verdict = run.manifest.audit, summary.verdict
    findings = tuple(by_traffic(summary.findings, logs, audit=audit))
    lacking = [f"{counted(logs.broken_rows, 'broken row')} of the logs"] * bool(logs.broken_rows)
    if logs.unplayed_tests:
        lacking.append(f"{counted(logs.unplayed_tests, 'scripted test')}, which only a run plays")
    if audit:
        spoken = {code: own for code, own in summary.languages.items() if own.episodes["total"]}
        if len(summary.languages) > 1:
            lacking += (f"the language {code}" for code in summary.languages if code not in spoken)
            verdict = evolve(verdict, not_tested=())
        verdict = audit_verdict(verdict, findings, summary.episodes, summary.undecided, gates)
        checked = (*verdict.gates, _readable(logs, gates))
        summary = evolve(summary, languages=spoken if len(spoken) > 1 else {}, other_languages=())
    else:
        played = [e.change for e in run.episodes() if e.source and e.outcome != "error"]
        changes = sorted(
            filter(None, played), key=lambda c: (bool(c.doubt), len(c.episode), c.episode)
        )
        logs, checked = evolve(logs, replayed=len(played), changes=tuple(changes)), verdict.gates
    verdict = verdict_of(checked, verdict.next_input, [*lacking, *verdict.not_tested])
    return evolve(summary, findings=findings, verdict=verdict, logs=logs, audit=audit)


def _readable(logs: LogFigures, gates: Gates) -> Gate:
    read, least = logs.rows - logs.broken_rows, gates.min_conclusive
    message = (
        f"{read} of {counted(logs.rows, 'row')} could be read, and a pass needs {least * 100:g}%."
    )
    if not logs.turns:
        return Gate(name="readable", state="unknown", message="No user says anything in the logs.")
    if cut := next((row for row in logs.broken if row.hides_more), None):
        message = f"A part of the logs is lost, from {cut.where} on: {cut.problem}."
        return Gate(name="readable", state="unknown", message=message)
    if read < least * logs.rows:
        return Gate(name="readable", state="unknown", message=f"Only {message}")
    return Gate(name="readable", state="holds", message=message)
