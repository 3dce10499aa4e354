"""Filling in a message, as a platform does before it sends one."""

from collections.abc import Callable
from typing import Any

from botsim_core.text.placeholders import BRACES, split_placeholders


def as_text(value: Any) -> str:
    """Write a value as most platforms show it: `true`, `2` for 2.0, and `a, b` for a list."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def fill_placeholders(
    text: str,
    value_of: Callable[[str], Any],
    placeholder: str = BRACES,
    *,
    missing: str | None = None,
) -> str:
    """Put `value_of(name)` in place of each placeholder. A value is never read for placeholders.

    One whose value is None becomes `missing`, or by default stays as it is written.
    """

    def filled(written: str, name: str) -> str:
        if (value := value_of(name)) is not None:
            return as_text(value)
        return written if missing is None else missing

    parts = split_placeholders(text, placeholder)
    return "".join(part if name is None else filled(part, name) for part, name in parts)
