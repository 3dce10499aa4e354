"""What the webhooks of both editions have in common."""

from collections.abc import Iterable
from typing import Any

from botsim_core import Halt, LiveCall


def halt_of(calls: Iterable[LiveCall]) -> Halt | None:
    """Tell of the first call that failed, where no handler is known to have taken it."""
    failed = next((call for call in calls if call.result != "answered"), None)
    return Halt(cause="webhook_failed", detail=f"the webhook {failed.detail}") if failed else None


def at(data: Any, *path: str) -> Any:
    """Follow keys, which protobuf's JSON lets a service write in camel case or in snake case."""
    for key in path:
        data = {k.replace("_", "").lower(): v for k, v in (data or {}).items()}.get(key.lower())
    return data
