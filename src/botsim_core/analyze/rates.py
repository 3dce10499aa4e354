"""Shares with their confidence intervals, and tests of the difference between two."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

from botsim_core.api.metrics import Rate

_Z = NormalDist().inv_cdf(0.975)
_DIGITS = 4


def _wilson(count: int, total: int) -> tuple[float, float]:
    centre, scale = count + _Z**2 / 2, total + _Z**2
    spread = _Z * sqrt(count * (total - count) / (total or 1) + _Z**2 / 4)
    return max(0.0, (centre - spread) / scale), (centre + spread) / scale


def _rate(count: int, total: int, low: float, high: float) -> Rate:
    value = round(count / total, _DIGITS) if total else None
    low, high = round(low, _DIGITS), round(high, _DIGITS)
    return Rate(count=count, total=total, value=value, low=low, high=high)


def rate(count: int, total: int) -> Rate:
    """Return a share with Wilson's interval, which holds for small counts too."""
    return _rate(count, total, *_wilson(count, total))


def f1(hits: int, errors: int) -> Rate:
    """F1 is 2J / (1 + J) for the share J = hits / (hits + errors), whose interval it takes."""
    low, high = (2 * bound / (1 + bound) for bound in _wilson(hits, hits + errors))
    return _rate(2 * hits, 2 * hits + errors, low, high)


def _two_sided(excess: float, variance: float) -> float:
    return 2 * NormalDist().cdf(-excess / sqrt(variance)) if excess > 0 else 1.0


def paired_p(gained: int, lost: int) -> float:
    """McNemar's test with continuity correction, for the same cases tried twice."""
    return _two_sided(abs(gained - lost) - 1, gained + lost)


def unpaired_p(one: Rate, other: Rate) -> float:
    """The two-proportion z-test with continuity correction. Neither total may be 0."""
    pooled = (one.count + other.count) / (one.total + other.total)
    weight = 1 / one.total + 1 / other.total
    difference = abs(one.count / one.total - other.count / other.total)
    return _two_sided(difference - weight / 2, pooled * (1 - pooled) * weight)


def holm(values: Sequence[float]) -> list[float]:
    """Adjust p-values, so that making several tests raises no more false alarms than making one."""
    adjusted, floor = [1.0] * len(values), 0.0
    for rank, position in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        adjusted[position] = floor = max(floor, min(1.0, values[position] * (len(values) - rank)))
    return adjusted
