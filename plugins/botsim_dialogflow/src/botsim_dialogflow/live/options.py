"""The settings of the live clients."""

from attrs import field, frozen
from attrs.validators import ge, gt, optional


@frozen(kw_only=True)
class LiveOptions:
    agent: str
    """The agent. For CX, give `projects/P/locations/L/agents/ID` or the address of its page in the
    console. For ES, give `projects/P` or `projects/P/locations/L`."""
    environment: str = ""
    """The id of an environment. By default, the draft is tested."""
    endpoint: str = ""
    """A host in place of the location's. With `http://` before it, no TLS and no credentials are
    used."""
    concurrency: int = field(default=8, validator=ge(1))
    """The most conversations to hold at once."""
    rate: float | None = field(default=None, validator=optional(gt(0)))
    """The most messages to send in a second. The default is 18 for CX and 2.8 for ES, just under
    the smallest quotas of 1,200 and 180 a minute."""
    quota_wait: float = field(default=20.0, validator=ge(0))
    """The seconds to wait before a message that the quota refused is sent again."""
