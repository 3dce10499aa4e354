"""Reading users' files, with errors that name the file and the place."""

import io
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError

# tomllib needs memory by the square of a key's length, so a long one must not reach it.
_DEEP_KEY = re.compile(
    rf"""\.(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.){{{limits.NESTING}}}"""
)
_CONFLICT = [re.compile(marker, re.M) for marker in (r"^<{7}(?: |$)", r"^={7}$", r"^>{7}(?: |$)")]
_JSON_TOKEN = re.compile(r'(?P<text>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*+:)?|[{}]')


class RepeatedKeyError(Exception):
    def __str__(self) -> str:
        return f"the key {self.args[0]!r:.60} stands twice in one object. Keep one."


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without a byte-order mark and with `\\n` line ends.

    A file with a merge conflict in it is refused, since a sheet would take both sides for rows.
    """
    text = _decoded(path)
    if line := conflict_line(text):
        raise merge_conflict(path, line)
    return text


def conflict_line(text: str) -> int:
    """Return the line at which a merge conflict begins, or 0."""
    start = found = _CONFLICT[0].search(text) if "<<<<<<<" in text else None
    for marker in _CONFLICT[1:]:
        found = found and marker.search(text, found.end())
    return text.count("\n", 0, start.start()) + 1 if start and found else 0


def merge_conflict(where: Path | str, line: int) -> BotsimError:
    return BotsimError(
        f"{where}, line {line}: an unresolved merge conflict. Keep one side, and delete the lines "
        "with <<<<<<<, ======= and >>>>>>>."
    )


def _decoded(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
        if len(content) > limits.FILE_BYTES:
            raise BotsimError(f"{path} is over the limit of {limits.FILE_BYTES >> 20} MB a file.")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BotsimError(f"{path}, line {line}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise BotsimError(f"Cannot read {path}: {error.strerror}.") from None


def read_json(path: Path) -> Any:
    """Return the content of a JSON file. A key that stands twice in one object is refused."""
    return parse_json(read_text(path), path)


def parse_json(text: str, path: Path) -> Any:
    try:
        return within_nesting(json.loads(text, object_pairs_hook=json_object), path)
    except RepeatedKeyError:
        line, key = next(_repeated_keys(text))
        raise BotsimError(f"{path}, line {line}: {RepeatedKeyError(key)}") from None
    except json.JSONDecodeError as error:
        raise BotsimError(
            f"{path}, line {error.lineno}, column {error.colno}: broken JSON: {error.msg}."
        ) from None
    except ValueError as error:
        raise BotsimError(f"{path}: broken JSON: {error}.") from None
    except RecursionError:
        raise too_deep(path) from None


def json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left to itself, `json` would keep the last value of a key and drop the others."""
    if len(result := dict(pairs)) < len(pairs):
        raise RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


def _repeated_keys(text: str) -> Iterator[tuple[int, str]]:
    """Yield the line and the key of each repeat. `json` does not tell where it met one."""
    objects: list[set[str]] = []
    for token in _JSON_TOKEN.finditer(text):
        if token[0] == "{":
            objects.append(set())
        elif token[0] == "}":
            objects.pop()
        elif token["colon"]:
            if (key := json.loads(token["text"])) in objects[-1]:
                yield text.count("\n", 0, token.start()) + 1, key
            objects[-1].add(key)


def read_toml(path: Path) -> dict[str, Any]:
    """Return the content of a TOML file."""
    return parse_toml(read_text(path), path)


def parse_toml(text: str, where: Path | str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise too_deep(where)
    try:
        return within_nesting(tomllib.loads(text), where)  # type: ignore[no-any-return]
    except ValueError as error:
        raise BotsimError(f"{where}: broken TOML: {error}.") from None
    except RecursionError:
        raise too_deep(where) from None


def check_format(data: Any, newest: int, where: Path | str) -> None:
    """Refuse a file's content if its key `format` is not one of 1 to `newest`."""
    found = data.get("format", newest) if isinstance(data, dict) else newest
    if type(found) is not int or found < 1:
        raise BotsimError(f"{where}: format must be a number such as {newest}, not {found!r:.60}.")
    if found > newest:
        raise BotsimError(f"{where} has format {found}, newer than this BotSIM reads. Upgrade it.")


def too_deep(where: Path | str) -> BotsimError:
    return BotsimError(f"{where} is nested deeper than the limit of {limits.NESTING} levels.")


def within_nesting(data: Any, where: Path | str) -> Any:
    level = [data]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return data
    raise too_deep(where)
