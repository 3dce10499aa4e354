"""Letting known findings pass, so that a run fails only on what is new."""

from collections.abc import Iterable

from attrs import evolve

from botsim_core.design.overlay import Accepted, Overlay
from botsim_core.errors import BotsimError
from botsim_core.remediate.summary import Summary
from botsim_core.serial import name_hint


def accept_findings(overlay: Overlay, summary: Summary, ids: Iterable[str], reason: str) -> Overlay:
    """Return the overlay with findings of `summary` accepted. Write it, and report again."""
    names, known = list(dict.fromkeys(ids)), {finding.id for finding in summary.findings}
    for name in names:
        if name not in known:
            raise BotsimError(f"The run has no finding {name!r}. {name_hint(name, known)}")
    kept = [accepted for accepted in overlay.accepted if accepted.id not in names]
    return evolve(overlay, accepted=(*kept, *(Accepted(id=name, reason=reason) for name in names)))
