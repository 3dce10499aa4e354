"""Building a finding about an entry."""

from typing import Any

from botsim_clara.parser.entries import Entry
from botsim_core import Finding


def at_entry(entry: Entry, cause: str, problem: str, fix: str, **details: Any) -> Finding:
    """Return a finding about an entry: an error, unless `details` say otherwise."""
    details.setdefault("error", True)
    return Finding.at(entry.place, cause, problem, fix, f"intent:{entry.id}", **details)
