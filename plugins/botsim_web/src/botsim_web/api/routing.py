"""Declaring an endpoint once, for Flask and for the OpenAPI document."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from importlib.metadata import version
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs
from attrs import frozen

from botsim_web.config import Limits
from botsim_web.db.tables import Job, Project, Row, RunRow, Upload
from botsim_web.jobs import Jobs
from botsim_web.offers import Offers
from botsim_web.store import Store

F = TypeVar("F", bound=Callable[..., Any])

# A part of a path with one of these names is an id, and the handler gets its row.
TABLES: dict[str, type[Row]] = {"project": Project, "upload": Upload, "run": RunRow, "job": Job}
# Columns that the API does not give, and so does not promise.
_PRIVATE = ("projects.last_number", "results.run_id", "results.acceptances", "labels.key")
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@frozen(kw_only=True)
class Service:
    """What every handler works with."""

    store: Store
    offers: Offers
    jobs: Jobs
    limits: Limits


@frozen(kw_only=True)
class Endpoint:
    """A handler's parameters `body` and `query` are attrs classes, and `file` is an upload."""

    method: str
    path: str
    status: int
    handler: Callable[..., Any]

    @property
    def takes(self) -> dict[str, Any]:
        return get_type_hints(self.handler)


class Routes(list[Endpoint]):
    def __call__(self, method: str, path: str, status: int = 200) -> Callable[[F], F]:
        def declare(handler: F) -> F:
            self.append(Endpoint(method=method, path=f"/api{path}", status=status, handler=handler))
            return handler

        return declare


def columns(row: Row) -> dict[str, Any]:
    """Return a row as the API gives it."""
    names = (column.name for column in row.__table__.columns if str(column) not in _PRIVATE)
    values = {name: getattr(row, name) for name in names}
    return {k: v.isoformat() if isinstance(v, datetime) else v for k, v in values.items()}


def openapi(endpoints: Iterable[Endpoint]) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        path = endpoint.path.replace("<", "{").replace(">", "}")
        paths.setdefault(path, {})[endpoint.method.lower()] = _operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "BotSIM", "version": version("botsim-web")},
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
        "paths": paths,
    }


def _operation(endpoint: Endpoint) -> dict[str, Any]:
    summary, _, more = (inspect.getdoc(endpoint.handler) or "").partition("\n\n")
    takes = endpoint.takes
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": _schema(str)}
        for name in re.findall(r"<(\w+)>", endpoint.path)
    ]
    if "query" in takes:
        query = _schema(takes["query"])
        parameters += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    error = {"type": "object", "properties": {"error": _schema(str)}}
    operation = {
        "operationId": endpoint.handler.__name__,
        "summary": summary,
        "description": more,
        "parameters": parameters,
        "responses": {
            str(endpoint.status): {"description": summary},
            "4XX": {
                "description": "A refusal.",
                "content": {"application/json": {"schema": error}},
            },
        },
    }
    if "body" in takes:
        content = {"application/json": {"schema": _schema(takes["body"])}}
        required = bool(_schema(takes["body"])["required"])
        operation["requestBody"] = {"required": required, "content": content}
    if "file" in takes:
        form = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}
        content = {"multipart/form-data": {"schema": form}}
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _schema(kind: Any) -> dict[str, Any]:
    origin: object = get_origin(kind)
    arguments = get_args(kind)
    if attrs.has(kind):
        fields = attrs.fields(kind)
        return {
            "type": "object",
            "properties": {field.name: _schema(field.type) for field in fields},
            "required": [field.name for field in fields if field.default is attrs.NOTHING],
            "additionalProperties": False,
        }
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (UnionType, Union):
        return {"anyOf": [_schema(argument) for argument in arguments]}
    if origin is tuple:
        return {"type": "array", "items": _schema(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    if kind is type(None):
        return {"type": "null"}
    return {"type": _TYPES[kind]} if kind in _TYPES else {}
