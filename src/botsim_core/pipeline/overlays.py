"""Telling an overlay that is missing from one that the user never had."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from botsim_core.api.errors import BotsimError
from botsim_core.api.settings import RunSettings, Settings
from botsim_core.io.files import read_toml
from botsim_core.io.settings import FILE


def is_named(config: Path | None, given: Mapping[str, Any], *, stored: bool) -> bool:
    """Whether this command's own settings choose the overlay, as `load_settings` ranks them."""
    layers = [given]
    if (path := config or Path(FILE)).is_file() and (config or not stored):
        layers.append(read_toml(path))
    return any(
        layer.get("run.overlay") or (layer.get("run") or {}).get("overlay") for layer in layers
    )


def check_overlay(settings: Settings, *, named: bool, reporting: bool) -> None:
    """Refuse an overlay that was chosen and is not there. A stored run can always be reported.

    A run folder holds the overlay's path even if none was named, so there only the name can tell.
    """
    path = Path(settings.run.overlay)
    if path.exists() or (not named and path.name == RunSettings().overlay):
        return
    if named or not reporting:
        raise BotsimError(
            f"The overlay {path} does not exist. Give its path as run.overlay, or make an empty "
            "file there to start one."
        )
    note = "The run's overlay %s does not exist, so nothing is accepted. Name it with run.overlay."
    logging.getLogger(__name__).warning(note, path)
