"""Settings: flags, then `--set`, then `botsim.toml`."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import attrs

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError
from botsim_core.api.settings import (
    FORMAT,
    Choice,
    RunSettings,
    Settings,
)
from botsim_core.io.files import check_format, parse_toml, read_toml, too_deep
from botsim_core.io.records import dump, load_record
from botsim_core.text.words import some

FILE = "botsim.toml"
# As a settings file: read none, not even the working folder's.
NO_FILE = Path(os.devnull)


_SECTIONS = attrs.fields_dict(Settings)
_CHOICES = [name for name, section in _SECTIONS.items() if section.type is Choice]
# Sections in which a table of its own holds one component's options.
_TABLED = ("policy", "goals", "checks", "report")
# Sections that change no episode.
_AFTERWARDS = ("gates", "report")
# Keys of `run` that name a file, relative to the settings file.
_PATHS = ("overlay", "utterances", "confirmed")
_PATH_LISTS = ("tests", "logs")
_NAME_LISTS = {
    "run": "languages",
    "policy": "rules",
    "report": "formats",
    "plugins": "disabled",
    "checks": "disabled",
    "goals": "sources",
}


def load_settings(
    config: Path | None = None,
    given: Mapping[str, Any] | None = None,
    *,
    stored: Mapping[str, Any] | None = None,
) -> Settings:
    """Merge settings. `given` has dotted keys and ranks highest.

    With no `config`, `botsim.toml` in the working folder is read if it is there. A run's `stored`
    settings rank below a file that was named. They rank above the working folder's, which may be
    another bot's or have been overruled by flags, except in how episodes are gated and reported.
    """
    if config is not None and config != NO_FILE and not config.is_file():
        raise BotsimError(f"The settings file {config} does not exist.")
    path = config or Path(FILE)
    in_file = read_toml(path) if path.is_file() else {}
    check_format(in_file, FORMAT, path)
    _structure(in_file, str(path))
    run = in_file.get("run", {})
    if config is not None and config != NO_FILE:
        run = {"overlay": RunSettings().overlay, **run}
        in_file["run"] = run | {k: str(path.parent / str(run[k])) for k in _PATHS if k in run}
        for key in filter(run.get, _PATH_LISTS):
            listed = [run[key]] if isinstance(run[key], str) else run[key]
            in_file["run"][key] = [str(path.parent / str(each)) for each in listed]
    own = (_nested(key, value) for key, value in (given or {}).items() if value is not None)
    flags: dict[str, Any] = reduce(_merge, own, {})
    if config or not (stored and in_file):
        return _layered(stored or {}, in_file, flags)
    afterwards = {name: in_file[name] for name in _AFTERWARDS if name in in_file}
    settings = _layered(in_file, stored, afterwards, flags)
    if keys := list(_differences(storable(settings), storable(_layered(stored, in_file, flags)))):
        note = "The run folder's own %s holds. To use that of %s, add `--config %s`."
        logging.getLogger(__name__).warning(note, some(keys), FILE, FILE)
    return settings


def _layered(*layers: Mapping[str, Any]) -> Settings:
    """Each layer ranks above the one before it."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for section in _CHOICES:
            before, after = merged.get(section, {}), layer.get(section)
            # The options of one component mean nothing to the one that replaces it.
            if isinstance(after, dict) and before.get("name") not in (
                None,
                after.get("name", before.get("name")),
            ):
                del merged[section]
        merged = _merge(merged, layer)
        _structure(merged, "Settings")
    return _structure(merged, "Settings")


def _differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> Iterator[str]:
    """Yield the dotted keys whose values differ."""
    for key in {**one, **other}:
        mine, theirs = one.get(key, {}), other.get(key, {})
        if isinstance(mine, dict) and isinstance(theirs, dict):
            yield from (f"{key}.{rest}" for rest in _differences(mine, theirs))
        elif mine != theirs:
            yield key


def storable(settings: Settings) -> dict[str, Any]:
    """Return settings as a file would hold them, fit for use from any working folder."""
    data: dict[str, Any] = dump(settings)
    paths = {key: getattr(settings.run, key) for key in _PATHS}
    data.setdefault("run", {}).update({k: str(Path(p).resolve()) for k, p in paths.items() if p})
    for key in _PATH_LISTS:
        if listed := getattr(settings.run, key):
            data["run"][key] = [str(Path(each).resolve()) for each in listed]
    for name in (*_CHOICES, *_TABLED):
        if name in data:
            data[name].update(data[name].pop("options", {}))
    return data


def _structure(data: Mapping[str, Any], where: str) -> Settings:
    shaped = dict(data)
    for name, section in data.items():
        if name not in _SECTIONS or name == "format":
            continue
        if not isinstance(section, dict):
            raise BotsimError(f"{where}: {name} is a section. Write [{name}], or {name}.KEY=VALUE.")
        own = dict(section)
        if name in _CHOICES:
            own = {"name": own.pop("name", None), "options": own}
        if name in _TABLED:
            own["options"] = {k: own.pop(k) for k, v in section.items() if isinstance(v, dict)}
        if isinstance(names := own.get(key := _NAME_LISTS.get(name, "")), str):
            own[key] = names.replace(",", " ").split()
        if name == "checks" and isinstance(own.get("enabled"), str):
            own["enabled"] = own["enabled"].replace(",", " ").split()
        shaped[name] = own
    return load_record(shaped, Settings, where)


def read_assignments(texts: Iterable[str]) -> dict[str, Any]:
    """Return what `--set` was given, by dotted key."""
    return dict(map(_assignment, texts))


def _assignment(text: str) -> tuple[str, Any]:
    """A value stays text, for its setting to convert, unless it is a TOML list, table or string."""
    key, equals, raw = text.partition("=")
    if not equals or "." not in key:
        raise BotsimError(f"--set takes SECTION.KEY=VALUE, not {key!r}.")
    if key.count(".") > limits.NESTING:
        raise too_deep("--set")
    value: Any = raw
    if raw[:1] in ("[", "{", '"', "'"):
        try:
            value = parse_toml(f"value = {raw}", "--set")["value"]
        except BotsimError:
            value = raw.strip("[]") if key.strip().partition(".")[0] in _NAME_LISTS else raw
    return key.strip(), value


def _nested(key: str, value: Any) -> dict[str, Any]:
    head, dot, rest = key.partition(".")
    if dot:
        return {head: _nested(rest, value)}
    return {head: os.fspath(value) if isinstance(value, os.PathLike) else value}


def _merge(low: Mapping[str, Any], high: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(low)
    for key, value in high.items():
        both = isinstance(value, dict) and isinstance(low.get(key), dict)
        result[key] = _merge(low[key], value) if both else value
    return result
