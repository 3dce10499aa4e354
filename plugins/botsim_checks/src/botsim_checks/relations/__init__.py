"""Checks that compare conversations, and so need no expected answer."""

from botsim_core import Component

CHECKS: tuple[Component[object], ...] = ()
