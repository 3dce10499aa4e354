"""The clients' settings, kept apart so that listing them imports nothing heavy."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen
from attrs.validators import gt, optional

from botsim_core import EndpointOptions, JsonOptions

# Bots often pause for a second or so between two messages, to seem to type.
_QUIET = 2.0


@frozen(kw_only=True)
class WebSocketOptions(JsonOptions):
    plain: bool = False
    """Send and read frames as bare text, in place of JSON."""
    first: Mapping[str, Any] | None = field(default=None, repr=False)
    """A frame to send on connecting, such as a sign-in."""
    subprotocols: tuple[str, ...] = ()
    """The subprotocols to offer."""
    done: str | None = None
    """A JMESPath expression that is true of a turn's last frame."""
    quiet: float = field(default=_QUIET, validator=gt(0))
    """Without `done`, a turn is over this many seconds after a question or buttons, and three times
    as many after any other message. A greeting is awaited this long."""
    patience: float | None = field(default=None, validator=optional(gt(0)))
    """The bot counts as silent after this many seconds with no reply at all. Without it, such a
    conversation is lost and blames nobody."""


@frozen(kw_only=True)
class DirectLineOptions(EndpointOptions):
    url: str = "https://directline.botframework.com/v3/directline"
    """The address of Direct Line. A regional bot has another."""
    secret_env: str = ""
    """The environment variable that holds the channel's secret."""
    start_event: str = ""
    """The name of an event that makes the bot greet, such as `startConversation`."""
    calls: str | None = None
    """A JMESPath expression that finds a tool call in an activity, such as `type == 'event' &&
    {name: name, result: value}`."""
    quiet: float = field(default=_QUIET, validator=gt(0))
    """A turn is over this many seconds after a question or buttons, and three times as many after
    any other message. A message whose `inputHint` is `expectingInput` ends it at once."""
    patience: float | None = field(default=None, validator=optional(gt(0)))
    """The bot counts as silent after this many seconds with no reply at all. Without it, such a
    conversation is lost and blames nobody."""


@frozen(kw_only=True)
class Tool:
    """A function that the model may call, and the `result` that it then gets."""

    name: str
    """The function's name."""
    result: Any
    """What the model gets when it calls the function."""
    description: str = ""
    """What the model is told about the function."""
    parameters: Mapping[str, Any] = field(factory=lambda: {"type": "object", "properties": {}})
    """The JSON Schema of the function's arguments. By default, it takes none."""


@frozen(kw_only=True)
class OpenAIOptions(EndpointOptions):
    model: str
    """The model's name at the endpoint."""
    key_env: str = ""
    """The environment variable that holds the key. `OPENAI_API_KEY` is sent only if you name it
    here."""
    system: str = ""
    """The system prompt."""
    tools: tuple[Tool, ...] = ()
    """The functions that the model may call."""
    stream: bool = False
    """Ask for a streamed reply."""
    history: bool = True
    """Send the earlier messages with each new one. Switch it off for a server that keeps the
    conversation itself."""
    body: Mapping[str, Any] | None = field(default=None, repr=False)
    """Further fields of each request, such as `{temperature = 0, user = "{session}"}`."""


@frozen(kw_only=True)
class A2AOptions(EndpointOptions):
    """`url` is the agent's address, or that of its card."""
