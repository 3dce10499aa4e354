"""SARIF 2.1.0, which code hosts and editors show at the lines of the export."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from botsim_core.api.summary import Summary
from botsim_core.report.code_results import CodeResults, Location, Result, run_results
from botsim_core.runs.folder import Run
from botsim_core.text.labels import cause_label
from botsim_core.text.words import capital, printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_HELP = (
    "The message says what is wrong, and how to fix it. To let the finding stand, accept it in "
    "BotSIM's overlay file, by the id in brackets."
)


class SarifReporter:
    def report(self, run: Run, summary: Summary) -> None:
        run.write("findings.sarif", sarif_text(run_results(run, summary)))


def sarif_text(found: CodeResults) -> str:
    causes = {cause: n for n, cause in enumerate(sorted({r.finding.cause for r in found.results}))}
    # A reader must not take the few results of a run that tested too little for a sound bot.
    level = "error" if found.exit_code else "note"
    invocation = {
        "executionSuccessful": found.exit_code != 3,
        "exitCode": found.exit_code,
        "toolExecutionNotifications": [
            {"level": level, "message": _message(printable(reason))} for reason in found.reasons
        ],
    }
    driver = {"name": "BotSIM", "version": version("botsim-core"), "rules": [*map(_rule, causes)]}
    run = {
        "tool": {"driver": driver},
        # GitHub keeps the last upload of each id, so two bots of a repository need two.
        "automationDetails": {"id": f"botsim/{Path(found.name).as_posix().strip('./') or 'bot'}/"},
        "invocations": [invocation],
        "results": [_result(result, causes[result.finding.cause]) for result in found.results],
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1, ensure_ascii=False) + "\n"


def _rule(cause: str) -> dict[str, Any]:
    title = {"text": printable(capital(cause_label(cause)))}
    return {
        "id": printable(cause),
        "shortDescription": title,
        "fullDescription": title,
        "help": {"text": _HELP},
    }


def _result(result: Result, rule: int) -> dict[str, Any]:
    finding, location = result.finding, result.location
    physical = {"artifactLocation": _artifact(location), "region": {"startLine": location.line}}
    data: dict[str, Any] = {
        "ruleId": printable(finding.cause),
        "ruleIndex": rule,
        "level": finding.severity,
        "message": _message(result.text),
        "locations": [{"physicalLocation": physical}],
        "partialFingerprints": {
            "botsimFinding/v1": finding.id,
            # GitHub reads only this one, and would otherwise make it from the text of the line.
            "primaryLocationLineHash": f"{hashlib.sha256(finding.id.encode()).hexdigest()[:16]}:1",
        },
        "suppressions": [],
    }
    if finding.accepted is not None:
        reason = printable(finding.accepted)
        data["suppressions"] = [{"kind": "external", "status": "accepted", "justification": reason}]
    if result.is_known is not None:
        data["baselineState"] = "unchanged" if result.is_known else "new"
    if finding.episode:
        data["occurrenceCount"] = max(finding.count, 1)
    if packed := location.packed:
        data["properties"] = {"zipEntry": printable(packed.file), "zipEntryLine": packed.line}
    return data


def _artifact(location: Location) -> dict[str, str]:
    """A name that has percent signs on disk, as Dialogflow's do, has them encoded once more."""
    if (path := Path(location.path)).is_absolute():
        return {"uri": path.as_uri()}
    return {"uri": quote(location.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> dict[str, str]:
    """SARIF reads braces as placeholders and `[text](target)` as a link, unless escaped."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
