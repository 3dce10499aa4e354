"""Parts that were missed when an agent was translated."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from botsim_core import Finding
from botsim_dialogflow.shared.languages import with_root
from botsim_dialogflow.shared.lint.findings import Site

# With more gaps than these the translation is still under way, and they are one finding.
_FEW = 5


class Worded(NamedTuple):
    """A part that has words in the default language, and the codes of all in which it has some."""

    site: Site
    name: str
    languages: Collection[str]


def untranslated(parts: Sequence[Worded], languages: Iterable[str]) -> Iterator[Finding]:
    """A language in which under half of the parts exist is taken to be unused."""
    for code in map(str.lower, languages):
        gaps = [p for p in parts if {*map(str.lower, p.languages)}.isdisjoint(with_root(code))]
        if 2 * len(gaps) > len(parts):
            continue
        for gap in gaps if len(gaps) <= _FEW else gaps[:1]:
            more = f" Nor have {len(gaps) - 1} other parts." * (len(gaps) > _FEW)
            yield gap.site.finding(
                "missing_translation",
                f"{gap.name} has no translation into {code}, although most of the agent has.{more}",
                f"Add it in {code}.",
                code,
            )
