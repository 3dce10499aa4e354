"""What every short report says of a run, in plain text that each lays out in its own way."""

from collections.abc import Sequence

from botsim_core.analyze.compare import Change
from botsim_core.api.client import NO_CLIENT
from botsim_core.api.episode import LOSSES, OUTCOMES
from botsim_core.api.finding import Finding
from botsim_core.api.summary import LanguageSummary, Suggestion, Summary
from botsim_core.report.cases import case_notes
from botsim_core.report.changes import change_lists
from botsim_core.report.intent_text import intent_notes
from botsim_core.report.log_text import log_notes
from botsim_core.text.words import counted, readable, shorten

HEADLINES = {0: "Passed", 1: "Failed", 3: "Inconclusive"}
COMPARED = {0: "No regression", 1: "Regression", 3: "Inconclusive"}
_WARNINGS, _LISTED, _UNDECIDED = 5, 10, 3


def repeats_line(finding: Finding) -> str:
    """Say what the repeats of a finding showed, or nothing if there were none."""
    if not finding.tries:
        return ""
    kind = "Steady" if finding.failures == finding.tries else "Occasional"
    share = finding.failures / finding.tries
    return f"{kind}: it came back in {finding.failures} of {finding.tries} repeats ({share:.0%})."


def where_of(finding: Finding) -> str:
    """Return a finding's place for people: with its line, and with names in their own letters."""
    return readable(str(finding.place or finding.where))


def reach_of(fix: Suggestion) -> str:
    """Say where the need for a fix showed, in the numbers that its findings have."""
    if fix.episodes < fix.finding_episodes:
        return f"{fix.episodes} of {counted(fix.finding_episodes, 'conversation')}"
    if fix.episodes:
        return counted(fix.episodes, "conversation")
    return "a guess" if fix.guessed else "from the export" if fix.findings else "from the phrases"


def worst(findings: Sequence[Finding], most: int) -> list[Finding]:
    """Return up to `most` findings that were not accepted, of which only a few are warnings."""
    errors, warnings = (
        [f for f in findings if f.severity == severity and f.accepted is None]
        for severity in ("error", "warning")
    )
    return [*errors, *warnings[:_WARNINGS]][:most]


