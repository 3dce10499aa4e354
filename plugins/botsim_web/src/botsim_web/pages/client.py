"""The pages' way to the API."""

import json
import time
from io import BytesIO
from typing import Any

from flask import Flask
from werkzeug.test import Client
from werkzeug.wrappers import Response

from botsim_web.wording import plain

ACTIVE = ("queued", "running")


class Refusal(Exception):
    """What the API said was wrong, or why a job failed. It is shown to the user as text."""


def _readable(value: Any) -> Any:
    """Spell out half a surrogate pair, which a bot can send and a page cannot hold."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_readable(key): _readable(item) for key, item in value.items()}
    return [_readable(item) for item in value] if isinstance(value, list) else value


class Api:
    """Makes the requests that any user of the API would, but hands them straight to the app."""

    def __init__(self, app: Flask, token: str) -> None:
        self._app, self._token = app, token

    def _call(self, method: str, path: str, **options: Any) -> Response:
        headers = {"Authorization": f"Bearer {self._token}"}
        client = Client(self._app, use_cookies=False)
        with client.open(
            f"/api{path}", method=method, headers=headers, buffered=True, **options
        ) as reply:
            if reply.status_code >= 400:
                raise Refusal(plain(_readable(json.loads(reply.data)["error"])))
            return reply

    def get(self, path: str, **query: Any) -> Any:
        return _readable(self._call("GET", path, query_string=query).json)

    def post(self, path: str, **body: Any) -> Any:
        return self._call("POST", path, json=body).json

    def patch(self, path: str, **body: Any) -> Any:
        return self._call("PATCH", path, json=body).json

    def delete(self, path: str) -> None:
        self._call("DELETE", path)

    def upload(self, path: str, file: Any, **query: Any) -> Any:
        form = {"file": (BytesIO(file.getvalue()), file.name)}
        return self._call("POST", path, query_string=query, data=form).json

    def download(self, run: str, name: str) -> bytes:
        return self.fetch(f"/runs/{run}/files/{name}")

    def fetch(self, path: str, **query: Any) -> bytes:
        return self._call("GET", path, query_string=query).get_data()

    def wait(self, job: dict[str, Any]) -> dict[str, Any]:
        """Return a job once it has ended."""
        while job["state"] in ACTIVE:
            time.sleep(0.1)
            job = self.get(f"/jobs/{job['id']}")
        return job

    def finish(self, job: dict[str, Any]) -> None:
        """Wait for a job, and raise `Refusal` unless it succeeds."""
        job = self.wait(job)
        if job["state"] != "done":
            raise Refusal(plain(job["error"] or f"That was {job['state']}. Try again."))
