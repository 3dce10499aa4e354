"""OAuth's JWT bearer flow, for a connected app."""

import asyncio
import time

import jwt

from botsim_core import BotsimError, HttpLink, TransportError, quote, read_secret
from botsim_einstein.options import RuntimeOptions

_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_ASSERTION_SECONDS = 180
# From the sign-in, these are no crash of the bot.
_OUTAGES = range(500, 600)


class SignIn:
    """Holds the one access token that all sessions share."""

    def __init__(self, options: RuntimeOptions, link: HttpLink) -> None:
        self._options = options
        self._link = link
        self._login_url = options.login_url.rstrip("/")
        self._consumer_key = read_secret(options.consumer_key_env, "client.consumer_key_env")
        self._private_key = read_secret(options.private_key_env, "client.private_key_env")
        self._assertion()
        self.reset()

    def reset(self) -> None:
        self._token = ""
        self._refusal = ""
        self._lock = asyncio.Lock()

    async def token(self, *, expired: str = "") -> str:
        """Return a token, and a new one if the one held is `expired`.

        Refused credentials end the run, and are not tried again, since that can lock the user out.
        """
        async with self._lock:
            if self._token in ("", expired) and not self._refusal:
                await self._fetch()
            if self._refusal:
                raise BotsimError(
                    f"Salesforce refused the sign-in of {self._options.username}: {self._refusal}. "
                    "Check the connected app's consumer key and certificate, that the user is "
                    "pre-authorised for it, and client.login_url."
                )
            return self._token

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

    async def _fetch(self) -> None:
        form = {"grant_type": _GRANT, "assertion": self._assertion()}
        url = f"{self._login_url}/services/oauth2/token"
        reply = await self._link.request("POST", url, data=form, accept=(400, 401, *_OUTAGES))
        if reply.status in _OUTAGES:
            raise TransportError(f"Salesforce's sign-in answered HTTP {reply.status}")
        match reply.json():
            case {"access_token": str(token)} if token and token.isprintable():
                self._token = token
            case {"error_description": str(reason)} | {"error": str(reason)}:
                self._refusal = quote(reason)
            case _:
                raise TransportError("the sign-in reply holds no access token")