def side_notes(summary: Summary) -> dict[str, list[str]]:
    """Return, by title, what fails no run and should still be seen."""
    accepted = [finding for finding in summary.findings if finding.accepted is not None]
    gates = {gate.name: gate.state for gate in summary.verdict.gates}
    # A run that was cut off, or whose bot was down, has that one reason for them all.
    untested = summary.coverage.untested if "max_untested" in gates else ()
    origin = "Left open by exploring" if summary.learnt else "In the export, but not represented"
    lists = {
        "Accepted": [f"{f.cause} at {f.where}: {f.accepted}" for f in accepted],
        "Accepted whatever they show, until `botsim accept DIR ID` lists what that is": [
            f"{f.id}: {f.cause} at {f.where}" for f in accepted if f.blanket
        ],
        "Accepted, but not found in this run": [f"{a.id}: {a.reason}" for a in summary.unmatched],
        "In the overlay, but not in the design": summary.stale,
        origin: summary.unrepresented,
        "Rows of --utterances that could not be played": summary.unplayed_utterances,
        "Untested" if summary.coverage.subagents else "Reached, but never judged": [
            f"{g.where}: {shorten(g.reason, 200)}" for g in untested
        ],
        "Users who had no place in the design, or none within --episodes": summary.idle_habits,
        **case_notes(summary),
        **change_lists(summary),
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
    if (
        gates.get("min_conclusive") == "holds"
        and not summary.migration
        and (undecided := summary.undecided)
    ):
        result[f"Episodes with no verdict: {sum(u.count for u in undecided)}"] = [
            f"{u.cause} x{u.count}: {shorten(u.detail, 200)}" for u in undecided[:_UNDECIDED]
        ]
    if estimates := summary.estimates:
        count = sum(estimate.count for estimate in estimates)
        title = f"Stumbles that may be BotSIM's own, and are no findings: {count}"
        result[title] = [f"{e.cause} x{e.count}: {shorten(e.detail, 200)}" for e in estimates[:5]]
    return result | intent_notes(summary) | (log_notes(summary.logs) if summary.logs else {})


def cut_off(summary: Summary) -> int:
    """Count the conversations with a live bot that were lost when the run was stopped."""
    return sum(own.count for own in summary.undecided if own.detail.startswith(LOSSES["cut_off"]))


def has_design(summary: Summary) -> bool:
    return not summary.audit or "conformance" in summary.checks


def subject_line(summary: Summary) -> str:
    """Say what was tested, and how."""
    if summary.audit:
        if not has_design(summary):
            return f"{summary.bot}, audited with no design"
        return f"{summary.bot} ({summary.platform}), audited from its logs"
    bot = f"The successor of {summary.bot}" if summary.migration else summary.bot
    return f"{bot} ({summary.platform}), {how_tested(summary)}"


def how_tested(summary: Summary) -> str:
    if summary.client == NO_CLIENT:
        return "linted only, with no live client"
    return f"{'emulated by' if summary.emulated else 'through'} the client {summary.client}"


def episodes_line(summary: Summary) -> str:
    counts = ", ".join(f"{summary.episodes[name]} {name}" for name in OUTCOMES)
    retried = f", {counted(summary.retries, 'request')} retried" if summary.retries else ""
    return f"Episodes: {summary.episodes['total']} ({counts}), {summary.turns} turns{retried}"


def token_lines(summary: Summary) -> list[str]:
    if (tokens := summary.tokens) is None:
        return []
    total, count = tokens.total, tokens.conversations
    line = f"Tokens: {total.spent:,} ({total.prompt:,} in prompts, {total.reply:,} in replies)"
    line += f", and {total.cached:,} more from the cache" if total.cached else ""
    each = f". {counted(count, 'conversation')} took {tokens.per_conversation:,} each"
    return [line + (each if count else "")]


def coverage_line(summary: Summary) -> str:
    parts = {name: getattr(summary.coverage, name) for name in ("nodes", "intents", "transitions")}
    if driven := summary.coverage.subagents:
        parts = {name: share for name, share in {**parts, **driven}.items() if share.total}
    is_part = summary.scope and not all(own.whole for own in summary.scope.parts.values())
    return f"Covered{' in the part that was tested' if is_part else ''}: " + ", ".join(
        f"{s.covered}/{s.total} {name}"
        + ("" if s.reachable in (None, s.total) else f" ({s.reachable} can be reached)")
        for name, s in parts.items()
    )


def languages_of(summary: Summary) -> dict[str, LanguageSummary]:
    """Return each language by its label, or nothing for a bot that has only one."""
    rows = {
        f"{code} (with {', '.join(own.locales)})" if own.locales else code: own
        for code, own in summary.languages.items()
    }
    is_plain = len(rows) < 2 and rows.keys() == summary.languages.keys()
    return {} if is_plain and not summary.other_languages else rows


def language_line(own: LanguageSummary) -> str:
    word, routes = HEADLINES[own.verdict.exit_code], own.coverage.transitions
    if not own.episodes["total"]:
        return f"{word}. No conversation was held."
    counts = ", ".join(f"{own.episodes[name]} {name}" for name in OUTCOMES if own.episodes[name])
    return (
        f"{word}. {counted(own.episodes['total'], 'episode')} ({counts}), covered "
        f"{routes.covered}/{routes.total} transitions."
    )


def in_languages(finding: Finding) -> str:
    """Say in which languages a finding shows, or nothing for a bot that has only one."""
    return f" in {', '.join(finding.languages)}" if finding.languages else ""


def trend(change: Change) -> str:
    """Say which way a rate went, and whether chance could explain that."""
    if change.before.value == change.after.value:
        return "the same"
    way = "worse" if change.worse else "better"
    p = "p < 0.001" if change.p < 0.001 else f"p = {change.p:.3f}"
    words = f"significantly {way}" if change.significant else f"{way}, but within chance"
    return f"{words} ({p}), an estimate" if change.estimated else f"{words} ({p})"
