"""Letting known findings pass, so that a run fails only on what is new."""

from collections.abc import Iterable

from attrs import evolve

from botsim_core.analyze.acceptances import ids_of
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.overlay import Accepted, Overlay
from botsim_core.api.summary import Summary
from botsim_core.io.records import name_hint


def accept_findings(overlay: Overlay, summary: Summary, ids: Iterable[str], reason: str) -> Overlay:
    """Return the overlay with findings of `summary` accepted. Write it, and report again.

    Any earlier acceptance that lists no symptoms is narrowed to those that `summary` shows.
    """
    known = {finding.id: finding for finding in summary.findings}
    accepted = {item.id: item for item in overlay.accepted}
    blankets = {item.id for item in overlay.accepted if item.covers is None}
    for finding in summary.findings:
        for name in blankets.intersection(ids_of(finding)):
            accepted[name] = _covering(accepted[name], finding)
    for name in ids:
        if name not in known:
            raise BotsimError(f"The run has no finding {name!r}. {name_hint(name, known)}")
        item = accepted.get(name, Accepted(id=name, reason=reason))
        accepted[name] = _covering(evolve(item, reason=reason), known[name])
    return evolve(overlay, accepted=tuple(accepted.values()))


def _covering(item: Accepted, finding: Finding) -> Accepted:
    """What was covered stays so, since this run may be shorter than the one that showed it."""
    covers = tuple(sorted({*(item.covers or ()), *finding.symptoms}))
    return evolve(item, about=f"{finding.cause} at {finding.where}", covers=covers or None)
