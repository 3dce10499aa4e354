"""Naming the plugin's component through which an error came."""

import traceback
from collections.abc import Iterable
from typing import NamedTuple

from botsim_core.plugins.registry import Registry
from botsim_core.simulate.transport import Channel


class Built(NamedTuple):
    kind: str
    name: str
    component: object


def blamed(
    error: BaseException, built: Iterable[Built], client: str, registry: Registry
) -> BaseException:
    """Return an error that names the component, or `error` itself if the fault is the core's."""
    owners: list[object] = []
    modules: list[str] = []
    for frame, _ in traceback.walk_tb(error.__traceback__):
        owners.append(frame.f_locals.get("self"))
        modules.append(frame.f_globals.get("__name__", ""))
    # All that runs below a channel is the client's, its conversations included.
    if any(isinstance(owner, Channel) for owner in owners):
        return registry.blame("client", client, error)
    plugged = [b for b in built if not type(b.component).__module__.startswith("botsim_core.")]
    for kind, name, component in plugged:
        if any(owner is component for owner in owners):
            return registry.blame(kind, name, error)
    for kind, name, component in plugged:
        if type(component).__module__ in modules:
            return registry.blame(kind, name, error)
    return error
