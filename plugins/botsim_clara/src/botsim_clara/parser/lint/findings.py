"""Building a finding about an entry."""

from typing import Any

from botsim_clara.parser.entries import Entry
from botsim_core import Finding


def at_entry(entry: Entry, cause: str, problem: str, fix: str, **details: Any) -> Finding:
    """Return a finding about an entry: an error, unless `details` say otherwise."""
    return Finding(
        cause=cause,
        where=str(entry.place),
        message=problem,
        suggestion=fix,
        element=f"intent:{entry.id}",
        **{"severity": "error", **details},
    )
