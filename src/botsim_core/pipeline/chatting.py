"""One conversation that a person types, and the test that is made of it."""

import secrets
from collections.abc import Callable, Sequence
from pathlib import Path

from botsim_core.api.client import Session
from botsim_core.api.ontology import Ontology
from botsim_core.api.suite import PlayedTurn
from botsim_core.io.threads import in_thread
from botsim_core.pipeline.choices import with_client
from botsim_core.pipeline.languages import settings_in
from botsim_core.pipeline.parsing import Export
from botsim_core.plugins.choosing import general_suite
from botsim_core.simulate.job import Job
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Channel, Transport


class Chat:
    """A bot, in the first language to test. It is contacted only by `talk`."""

    def __init__(self, export: Export) -> None:
        self._export = export
        self._settings = settings_in(export.settings, self.language, export.default.language)

    @property
    def language(self) -> str:
        """The code of the conversation's language."""
        return self._export.design.language

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of all that the export has."""
        return self._export.default.languages or (self.language,)

    def talk(self, hear: Callable[[], str | None], tell: Callable[[PlayedTurn], None]) -> None:
        """Send what `hear` returns, until that is None or the bot ends the conversation.

        `hear` is called on a thread of its own. `tell` gets each turn, and first the bot's
        greeting, which may be empty. A bot that cannot be reached raises `TransportError`.
        """
        export = self._export
        job = Job(
            design=export.design,
            overlay=export.index.overlay,
            ontology=Ontology(),
            settings=with_client(self._settings, export.platform, export.registry),
            platform=export.platform.name,
            source=export.path,
            run_id=secrets.token_hex(4),
        )
        runner = Runner(job, export.registry)
        session = Session(id=job.run_id, seed=job.settings.run.seed, language=self.language)

        async def work(transport: Transport) -> None:
            channel = Channel(transport, runner.client, session)
            try:
                reply = await channel.start()
                tell(PlayedTurn(line=0, said=None, reply=reply))
                while not reply.ended and (text := await in_thread(hear)) is not None:
                    if text.strip() or runner.traits.takes_silence:
                        reply = await channel.send(text.strip())
                        tell(PlayedTurn(line=0, said=text.strip(), reply=reply))
            finally:
                await channel.close()

        runner.within_loop(work)

    def save(self, path: Path, turns: Sequence[PlayedTurn]) -> None:
        """Add a test that expects these replies to a file. With no turns, only check the file."""
        suite = general_suite(self._export.index, self._settings, self._export.registry)
        suite.save_test(path, turns)
