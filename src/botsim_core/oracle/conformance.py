"""The judge: it follows one conversation through the design, and notes each fault."""

from collections.abc import Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn, Mock
from botsim_core.api.episode import INTENT_CAUSES, Fault
from botsim_core.api.finding import Severity
from botsim_core.api.goal import UserAct
from botsim_core.oracle.context import OracleContext, before_greeting
from botsim_core.oracle.departure import (
    button_faults,
    departure,
    designed_fault,
    effect_faults,
    value_faults,
)
from botsim_core.oracle.forks import failed_call, fork
from botsim_core.oracle.mute_routes import at_root
from botsim_core.oracle.severity import SeverityRules
from botsim_core.simulate.matching.phrasing import keeps_content
from botsim_core.simulate.matching.values import rendered
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, Observation
from botsim_core.simulate.tracking.misrecognition import Exchange, Misrecognition, explain, rival
from botsim_core.simulate.tracking.renaming import without_new_names
from botsim_core.simulate.tracking.stimuli import OPENING, stimuli
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.state import DueMessage, Problem, State
from botsim_core.text.words import quote

# More ways than this for one turn add nothing to what it leaves untested.
_WAYS = 8


class Judge:
    """Keeps every path of the design that explains what the bot has said.

    Call `open` once, and then `judge` for each reply until `lost` is set.
    The conversation has passed only if `faults`, `unproved` and `omitted` all stay empty.
    """

    # A fault in a reply that came only after a nudge may be the nudge's.
    doubts_nudges = True
    # The goal's request has been judged, though its agenda goes on.
    requested = False

    def __init__(self, context: OracleContext, mocks: dict[str, Sequence[Mock]]) -> None:
        self.context = context
        self.index = context.index
        self.executor = SymbolicExecutor(context.index, mocks=mocks)
        start = self.index.design.start
        self.hypotheses = [Hypothesis(State(start, start))]
        self.history: list[Exchange] = []
        self.faults: list[Fault] = []
        # Why no pass can be proved: a cause, and its detail.
        self.unproved: tuple[str, str] | None = None
        # What the client could not emulate.
        self.omitted = ""
        # The conversation cannot be followed any further.
        self.lost = False
        # What the last turn came to, by the likeliest path.
        self.last: Match | None = None
        self._complete = True
        # Each answer that was repeated wrongly: its slot, its text, and what was made of it.
        self._misquoted: set[tuple[str, str, str]] = set()
        self.severity = SeverityRules(context.index, context.traits)

    @property
    def covered(self) -> frozenset[str]:
        return frozenset.intersection(*(hypothesis.covered for hypothesis in self.hypotheses))

    def rival(self, intent: str, *, likely: bool) -> str:
        """Return an intent that, by the text alone, the bot may as well have taken."""
        alike = self.history[-1].observation.trace is None and intent in self.context.open_alike
        found = rival(self.history, likely=likely) if alike else None
        return found[1] if found else ""

    async def open(self, turn: BotTurn) -> None:
        """Judge what the bot says unasked."""
        if self.context.traits.greets or turn.messages:
            await self.judge(OPENING, turn, 0)
            return
        self.hypotheses = (
            before_greeting(self.executor) if self.executor.mocks else self.context.ungreeted
        )

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether the real reply to `act` may be yet to come."""
        if turn.trace or turn.ended or self.context.traits.emulated:
            return False
        if not all(map(self.context.matcher.is_small_talk, filter(str.strip, turn.messages))):
            return False
        observation = self.observation(turn)
        return bool(observation.texts) and not any(r.holds for r in self._read(observation, act))

    async def judge(self, act: UserAct, turn: BotTurn, line: int) -> None:
        """Judge the reply to `act`, which stands at `line` of the transcript."""
        observation = self.observation(turn)
        matches = self._read(observation, act)
        if observation.is_routine(matches):
            self.history.append(Exchange(self.hypotheses, act, observation, line))
            self.severity.enter(act, matches)
            self.follow(observation, matches)
            return
        if not any(r.holds for r in matches) and (plain := without_new_names(self.index, turn)):
            renamed = self.observation(plain)
            others = self._read(renamed, act)
            if any(r.holds for r in others):
                observation, matches = renamed, others
        now = Exchange(self.hypotheses, act, observation, line)
        self.history.append(now)
        self.omitted = self.omitted or turn.omitted
        if not any(r.holds for r in matches) and await self._find_near(observation, matches):
            matches = [observation.hold(r.before, r.stimulus, r.path) for r in matches]
        self._complete &= observation.complete
        best = observation.likeliest(matches)
        self.severity.enter(act, best if best[0].holds else matches)
        if not self._broke_off(now, matches):
            if best[0].holds:
                self._accept(now, best)
            else:
                self._diagnose(now, best)
        self.severity.leave(observation)

    def give_up(self, cause: str, detail: str) -> None:
        """Stop following the conversation, with no blame and no pass."""
        self.unproved, self.lost = (cause, detail), True

    def observation(self, turn: BotTurn) -> Observation:
        return Observation(self.executor, self.context.aligner, self.context.traits, turn)

    def _read(self, observation: Observation, act: UserAct) -> list[Match]:
        return [
            match
            for hypothesis in self.hypotheses
            for stimulus in stimuli(self.index, hypothesis.state, act)
            for match in observation.read(hypothesis, stimulus)
        ]

    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether a reply to `act` is one that is due, without following it."""
        return bool(turn.messages) and any(r.holds for r in self._read(self.observation(turn), act))

    def ways(
        self, act: UserAct, hypotheses: Sequence[Hypothesis] = ()
    ) -> tuple[tuple[str, ...], ...]:
        """Return the elements of each way that the design has for the turn after `act`."""
        paths = (
            path
            for hypothesis in hypotheses or self.hypotheses
            for stimulus in stimuli(self.index, hypothesis.state, act)
            for path in self.executor.step(hypothesis.state, stimulus)
        )
        ways = ((*[f"intent:{p.intent}"] * bool(p.intent), *p.trail) for p in paths)
        return tuple(dict.fromkeys(tuple(dict.fromkeys(way)) for way in ways))[:_WAYS]

    async def _find_near(self, observation: Observation, matches: list[Match]) -> bool:
        """Ask the NLU about the texts that the design lacks. Tell whether any may be reworded."""
        matcher = self.context.matcher
        unknown = [t for t in observation.texts if not matcher.recognise(t)]
        due: list[DueMessage] = [s for r in matches for s in (*r.before.owed, *r.path.said)]
        wordings = {s.message.id: rendered(s) for s in due if s.message} if unknown else {}
        observation.near = {text: await matcher.near(text, wordings) for text in unknown}
        return any(observation.near.values())

    def _broke_off(self, now: Exchange, matches: list[Match]) -> bool:
        """Deal with a turn that the bot did not finish, or that the design cannot finish."""
        observation, halt = now.observation, now.observation.turn.halt
        if (cause := _breaking_cause(now, matches)) is None:
            return False
        alike = [r for r in matches if r.path.problem and r.path.problem.cause == cause]
        match = min(
            alike or matches, key=lambda r: (-r.shared, r.alignment.cost, not r.path.call_dependent)
        )
        path = match.path
        if alike and path.problem:
            element = path.problem.element
            self.hypotheses = observation.follow([match])
        else:
            element = (failed_call if cause == "webhook_failed" else fork)(match, observation)
        if cause == "not_emulated":
            self.give_up(cause, halt.detail if halt else str(self.index.place(element)))
            return True
        if (
            cause == "loop"
            and not alike
            and (missed_effect := self._missed_effect([match], observation))
        ):
            self.note(missed_effect, now)
            self.lost = True
            return True
        fault = designed_fault(cause, element, match, observation)
        # Where no reply of a webhook leads the design there, none excuses the bot.
        sure = cause == "webhook_failed" or (not alike and self._complete)
        self.note(evolve(fault, designed=bool(alike), doubt="" if sure else fault.doubt), now)
        self.lost = True
        return True

    def _accept(self, now: Exchange, best: list[Match]) -> None:
        """The messages that were due came. Check the values, effects, buttons and wording."""
        observation, match = now.observation, best[0]
        wrong = list(value_faults(match, observation))
        misheard = any(fault.element.startswith("entity:") for fault in wrong)
        if not misheard and (missed_effect := self._missed_effect(best, observation)):
            self.follow(observation, best)
            self.note(missed_effect, now)
            self.lost = True
            return
        again = self._misquoted_again(match)
        for fault in wrong:
            if fault.subject not in again:
                self.note(fault, now)
        if self.context.traits.tells_buttons:
            for fault in min((list(button_faults(r, observation)) for r in best), key=len):
                self.note(fault, now)
        for said, text in () if self.context.rewords else match.alignment.near:
            self._reworded(now, said, text)
        if self._is_another_menu(observation, best):
            self.unproved = self.unproved or _unrecognised(", ".join(observation.turn.buttons))
        self.follow(observation, best)
        if (problem := match.path.problem) and all(r.path.problem for r in best):
            self._meet(problem, match, now)

    def _meet(self, problem: Problem, match: Match, now: Exchange) -> None:
        """The bot has followed its design into a fault that the design itself holds."""
        observation = now.observation
        # The bot may have words of its own where the design has none, and so may a real call.
        calls = (call.name for call in match.path.called)
        mocked = any(not s.message for s in match.path.said) and not all(
            map(observation.is_real, calls)
        )
        spoke = observation.texts or observation.turn.buttons or observation.turn.cards or mocked
        if problem.cause != "silent" or not spoke:
            fault = designed_fault(problem.cause, problem.element, match, observation)
            self.note(evolve(fault, designed=True), now)
        self.lost = problem.cause != "silent"

    def _is_another_menu(self, observation: Observation, best: list[Match]) -> bool:
        """Tell whether the whole reply is buttons that the design has at another place."""
        if observation.texts or observation.located or any(match.path.offered for match in best):
            return False
        return tuple(observation.turn.buttons) in self.context.menus

    def _misquoted_again(self, match: Match) -> set[str]:
        """Return the slots whose wrong value an earlier message has shown, which is one root."""
        wrong_values = (
            wrong_value
            for wrong_value in match.alignment.wrong_values
            if wrong_value.kind == "other"
        )
        found = {
            (wrong_value.placeholder.slot, wrong_value.placeholder.held.text, wrong_value.found)
            for wrong_value in wrong_values
        }
        blamed = {fault.subject for fault in self.faults if fault.severity == "error"}
        again = {slot for slot, text, _ in found & self._misquoted if text and slot in blamed}
        self._misquoted |= found
        return again

    def _missed_effect(self, best: list[Match], observation: Observation) -> Fault | None:
        """An action is at fault only on every path that fits, and after no earlier fault."""
        found = [next(effect_faults(match, observation), None) for match in best]
        if found[0] and all(found) and self._complete and not self.faults:
            return at_root(found[0], best[0], observation)
        return None

    def _reworded(self, now: Exchange, said: DueMessage, text: str) -> None:
        assert said.message is not None
        verbatim = now.observation.verbatim
        if not now.observation.located and not verbatim:
            self.unproved = self.unproved or _unrecognised(text)
        elif verbatim or not any(keeps_content(wording, text) for wording in rendered(said)):
            fault = Fault(cause="wrong_message", severity="error", element=said.message.owner)
            self.note(evolve(fault, expected=rendered(said)[0], observed=text), now)

    def follow(self, observation: Observation, matches: Sequence[Match]) -> None:
        """Move on to where these matches leave the bot."""
        sound = [r for r in matches if not r.path.problem] or matches
        self.hypotheses, self.last = observation.follow(sound), sound[0]
        self._complete &= observation.complete

    def _diagnose(self, now: Exchange, best: list[Match]) -> None:
        """No path fits. Blame the earliest step that explains it: hearing, action, or route."""
        observation, match = now.observation, best[0]
        if wrong := [
            f for f in value_faults(match, observation) if f.element.startswith("entity:")
        ]:
            self.note(wrong[0], now)
            self.lost = True
        elif found := explain(self.history):
            self._misheard(found)
        elif missed_effect := self._missed_effect(best, observation):
            self.note(missed_effect, now)
            self.lost = True
        elif (fault := departure(match, observation)) and self._is_proved(observation):
            fault = at_root(fault, match, observation)
            self.note(fault, now)
            self.lost = fault.cause != "wrong_message" or not observation.located
            if not self.lost:
                self.follow(observation, best)
        else:
            self.give_up(
                *_unrecognised(next(iter([*match.alignment.extra, *observation.texts]), ""))
            )

    def _is_proved(self, observation: Observation) -> bool:
        """Blame needs every path tried, and must not rest on a guess at reworded text."""
        guessed = self.unproved is not None or any(observation.near.values())
        sure = observation.located or observation.verbatim or self.context.rewords
        return self._complete and (sure or not guessed)

    def _misheard(self, found: Misrecognition) -> None:
        observation = self.history[-1].observation
        if found.cause and not self._is_proved(observation) and observation.trace is None:
            self.give_up(*_unrecognised(" ".join(observation.texts)))
            return
        if found.cause:
            asked = [f"question:{q.id}" for c in found.exchange.hypotheses for q in c.state.asking]
            meant = [e for r in self._meant(found.exchange) for e in r.path.trail[:1]]
            fault = Fault(
                cause=found.cause,
                severity="error",
                element=found.element,
                subject=found.subject,
                value=found.value,
                observed=" ".join(observation.texts),
                doubt=found.doubt,
                suspects=tuple(dict.fromkeys(asked + meant)),
            )
            self.note(fault, found.exchange)
        self.lost = not found.matches or found.cause in INTENT_CAUSES
        if not self.lost:
            self.follow(observation, found.matches)

    def _meant(self, exchange: Exchange) -> list[Match]:
        hypothesis = exchange.hypotheses[0]
        return exchange.observation.read(
            hypothesis, next(stimuli(self.index, hypothesis.state, exchange.act))
        )

    def note(self, fault: Fault, exchange: Exchange) -> None:
        """Record a fault, as a warning if there is any doubt that the bot is to blame."""
        doubt = fault.doubt or self.severity.about(fault, exchange)
        severity: Severity = "warning" if doubt else "error"
        said, line = exchange.act.text, exchange.line
        ours = bool(doubt) and self.severity.is_ours(fault, doubt, exchange)
        fault = evolve(fault, severity=severity, doubt=doubt, analytics_only=ours)
        self.faults.append(evolve(fault, said=said, line=line))


def _breaking_cause(now: Exchange, matches: list[Match]) -> str | None:
    """Return why a turn has no end: by the client's word, or else by the design's paths."""
    intent, trace = now.act.intent, now.observation.trace
    if intent and trace and (trace.missed or trace.intent not in (None, intent)):
        # The request was misheard, and whatever broke did so after that.
        return None
    if halt := now.observation.turn.halt:
        return halt.cause
    if any(r.holds and not r.path.problem for r in matches):
        return None
    causes = {r.path.problem.cause if r.path.problem else None for r in matches}
    if "not_emulated" in causes:
        return "not_emulated"
    return "loop" if causes == {"loop"} else None


def _unrecognised(text: str) -> tuple[str, str]:
    return "unrecognised_message", quote(text)
