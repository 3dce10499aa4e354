"""Placing findings, and making one of those that have the same root."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from attrs import evolve

from botsim_core import BotDesign, Finding, Index, Place


class Site(NamedTuple):
    """A place in the export, and the design's element that comes of it."""

    place: Place
    element: str = ""

    def finding(
        self, cause: str, message: str, suggestion: str, subject: str = "", **more: Any
    ) -> Finding:
        return Finding.at(self.place, cause, message, suggestion, self.element, subject, **more)


def merged(design: BotDesign, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings that say the same of one subject are one, which names the other places."""
    roots: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for finding in findings:
        root = finding.subject or finding.where
        roots[finding.cause, finding.severity, finding.message, root].append(finding)
    index = cache(lambda: Index(design))
    for first, *rest in roots.values():
        others = [finding for finding in rest if finding.element != first.element]
        if others:
            places = index().names.some(finding.element for finding in others)
            also = dict.fromkeys([*first.also, *(finding.element for finding in others)])
            message = f"{first.message} The same holds for {places}."
            first = evolve(first, message=message, also=tuple(also))
        yield first


def over_limit(site: Site, owner: str, things: str, count: int, limit: int) -> Iterator[Finding]:
    """`things` is a plural, such as "input contexts". Google may raise a limit, so it warns."""
    if count > limit:
        yield site.finding(
            "import_refused",
            f"{owner} has {count:,} {things}, and Dialogflow allows {limit:,}.",
            f"Bring it down to {limit:,} {things}.",
            things,
        )
