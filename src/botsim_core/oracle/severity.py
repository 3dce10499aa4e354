"""Why a fault may not be the bot's, which makes it a warning."""

from collections.abc import Sequence

from botsim_core.api.client import Traits
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import ENTITY_CAUSES, INTENT_CAUSES, Doubt, Fault
from botsim_core.api.goal import UserAct
from botsim_core.design.index import Index
from botsim_core.oracle.guesses import may_refuse
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.tracking.hypotheses import Match, Observation
from botsim_core.simulate.tracking.misrecognition import Exchange
from botsim_core.simulate.tracking.stimuli import stimuli
from botsim_core.text.words import words

# The system types that are written alike in every language.
_WORDLESS = ("text", "number", "integer", "digits", "percent", "email", "url", "airport")


class SeverityRules:
    """What one conversation has given reason to doubt."""

    def __init__(self, index: Index, traits: Traits, state: DialogState) -> None:
        self.state = state
        self.index = index
        self.traits = traits
        self._unpromised = False
        self._custom_code = False
        # This turn went wrong before any custom code had run.
        self._before_code = False
        self._reworded_slots: set[str] = set()
        # A call's reply has had a say in the way here.
        self._steered = False

    def enter(self, act: UserAct, matches: Sequence[Match]) -> None:
        """Take in a turn, with the paths that it may have run."""
        out_of_scope = act.kind == "intent" and all(r.path.missed for r in matches)
        # Of an absurd value, only what the design explains is judged at all.
        self._unpromised |= not (act.promised or self.state.goal.absurd) or out_of_scope
        unscripted = [match for match in matches if match.path.unscripted]
        self._before_code = not self._custom_code and all(map(_fails_early, unscripted))
        self._custom_code |= bool(unscripted)
        self._steered = self._steered or any(
            r.path.tests and r.path.call_dependent for r in matches
        )
        if act.source == "generated":
            self._reworded_slots.update([answer.slot for answer in act.answers])

    def leave(self, observation: Observation) -> None:
        """A full trace shows all that custom code did."""
        if observation.located and observation.slots is not None:
            self._custom_code = False

    def about(self, fault: Fault, exchange: Exchange) -> Doubt | None:
        """Return the reason to doubt a fault, or nothing."""
        act, trace = exchange.act, exchange.observation.trace
        # An intent is heard before any code runs.
        traced = fault.cause in INTENT_CAUSES and trace is not None
        early = self._before_code and Element(fault.element).kind is not Kind.ENTITY
        if self._custom_code and not (traced or early or self._is_seen(fault, exchange)):
            return "custom_code"
        if fault.designed:
            return None
        if self._unpromised:
            return "unpromised"
        # A model's words may say more than its guard can see. The plan's own are played too.
        if self.state.is_improvised and not self._is_seen(fault, exchange):
            return "generated"
        if self._may_be_misread(fault, exchange):
            return "prompted"
        if fault.cause in ENTITY_CAUSES and not fault.unseen:
            return self._of_value(fault, act)
        # Unless the trace names the intent, any fault may come of a request that was misheard.
        unconfirmed = act.kind == "intent" and (trace is None or trace.intent != act.intent)
        if fault.cause not in INTENT_CAUSES and not unconfirmed:
            return None
        if act.source == "generated":
            return "generated"
        return "estimate" if self.traits.stand_in and act.source != "design" else None

    def _may_be_misread(self, fault: Fault, exchange: Exchange) -> bool:
        """A model that was trained on no phrase may read more or less into one than is meant."""
        if not self.index.design.prompted or self.traits.emulated:
            return False
        act, slots = exchange.act, exchange.observation.slots
        if fault.cause in (*INTENT_CAUSES, *ENTITY_CAUSES) or act.kind == "invalid":
            return True
        known = {*exchange.hypotheses[0].state.slots, *(answer.slot for answer in act.answers)}
        return not self.index.user_slots.intersection(slots or ()) <= known

    def _is_seen(self, fault: Fault, exchange: Exchange) -> bool:
        """What the bot's own code really did to the user needs no design to be wrong."""
        observation = exchange.observation
        if self._is_mocked(exchange):
            return False
        stuck = fault.cause in ("dead_end", "loop") and observation.located and self.traits.emulated
        return stuck or fault.cause in ("silent", "unfilled_placeholder", "webhook_failed")

    def _is_mocked(self, exchange: Exchange) -> bool:
        observation, hypothesis = exchange.observation, exchange.hypotheses[0]
        meant = stimuli(self.index, hypothesis.state, exchange.act)
        paths = (
            path for heard in meant for path in observation.executor.step(hypothesis.state, heard)
        )
        return any(map(observation.is_mocked, paths))

    def is_ours(self, fault: Fault, exchange: Exchange) -> bool:
        """Tell whether a fault's doubt is about BotSIM's stand-ins, mocks, values or wording.

        Such a fault says too little about the bot to be a finding.
        """
        doubt, act, stand_in = fault.doubt_kind, exchange.act, self.traits.stand_in
        if doubt in ("mocked_route", "mocked_value", "harmless", "made_up"):
            return True
        if doubt in ("unset", "custom_code"):
            return self._is_mocked(exchange) and (self._steered or doubt != "unset")
        if fault.cause in INTENT_CAUSES and act.source == "generated":
            return True
        # Real users' words that a stand-in misses are far from every training phrase.
        heard = doubt in ("generated", "estimate") and act.source != "real"
        return stand_in and (heard or act.kind == "invalid")

    def _of_value(self, fault: Fault, act: UserAct) -> Doubt | None:
        if fault.cause == "entity_missed" and any(may_refuse(a, self.state) for a in act.answers):
            return "made_up"
        if act.source == "generated" or fault.subject in self._reworded_slots:
            return "generated"
        part = Element(fault.element)
        kind, name = part.kind, part.name
        if kind not in (Kind.ENTITY, Kind.QUESTION):
            return None
        vocabulary = self.index.vocabulary(
            name if kind is Kind.ENTITY else self.index.questions[name].entity
        )
        if vocabulary.entity.learnt and words(act.text) not in self.index.phrase_owners:
            return "untrained"
        listed = vocabulary.listed_in(fault.value) or vocabulary.matches_whole(fault.value)
        if kind is Kind.QUESTION or listed or vocabulary.closed:
            return None
        if self.traits.stand_in:
            return "estimate"
        return None if self._can_say(vocabulary.entity.system) else "made_up"

    def _can_say(self, system: str) -> bool:
        """Tell whether BotSIM knows how the bot's customers write a value of a system type."""
        language = self.index.language
        if system == "boolean":
            return bool(language.yes and language.no)
        written = system in language.writers or system in language.values
        return system in _WORDLESS or (written and bool(language.sentences))


def _fails_early(match: Match) -> bool:
    """Tell whether what is amiss lies in the messages that go out before the first open call."""
    sent, alignment = match.path.said[: match.path.sent], match.alignment
    if alignment.missing:
        return alignment.missing[0] in sent
    messages = {said.message for said in sent}
    return (
        bool(alignment.wrong_values)
        and alignment.whole
        and all(f.placeholder.message in messages for f in alignment.wrong_values)
    )
