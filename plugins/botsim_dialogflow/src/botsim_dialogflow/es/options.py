"""The settings of the ES parser and emulator."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class ParserOptions:
    # One of the agent's language codes. Empty for its default language.
    language: str = ""
    # Users begin by greeting the agent. Turn it off for a channel that sends no welcome.
    welcome: bool = True


@frozen(kw_only=True)
class EmulatorOptions:
    # An address to call in place of mocks.
    webhook_url: str = field(default="", repr=False)
    # For each header that those calls send, the environment variable that holds its value.
    header_env: Mapping[str, str] = field(factory=dict)
    webhook_timeout: float = 5.0
