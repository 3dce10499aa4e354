"""What the core knows of a language model: its settings, its tokens, and that it may fail."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, Self, TypeAlias
from urllib.parse import parse_qsl, urlsplit

from attrs import field, frozen
from attrs.validators import ge, gt

from botsim_core.api.errors import BotsimError

ModelFailure: TypeAlias = Literal["model_failed", "token_budget"]


class ModelError(BotsimError):
    """A model gave no usable reply, or the budget is spent. The text must hold no secret.

    Within a conversation it makes that inconclusive. Anywhere else it stops the command.
    """

    @property
    def cause(self) -> ModelFailure:
        return "token_budget" if isinstance(self, OverBudget) else "model_failed"


class OverBudget(ModelError):
    """The next request would pass `llm.budget`."""


def _holds_no_secret(_: object, __: object, url: str) -> None:
    """The run folder keeps the address, so it may have no login, and no query but Azure's."""
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_http = False
    if url and not is_http:
        raise ValueError("'url' must be an address that begins with http:// or https://")
    names = {name for name, _ in parse_qsl(parts.query, keep_blank_values=True)}
    if "@" in parts.netloc or names - {"api-version"}:
        raise ValueError("'url' may hold no login and no query. Name a key's variable in 'key_env'")


def _names_a_variable(_: object, __: object, name: str) -> None:
    if name and name not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("'key_env' takes the name of an environment variable, not the key itself")


@frozen(kw_only=True)
class ModelChoice:
    """An OpenAI-compatible endpoint, a model's name there, and the variable that has the key."""

    url: str = field(default="", validator=_holds_no_secret)
    """The address of an OpenAI-compatible endpoint. It may hold no login, and no query but Azure's
    `api-version`."""
    model: str = ""
    """The model's name at that endpoint."""
    key_env: str = field(default="", validator=_names_a_variable)
    """The environment variable that holds the key. `OPENAI_API_KEY` is sent only if you name it
    here."""


@frozen(kw_only=True)
class LLMSettings(ModelChoice):
    """The section `[llm]`. It serves the components that use a model, and switches none on."""

    budget: int = field(default=1_000_000, validator=ge(0))
    """The most tokens that one command may spend. Workers get equal shares."""
    cache: str | None = None
    """The folder that keeps the model's replies, which is safe to delete. By default, it is
    `botsim/llm` in your cache folder, and `""` keeps none."""
    timeout: float = field(default=120.0, validator=gt(0))
    """The seconds to wait for one reply of the model."""
    concurrency: int = field(default=4, validator=ge(1))
    """How many requests each component makes at once, in each process."""
    thinking_tokens: int = field(default=0, validator=ge(0))
    """More room in each reply, for a model that thinks before it answers."""


@frozen(kw_only=True)
class Tokens:
    """The tokens of the prompts and replies that were paid for, and those that a cache saved."""

    prompt: int = 0
    reply: int = 0
    cached: int = 0

    @property
    def spent(self) -> int:
        return self.prompt + self.reply

    def __add__(self, other: Self) -> "Tokens":
        return Tokens(
            prompt=self.prompt + other.prompt,
            reply=self.reply + other.reply,
            cached=self.cached + other.cached,
        )

    def __bool__(self) -> bool:
        return bool(self.spent or self.cached)


@frozen(kw_only=True)
class TokenSummary:
    """What models have cost a run.

    Attributes:
        total: Over all commands on the run folder.
        conversations, per_conversation: Those in which a model had a part, and their mean tokens,
            the cached ones included.
    """

    total: Tokens
    conversations: int = 0
    per_conversation: int = 0


_OWN: ContextVar[list[Tokens] | None] = ContextVar("conversation_tokens", default=None)
_MASK: ContextVar[Callable[[str], str]] = ContextVar("conversation_mask", default=str)


class TokenMeter:
    """Counts what all components of one command spend in one process, and holds the budget."""

    def __init__(self, budget: int = LLMSettings().budget) -> None:
        self.budget = budget
        self.total = Tokens()
        self._reserved = 0
        self._unnoted = Tokens()

    def must_wait(self, most: int) -> bool:
        """Tell whether only the requests that are under way leave no room for another."""
        return most <= self.budget - self.total.spent < most + self._reserved

    @contextmanager
    def reserving(self, most: int) -> Iterator[None]:
        """Set aside the most that a request may cost while it is made, or raise `OverBudget`."""
        if self.total.spent + self._reserved + most > self.budget:
            raise OverBudget("The tokens of llm.budget are used up.", setting="llm.budget")
        self._reserved += most
        try:
            yield
        finally:
            self._reserved -= most

    def add(self, tokens: Tokens) -> None:
        """Count a request, also towards the conversation in which it was made."""
        self.total += tokens
        self._unnoted += tokens
        if (own := _OWN.get()) is not None:
            own.append(tokens)

    def take(self) -> Tokens:
        """Return what was counted since the last call, for the core to write down."""
        tokens, self._unnoted = self._unnoted, Tokens()
        return tokens


def as_stored(text: str) -> str:
    """Mask a text of the conversation in hand as its transcript will be, before it is sent out."""
    return _MASK.get()(text)


@contextmanager
def masking(mask: Callable[[str], str]) -> Iterator[None]:
    """Give `as_stored` the mask of a real conversation, while that is judged."""
    token = _MASK.set(mask)
    try:
        yield
    finally:
        _MASK.reset(token)


@contextmanager
def counting() -> Iterator[list[Tokens]]:
    """Yield a list that gathers what this task's requests cost meanwhile."""
    own: list[Tokens] = []
    token = _OWN.set(own)
    try:
        yield own
    finally:
        _OWN.reset(token)
        if (outer := _OWN.get()) is not None:
            outer += own
