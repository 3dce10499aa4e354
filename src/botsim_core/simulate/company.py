"""Playing goals in company: their conversations are open at once, and take turns."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial

from botsim_core.api.client import BotTurn, Client, Session
from botsim_core.api.episode import Episode
from botsim_core.api.executor import Log
from botsim_core.api.goal import Goal
from botsim_core.io.stopping import Stop
from botsim_core.simulate.event_loop import at_once
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Channel, Transport


class _TurnTaking(Channel):
    """Holds the floor, and lets each of the others have it before it sends a message."""

    def __init__(
        self, floor: asyncio.Lock, transport: Transport, client: Client, session: Session
    ) -> None:
        super().__init__(transport, client, session)
        self.floor = floor
        self._holds = False

    async def _await_turn(self) -> None:
        self._give_way()
        await self.floor.acquire()
        self._holds = True

    def _give_way(self) -> None:
        if self._holds:
            self._holds = False
            self.floor.release()

    async def start(self) -> BotTurn:
        await self._await_turn()
        # The lock is fair to those that wait, so all must be waiting before the first gives way.
        await asyncio.sleep(0)
        return await super().start()

    async def send(self, text: str) -> BotTurn:
        await self._await_turn()
        return await super().send(text)

    async def close(self) -> None:
        try:
            await super().close()
        finally:
            self._give_way()


async def play_in_turns(
    simulator: Runner, goals: Sequence[Goal], transport: Transport, log: Log
) -> None:
    """Play one company. A client that holds fewer conversations at once plays so many at a time."""
    waiting, channel = iter(goals), partial(_TurnTaking, asyncio.Lock())

    async def work() -> None:
        for goal in waiting:
            log.begin(goal)
            log.record(await simulator.play(goal, transport, channel=channel))

    await at_once(min(len(goals), simulator.traits.concurrency or len(goals)), work)


def play_companies(simulator: Runner, companies: Iterable[Sequence[Goal]], log: Log) -> None:
    """Play one company after another. Ctrl-C lets the one that is talking finish."""
    stop = Stop()

    async def work(transport: Transport) -> None:
        for goals in companies:
            if not stop.asked:
                await play_in_turns(simulator, goals, transport, log)

    simulator.within_loop(work, stop)
    if stop.asked:
        raise KeyboardInterrupt


def replay_in_company(simulator: Runner, goal: Goal, goals: Iterable[Goal]) -> Episode:
    """Play a goal again, with those of `goals` that keep it company."""
    episodes: list[Episode] = []
    company = [other for other in goals if other.company == goal.company]
    play_companies(simulator, [company], Log(record=episodes.append))
    return next(episode for episode in episodes if episode.id == goal.id)
