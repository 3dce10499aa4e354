"""The settings of the parser and the two clients."""

from attrs import field, frozen
from attrs.validators import ge, gt, optional


@frozen(kw_only=True)
class ParserOptions:
    language: str = "en"
    """The code of the bot's language, which its files do not name."""


@frozen(kw_only=True)
class ServerOptions:
    url: str
    """The address of the server."""
    reload: bool = True
    """Send `reload` before each conversation, which resets the variables for all of the server's
    users."""
    patience: float = field(default=5.0, validator=gt(0))
    """The seconds of silence after which Clara's brain may be dead."""


@frozen(kw_only=True)
class PoolOptions:
    processes: int | None = field(default=None, validator=optional(ge(1)))
    """How many Clara processes to start. Each holds one conversation at a time. By default, there
    is one for each processor, up to four."""
