"""The settings of the live clients."""

from attrs import field, frozen
from attrs.validators import ge, gt, optional


@frozen(kw_only=True)
class LiveOptions:
    # projects/P/locations/L/agents/ID for CX. projects/P or projects/P/locations/L for ES.
    agent: str
    # The id of an environment. Empty for the draft.
    environment: str = ""
    # A host in place of the region's. With `http://` before it, no TLS or credentials are used.
    endpoint: str = ""
    concurrency: int = field(default=8, validator=ge(1))
    # Messages a second. By default, a little under the edition's smallest quota.
    rate: float | None = field(default=None, validator=optional(gt(0)))
    # Seconds to wait before a message that the quota refused is sent again.
    quota_wait: float = field(default=20.0, validator=ge(0))
