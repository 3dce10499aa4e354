"""Going through a team's logs once: for an audit's episodes, or for a run's goals."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from botsim_core.analyze.real_conversations import LogCounter
from botsim_core.api.client import BotTurn, Trace, Traits
from botsim_core.api.components import Context
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal
from botsim_core.api.llm import masking
from botsim_core.api.logs import LogSource
from botsim_core.api.ontology import Ontology
from botsim_core.api.recording import BrokenRow, Recording
from botsim_core.api.settings import Settings
from botsim_core.design.index import Index
from botsim_core.generate.interleaving import interleave
from botsim_core.io.threads import run_aside
from botsim_core.pipeline.tokens import announce
from botsim_core.plugins.choosing import build_checks, context_of
from botsim_core.plugins.registry import Registry
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.nlg import TemplateNLG
from botsim_core.simulate.recorded.following import has_reply
from botsim_core.simulate.recorded.judge import RecordingJudge, shape_of
from botsim_core.text.language_codes import find_code, root_of
from botsim_core.text.words import some

T = TypeVar("T")

_BATCH = 100
# The ways through the bot for which a run keeps a conversation in hand.
_WAYS = 5000
# The different requests that are counted in one language.
_REQUESTS = 50_000


class LogPass:
    """Read `episodes` or `goals` to the end before asking the `counter`."""

    def __init__(
        self,
        indexes: Mapping[str, Index],
        settings: Settings,
        registry: Registry,
        progress: Callable[[int], None],
        *,
        design: bool = True,
    ) -> None:
        self.paths = [Path(path) for path in settings.run.logs]
        self.progress = progress
        self.settings = settings
        self.checks: dict[str, dict[str, object]] = {}
        self.judges: dict[str, RecordingJudge] = {}
        for code, index in indexes.items():
            context = context_of(index, settings)
            checks = audit_checks(settings, registry, context, design=design)
            checks = {n: c for n, c in checks.items() if not getattr(c, "needs_simulation", False)}
            choice = settings.nlu
            shared = RunContext(
                index,
                Ontology(),
                Traits(),
                nlu=registry.build("nlu", choice.name or "fuzzy", choice.options, context),
                rules=(),
                nlg=TemplateNLG(),
                loose_check=None,
                rewords=settings.judge.rewords,
                trace=settings.run.trace,
                keep_traces=settings.run.keep_traces,
                emulates_design=False,
            )
            self.checks[code] = checks
            self.judges[code] = RecordingJudge(shared, checks, registry, design=design)
        self.first = next(iter(indexes))
        self.source = self.judges[self.first].source
        self.counter = LogCounter(indexes[self.first])
        # By language, what users asked for in their own words. `goals` fills it.
        self.requests: dict[str, Counter[str]] = {code: Counter() for code in indexes}
        self._codes = {"": self.first}
        # Hashes, since a long log has very many.
        self._ids: set[int] = set()

    def _all(self) -> Iterator[Recording | BrokenRow]:
        yield from self.source.read_logs(self.paths)

    def _batches(self) -> Iterator[list[Recording]]:
        items = self._all()
        while batch := list(islice(items, _BATCH)):
            for row in batch:
                if isinstance(row, BrokenRow):
                    self.counter.add_broken(row)
            yield [item for item in batch if isinstance(item, Recording)]
            self.progress(self.counter.conversations)
        if not self.counter.conversations:
            rows = (f"{row.where}: {row.problem}" for row in self.counter.broken[:3])
            names = some(map(str, self.paths))
            raise BotsimError("\n".join([f"No conversation could be read from {names}.", *rows]))

    def _code(self, language: str) -> str:
        """Return the run's language for a conversation, or "" if it has none such."""
        if language not in self._codes:
            kin = (code for code in self.judges if root_of(code) == root_of(language))
            self._codes[language] = find_code(language, self.judges) or next(kin, "")
        return self._codes[language]

    def episodes(self) -> Iterator[Episode]:
        """Judge each conversation."""
        judge = self.judges[self.first]
        recordings = (r for r in self._all() if isinstance(r, Recording))
        goals = (Goal(id=r.id, kind="log", agenda=(), logged=r) for r in recordings)
        announce(judge.models.checks.values(), goals, judge.models.rules, judge.registry.meter)
        with _loop() as run:
            for batch in self._batches():
                yield from run(self._judged(batch))

    async def _judged(self, batch: list[Recording]) -> list[Episode]:
        episodes = []
        for recording in batch:
            code = self._code(recording.language)
            judge = self.judges[code or self.first]
            goal = Goal(id=recording.id, kind="log", agenda=(), language=code)
            episode, followed, mask, _ = await judge.judge(goal, recording, foreign=not code)
            troubles = list(judge.source.troubles(recording, followed.places, followed.misses))
            self.counter.add(recording, followed, troubles, mask)
            # A channel may name a conversation by its user's phone number.
            name = recording.id if mask(recording.id) == recording.id else ""
            if not name or hash(name) in self._ids:
                name = f"{name or 'log'}#{self.counter.conversations}"
            self._ids.add(hash(name))
            left = any(trouble.kind == "gave_up" for trouble in troubles)
            episodes.append(evolve(episode, id=name, completed=not left))
        return episodes

    def goals(self) -> dict[str, list[Goal]]:
        """Return, by language, the conversations to play again: the commonest ways first."""
        counts: Counter[object] = Counter()
        kept: dict[object, dict[object, Goal]] = {}
        with _loop() as run:
            for batch in self._batches():
                run(self._sample(batch, counts, kept))
        ways = [list(kept[way].values()) for way, _ in counts.most_common()]
        goals: dict[str, list[Goal]] = {}
        for number, goal in enumerate(islice(interleave(ways), self.source.replays), 1):
            goals.setdefault(goal.language, []).append(evolve(goal, id=f"log-{number}"))
        return goals

    async def _sample(
        self,
        batch: list[Recording],
        counts: Counter[object],
        kept: dict[object, dict[object, Goal]],
    ) -> None:
        most = self.source.replays
        room = 5 * most - sum(map(len, kept.values()))
        for recording in batch:
            code = self._code(recording.language)
            judge = self.judges[code or self.first]
            with masking(mask := judge.source.mask(recording)):
                followed = await judge.follower.follow(recording)
            troubles = list(judge.source.troubles(recording, followed.places, followed.misses))
            path = self.counter.add(recording, followed, troubles, mask)
            said = tuple(turn.text for turn in recording.turns if turn.text)
            if code:
                _count_requests(recording, followed.places, mask, self.requests[code])
            if not (code and said) or recording.gap or not has_reply(recording.turns[0].reply):
                continue
            replies = (m for turn in recording.turns for m in turn.reply.messages[-1:])
            way = code, path or shape_of(" ".join(islice(replies, 3)))[:200]
            if way not in kept and len(kept) >= _WAYS:
                continue
            own = kept.setdefault(way, {})
            counts[way] += 1
            if said not in own and (len(own) < 2 or (room > 0 and len(own) < most)):
                room -= 1
                logged = _to_replay(judge.source, recording)
                own[said] = Goal(id="", kind="log", agenda=(), logged=logged, language=code)


