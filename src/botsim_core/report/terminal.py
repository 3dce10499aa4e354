"""A run's result, laid out for a terminal. Whatever a bot wrote is plain text here."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from botsim_core.analyze.compare import Comparison
from botsim_core.api.finding import Finding, Line
from botsim_core.api.scope import BehaviourChange
from botsim_core.api.summary import Suggestion, Summary
from botsim_core.report.cases import case_lines
from botsim_core.report.changes import change_rows, change_title, scope_label
from botsim_core.report.intent_text import trial_line
from botsim_core.report.log_text import traffic_line
from botsim_core.report.reliability import OCCASIONAL, pass_k_change, reliability_lines
from botsim_core.report.summary_text import (
    COMPARED,
    HEADLINES,
    coverage_line,
    cut_off,
    episodes_line,
    has_design,
    in_languages,
    language_line,
    languages_of,
    outcome_notes,
    reach_of,
    repeats_line,
    side_notes,
    subject_line,
    token_lines,
    trend,
    where_of,
    worst,
)
from botsim_core.text.words import counted, printable

_COLOURS = {0: "green", 1: "red", 3: "yellow"}
_SIDES = {"before": "red", "now": "green"}
_SHOWN, _CHANGES = 25, 10


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def finding_lines(findings: Iterable[Finding]) -> Iterator[Text]:
    for finding in findings:
        label = finding.severity if finding.accepted is None else "accepted"
        times = f" ({finding.count} conversations)" if finding.count > 1 else ""
        yield Text.assemble(
            plain(f"{label} {finding.cause}{times}", "bold red" if label == "error" else "yellow"),
            plain(in_languages(finding)),
            plain(f"  {where_of(finding)}", "bold"),
            plain(f"  [{finding.id}]", "dim"),
        )
        yield plain(f"  {finding.message}")
        if finding.tries:
            yield plain(f"  {repeats_line(finding)}")
        if traffic := traffic_line(finding):
            yield plain(f"  {traffic}")
        yield plain(f"  Fix: {finding.suggestion}")
        if finding.accepted is not None:
            yield plain(f"  Accepted: {finding.accepted}")
        yield Text()


def transcript_lines(transcript: Sequence[Line]) -> Iterator[Text]:
    for line in transcript:
        text = line.text.replace("\n", "\n      ")
        yield Text.assemble((f"{line.speaker:>4}: ", "bold"), plain(text))


def change_lines(changes: Sequence[BehaviourChange]) -> Iterator[Text]:
    for change in changes[:_CHANGES]:
        yield Text.assemble(("changed", "cyan"), plain(f"  {change_title(change)}", "bold"))
        for label, text in change_rows(change):
            lead = f"{label}:" if label else ""
            yield Text.assemble((f"{lead:>9} ", "bold"), plain(text, _SIDES.get(label, "")))
        yield Text()
    if hidden := len(changes[_CHANGES:]):
        yield plain(f"The report has {counted(hidden, 'more change')} of behaviour.\n", "dim")


def _headline(words: str, code: int, reasons: Sequence[str]) -> Text:
    return Text.assemble(
        (f"{words}.", f"bold {_COLOURS[code]}"), *(plain(f" {r}") for r in reasons)
    )


def summary_lines(summary: Summary, folder: Path) -> Iterator[Text]:
    """The verdict comes last, where the eye rests."""
    yield from change_lines(summary.changes)
    shown = worst(summary.findings, _SHOWN)
    yield from finding_lines(shown)
    accepted = [finding for finding in summary.findings if finding.accepted is not None]
    if hidden := len(summary.findings) - len(shown) - len(accepted):
        yield plain(f"The report has {counted(hidden, 'more finding')}.\n", "dim")
    if not summary.audit and (example := next((f for f in shown if f.episode), None)):
        command = shlex.join(["botsim", "replay", str(folder), example.id])
        yield plain(f"To see one happen: {command}\n", "dim")
    for title, items in side_notes(summary).items():
        yield plain(title, "bold")
        yield from (plain(f"  {item}", "dim") for item in items)
        yield Text()
    if count := cut_off(summary):
        yield plain(
            f"To play again the {counted(count, 'conversation')} that the run cut off, add "
            "--resume --set run.rerun_cut_off=true. The bot may then do their work twice.\n"
        )
    if (given := summary.verdict.next_input) and given.lines:
        yield plain(f"To test more, add to {given.file}:", "bold")
        yield plain(f"{given.lines}\n")
    yield plain(subject_line(summary))
    yield from map(plain, (episodes_line(summary), *outcome_notes(summary)))
    if has_design(summary) and not summary.migration:
        yield plain(coverage_line(summary))
    yield from map(plain, (*case_lines(summary), *reliability_lines(summary)))
    yield from map(plain, token_lines(summary))
    rows = languages_of(summary)
    for label, own in rows.items():
        name = f"  {label}:".ljust(max(map(len, rows)) + 4)
        yield Text.assemble(
            plain(name, _COLOURS[own.verdict.exit_code]), language_line(own, summary.nouns)
        )
    code = summary.verdict.exit_code
    yield _headline(HEADLINES[code] + scope_label(summary), code, summary.verdict.reasons)


def suggestion_lines(suggestions: Sequence[Suggestion]) -> Iterator[Text]:
    for suggestion in suggestions[:_SHOWN]:
        language = f" in {suggestion.language}" if suggestion.language else ""
        title = f"{suggestion.severity or 'suggested'}{language}, {reach_of(suggestion)}"
        style = "bold red" if suggestion.severity == "error" else "bold"
        yield plain(f"{title}  {suggestion.where}".rstrip(), style)
        yield from [plain(f"  {suggestion.problem}")] if suggestion.problem else ()
        yield plain(f"  {suggestion.text} {trial_line(suggestion)}".rstrip() + "\n")
    if more := len(suggestions[_SHOWN:]):
        yield plain(f"The sheet has {counted(more, 'more suggestion')}.\n", "dim")


def comparison_lines(comparison: Comparison) -> Iterator[Text]:
    yield plain(f"New: {len(comparison.new)}", "bold")
    yield from finding_lines(comparison.new[:_SHOWN])
    for title, findings in {
        "Fixed": comparison.mended,
        "Unchanged": comparison.unchanged,
        "Not tried again": comparison.untried,
        **({OCCASIONAL: comparison.occasional} if comparison.occasional else {}),
    }.items():
        yield plain(f"{title}: {len(findings)}", "bold")
        for finding in findings[:_SHOWN]:
            yield plain(
                f"  {finding.severity} {finding.cause}  {where_of(finding)}  [{finding.id}]"
            )
    yield Text()
    for change in comparison.changes:
        yield plain(f"{change.label}: {change.before} -> {change.after}, {trend(change)}")
    yield from map(plain, pass_k_change(comparison))
    yield _headline(COMPARED[comparison.exit_code], comparison.exit_code, comparison.reasons)
