"""Holding a tool's arguments to its JSON Schema."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from botsim_core.io.records import to_json
from botsim_core.text.crashes import MASK
from botsim_core.text.patterns import find_pattern, pattern_error
from botsim_core.text.words import quote, shorten

_MOST = 10
_DEEPEST = 12
_OPEN_KEYWORDS = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref")


class Violation(NamedTuple):
    """`path` names the argument, as in `order.items`. `problem` follows that in a sentence."""

    path: str
    problem: str

    def __str__(self) -> str:
        return f"{quote(self.path) if self.path else 'the input'} {self.problem}"


def violations(schema: Mapping[str, Any] | None, value: Any) -> list[Violation] | None:
    """Return where a value breaks a schema, or None if there is no schema that can be used.

    A null counts as left out, since models write it for an argument that they do not give. No
    problem quotes the value, which may be a secret.
    """
    from jsonschema.exceptions import SchemaError, UnknownType
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if schema is None:
        return None
    kind = _validator()
    try:
        kind.check_schema(schema, format_checker=None)
        # An empty registry keeps a `$ref` from being fetched.
        errors = list(kind(schema, registry=Registry()).iter_errors(_given(value, schema)))
    except (SchemaError, UnknownType, Unresolvable, RecursionError):
        return None
    errors = [error for error in errors if error.instance != MASK]
    return list(dict.fromkeys(found for error in errors for found in _explained(error)))[:_MOST]


@cache
def _validator() -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(_: Any, regex: str, text: Any, __: Any) -> Iterator[ValidationError]:
        """A bot's own pattern runs under a time limit."""
        if isinstance(text, str) and not pattern_error(regex) and not find_pattern(regex, text):
            yield ValidationError("")

    return validators.extend(Draft202012Validator, {"pattern": pattern})  # type: ignore[no-untyped-call]


def _given(value: Any, schema: Any) -> Any:
    schema = schema if isinstance(schema, Mapping) else {}
    if isinstance(value, Mapping):
        known, required = schema.get("properties", {}), schema.get("required", ())
        kept = ((key, item) for key, item in value.items() if item is not None or key in required)
        return {key: _given(item, known.get(key)) for key, item in kept}
    if isinstance(value, list | tuple):
        return [_given(item, schema.get("items")) for item in value]
    return value


def _explained(error: Any) -> Iterator[Violation]:
    path = [step for step in error.absolute_path if isinstance(step, str)]
    keyword, limit = error.validator, error.validator_value
    shown = shorten(to_json(limit), 80)
    if keyword == "required":
        lacking = (name for name in limit if name not in error.instance)
        yield from (Violation(".".join([*path, name]), "is missing") for name in lacking)
    elif keyword == "additionalProperties":
        extra = (name for name in error.instance if name not in error.schema.get("properties", {}))
        yield from (Violation(".".join([*path, name]), "is not allowed") for name in extra)
    elif keyword == "type":
        due = limit if isinstance(limit, str) else " or ".join(limit)
        yield Violation(".".join(path), f"is of the type {_type_of(error.instance)}, not {due}")
    elif keyword == "enum":
        yield Violation(".".join(path), f"is none of {shown}")
    else:
        yield Violation(".".join(path), f"breaks the schema's {keyword} {shown}")


def _type_of(value: Any) -> str:
    kinds = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}
    return "null" if value is None else kinds.get(type(value), "object")


def unlisted(schema: Any, value: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the arguments that a schema permits only because it says nothing of them."""
    if not isinstance(schema, Mapping) or len(path) > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from unlisted(schema.get("items"), item, path)
    elif isinstance(value, Mapping) and isinstance(known := schema.get("properties"), Mapping):
        for key, item in value.items():
            if key in known:
                yield from unlisted(known[key], item, (*path, key))
            elif not any(keyword in schema for keyword in _OPEN_KEYWORDS):
                yield ".".join((*path, key))


def argument_names(schema: Any, depth: int = 0) -> Iterator[str]:
    """Yield the name of each argument, those inside an object or a list too."""
    if isinstance(schema, Mapping) and depth < _DEEPEST:
        known = schema.get("properties")
        for name, inner in known.items() if isinstance(known, Mapping) else ():
            yield name
            yield from argument_names(inner, depth + 1)
        yield from argument_names(schema.get("items"), depth + 1)


def schema_at(schema: Any, path: tuple[str, ...]) -> Mapping[str, Any]:
    """Return the schema of what `leaves` finds at a path, or an empty one."""
    while isinstance(schema, Mapping) and "items" in schema:
        schema = schema["items"]
    if not isinstance(schema, Mapping):
        return {}
    known = schema.get("properties")
    if not path:
        return schema
    return schema_at(known.get(path[0]), path[1:]) if isinstance(known, Mapping) else {}


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield each plain value in some arguments, after the names that lead to it."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, (*path, str(key)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, path)
    elif value is not None:
        yield path, value
