"""Checks of training phrases and entities."""

from botsim_core import Component

CHECKS: tuple[Component[object], ...] = ()
