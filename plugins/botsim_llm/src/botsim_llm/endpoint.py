"""One request to an OpenAI-compatible endpoint.

The library builds the request and retries it. The core's link sends it, with the core's proxy,
certificates and limits, and follows no redirect. The library never sees the key, and nothing that
it takes from the environment is passed on.
"""

import asyncio
from collections.abc import Callable
from typing import Any

import httpx2
import openai

# The library would load this within a conversation, where the seconds count as the bot's.
import openai.resources.chat

from botsim_core import HttpLink, ModelError, TransportError, quote, without_secrets
from botsim_llm.cache import Reply

_RETRIES = 2
_PASSED_BACK = ("retry-after", "retry-after-ms")
# Fields that some servers refuse, and that a request can do without.
_OPTIONAL = ("max_tokens", "temperature", "seed", "response_format")


class _Bridge(httpx2.AsyncBaseTransport):
    """The library wraps what a transport raises, so `failure` keeps its words."""

    def __init__(self, url: str, key: str, timeout: float) -> None:
        base, mark, query = url.partition("?")
        base = base.rstrip("/").removesuffix("/chat/completions")
        self._url = f"{base}/chat/completions{mark}{query}"
        self._headers = {"Content-Type": "application/json"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._timeout = timeout
        self.failure = ""

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        link, body = HttpLink(), await request.aread()
        try:
            async with asyncio.timeout(self._timeout):
                reply = await link.request(
                    "POST", self._url, data=body, headers=self._headers, accept=range(400, 600)
                )
        except (TransportError, TimeoutError) as error:
            late = f"no reply came in {self._timeout:g} s (llm.timeout)"
            self.failure = error.detail if isinstance(error, TransportError) else late
            raise httpx2.ConnectError("the request failed") from None
        finally:
            await link.close()
        headers = {name: reply.headers[name] for name in _PASSED_BACK if name in reply.headers}
        headers["content-type"] = "application/json"
        return httpx2.Response(reply.status, headers=headers, content=reply.text.encode())


class Endpoint:
    """Holds no connection, since components are used on many event loops and never closed."""

    def __init__(self, url: str, key: str, timeout: float, mask: Callable[[str], str]) -> None:
        self._url, self._key, self._timeout, self._without_key = url, key, timeout, mask
        self._refused: set[str] = set()

    async def complete(self, request: dict[str, Any]) -> Reply:
        """Return the reply, with no tokens if the server tells none, or raise `ModelError`."""
        bridge = _Bridge(self._url, self._key, self._timeout)
        library = openai.AsyncOpenAI(
            base_url="http://model.invalid",
            api_key="none",
            max_retries=_RETRIES,
            http_client=httpx2.AsyncClient(transport=bridge, trust_env=False, timeout=None),
        )
        async with library:
            while True:
                body = {k: v for k, v in request.items() if k not in self._refused}
                if "max_tokens" in self._refused:
                    body["max_completion_tokens"] = request["max_tokens"]
                try:
                    return self._read(await library.chat.completions.create(**body))
                except openai.APIStatusError as error:
                    told = _words_of(error.body)
                    named = {name for name in _OPTIONAL if name in body and name in told}
                    if error.status_code not in (400, 422) or not named:
                        raise self._failed(f"HTTP {error.status_code}", told) from None
                    self._refused |= named
                except openai.APIError:
                    raise self._failed(bridge.failure) from None
                except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
                    # The library checks no reply against its types.
                    raise self._failed("the reply is no chat completion") from None

    def _read(self, completion: Any) -> Reply:
        content, usage = completion.choices[0].message.content or "", completion.usage
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        counts = (getattr(usage, name, 0) for name in ("prompt_tokens", "completion_tokens"))
        prompt, reply = (max(count, 0) if isinstance(count, int) else 0 for count in counts)
        if not isinstance(content, str):
            raise TypeError
        return Reply(self._without_key(content), prompt, reply)

    def _failed(self, why: str, told: str = "") -> ModelError:
        """A server that refuses a key often quotes a part of it, so those words are left out."""
        if why in ("HTTP 401", "HTTP 403"):
            why, told = f"{why}. Check the key that llm.key_env names", ""
        told = told and f", {quote(without_secrets(self._without_key(told)), 200)}"
        return ModelError(f"The model gave no reply: {why}{told}.")


def _words_of(body: object) -> str:
    return str(body.get("message") or body) if isinstance(body, dict) else str(body or "")
