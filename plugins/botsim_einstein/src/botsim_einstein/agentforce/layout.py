"""Where a project keeps its agents. Little more than file names is read here."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from botsim_einstein.layout import files_under, is_agents_file, kind_of, metadata_files, name_of

Kind: TypeAlias = Literal["script", "planner", "topic", "function", "flow"]

_SUFFIXES: dict[str, Kind] = {
    "agent": "script",
    "genaiplanner": "planner",
    "genaiplannerbundle": "planner",
    "genaiplugin": "topic",
    "genaifunction": "function",
    "flow": "flow",
}
_TYPE_FOLDERS = frozenset(
    """aiauthoringbundles bots flows genaifunctions genaiplannerbundles genaiplanners
    genaiplugins""".split()
)
_START = re.compile(rb"^(?:\xef\xbb\xbf)?(?:start_agent|subagent|topic|config|system)\b.*:", re.M)
_PEEK = 1 << 18


def part_of(path: Path) -> Kind | None:
    name = path.name.lower().removesuffix("-meta.xml")
    return None if name.startswith(".") else _SUFFIXES.get(Path(name).suffix[1:])


def is_published_script(path: Path) -> bool:
    return path.parent.name.lower() == "agentscript"


def _is_script(path: Path) -> bool:
    """Other tools have `.agent` files too."""
    if "aiauthoringbundles" in path.parent.parent.name.lower() or is_published_script(path):
        return True
    try:
        with path.open("rb") as file:
            return _START.search(file.read(_PEEK).replace(b"\0", b"")) is not None
    except OSError:
        return False


def by_kind(paths: Iterable[Path]) -> dict[Kind, list[Path]]:
    found: dict[Kind, list[Path]] = defaultdict(list)
    for path in paths:
        if (kind := part_of(path)) and (kind != "script" or _is_script(path)):
            found[kind].append(path)
    return found


def own_files(source: Path) -> dict[Kind, list[Path]]:
    if not source.is_dir() and (kind := part_of(source)):
        return defaultdict(list, {kind: [source]})
    return by_kind(files_under(source))


def files_around(source: Path) -> list[Path]:
    """Return the files above `source` that may be parts of its agents.

    They are those of its Salesforce project, since one package may use the actions of another.
    With no project, they are those of the package in which a bot's or planner's folder lies.
    """
    path = source.resolve()
    for above in (path, *path.parents):
        if (above / "sfdx-project.json").is_file():
            return [] if above == path else list(files_under(above))
        if (above / ".git").exists():
            break
    if path.is_dir() and _type_folders(path):
        return []
    for above in (path, *path.parents[:2]):
        if above.name.lower() in _TYPE_FOLDERS:
            return [file for folder in _type_folders(above.parent) for file in files_under(folder)]
    return []


def _type_folders(package: Path) -> list[Path]:
    return [child for child in sorted(package.glob("*/")) if child.name.lower() in _TYPE_FOLDERS]


def recognises(source: Path) -> bool:
    """Beside a classic bot, an agent is tested only when its platform is named."""
    bots = [path for path in metadata_files(source) if kind_of(path) in ("bot", "version")]
    if not all(map(is_agents_file, bots)):
        return False
    files = own_files(source)
    return bool(bots or files["script"] or files["planner"])


def agent_files(source: Path) -> list[Path]:
    """Return a file for each agent. A planner may have another name than its bot."""
    files = own_files(source)
    bots = [p for p in metadata_files(source) if kind_of(p) == "bot" and is_agents_file(p)]
    scripts = [path for path in files["script"] if not is_published_script(path)]
    return sorted(named([*bots, *scripts] or files["planner"]).values())


def named(paths: Iterable[Path]) -> dict[str, Path]:
    """Return files by their API names, in lower case, as Salesforce ignores the case of those."""
    return {name_of(path).lower(): path for path in paths}
