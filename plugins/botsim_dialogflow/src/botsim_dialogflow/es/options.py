"""The settings of the ES parser and emulator."""

from collections.abc import Mapping

from attrs import field, frozen

from botsim_dialogflow.shared.limits import USUAL_TIMEOUT


@frozen(kw_only=True)
class ParserOptions:
    language: str = ""
    """Test only this language of the agent, and take the overlay to be in it. By default, a run
    tests every language. A locale such as `fr-ca` builds on `fr`."""
    welcome: bool = True
    """Let users begin by greeting the agent, where that matters. Switch it off for a channel that
    sends no welcome."""


@frozen(kw_only=True)
class EmulatorOptions:
    webhook_url: str = field(default="", repr=False)
    """An address to call in place of mocks. The address in the export is never read."""
    header_env: Mapping[str, str] = field(factory=dict)
    """For each header that those calls send, the environment variable that holds its value."""
    webhook_timeout: float = USUAL_TIMEOUT
    """The seconds to wait for such a call, not counting BotSIM's own work."""
