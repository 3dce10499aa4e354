"""The `clara` client, for a Clara server that is already running."""

from botsim_clara.commands import ANALYSIS, QUIT, RELOAD
from botsim_clara.mailbox import Mailbox
from botsim_clara.options import ServerOptions
from botsim_core import (
    BotTurn,
    Halt,
    HttpLink,
    Session,
    Traits,
    TransportError,
    check_url,
    time_limit,
)

# Clara looks for a message ten times a second.
_POLL_SECONDS = 0.04


class ServerClient:
    """Holds one conversation at a time, as all of a server's users share one state."""

    traits = Traits(concurrency=1, verbatim=True)

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.url = check_url(options.url, "client.url")
        self.link = HttpLink()
        # Why the brain is taken to be dead.
        self.dead = ""

    async def open(self, session: Session) -> "ServerConversation":
        mailbox = Mailbox(self.link, self.url, session.id, interval=_POLL_SECONDS)
        conversation = ServerConversation(self, mailbox)
        # An empty message matches nothing, and so lets the last user's contexts expire.
        for text in (RELOAD, "") if self.options.reload else ("",):
            if self.dead or await conversation.reply_to(text) is None:
                self.dead = "the server is up, but Clara's brain does not answer; restart it"
                raise TransportError(self.dead)
        return conversation

    async def close(self) -> None:
        self.dead = ""
        await self.link.close()


class ServerConversation:
    def __init__(self, client: ServerClient, mailbox: Mailbox) -> None:
        self.patience = client.options.patience
        self.mailbox = mailbox

    async def start(self) -> BotTurn:
        return BotTurn()

    async def send(self, text: str) -> BotTurn:
        if text.lower() in (QUIT, ANALYSIS):
            detail = f"{text!r} was not sent, as it would put the server out of service"
            return BotTurn(halt=Halt(cause="not_emulated", detail=detail))
        if (reply := await self.reply_to(text)) is not None:
            return BotTurn(messages=(reply,))
        # Silence is this message's fault only if it is the brain that has stopped.
        if await self.reply_to("") is not None:
            raise TransportError(f"no reply within {self.patience:g} s (client.patience)")
        detail = "Clara's brain died on this message, while its HTTP server stayed up"
        raise TransportError(detail, crashed=True)

    async def reply_to(self, text: str) -> str | None:
        try:
            async with time_limit(self.patience):
                return await self.mailbox.exchange(text)
        except TimeoutError:
            return None

    async def close(self) -> None:
        """A mailbox needs no closing."""
