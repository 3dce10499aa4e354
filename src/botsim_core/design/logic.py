"""Joining conditions, so that the result says no more than it must."""

from collections.abc import Iterable

from botsim_core.api.design import Expr, Term


def all_of(conditions: Iterable[Term]) -> Term:
    """Return the condition that all of these hold. For none at all, that is True."""
    return _joined("and", conditions, neutral=True)


def any_of(conditions: Iterable[Term]) -> Term:
    """Return the condition that one of these holds. For none at all, that is False."""
    return _joined("or", conditions, neutral=False)


def negation(condition: Term) -> Term:
    return not condition if isinstance(condition, bool) else Expr("not", condition)


def _joined(op: str, conditions: Iterable[Term], *, neutral: bool) -> Term:
    terms = [term for term in dict.fromkeys(conditions) if term is not neutral]
    if any(isinstance(term, bool) for term in terms):
        return not neutral
    return Expr(op, *terms) if len(terms) > 1 else next(iter(terms), neutral)
