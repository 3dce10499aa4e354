"""A flowbot file, as records. `docs/reference/flowbot-format.md` explains each field."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from attrs import frozen

DEFAULT_FALLBACK = "Sorry, I did not understand that."
# As the target of a transfer: the skill that the user broke off.
PREVIOUS = "$previous"
SYSTEM_PREFIX = "sys."

Mode: TypeAlias = Literal["all", "random", "rotate"]


@frozen(kw_only=True)
class Part:
    """A list item of the file, with the line on which it starts."""

    line: int | None = None


@frozen(kw_only=True)
class FlowIntent(Part):
    name: str
    utterances: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()


@frozen(kw_only=True)
class Value(Part):
    value: str
    synonyms: tuple[str, ...] = ()


@frozen(kw_only=True)
class FlowEntity(Part):
    name: str
    values: tuple[Value, ...] = ()
    patterns: tuple[str, ...] = ()


@frozen(kw_only=True)
class Slot(Part):
    name: str
    entity: str = "sys.text"


@frozen(kw_only=True)
class Route(Part):
    slot: str
    test: str
    value: Any = None
    to: str


@frozen(kw_only=True)
class Setting(Part):
    slot: str
    value: Any


@frozen(kw_only=True)
class Result(Part):
    slot: str
    mock: Any = None


@frozen(kw_only=True)
class Step(Part):
    """A block that leads on within its skill."""

    name: str
    routes: tuple[Route, ...] = ()
    next: str | None = None


@frozen(kw_only=True)
class Request(Step):
    type: Literal["request"]
    slot: str
    prompt: tuple[str, ...]
    mode: Mode = "all"
    choices: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    always_ask: bool = False
    retry: tuple[str, ...] = ()
    attempts: int = 3
    give_up: str | None = None


@frozen(kw_only=True)
class Inform(Step):
    type: Literal["inform"]
    message: tuple[str, ...]
    mode: Mode = "all"


@frozen(kw_only=True)
class Compute(Step):
    type: Literal["compute"]
    set: tuple[Setting, ...] = ()
    clear: tuple[str, ...] = ()


@frozen(kw_only=True)
class Webhook(Step):
    type: Literal["webhook"]
    url: str
    method: Literal["GET", "POST"] = "GET"
    timeout: float = 5
    returns: tuple[Result, ...] = ()
    speaks: bool = True
    mock_messages: tuple[str, ...] = ()
    on_error: str | None = None


@frozen(kw_only=True)
class End(Part):
    type: Literal["end"]
    name: str
    clear_slots: bool = False
    transfer: str | None = None
    restart: bool = False


Block: TypeAlias = Request | Inform | Compute | Webhook | End


@frozen(kw_only=True)
class Skill(Part):
    name: str
    blocks: tuple[Block, ...]
    intent: str | None = None
    enabled: bool = True
    interruptible: bool = True
    keep_slots: bool = True

    def id_of(self, block: str) -> str:
        """Return a block's name in reports and traces."""
        return f"{self.name}/{block}"


@frozen(kw_only=True)
class FlowBot:
    flowbot: int
    name: str
    language: str = "en"
    fallback: tuple[str, ...] = ()
    threshold: float = 0.3
    intents: tuple[FlowIntent, ...] = ()
    entities: tuple[FlowEntity, ...] = ()
    slots: tuple[Slot, ...] = ()
    skills: tuple[Skill, ...]

    @property
    def enabled(self) -> list[Skill]:
        return [skill for skill in self.skills if skill.enabled]

    def blocks(self) -> Iterator[tuple[Skill, Block]]:
        """Yield the blocks of the skills that are switched on."""
        return ((skill, block) for skill in self.enabled for block in skill.blocks)


def slots_filled(block: Block) -> list[str]:
    """Return the slots to which a block gives a value."""
    if isinstance(block, Request):
        return [block.slot, *block.also]
    if isinstance(block, Compute):
        return [setting.slot for setting in block.set]
    return [result.slot for result in block.returns] if isinstance(block, Webhook) else []
