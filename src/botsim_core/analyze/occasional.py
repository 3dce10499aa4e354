"""Which differences between two runs' findings are more than a bot's chance."""

from collections.abc import Sequence

from attrs import define, evolve, field

from botsim_core.analyze.compared_tries import ComparedTries, Frequency
from botsim_core.analyze.rates import tests_that_count
from botsim_core.api.finding import Finding, is_open_error
from botsim_core.text.labels import cause_label
from botsim_core.text.words import counted, some

# One-sided, and shared among all findings.
_LEVEL = 0.025


@define
class ByChance:
    """What the tries settle. Any other finding is judged as if the bot always did the same.

    Attributes:
        earlier, later: The ids of the findings of each run that are settled here.
        risen: They come more often than chance explains.
        doubts: Why an error that chance could explain may still be new.
    """

    earlier: set[str] = field(factory=set)
    later: set[str] = field(factory=set)
    risen: list[Finding] = field(factory=list)
    occasional: list[Finding] = field(factory=list)
    doubts: list[str] = field(factory=list)


def sort_by_chance(
    roots: Sequence[tuple[Sequence[Finding], Sequence[Finding]]],
    tries: ComparedTries,
    known: Sequence[Finding],
) -> ByChance:
    """Each of the `roots` is its findings in both runs. The earlier run had all those `known`."""
    measured = [
        (before, after, frequency)
        for before, after in roots
        if (frequency := tries.of_finding({f.id for f in before}, {f.id for f in after}))
    ]
    level = _LEVEL / tests_that_count([frequency.least for *_, frequency in measured], _LEVEL)
    causes = {finding.cause for finding in known if finding.severity == "error"}
    result, unsure = ByChance(), []
    for before, after, frequency in measured:
        if not after and frequency.fall <= level:
            continue
        result.earlier.update(finding.id for finding in before)
        result.later.update(finding.id for finding in after)
        finding = _told((*after, *before)[0], frequency)
        if after and frequency.rise <= level:
            result.risen.append(finding)
            continue
        result.occasional.append(finding)
        is_open = not before and is_open_error(finding)
        if is_open and (frequency.steady or finding.cause not in causes):
            unsure.append(f"{cause_label(finding.cause)} at {finding.where}")
    if unsure:
        result.doubts.append(
            f"Only the later run showed {counted(len(unsure), 'error')}, and too seldom to tell "
            f"whether that is chance: {some(unsure, '; ')}. Run both with more --tries."
        )
    return result


def _told(finding: Finding, frequency: Frequency) -> Finding:
    before, after = frequency.before, frequency.after
    told = f"Where it shows, it came in {after.count} of {after.total} tries"
    return evolve(
        finding,
        message=f"{finding.message} {told}, and before in {before.count} of {before.total}.",
    )
