"""Findings as the first release stored them, with no symptoms."""

from attrs import evolve

from botsim_core.analyze.findings import Findings
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index
from botsim_core.runs.folder import Run


def with_symptoms(stored: tuple[Finding, ...], run: Run) -> tuple[Finding, ...]:
    """Work the symptoms out from the episodes, so that such a run can be accepted and compared."""
    if all(f.symptoms for f in stored) or not all(map(run.has, ("design.json", "lint.json"))):
        return stored
    findings = Findings(Index(run.design), run.lint)
    for episode in run.episodes():
        findings.add(episode)
    shown = {finding.id: finding.symptoms for finding, _ in findings.result()}
    return tuple(
        evolve(f, symptoms=shown.get(f.id, ()), blanket=f.accepted is not None) for f in stored
    )
