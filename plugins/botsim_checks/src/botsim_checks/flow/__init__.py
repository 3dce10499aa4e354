"""Checks of what a bot offers, and of how its conversations go."""

from botsim_core import Component

CHECKS: tuple[Component[object], ...] = ()
