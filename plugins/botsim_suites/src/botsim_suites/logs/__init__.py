"""Real conversations: reading a team's logs, masking them, and the checks that only they allow.

Every run builds these checks, so their modules load the readers and patterns only on first use.
"""

from typing import Any

from botsim_core import Component
from botsim_suites.logs.checks import CallCheck, CallOptions, LogOptions, Logs


def _of_calls(name: str, summary: str) -> Component[Any]:
    return Component(
        name=name,
        summary=summary,
        options=CallOptions,
        factory=lambda options, _: CallCheck(name, options),
    )


CHECKS: tuple[Component[Any], ...] = (
    Component(
        name="logs",
        summary="Reads and masks real conversations, for `audit` and --logs.",
        options=LogOptions,
        factory=Logs,
    ),
    _of_calls("failed_call", "A tool call that failed, in a real conversation."),
    _of_calls("repeated_write", "A change that the bot made twice, in a real conversation."),
    _of_calls("invented_argument", "A call's argument that nobody gave, in a real conversation."),
)
