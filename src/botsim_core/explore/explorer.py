"""The loop: learn from all conversations so far, hold those that would tell most, and repeat."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from attrs import evolve

from botsim_core.api.client import Session
from botsim_core.api.errors import BotsimError, TransportError
from botsim_core.api.goal import UserAct
from botsim_core.api.goal_source import GoalMaterial
from botsim_core.design.index import Index
from botsim_core.explore.answers import Answers
from botsim_core.explore.checking import Checker
from botsim_core.explore.drafting import Draft
from botsim_core.explore.experiments import Experiment, Experiments
from botsim_core.explore.machine import Machine
from botsim_core.explore.talks import GIBBERISH, Reply, Said, Talk
from botsim_core.explore.tree import Tree
from botsim_core.explore.wordings import Wordings
from botsim_core.generate.goals import PlannedGoals
from botsim_core.generate.ontology import build_ontology
from botsim_core.io.stopping import Stop
from botsim_core.plugins.choosing import context_of
from botsim_core.simulate.event_loop import at_once
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Channel, Transport
from botsim_core.text.seeds import stable_hash

# The share of the messages left that goes into searching, before the design is confirmed.
_FIRST_SHARE, _LATER_SHARE = 0.5, 0.35
# Past this share of the budget, what a further search finds could not be confirmed.
_LAST_START = 0.8
# So many rehearsals in a row, each with other values, must leave the design as it is.
_CLEAN, _REHEARSALS = 2, 12
# After so many conversations in a row that were lost, the bot is taken to be down.
_OUTAGE = 8
LONGEST_TALK = 40


class Explorer:
    """Adds to `talks`, and hands each to `keep` as it ends. `budget` counts the earlier too."""

    def __init__(
        self,
        runner: Runner,
        talks: Sequence[Talk],
        requests: Sequence[Said],
        budget: int,
        keep: Callable[[Talk], None],
    ) -> None:
        self.runner = runner
        self.talks = list(talks)
        self.requests = requests
        self.budget = budget
        self.keep = keep
        self.language = runner.index.language
        self.answers = Answers(self.language, runner.index.overlay, runner.settings.run.seed)
        self.checker = Checker(runner)
        self.stop = Stop()
        self.spent = sum(talk.sent for talk in talks)
        # Nothing is left to try, and the design has stood its tests.
        self.is_searched = self.is_confirmed = False
        self._numbers = count(max((talk.number for talk in talks), default=0) + 1)
        self._tries = Counter(talk.plan for talk in talks if not talk.is_down)
        self._down: list[Talk] = []
        self._learnt: tuple[int, Machine] | None = None

    @property
    def outage(self) -> str:
        """Why the bot is taken to be down, if it is."""
        if not self._down or len(self._down) < min(_OUTAGE, len(self.talks)):
            return ""
        return self._down[-1].lost or self._down[-1].replies[-1].detail

    @property
    def heard(self) -> list[Talk]:
        """A gateway's error is a crash only if the bot has answered since."""
        talks = [talk for talk in self.talks if talk.replies]
        while talks and talks[-1].replies[-1].gateway:
            talks.pop()
        return sorted(talks, key=lambda talk: talk.number)

    @property
    def machine(self) -> Machine:
        if self._learnt is None or self._learnt[0] != len(self.talks):
            talks = self.heard
            wordings = Wordings(talks, self.language, self.checker.faulty)
            self._learnt = len(self.talks), Machine(Tree(talks, wordings, self.language))
        return self._learnt[1]

    def draft(self) -> Draft:
        return Draft(self.machine, self.heard, self.answers, self.runner.index.design.name)

    async def explore(self, transport: Transport) -> None:
        for talk in self.talks:
            await self.checker.check(talk)
        share, before = _FIRST_SHARE, -1
        while True:
            limit = self.spent + int(share * (self.budget - self.spent))
            await self._exhaust(Experiments.next, transport, limit)
            self.is_confirmed = await self._confirm(transport)
            self.is_searched = not self._experiments().next()
            is_short = self.spent == before or self.spent > self.budget * _LAST_START
            if self.is_searched or not self.is_confirmed or is_short:
                return
            before, share = self.spent, _LATER_SHARE

    @property
    def _must_stop(self) -> bool:
        return self.stop.asked or len(self._down) >= _OUTAGE

    def _experiments(self) -> Experiments:
        return Experiments(self.machine, self.requests, self.answers, self._tries)

    async def _exhaust(
        self, choose: Callable[[Experiments], list[Experiment]], transport: Transport, limit: int
    ) -> bool:
        """Hold experiments for as long as any is due, and tell whether that came to its end."""
        while found := choose(self._experiments()):
            if not await self._hold(found, transport, limit):
                return False
        return True

    async def _confirm(self, transport: Transport) -> bool:
        """Tell whether the design has stood all tests, and then some rehearsals in a row."""
        clean, before, first = 0, None, self.runner.settings.run.seed
        for seed in range(first, first + _REHEARSALS):
            tested = await self._exhaust(Experiments.confirming, transport, self.budget)
            if not (tested and self.machine.states):
                break
            draft = self.draft()
            if (clean := clean + 1 if draft.design == before else 0) == _CLEAN:
                return True
            before = draft.design
            if not await self._hold(list(self._rehearsal(draft, seed)), transport, self.budget):
                break
        return False

    def _rehearsal(self, draft: Draft, seed: int) -> Iterator[Experiment]:
        """Yield the conversations that a run of the design would hold, and exploring has not.

        They stand in for the equivalence query of automata learning: where the bot answers one
        otherwise, states were merged that differ, and the next design keeps them apart.
        """
        index, settings = Index(draft.design, None, self.language), self.runner.settings
        material = GoalMaterial(
            ontology=build_ontology(index, seed), probes=(), habits={}, settings=settings.goals
        )
        source = PlannedGoals(evolve(context_of(index, settings), seed=seed))
        try:
            goals = [goal for goal in source.goals(material) if not (goal.absurd or goal.trial)]
        except BotsimError:
            # The design has nothing to test.
            return
        held = {_texts(talk.plan[:n]) for talk in self.heard for n in range(len(talk.replies))}
        plans = (tuple(_said(draft, act) for act in goal.agenda) for goal in goals)
        for plan in sorted(plans, key=len, reverse=True):
            if _texts(plan) not in held and self._tries[plan] < 2:
                held.update(_texts(plan[: n + 1]) for n in range(len(plan)))
                yield Experiment(plan)

    async def _hold(self, found: list[Experiment], transport: Transport, limit: int) -> bool:
        """Hold conversations, and tell whether there was room and time for all."""
        pending, reserved = list(reversed(found)), self.spent
        machine = self.machine

        async def work() -> None:
            nonlocal reserved
            while pending and not self._must_stop:
                most = len(pending[-1].plan) + len(pending[-1].more)
                if reserved + most > limit:
                    return
                reserved += most
                talk = await self._talk(pending.pop(), transport, machine)
                reserved -= most - talk.sent
                self.spent += talk.sent
                self.talks.append(talk)
                self.keep(talk)
                self._down = [*self._down, talk] if talk.is_down else []
                await self.checker.check(talk)
                # A client that never waits would otherwise keep Ctrl-C from being seen.
                await asyncio.sleep(0)

        await at_once(self.runner.concurrency, work)
        return not pending and not self._must_stop

    async def _talk(self, experiment: Experiment, transport: Transport, machine: Machine) -> Talk:
        runner, number = self.runner, next(self._numbers)
        self._tries[experiment.plan] += 1
        session = Session(
            id=f"{runner.job.run_id}-{number}",
            seed=stable_hash(runner.settings.run.seed, "explore", number),
            language=self.language.code,
        )
        channel = Channel(transport, runner.client, session)
        plan, replies, lost = list(experiment.plan), list[Reply](), ""
        longest, known = runner.traits.max_text, machine.tree.wordings
        expected = machine.expected(experiment.plan)
        with runner.registry.blaming("client", runner.settings.client.name or ""):
            try:
                replies.append(self.checker.reply(await channel.start()))
                for turn, said in enumerate((*experiment.plan, *experiment.more)[:LONGEST_TALK]):
                    last = replies[-1]
                    if last.ended or last.broke or (longest and len(said.text) > longest):
                        break
                    # The rest of a plan makes no sense once the bot has gone another way.
                    due, asked = next(expected, None), [*map(known.message, last.messages[-1:])]
                    if due and any(asked) and due.isdisjoint(asked):
                        break
                    if turn >= len(experiment.plan):
                        messages = {known.message(text) for text in last.messages}
                        if not messages or not messages <= experiment.refusals:
                            break
                        plan.append(said)
                    replies.append(self.checker.reply(await channel.send(said.text)))
            except TransportError as error:
                if error.crashed:
                    replies.append(Reply(broke="crash", detail=error.detail, gateway=error.gateway))
                else:
                    lost = error.detail
            finally:
                await channel.close()
        return Talk(number=number, plan=tuple(plan), replies=tuple(replies), lost=lost)


def _said(draft: Draft, act: UserAct) -> Said:
    if act.kind == "inform":
        return draft.said(act.answers[0].slot, act.answers[0].text)
    return GIBBERISH if act.kind == "invalid" else draft.said("", act.text)


def _texts(plan: Sequence[Said]) -> tuple[str, ...]:
    return tuple(said.text for said in plan)
