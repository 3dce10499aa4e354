"""The conformance oracle: it judges how each reply compared with the paths of the design."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import INTENT_CAUSES, Fault
from botsim_core.api.goal import OUT_OF_SCOPE, PRESS
from botsim_core.oracle.context import OracleContext
from botsim_core.oracle.departure import (
    button_faults,
    departure,
    designed_fault,
    effect_faults,
    value_faults,
)
from botsim_core.oracle.doubts import doubted
from botsim_core.oracle.forks import failed_call, fork
from botsim_core.oracle.mute_routes import at_root
from botsim_core.oracle.oracle import Oracle
from botsim_core.oracle.scope import kept_whole, press_fault, scope_fault
from botsim_core.oracle.severity import SeverityRules
from botsim_core.oracle.wishes import wish_fault
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.matching.values import rendered
from botsim_core.simulate.tracking.hypotheses import Match, Observation
from botsim_core.simulate.tracking.interpretation import (
    BreakOff,
    Comparison,
    Interpretation,
    UnmetWish,
    Unproved,
)
from botsim_core.simulate.tracking.misrecognition import Exchange, Misrecognition
from botsim_core.simulate.tracking.stimuli import stimuli
from botsim_core.simulate.tracking.tracker import PendingWish
from botsim_core.symbolic.state import DueMessage
from botsim_core.text.phrasing import keeps_content
from botsim_core.text.words import quote

_IN_ANY_DESIGN = ("silent", "unfilled_placeholder", "webhook_failed")


class ConformanceOracle(Oracle):
    """Blames the earliest step that explains a reply: hearing, an action, or a route."""

    def __init__(self, context: OracleContext, state: DialogState) -> None:
        super().__init__(context, state)
        self.traits = state.context.traits
        self.rewords = state.context.tracking.rewords
        self.severity = SeverityRules(self.index, self.traits, state)
        # Each answer that was repeated wrongly: its slot, its text, and what was made of it.
        self._misquoted: set[tuple[str, str, str]] = set()

    def judge(self, heard: Interpretation) -> list[Fault]:
        found: list[Fault] = []
        if heard.unpromised:
            self.severity.enter(heard.act, ())
        if heard.exchange and heard.comparison and heard.act.kind in (OUT_OF_SCOPE, PRESS):
            return self._unplanned(heard.exchange, heard.comparison)
        if heard.exchange and heard.comparison and self._may_refuse(heard.comparison):
            self._covered = frozenset.intersection(*(h.covered for h in heard.exchange.hypotheses))
            self.stopped = True
            return []
        if heard.exchange and heard.comparison:
            found = self._compared(heard.exchange, heard.comparison)
        if wish := self.tracker.expectation:
            found = self._given_wish(wish, heard, found)
        if found and heard.nudged:
            self.give_up(
                "unrecognised_message",
                "the bot may only have replied to the word with which BotSIM asked it to go on",
            )
            return []
        if self.index.design.tentative and any(f.cause not in _IN_ANY_DESIGN for f in found):
            reply = quote(" ".join(heard.turn.messages))
            self.give_up(
                "unconfirmed",
                f"exploring has not confirmed the design, which does not have the reply {reply}",
            )
            return []
        return found

    def _may_refuse(self, comparison: Comparison) -> bool:
        """A bot may turn an absurd value down at any later time, and in words of its own."""
        if not self.state.goal.absurd or comparison.best[0].holds or comparison.break_off:
            return False
        return any(not act.promised for act in self.state.history)

    def graded(self, fault: Fault, exchange: Exchange) -> Fault:
        fault = kept_whole(fault, self.tracker.history)
        fault = fault if fault.doubt else doubted(fault, self.severity.about(fault, exchange))
        return evolve(
            fault,
            severity="warning" if fault.doubt else "error",
            analytics_only=bool(fault.doubt) and self.severity.is_ours(fault, exchange),
            said=exchange.act.text,
            line=exchange.line,
        )

    def _compared(self, now: Exchange, comparison: Comparison) -> list[Fault]:
        fits = comparison.best[0].holds
        self.severity.enter(now.act, comparison.best if fits else comparison.matches)
        if comparison.routine:
            return []
        self.omitted = self.omitted or now.observation.turn.omitted
        if comparison.break_off:
            faults = self._broke_off(now, comparison, comparison.break_off)
        else:
            faults = self._accept(now, comparison) if fits else self._diagnose(now, comparison)
        found = list(faults)
        if self.stopped and not fits and not comparison.break_off:
            self._covered = frozenset.intersection(*(h.covered for h in now.hypotheses))
        self.severity.leave(now.observation)
        return found

    def _unplanned(self, now: Exchange, comparison: Comparison) -> list[Fault]:
        """No mock was planned for where else the words may lead, so that is not judged."""
        self._covered = frozenset.intersection(*(h.covered for h in now.hypotheses))
        self.stopped = not comparison.best[0].holds or bool(comparison.best[0].path.problem)
        if (halt := now.observation.turn.halt) and halt.cause == "not_emulated":
            self.give_up(halt.cause, halt.detail)
            return []
        # There an intent out of scope would only show that the parser and the emulator differ.
        if now.act.kind == OUT_OF_SCOPE and self.state.context.emulates_design:
            return []
        fault = (press_fault if now.act.kind == PRESS else scope_fault)(now, comparison)
        return [self.graded(fault, now)] if fault else []

    def _given_wish(
        self, wish: PendingWish, heard: Interpretation, found: list[Fault]
    ) -> list[Fault]:
        """Return what a reply's faults come to, once the user has left the planned way."""
        own = heard.act is wish.act
        if own and found and not heard.unpromised and all(map(_is_doubted_way, found)):
            # No mock was planned for this way, so such a fault says nothing new.
            self.give_up("not_emulated", f"the bot went another way, but {found[0].doubt}")
            return []
        slots = {answer.slot for answer in wish.act.answers}
        if any(f.cause == "entity_wrong" and f.doubt and f.subject in slots for f in found):
            self.stopped = True
            return [wish_fault(wish, UnmetWish(heard.turn, heard.act), self.traits)]
        if heard.unmet and not self.stopped and not (found and heard.unmet.after is None):
            return [*found, wish_fault(wish, heard.unmet, self.traits)]
        return found

    def _broke_off(
        self, now: Exchange, comparison: Comparison, broken: BreakOff
    ) -> Iterator[Fault]:
        cause, match, designed = broken
        observation, halt, self.stopped = now.observation, now.observation.turn.halt, True
        if designed and match.path.problem:
            element = match.path.problem.element
        else:
            element = (failed_call if cause == "webhook_failed" else fork)(match, observation)
        missed = cause == "loop" and not designed and self._missed_effect([match], now, comparison)
        if cause == "not_emulated":
            self.give_up(cause, halt.detail if halt else str(self.index.place(element)))
        elif missed:
            yield self.graded(missed, now)
        else:
            fault = designed_fault(cause, element, match, observation)
            # Where no reply of a webhook leads the design there, none excuses the bot.
            sure = cause == "webhook_failed" or (not designed and comparison.complete)
            fault = evolve(fault, doubt="", doubt_kind=None) if sure else fault
            yield self.graded(evolve(fault, designed=designed), now)

    def _accept(self, now: Exchange, comparison: Comparison) -> Iterator[Fault]:
        """The messages that were due came. Check the values, effects, buttons and wording."""
        observation, best, match = now.observation, comparison.best, comparison.best[0]
        wrong = list(value_faults(match, observation))
        misheard = any(Element(fault.element).kind is Kind.ENTITY for fault in wrong)
        if not misheard and (missed := self._missed_effect(best, now, comparison)):
            self.stopped = True
            yield self.graded(missed, now)
            return
        again = self._misquoted_again(match)
        faults = [fault for fault in wrong if fault.subject not in again]
        if self.traits.tells_buttons:
            fewest = min((list(button_faults(m, observation)) for m in best), key=len)
            faults += fewest
        for due, text in () if self.rewords else match.alignment.near:
            faults += self._reworded(observation, due, text)
        if self._is_another_menu(observation, best):
            self.unproved = self.unproved or _unrecognised(", ".join(observation.turn.buttons))
        if all(m.path.problem for m in best):
            faults += _designed_problem(match, observation)
        yield from (self.graded(fault, now) for fault in faults)

    def _is_another_menu(self, observation: Observation, best: Sequence[Match]) -> bool:
        """Tell whether the whole reply is buttons that the design has at another place."""
        if observation.texts or observation.located or any(match.path.offered for match in best):
            return False
        return tuple(observation.turn.buttons) in self.context.menus

    def _misquoted_again(self, match: Match) -> set[str]:
        """Return the slots whose wrong value an earlier message has shown, which is one root."""
        wrong = (value for value in match.alignment.wrong_values if value.kind == "other")
        found = {(w.placeholder.slot, w.placeholder.held.text, w.found) for w in wrong}
        blamed = {fault.subject for fault in self.faults if fault.severity == "error"}
        again = {slot for slot, text, _ in found & self._misquoted if text and slot in blamed}
        self._misquoted |= found
        return again

    def _missed_effect(
        self, best: Sequence[Match], now: Exchange, comparison: Comparison
    ) -> Fault | None:
        """An action is at fault only on every path that fits, and after no earlier fault."""
        found = [next(effect_faults(match, now.observation), None) for match in best]
        if found[0] and all(found) and comparison.complete and not self.faults:
            return at_root(found[0], best[0], now.observation)
        return None

    def _reworded(self, observation: Observation, due: DueMessage, text: str) -> Iterator[Fault]:
        assert due.message is not None
        verbatim, wordings, language = observation.verbatim, rendered(due), self.index.language
        if not observation.located and not verbatim:
            self.unproved = self.unproved or _unrecognised(text)
        elif verbatim or not any(keeps_content(wording, text, language) for wording in wordings):
            fault = Fault(cause="wrong_message", severity="error", element=due.message.owner)
            yield evolve(fault, expected=wordings[0], observed=text)
        elif not language.negations:
            # Any word that was added may turn the message round.
            self.unproved = self.unproved or _unrecognised(text)

    def _diagnose(self, now: Exchange, comparison: Comparison) -> Iterator[Fault]:
        """No path fits."""
        observation, match = now.observation, comparison.best[0]
        proved = self._is_proved(observation, comparison)
        wrong = (
            f for f in value_faults(match, observation) if Element(f.element).kind is Kind.ENTITY
        )
        self.stopped = True
        if fault := next(wrong, None):
            yield self.graded(fault, now)
        elif misheard := comparison.misrecognition:
            if misheard.cause and not proved and observation.trace is None:
                self.give_up(*_unrecognised(" ".join(observation.texts)))
                return
            self.stopped = not misheard.matches or misheard.cause in INTENT_CAUSES
            if misheard.cause:
                fault = self._misheard(misheard.cause, misheard, observation)
                yield self.graded(fault, misheard.exchange)
        elif fault := self._missed_effect(comparison.best, now, comparison):
            yield self.graded(fault, now)
        elif (fault := departure(match, observation)) and proved:
            fault = at_root(fault, match, observation)
            self.stopped = fault.cause != "wrong_message" or not observation.located
            yield self.graded(fault, now)
        else:
            text = next(iter([*match.alignment.extra, *observation.texts]), "")
            self.give_up(*_unrecognised(text))

    def _is_proved(self, observation: Observation, comparison: Comparison) -> bool:
        """Blame needs every path tried, and must not rest on a guess at reworded text."""
        guessed = self.unproved is not None or any(observation.near.values())
        sure = observation.located or observation.verbatim or self.rewords
        return comparison.complete and (sure or not guessed)

    def _misheard(self, cause: str, found: Misrecognition, observation: Observation) -> Fault:
        hypotheses, act, then, _ = found.exchange
        asked = [Kind.QUESTION.of(q.id) for h in hypotheses for q in h.state.asking]
        meant = then.read(hypotheses[0], next(stimuli(self.index, hypotheses[0].state, act)))
        fault = Fault(
            cause=cause,
            severity="error",
            element=found.element,
            subject=found.subject,
            value=found.value,
            observed=" ".join(observation.texts),
            doubt=found.doubt,
            suspects=tuple(dict.fromkeys([*asked, *(e for m in meant for e in m.path.trail[:1])])),
        )
        return doubted(fault, "harmless" if found.harmless else None)


def _designed_problem(match: Match, observation: Observation) -> Iterator[Fault]:
    """The bot has followed its design into a fault that the design itself holds."""
    problem, turn = match.path.problem, observation.turn
    assert problem is not None
    # The bot may have words of its own where the design has none, and so may a real call.
    real = all(observation.is_real(call.name) for call in match.path.called)
    mocked = not real and any(not due.message for due in match.path.said)
    if problem.cause != "silent" or not (observation.texts or turn.buttons or turn.cards or mocked):
        fault = designed_fault(problem.cause, problem.element, match, observation)
        yield evolve(fault, designed=True)


def _is_doubted_way(fault: Fault) -> bool:
    return bool(fault.doubt) and fault.cause not in INTENT_CAUSES


def _unrecognised(text: str) -> Unproved:
    return Unproved("unrecognised_message", quote(text))
