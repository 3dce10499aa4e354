"""Checks of a client whose bot is slow, down or talking nonsense.

Each loopback address in the client's options is swapped for that of a server which fails.
"""

import asyncio
import re
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest import mock

import pytest

from botsim_core.api.errors import BotsimError, PluginError, TransportError
from botsim_core.testing.subject import Breach, Subject, require
from botsim_core.testing.talk import Talk

_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\]):\d+")
# A host whose port is an option of its own.
_HOST = re.compile(r"(\w+://)?(127\.0\.0\.1|localhost)")
_PAGE = (
    b" \r\nContent-Type: text/html\r\nContent-Length: 13\r\nConnection: close\r\n\r\n<p>Sorry.</p>"
)
_BAD_REPLIES = {"hangs up": b"", "answers HTTP 500": b"HTTP/1.1 500" + _PAGE}
_MESSAGE = "kitmessage"
_NO_BLOCKING = (
    "Use asynchronous calls, such as `HttpLink` and `asyncio.sleep`, or `asyncio.to_thread`. While "
    "one call blocks, every conversation waits and no time-out can fire."
)
_LET_THROUGH = (
    "Let CancelledError through, for that is how the core times a call out: catch `Exception`, "
    "never `BaseException`, and clean up in `finally`."
)


def _is_port(key: str, value: object) -> bool:
    return key.rpartition("_")[2] == "port" and str(value).isdecimal()


def _pointed_at(options: Any, port: int) -> Any:
    if isinstance(options, Mapping):
        swapped = {key: _pointed_at(value, port) for key, value in options.items()}
        if any(_HOST.fullmatch(str(value)) for value in options.values()):
            swapped |= {k: type(v)(port) for k, v in options.items() if _is_port(k, v)}
        return swapped
    if isinstance(options, list | tuple):
        return [_pointed_at(value, port) for value in options]
    return _LOOPBACK.sub(f"127.0.0.1:{port}", options) if isinstance(options, str) else options


def _has_address(subject: Subject) -> bool:
    """An emulator's address is a webhook's, and a local client needs none."""
    talk = Talk(subject)
    talk.run(lambda: asyncio.sleep(0))
    found = _pointed_at(subject.options, 1) != _pointed_at(subject.options, 2)
    if not (found or talk.traits.local or talk.traits.emulated):
        pytest.skip("to check this, give the client's options an address like 127.0.0.1:8000")
    return found and not talk.traits.emulated


def _talk_to(subject: Subject, port: int) -> Talk | None:
    """Return None if the factory refuses the server, which rightly stops a run before it begins."""
    try:
        return Talk(subject, _pointed_at(subject.options, port))
    except PluginError:
        raise
    except BotsimError:
        return None


@contextmanager
def _served(handle: Callable[[socket.socket], None]) -> Iterator[int]:
    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError):
                handle(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


async def _first_reply(talk: Talk) -> None:
    """Has no time-out, but for the check's cancelling it."""
    conversation = await talk.client.open(talk.session())
    await conversation.start()
    await conversation.send(_MESSAGE)


def time_outs(subject: Subject) -> None:
    """A call never blocks the event loop, can be cancelled, and leaves the client fit for use."""
    talk, sleep, here, slept = Talk(subject), time.sleep, threading.current_thread(), list[float]()

    def watched(seconds: float) -> None:
        if threading.current_thread() is here and seconds >= 0.01:
            slept.append(seconds)
        sleep(seconds)

    async def work() -> None:
        with mock.patch("time.sleep", watched):
            whole = await talk.play(talk.script)
        require(not slept, "It calls `time.sleep` on the event loop.", _NO_BLOCKING)
        conversation = await talk.open()
        await talk.start(conversation)
        sending = asyncio.ensure_future(conversation.send(talk.script[0]))
        await asyncio.sleep(0)
        if sending.cancel():
            await asyncio.wait([sending], timeout=subject.timeout)
            require(sending.cancelled(), "A `send` that timed out did not stop.", _LET_THROUGH)
        with suppress(TransportError):
            await talk.step(conversation.close)
        changed = talk.difference(whole, await talk.play(talk.script))
        require(
            not changed,
            f"After another conversation timed out, {changed}.",
            "When a conversation closes with a message in flight, drop its connection or process. "
            "If your bot replies by chance, pass texts=[...] to which it does not.",
        )

    talk.run(work)


def silent_server(subject: Subject) -> None:
    """A client that waits for a server lets other work go on, and stops waiting when told."""
    if not _has_address(subject):
        return
    connected, noticed, gave_up, over = (threading.Event() for _ in range(4))

    def hold(connection: socket.socket) -> None:
        connected.set()
        if not noticed.wait(subject.timeout):
            gave_up.set()
            return
        over.wait()

    async def work(talk: Talk) -> None:
        task = asyncio.ensure_future(_first_reply(talk))
        while not connected.is_set() and not task.done():
            await asyncio.sleep(0.005)
        noticed.set()
        was_waiting = task.cancel()
        await asyncio.wait([task], timeout=subject.timeout)
        stopped = task.cancelled()
        over.set()
        await asyncio.gather(task, return_exceptions=True)
        if connected.is_set():
            blocked = gave_up.is_set() or not was_waiting
            require(not blocked, "It blocked the event loop on a silent server.", _NO_BLOCKING)
            require(stopped, "It did not stop when its time was up.", _LET_THROUGH)

    with _served(hold) as port:
        try:
            if talk := _talk_to(subject, port):
                talk.run(partial(work, talk))
        finally:
            over.set()


def _would_retry(subject: Subject, port: int, how: str) -> bool:
    """Require a `TransportError`, and tell whether it asks for the message to be sent again."""
    if (talk := _talk_to(subject, port)) is None:
        return False
    try:
        talk.run(lambda: talk.play([_MESSAGE]))
    except TransportError as error:
        return error.unprocessed
    except Exception as error:
        what = f"it raises {error!r:.200}, which would end the whole run"
    else:
        what = "it returns a turn, for which the bot would be blamed"
    raise Breach(
        f"When the server {how}, {what}.",
        "Raise TransportError for each failure to exchange a message. `HttpLink` does so for you.",
    )


def failing_server(subject: Subject) -> None:
    """A failing server gives a `TransportError`, and no message that arrived is sent again."""
    if not _has_address(subject):
        return
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        _would_retry(subject, unheard.getsockname()[1], "is down")
    for how, reply in _BAD_REPLIES.items():
        received: list[bytes] = []
        with _served(partial(_refuse, reply, received)) as port:
            again = _would_retry(subject, port, how)
        arrivals = sum(_MESSAGE.encode() in request for request in received)
        require(
            arrivals <= (0 if again else 1),
            f"When the server {how}, a message that it had received would be sent again.",
            "Never retry a send, and set `unprocessed` only after a failed connect or a 429.",
        )


def _refuse(reply: bytes, received: list[bytes], connection: socket.socket) -> None:
    """Read until the message has come or the client pauses, and give the bad reply."""
    request = connection.recv(1 << 16)
    connection.settimeout(0.05)
    with suppress(TimeoutError):
        while _MESSAGE.encode() not in request and (more := connection.recv(1 << 16)):
            request += more
    received.append(request)
    connection.sendall(reply)


CHECKS = (time_outs, silent_server, failing_server)
