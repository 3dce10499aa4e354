"""What it takes to hold a conversation to any design: its faults, and what it left unproved."""

from abc import ABC, abstractmethod

from attrs import evolve

from botsim_core.api.element import Kind
from botsim_core.api.episode import INTENT_CAUSES, Fault, Unjudged
from botsim_core.api.errors import TransportError
from botsim_core.api.user import GiveUp
from botsim_core.oracle.context import OracleContext
from botsim_core.oracle.guesses import odd_values
from botsim_core.oracle.inspection import Inspection, may_be_at_fault
from botsim_core.oracle.unjudged import last_turn, lost_turn, unanswered
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Ending, Judgement, Stuck
from botsim_core.simulate.tracking.hypotheses import place_of
from botsim_core.simulate.tracking.interpretation import Interpretation, Unproved
from botsim_core.simulate.tracking.misrecognition import Exchange
from botsim_core.simulate.user import ROUNDS
from botsim_core.text.words import quote


class Oracle(ABC):
    """Observes one conversation. It has passed only if nothing is at fault, unproved or omitted."""

    def __init__(self, context: OracleContext, state: DialogState) -> None:
        self.context = context
        self.state = state
        self.tracker = state.tracker
        self.index = context.index
        self.faults: list[Fault] = []
        self.unproved: Unproved | None = None
        # What the client could not emulate.
        self.omitted = ""
        # Nothing after the last reply could be judged.
        self.stopped = False
        # The conversation got this far, if the tracker went on by a reply that is at fault.
        self._covered: frozenset[str] | None = None
        self._unjudged: Unjudged | None = None
        self._taken = False

    @abstractmethod
    def judge(self, heard: Interpretation) -> list[Fault]:
        """Return the faults of one reply."""

    @abstractmethod
    def graded(self, fault: Fault, exchange: Exchange) -> Fault:
        """Return a fault of that exchange, as a warning if the bot may not be to blame."""

    def give_up(self, cause: str, detail: str) -> None:
        """Stop, with no blame and no pass."""
        self.unproved, self.stopped = Unproved(cause, detail), True

    def observe(self, heard: Interpretation) -> bool:
        if heard.waiting or heard.cut_short:
            return False
        omitted, found = self.omitted, self.judge(heard)
        if heard.unproved and not self.stopped:
            self.unproved = heard.unproved if self.tracker.lost else self.unproved or heard.unproved
        if heard.past_probe:
            # No mocks were planned for this far.
            found, self.omitted = [f for f in found if not _is_aside(f)], omitted
        if heard.is_probe:
            self._taken = heard.probe_named or (self.state.taken and self._covered is None)
        if not found and heard.exchange and may_be_at_fault(heard.turn, self.tracker.last):
            inspection = Inspection(self.context, self.state, heard, self.stopped)
            found = [self.graded(fault, heard.exchange) for fault in inspection.faults()]
        self.faults += found
        if heard.exchange and not self._unjudged and (reason := self._proves_nothing(found)):
            self._unjudged = last_turn(self.tracker, heard.exchange, *reason)
        return self.stopped

    def _proves_nothing(self, found: list[Fault]) -> Unproved | None:
        if self.unproved or self.omitted:
            return self.unproved or Unproved("not_emulated", self.omitted)
        for fault in found:
            if fault.cause == "entity_missed" and fault.analytics_only:
                return Unproved(fault.cause, f"the made-up value {quote(fault.value)} was refused")
        return None

    async def conclude(self, ending: Ending) -> Judgement:
        faults, wish = self.faults, self.tracker.expectation
        if isinstance(ending, TransportError) and not ending.crashed:
            self._unjudged = self._unjudged or lost_turn(
                self.tracker, self.state.act, ending.detail
            )
        elif isinstance(ending, Stuck):
            faults = self._where_stuck(ending)
        elif isinstance(ending, GiveUp):
            self.give_up("no_value", ending.reason)
        unproved = self.unproved or self._never_shown(faults)
        faults = [*faults, *odd_values(self.state)] if self.state.goal.trial else faults
        return Judgement(
            faults=tuple(faults),
            unproved=unproved,
            unjudged=self._unjudged,
            covered=self.tracker.covered if self._covered is None else self._covered,
            taken=self._intent_taken(faults),
            fulfilled=wish is not None and wish.over and not self.stopped,
        )

    def _where_stuck(self, stuck: Stuck) -> list[Fault]:
        """Return all faults. Going round is one, if the bot would have done so for any user."""
        question, recent = stuck.at.question, self.tracker.history[-ROUNDS:]
        if stuck.circling and recent:
            element = place_of(stuck.at)
            loop = Fault(cause="loop", severity="error", element=element, suspects=(element,))
            loop = evolve(loop, observed=" ".join(recent[-1].observation.texts))
            refusals = [f for f in self.faults if f.cause == "entity_missed"][-ROUNDS:]
            if len(refusals) == ROUNDS and not all(f.doubt_kind == "made_up" for f in refusals):
                if not self._repeats_prompt(element, recent):
                    return self.faults
                # One prompt, word for word, whatever the answer: no one value is at fault.
                others = (f for f in self.faults if f.element != refusals[0].element)
                return [*others, self.graded(loop, recent[0])]
            if self.state.goal.trapped and not any(h.state.calls for h in self.tracker.hypotheses):
                return [*self.faults, self.graded(evolve(loop, designed=True), recent[0])]
        self.give_up("no_value", stuck.reason)
        if question is not None and (not self._unjudged or self._unjudged.slot == question.slot):
            self._unjudged = unanswered(self.tracker, question, stuck.reason)
        # That no guess was taken says nothing of the bot.
        return [fault for fault in self.faults if fault.doubt_kind != "made_up"]

    def _repeats_prompt(self, element: str, recent: list[Exchange]) -> bool:
        prompts = {tuple(exchange.observation.texts) for exchange in recent}
        recognise = self.tracker.context.matcher.recognise
        owners = {message.owner for text in min(prompts) for message in recognise(text)}
        return len(prompts) == 1 and owners == {element} and recent[-1].observation.trace is None

    def _never_shown(self, faults: list[Fault]) -> Unproved | None:
        """Return what the conversation was meant to show, and did not."""
        state, probe, wish = self.state, self.state.goal.probe, self.tracker.expectation
        if wish and wish.is_open and wish.act.wish:
            did = wish.act.wish.did
            return Unproved("no_value", f"nothing showed what the bot did when the user {did}")
        if self.omitted:
            return Unproved("not_emulated", self.omitted)
        if probe and not self._taken and state.probed:
            untaken = (
                "with this phrase, no condition under which the bot takes the intent "
                f"{quote(probe.intent)} holds here"
            )
            return Unproved("no_value", untaken)
        if probe and not self._taken:
            return _out_of_reach(probe.intent)
        asked = {act.intent for act in state.history}
        for act in state.goal.agenda:
            if act.node is None and act.intent and act.intent not in asked:
                return _out_of_reach(act.intent)
        if not state.transcript:
            return Unproved("no_value", "there was nothing that the user could say")
        if probe and not faults and (other := state.rival(likely=True)):
            self._taken = False
            alike = (
                f"the intents {quote(probe.intent)} and {quote(other)} have the same reply, so "
                "BotSIM cannot tell which was matched"
            )
            return Unproved("unrecognised_message", alike)
        return None

    def _intent_taken(self, faults: list[Fault]) -> str | None:
        probe = self.state.goal.probe
        if probe is None or not self.state.probed:
            return None
        for fault in faults:
            if fault.cause in INTENT_CAUSES and fault.element == Kind.INTENT.of(probe.intent):
                return fault.subject
        return probe.intent if self._taken else None


def _out_of_reach(intent: str) -> Unproved:
    return Unproved(
        "no_value",
        "the conversation never got to a point at which the bot listens for the intent "
        f"{quote(intent)}",
    )


def _is_aside(fault: Fault) -> bool:
    """What the user got to read stays, since no such transcript may pass."""
    kept = (*INTENT_CAUSES, "unfilled_placeholder")
    return fault.severity == "warning" and fault.cause not in kept
