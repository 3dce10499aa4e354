"""Where the original keeps its files. It imports little, as every source is held against it."""

from pathlib import Path
from typing import NamedTuple

ACT_MAP = "dialog_act_map"


class Layout(NamedTuple):
    """A test's folder. Its files lie in `conf` and `goals_dir`, or side by side."""

    root: Path
    act_map: Path

    def revised(self, stem: str) -> Path | None:
        return _revised(self.act_map.parent, stem)

    @property
    def template(self) -> Path | None:
        named = sorted(self.act_map.parent.glob("[!.]*.template.json"))
        return self.revised("template") or next(iter(named), None)

    @property
    def goals(self) -> Path:
        return self.root / "goals_dir" if (self.root / "goals_dir").is_dir() else self.root

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def _revised(folder: Path, stem: str) -> Path | None:
    paths = (folder / f"{stem}.revised.json", folder / f"{stem}.json")
    return next((path for path in paths if path.is_file()), None)


def find_layout(source: Path) -> Layout | None:
    """`source` is the test's folder, its `conf`, or one act map in it."""
    source = source.absolute()
    if source.is_dir():
        act_map = _revised(source / "conf", ACT_MAP) or _revised(source, ACT_MAP)
    else:
        act_map = source if source.name.startswith(ACT_MAP) and source.suffix == ".json" else None
    if act_map is None:
        return None
    folder = act_map.parent
    return Layout(folder.parent if folder.name == "conf" else folder, act_map)


def recognises(source: Path) -> bool:
    return find_layout(source) is not None
