"""What the checks of flow and of text do alike with their findings."""

from collections.abc import Iterable

from botsim_core import Finding


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """Return the first finding of each element and subject."""
    found: dict[tuple[str, str], Finding] = {}
    for finding in findings:
        found.setdefault((finding.element, finding.subject), finding)
    return list(found.values())
