"""Values from YAML and JSON files, which may come in more than one shape."""

import json
from collections.abc import Mapping
from typing import Any


def listed(value: Any) -> list[Any]:
    """Return a list where one item, or nothing, may stand for it."""
    return value if isinstance(value, list) else [] if value is None else [value]


def scalar_text(value: Any) -> str:
    """Return a YAML scalar as text, with a boolean in lower case."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def json_data(value: Any) -> Any:
    """Return YAML's data without its line numbers."""
    if isinstance(value, Mapping):
        return {str(key): json_data(item) for key, item in value.items()}
    return [json_data(item) for item in value] if isinstance(value, list) else value


def json_text(value: Any) -> str:
    """Return a text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def decoded(value: Any) -> Any:
    """Return the object or list that a text holds as JSON, and anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value
