"""Holding conversations to a team's rules, and letting its tests steer their own.

A test's words come with no meaning, and a rule is hunted for with values that the bot should
refuse. The design promises nothing for either, so there it only tells what was covered.
"""

from collections.abc import Collection, Mapping, Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn, Traits
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.errors import BotsimError, TransportError
from botsim_core.api.goal import Answer, Goal, UserAct
from botsim_core.api.llm import ModelError
from botsim_core.api.suite import CaseJudgement, PlayedTurn, SuiteCheck
from botsim_core.api.user import GiveUp, User
from botsim_core.simulate.dialog import obstacle, worded
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.late_messages import check_nothing_is_late, whole_reply
from botsim_core.simulate.observer import Ending, Judgement, Observer
from botsim_core.simulate.outcome import episode_of
from botsim_core.simulate.played_turns import TurnRecorder
from botsim_core.simulate.tracking.interpretation import Interpretation, Unproved
from botsim_core.simulate.transport import Channel
from botsim_core.text.seeds import seeded
from botsim_core.text.words import quote


class SuiteObserver:
    """Has each suite judge the finished conversation."""

    def __init__(self, checks: Mapping[str, SuiteCheck], state: DialogState) -> None:
        self.checks = checks
        self.state = state
        self.recorder = TurnRecorder(state)
        # By check, what the conversation's own test made of it.
        self.own: list[tuple[str, CaseJudgement]] = []

    def observe(self, heard: Interpretation) -> bool:
        self.recorder.add(heard)
        return False

    async def conclude(self, ending: Ending) -> Judgement:
        goal, turns, traits = self.state.goal, self.recorder.turns, self.state.context.traits
        found = list(self.own)
        for name, check in self.checks.items() if turns else ():
            found += ((name, each) for each in check.judge_turns(goal, turns, traits))
        faults = (evolve(each.fault, check=name) for name, each in found if each.fault)
        doubts = {each.case: each.doubt for _, each in found if each.doubt}
        own = next((each.doubt for _, each in self.own), "")
        return Judgement(
            faults=tuple(sorted(faults, key=lambda fault: fault.line)),
            unproved=Unproved("not_run", own) if own else None,
            cases={each.case: "" for _, each in found} | doubts,
        )


class _Unsendable(Exception):
    """The test asks for what this client cannot send."""


class _Talk:
    def __init__(
        self, state: DialogState, user: User, channel: Channel, observers: Sequence[Observer]
    ) -> None:
        self.state = state
        self.user = user
        self.channel = channel
        self.observers = observers
        self.suite = next(each for each in observers if isinstance(each, SuiteObserver))
        self.covered: frozenset[str] = frozenset()
        self._waiting = False

    @property
    def turns(self) -> Sequence[PlayedTurn]:
        return self.suite.recorder.turns

    @property
    def traits(self) -> Traits:
        return self.state.context.traits

    async def hear(self, turn: BotTurn) -> PlayedTurn:
        state, tracker = self.state, self.state.tracker
        turn = await whole_reply(state, self.channel, turn)
        heard = await state.hear(turn, self.channel.last_seconds)
        for observer in self.observers:
            observer.observe(heard)
        self._waiting = heard.waiting
        if self.turns[-1].followed:
            self.covered = tracker.covered
        elif heard.exchange:
            # The reply is not the design's, and no oracle is here to tell where the bot now is.
            tracker.lost = True
        return self.turns[-1]

    async def say(self, act: UserAct) -> PlayedTurn:
        state = self.state
        if not act.text and not self.traits.takes_silence:
            raise _Unsendable("this client cannot tell the bot that the user kept silent")
        if (limit := self.traits.max_text) and len(act.text) > limit and not state.is_at_subagent:
            raise _Unsendable("a message is longer than the platform takes")
        if state.is_over or state.context.loose_check:
            state.tracker.lost = True
        state.say(evolve(act, kind="say") if state.tracker.lost else act)
        return await self.hear(await self.channel.send(act.text))

    async def simulate(
        self, until: Collection[str] = (), answers: Mapping[str, str] | None = None, goal: str = ""
    ) -> str:
        state, whole, answers = self.state, self.state.goal, answers or {}
        if self._is_at(until):
            return ""
        if goal:
            state.goal = evolve(whole, agenda=(), text=goal, record=answers)
        else:
            agenda = tuple(self._answering(act, answers) for act in self._way(until))
            state.goal = evolve(whole, agenda=agenda, record={**whole.record, **answers})
        state.memory.clear()
        try:
            return await self._go_on(until)
        finally:
            state.goal = whole

    async def _go_on(self, until: Collection[str]) -> str:
        state = self.state
        while not self._is_at(until):
            # A user with a free goal needs no design to tell it what the bot wants.
            if state.tracker.lost and not state.goal.text:
                last = " ".join(self.turns[-1].reply.messages)
                return f"the design does not explain the reply {quote(last)}"
            act = state.nudge if self._waiting else None
            if act is None and not (state.turn.ended if state.goal.text else state.is_over):
                answer = await self.user.respond(state)
                if isinstance(answer, GiveUp):
                    return answer.reason
                act = answer
            if act is None:
                return "the task ended before that" if until else ""
            act = act if isinstance(act, UserAct) and act.text else worded(act)
            if reason := obstacle(state, act):
                return reason
            await self.say(act)
        return ""

    def _is_at(self, until: Collection[str]) -> bool:
        last = self.turns[-1]
        here = [
            Kind.NODE.of(name) for name in (last.trace.node, *(last.trace.passed or ())) if name
        ]
        here += [last.question.element] if last.question else []
        return any(element in until for element in here)

    def _way(self, until: Collection[str]) -> Sequence[UserAct]:
        """The goal's own agenda was planned from the start. Any later way is found from here."""
        state = self.state
        if not state.turns and state.goal.agenda:
            return state.goal.agenda
        if not until or state.tracker.lost or state.is_over:
            return ()
        asked_at = state.context.index.asked_at
        places = [
            UserAct(kind="place", node=asked_at[e.name].id, question=e.name)
            if e.kind is Kind.QUESTION
            else UserAct(kind="place", node=e.name)
            for e in map(Element, until)
        ]
        rng = seeded(state.seed, "way", state.turns)
        return state.context.router.way(state.states[0], places, state.mocks, rng)[0]

    def _answering(self, act: UserAct, answers: Mapping[str, str]) -> UserAct:
        """Put the test's own values in place of the planned ones."""
        index, text, own = self.state.context.index, act.text, []
        for answer in act.answers:
            if (given := answers.get(answer.slot)) is not None:
                entities = (q.entity for q in index.questions.values() if q.slot == answer.slot)
                value = index.vocabulary(next(entities, "")).value_of(given)
                text = text.replace(answer.text, given, 1)
                answer = Answer(slot=answer.slot, text=given, value=value)
            own.append(answer)
        return evolve(act, text=text, answers=tuple(own))


