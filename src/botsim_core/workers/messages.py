"""What a run and its workers tell each other. Each request gets exactly one `WorkReply`."""

import pickle
from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from attrs import field, frozen

from botsim_core.api.episode import Episode
from botsim_core.api.goal import Goal
from botsim_core.simulate.runner import Job

T = TypeVar("T", Goal, Episode)

# A request, in place of goals, for those that the worker has not begun.
GIVE_BACK = b""


@frozen(kw_only=True)
class WorkRequest:
    """The first request. Each later one is a list of goals, as `packed` gives it."""

    job: Job = field(repr=False)
    # For a worker with a disk of its own: all that its working folder holds, by relative path.
    files: Mapping[str, bytes] | None = field(default=None, repr=False)


@frozen(kw_only=True)
class WorkReply:
    """The episodes that ended since the last report, and what stopped the worker, if anything."""

    episodes: bytes
    error: Exception | None = None
    given_back: tuple[str, ...] = ()


def packed(records: Sequence[T]) -> bytes:
    """JSON is several times as quick as pickle, but cannot hold half a surrogate pair."""
    try:
        return msgspec.json.encode(records, enc_hook=str)
    except (UnicodeError, TypeError):
        return pickle.dumps(list(records))


def unpacked(data: bytes, kind: type[list[T]]) -> list[T]:
    return msgspec.json.decode(data, type=kind) if data.startswith(b"[") else pickle.loads(data)
