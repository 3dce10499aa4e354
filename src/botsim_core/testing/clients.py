"""Checks of a client whose bot answers."""

import asyncio
import gc
import warnings
from functools import partial

from botsim_core.api.client import BotTurn
from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.io.records import name_hint
from botsim_core.testing.runs import require_verdicts
from botsim_core.testing.subject import Breach, Subject, dotted, require, snapshot
from botsim_core.testing.talk import Talk

_ODD = (
    "\"quotes\", 'more' & <b>tags</b> {braces} %s \\ ?a=1#b",
    "crème brûlée 你好 🙂",
    "two\nlines",
    "word " * 50,
)
_REPEATS = 6
_APART = (
    "Keep a conversation's state in the object that `open` returns, and send `session.id` to the "
    "platform. If your bot replies by chance, pass texts=[...] to which it does not."
)


def turns(subject: Subject) -> None:
    """`open`, `start`, `send` and `close` are asynchronous, and each reply is a `BotTurn`."""
    talk = Talk(subject)
    opening, *replies = talk.run(lambda: talk.play(talk.script))
    require(
        any(turn.messages or turn.buttons for turn in (opening, *replies)),
        f"The bot said nothing to {list(talk.script)}.",
        "Return from `send` all that the bot says in reply, and wait for it if it comes later.",
    )


def odd_text(subject: Subject) -> None:
    """Whatever a user may type reaches the bot as text."""
    talk = Talk(subject)

    async def work() -> None:
        for text in (*_ODD, "") if talk.traits.takes_silence else _ODD:
            try:
                await talk.play([text[: talk.traits.max_text]])
            except Exception as error:
                raise Breach(
                    f"The message {text!r:.70} raised {error!r}.",
                    "Let a library encode the text, as `HttpLink.request` does, and state "
                    "the platform's limit in `Traits.max_text`.",
                ) from None

    talk.run(work)


def separate_conversations(subject: Subject) -> None:
    """No conversation changes another: not one before it, nor one that is open beside it."""
    talk = Talk(subject)
    script = talk.script

    def compare(alone: list[BotTurn], now: list[BotTurn], when: str) -> None:
        changed = talk.difference(alone, now)
        require(not changed, f"{when}, {changed}.", _APART)

    async def work() -> None:
        # Answers that nobody asked for show whether the last user's question is still open.
        unasked, whole = await talk.play(script[1:]), await talk.play(script)
        compare(whole, await talk.play(script), "In a second conversation")
        await talk.play(script[:1])
        compare(unasked, await talk.play(script[1:]), "After a user who left halfway")
        if talk.traits.concurrency == 1:
            return
        pair = [await talk.open(), await talk.open()]
        heard = [[await talk.start(conversation)] for conversation in pair]
        for text in script:
            for conversation, own in zip(pair, heard, strict=True):
                await talk.carry_on(conversation, own, [text])
        for conversation, own in zip(pair, heard, strict=True):
            await talk.step(conversation.close)
            compare(whole, own, "With two users taking turns")
        first, second = await asyncio.gather(talk.play(script), talk.play(script[1:]))
        compare(whole, first, "With two users at once")
        compare(unasked, second, "With two users at once")

    talk.run(work)


def seeded_replies(subject: Subject) -> None:
    """An emulator gives one seed the same replies, so that a failure can be played again."""
    talk = Talk(subject)

    async def work() -> set[str]:
        played = [await talk.play(talk.script) for _ in range(_REPEATS)]
        return {repr([list(turn.messages) for turn in one]) for one in played}

    if talk.traits.emulated:
        said = sorted(talk.run(work))
        require(
            len(said) == 1,
            f"With one seed it said {said[0]} and also {said[-1]}.",
            "Give each conversation its own `random.Random(session.seed)`.",
        )


def trace(subject: Subject) -> None:
    """A trace names intents and nodes as the design does."""
    talk = Talk(subject)
    if (index := talk.index) is None:
        return
    for told in (turn.trace for turn in talk.run(lambda: talk.play(talk.script)) if turn.trace):
        names = [("intent", told.intent, set(index.intents))]
        names += [("node", n, set(index.traced_nodes)) for n in (told.node, *(told.passed or ()))]
        for kind, name, known in names:
            require(
                not name or name in known,
                f"The trace names the {kind} {name!r}, which the design lacks. "
                f"{name_hint(str(name), known)}",
                "Translate its names to the parser's ids, set `Node.traced_as`, or leave "
                "the field None.",
            )


def closing(subject: Subject) -> None:
    """`close` works at any time and releases everything, and the client can open again after it."""
    talk = Talk(subject)

    async def used(talk: Talk) -> set["asyncio.Task[object]"]:
        await talk.play(talk.script[:1])
        await talk.step(talk.client.close)
        left = asyncio.all_tasks() - {asyncio.current_task()}
        return (await asyncio.wait(left, timeout=min(subject.timeout, 2)))[1] if left else set()

    for when, work in (
        ("Closed before any conversation", lambda: asyncio.sleep(0)),
        ("Used and closed", lambda: used(talk)),
        ("Used again after `close`, on a new event loop", lambda: used(talk)),
    ):
        try:
            left = talk.run(work)
        except Exception as error:
            raise Breach(
                f"{when}, it raised {error!r}.",
                "Make connections and locks in `open` if there are none; drop them in `close`.",
            ) from None
        require(not left, f"After `close`, {left} still runs.", "Cancel and await your tasks.")
    _require_no_leak(subject)


def _require_no_leak(subject: Subject) -> None:
    """A connection or process that was not closed says so when it is collected."""
    # What other tests left is set aside, so that it is neither collected nor blamed.
    gc.freeze()
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ResourceWarning)
            talk = Talk(subject)
            talk.run(partial(talk.play, talk.script[:1]))
            del talk
            gc.collect()
    finally:
        gc.unfreeze()
    leaks = [str(w.message) for w in caught if issubclass(w.category, ResourceWarning)]
    require(
        not leaks,
        f"After `close`, something is still open: {'; '.join(leaks):.300}",
        "Close every link, file and process in the client's `close`, as in `await link.close()`.",
    )


def export_use(subject: Subject) -> None:
    """A client leaves the export as it is, and says so if it needs one that is not at hand."""
    before = snapshot(subject.source) if subject.source else {}
    talk = Talk(subject)
    if subject.source:
        talk.run(lambda: talk.play(talk.script))
        require(
            snapshot(subject.source) == before,
            "A conversation wrote to the user's export.",
            "Work on a copy in a temporary folder.",
        )
    try:
        talk.client = subject.build(Context(parser_options=subject.parser_options))
    except PluginError as error:
        raise Breach(
            f"With no export, as when it was moved after `botsim parse`: {error}",
            "Raise a BotsimError if you need `context.source` and it is None.",
        ) from None
    except BotsimError:
        return
    talk.run(lambda: asyncio.sleep(0))


def whole_run(subject: Subject) -> None:
    """Simulated users can talk through the client, and their conversations come to verdicts."""
    if subject.source:
        flags = {"client.name": subject.name, **dotted("client", subject.options)}
        require_verdicts(subject, subject.source, flags)


CHECKS = (
    turns,
    odd_text,
    separate_conversations,
    seeded_replies,
    trace,
    closing,
    export_use,
    whole_run,
)
