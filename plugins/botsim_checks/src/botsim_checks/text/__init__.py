"""Checks of what customers read."""

from botsim_core import Component

CHECKS: tuple[Component[object], ...] = ()
