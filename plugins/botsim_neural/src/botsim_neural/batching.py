"""Running a model in batches, off the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_REMEMBERED = 50_000


class Batcher(Generic[K, V]):
    """Remembers what `work` gave. What is asked for while it is busy makes up its next batch."""

    def __init__(self, work: Callable[[list[K]], Iterable[V]]) -> None:
        self._work = work
        self._known: dict[K, V] = {}
        self._waiting: deque[K] = deque()
        # A thread of its own, since clients need the loop's pool while the model is busy.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="botsim-model")

    async def get(self, keys: Sequence[K]) -> list[V]:
        try:
            return [self._known[key] for key in keys]
        except KeyError:
            self._waiting.extend(keys)
        return await asyncio.wrap_future(self._thread.submit(self._compute, keys))

    def _compute(self, keys: Sequence[K]) -> list[V]:
        if len(self._known) > _REMEMBERED:
            self._known = {key: self._known[key] for key in keys if key in self._known}
        wanted = [*keys, *(self._waiting.popleft() for _ in range(len(self._waiting)))]
        if missing := [key for key in dict.fromkeys(wanted) if key not in self._known]:
            self._known.update(zip(missing, self._work(missing), strict=True))
        return [self._known[key] for key in keys]
