"""The exceptions that cross the public API. A bot's defect is a result, never one of these."""


class BotsimError(Exception):
    """A mistake that the user can mend. The message names the file or setting, and the fix.

    Advice that holds only on the command line goes in `cli`, which `str` adds to the message. A
    front end without one shows `problem`, and may point to the `setting` that would mend it.
    """

    cli = setting = ""

    def __init__(self, *args: object, cli: str = "", setting: str = "") -> None:
        super().__init__(*args)
        self.cli = cli
        self.setting = setting

    @property
    def problem(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return f"{self.problem} {self.cli}" if self.cli else self.problem


class TooLarge(BotsimError):
    """A zip, or an export at a git revision, is past the limit on its size or its files."""


class PluginError(BotsimError):
    """A plugin is broken. The message names it."""


class TransportError(Exception):
    """A client could not exchange a message with the bot.

    Set `unprocessed` only when the bot certainly did not act on the message (a failed connect, a
    429). The core then sends it again, after `retry_after` seconds if that is given. Set `crashed`
    when the bot itself broke down on the message (an exception, a 5xx): that is an error finding,
    where any other failure only loses the conversation. Add `gateway` when something in front of
    the bot told of it (a 502, 503 or 504): that is no crash if the bot turns out to be down
    altogether. The text is logged, so it must hold no secret.
    """

    def __init__(
        self,
        message: str,
        *,
        unprocessed: bool = False,
        retry_after: float | None = None,
        crashed: bool = False,
        gateway: bool = False,
    ) -> None:
        super().__init__(message)
        self.crashed = crashed
        self.gateway = gateway
        self.unprocessed = unprocessed
        self.retry_after = retry_after

    @property
    def detail(self) -> str:
        """Its words, as an episode keeps them."""
        return str(self) or "the bot could not be reached"
