"""The rates of two runs side by side, with a test of each difference."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, frozen

from botsim_core.analyze.compared_run import SPLITS, ComparedRun
from botsim_core.analyze.compared_tries import ComparedTries
from botsim_core.analyze.rates import holm, paired_p, rate, unpaired_p
from botsim_core.api.metrics import Rate

_LEVEL = 0.05
_LABELS = {
    "conclusive episodes": "conversations judged",
    "flows passed": "tasks passed",
    "flows completed": "tasks completed",
    "flows with entity errors": "tasks with a refused or misread answer",
    "flows with other errors": "tasks with other errors",
    "intent errors, training phrases": "training phrases misunderstood",
    "intent errors, dev": "practice phrases misunderstood",
    "intent errors, eval": "held-back phrases misunderstood",
}
# The counts of flow episodes that are compared, and whether more is better.
_FLOW_RATES = {
    "passed": ("flows passed", True),
    "completed": ("flows completed", True),
    "entity": ("flows with entity errors", False),
    "other": ("flows with other errors", False),
}


@frozen(kw_only=True)
class Change:
    """A rate in both runs. `p` is two-sided, and adjusted for the number of rates compared.

    Scripts know it by its `name`, and people by its `label`.
    """

    name: str
    before: Rate
    after: Rate
    worse: bool
    p: float
    significant: bool
    # A stand-in classifier heard the probes.
    estimated: bool
    label: str = Factory(lambda self: _LABELS.get(self.name, self.name), takes_self=True)


class _Test(NamedTuple):
    name: str
    before: Rate
    after: Rate
    more_is_better: bool
    p: float
    of_untrained: bool = False


def changed_rates(old: ComparedRun, new: ComparedRun, tries: ComparedTries) -> tuple[Change, ...]:
    tests = list(_tests(old, new))
    adjusted = holm([test.p for test in tests])
    # It has all the evidence of which the others have only the first try, so it shares no level.
    if failed := tries.of_failures():
        adjusted.append(p := min(1.0, 2 * failed.rise, 2 * failed.fall))
        tests.append(_Test("tries failed", failed.before, failed.after, False, p))
    estimated = old.summary.metrics.all.estimated or new.summary.metrics.all.estimated
    changes = []
    for test, p in zip(tests, adjusted, strict=True):
        rise = test.after.count * test.before.total - test.before.count * test.after.total
        change = Change(
            name=test.name,
            before=test.before,
            after=test.after,
            worse=rise < 0 if test.more_is_better else rise > 0,
            p=p,
            significant=p < _LEVEL,
            estimated=estimated and test.of_untrained,
        )
        changes.append(change)
    return tuple(changes)


def _tests(old: ComparedRun, new: ComparedRun) -> Iterator[_Test]:
    """Flows and each split of probes are compared apart, so a new mix of them changes nothing."""
    pairs = {"conclusive episodes": (old.conclusive(), new.conclusive(), True)}
    for key, (name, good) in _FLOW_RATES.items():
        before, after = (rate(sample.flows[key], sample.flows["total"]) for sample in (old, new))
        pairs[name] = before, after, good
    for name, (before, after, good) in pairs.items():
        if before.total and after.total:
            yield _Test(name, before, after, good, unpaired_p(before, after))
    for split, label in SPLITS.items():
        earlier, later = old.probes[split], new.probes[split]
        if not earlier or not later:
            continue
        common = earlier.keys() & later.keys()
        # The same probes, tried twice, show a smaller change than two samples can.
        paired = 2 * len(common) >= min(len(earlier), len(later))
        before, after = (
            rate(sum(probes[key] for key in keys), len(keys))
            for probes in (earlier, later)
            for keys in [common if paired else probes]
        )
        changed = Counter(later[key] for key in common if earlier[key] != later[key])
        p = paired_p(changed[True], changed[False]) if paired else unpaired_p(before, after)
        yield _Test(f"intent errors, {label}", before, after, False, p, split is not None)
