"""What the first screen of the report says: why the verdict is what it is, and what to do next."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botsim_core.api.summary import Summary
from botsim_core.report.gaps import MissingInput
from botsim_core.report.summary_text import cut_off
from botsim_core.text.words import counted, quote, shorten

# An intent is worth a step of its own if it is expected to err so often.
_WEAK = 0.25


class Step(NamedTuple):
    """`view` tells more, and `lines` are to be added to the overlay."""

    text: str
    view: str = ""
    lines: str = ""


def verdict_reasons(summary: Summary) -> Sequence[str]:
    """The last reasons tell what is next and what was not tested, which have their own place."""
    verdict = summary.verdict
    return verdict.reasons[
        : len(verdict.reasons) - bool(verdict.not_tested) - bool(verdict.next_input)
    ]


def next_steps(summary: Summary, lacks: Sequence[MissingInput]) -> Iterator[Step]:
    """Yield what stands between the bot and a pass, and then what would improve it."""
    opened = [finding.severity for finding in summary.findings if finding.accepted is None]
    if errors := opened.count("error"):
        first = next((fix.text for fix in summary.suggestions if fix.severity == "error"), "")
        lead = "Fix the error:" if errors == 1 else f"Fix the {errors} errors. For the first:"
        yield Step(f"{lead} {shorten(first, 240)}", "fixes")
    if summary.partial or summary.untried:
        yield Step("Resume the run, so that its other conversations are played.")
    if count := cut_off(summary):
        yield Step(
            f"Resume the run with the choice to play again the {counted(count, 'conversation')} "
            "that it cut off. The bot may then do their work twice."
        )
    if given := summary.verdict.next_input:
        yield Step(given.text + _opens(given.opens), "coverage" * bool(given.opens), given.lines)
    elif lacks:
        yield Step(lacks[0].text + _opens(lacks[0].opens), "coverage")
    if summary.changes:
        told = counted(len(summary.changes), "change")
        yield Step(f"Read the {told} of behaviour, and check what was meant.", "changes")
    cases = summary.suite.cases if summary.suite else ()
    if count := sum(case.state == "untested" for case in cases):
        what = "the old bot's tasks and rules" if summary.migration else "your rules and tests"
        yield Step(f"See why {count} of {what} could not be judged.", "tests")
    if warnings := opened.count("warning"):
        told = (
            "warning, and fix or accept it"
            if warnings == 1
            else f"{warnings} warnings, and fix or accept each"
        )
        yield Step(f"Read the {told}.", "findings")
    if any(own.new_intents or own.requests for own in summary.unlabelled):
        yield Step("Confirm the intents that BotSIM guessed for your users' words.", "unlabelled")
    health = () if summary.migration else summary.intent_health
    if health and (weakest := health[0]).expected_error >= _WEAK:
        yield Step(
            f"Improve the training phrases of {quote(weakest.intent)}. BotSIM estimates that "
            f"{weakest.expected_error:.0%} of its requests will be misunderstood.",
            "intents",
        )


def _opens(count: int) -> str:
    return f" Up to {counted(count, 'more part')} of the bot can then be tested." if count else ""
