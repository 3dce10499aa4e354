"""Where a project keeps its files. Rasa tells them apart by their keys, not by their names."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from botsim_core import BotsimError, read_text

YAML = (".yml", ".yaml")
TRAINING_KEYS = ("nlu", "responses", "stories", "rules")
DOMAIN_KEYS = ("intents", "entities", "slots", "forms", "actions", "responses")
_CONFIG_KEYS = ("recipe", "pipeline", "policies")
_DOMAIN_NAMES = ("domain.yml", "domain.yaml", "domain", "domains")
_NOT_THE_BOT = ("node_modules", "site-packages", "models", "results", "tests")
# How many folders down a domain is looked for, where it is not in a usual place.
_DEPTH = 4


def child(folder: Path, *names: str) -> Path | None:
    """Return the first of `names` that `folder` holds, in any letter case."""
    held = {path.name.lower(): path for path in folder.glob("*")}
    return next((held[name] for name in names if name in held), None)


def files(
    paths: Iterable[Path],
    suffixes: tuple[str, ...] = YAML,
    enters: Callable[[Path], bool] = lambda _: True,
) -> list[Path]:
    """Return the files at or below `paths`, hidden ones apart, each once and in a stable order."""
    found = (
        f for path in paths for f in (sorted(_walk(path, enters)) if path.is_dir() else [path])
    )
    first: dict[Path, Path] = {}
    for file in found:
        if file.suffix.lower() in suffixes and file.is_file():
            first.setdefault(file.resolve(), file)
    return list(first.values())


def _walk(top: Path, enters: Callable[[Path], bool]) -> Iterator[Path]:
    """Linked folders are followed, as Rasa follows them, but none twice and none back up."""
    seen = {top.resolve(), *top.resolve().parents}
    for folder, folders, names in os.walk(top, followlinks=True):
        inner, folders[:] = sorted(folders), []
        for path in (Path(folder, name) for name in inner if not name.startswith(".")):
            if path.resolve() not in seen and enters(path):
                seen.add(path.resolve())
                folders.append(path.name)
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def has_key(path: Path, keys: Iterable[str], *, indented: bool = False) -> bool:
    """Tell whether a line begins with one of `keys`, which Rasa asks before it reads a file."""
    names = "|".join(keys)
    margin = r"[ \t]*" if indented else ""
    with suppress(BotsimError):
        text = read_text(path)
        as_json = text.lstrip().startswith("{") and re.search(rf'"(?:{names})" *:', text)
        return bool(as_json or re.search(rf"^{margin}[\"']?(?:{names})[\"']? *:", text, re.M))
    # What is wrong with the file is told when it is read.
    return True


def domain_of(root: Path) -> Path | None:
    """Return the domain in a usual place, a file or a folder. One that is not empty comes first."""
    folders = [root, *filter(None, [child(root, "data")])]
    found = (child(folder, name) for folder in folders for name in _DOMAIN_NAMES)
    usual = [path for path in found if path and files([path])]
    return next((path for path in usual if domain_files(path)), usual[0] if usual else None)


def domain_files(path: Path) -> list[Path]:
    """Return the files at or below `path` that define a part of a domain."""
    return [file for file in files([path]) if has_key(file, DOMAIN_KEYS, indented=file == path)]


def scattered_domain(root: Path) -> list[Path]:
    """Return what `rasa train --domain .` would read, if `root` has a model's configuration."""

    def is_own(folder: Path) -> bool:
        is_near = len(folder.relative_to(root).parts) <= _DEPTH
        return is_near and folder.name not in _NOT_THE_BOT and not _is_configured(folder)

    if not _is_configured(root):
        return []
    return [file for file in files([root], enters=is_own) if has_key(file, DOMAIN_KEYS)]


def _is_configured(folder: Path) -> bool:
    config = child(folder, "config.yml", "config.yaml")
    return config is not None and has_key(config, _CONFIG_KEYS)


def project_root(source: Path) -> Path | None:
    """Return the project that `source` is, is the domain file of, or is the only wrapper of."""
    if source.is_file():
        is_domain = source.name.lower() in _DOMAIN_NAMES or domain_of(source.parent) == source
        return source.parent if is_domain else None
    if _is_project(source):
        return source
    inner = [folder for folder in source.glob("*") if folder.is_dir() and _is_project(folder)]
    return inner[0] if len(inner) == 1 else None


def _is_project(folder: Path) -> bool:
    return bool(domain_of(folder) or scattered_domain(folder))
