"""`summary.md`, short enough for a comment on a pull request."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from botsim_core.analyze.compare import Comparison
from botsim_core.api.finding import Finding
from botsim_core.api.metrics import Rate
from botsim_core.api.scope import BehaviourChange
from botsim_core.api.summary import Summary
from botsim_core.report.cases import case_lines
from botsim_core.report.changes import change_lists, change_rows, change_title, scope_label
from botsim_core.report.log_text import traffic_line
from botsim_core.report.reliability import OCCASIONAL, pass_k_change, reliability_lines
from botsim_core.report.summary_text import (
    COMPARED,
    HEADLINES,
    coverage_line,
    episodes_line,
    has_design,
    how_tested,
    in_languages,
    languages_of,
    outcome_notes,
    repeats_line,
    side_notes,
    subject_line,
    token_lines,
    trend,
    where_of,
    worst,
)
from botsim_core.runs.folder import Run
from botsim_core.text.words import capital, plural, printable, shorten

# GitHub refuses a comment of over 65,536 characters.
_COMMENT = 60_000
_FINDINGS, _SIDE_NOTES, _TEXT = 15, 5, 600
_MARKUP = re.compile(r"[\\`*~\[\]|$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


class MarkdownReporter:
    def report(self, run: Run, summary: Summary) -> None:
        run.write("summary.md", _comment(_summary(summary)) + "\n")


def _comment(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    if len(text) <= _COMMENT:
        return text
    return text[:_COMMENT].rpartition("\n")[0] + "\n\nThe rest is in `report.html`."


def _literal(text: str) -> str:
    """Return text in which no markup, address, @mention or #reference takes effect."""
    flat = shorten(" ".join(printable(text).split()), _TEXT)
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", flat), quote=False)
    # A word joiner, which has no width, hides these from the hosts that make links of them.
    return re.sub(r"[@#]", r"\g<0>&#8288;", escaped)


def _share(rate: Rate) -> str:
    return f"{rate}, {rate.low:.0%} to {rate.high:.0%}" if rate.total else ""


def _findings(findings: Sequence[Finding], total: int) -> Iterator[str]:
    for finding in findings:
        label = finding.severity if finding.accepted is None else "accepted"
        times = f", {finding.count} conversations" if finding.count > 1 else ""
        times += f" {_literal(in_languages(finding))}" if finding.languages else ""
        where = _literal(where_of(finding))
        yield f"- **{label}** {_literal(finding.cause)}{times}: {where} `{finding.id}`"
        yield f"  - {_literal(finding.message)} {repeats_line(finding)}".rstrip()
        if traffic := traffic_line(finding):
            yield f"  - {traffic}"
        yield f"  - Fix: {_literal(finding.suggestion)}"
    if total > len(findings):
        yield f"- {total - len(findings)} more, in `report.html`"
    yield ""


def _summary(summary: Summary) -> Iterator[str]:
    yield f"## BotSIM: {HEADLINES[summary.verdict.exit_code]}{scope_label(summary)}\n"
    tested = f"Tested: {_literal(summary.bot)}, {_literal(how_tested(summary))}"
    yield f"{_literal(subject_line(summary)) if summary.audit or summary.migration else tested}\n"
    yield from (f"- {_literal(reason)}" for reason in summary.verdict.reasons)
    yield from (f"- {line}" for line in (episodes_line(summary), *outcome_notes(summary)))
    yield from (f"- {line}" for line in token_lines(summary))
    yield from (f"- {line}" for line in (*case_lines(summary), *reliability_lines(summary)))
    yield f"- {coverage_line(summary)}\n" if has_design(summary) and not summary.migration else ""
    if (given := summary.verdict.next_input) and given.lines:
        yield f"To test more, add to {_literal(given.file)}:\n"
        # No text can end a block that is marked by its indent.
        yield "".join(f"    {line}\n" for line in printable(given.lines).splitlines())
    yield from _languages(summary)
    metrics = summary.metrics
    yield (
        "| With 95% intervals | Passed | Requests misunderstood | Answers refused or misread | "
        "Other errors |"
    )
    yield "|---|---|---|---|---|"
    sections = {
        "All": metrics.all,
        "Practice phrases": metrics.dev,
        "Held-back phrases": metrics.eval,
    }
    for name, section in sections.items():
        figures = section.overall
        rates = figures.passed, figures.intent_errors, figures.entity_errors, figures.other_errors
        label = f"{name} (estimate)" if section.estimated else name
        if figures.passed.total:
            yield f"| {label} | {' | '.join(map(_share, rates))} |"
    if metrics.all.estimated:
        yield "\nEstimates come from BotSIM's own intent model, not from your platform's."
    if total := sum(finding.accepted is None for finding in summary.findings):
        yield "\n### Findings\n"
        yield from _findings(worst(summary.findings, _FINDINGS), total)
    yield from _changes(summary.changes)
    # These titles hold the name of a branch, which anybody may have chosen.
    named = tuple(change_lists(summary))
    for title, items in side_notes(summary).items():
        yield f"\n### {_literal(title) if title.startswith(named) else title}\n"
        yield from (f"- {_literal(item)}" for item in items[:_SIDE_NOTES])


def _changes(changes: Sequence[BehaviourChange]) -> Iterator[str]:
    if changes:
        yield f"\n### Changes of behaviour: {len(changes)}\n"
    for change in changes[:_FINDINGS]:
        yield f"- {_literal(change_title(change))}"
        for label, text in change_rows(change):
            lead = f"**{label}:** " if label in ("before", "now") else f"{label}: " if label else ""
            yield f"  - {lead}{_literal(text)}"
    if hidden := len(changes[_FINDINGS:]):
        yield f"- {hidden} more, in `report.html`"


def _languages(summary: Summary) -> Iterator[str]:
    if not (rows := languages_of(summary)):
        return
    ways = capital(plural(summary.nouns.transition))
    yield f"| Language | Verdict | Conversations | Passed | {_literal(ways)} covered |"
    yield "|---|---|---|---|---|"
    for label, own in rows.items():
        word, routes = HEADLINES[own.verdict.exit_code], own.coverage.transitions
        figures = f"{own.episodes['total']} | {own.passed} | {routes.covered}/{routes.total}"
        yield f"| {_literal(label)} | {word} | {figures} |"
    yield ""


def comparison_markdown(comparison: Comparison) -> str:
    lines = [f"## BotSIM: {COMPARED[comparison.exit_code]}\n"]
    lines += [f"- {_literal(reason)}" for reason in comparison.reasons]
    lines += [f"- {line}" for line in pass_k_change(comparison)]
    lines += ["", "| Metric | Before | After | Change |", "|---|---|---|---|"]
    lines += [f"| {c.label} | {c.before} | {c.after} | {trend(c)} |" for c in comparison.changes]
    lines.append("")
    lists = {"New": comparison.new, "Fixed": comparison.mended, OCCASIONAL: comparison.occasional}
    for title, findings in lists.items():
        if findings:
            lines += [f"### {title}\n", *_findings(findings[:_FINDINGS], len(findings))]
    unchanged, untried = len(comparison.unchanged), len(comparison.untried)
    return _comment([*lines, f"Findings unchanged: {unchanged}. Not tried again: {untried}."])
