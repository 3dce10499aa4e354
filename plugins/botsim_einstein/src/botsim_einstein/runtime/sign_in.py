"""OAuth's JWT bearer flow, for a connected app."""

import time

import jwt

from botsim_core import BotsimError, HttpLink, HttpReply, TransportError, read_secret
from botsim_einstein.options import RuntimeOptions
from botsim_einstein.salesforce import OUTAGES, Token

_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_ASSERTION_SECONDS = 180
_ADVICE = (
    "Check the connected app's consumer key and certificate, that the user is "
    "pre-authorised for it, and client.login_url."
)


class SignIn(Token):
    def __init__(self, options: RuntimeOptions, link: HttpLink) -> None:
        self._options = options
        self._link = link
        self._login_url = options.login_url.rstrip("/")
        self._consumer_key = read_secret(options.consumer_key_env, "client.consumer_key_env")
        self._private_key = read_secret(options.private_key_env, "client.private_key_env")
        self._assertion()
        super().__init__(self._request, _ADVICE, options.username)

    def _assertion(self) -> str:
        claims = {
            "iss": self._consumer_key,
            "sub": self._options.username,
            "aud": self._login_url,
            "exp": int(time.time()) + _ASSERTION_SECONDS,
        }
        try:
            return jwt.encode(claims, self._private_key, algorithm="RS256")
        except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
            raise BotsimError(
                f"The environment variable {self._options.private_key_env} must hold the text of "
                "an RSA private key in PEM form, with no passphrase."
            ) from None

    async def _request(self) -> HttpReply:
        form = {"grant_type": _GRANT, "assertion": self._assertion()}
        url = f"{self._login_url}/services/oauth2/token"
        return await self._link.request("POST", url, data=form, accept=(400, 401, *OUTAGES))

    def _refusal_in(self, reply: HttpReply) -> str:
        """Such a reply is no refusal here, so the next conversation tries again."""
        reply.json()  # Its error says so if the reply is not JSON.
        raise TransportError("the sign-in reply holds no access token")
