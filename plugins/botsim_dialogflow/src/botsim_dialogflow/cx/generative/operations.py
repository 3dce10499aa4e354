"""What a tool can be called for, and the arguments and results of such a call."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from attrs import frozen

from botsim_core import BotsimError, Place, quote, read_json, read_yaml
from botsim_dialogflow.cx.generative.json_schemas import (
    Schemas,
    in_address,
    joined,
    mapping,
    sequence,
)
from botsim_dialogflow.cx.generative.schema import ToolFile
from botsim_dialogflow.shared.location import files

_BODY = "requestBody"
_METHODS = "get put post delete options head patch trace".split()
_STATUS = re.compile(r"[1-5](?:\d\d|XX)", re.IGNORECASE)
_SEARCH = {
    "type": "object",
    "required": ["query"],
    "properties": {
        "query": {"type": "string"},
        "filter": {"type": "string"},
        "userMetadata": {"type": "object"},
        "fallback": {"type": "string"},
    },
    "additionalProperties": {},
}


@frozen(kw_only=True)
class Operation:
    """With no `action`, it stands for whatever its tool is called with."""

    action: str = ""
    description: str = ""
    inputs: dict[str, Any] | None = None
    outputs: dict[str, Any] | None = None
    place: Place


@frozen(kw_only=True)
class ToolSpec:
    """A tool with its operations. Each of the `problems` is a sentence on its schema."""

    file: ToolFile
    operations: tuple[Operation, ...]
    problems: tuple[tuple[Place, str], ...] = ()

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def display_name(self) -> str:
        return self.file.display_name

    def id(self, action: str) -> str:
        """Name a call as the design does."""
        return f"{self.display_name}/{action}" if self.operations[0].action else self.display_name

    @property
    def ids(self) -> list[str]:
        return [self.id(operation.action) for operation in self.operations]


def read_tool(root: Path, file: ToolFile) -> ToolSpec:
    place = Place(file=file.file, element=f"tool {file.display_name}")
    inputs = outputs = None
    if function := file.function_spec:
        inputs, outputs = map(_function_schema, (function.input_schema, function.output_schema))
    elif file.data_store_spec:
        inputs = _SEARCH
    whole = Operation(description=file.description, inputs=inputs, outputs=outputs, place=place)
    if file.open_api_spec is None:
        return ToolSpec(file=file, operations=(whole,))
    folder = (root / file.file).parent
    beside = [p for p in files(folder, "schema.*") if p.suffix in (".yaml", ".yml", ".json")]
    beside = [path for path in beside if path != root / file.file]
    if beside:
        place = Place(file=beside[0].relative_to(root).as_posix(), element=place.element)
    try:
        document = _document(beside, file.open_api_spec.text_schema)
    except BotsimError as error:
        # Google's reader takes some YAML that ours refuses, so the rest of the agent is still read.
        why = re.sub(r"^.*?schema\.\w+[,:]? ?", "", str(error), count=1).rstrip(".")
        problem = f"Its schema cannot be read ({why}), so its calls are not checked."
        return ToolSpec(file=file, operations=(whole,), problems=((place, problem),))
    schemas = Schemas(document)
    operations = tuple(_operations(schemas, place))
    problems = [f"Its schema refers to {quote(name)}, which it lacks." for name in schemas.broken]
    counts = Counter(operation.action for operation in operations)
    if not operations:
        problems.append("It has no schema with an operation, so a playbook cannot call it.")
    elif "" in counts and len(operations) > 1:
        problems.append("An operation has no operationId, so the tool's calls are not checked.")
    elif twice := [name for name, count in counts.items() if count > 1]:
        problems.append(
            f"Two operations have the id {quote(twice[0])}, so its calls are not checked."
        )
    # A call can only mean a tool's one operation, whatever it is named.
    is_named = len(operations) == 1 or ("" not in counts and len(counts) == len(operations) > 0)
    found = tuple((place, problem) for problem in problems)
    return ToolSpec(file=file, operations=operations if is_named else (whole,), problems=found)


def _document(paths: list[Path], text: str) -> Any:
    if paths:
        return read_json(paths[0]) if paths[0].suffix == ".json" else read_yaml(paths[0])
    with TemporaryDirectory() as folder:
        # The core's reader, with its limits, takes only files.
        (path := Path(folder, "schema.yaml")).write_bytes(text.encode(errors="replace"))
        return read_yaml(path)


def _function_schema(given: Any) -> dict[str, Any] | None:
    """The API has it as an object, and Terraform's files as JSON in a text."""
    try:
        given = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        return None
    return Schemas(given).read(given) or None


