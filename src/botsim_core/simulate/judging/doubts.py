"""Why a fault may not be the bot's, which makes it a warning."""

from collections.abc import Sequence

from botsim_core.design.index import Index
from botsim_core.design.text import words
from botsim_core.generate.goal import UserAct
from botsim_core.simulate.client import Traits
from botsim_core.simulate.episode import ENTITY_CAUSES, INTENT_CAUSES, Fault
from botsim_core.simulate.judging.courses import Evidence, Reading
from botsim_core.simulate.judging.mishearing import Exchange

_CUSTOM_CODE = "custom code or a trained policy ran, and the design does not say what it does"
_ESTIMATE = "a stand-in model heard it, so this is an estimate"
GENERATED = "the wording was generated, and no bot understands all of that"
UNPROMISED = "the design promises nothing for what this user did"


class Doubts:
    """What one conversation has given reason to doubt."""

    def __init__(self, index: Index, traits: Traits) -> None:
        self.index = index
        self.traits = traits
        self._unpromised = False
        self._custom_code = False
        # This turn went wrong before any custom code had run.
        self._before_code = False
        self._reworded_slots: set[str] = set()

    def enter(self, act: UserAct, readings: Sequence[Reading]) -> None:
        """Take in a turn, with the courses that it may have run."""
        out_of_scope = act.kind == "intent" and all(r.path.missed for r in readings)
        self._unpromised |= not act.promised or out_of_scope
        unscripted = [reading for reading in readings if reading.path.unscripted]
        self._before_code = not self._custom_code and all(map(_fails_early, unscripted))
        self._custom_code |= bool(unscripted)
        if act.source == "generated":
            self._reworded_slots.update([answer.slot for answer in act.answers])

    def leave(self, evidence: Evidence) -> None:
        """A full trace shows all that custom code did."""
        if evidence.located and evidence.slots is not None:
            self._custom_code = False

    def about(self, fault: Fault, exchange: Exchange) -> str:
        """Return the reason to doubt a fault, or nothing."""
        act, trace = exchange.act, exchange.evidence.trace
        # An intent is heard before any code runs.
        traced = fault.cause in INTENT_CAUSES and trace is not None
        early = self._before_code and not fault.element.startswith("entity:")
        if self._custom_code and not (traced or early):
            return _CUSTOM_CODE
        if fault.designed:
            return ""
        if self._unpromised:
            return UNPROMISED
        if fault.cause in ENTITY_CAUSES and not fault.unseen:
            return self._of_value(fault, act)
        # Unless the trace names the intent, any fault may come of a request that was misheard.
        unconfirmed = act.kind == "intent" and (trace is None or trace.intent != act.intent)
        if fault.cause not in INTENT_CAUSES and not unconfirmed:
            return ""
        if act.source == "generated":
            return GENERATED
        return _ESTIMATE if self.traits.stand_in and act.source != "design" else ""

    def _of_value(self, fault: Fault, act: UserAct) -> str:
        if act.source == "generated" or fault.subject in self._reworded_slots:
            return GENERATED
        kind, _, name = fault.element.partition(":")
        if kind not in ("entity", "question"):
            return ""
        vocabulary = self.index.vocabulary(
            name if kind == "entity" else self.index.questions[name].entity
        )
        if vocabulary.entity.learnt and words(act.text) not in self.index.phrase_owners:
            return "a trained model finds this value, and it was not trained on these words"
        listed = vocabulary.listed_in(fault.value) or vocabulary.matches_whole(fault.value)
        if kind == "question" or listed or vocabulary.closed:
            return ""
        if self.traits.stand_in:
            return _ESTIMATE
        return "" if vocabulary.entity.system else "the design does not say which values are valid"


def _fails_early(reading: Reading) -> bool:
    """Tell whether what is amiss lies in the messages that go out before the first open call."""
    sent, fit = reading.path.said[: reading.path.sent], reading.fit
    if fit.missing:
        return fit.missing[0] in sent
    messages = {said.message for said in sent}
    return bool(fit.flaws) and fit.whole and all(f.gap.message in messages for f in fit.flaws)
