"""Running many conversations at once, within a client's limits."""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, nullcontext
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from botsim_core.api.client import Client, Session
from botsim_core.api.components import Context
from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError
from botsim_core.api.executor import Log
from botsim_core.api.goal import Goal
from botsim_core.api.llm import ModelError, Tokens, counting
from botsim_core.api.settings import DEFAULT_RULES
from botsim_core.api.user import User
from botsim_core.clients.plain import PlainClient
from botsim_core.clients.secrets import secrets_of_option, secrets_of_variable
from botsim_core.clients.settings import secrets_read
from botsim_core.design.designfile import design_data
from botsim_core.design.index import Index
from botsim_core.io.records import dump, to_json
from botsim_core.io.stopping import Stop
from botsim_core.plugins.choosing import (
    build_checks,
    build_language,
    context_of,
    loose_check,
    named_tests,
)
from botsim_core.plugins.parser_options import with_parameters
from botsim_core.plugins.registry import Registry
from botsim_core.simulate.blame import Built, blamed
from botsim_core.simulate.cases import check_is_known, play_case
from botsim_core.simulate.checks import observer_makers, subagent_observers
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.dialog import play
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.event_loop import at_once, run_loop
from botsim_core.simulate.holding import held
from botsim_core.simulate.job import Job
from botsim_core.simulate.masking import Mask, MaskedClient
from botsim_core.simulate.migration.play import TaskPlayer
from botsim_core.simulate.migration.reading import Reader
from botsim_core.simulate.opinions import detail_of
from botsim_core.simulate.outage import Outage
from botsim_core.simulate.rechecking import Rechecker
from botsim_core.simulate.recorded.judge import RecordingJudge
from botsim_core.simulate.recorded.replaying import replay
from botsim_core.simulate.transport import Channel, Transport
from botsim_core.text.seeds import stable_hash

T = TypeVar("T")


class _WatchedContext(Context):
    """Notes whether a client's factory reads the export."""

    __slots__ = ("__dict__",)

    def __getattribute__(self, name: str) -> Any:
        if name == "source":
            vars(self)["read"] = True
        return super().__getattribute__(name)


