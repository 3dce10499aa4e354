"""What came of each of a team's rules and tests, and what its tests add to the coverage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from attrs import evolve

from botsim_core.analyze.gates import verdict_of
from botsim_core.api.element import Element
from botsim_core.api.episode import CONCLUSIVE, Episode
from botsim_core.api.settings import Gates
from botsim_core.api.suite import Case, CaseResult, CaseState, SuiteSummary
from botsim_core.api.summary import Gate, Verdict
from botsim_core.design.index import Index
from botsim_core.text.language_codes import joined
from botsim_core.text.words import capital, quote, shorten

GATE = "max_untested_cases"


class CaseResults:
    """Gathers the episodes of one language."""

    def __init__(self, cases: Sequence[Case], index: Index, locales: Sequence[str]) -> None:
        self._codes = {index.design.language, *locales}
        self.cases = cases
        self.index = index
        self._failed: set[str] = set()
        self._warned: set[str] = set()
        self._held: set[str] = set()
        self._doubts: dict[str, str] = {}
        # The cases that had conversations of their own: why one was lost, or "" if any was not.
        self._own: dict[str, str] = {}
        self.by_tests: set[str] = set()
        self.by_others: set[str] = set()

    def add(self, episode: Episode) -> None:
        if not self.cases:
            return
        self._failed.update(f.element for f in episode.faults if f.severity == "error")
        self._warned.update(f.element for f in episode.faults if f.opinion)
        for case, doubt in episode.cases.items():
            if not doubt:
                self._held.add(case)
            elif case != episode.case:
                self._doubts[case] = min(self._doubts.get(case, doubt), doubt)
        if case := episode.case:
            lost = "" if episode.outcome in CONCLUSIVE else episode.detail
            why = episode.cases.get(case) or lost
            self._own[case] = min(self._own.get(case, why), why)
        (self.by_tests if is_test(episode.case) else self.by_others).update(episode.covered)

    def results(self) -> Iterator[CaseResult]:
        for case in self.cases:
            state, reason = self._state(case)
            yield CaseResult(
                id=case.id, name=case.name, where=case.where, state=state, reason=reason
            )

    def idle_rules(self) -> set[str]:
        """Return the rules that no conversation has put to the test, or has tried to in vain."""
        met = {*self._failed, *self._held, *self._doubts, *filter(self._own.get, self._own)}
        untested = (result.id for result in self.results() if result.state == "untested")
        return {name for name in untested if name not in met and not is_test(name)}

    def _state(self, case: Case) -> tuple[CaseState, str]:
        if case.languages and self._codes.isdisjoint(case.languages):
            return "skipped", f"it is in {joined(case.languages)}"
        if case.id in self._failed:
            return "failed", ""
        doubt = self._doubts.get(case.id) or self._own.get(case.id)
        if doubt or case.id not in self._held:
            return "untested", doubt or case.reason or "it was not played"
        warned = "it is no gate, so a model's opinion that it is broken is only a warning"
        return "passed", warned if case.id in self._warned else ""


def is_test(case: str) -> bool:
    return Element(case).prefix == "test"


def case_named(case: Case | CaseResult) -> str:
    """Name a case with its kind. A name that quotes something itself stands in brackets."""
    name = f"({shorten(case.name, 200)})" if '"' in case.name else quote(case.name)
    return f"the {Element(case.id).prefix} {name}"


def case_gates(gates: Gates, results: Iterable[CaseResult]) -> Iterator[Gate]:
    own = [result for result in results if result.state != "skipped"]
    if untested := [result for result in own if result.state == "untested"]:
        first, more = untested[0], len(untested) - 1
        message = f"{capital(case_named(first))} is untested" + (
            f", as {'is' if more == 1 else 'are'} {more} more." if more else f": {first.reason}."
        )
        holds = len(untested) <= gates.max_untested_cases
        yield Gate(name=GATE, state="holds" if holds else "unknown", message=message)
    elif own:
        is_migration = any(Element(result.id).prefix == "task" for result in own)
        kinds = "task, value and rule" if is_migration else "rule and test"
        yield Gate(name=GATE, state="holds", message=f"Every {kinds} was judged.")


def with_skipped(verdict: Verdict, suite: SuiteSummary | None) -> Verdict:
    """Add to what was not tested the cases that are in no language of the run."""
    if not (count := sum(case.state == "skipped" for case in suite.cases) if suite else 0):
        return verdict
    left = f"{count} of your rules and tests, for being in another language"
    return verdict_of(verdict.gates, verdict.next_input, (*verdict.not_tested, left))


def suite_summary(parts: Mapping[str, CaseResults], visits: Iterable[str]) -> SuiteSummary | None:
    """Each case has the worst of its results in the run's languages."""
    first, order = next(iter(parts.values())), get_args(CaseState)
    if not first.cases:
        return None
    cases = []
    for results in zip(*(part.results() for part in parts.values()), strict=True):
        code, worst = min(zip(parts, results, strict=True), key=lambda r: order.index(r[1].state))
        named = len(parts) > 1 and worst.state == "untested"
        cases.append(evolve(worst, reason=f"in {code}, {worst.reason}") if named else worst)
    design = first.index.design
    own = {intent.element for intent in design.intents}
    own.update(node.element for node in design.nodes if not node.implicit)
    own.update(route.element for route in design.transitions if not route.implicit)
    has_tests = any(is_test(case.id) for case in first.cases)
    covered = own.intersection(visits) if has_tests else set()
    by_tests = {element for part in parts.values() for element in part.by_tests}
    by_others = {element for part in parts.values() for element in part.by_others}
    return SuiteSummary(
        cases=tuple(cases),
        only_by_tests=tuple(sorted(covered - by_others)),
        missed_by_tests=tuple(sorted(covered - by_tests)),
        names={e: first.index.names.of(e) for e in sorted(covered - (by_tests & by_others))},
    )