def _count_requests(
    recording: Recording, places: Sequence[str], mask: Callable[[str], str], counts: Counter[str]
) -> None:
    """Leave out answers to questions, pressed buttons, and whatever holds personal data.

    Where the design has lost track, the bot may have asked for anything, such as an address.
    """
    buttons: Sequence[str] = ()
    is_first = True
    for turn, place in zip(recording.turns, ("", *places), strict=False):
        text = " ".join((turn.text or "").split())
        is_typed = text and text not in buttons and not text.startswith("/")
        is_request = is_typed and (place or is_first) and Element(place).kind is not Kind.QUESTION
        if is_request and (text in counts or len(counts) < _REQUESTS) and mask(text) == text:
            counts[text] += 1
        buttons, is_first = turn.reply.buttons, is_first and not text


def audit_checks(
    settings: Settings, registry: Registry, context: Context, *, design: bool
) -> dict[str, object]:
    """With no design, the checks get a blank one. The team's rules get none to check names by."""
    if design or not context.tests:
        return build_checks(settings, registry, context, audit=True)
    checks = build_checks(settings, registry, evolve(context, tests={}), audit=True)
    others = evolve(settings.checks, disabled=(*settings.checks.disabled, *checks))
    rest = evolve(settings, checks=others)
    return checks | build_checks(rest, registry, evolve(context, design=None), audit=True)


def _to_replay(source: LogSource, recording: Recording) -> Recording:
    """Return what a goal keeps of a conversation, in which nothing is personal."""
    mask, turns = source.mask(recording), []
    for turn in source.with_stand_ins(recording).turns:
        reply, told = turn.reply, turn.reply.trace
        if turn.text is not None and not has_reply(reply):
            # There is nothing to hold the bot's reply against, so the next words may not fit it.
            break
        trace = told and Trace(intent=told.intent, missed=told.missed, node=told.node)
        reply = BotTurn(messages=tuple(map(mask, reply.messages)), trace=trace)
        turns.append(evolve(turn, reply=reply, seconds=0.0))
    return Recording(id="", where=mask(recording.where), turns=tuple(turns))


@contextmanager
def _loop() -> Iterator[Callable[[Coroutine[Any, Any, T]], T]]:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's own loop is running, and one thread holds only one.
        yield run_aside
        return
    with asyncio.Runner() as runner:
        yield runner.run
