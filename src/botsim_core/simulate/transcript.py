"""Writing a bot's reply into a transcript."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from attrs import evolve

from botsim_core.api.client import BotTurn, Trace
from botsim_core.api.finding import Line
from botsim_core.clients.secrets import is_secret_name
from botsim_core.text.crashes import MASK, without_secrets

_masked_text = lru_cache(4096)(without_secrets)


def with_reply(before: Sequence[Line], turn: BotTurn) -> list[Line]:
    """Return the user's line, if there is one, and the reply to it.

    The turn's last line keeps its trace. That is the user's own if the bot said nothing.
    """
    texts = list(turn.messages) or ([""] if turn.buttons else [])
    trace = turn.trace and _storable(turn.trace)
    if not texts:
        return [evolve(line, trace=trace) for line in before]
    last = Line(speaker="bot", text=texts.pop(), buttons=tuple(turn.buttons), trace=trace)
    return [*before, *(Line(speaker="bot", text=text) for text in texts), last]


def _storable(trace: Trace) -> Trace:
    """Return a copy that the client can no longer change, with no credential in it."""
    details = [
        evolve(call, arguments=_masked(call.arguments), result=_masked(call.result))
        for call in trace.call_details
    ]
    return evolve(trace, slots=_masked(trace.slots), call_details=tuple(details))


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return _masked_text(value)
    if isinstance(value, Mapping):
        return {str(k): MASK if is_secret_name(str(k)) else _masked(v) for k, v in value.items()}
    return [_masked(item) for item in value] if isinstance(value, list | tuple) else value
