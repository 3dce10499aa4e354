"""The conversations that exploring has held, and the file that keeps them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Line
from botsim_core.generate.values import NONSENSE
from botsim_core.io.records import json_line, load_record
from botsim_core.runs.folder import unwritable

# A `request` is the user's own opening, and a `guess` is words that nothing has offered.
SaidKind: TypeAlias = Literal["request", "button", "choice", "truth", "value", "guess", "nonsense"]


@frozen(kw_only=True, cache_hash=True)
class Said:
    """One message to the bot. A value has its `system` type, and the name of its `Guess`."""

    text: str
    kind: SaidKind
    system: str = ""
    guess: str = ""


GIBBERISH = Said(text=NONSENSE[0], kind="nonsense")


@frozen(kw_only=True, cache_hash=True)
class Reply:
    """What came back, with no trace.

    Attributes:
        broke, detail: The cause of a fault that cut the turn short, and the client's words for it.
        gateway: Something in front of the bot told of that crash.
        leaked: The message that showed a credential or a stack trace, now masked.
    """

    messages: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    ended: bool = False
    cards: int = 0
    broke: str = ""
    detail: str = ""
    gateway: bool = False
    leaked: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.messages or self.buttons or self.cards)


@frozen(kw_only=True)
class Talk:
    """One conversation. The first of its `replies` is what the bot said unasked.

    Attributes:
        plan: What was to be said. The conversation may have stopped before its end.
        lost: Why the next reply never came.
    """

    number: int
    plan: tuple[Said, ...]
    replies: tuple[Reply, ...] = ()
    lost: str = ""

    @property
    def id(self) -> str:
        return f"explore-{self.number}"

    @property
    def sent(self) -> int:
        """A message whose reply was lost may still have been acted on."""
        return len(self.replies) - (not self.lost) if self.replies else 0

    @property
    def is_down(self) -> bool:
        """It ended as every conversation does while a bot cannot be reached."""
        return bool(self.lost) or self.replies[-1].gateway

    def turns(self) -> Iterator[tuple[Said | None, Reply]]:
        return zip((None, *self.plan), self.replies, strict=False)

    def lines(self) -> Iterator[tuple[int, Line]]:
        """Yield the transcript, each line with the number of its turn."""
        for turn, (said, reply) in enumerate(self.turns()):
            if said:
                yield turn, Line(speaker="user", text=said.text)
            texts = reply.messages or (("",) if reply.buttons else ())
            for number, text in enumerate(texts, 1):
                buttons = reply.buttons if number == len(texts) else ()
                yield turn, Line(speaker="bot", text=text, buttons=buttons)


def read_talks(path: Path) -> list[Talk]:
    """Read a log, and drop from the file a last line that was cut off in the writing."""
    whole, newline, torn = path.read_bytes().rpartition(b"\n")
    talks = []
    for number, line in enumerate(whole.split(b"\n"), 1):
        where = f"{path}, line {number}"
        try:
            data = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError) as error:
            raise BotsimError(f"{where}: broken JSON: {error}.") from None
        if data is not None:
            talks.append(load_record(data, Talk, where))
            if not (talks[-1].replies or talks[-1].lost):
                raise BotsimError(f"{where}: the conversation has no replies.")
    if torn:
        with path.open("r+b") as file:
            file.truncate(len(whole + newline))
    return talks


def append_talk(path: Path, talk: Talk) -> None:
    try:
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(json_line(talk))
    except OSError as error:
        raise unwritable(path, error) from None
