"""Telling which known name a wrong one was meant to be."""

import re
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

# Characters of a name for each slip that it may hold, and the most slips in any name.
_PER_SLIP, _MOST_SLIPS = 5, 2


def folded(name: str) -> str:
    """Drop letter case and what stands between words."""
    return re.sub(r"[\W_]+", "", name.casefold())


def name_words(name: str) -> list[str]:
    """Cut `pickUpDate2` or `pick-up_date` into words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def meant(name: str, known: Iterable[str]) -> str | None:
    """Return another name that is a slip of the pen away. `step2` beside `step1` is none."""
    bare = folded(name)
    slips = min(_MOST_SLIPS, len(bare) // _PER_SLIP)
    others = {other: folded(other) for other in sorted(known) if other != name}
    near = process.extract(bare, others, scorer=OSA.distance, score_cutoff=slips, limit=None)
    return next((other for _, _, other in near if _is_slip(name, other)), None)


def _is_slip(name: str, other: str) -> bool:
    """Names that differ in a number, a letter or a short word belong to one series.

    So do opposites, such as `verified` and `unverified`.
    """
    if folded(name) == folded(other):
        return True
    if re.findall(r"\d+", name) != re.findall(r"\d+", other):
        return False
    differing = set(name_words(name)) ^ set(name_words(other))
    if any(f"{prefix}{word}" in differing for word in differing for prefix in ("un", "no", "in")):
        return False
    length = max(map(len, differing), default=0)
    return length >= 4 * OSA.distance(folded(name), folded(other))
