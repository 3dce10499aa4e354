"""`botsim lint`."""

import json
import sys
from collections import Counter
from contextlib import nullcontext, redirect_stdout

import typer
from attrs import evolve

from botsim_core.analyze.locating import Locator
from botsim_core.analyze.summary import finding_data
from botsim_core.cli import options as o
from botsim_core.cli.code_hosts import Annotations, Sarif, publish
from botsim_core.cli.console import pipeline_for, show
from botsim_core.io.export_files import ExportFiles
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.parsing import open_export
from botsim_core.report.code_results import CodeResults, code_results
from botsim_core.report.terminal import finding_lines
from botsim_core.text.language_codes import joined
from botsim_core.text.words import counted


def lint(
    source: o.Source,
    json_: o.Json = False,
    platform: o.Platform = None,
    languages: o.Languages = None,
    config: o.Config = None,
    set_: o.Set = None,
    sarif: Sarif = None,
    annotations: Annotations = False,
) -> None:
    """Check an export without talking to the bot.

    Exits 1 on an error that was not accepted, or on more warnings than gates.max_warnings.
    """
    with pipeline_for(config, set_, platform=platform, languages=languages or None) as pipeline:
        settings, registry = configured(pipeline)
        with open_export(source, settings, registry) as export:
            findings = Locator(export.index, ExportFiles(export.path)).located(export.findings())
    severities = [finding.severity for finding in findings if finding.accepted is None]
    errors, warnings = severities.count("error"), severities.count("warning")
    if json_:
        typer.echo(json.dumps({"findings": [finding_data(f) for f in findings]}, indent=1))
    else:
        show(*(f"Not checked: {w.message} ({w.place})\n" for w in export.design.warnings))
        if export.unread:
            show(f"Not checked: the translation into {joined(export.unread)}, which is not read.\n")
        # The errors come last, where the eye rests.
        show(
            *finding_lines(sorted(findings, key=lambda f: f.severity == "error" and not f.accepted))
        )
        accepted = len(findings) - len(severities)
        more = f", {accepted} accepted" if accepted else ""
        codes = f" in {joined(export.chosen)}" if export.default.languages else ""
        show(
            f"{export.design.name} ({export.platform.name}){codes}: {counted(errors, 'error')}, "
            f"{counted(warnings, 'warning')}{more}"
        )
    most = settings.gates.max_warnings
    open_warnings = (f for f in findings if f.severity == "warning" and f.accepted is None)
    by_language = Counter(code for finding in open_warnings for code in finding.languages or [""])
    too_many = most is not None and max(by_language.values(), default=0) > most
    code = 1 if errors or too_many else 0
    reasons = [f"There are more warnings than the {most} that are allowed."] if too_many else []

    def results() -> CodeResults:
        found = code_results(source, export.design, findings)
        return evolve(found, exit_code=code, reasons=reasons)

    # GitHub reads both streams, and JSON must stand alone in its own.
    with redirect_stdout(sys.stderr) if json_ else nullcontext():
        publish(results, sarif, annotations)
    raise typer.Exit(code)
