"""The `clara-local` client: real Clara processes, each with one conversation at a time."""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from botsim_clara import launcher
from botsim_clara.commands import QUIT
from botsim_clara.folder import Folder, open_folder
from botsim_clara.mailbox import Mailbox
from botsim_clara.options import PoolOptions
from botsim_core import BotsimError, BotTurn, HttpLink, Session, Traits, TransportError

_POLL_SECONDS = 0.004
_GONE = "the Clara process ended"


class Brain:
    """One Clara process, and its scratch copy of the bot."""

    def __init__(self, process: asyncio.subprocess.Process, scratch: Path) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self.process, self.scratch = process, scratch
        self._orders, self._reports = process.stdin, process.stdout
        self.url = ""

    @classmethod
    async def spawn(cls, folder: Folder) -> Brain:
        scratch = Path(tempfile.mkdtemp(prefix="botsim-clara-"))
        try:
            folder.copy_to(scratch)
            # In a session of its own, Ctrl-C reaches only the run, which then stops it in order.
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-X", "utf8", launcher.__file__, scratch),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
            )
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
        return cls(process, scratch)

    async def report(self) -> str:
        """Return the launcher's next line, which is empty once the process has ended."""
        return (await self._reports.readline()).decode().strip()

    async def reset(self, seed: int) -> bool:
        self._orders.write(f"{seed}\n".encode())
        return await self.report() == launcher.READY

    async def stop(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()
        self._orders.close()
        await self.process.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)


class PoolClient:
    """Starts processes as conversations need them, and replaces any that is not fit to go on."""

    def __init__(self, options: PoolOptions, source: Path) -> None:
        self.folder = open_folder(source)
        size = options.processes or min(os.cpu_count() or 1, 4)
        self.traits = Traits(concurrency=size, local=True, verbatim=True)
        self.link = HttpLink()
        self.brains: set[Brain] = set()
        self.idle: list[Brain] = []

    async def open(self, session: Session) -> PoolConversation:
        while True:
            fresh = not self.idle
            brain = await Brain.spawn(self.folder) if fresh else self.idle.pop()
            self.brains.add(brain)
            ready = False
            try:
                if fresh:
                    await self._await_port(brain)
                ready = await brain.reset(session.seed)
            finally:
                if not ready:
                    await self.retire(brain)
            if ready:
                mailbox = Mailbox(self.link, brain.url, session.id, interval=_POLL_SECONDS)
                return PoolConversation(self, brain, mailbox)
            if fresh:
                raise TransportError("Clara stopped as soon as it had started")

    async def _await_port(self, brain: Brain) -> None:
        line = await brain.report()
        if not line.isdecimal():
            why = line.removeprefix(launcher.DIED) or _GONE
            raise BotsimError(f"Clara does not start on {self.folder.root}: {why}.")
        brain.url = f"http://127.0.0.1:{line}"

    async def retire(self, brain: Brain) -> None:
        await brain.stop()
        self.brains.discard(brain)

    async def close(self) -> None:
        self.idle.clear()
        await self.link.close()
        await asyncio.gather(*map(self.retire, list(self.brains)))


class PoolConversation:
    def __init__(self, client: PoolClient, brain: Brain, mailbox: Mailbox) -> None:
        self.client, self.brain, self.mailbox = client, brain, mailbox
        # The brain is alive and has no message in flight.
        self.reusable = True

    async def start(self) -> BotTurn:
        return BotTurn()

    async def send(self, text: str) -> BotTurn:
        self.reusable = False
        reply = asyncio.ensure_future(self.mailbox.exchange(text))
        death = asyncio.ensure_future(self.brain.report())
        try:
            await asyncio.wait((reply, death), return_when=asyncio.FIRST_COMPLETED)
        finally:
            reply.cancel()
            death.cancel()
            await asyncio.gather(reply, death, return_exceptions=True)
        if not death.cancelled():
            _, told, why = death.result().partition(launcher.DIED)
            raise TransportError(f"Clara's brain died of {why}" if told else _GONE, crashed=True)
        message, ended = reply.result(), text.lower() == QUIT
        self.reusable = not ended
        return BotTurn(messages=(message,), ended=ended)

    async def close(self) -> None:
        if self.reusable:
            self.client.idle.append(self.brain)
        else:
            await self.client.retire(self.brain)
