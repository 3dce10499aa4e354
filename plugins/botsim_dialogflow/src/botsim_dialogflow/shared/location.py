"""Finding an export under the path that a user gives."""

from collections.abc import Callable
from pathlib import Path

from botsim_core import BotsimError

# Exports are found inside wrapper folders and Git checkouts, down to this depth.
_DEPTH = 4


def agent_folders(source: Path, is_root: Callable[[Path], bool]) -> list[Path]:
    """Return the shallowest folders that hold an `agent.json` and pass `is_root`."""
    if source.name == "agent.json":
        return [source.parent] if is_root(source.parent) else []
    for depth in range(_DEPTH if source.is_dir() else 0):
        folders = (path.parent for path in source.glob("*/" * depth + "agent.json"))
        if found := sorted(filter(is_root, folders)):
            return found
    return []


def agent_folder(source: Path, is_root: Callable[[Path], bool]) -> Path | None:
    """Return the one such folder, if there is any."""
    roots = agent_folders(source, is_root)
    if len(roots) > 1:
        raise BotsimError(f"{source} holds several agents. Give one: {', '.join(map(str, roots))}")
    return roots[0] if roots else None


def files(folder: Path, pattern: str) -> list[Path]:
    """List files in a fixed order, without the `._` companions that macOS makes."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("._"))
