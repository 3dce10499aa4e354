"""The few shapes that all the original's files are made of, with errors that name the place."""

from collections.abc import Iterator
from typing import Any

from botsim_core import BotsimError


def table(data: Any, where: str) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise BotsimError(f"{where}: expected names and values in {{...}}, found {data!r:.60}.")
    return {name.strip(): value for name, value in data.items()}


def rows(data: Any, where: str) -> list[dict[str, Any]]:
    """Read a list of tables. A lone table is a list of one."""
    return [table(row, where) for row in (data if isinstance(data, list) else [data])]


def texts(data: Any, where: str) -> tuple[str, ...]:
    """Read a list of texts as people revise it: nested, with repeats and blanks, or one bare."""
    return tuple(dict.fromkeys(in_order(data, where)))


def in_order(data: Any, where: str) -> Iterator[str]:
    if isinstance(data, list):
        yield from (text for item in data for text in in_order(item, where))
    elif isinstance(data, dict):
        raise BotsimError(f"{where}: expected a list of texts, found {data!r:.60}.")
    elif isinstance(data, bool):
        yield "yes" if data else "no"
    elif data is not None and (text := " ".join(str(data).split())):
        yield text
