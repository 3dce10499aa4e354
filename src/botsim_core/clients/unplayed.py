"""The client of a platform whose bots cannot be run here."""

from botsim_core.api.client import BotTurn, Halt, Session, Traits

_HALT = Halt(cause="not_emulated", detail="no client for the live bot was chosen")


class NoClient:
    """Breaks off each conversation, so that a run lints, and tells what it could not play."""

    traits = Traits(local=True, emulated=True, takes_language=True)

    async def open(self, session: Session) -> "NoClient":
        return self

    async def start(self) -> BotTurn:
        return BotTurn()

    async def send(self, text: str) -> BotTurn:
        return BotTurn(halt=_HALT)

    async def close(self) -> None:
        """It holds nothing."""
