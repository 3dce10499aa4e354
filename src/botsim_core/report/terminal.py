"""A run's result, laid out for a terminal. Whatever a bot wrote is plain text here."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.text import Text

from botsim_core.design.finding import Finding, Line
from botsim_core.design.text import counted, printable
from botsim_core.remediate.compare import Change, Comparison
from botsim_core.remediate.suggestion import Suggestion
from botsim_core.remediate.summary import Summary
from botsim_core.simulate.episode import OUTCOMES

HEADLINES = {0: "Passed", 1: "Failed", 3: "Inconclusive"}
COMPARED = {0: "No regression", 1: "Regression"}
_COLOURS = {0: "green", 1: "red", 3: "yellow"}
_SHOWN, _WARNINGS, _LISTED, _UNDECIDED = 25, 5, 10, 3


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def steadiness(finding: Finding) -> str:
    """Say what the repeats of a finding showed, or nothing if there were none."""
    if not finding.tries:
        return ""
    kind = "Steady" if finding.failures == finding.tries else "Occasional"
    share = finding.failures / finding.tries
    return f"{kind}: it came back in {finding.failures} of {finding.tries} repeats ({share:.0%})."


def finding_lines(findings: Iterable[Finding]) -> Iterator[Text]:
    for finding in findings:
        label = finding.severity if finding.accepted is None else "accepted"
        times = f" x{finding.count}" if finding.count > 1 else ""
        yield Text.assemble(
            plain(f"{label} {finding.cause}{times}", "bold red" if label == "error" else "yellow"),
            plain(f"  {finding.where}", "bold"),
            plain(f"  [{finding.id}]", "dim"),
        )
        yield plain(f"  {finding.message}")
        if finding.tries:
            yield plain(f"  {steadiness(finding)}")
        yield plain(f"  Fix: {finding.suggestion}")
        if finding.accepted is not None:
            yield plain(f"  Accepted: {finding.accepted}")
        yield Text()


def transcript_lines(transcript: Sequence[Line]) -> Iterator[Text]:
    for line in transcript:
        text = line.text.replace("\n", "\n      ")
        yield Text.assemble((f"{line.speaker:>4}: ", "bold"), plain(text))


def worst(findings: Sequence[Finding], most: int) -> list[Finding]:
    """Return up to `most` findings that were not accepted, of which only a few are warnings."""
    errors, warnings = (
        [f for f in findings if f.severity == severity and f.accepted is None]
        for severity in ("error", "warning")
    )
    return [*errors, *warnings[:_WARNINGS]][:most]


def asides(summary: Summary) -> dict[str, list[str]]:
    """Return, by title, what fails no run and should still be seen. A crash may hide in it."""
    accepted = [finding for finding in summary.findings if finding.accepted is not None]
    lists = {
        "Accepted": [f"{f.cause} at {f.where}: {f.accepted}" for f in accepted],
        "Accepted, but not found in this run": [f"{a.id}: {a.reason}" for a in summary.unmatched],
        "In the overlay, but not in the design": summary.stale,
        "Users who had no place in the design, or none within --episodes": summary.idle_habits,
    }
    result = {
        f"{title}: {len(items)}": [*items[:_LISTED]] for title, items in lists.items() if items
    }
    if summary.left_out:
        full = summary.episodes["total"] + summary.left_out
        result[f"Goals left out by --episodes: {summary.left_out}"] = [
            "Faults that only they would show are missed."
            + ("" if summary.partial else f" A full run has {full}.")
        ]
    # Where they are too many, the verdict itself tells of them.
    enough = any(g.name == "min_conclusive" and g.state == "holds" for g in summary.verdict.gates)
    if enough and (undecided := summary.undecided):
        result[f"Episodes with no verdict: {sum(u.count for u in undecided)}"] = [
            f"{u.cause} x{u.count}: {shorten(u.detail, 200)}" for u in undecided[:_UNDECIDED]
        ]
    return result


def episodes_line(summary: Summary) -> str:
    counts = ", ".join(f"{summary.episodes[name]} {name}" for name in OUTCOMES)
    retried = f", {counted(summary.retries, 'request')} retried" if summary.retries else ""
    return f"Episodes: {summary.episodes['total']} ({counts}), {summary.turns} turns{retried}"


def coverage_line(summary: Summary) -> str:
    parts = {name: getattr(summary.coverage, name) for name in ("nodes", "intents", "transitions")}
    return "Covered: " + ", ".join(f"{s.covered}/{s.total} {name}" for name, s in parts.items())


def _headline(words: str, code: int, reasons: Sequence[str]) -> Text:
    return Text.assemble(
        (f"{words}.", f"bold {_COLOURS[code]}"), *(plain(f" {r}") for r in reasons)
    )


def summary_lines(summary: Summary, folder: Path) -> Iterator[Text]:
    """The verdict comes last, where the eye rests."""
    shown = worst(summary.findings, _SHOWN)
    yield from finding_lines(shown)
    if example := next((finding for finding in shown if finding.episode), None):
        command = shlex.join(["botsim", "replay", str(folder), example.id])
        yield plain(f"To see one happen: {command}\n", "dim")
    accepted = [finding for finding in summary.findings if finding.accepted is not None]
    if hidden := len(summary.findings) - len(shown) - len(accepted):
        yield plain(f"The report has {hidden} more.\n", "dim")
    for title, items in asides(summary).items():
        yield plain(title, "bold")
        yield from (plain(f"  {item}", "dim") for item in items)
        yield Text()
    how = "emulated by" if summary.emulated else "through"
    yield plain(f"{summary.bot} ({summary.platform}), {how} the client {summary.client}")
    yield plain(episodes_line(summary))
    yield plain(coverage_line(summary))
    code = summary.verdict.exit_code
    yield _headline(HEADLINES[code], code, summary.verdict.reasons)


def suggestion_lines(suggestions: Sequence[Suggestion]) -> Iterator[Text]:
    for suggestion in suggestions[:_SHOWN]:
        yield plain(f"Mends {counted(suggestion.episodes, 'episode')}  {suggestion.where}", "bold")
        yield plain(f"  {suggestion.text}\n")


def trend(change: Change) -> str:
    """Say which way a rate went, and whether chance could explain that."""
    if change.before.value == change.after.value:
        return "the same"
    way = "worse" if change.worse else "better"
    p = "p < 0.001" if change.p < 0.001 else f"p = {change.p:.3f}"
    words = f"significantly {way}" if change.significant else f"{way}, but within chance"
    return f"{words} ({p}){', an estimate' * change.estimated}"


def comparison_lines(comparison: Comparison) -> Iterator[Text]:
    yield plain(f"New: {len(comparison.new)}", "bold")
    yield from finding_lines(comparison.new[:_SHOWN])
    for title, findings in {
        "Mended": comparison.mended,
        "Unchanged": comparison.unchanged,
        "Not tried again": comparison.untried,
    }.items():
        yield plain(f"{title}: {len(findings)}", "bold")
        for finding in findings[:_SHOWN]:
            yield plain(f"  {finding.severity} {finding.cause}  {finding.where}  [{finding.id}]")
    yield Text()
    for change in comparison.changes:
        yield plain(f"{change.name}: {change.before} -> {change.after}, {trend(change)}")
    yield _headline(COMPARED[comparison.exit_code], comparison.exit_code, comparison.reasons)
