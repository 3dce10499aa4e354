"""The settings of the built-in clients, kept apart so that listing them imports nothing heavy."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, gt, optional


def _is_method(_: object, __: object, name: str) -> None:
    if not (name.isascii() and name.isalpha()):
        raise ValueError(f"'method' must be one word, such as POST or GET: {name!r}")


@frozen(kw_only=True)
class PlainOptions:
    """What any bot that only exchanges text may need."""

    opening: str | None = None
    """A message that wakes the bot. Its reply is taken as the bot's greeting. Without it, the user
    speaks first."""
    local: bool = False
    """Conversations have no effect beyond this machine, so BotSIM may play them again."""
    concurrency: int | None = field(default=None, validator=optional(ge(1)))
    """The most conversations that the bot can hold at once."""
    rate: float | None = field(default=None, validator=optional(gt(0)))
    """The most messages to send in a second."""


@frozen(kw_only=True)
class PythonOptions(PlainOptions):
    target: str
    """The function to call, as `module:function`."""
    threads: bool = False
    """Call a plain function in threads. That is faster if the function waits, but it must be
    thread-safe."""


@frozen(kw_only=True)
class TokenOptions:
    """The request that fetches a token."""

    url: str
    """The address that issues the token."""
    method: str = field(default="POST", validator=_is_method)
    """The HTTP method of the request for the token."""
    headers: Mapping[str, str] = field(factory=dict, repr=False)
    """The headers of that request."""
    form: Mapping[str, str] | None = field(default=None, repr=False)
    """The fields of that request, sent as a form."""
    body: Mapping[str, Any] | None = field(default=None, repr=False)
    """The fields of that request, sent as JSON."""
    value: str | None = None
    """A JMESPath expression that finds the token in the reply. `access_token`, `accessToken`,
    `token`, `id_token` and bare text need none."""
    header: str = "Authorization"
    """The header in which the bot wants the token. In `Authorization`, the token follows the word
    "Bearer"."""


@frozen(kw_only=True)
class EndpointOptions(PlainOptions):
    """What any bot at an address may need."""

    url: str
    """The bot's address."""
    headers: Mapping[str, str] = field(factory=dict, repr=False)
    """The headers to send. `${NAME}` stands for an environment variable, whose value reaches no
    file."""
    token: TokenOptions | None = None
    """How to fetch a token that expires."""
    cookies: bool = True
    """Let each conversation keep the cookies that it is given."""


@frozen(kw_only=True)
class JsonOptions(EndpointOptions):
    """The shape of a bot's own JSON."""

    body: Mapping[str, Any] | None = field(default=None, repr=False)
    """The JSON of each message, in which `{text}`, `{session}` and `{language}` are filled in. By
    default, it has the keys `session` and `text`."""
    messages: str = "messages"
    """A JMESPath expression that finds the reply's texts. `@` takes the whole reply, which may be
    bare text."""
    buttons: str | None = None
    """An expression that finds the labels of the buttons, which are then checked too."""
    ended: str | None = None
    """An expression that is true when the bot has ended the conversation."""
    calls: str | None = None
    """An expression that finds the bot's tool calls. Each is an object with a `name`, and maybe
    `arguments` and a `result`."""
    intent: str | None = None
    """An expression that finds the intent that the bot took, for your own tests."""
    confidence: str | None = None
    """An expression that finds the score of that intent, for your own tests."""
    entities: str | None = None
    """An expression that finds the entities that the bot heard, for your own tests. Each is an
    object with a `name` and a `value`."""
    media: str | None = None
    """An expression that finds the reply's media, for your own tests."""
    session: str | None = None
    """An expression that finds the session's id, where the server issues it. No id is sent until
    the server has issued one."""
    stream: Literal["auto", "pieces", "messages"] = "auto"
    """Whether the texts of a streamed reply are `pieces` of one message, or whole `messages`. With
    `auto`, BotSIM tells from the texts."""


@frozen(kw_only=True)
class StartOptions:
    """The request that opens a session, on the bot's own host."""

    path: str
    """The path of the request that opens a session, on the bot's own host."""
    method: str = field(default="POST", validator=_is_method)
    """The HTTP method of that request."""
    body: Mapping[str, Any] | None = field(default=None, repr=False)
    """The JSON of that request."""


@frozen(kw_only=True)
class HttpOptions(JsonOptions):
    method: str = field(default="POST", validator=_is_method)
    """The HTTP method of each message."""
    start: StartOptions | None = None
    """A first request, for a bot that wants its session opened."""
    session_header: str | None = None
    """The header of the reply in which the server issues the session's id."""