def _operations(schemas: Schemas, place: Place) -> Iterator[Operation]:
    for item in map(schemas.resolved, mapping(mapping(schemas.document).get("paths")).values()):
        for own in (mapping(item[method]) for method in _METHODS if method in item):
            action = str(own.get("operationId") or "")
            replies = mapping(own.get("responses"))
            good = next((reply for code, reply in replies.items() if str(code)[:1] == "2"), None)
            given = [*sequence(item.get("parameters")), *sequence(own.get("parameters"))]
            yield Operation(
                action=action,
                description=str(own.get("summary") or own.get("description") or ""),
                inputs=_inputs(schemas, given, schemas.resolved(own.get(_BODY))),
                outputs=_content(schemas, schemas.resolved(good)) or None,
                place=Place(
                    file=place.file,
                    line=getattr(own, "line", None) if place.file.endswith("ml") else None,
                    element=f"{place.element}, operation {action}" if action else place.element,
                ),
            )


def _content(schemas: Schemas, part: Mapping[Any, Any]) -> dict[str, Any]:
    kinds = mapping(part.get("content"))
    name = min(kinds, key=lambda name: "json" not in str(name), default=None)
    return schemas.read(mapping(kinds.get(name)).get("schema"))


def _inputs(schemas: Schemas, given: list[Any], request: Mapping[Any, Any]) -> dict[str, Any]:
    """The members of the body stand beside the parameters, as `arguments` puts them."""
    parameters = {str(p["name"]): p for p in map(schemas.resolved, given) if "name" in p}
    supplied = [
        n for n, p in parameters.items() if any(map(schemas.is_supplied, (p, p.get("schema"))))
    ]
    members = {name: in_address(schemas.read(p.get("schema"))) for name, p in parameters.items()}
    members |= {name: {**members[name], "readOnly": True} for name in supplied}
    required = [n for n, p in parameters.items() if p.get("required") is True and n not in supplied]
    body = _content(schemas, request)
    if body.get("type", "object") != "object":
        body = {"properties": {_BODY: body}, "required": [_BODY]}
    elif request and "properties" not in body:
        body = {"additionalProperties": {}, **body}
    if request.get("required") is not True and (due := body.pop("required", None)):
        # A body that may be left out must be whole once any of it is given.
        body |= {"if": {"propertyNames": {"enum": list(members)}}, "else": {"required": due}}
    both: dict[str, Any] = {name: {} for name in members if name in body.get("properties", ())}
    found = joined(body, {"properties": {**members, **both}, "required": required})
    return {**found, "type": "object"}


def arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """Take the body out of its key, which has had three names."""
    found: dict[str, Any] = {}
    for key, value in given.items():
        if key not in ("", _BODY) and not key.endswith(" input"):
            found[key] = value
        elif value is not None:
            found |= value if isinstance(value, Mapping) else {_BODY: value}
    return _whole_numbers(found)  # type: ignore[no-any-return]


def status(given: Mapping[str, Any]) -> int:
    """Return the class of a result's HTTP status, such as 2. An error with none counts as 4."""
    key = next(iter(given)) if len(given) == 1 else ""
    return int(key[0]) if _STATUS.fullmatch(key) else 4 if key == "error" else 2


def result(given: Mapping[str, Any]) -> Any:
    """Return what a call that succeeded gave back, or else None."""
    key = next(iter(given)) if len(given) == 1 else None
    if not given or status(given) != 2:
        return None
    if key is not None and (key == "" or key.endswith(" output") or _STATUS.fullmatch(key)):
        return _whole_numbers(given[key])
    return _whole_numbers(given)


def _whole_numbers(value: Any) -> Any:
    """The API has every number as a float."""
    if isinstance(value, Mapping):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
