"""Asking the checks that a language model drives. They judge apart, so they undo nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from botsim_core.api.check import OpinionCheck
from botsim_core.api.episode import Fault
from botsim_core.api.errors import PluginError
from botsim_core.api.finding import Line
from botsim_core.api.goal import Goal
from botsim_core.api.llm import ModelError
from botsim_core.api.suite import Case, SuiteCheck
from botsim_core.text.words import words


class Opinions(NamedTuple):
    """The faults name their check. What came before a `failure` stands."""

    faults: list[Fault]
    cases: dict[str, str]
    failure: ModelError | None


class Readers:
    """A run's `OpinionCheck`s, and the team's rules in plain words that hold in one language."""

    def __init__(self, checks: Mapping[str, object], codes: Sequence[str]) -> None:
        self.checks = {n: check for n, check in checks.items() if isinstance(check, OpinionCheck)}
        suites = (c for c in checks.values() if self.checks and isinstance(c, SuiteCheck))
        self.rules: list[Case] = [
            case
            for suite in suites
            for case in suite.cases()
            if case.in_words and not (case.languages and set(codes).isdisjoint(case.languages))
        ]

    async def read(self, goal: Goal, lines: Sequence[Line]) -> Opinions:
        """`lines` must be masked as they will be stored."""
        faults: list[Fault] = []
        cases: dict[str, str] = {}
        spoke = any(line.speaker == "bot" and line.text for line in lines)
        try:
            for name, check in self.checks.items() if spoke else ():
                async for found in check.opinions(goal, lines, self.rules):
                    if isinstance(found, Fault):
                        faults.append(_evidenced(found, name, lines))
                    else:
                        cases[found.case] = cases.get(found.case) or found.doubt
        except ModelError as error:
            unread = {rule.id: detail_of(error) for rule in self.rules}
            return Opinions(faults, unread | cases, error)
        return Opinions(faults, cases, None)


def detail_of(error: ModelError) -> str:
    """Return an error's words as an episode keeps them."""
    text = error.problem.removesuffix(".")
    return text[:1].lower() + text[1:]


def _evidenced(fault: Fault, check: str, lines: Sequence[Line]) -> Fault:
    quoted = words(fault.observed)
    if not (fault.opinion and quoted and 0 <= fault.line < len(lines)) or (
        quoted not in words(lines[fault.line].text)
    ):
        raise PluginError(f"The check {check!r} gave an opinion that does not quote its line.")
    return evolve(fault, check=check, analytics_only=False, wish=None)
