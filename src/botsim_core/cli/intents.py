"""`botsim intents`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import attrs
import typer
from rich.text import Text

from botsim_core.cli import options as o
from botsim_core.cli.console import pipeline_for, show
from botsim_core.pipeline.intents_alone import IntentReport
from botsim_core.report.intent_text import ESTIMATE, health_line, unlabelled_notes
from botsim_core.report.terminal import plain, suggestion_lines
from botsim_core.text.words import counted

_SHOWN = 10
_PRINTED = attrs.filters.exclude("intents", "to_confirm")


def intents(
    source: o.Source,
    utterances: o.Utterances = None,
    logs: Annotated[
        list[Path] | None,
        typer.Option("--logs", metavar="PATH", help="Real conversations. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder, for the fixes and the sheet to confirm."),
    ] = None,
    json_: o.Json = False,
    platform: o.Platform = None,
    languages: o.Languages = None,
    config: o.Config = None,
    set_: o.Set = None,
) -> None:
    """Estimate which intents will fail with real users, and sort users' unlabelled words.

    It talks to no bot. Exits 0, unless gates.max_expected_error is set and does not hold.
    """
    paths = [str(path) for path in logs or ()] or None
    with pipeline_for(
        config,
        set_,
        platform=platform,
        languages=languages or None,
        utterances=utterances,
        logs=paths,
    ) as pipeline:
        report = pipeline.intents(source, out)
    if json_:
        typer.echo(json.dumps(attrs.asdict(report, filter=_PRINTED), indent=1))
    else:
        show(*_lines(report))
    raise typer.Exit(report.verdict.exit_code)


def _lines(report: IntentReport) -> Iterator[Text | str]:
    health = report.intent_health
    if health:
        yield plain(f"The weakest intents, {ESTIMATE}", "bold")
    for each in health[:_SHOWN]:
        yield f"  {health_line(each)}"
        yield from (plain(f"    {reason.text}", "dim") for reason in each.reasons)
    for title, items in unlabelled_notes(report.unlabelled, _SHOWN).items():
        yield plain(f"\n{title}", "bold")
        yield from (f"  {item}" for item in items)
    if report.suggestions:
        yield plain(f"\nFixes: {len(report.suggestions)}", "bold")
        yield from suggestion_lines(report.suggestions[:_SHOWN])
    else:
        yield ""
    if health:
        mean = sum(each.expected_error for each in health) / len(health)
        count = counted(len({each.intent for each in health}), "intent")
        yield (
            f"{report.bot}: {count}. On average, about {mean:.0%} of an intent's requests will be "
            "misunderstood. This estimate is too low if phrases only reword each other, as a "
            "language model's paraphrases do."
        )
    else:
        why = report.intents_not_studied or "it has no intent with training phrases"
        yield f"{report.bot}: no estimate was made, as {why}."
    yield from report.verdict.reasons
    if report.written:
        yield report.written
    elif report.suggestions or report.unlabelled:
        yield "With --out DIR, the fixes and a sheet of the guesses to confirm are written there."
