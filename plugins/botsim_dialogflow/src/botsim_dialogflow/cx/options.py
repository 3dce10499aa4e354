"""The settings of the CX parser and emulator."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen


@frozen(kw_only=True)
class ParserOptions:
    language: str = ""
    """Test only this language of the agent, and take the overlay to be in it. By default, a run
    tests every language."""
    parameters: Mapping[str, Any] = field(factory=dict)
    """The session parameters that your integration sets before the first message. Without them, a
    message that shows one is an `unfilled_placeholder`. It also takes `$request` values for the
    emulator."""
    welcome: bool = True
    """Begin each conversation with the agent's welcome. Switch it off for a channel that sends
    none."""


@frozen(kw_only=True)
class EmulatorOptions:
    webhooks: Mapping[str, str] = field(factory=dict, repr=False)
    """The addresses to call in place of mocks, by the webhook's display name."""
    header_env: Mapping[str, str] = field(factory=dict)
    """For each header that those calls send, the environment variable that holds its value."""
    webhook_timeout: float | None = None
    """The seconds to wait for each attempt at such a call, not counting BotSIM's own work. By
    default it is the webhook's own time-out in the export, or 5."""
    generated_text: str = ""
    """A text that stands for what a generator, a data store or generative fallback would write."""
