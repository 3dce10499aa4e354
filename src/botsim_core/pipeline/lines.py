"""Giving the findings of a run their lines in the export."""

from attrs import evolve

from botsim_core.analyze.locating import Locator
from botsim_core.api.errors import BotsimError
from botsim_core.api.summary import Suggestion, Summary
from botsim_core.api.terms import Place
from botsim_core.design.index import Index
from botsim_core.io.export_files import export_files
from botsim_core.io.files import read_json
from botsim_core.io.records import load_record
from botsim_core.report.summary_text import where_of
from botsim_core.runs.folder import Run
from botsim_core.text.words import readable


def with_lines(summary: Summary, run: Run, index: Index) -> Summary:
    """A run that is reported again keeps its lines, as the export may have changed since."""
    findings, count = (*summary.findings, *summary.known), len(summary.findings)
    earlier = _earlier(run) if findings else {}
    findings = tuple(evolve(f, place=f.place or earlier.get(f.id)) for f in findings)
    if not all(finding.place for finding in findings):
        with export_files(run.manifest.source) as files:
            findings = Locator(index, files).located(findings)
    by_id = {finding.id: finding for finding in findings}

    def placed(fix: Suggestion) -> Suggestion:
        own = (by_id[name] for name in fix.findings if by_id[name].where == fix.where)
        return evolve(fix, where=next(map(where_of, own), readable(fix.where)))

    fixes = tuple(map(placed, summary.suggestions))
    return evolve(summary, findings=findings[:count], known=findings[count:], suggestions=fixes)


def _earlier(run: Run) -> dict[str, Place]:
    try:
        data = read_json(run.folder / "summary.json")
        findings = [*data["findings"], *data.get("known", ())]
        return {f["id"]: load_record(f["place"], Place, "") for f in findings if f.get("place")}
    except (BotsimError, LookupError, TypeError, AttributeError):
        return {}
