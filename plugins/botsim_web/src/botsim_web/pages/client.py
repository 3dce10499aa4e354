"""The pages' way to the API."""

import time
from typing import Any

import requests

ACTIVE = ("queued", "running")
_SECONDS = 300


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
    def __init__(self, address: str, token: str) -> None:
        self._address, self._token = address, token

    def _call(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self._token}"}
        with requests.Session() as session:
            # A proxy named in the environment must not see the token.
            session.trust_env = False
            reply = session.request(
                method, f"{self._address}/api{path}", headers=headers, timeout=_SECONDS, **options
            )
        if not reply.ok:
            raise Refusal(_readable(reply.json()["error"]))
        return reply

    def get(self, path: str, **query: Any) -> Any:
        return _readable(self._call("GET", path, params=query).json())

    def post(self, path: str, **body: Any) -> Any:
        return self._call("POST", path, json=body).json()

    def patch(self, path: str, **body: Any) -> Any:
        return self._call("PATCH", path, json=body).json()

    def delete(self, path: str) -> None:
        self._call("DELETE", path)

    def upload(self, path: str, file: Any, **query: Any) -> Any:
        return self._call(
            "POST", path, params=query, files={"file": (file.name, file.getvalue())}
        ).json()

    def download(self, run: str, name: str) -> bytes:
        return self._call("GET", f"/runs/{run}/files/{name}").content

    def finish(self, job: dict[str, Any]) -> None:
        """Wait for a job, and raise `Refusal` unless it succeeds."""
        while job["state"] in ACTIVE:
            time.sleep(0.2)
            job = self.get(f"/jobs/{job['id']}")
        if job["state"] != "done":
            raise Refusal(job["error"] or f"The job was {job['state']}. Try again.")