class Runner:
    """Builds a job's components, and plays goals with them.

    It is the `Simulator` that executors get. Its other members are the core's own, and are those
    of the job's first language. It hands a goal in another on to one of its `translations`.
    """

    def __init__(self, job: Job, registry: Registry, first: "Runner | None" = None) -> None:
        self.job = job
        self.registry = registry
        self.settings = settings = job.settings
        language = build_language(job.design, job.overlay, registry)
        self.index = Index(job.design, job.overlay, language)
        context = evolve(context_of(self.index, settings, job.tests), locales=job.locales)
        self._built: list[Built] = []
        nlu = self._build("nlu", settings.nlu.name or "fuzzy", settings.nlu.options, context)
        nlg = self._build("nlg", settings.nlg.name or "template", settings.nlg.options, context)
        rules = [
            self._build("policy rule", name, settings.policy.options.get(name, {}), context)
            for name in dict.fromkeys((*settings.policy.rules, *DEFAULT_RULES))
        ]
        user = settings.user
        self.user: User = held(self._build("user", user.name or "agenda", user.options, context))
        self.checks = build_checks(settings, registry, context)
        if settings.run.migration:
            # The others hold a bot to the words and routes of the design, which is not its own.
            self.checks = {"crashes": self.checks["crashes"]}
        self._built += (Built("check", name, check) for name, check in self.checks.items())
        self.codes = (job.design.language, *job.locales)
        self._observers = list(observer_makers(self.checks, self.codes))
        others = {name: check for name, check in self.checks.items() if name != "conformance"}
        self._case_observers = list(observer_makers(others, self.codes)) if context.tests else []
        if self.index.subagents:
            self._case_observers += subagent_observers(self.checks)
        if first is not None and first._serves_all:
            self.client: Client = first.client
        else:
            # A loose design was not read from a platform's export, so no client can use its source.
            self.client = self._client(None if job.design.loose else job.source)
        self.traits = self.client.traits
        self.context = RunContext(
            self.index,
            job.ontology,
            self.traits,
            nlu=nlu,
            rules=rules,
            nlg=nlg,
            loose_check=loose_check(job.design, self.checks),
            rewords=settings.judge.rewords,
            trace=settings.run.trace,
            keep_traces=settings.run.keep_traces,
            emulates_design=self.traits.emulated and not job.against,
        )
        self.concurrency = min(settings.run.concurrency, self.traits.concurrency or 1 << 30)
        if job.share is not None:
            self.concurrency = job.share.concurrency
        self._judge: RecordingJudge | None = None
        self._reader: Reader | None = None
        self._rechecker = Rechecker(self.index)
        self._sessions: Iterator[int] = first._sessions if first else count(1)
        self.translations: dict[str, Runner] = {
            own.design.language: Runner(job.translated(own), registry, self)
            for own in job.translations
        }

    @property
    def components(self) -> list[object]:
        """All that was built for its own language."""
        return [built.component for built in self._built]

    def in_language(self, code: str) -> "Runner":
        return self.translations.get(code, self)

    def against(self, source: Path) -> "Runner":
        """Return a simulator that expects the same, and whose client runs another export."""
        other = copy.copy(self)
        other._built = list(self._built)
        other.client = other._client(source)
        other.context = copy.copy(self.context)
        other.context.emulates_design = False
        other._judge = None
        other._rechecker = Rechecker(self.index)
        other.translations = {code: own.against(source) for code, own in self.translations.items()}
        return other

    def _client(self, source: Path | None) -> Client:
        settings = self.settings
        context = _WatchedContext(
            seed=settings.run.seed,
            source=source,
            timeout=settings.run.timeout,
            tests=self.job.tests or named_tests(settings),
            parser_options=with_parameters(settings.parser.options, self.job.overlay),
            language=self.index.language,
        )
        name, options = settings.client.name or "", settings.client.options
        kind = self.registry.get("client", name).options
        secrets = {s for key, value in options.items() for s in secrets_of_option(kind, key, value)}
        with secrets_read() as variables, Mask(secrets).errors():
            client: Client = self._build("client", name, options, context)
        self.reads_export = "read" in vars(context)
        # It learns the language from each session, and two would fight over the timer's signal.
        self._serves_all = isinstance(client, PlainClient)
        secrets.update(*map(secrets_of_variable, variables))
        job = self.job
        known = [design_data(job.design), dump(job.overlay), dump(job.ontology)] if secrets else []
        self._mask = Mask(secrets, public=to_json(known))
        return MaskedClient(client, self._mask) if self._mask else client

    def _build(self, kind: str, name: str, options: Mapping[str, Any], context: Context) -> Any:
        built = self.registry.build(kind, name, options, context)
        self._built.append(Built(kind, name, built))
        return built

    def run(self, goals: Iterable[Goal], log: Log) -> None:
        """Play every goal, and hand each episode to `log` as it ends.

        After Ctrl-C the open conversations finish, and then `KeyboardInterrupt` is raised.
        """
        stop = Stop()
        self.within_loop(lambda transport: self._play_all(iter(goals), log, transport, stop), stop)
        if stop.asked:
            raise KeyboardInterrupt

    def within_loop(self, work: Callable[[Transport], Awaitable[T]], stop: Stop | None = None) -> T:
        """Run `work` on a new event loop, and close the client after it."""

        async def main() -> T:
            with self._mask.errors():
                try:
                    timeout = self.settings.run.timeout
                    return await work(Transport(timeout, self.traits.rate, self.job.share))
                finally:
                    await self._close()

        return run_loop(main, stop.listening if stop else nullcontext)

    async def _close(self) -> None:
        clients = {id(own.client): own.client for own in (self, *self.translations.values())}
        with self.registry.blaming("client", self.settings.client.name or ""):
            async with AsyncExitStack() as stack:
                for client in clients.values():
                    stack.push_async_callback(client.close)

    async def _play_all(
        self, goals: Iterator[Goal], log: Log, transport: Transport, stop: Stop
    ) -> None:
        outage = Outage(self.index)

        async def work() -> None:
            while not (outage.reason or stop.asked) and (goal := next(goals, None)):
                log.begin(goal)
                episode = await self.play(goal, transport)
                log.record(episode)
                outage.add(episode)
                # A client that never waits would otherwise keep Ctrl-C from being seen.
                await asyncio.sleep(0)

        await at_once(self.concurrency, work)
        if not stop.asked:
            outage.give_up(goals, log.record)

    async def play(
        self,
        goal: Goal,
        transport: Transport,
        *,
        attempt: int = 0,
        channel: Callable[[Transport, Client, Session], Channel] = Channel,
    ) -> Episode:
        """Play a goal in a new conversation. Each `attempt` seeds the bot anew, not the user."""
        if other := self.translations.get(goal.language):
            return await other.play(goal, transport, attempt=attempt, channel=channel)
        with counting() as tokens:
            try:
                episode = await self._play(goal, transport, attempt, channel)
            except ModelError as error:
                episode = _lost_with_model(goal, error)
            except BotsimError:
                raise
            except (Exception, SystemExit) as error:
                client = self.settings.client.name or ""
                raise blamed(error, self._built, client, self.registry) from error
        if tokens:
            episode = evolve(episode, tokens=sum(tokens, Tokens()))
        if goal.try_of:
            return evolve(episode, id=goal.id, try_of=goal.try_of, try_number=goal.try_number)
        return episode

    async def _play(
        self,
        goal: Goal,
        transport: Transport,
        attempt: int,
        channel: Callable[[Transport, Client, Session], Channel],
    ) -> Episode:
        job, traits = self.job, self.traits
        # Every try of a goal has the same user, so all that differs is the bot's doing.
        seed = stable_hash(job.settings.run.seed, goal.try_of or goal.id)
        own_seed = seed if goal.try_number == 1 else stable_hash(seed, "try", goal.try_number)
        mocks: dict[str, Sequence[Any]] = {}
        if traits.takes_mocks:
            mocks = {call: m for call, m in goal.mocks.items() if call not in traits.live_calls}
        session = Session(
            id=self._session_id(),
            seed=own_seed + attempt,
            mocks=mocks,
            language=job.design.language,
            slots=goal.slots if traits.takes_slots else {},
            start=goal.start if traits.takes_start else "",
        )

        def another(seed: int = session.seed) -> Channel:
            return Channel(
                transport, self.client, evolve(session, id=self._session_id(), seed=seed)
            )

        if goal.task is not None:
            first = Channel(transport, self.client, session)
            self._reader = self._reader or Reader(self.context)
            player = TaskPlayer(self._reader, goal, lambda n: another() if n else first, seed)
            return await player.play()
        if goal.logged is not None:
            if self._judge is None:
                self._judge = RecordingJudge(self.context, self.checks, self.registry, live=True)
            return await replay(self._judge, goal, channel(transport, self.client, session))
        state = DialogState(self.context, goal, seed, mocks)
        makers, hold = self._observers, play
        if goal.case:
            check_is_known(goal, self.checks)
            makers, hold = self._case_observers, play_case
        observers = [make(state) for make in makers]
        episode = await hold(state, self.user, channel(transport, self.client, session), observers)
        # With `judge.rewords`, the team has said that other words are to be expected.
        if goal.case or job.settings.judge.rewords:
            return episode
        return await self._rechecker.judged(
            episode, lambda number: another(stable_hash(own_seed, "anew", number))
        )

    def _session_id(self) -> str:
        return f"{self.job.run_id}-{next(self._sessions)}"


def _lost_with_model(goal: Goal, error: ModelError) -> Episode:
    """Return the episode of a replay or a migration's task, which a model's NLU has cut short."""
    return Episode(
        id=goal.id,
        outcome="inconclusive",
        cause=error.cause,
        transcript=(),
        kind=goal.kind,
        detail=detail_of(error),
        # The bot has had a message, so a live one does not get it again unasked.
        turns=1,
        language=goal.language,
        case=goal.case,
        model_failure=error.cause,
    )
