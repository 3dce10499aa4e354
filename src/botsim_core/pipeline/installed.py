"""What the installed plugins offer."""

from typing import Any

from botsim_core.api.components import Component
from botsim_core.plugins.registry import Registry


def installed_components() -> dict[str, dict[str, Component[Any]]]:
    """Return the components by kind, as `botsim plugins list` names it, and then by name.

    Those of the kind `parser` are `Platform`s. Commands are left out, as are broken plugins.
    """
    found: dict[str, dict[str, Component[Any]]] = {}
    for (kind, name), entry in Registry.discover().entries.items():
        if isinstance(entry.component, Component):
            found.setdefault(kind, {})[name] = entry.component
    return found
