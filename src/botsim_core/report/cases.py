"""What the reports say of a team's rules and tests."""

from collections import Counter
from collections.abc import Iterable, Iterator

from botsim_core.analyze.cases import case_named
from botsim_core.api.element import Element
from botsim_core.api.suite import CaseResult, CaseState
from botsim_core.api.summary import Summary
from botsim_core.text.words import quote, shorten

_STATES: tuple[CaseState, ...] = ("passed", "failed", "untested", "skipped")
_MIGRATED = {"passed": "kept", "failed": "lost", "skipped": "gone with what was lost"}


def case_lines(summary: Summary) -> Iterator[str]:
    """Yield a line that counts the cases of each kind."""
    cases = summary.suite.cases if summary.suite else ()
    words = _MIGRATED if summary.migration else {}
    for kind in ("task", "value", "rule", "test"):
        if counts := Counter(case.state for case in cases if Element(case.id).prefix == kind):
            told = ", ".join(
                f"{counts[state]} {words.get(state, state)}" for state in _STATES if counts[state]
            )
            title = f"The old bot's {kind}s" if summary.migration else f"{kind.title()}s"
            yield f"{title}: {counts.total()} ({told})"


def case_notes(summary: Summary) -> dict[str, list[str]]:
    """Return, by title, the cases that were not judged, and what the tests cover."""
    if (suite := summary.suite) is None:
        return {}

    def named(state: str) -> list[str]:
        own = (case for case in suite.cases if case.state == state)
        return [f"{case.where}, {name(case)}: {shorten(case.reason, 450)}" for case in own]

    def name(case: CaseResult) -> str:
        return case_named(case) if summary.migration else quote(case.name)

    def parts(elements: Iterable[str]) -> list[str]:
        return [suite.names.get(element) or Element(element).label for element in elements]

    if summary.migration:
        gone = [case_named(case) for case in suite.cases if case.state == "failed"]
        return {
            "Lost in the migration": gone,
            "Neither kept nor lost for certain": named("untested"),
        }
    return {
        "Rules and tests that are untested": named("untested"),
        "Rules and tests in no language of this run": named("skipped"),
        "Covered only by your own tests": parts(suite.only_by_tests),
        "Covered, but by none of your own tests": parts(suite.missed_by_tests),
    }
