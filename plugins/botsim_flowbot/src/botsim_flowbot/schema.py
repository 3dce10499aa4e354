"""Checking a file against the JSON Schema, with messages that a bot's author can act on."""

from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from botsim_core import BotsimError, YamlMap, name_hint, read_json

SCHEMA_PATH = Path(__file__).with_name("flowbot.schema.json")
_FORMAT = 1
_SHOWN = 3
_TYPES = {
    "object": "keys and values",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
}


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(read_json(SCHEMA_PATH))


def check_schema(data: Any, path: Path) -> None:
    """Refuse a file that breaks the schema, and name its first few mistakes."""
    version = data.get("flowbot") if isinstance(data, dict) else None
    if isinstance(version, int) and version > _FORMAT:
        raise BotsimError(f"{path} has format {version}, but this version reads only {_FORMAT}.")
    # A misspelt key is also a missing one, and its spelling is the better clue.
    errors = sorted(_validator().iter_errors(data), key=lambda e: e.validator == "required")
    problems = list(dict.fromkeys(_describe(error, data, path) for error in errors))
    if problems:
        more = [f"And {len(problems) - _SHOWN} more."] * (len(problems) > _SHOWN)
        raise BotsimError("\n".join([*problems[:_SHOWN], *more]))


def _describe(error: ValidationError, data: Any, path: Path) -> str:
    schema: Any = error.schema
    value: Any = error.instance
    steps = list(error.absolute_path)
    found = f"found {value!r:.60}"
    if error.validator == "additionalProperties":
        steps.append(next(key for key in value if key not in schema["properties"]))
        problem = f"unknown key. {name_hint(str(steps[-1]).lower(), schema['properties'])}"
    elif error.validator == "required":
        missing = next(key for key in schema["required"] if key not in value)
        problem = f"the key {missing!r} is missing."
    elif error.validator == "enum":
        problem = f"{value!r:.60} is not allowed. {name_hint(str(value).lower(), schema['enum'])}"
    elif error.validator == "pattern":
        problem = f"expected {schema['description']}, {found}."
    elif error.validator == "type":
        kinds = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        problem = f"expected {' or '.join(_TYPES[kind] for kind in kinds)}, {found}."
        if isinstance(value, dict | list | bool) and "string" in kinds:
            problem += " If it is meant as text, put it in quotation marks."
    else:
        problem = f"{error.message:.200}."
    return f"{_locate(data, steps, path)}: {problem}"


def _locate(data: Any, steps: list[Any], path: Path) -> str:
    """Follow `steps` into the file, and call each list item by its name if it has one."""
    line, trail = None, ""
    for step in steps:
        in_list = isinstance(data, list)
        line = data.lines.get(step, line) if isinstance(data, YamlMap) else line
        data = data[step]
        if in_list:
            line = getattr(data, "line", line)
            trail += f"[{data.get('name', step) if isinstance(data, dict) else step}]"
        else:
            trail += f".{step}"
    return ", ".join(filter(None, (str(path), f"line {line}" * bool(line), trail.lstrip("."))))
