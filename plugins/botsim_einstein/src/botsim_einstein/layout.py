"""Where a project keeps its bots, versions and intent sets. No file is parsed here."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["bot", "version", "set"]

_ENDINGS: dict[str, Kind] = {
    ".bot-meta.xml": "bot",
    ".bot": "bot",
    ".botversion-meta.xml": "version",
    ".botversion": "version",
    ".mldomain-meta.xml": "set",
    ".mldomain": "set",
}
_SKIPPED = ("node_modules", "__MACOSX")
_TYPE = re.compile(rb"<type\s*>\s*(Bot|ExternalCopilot|InternalCopilot)\s*</")
_PEEK = 1 << 22


def kind_of(path: Path) -> Kind | None:
    name = path.name.lower()
    found = (kind for ending, kind in _ENDINGS.items() if name.endswith(ending))
    return None if name.startswith(".") else next(found, None)


def name_of(path: Path) -> str:
    """Return the API name that a file gives to what it holds."""
    return path.name.partition(".")[0]


def version_number(name: str) -> list[tuple[int, str]]:
    """Return what sorts `v9` before `v10`."""
    return [(len(digits), digits) for digits in re.findall(r"\d+", name)]


def metadata_files(source: Path) -> Iterator[Path]:
    """Yield the files of a folder or, for one file, it and those that belong with it."""
    if not source.is_dir():
        if kind_of(source) is not None:
            yield source
        if kind_of(source) == "version" or source.name.lower().endswith(".bot-meta.xml"):
            partner = "bot" if kind_of(source) == "version" else "version"
            yield from (p for p in sorted(source.parent.iterdir()) if kind_of(p) == partner)
        return
    yield from filter(kind_of, files_under(source))


def files_under(source: Path) -> Iterator[Path]:
    """Yield the files of a folder in one order, less what is hidden or installed."""
    for folder, inner, names in os.walk(source):
        inner[:] = sorted(n for n in inner if not n.startswith(".") and n not in _SKIPPED)
        yield from (Path(folder, name) for name in sorted(names))


def is_agents_file(path: Path) -> bool:
    """Tell whether a bot's or version's file is that of an Agentforce agent, without parsing it."""
    content = b""
    for each in dict.fromkeys(metadata_files(path)):
        try:
            with each.open("rb") as file:
                content += file.read(_PEEK)
        except OSError:
            return False
    if found := _TYPE.search(content):
        return found[1] != b"Bot"
    return b"<conversationDefinitionPlanners" in content


def intent_sets_beside(bot: Path) -> Iterator[Path]:
    """Yield the intent sets of the package that holds a bot, which may lie outside the source."""
    folder = bot.resolve().parent
    packages = [above.parent for above in (folder, folder.parent) if above.name.lower() == "bots"]
    for package in (folder, *packages):
        for child in sorted(package.iterdir()):
            if child.name.lower() == "mldomains" and child.is_dir():
                yield from (path for path in sorted(child.iterdir()) if kind_of(path) == "set")


def recognises(source: Path) -> bool:
    bots = (path for path in metadata_files(source) if kind_of(path) in ("bot", "version"))
    return not all(map(is_agents_file, bots))
