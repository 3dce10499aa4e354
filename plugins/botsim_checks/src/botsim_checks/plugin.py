"""The entry point."""

from botsim_checks import flow, phrases, relations, text
from botsim_core import Component, hookimpl


@hookimpl
def botsim_checks() -> list[Component[object]]:
    return [*text.CHECKS, *flow.CHECKS, *phrases.CHECKS, *relations.CHECKS]
