"""What a simulated user has said and understood in one conversation."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import evolve

from botsim_core.api.client import BotTurn, Mock
from botsim_core.api.design import Question
from botsim_core.api.finding import Line
from botsim_core.api.goal import Answer, Goal, UserAct
from botsim_core.api.llm import ModelError, ModelFailure
from botsim_core.api.user import Brief, GiveUp
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.opinions import detail_of
from botsim_core.simulate.tracking.expectations import Expectation
from botsim_core.simulate.tracking.interpretation import Interpretation, Unproved
from botsim_core.simulate.tracking.loose import LooseTracker
from botsim_core.simulate.tracking.stimuli import OPENING
from botsim_core.simulate.tracking.subagents import SubagentTracker
from botsim_core.simulate.tracking.tracker import DesignTracker, Tracker
from botsim_core.simulate.transcript import Transcript
from botsim_core.symbolic.state import State

_NUDGES = 2
_NO_BRIEF = Brief(act=None)
# Stands in where the language has no word to let a bot go on.
_WORDLESS = "..."


class DialogState:
    """The `UserView`. The loop calls `hear` and `say` in turn, and all others only read it."""

    def __init__(
        self, context: RunContext, goal: Goal, seed: int, mocks: Mapping[str, Sequence[Mock]]
    ) -> None:
        self.context = context
        self.goal = goal
        self.seed = seed
        self.mocks = mocks
        self.memory: dict[str, Any] = {}
        self.record = Transcript(keep_traces=context.keep_traces)
        self.transcript = self.record.lines
        self.history: list[UserAct] = []
        # Each intent that the user asked for, after the line at which it did.
        self.requests: list[tuple[int, str]] = []
        self.turn = BotTurn()
        # What the client takes of the goal's first values, and of the subagent at which it begins.
        self.slots = goal.slots if context.traits.takes_slots else {}
        self.start = goal.start if context.traits.takes_start else ""
        self.tracker = self._new_tracker()
        # The act whose reply is awaited or was the last to come, and its line in the transcript.
        self.act, self.line = OPENING, 0
        # The user's messages, nudges included.
        self.turns = 0
        self._nudges = 0
        # The entity of each valid answer that was given.
        self.entities: list[str] = []
        # By result, the real webhooks that were called.
        self.calls: dict[str, set[str]] = {}
        # The goal's probe has had its reply, and the bot seems to have taken its intent.
        self.probed = self.taken = False
        # For a held user: its task, its refused attempts, and whether words of its own were sent.
        self.brief = _NO_BRIEF
        self.refused_turns = 0
        self.is_improvised = False
        # Why a model's part keeps the conversation from passing, whatever the observers find.
        self.unproved: Unproved | None = None
        self.model_failure: ModelFailure | None = None

    def lose_model(self, error: ModelError) -> GiveUp:
        """Note that a language model has failed, and return the ending that this makes."""
        self.model_failure, self.unproved = error.cause, Unproved(error.cause, detail_of(error))
        return GiveUp(reason=self.unproved.detail)

    def _new_tracker(self) -> Tracker:
        context = self.context
        if context.loose_check:
            judge = context.loose_check.judge(self.goal, context.judge_setup)
            return LooseTracker(context.tracking, judge)
        if context.index.subagents:
            return SubagentTracker(context.tracking, self.mocks, self.start)
        return DesignTracker(context.tracking, self.mocks)

    @cached_property
    def nudge(self) -> UserAct:
        """A word to let the bot go on, when all that came was small talk."""
        return UserAct(kind="nudge", text=self.context.language.nudge or _WORDLESS)

    @property
    def states(self) -> list[State]:
        """Where the bot may be waiting, the likeliest place first."""
        return [h.state for h in self.tracker.hypotheses if not h.state.ended]

    @property
    def is_at_subagent(self) -> bool:
        return self.tracker.hypotheses[0].state.node in self.context.index.subagents

    @property
    def is_over(self) -> bool:
        return self.turn.ended or not self.states

    @property
    def question(self) -> Question | None:
        return next((state.question for state in self.states), None)

    def answers(self, question: Question) -> Sequence[Answer]:
        samples = self.context.ontology.samples(question)
        return [Answer(slot=question.slot, text=s.text, value=s.value) for s in samples]

    @property
    def accepted(self) -> bool | None:
        """For a trial that has given its answer: whether the bot went on as it does for a value."""
        slot, last = self.goal.trial, self.tracker.last
        if (
            not slot
            or self.act.kind != "inform"
            or self.act.answers != self.goal.agenda[-1].answers
        ):
            return None
        followed = (
            last is not None and last.stimulus.text == self.act.text and not self.tracker.lost
        )
        again = self.question is not None and self.question.slot == slot
        # A reply that the design lacks, or a webhook's 4xx, may well be a refusal.
        return bool(
            last and followed and not (last.path.missed or again or "refused" in self.calls)
        )

    def rival(self, *, likely: bool = False) -> str:
        """Return an intent that the bot may as well have taken for the probe."""
        probe = self.goal.probe
        return self.tracker.rival(probe.intent, likely=likely) if probe and self.taken else ""

    def say(self, act: UserAct) -> None:
        if act.kind == "nudge" and act is self.nudge:
            self._nudges += 1
        else:
            self.act, self.line, self._nudges = act, len(self.transcript), 0
            self.history.append(act)
            if act.intent:
                self.requests.append((self.line, act.intent))
            if act.kind == "inform":
                self.entities += [question.entity for question in self._addressed(act).asking]
            if act.wish and not self.tracker.expectation:
                state = self._addressed(act)
                self.tracker.expectation = Expectation(self.tracker, act, state, self.line)
        self.record.add(Line(speaker="user", text=act.text))
        self.turns += 1

    def _addressed(self, act: UserAct) -> State:
        """Return the place for which an act was meant."""
        states = self.states
        for state in states:
            if (state.node, state.question and state.question.id) == (act.node, act.question):
                return state
        return states[0]

    async def hear(self, turn: BotTurn, seconds: float) -> Interpretation:
        """Write a reply down, and work out where it leaves the bot."""
        tracker, act = self.tracker, self.act
        if not self.context.trace and turn.trace is not None:
            turn = evolve(turn, trace=None)
        heard = tracker.begin(act, tracker.as_read(act, turn), self.line)
        self.record.add_reply(self._screen(heard, turn), seconds)
        self.turn = turn = heard.turn
        for call in turn.live_calls:
            self.calls.setdefault(call.result, set()).add(call.call)
        if tracker.lost:
            return heard
        if act is OPENING:
            await tracker.open(turn)
            return heard
        # To a wish, a mere "Okay." may be the whole reply.
        idle = (act.promised or act.wish is None) and tracker.only_small_talk(act, turn)
        if idle and self._nudges < _NUDGES:
            heard.waiting = True
            return heard
        heard.nudged = self._nudges > 0 and not (idle and self.context.language.nudge)
        heard.past_probe = self.probed and not self.goal.finish
        listener = tracker.expectation or tracker
        await listener.follow(act, evolve(turn, messages=()) if idle else turn, self.line)
        if self.goal.probe and not self.probed:
            self._note_probe(heard)
        return heard

    def _screen(self, heard: Interpretation, sent: BotTurn) -> BotTurn:
        """Set crashes and leaks aside, and return the whole reply as it was `sent`, less secrets.

        The conversation goes on only if the rest is what was due, since any other fault in the
        turn would be the crash's doing.
        """
        turn, detector, tracker = heard.turn, self.context.crashes, self.tracker
        marked = turn is not sent and any(map(detector.signs, sent.messages))
        shown = (*turn.messages, *turn.buttons)
        if not (turn.live_calls or marked or any(map(detector.signs, shown))):
            return sent
        found, masked = list(detector.of(turn, self.said)), detector.masked(turn)
        # Tags may part a secret from its name, so the marked text is not safe to keep.
        kept = masked if masked.messages != list(turn.messages) else detector.masked(sent)
        if marked and not found:
            # A link or a comment may hold what the words do not show.
            found = [crash for crash in detector.of(sent, self.said) if crash.cause == "leak"]
        if turn.halt and turn.halt.cause == "webhook_failed":
            # The halt leads to the place that lacks a handler.
            found = [crash for crash in found if crash.cause != "webhook_failed"]
        broken = {crash.observed for crash in found}
        heard.turn = evolve(masked, messages=[t for t in masked.messages if t not in broken])
        heard.crashes = found
        if any(crash.call for crash in found) or (
            found and not tracker.explains(heard.act, heard.turn)
        ):
            heard.cut_short = tracker.lost = True
        return kept

    @property
    def said(self) -> str:
        """All that the user has said."""
        return "\n".join(line.text for line in self.transcript if line.speaker == "user")

    def _note_probe(self, heard: Interpretation) -> None:
        """The probe is the last of the agenda's requests for its intent."""
        assert self.goal.probe is not None
        act, intent, last = heard.act, self.goal.probe.intent, self.tracker.last
        said, planned = (
            sum(each.intent == intent for each in acts) for acts in (self.history, self.goal.agenda)
        )
        if self.tracker.requested or (act.intent == intent and said >= planned):
            trace = heard.turn.trace
            heard.probe_named = trace is not None and trace.intent == act.intent
            fits = last is not None and last.stimulus.text == act.text
            self.probed = heard.is_probe = True
            self.taken = heard.probe_named or bool(last and fits and last.path.intent == act.intent)
