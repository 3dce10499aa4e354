"""The dialog loop: one user, one conversation and one judge, from the first word to the outcome."""

from collections.abc import Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.api.episode import INTENT_CAUSES, Episode, Fault, Outcome, Unjudged
from botsim_core.api.errors import TransportError
from botsim_core.api.finding import Line
from botsim_core.api.goal import UserAct
from botsim_core.oracle.conformance import Judge
from botsim_core.oracle.inspection import Inspection
from botsim_core.oracle.loose import LooseJudge
from botsim_core.oracle.unjudged import last_turn, lost_turn, unanswered
from botsim_core.simulate.tracking.expectations import Expectation
from botsim_core.simulate.tracking.stimuli import OPENING
from botsim_core.simulate.transport import Channel
from botsim_core.simulate.user import User
from botsim_core.symbolic.state import State
from botsim_core.text.words import quote

_NUDGE = "ok"
_NUDGES = 2
# A question that comes back this often, whatever the answer, will never stop coming.
_ROUNDS = 4
_SPARE_TURNS = 40


class Dialog:
    """Plays one goal."""

    def __init__(self, user: User, judge: Judge, channel: Channel, *, trace: bool) -> None:
        self.user = user
        self.goal = user.goal
        loose = judge.index.design.loose
        self.judge = LooseJudge(judge.context, user.agenda.acts) if loose else judge
        self.index = judge.index
        self.channel = channel
        self.trace = trace
        self.transcript: list[Line] = []
        self.turns = 0
        self.completed = False
        self.entities: list[str] = []
        self.probed = False
        # The bot took the probe's intent, as far as could be told.
        self.taken = False
        self.expectation: Expectation | None = None
        self.inspection = Inspection(self.judge, self.transcript)
        # The act whose reply is awaited or was the last to come, and its line in the transcript.
        self.act, self.line = OPENING, 0
        self.unjudged: Unjudged | None = None
        self.calls: dict[str, set[str]] = {}

    async def play(self) -> Episode:
        try:
            try:
                await self._talk()
            finally:
                await self.channel.close()
        except TransportError as error:
            detail = str(error) or "the bot could not be reached"
            if error.crashed:
                self.inspection.crashed(self.act, detail, self.line)
            else:
                self.unjudged = self.unjudged or lost_turn(self.judge, self.act, detail)
            episode = self._episode(detail)
            undelivered = error.unprocessed and not self.channel.delivered
            return evolve(episode, undelivered=undelivered, gateway=error.crashed and error.gateway)
        return self._episode(None)

    async def _talk(self) -> None:
        judge, user = self.judge, self.user
        turn = self._heard(await self.channel.start())
        if not judge.lost:
            await judge.open(turn)
            self._close_turn(turn, 0)
        while not judge.lost:
            states = [
                hypothesis.state for hypothesis in judge.hypotheses if not hypothesis.state.ended
            ]
            if not states or turn.ended:
                self.completed = True
                return
            planned, state = user.agenda.next_for(states)
            if planned is None and self._is_done(state, turn):
                self.completed = True
                return
            if self._goes_round(state):
                return
            if (act := user.choose(planned, state, turn, judge.last)) is None:
                if state.question is not None:
                    self._give_up(state, f"no answer is known for the slot {state.question.slot}")
                self.completed = state.question is None
                return
            turn = await self._exchange(await user.word(act, turn), state, turn)

    def _is_done(self, state: State, turn: BotTurn) -> bool:
        # A habit that sets in at the start has no planned act to come before.
        if not self.transcript or (self.user.habit and not self.turns):
            return False
        probe = self.goal.probe
        if probe is not None and self.probed and not self.goal.finish:
            # Where two intents open alike, only the rest of the dialog tells which was taken.
            return state.question is None or not self._rival()
        if not self.goal.finish and not self.user.agenda.acts:
            return True
        node = self.index.nodes[state.node]
        at_rest = node.final or node.id == self.index.design.start or not self.user.agenda.acts
        return state.question is None and at_rest

    def _rival(self, *, likely: bool = False) -> str:
        probe = self.goal.probe
        return self.judge.rival(probe.intent, likely=likely) if probe and self.taken else ""

    def _goes_round(self, state: State) -> bool:
        judge, question = self.judge, state.question
        rounds = self.user.unplanned[question.id] if question else 0
        if rounds < _ROUNDS and self.turns < 2 * len(self.goal.agenda) + _SPARE_TURNS:
            return False
        element = f"question:{question.id}" if question else f"node:{state.node}"
        recent = judge.history[-_ROUNDS:]
        refusals = [fault for fault in judge.faults if fault.cause == "entity_missed"][-_ROUNDS:]
        loop = Fault(cause="loop", severity="error", element=element, suspects=(element,))
        loop = evolve(loop, observed=" ".join(recent[-1].observation.texts))
        if len(refusals) == _ROUNDS:
            # One prompt, word for word, whatever the answer: the fault is not in any one value.
            prompts = {tuple(exchange.observation.texts) for exchange in recent}
            owners = {
                m.owner for text in min(prompts) for m in judge.context.matcher.recognise(text)
            }
            if len(prompts) == 1 and owners == {element} and recent[-1].observation.trace is None:
                judge.faults = [f for f in judge.faults if f.element != refusals[0].element]
                judge.note(loop, recent[0])
        elif self.goal.trapped and not any(
            hypothesis.state.calls for hypothesis in judge.hypotheses
        ):
            judge.note(evolve(loop, designed=True), recent[0])
        else:
            self._give_up(state, f"no answer was found that leads on from {element}")
        return True

    def _give_up(self, state: State, detail: str) -> None:
        self.judge.give_up("no_value", detail)
        if state.question is not None:
            self.unjudged = self.unjudged or unanswered(self.judge, state.question, detail)

    async def _exchange(self, act: UserAct, state: State, before: BotTurn) -> BotTurn:
        judge, line = self.judge, len(self.transcript)
        if len(act.text) > (judge.context.traits.max_text or len(act.text)):
            judge.give_up("no_value", "the message is longer than the platform takes")
            return before
        if act.kind == "inform":
            self.entities += [question.entity for question in state.asking]
        if act.wish and not self.expectation:
            self.expectation = Expectation(judge, act, state, line)
        self.act, self.line = act, line
        turn, nudges = await self._send(act.text), 0
        # To a wish, a mere "Okay." may be the whole reply.
        patient = act.promised or act.wish is None
        while patient and not judge.lost and nudges < _NUDGES and judge.only_small_talk(act, turn):
            turn, nudges = await self._send(_NUDGE), nudges + 1
        if judge.lost:
            return turn
        known, omitted = len(judge.faults), judge.omitted
        stalls = nudges == _NUDGES and judge.only_small_talk(act, turn)
        hear = self.expectation.hear if self.expectation else judge.judge
        await hear(act, evolve(turn, messages=()) if stalls else turn, line)
        if nudges and not stalls and len(judge.faults) > known and judge.doubts_nudges:
            del judge.faults[known:]
            judge.give_up("unrecognised_message", "the reply after small talk may be to the nudge")
        if self.probed and not self.goal.finish:
            # The user only talks on to learn the intent, with no mocks planned for this far.
            judge.faults[known:] = (f for f in judge.faults[known:] if not _is_aside(f))
            judge.omitted = omitted
        elif self.goal.probe and not self.probed and (judge.requested or not self.user.agenda.acts):
            self.probed = True
            match = judge.last if judge.last and judge.last.stimulus.text == act.text else None
            named = turn.trace is not None and turn.trace.intent == act.intent
            self.taken = named or (match is not None and match.path.intent == act.intent)
        self._close_turn(turn, known)
        return turn

    def _close_turn(self, turn: BotTurn, known: int) -> None:
        """Inspect a turn that has added no fault to the `known`, and note if it proves nothing."""
        judge = self.judge
        if len(judge.faults) == known:
            self.inspection.after(self.act, turn)
        if self.unjudged or not (judge.faults or judge.unproved or judge.omitted):
            return
        refusals = (f for f in judge.faults[known:] if f.cause == "entity_missed")
        refused = next((fault for fault in refusals if fault.analytics_only), None)
        if judge.unproved:
            reason = judge.unproved
        elif judge.omitted:
            reason = "not_emulated", judge.omitted
        elif refused:
            reason = refused.cause, f"the made-up value {quote(refused.value)} was refused"
        else:
            return
        if judge.history and judge.history[-1].act is self.act:
            self.unjudged = last_turn(judge, *reason)

    async def _send(self, text: str) -> BotTurn:
        self.transcript.append(Line(speaker="user", text=text))
        self.turns += 1
        return self._heard(await self.channel.send(text))

    def _heard(self, turn: BotTurn) -> BotTurn:
        """Write a turn down, and return what of it is left to judge."""
        rest = self.inspection.before(self.act, turn, self.line)
        texts = turn.messages if rest is turn else self.inspection.crashes.masked(turn).messages
        self.transcript += [Line(speaker="bot", text=text) for text in texts]
        if turn.buttons:
            last = self.transcript.pop().text if turn.messages else ""
            self.transcript.append(Line(speaker="bot", text=last, buttons=tuple(turn.buttons)))
        for call in turn.live_calls:
            self.calls.setdefault(call.result, set()).add(call.call)
        return rest if self.trace or rest.trace is None else evolve(rest, trace=None)

    def _episode(self, transport: str | None) -> Episode:
        goal, judge, expectation = self.goal, self.judge, self.expectation
        if expectation:
            expectation.close()
        if judge.omitted and not judge.unproved:
            judge.unproved = ("not_emulated", judge.omitted)
        elif goal.probe and not self.taken and not judge.unproved:
            judge.unproved = ("no_value", f"no way was found to say the intent {goal.probe.intent}")
        elif not self.transcript and not judge.unproved:
            judge.unproved = ("no_value", "there was nothing that the user could say")
        elif goal.probe and not judge.faults and (other := self._rival(likely=True)):
            alike = f"the intents {goal.probe.intent} and {other} reply alike"
            judge.unproved, self.taken = ("unrecognised_message", alike), False
        outcome, cause, detail = _outcome(judge.faults, judge.unproved, transport)
        if goal.habit and not expectation and not detail:
            detail = f"the habit {goal.habit} had no occasion to show"
        # A greeting comes before any task, and is none itself.
        asked = [act.intent for act in goal.agenda if act.intent]
        intents = iter(sorted(asked, key=lambda name: name == self.index.design.greeting))
        reached = any(line.speaker == "bot" or not transport for line in self.transcript)
        return Episode(
            id=goal.id,
            outcome=outcome,
            cause=cause,
            transcript=tuple(self.transcript),
            kind=goal.kind,
            habit=goal.habit if expectation else "",
            intent=goal.probe.intent if goal.probe else next(intents, None),
            probe=goal.probe,
            taken=self._taken(),
            faults=tuple(judge.faults),
            detail=detail,
            covered=tuple(sorted(judge.covered)) if reached else (),
            unjudged=self.unjudged,
            answered_calls=tuple(sorted(self.calls.get("answered", ()))),
            refused_calls=tuple(sorted(self.calls.get("refused", ()))),
            entities=tuple(self.entities),
            completed=self.completed or bool(expectation and expectation.over),
            turns=self.turns,
            seconds=round(self.channel.seconds, 6),
            retries=self.channel.retries,
        )

    def _taken(self) -> str | None:
        probe = self.goal.probe
        if probe is None or not self.probed:
            return None
        for fault in self.judge.faults:
            if fault.cause in INTENT_CAUSES and fault.element == f"intent:{probe.intent}":
                return fault.subject
        return probe.intent if self.taken else None


def _is_aside(fault: Fault) -> bool:
    """What the user got to read stays, since no such transcript may pass."""
    kept = (*INTENT_CAUSES, "unfilled_placeholder")
    return fault.severity == "warning" and fault.cause not in kept


def _outcome(
    faults: Sequence[Fault], unproved: tuple[str, str] | None, transport: str | None
) -> tuple[Outcome, str | None, str]:
    """A fault that was proved stands, whatever cut the conversation short after it."""
    if error := next((fault for fault in faults if fault.severity == "error"), None):
        return "failed", error.cause, ""
    if transport is not None:
        return "error", "transport", transport
    if faults:
        return "warned", faults[0].cause, ""
    return ("inconclusive", *unproved) if unproved else ("passed", None, "")
