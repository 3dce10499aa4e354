"""Dialog state tracking: following a bot through its design, by its words and its trace."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Protocol

from attrs import evolve

from botsim_core.api.client import BotTurn, Mock
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import INTENT_CAUSES
from botsim_core.api.goal import UserAct
from botsim_core.simulate.matching.values import rendered
from botsim_core.simulate.tracking.context import TrackingContext, before_greeting
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, Observation, course_of
from botsim_core.simulate.tracking.interpretation import (
    BreakOff,
    Comparison,
    Interpretation,
    Unproved,
)
from botsim_core.simulate.tracking.known_turns import RecallingExecutor
from botsim_core.simulate.tracking.misrecognition import Exchange, explain, rival
from botsim_core.simulate.tracking.renaming import without_new_names
from botsim_core.simulate.tracking.stimuli import OPENING, stimuli
from botsim_core.symbolic.state import DueMessage, State
from botsim_core.text.words import has_question_mark

# More ways than this for one turn add nothing to what it leaves untested.
_WAYS = 8


class PendingWish(Protocol):
    """Follows the conversation in the tracker's place, from an act that has a wish."""

    act: UserAct
    line: int
    # Where the user made it.
    element: Element
    # The conversation has come to the end that the user wished for.
    over: bool

    @property
    def is_open(self) -> bool:
        """Nothing has shown yet which way the bot took the act."""
        ...

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None: ...


