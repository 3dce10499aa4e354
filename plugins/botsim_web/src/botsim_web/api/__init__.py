"""The Flask API."""

import json
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from botsim_core import BotsimError, TooLarge, load_record
from botsim_web import errors
from botsim_web.access import Access
from botsim_web.api import (
    chats,
    exploring,
    intents,
    logs,
    overlays,
    projects,
    results,
    review,
    runs,
    side_runs,
    team_tests,
)
from botsim_web.api.routing import TABLES, Endpoint, Routes, Service, openapi
from botsim_web.config import MEGABYTE, Limits
from botsim_web.uploads import too_large

_STATUS = {errors.Forbidden: 403, errors.NotFound: 404, errors.Conflict: 409, TooLarge: 413}
_JSON_MB = 2
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    # An imported report is a stranger's page.
    "Content-Security-Policy": "sandbox; default-src 'none'",
}

route = Routes()


@route("GET", "/openapi.json")
def describe(service: Service) -> Any:
    """Describe this API."""
    return openapi(endpoints())


def endpoints() -> list[Endpoint]:
    modules = [projects, overlays, runs, review, results]
    modules += [side_runs, team_tests, chats, logs, intents, exploring]
    return [*route, *(endpoint for module in modules for endpoint in module.route)]


def body_limit(limits: Limits) -> int:
    """The bytes of a request: an upload, and the form around it."""
    return (limits.upload_mb + 1) * MEGABYTE


def create_api(service: Service, access: Access) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = body_limit(service.limits)
    app.json.sort_keys = False  # type: ignore[attr-defined]

    @app.before_request
    def guard() -> Any:
        headers = request.headers
        if refusal := access.refusal(headers.get("Host", ""), headers.get("Origin")):
            return {"error": refusal}, 403
        if not access.is_bearer(headers.get("Authorization", "")):
            return {"error": errors.NO_TOKEN}, 401, {"WWW-Authenticate": "Bearer"}
        return None

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(BotsimError)
    def refuse(error: BotsimError) -> Any:
        return {"error": service.store.shown(errors.explain(error))}, _STATUS.get(type(error), 400)

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> Any:
        large = isinstance(error, RequestEntityTooLarge)
        return {"error": too_large(service.limits) if large else error.description}, error.code

    for endpoint in endpoints():
        view = _view(endpoint, service)
        app.add_url_rule(endpoint.path, endpoint.handler.__name__, view, methods=[endpoint.method])
    return app


def _view(endpoint: Endpoint, service: Service) -> Callable[..., Any]:
    takes = endpoint.takes

    def view(**parts: str) -> Any:
        given: dict[str, Any] = {
            name: service.store.get(TABLES[name], value) if name in TABLES else value
            for name, value in parts.items()
        }
        if "query" in takes:
            given["query"] = load_record(request.args.to_dict(), takes["query"], "The query")
        if "body" in takes:
            given["body"] = load_record(_json(), takes["body"], "The request")
        if "file" in takes:
            if "file" not in request.files:
                raise BotsimError("Send the upload as the field `file` of a multipart form.")
            given["file"] = request.files["file"]
        answer = endpoint.handler(service, **given)
        if isinstance(answer, Response):
            return answer
        return "" if answer is None else jsonify(answer), endpoint.status

    return view


def _json() -> Any:
    if (request.content_length or 0) > _JSON_MB * MEGABYTE:
        raise TooLarge(f"The request is over the limit of {_JSON_MB} MB of JSON.")
    try:
        data = json.loads(request.get_data() or b"{}")
        # Neither NaN nor half a surrogate pair could be stored.
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise BotsimError(f"The request is not valid JSON: {error}.") from None
    return data
