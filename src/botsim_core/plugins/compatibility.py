"""The version of the plugin API, which a plugin states by the `botsim-core` that it requires."""

from __future__ import annotations

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from botsim_core.api.errors import PluginError

CORE = "botsim-core"


@cache
def core_version() -> Version:
    return Version(metadata.version(CORE))


def api_range() -> str:
    """Return the releases that have today's API."""
    return f">={core_version().major}.{core_version().minor}"


def required_core(distribution: metadata.Distribution) -> SpecifierSet:
    """Return the releases of the core that a package asks for, its extras apart."""
    wanted = SpecifierSet()
    for text in distribution.requires or ():
        if canonicalize_name(text).startswith(CORE):
            need = Requirement(text)
            applies = need.marker is None or need.marker.evaluate({"extra": ""})
            if applies and canonicalize_name(need.name) == CORE:
                wanted &= need.specifier
    return wanted


def check_api(distribution: metadata.Distribution | None) -> None:
    """Refuse a plugin for another API. pip only warns when a change of the core strands one."""
    if distribution is None:
        return
    wanted = required_core(distribution)
    if not wanted.contains(core_version().base_version):
        raise PluginError(
            f"{distribution.name} was written for the plugin API of {CORE}{wanted}, and this is "
            f"{core_version()}. Install versions that match."
        )