class Tracker(ABC):
    """Keeps each hypothesis of where the bot may be. There is always at least one.

    Call `begin` for each reply, and then `open` or `follow`, until `lost` is set.
    """

    # The goal's request has had its reply, though its agenda goes on.
    requested = False

    def __init__(self, context: TrackingContext, mocks: Mapping[str, Sequence[Mock]]) -> None:
        self.context = context
        self.index = context.index
        self.executor = RecallingExecutor(context.index, mocks, context.known_turns)
        start = self.index.design.start
        self.hypotheses = [Hypothesis(State(start, start))]
        self.history: list[Exchange] = []
        # The conversation cannot be followed any further.
        self.lost = False
        # What the last turn that could be followed came to, by the likeliest path.
        self.last: Match | None = None
        self.expectation: PendingWish | None = None
        self._complete = True

    @property
    def covered(self) -> frozenset[str]:
        """The elements that the conversation has passed on every hypothesis."""
        return frozenset.intersection(*(hypothesis.covered for hypothesis in self.hypotheses))

    def begin(self, act: UserAct, turn: BotTurn, line: int) -> Interpretation:
        """Return the interpretation of a new reply, which the other methods go on to fill."""
        self.heard = Interpretation(act, turn, line, self.hypotheses)
        return self.heard

    def observation(self, turn: BotTurn) -> Observation:
        return Observation(self.executor, self.context.aligner, self.context.traits, turn)

    def move_on(self, observation: Observation, matches: Sequence[Match]) -> None:
        """Go to where these matches leave the bot."""
        sound = [match for match in matches if not match.path.problem] or matches
        self.hypotheses, self.last = observation.follow(sound), sound[0]
        self._complete &= observation.complete

    def give_up(self, cause: str, detail: str) -> None:
        """Stop following the conversation, for a reason that is not the bot's fault."""
        self.heard.unproved, self.lost = Unproved(cause, detail), True

    def _record(self, act: UserAct, observation: Observation, line: int) -> Exchange:
        self.heard.exchange = now = Exchange(self.hypotheses, act, observation, line)
        self.history.append(now)
        return now

    def lacking(self, act: UserAct, turn: BotTurn, before: Sequence[Hypothesis]) -> str:
        """Return the owner of the first message that the design has for a reply, and it lacks."""
        return ""

    def as_read(self, act: UserAct, turn: BotTurn) -> BotTurn:
        """Return a reply to `act` as its user reads it, without the markup around its words."""
        texts = self.context.markup.removed_from(turn.messages)
        if texts is None:
            return turn
        kept = list(filter(None, texts))
        return evolve(turn, messages=kept, cards=turn.cards + len(texts) - len(kept))

    def may_go_on(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether a further message may be due in this reply to `act`."""
        return bool(turn.messages) and not _asks(turn)

    @abstractmethod
    async def open(self, turn: BotTurn) -> None:
        """Follow what the bot says unasked."""

    @abstractmethod
    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None:
        """Follow the reply to `act`, which stands at `line` of the transcript."""

    @abstractmethod
    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether the real reply to `act` may be yet to come."""

    @abstractmethod
    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether a reply to `act` is one that is due, without following it."""

    @abstractmethod
    def ways(self, act: UserAct, before: Sequence[Hypothesis]) -> tuple[tuple[str, ...], ...]:
        """Return the elements of each way that the design has for the turn after `act`."""

    @abstractmethod
    def rival(self, intent: str, *, likely: bool) -> str:
        """Return an intent that, by the text alone, the bot may as well have taken."""


class DesignTracker(Tracker):
    """Holds each reply against every path that the symbolic executor lists for it."""

    async def open(self, turn: BotTurn) -> None:
        if self.context.traits.greets or turn.messages:
            await self.follow(OPENING, turn, 0)
        elif self.executor.mocks:
            self.hypotheses = before_greeting(self.executor)
        else:
            self.hypotheses = self.context.ungreeted

    def as_read(self, act: UserAct, turn: BotTurn) -> BotTurn:
        """What looks like markup may be part of a value, such as `_a_` or a link in a slot."""
        read = super().as_read(act, turn)
        if read is turn or self._is_flawless(act, read):
            return read
        designed = all(map(self.context.matcher.recognise, turn.messages))
        return turn if designed and self._is_flawless(act, turn, by_values=True) else read

    def _is_flawless(self, act: UserAct, turn: BotTurn, *, by_values: bool = False) -> bool:
        """With `by_values`, a message that takes any words proves nothing."""
        return any(
            match.holds
            and not match.alignment.wrong_values
            and not (by_values and any(said.message is None for said in match.path.said))
            for match in self._match(self.observation(turn), act)
        )

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        if course_of(turn) or turn.ended or self.context.traits.emulated:
            return False
        if not all(map(self.context.matcher.is_small_talk, filter(str.strip, turn.messages))):
            return False
        observation = self.observation(turn)
        return bool(observation.texts) and not _any_holds(self._match(observation, act))

    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        return bool(turn.messages) and _any_holds(self._match(self.observation(turn), act))

    def may_go_on(self, act: UserAct, turn: BotTurn) -> bool:
        if act is OPENING and not (self.context.traits.greets or turn.messages):
            return False
        matches = self._match(self.observation(turn), act)
        unbuttoned = self.context.traits.tells_buttons and not turn.buttons
        if unbuttoned and any(match.holds and match.path.offered for match in matches):
            return True
        # No later message makes good one that the design has for another place.
        verbatim = self.context.matcher.verbatim
        fits = [m.alignment for m in matches if not any(map(verbatim, m.alignment.extra))]
        if any(fit.whole and not fit.wrong_values for fit in fits):
            return any(fit.missing and not fit.extra for fit in fits)
        return any(len(fit.missing) > len(fit.extra) or not _asks(turn) for fit in fits)

    def lacking(self, act: UserAct, turn: BotTurn, before: Sequence[Hypothesis]) -> str:
        observation = self.observation(turn)
        best = observation.likeliest(self._match(observation, act, before))
        best = [match for match in best if match.stimulus.kind == best[0].stimulus.kind]
        firsts = {m.alignment.missing[0].message if m.alignment.missing else None for m in best}
        message = firsts.pop() if len(firsts) == 1 else None
        return self.index.source_of(message) if message else ""

    def ways(self, act: UserAct, before: Sequence[Hypothesis]) -> tuple[tuple[str, ...], ...]:
        paths = (
            path
            for hypothesis in before
            for stimulus in stimuli(self.index, hypothesis.state, act)
            for path in self.executor.step(hypothesis.state, stimulus)
        )
        ways = ([Kind.INTENT.of(p.intent), *p.trail] if p.intent else p.trail for p in paths)
        return tuple(dict.fromkeys(tuple(dict.fromkeys(way)) for way in ways))[:_WAYS]

    def rival(self, intent: str, *, likely: bool) -> str:
        alike = self.history[-1].observation.trace is None and intent in self.context.open_alike
        found = rival(self.history, likely=likely) if alike else None
        return found[1] if found else ""

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None:
        observation = self.observation(turn)
        matches = self._match(observation, act)
        if observation.is_routine(matches):
            self._record(act, observation, line)
            self.heard.comparison = Comparison(matches, matches, self._complete, True)
            self.move_on(observation, matches)
            return
        if not _any_holds(matches) and (plain := without_new_names(self.index, turn)):
            renamed = self.observation(plain)
            if _any_holds(others := self._match(renamed, act)):
                observation, matches = renamed, others
        now = self._record(act, observation, line)
        if not _any_holds(matches) and await self._find_near(observation, matches):
            matches = [observation.hold(m.before, m.stimulus, m.path) for m in matches]
        self._complete &= observation.complete
        comparison = Comparison(matches, observation.likeliest(matches), self._complete)
        self.heard.comparison = self._advance(now, comparison)

    def _advance(self, now: Exchange, comparison: Comparison) -> Comparison:
        """Move on by the best explanation of the reply, and add that to the comparison."""
        observation, best = now.observation, comparison.best
        if broken := _break_off(now, comparison.matches):
            if broken.designed:
                self.hypotheses = observation.follow([broken.match])
            self.lost = True
            return comparison._replace(break_off=broken)
        if best[0].holds:
            self.move_on(observation, best)
            problem = best[0].path.problem if all(m.path.problem for m in best) else None
            self.lost = problem is not None and problem.cause != "silent"
        elif misheard := explain(self.history):
            self.lost = not misheard.matches or misheard.cause in INTENT_CAUSES
            if not self.lost:
                self.move_on(observation, misheard.matches)
            return comparison._replace(misrecognition=misheard)
        elif observation.located and not best[0].astray:
            self.move_on(observation, best)
        else:
            self.lost = True
        return comparison

    def _match(
        self, observation: Observation, act: UserAct, before: Sequence[Hypothesis] = ()
    ) -> list[Match]:
        matches = [
            match
            for hypothesis in before or self.hypotheses
            for stimulus in stimuli(self.index, hypothesis.state, act)
            for match in observation.read(hypothesis, stimulus)
        ]
        if act.kind == "invalid" and not _any_holds(matches):
            # A bot that did not ask again has picked a valid part, and its fault lies beyond that.
            matches.sort(key=lambda match: match.stimulus.kind != "answer")
        return matches

    async def _find_near(self, observation: Observation, matches: list[Match]) -> bool:
        """Ask the NLU about the texts that the design lacks. Tell whether any may be reworded."""
        matcher = self.context.matcher
        unknown = [text for text in observation.texts if not matcher.recognise(text)]
        due: list[DueMessage] = [s for m in matches for s in (*m.before.owed, *m.path.said)]
        wordings = {s.message.id: rendered(s) for s in due if s.message} if unknown else {}
        observation.near = {text: await matcher.near(text, wordings) for text in unknown}
        return any(observation.near.values())


def _asks(turn: BotTurn) -> bool:
    return bool(turn.buttons) or any(map(has_question_mark, turn.messages[-1:]))


def _any_holds(matches: Sequence[Match]) -> bool:
    return any(match.holds for match in matches)


def _break_off(now: Exchange, matches: Sequence[Match]) -> BreakOff | None:
    if (cause := _breaking_cause(now, matches)) is None:
        return None
    alike = [m for m in matches if m.path.problem and m.path.problem.cause == cause]
    match = min(
        alike or matches, key=lambda m: (-m.shared, m.alignment.cost, not m.path.call_dependent)
    )
    return BreakOff(cause, match, bool(alike))


def _breaking_cause(now: Exchange, matches: Sequence[Match]) -> str | None:
    """Return why a turn has no end: by the client's word, or else by the design's paths."""
    intent, trace = now.act.intent, now.observation.trace
    if intent and trace and (trace.missed or trace.intent not in (None, intent)):
        # The request was misheard, and whatever broke did so after that.
        return None
    if halt := now.observation.turn.halt:
        return halt.cause
    if any(match.holds and not match.path.problem for match in matches):
        return None
    causes = {match.path.problem.cause if match.path.problem else None for match in matches}
    if "not_emulated" in causes:
        return "not_emulated"
    return "loop" if causes == {"loop"} else None
