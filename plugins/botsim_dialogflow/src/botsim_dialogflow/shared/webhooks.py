"""What the webhooks of both editions have in common."""

from collections.abc import Iterable, Mapping
from typing import Any

from botsim_core import Halt, LiveCall, read_secret
from botsim_core.emulation import WebhookCaller


def caller_with(header_env: Mapping[str, str]) -> WebhookCaller:
    """Return a caller that sends the headers of `client.header_env`."""
    names = header_env.items()
    return WebhookCaller({h: read_secret(name, f"client.header_env.{h}") for h, name in names})


def halt_of(calls: Iterable[LiveCall]) -> Halt | None:
    """Tell of the first call that failed, where no handler is known to have taken it."""
    failed = next((call for call in calls if call.result != "answered"), None)
    return Halt(cause="webhook_failed", detail=f"the webhook {failed.detail}") if failed else None


def at(data: Any, *path: str) -> Any:
    """Follow keys, which protobuf's JSON lets a service write in camel case or in snake case."""
    for key in path:
        data = {k.replace("_", "").lower(): v for k, v in (data or {}).items()}.get(key.lower())
    return data
