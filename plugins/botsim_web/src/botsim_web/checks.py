"""The checks that web users may switch off."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from botsim_core import LINT_CHECKS, Component, Platform

# Every verdict rests on the first two. The others read a design, tests or logs, and mask those.
_NEEDED = ("crashes", "conformance", "act-map", "tests", "agentforce-tests", "logs")


def switchable(
    installed: Mapping[str, Mapping[str, Component[Any]]], off: Collection[str]
) -> Iterator[dict[str, Any]]:
    """Describe each. One with no `platforms` holds for any bot. `off` are the operator's.

    A name comes more than once where platforms mean different things by it.
    """
    common = {n: c.summary for n, c in installed["check"].items() if not c.opt_in} | LINT_CHECKS
    platforms: dict[tuple[str, str], list[str]] = {
        (name, summary): [] for name, summary in common.items() if name not in _NEEDED
    }
    for platform in installed["parser"].values():
        for name, summary in platform.checks.items() if isinstance(platform, Platform) else ():
            if name not in common:
                platforms.setdefault((name, summary), []).append(platform.name)
    for (name, summary), names in sorted(platforms.items()):
        yield {"name": name, "summary": summary, "platforms": names, "locked": name in off}
