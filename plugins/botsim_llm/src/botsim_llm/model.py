"""The one way to a model: cached, counted, within the budget, and answering in JSON."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from attrs import frozen
from jsonschema import Draft202012Validator

from botsim_core import BotsimError, Context, ModelChoice, ModelError, Tokens, read_secret
from botsim_llm.cache import Cache, Reply, key_of
from botsim_llm.endpoint import Endpoint

T = TypeVar("T")

# After so many failures in a row, no request is made for so many seconds.
_FAILURES, _PAUSE = 3, 30.0
_POLL = 0.02
# What a chat template adds to each message.
_FRAME_TOKENS = 5
_BYTES_A_TOKEN = 3.7
# A local server takes any key, and a stand-in such as "none" or "x" is also a part of plain words.
_LEAST_KEY = 8
NO_ANSWER = (
    "The model did not answer in the JSON that was asked for. If it thinks first, set "
    "llm.thinking_tokens."
)


def tokens_in(text: str) -> int:
    """Estimate the tokens of a text, whatever the model."""
    return round(len(text.encode(errors="replace")) / _BYTES_A_TOKEN)


@frozen(kw_only=True)
class Prompt:
    """A request.

    Attributes:
        turns: What the model is asked and what it answered, in turn. The last is to be answered.
        fields: The JSON Schema of each key of the answer.
        most: The tokens that the answer may have.
    """

    system: str
    turns: tuple[str, ...]
    fields: Mapping[str, Any]
    most: int
    temperature: float = 0.0
    seed: int = 0

    @property
    def schema(self) -> dict[str, Any]:
        fields = dict(self.fields)
        shape = {"properties": fields, "required": list(fields), "additionalProperties": False}
        return {"type": "object", **shape}

    @property
    def size(self) -> int:
        """An estimate of its own tokens."""
        return sum(tokens_in(text) + _FRAME_TOKENS for text in (self.system, *self.turns))


class Model:
    """A component's model: that of `[llm]`, unless its own options name another."""

    def __init__(self, choice: ModelChoice, context: Context) -> None:
        self.settings = settings = context.llm
        self.meter = context.meter
        self.url, self.name = choice.url or settings.url, choice.model or settings.model
        for setting, value in (("llm.url", self.url), ("llm.model", self.name)):
            if not value:
                raise BotsimError(
                    f"A component that uses a language model needs {setting}. There is no default.",
                    setting=setting,
                )
        # The shared key goes to the shared address alone.
        variable = choice.key_env or (settings.key_env if self.url == settings.url else "")
        self._key = variable and read_secret(variable, "llm.key_env").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BotsimError(f"The variable {variable} holds characters that no key has.")
        self._secret = self._key if len(self._key) >= _LEAST_KEY else ""
        self._endpoint = Endpoint(self.url, self._key, settings.timeout, self._without_key)
        self.cache = Cache(settings.cache)
        self._seats: WeakKeyDictionary[object, asyncio.Semaphore] = WeakKeyDictionary()
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._failures = 0
        self._last_failure = (0.0, "")

    def _without_key(self, text: str) -> str:
        return text.replace(self._secret, "***") if self._secret else text

    def alone(self, key: str) -> asyncio.Lock:
        """Return the lock of one piece of work, so that those who wait find its result cached."""
        return self._asking.setdefault(key, asyncio.Lock())

    async def attempt(self, prompt: Prompt) -> dict[str, Any] | None:
        """Return the answer, or None if it does not have the form that was asked for."""
        # An empty reply may be a server's hiccup, which must not be kept for good.
        return _parsed(await self._reply(prompt, lambda text: bool(text.strip())), prompt)

    async def answer(self, prompt: Prompt) -> dict[str, Any]:
        """Return the answer. One of another form is asked for once more, and then is a failure."""
        for _ in range(2):
            text = await self._reply(prompt, lambda text: _parsed(text, prompt) is not None)
            if (answer := _parsed(text, prompt)) is not None:
                return answer
        raise ModelError(NO_ANSWER)

    async def _reply(self, prompt: Prompt, is_worth_keeping: Callable[[str], bool]) -> str:
        request = self._request(prompt)
        key = key_of([self.url, request])
        # Conversations that ask the same at once share one request, and so get one reply.
        async with self.alone(key):
            if reply := self.cache.get(key):
                self.meter.add(Tokens(cached=reply.prompt_tokens + reply.reply_tokens))
                return reply.text
            reply = await self._fetch(request, prompt.size)
            return (self.cache.keep(key, reply) if is_worth_keeping(reply.text) else reply).text

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        roles = ("system", *("user", "assistant") * len(prompt.turns))
        texts = (text.encode(errors="replace").decode() for text in (prompt.system, *prompt.turns))
        texts = (self._without_key(text) for text in texts)
        form = {"name": "answer", "strict": True, "schema": prompt.schema}
        return {
            "model": self.name,
            "messages": [{"role": r, "content": t} for r, t in zip(roles, texts, strict=False)],
            "response_format": {"type": "json_schema", "json_schema": form},
            "max_tokens": prompt.most + self.settings.thinking_tokens,
            "temperature": prompt.temperature,
            "seed": prompt.seed % 2**31,
        }

    async def _fetch(self, request: dict[str, Any], size: int) -> Reply:
        loop, seats = asyncio.get_running_loop(), self.settings.concurrency
        async with self._seats.setdefault(loop, asyncio.Semaphore(seats)):
            when, why = self._last_failure
            if self._failures >= _FAILURES and time.monotonic() - when < _PAUSE:
                raise ModelError(why)
            # Figures and other scripts take more tokens than the estimate allows for.
            most = size * 3 // 2 + request["max_tokens"]
            # What the requests under way have set aside mostly comes back.
            while self.meter.must_wait(most):
                await asyncio.sleep(_POLL)
            with self.meter.reserving(most):
                try:
                    text, prompt, reply = await self._endpoint.complete(request)
                except ModelError as error:
                    self._failures += 1
                    self._last_failure = time.monotonic(), str(error)
                    raise
                self._failures = 0
                counted = Reply(text, prompt or size, reply or tokens_in(text))
                self.meter.add(Tokens(prompt=counted.prompt_tokens, reply=counted.reply_tokens))
                return counted


def _parsed(text: str, prompt: Prompt) -> dict[str, Any] | None:
    """A server that ignores the schema may put thoughts or a code fence around the answer."""
    text = text.rpartition("</think>")[2]
    try:
        data, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return None
    answer = {name: data.get(name) for name in prompt.fields}
    for name, shape in prompt.fields.items():
        if isinstance(given := answer[name], str):
            # Such a server ignores lengths too, and is free with capitals.
            given = given.encode(errors="replace").decode()[: shape.get("maxLength")]
            answer[name] = given.strip().lower() if "enum" in shape else given
        elif isinstance(given, list):
            answer[name] = given[: shape.get("maxItems")]
    return answer if Draft202012Validator(prompt.schema).is_valid(answer) else None


async def all_of(requests: Iterable[Awaitable[T]]) -> Sequence[T]:
    """Await them at once. If one fails the others still end, so what they cost is not lost."""
    results = await asyncio.gather(*requests, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, also where a notebook's own loop is running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(copy_context().run, asyncio.run, work).result()
