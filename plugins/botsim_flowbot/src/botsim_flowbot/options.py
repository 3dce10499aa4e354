"""The `client.*` settings of the two clients."""

from typing import Literal

from attrs import field, frozen


@frozen(kw_only=True)
class EmulatorOptions:
    webhook_url: str = field(default="", repr=False)
    """The address to which webhook blocks send their path and query. Without it, mocks answer them.
    """


@frozen(kw_only=True)
class GetReplyOptions:
    url: str = ""
    """The server's address, without the API's own path."""
    agent: str = ""
    """The agent's id."""
    channel: str = ""
    """The channel's id."""
    environment: Literal["sketch", "product"] = "sketch"
    """`sketch` tests the draft, and `product` tests the published version."""
    environment_in: Literal["path", "body"] = "path"
    """Newer servers take the environment in the `path`, and older ones in the `body`."""
    pubkey_env: str = "FLOWBOT_PUBKEY"
    """The environment variable that holds the service account's public key."""
    secret_env: str = "FLOWBOT_SECRET"
    """The environment variable that holds the service account's secret."""
