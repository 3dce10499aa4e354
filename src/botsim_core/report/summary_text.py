"""What every short report says of a run, in plain text that each lays out in its own way."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from botsim_core.analyze.compared_rates import Change
from botsim_core.analyze.subagents import noun_of
from botsim_core.api.client import NO_CLIENT
from botsim_core.api.episode import LOSSES
from botsim_core.api.finding import Finding
from botsim_core.api.nouns import Nouns
from botsim_core.api.summary import LanguageSummary, Suggestion, Summary, Undecided
from botsim_core.report.cases import case_notes
from botsim_core.report.changes import change_lists
from botsim_core.report.intent_text import intent_notes
from botsim_core.report.log_text import log_notes
from botsim_core.text.labels import cause_label, outcome_counts
from botsim_core.text.words import capital, counted, plural, quote, readable, shorten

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
    origin = (
        "Left open by exploring"
        if summary.learnt
        else "Parts of the export that BotSIM cannot read"
    )
    lists = {
        "Accepted": [f"{cause_label(f.cause)} at {where_of(f)}: {f.accepted}" for f in accepted],
        "Accepted with no limit, which may hide new faults (`botsim accept DIR ID` sets one)": [
            f"{f.id}: {cause_label(f.cause)} at {where_of(f)}" for f in accepted if f.blanket
        ],
        "Accepted, but not found in this run": [f"{a.id}: {a.reason}" for a in summary.unmatched],
        "In the overlay file, but not in the bot": summary.stale,
        origin: summary.unrepresented,
        "Rows of --utterances that could not be played": summary.unplayed_utterances,
        "Untested" if summary.coverage.subagents else "Reached, but never judged": [
            f"{readable(g.where)}: {shorten(g.reason, 200)}" for g in untested
        ],
        "User behaviours that were not tried, as the bot or --episodes left no room for them": [
            quote(name) for name in summary.idle_habits
        ],
        **case_notes(summary),
        **change_lists(summary),
    }
    result = {
        f"{title}: {len(items)}": [*items[:_LISTED]] for title, items in lists.items() if items
    }
    if summary.left_out:
        full = summary.episodes["total"] + summary.left_out
        result[f"Conversations left out by --episodes: {summary.left_out}"] = [
            "Faults that only they would show are missed."
            + ("" if summary.partial else f" A full run has {full}.")
        ]
    # Where they are too many, the verdict itself tells of them.
    if (
        gates.get("min_conclusive") == "holds"
        and not summary.migration
        and (undecided := summary.undecided)
    ):
        result[f"Conversations that could not be judged: {sum(u.count for u in undecided)}"] = [
            *map(_reason_line, undecided[:_UNDECIDED])
        ]
    if estimates := summary.estimates:
        count = sum(estimate.count for estimate in estimates)
        title = f"Misses that may be BotSIM's own, and do not count against the bot: {count}"
        result[title] = [*map(_reason_line, estimates[:5])]
    return result | intent_notes(summary) | (log_notes(summary.logs) if summary.logs else {})


def cut_off(summary: Summary) -> int:
    """Count the conversations with a live bot that were lost when the run was stopped."""
    return sum(own.count for own in summary.undecided if own.detail.startswith(LOSSES["cut_off"]))


def _reason_line(reason: Undecided) -> str:
    count = counted(reason.count, "conversation")
    return f"{capital(cause_label(reason.cause))} in {count}: {shorten(reason.detail, 300)}"


def has_design(summary: Summary) -> bool:
    return not summary.audit or "conformance" in summary.checks


def subject_line(summary: Summary) -> str:
    """Say what was tested, and how."""
    if summary.audit:
        if not has_design(summary):
            return f"{summary.bot}, audited with no export"
        return f"{summary.bot} ({summary.platform}), audited from its logs"
    bot = f"The successor of {summary.bot}" if summary.migration else summary.bot
    return f"{bot} ({summary.platform}), {how_tested(summary)}"


def how_tested(summary: Summary) -> str:
    if summary.client == NO_CLIENT:
        return "checked without a live bot"
    return f"{'emulated by' if summary.emulated else 'through'} the client {quote(summary.client)}"


def episodes_line(summary: Summary) -> str:
    counts = f" ({outcome_counts(summary.episodes)})" if summary.episodes["total"] else ""
    retried = f", {counted(summary.retries, 'request')} retried" if summary.retries else ""
    turns = counted(summary.turns, "turn")
    return f"Conversations: {summary.episodes['total']}{counts}, {turns}{retried}"


def outcome_notes(summary: Summary) -> Iterator[str]:
    """Explain the counts of conversations, where they seem to contradict the findings."""
    failed, warned = summary.episodes["failed"], summary.episodes["warned"]
    errors = [finding for finding in summary.findings if finding.severity == "error"]
    has_open_errors = any(finding.accepted is None for finding in errors)
    if failed and errors and not has_open_errors:
        yield (
            "The failed conversations show only errors that you accepted, so they do not fail the "
            "run."
        )
    if has_open_errors and summary.episodes["passed"] and not failed:
        yield (
            "No conversation failed. The errors come from other checks, such as those of the "
            "export."
        )
    is_warned_of = any(f.severity == "warning" and f.episode for f in summary.findings)
    if 0 < warned <= sum(estimate.count for estimate in summary.estimates) and not is_warned_of:
        yield "Those with a warning had a miss that may be BotSIM's own, which makes no finding."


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
    nouns = summary.nouns
    if driven and nouns.subagent != nouns.node:
        nouns = evolve(nouns, node=f"{plural(nouns.node)} and {nouns.subagent}")
    is_part = summary.scope and not all(own.whole for own in summary.scope.parts.values())
    return f"Covered{' in the part that was tested' if is_part else ''}: " + ", ".join(
        f"{s.covered}/{s.total} {plural(noun_of(name, nouns))}"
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


def language_line(own: LanguageSummary, nouns: Nouns) -> str:
    word, routes = HEADLINES[own.verdict.exit_code], own.coverage.transitions
    if not own.episodes["total"]:
        return f"{word}. No conversation was held."
    counts = outcome_counts(own.episodes)
    return (
        f"{word}. {counted(own.episodes['total'], 'conversation')} ({counts}), covered "
        f"{routes.covered}/{routes.total} {plural(nouns.transition)}."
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
