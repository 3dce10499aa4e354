"""Made-up webhook replies, handed out in order."""

from collections import Counter
from collections.abc import Mapping, Sequence

from botsim_core.api.client import Mock


class Mocks:
    """The replies for one conversation, as in `Session.mocks`. A call's last reply repeats."""

    def __init__(self, replies: Mapping[str, Sequence[Mock]]) -> None:
        self._replies = replies
        self._used: Counter[str] = Counter()

    def next(self, call: str) -> Mock | None:
        """Return the reply to this use of `call`, or None if it has none."""
        replies = self._replies.get(call)
        if not replies:
            return None
        self._used[call] += 1
        return replies[min(self._used[call], len(replies)) - 1]
