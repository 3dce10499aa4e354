"""The list of a team's rules and tests, which a run keeps to from its goals to its report."""

from collections.abc import Mapping, Sequence

from botsim_core.api.element import Element
from botsim_core.api.errors import BotsimError
from botsim_core.api.suite import Case, SuiteCheck
from botsim_core.runs.folder import Run
from botsim_core.text.words import quote


def cases_of(checks: Mapping[str, object]) -> list[Case]:
    suites = (check for check in checks.values() if isinstance(check, SuiteCheck))
    return [case for check in suites for case in check.cases()]


def check_same_cases(run: Run, cases: Sequence[Case]) -> None:
    """A rule that came later was never hunted for, and would judge only some of the episodes."""
    before, now = ({(case.id, case.digest) for case in each} for each in (run.cases, cases))
    if changed := before ^ now:
        case = Element(min(changed)[0])
        raise BotsimError(
            f"The {case.prefix} {quote(case.name)} has changed since this run's conversations were "
            "planned. Start a new run.",
            cli="Or plan them again with `botsim goals`.",
        )
