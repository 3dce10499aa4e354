"""A bot has one list of accepted findings, in its overlay. Every run's verdict follows that."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from attrs import evolve
from sqlalchemy import select

from botsim_core import (
    Accepted,
    BotsimError,
    Overlay,
    Summary,
    read_overlay,
    read_summary,
    write_overlay,
)
from botsim_web.db.tables import Project, Result, RunRow
from botsim_web.store import Store

# In the folder of an imported run: the acceptances that it came with.
_IMPORTED = "imported.overlay.toml"
# In place of a digest, for a report that may have been written only in part.
UNKNOWN = "?"


def digest(accepted: Iterable[Accepted]) -> str:
    """Return a name for a list of acceptances, which is empty for none."""
    items = sorted((item.id, item.reason, item.covers and sorted(item.covers)) for item in accepted)
    return hashlib.sha256(json.dumps(items).encode()).hexdigest()[:16] if items else ""


def current(store: Store, project: Project) -> str | None:
    """Return the digest of a bot's acceptances, or None if its overlay cannot be read."""
    try:
        return digest(read_overlay(store.overlay(project)).accepted)
    except BotsimError:
        return None


def is_outdated(result: Result, wanted: str | None) -> bool:
    """Whether a result was made with other acceptances than those whose digest is `wanted`."""
    if wanted in (None, result.acceptances):
        return False
    # The first release did not note what it was made with, which matters only if there were any.
    return bool(wanted or result.accepted or result.acceptances)


def made_with(summary: Summary) -> tuple[Accepted, ...]:
    """Return the acceptances that a summary shows, each for no more than it covered there."""
    found = {
        finding.id: Accepted(
            id=finding.id,
            reason=finding.accepted,
            about=f"{finding.cause} at {finding.where}",
            covers=finding.symptoms or None,
        )
        for finding in summary.findings
        if finding.accepted and finding.accepted.strip()
    }
    unmatched = {item.id: item for item in summary.unmatched if item.reason.strip()}
    return tuple((unmatched | found).values())


def is_as_imported(row: RunRow) -> bool:
    reported = any(job.kind == "report" and job.state == "done" for job in row.jobs)
    return row.origin == "import" and not reported


def adopt(store: Store, project: Project) -> None:
    """Bring into a bot's overlay what its imported runs had accepted.

    Only what has changed since the import before is applied. So an import undoes nothing that was
    accepted or taken back in the app, and an older run brings back nothing that a newer one lacks.
    The first release did not do this, so call it before any change of the acceptances too.
    """
    imported = select(RunRow).filter_by(project_id=project.id, origin="import")
    before: tuple[Accepted, ...] = ()
    with store.lock:
        rows = store.all(imported.order_by(RunRow.created_at, RunRow.number))
        seen = [number for number, row in enumerate(rows) if _record(store, row).exists()]
        if seen:
            before = read_overlay(_record(store, rows[seen[-1]])).accepted
        for number, row in enumerate(rows):
            if number in seen:
                continue
            # One that the first release has reported again shows the app's acceptances of then.
            own = made_with(read_summary(store.run(row))) if is_as_imported(row) else before
            if number > max(seen, default=-1):
                _apply(store, project, before, own)
                before = own
            write_overlay(_record(store, row), Overlay(accepted=own))


def _record(store: Store, row: RunRow) -> Path:
    return store.folder(row) / _IMPORTED


def _apply(
    store: Store, project: Project, before: Iterable[Accepted], after: Iterable[Accepted]
) -> None:
    old, new = ({item.id: item for item in items} for items in (before, after))

    def edit(overlay: Overlay) -> Overlay:
        kept = {item.id: item for item in overlay.accepted if item.id in new or item.id not in old}
        for name, item in new.items():
            if (ours := kept.get(name)) and ours.covers is not None:
                kept[name] = evolve(
                    ours, covers=tuple(sorted({*ours.covers, *(item.covers or ())}))
                )
            elif name not in old:
                kept.setdefault(name, item)
        return evolve(overlay, accepted=tuple(kept.values()))

    if old != new:
        store.edit_overlay(project, edit)
