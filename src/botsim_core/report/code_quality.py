"""`code-quality.json`, which GitLab shows in a merge request."""

import json

from botsim_core.api.summary import Summary
from botsim_core.report.code_results import run_results
from botsim_core.runs.folder import Run

_SEVERITIES = {"error": "critical", "warning": "minor"}


class CodeQualityReporter:
    def report(self, run: Run, summary: Summary) -> None:
        found = run_results(run, summary)
        issues = [
            {
                "check_name": result.finding.cause,
                "description": result.text.replace("\n", " "),
                "fingerprint": f"{found.name}:{result.finding.id}",
                "severity": _SEVERITIES[result.finding.severity],
                "location": {
                    "path": result.location.path,
                    "lines": {"begin": result.location.line},
                },
            }
            for result in found.results
            if result.finding.accepted is None
        ]
        run.write("code-quality.json", json.dumps(issues, indent=1) + "\n")