async def play_case(
    state: DialogState, user: User, channel: Channel, observers: Sequence[Observer]
) -> Episode:
    """As `dialog.play`, for a goal that has a `case`."""
    goal, talk = state.goal, _Talk(state, user, channel, observers)
    ending: Ending = "completed"
    found: CaseJudgement | None = None
    try:
        try:
            await talk.hear(await channel.start())
            found = await talk.suite.checks[goal.check].play_case(goal, talk)
            if found and found.fault:
                await check_nothing_is_late(channel)
        finally:
            await channel.close()
    except _Unsendable as error:
        found = CaseJudgement(case=goal.case, doubt=str(error))
    except ModelError as error:
        ending = state.lose_model(error)
        found = CaseJudgement(case=goal.case, doubt=ending.reason)
    except TransportError as error:
        ending, found = error, _cut_short(state, talk.suite.checks[goal.check], error)
    talk.suite.own += [(goal.check, found)] if found else []
    judgements = [await observer.conclude(ending) for observer in observers]
    return episode_of(state, channel, ending, [*judgements, Judgement(covered=talk.covered)])


def _cut_short(
    state: DialogState, check: SuiteCheck, error: TransportError
) -> CaseJudgement | None:
    """A crash fails a test. It breaks no rule, and is a finding by itself."""
    case = next(case for case in check.cases() if case.id == state.goal.case)
    if Element(case.id).prefix != "test" or not error.crashed or error.gateway:
        return None
    told = f"In the test {quote(case.name)}, the bot broke down on {quote(state.act.text)}"
    fault = Fault(
        cause="test_failed",
        severity="error",
        element=case.id,
        where=case.where,
        said=state.act.text,
        line=state.line,
        advice=(f"{told}: {error.detail}.", "Fix the crash."),
    )
    return CaseJudgement(case=case.id, fault=fault)


def check_is_known(goal: Goal, checks: Mapping[str, object]) -> None:
    """Refuse a stored goal whose test has since been removed, or whose check is switched off."""
    check = checks.get(goal.check)
    if not isinstance(check, SuiteCheck) or all(case.id != goal.case for case in check.cases()):
        raise BotsimError(
            f"The conversation {quote(goal.id)} was planned for the {Element(goal.case).prefix} "
            f"{quote(Element(goal.case).name)}, which run.tests no longer holds. Start a new run."
        )
