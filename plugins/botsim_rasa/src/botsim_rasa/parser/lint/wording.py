"""What the checks share in telling of a fault."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from attrs import evolve

from botsim_core import Finding, quote, some

# More findings of one kind than this come of one habit, and are told as one.
_FEW = 2


def meant(name: str, known: Iterable[str], likeness: float = 0.8) -> str | None:
    """Return the known name that `name` is a slip away from, if there is one."""
    spelt = {other.lower(): other for other in known if other != name}
    nearest = get_close_matches(name.lower(), spelt, 1, likeness)
    return spelt[nearest[0]] if nearest else None


def hint(name: str, known: Iterable[str], otherwise: str) -> str:
    return f"Did you mean {quote(near)}? {otherwise}" if (near := meant(name, known)) else otherwise


def shown(value: Any) -> str:
    """Write a value as YAML has it, so that a text can be told from a number."""
    if isinstance(value, str):
        return quote(value)
    return "null" if value is None else str(value).lower()[:60]


def together(findings: Iterable[Finding], few: int = _FEW) -> Iterator[Finding]:
    """Yield a few findings as they are, and more as the first, which names the others' subjects."""
    first: dict[str, Finding] = {}
    for finding in findings:
        first.setdefault(finding.subject, finding)
    own: Sequence[Finding] = list(first.values())
    if len(own) <= few:
        yield from own
        return
    others = some(quote(finding.subject) for finding in own[1:])
    also = tuple(dict.fromkeys(f.element for f in own[1:] if f.element not in ("", own[0].element)))
    yield evolve(own[0], message=f"{own[0].message} The same holds for {others}.", also=also)
