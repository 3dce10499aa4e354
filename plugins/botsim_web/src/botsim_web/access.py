"""Who may talk to the server: the token, and the checks of Host and Origin."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from attrs import field, frozen


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@frozen(kw_only=True)
class Access:
    token: str = field(repr=False)
    # Others than this machine can reach the server, directly or through a proxy.
    public: bool = False
    hosts: tuple[str, ...] = ()

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.encode())

    def is_bearer(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return scheme.lower() == "bearer" and self.is_token(given.strip())

    def refusal(self, host: str, origin: str | None) -> str | None:
        """Say why a request with these headers must not be served, if it must not."""
        if not self._knows(host):
            return "This server does not answer to that name. Its operator can add it to `hosts`."
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return "Requests from the pages of other sites are refused."
        return None

    def _knows(self, host: str) -> bool:
        """Another site can point its own name at this server, but it cannot own an address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if any(sign in host for sign in "@/?#\\"):
                return False
            if is_loopback(name) or name in map(str.lower, self.hosts):
                return True
            ip_address(name)
        except ValueError:
            return False
        return self.public
