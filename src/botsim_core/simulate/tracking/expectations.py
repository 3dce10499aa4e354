"""Following an act by what the user hoped of it, where the design may promise less or nothing."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.api.goal import UserAct
from botsim_core.simulate.matching.own_words import (
    has_failed,
    has_signs,
    lead_and_rest,
    messages_in,
)
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, Observation, place_of
from botsim_core.simulate.tracking.interpretation import UnmetWish
from botsim_core.simulate.tracking.stimuli import as_answer, as_intents, refused, stimuli
from botsim_core.simulate.tracking.tracker import Tracker
from botsim_core.symbolic.state import Path, State, Stimulus
from botsim_core.text.crashes import is_crash
from botsim_core.text.phrasing import is_negative, is_refusal
from botsim_core.text.words import has_question_mark, has_words, normalise, quote


class Expectation:
    """Follows a conversation from an act that has a wish, until that is met or let down.

    The tracker goes on as if the bot had done as hoped. Beside it, `unheard` holds where the bot
    would be had it not. The first reply that only one of the two explains settles the matter.
    """

    def __init__(self, tracker: Tracker, act: UserAct, state: State, line: int) -> None:
        assert act.wish is not None
        self.tracker = tracker
        self.index = tracker.index
        self.language = tracker.index.language
        self.matcher = tracker.context.matcher
        self.act = act
        self.wish = act.wish
        self.line = line
        self.before = tracker.hypotheses
        self.question = state.question
        self.element = place_of(state)
        self.unheard: list[Hypothesis] = []
        # Slots that the user filled ahead of their questions, which must then not be put.
        self.early = {a.slot for a in act.answers if a.slot not in state.slots}
        self.early -= {question.slot for question in state.asking}
        # The bot has repeated the values in words of its own.
        self.shown = False
        # The conversation has come to the end that the user wished for.
        self.over = False
        # The bot met a wish to stop with a question, so an answer may call that wish off.
        self._asked_back = False

    @property
    def is_open(self) -> bool:
        return bool(self.unheard) and not self.shown

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None:
        """Follow the reply to the act that has the wish, or to any after it."""
        tracker = self.tracker
        if act is not self.act:
            await self._later(act, turn, line)
        elif act.promised or turn.halt:
            await tracker.follow(act, turn, line)
            if not tracker.lost:
                self._as_designed(turn)
        else:
            tracker.heard.unpromised = True
            if self.wish.hope == "take":
                await self._take(turn)
            elif self.wish.hope == "stop":
                self._stop(turn)
            else:
                self._resume(turn)
        if self.early and not tracker.lost and not self._is_still_asked(tracker.hypotheses):
            asked = ({q.slot for q in hypothesis.state.asking} for hypothesis in tracker.hypotheses)
            if all(self.early & open_ for open_ in asked):
                self._let_down(turn, act)
            self.early = set()

    def _as_designed(self, turn: BotTurn) -> None:
        """The bot kept to its design, which may itself ignore the user."""
        tracker, hope = self.tracker, self.wish.hope
        back = self._is_still_asked(tracker.hypotheses)
        ignored = (
            self.act.kind != "silence" and tracker.last is not None and tracker.last.path.missed
        )
        if ignored or (hope == "stop" and back and not self._agrees(turn)):
            self._let_down(turn)
        elif hope == "stop" or (self.act.kind == "silence" and not back):
            self.over = tracker.lost = True
        elif hope == "resume" and not back:
            if turn.ended or all(hypothesis.state.ended for hypothesis in tracker.hypotheses):
                self._let_down(turn)
            else:
                self._come_back([c for c in tracker.hypotheses if not c.state.ended])

    def _stop(self, turn: BotTurn) -> None:
        """The bot should agree, end, or drop the task, which the next answer will show."""
        observation, signs = self.tracker.observation(turn), self.wish.signs
        unheard = self._matches(observation, self.before, self.act, misheard=True)
        plain = [r for r in unheard if _is_all_designed(r)]
        ignored = [r for r in plain if r.path.intent is None]
        if signs:
            # A fallback that leads elsewhere, such as to a person, may be just what was wanted.
            ignored = [
                r
                for r in ignored
                if not r.path.state.ended
                if not r.path.missed or r.path.state.node == r.before.state.node
            ]
        reply = normalise(" ".join(turn.messages))
        if not reply or has_failed(reply, self.language) or ignored:
            self._let_down(turn)
        elif self._agrees(turn):
            self.over = self.tracker.lost = True
        elif self._asks_again(turn):
            self._let_down(turn)
        elif self._takes_intent(turn) or (turn.ended and not signs):
            self.over = self.tracker.lost = True
        elif signs or self.question is None or (plain and all(map(self._is_a_task, plain))):
            self._not_as_hoped(turn)
        else:
            self._asked_back = has_question_mark(reply)
            self._come_back([])

    def _agrees(self, turn: BotTurn) -> bool:
        return has_signs(self.matcher, turn.messages, self.wish.signs, self.element)

    def _is_a_task(self, match: Match) -> bool:
        """The bot has gone on to ask for something, and not just whether the user is sure."""
        asked = match.path.state.asking
        return any(self.index.vocabulary(q.entity).entity.system != "boolean" for q in asked)

    def _after_stop(self, act: UserAct, turn: BotTurn) -> None:
        """Any bot can say "okay". One that has stopped does not take the answer that was due."""
        tracker = self.tracker
        observation, rest = tracker.observation(turn), tracker.observation(self._parted(turn)[1])
        fresh = any(
            map(_is_all_designed, self._matches(observation, self.unheard, act, misheard=True))
        )
        took = self._matches(observation, tracker.hypotheses, act)
        took = took or (self._matches(rest, tracker.hypotheses, act) if rest.texts else [])
        surely = any(map(_is_all_designed, took))
        if not surely and (fresh or not (took or self._asks_again(turn))):
            self.over, self.unheard = True, []
        elif (surely or not took) and not fresh and not self._asked_back:
            self._let_down(turn, act)
        tracker.lost = True

    def _resume(self, turn: BotTurn) -> None:
        """The bot should reply, and still wait for the answer that was due."""
        tracker, intent = self.tracker, self.act.intent
        observation = tracker.observation(turn)
        unheard = self._matches(observation, self.before, self.act, misheard=True)
        plain = [r for r in unheard if _is_all_designed(r)]
        if (
            turn.ended
            or not (observation.texts or turn.buttons)
            or any(is_crash(text, self.language) for text in observation.texts)
        ):
            self._let_down(turn)
        elif intent is not None:
            if not self._takes_intent(turn):
                self._not_as_hoped(turn)
            else:
                self._come_back([])
        elif waiting := [r for r in unheard if r.path.missed and self._is_still_asked([r.path])]:
            tracker.move_on(observation, waiting)
        elif plain:
            self._let_down(turn)
        else:
            self._come_back([])

    async def _take(self, turn: BotTurn) -> None:
        """The bot should go on as the design does once it has the act's answers."""
        tracker, act = self.tracker, self.act
        own, rest = self._parted(turn)
        whole = tracker.observation(turn)
        if self._matches(whole, self.before, act) or not own:
            own, rest = "", turn
        observation = tracker.observation(rest)
        hoped = self._matches(observation, self.before, act)
        unheard = self._matches(observation, self.before, act, misheard=True)
        self.shown = self._repeats(own) and not is_negative(own, self.language)
        if own and not observation.texts and self.shown:
            # It took note of the value, and left its question standing.
            paths = [r for c in self.before for r in observation.read(c, self._meant(c))]
            if waiting := [r for r in paths if self._is_still_asked([r.path])]:
                tracker.move_on(observation, waiting)
                return
        if not hoped and not unheard:
            self._not_as_hoped(turn)
        elif self._weigh(observation, hoped, unheard):
            await tracker.follow(act, rest, self.line)
        else:
            self._let_down(turn)

    async def _later(self, act: UserAct, turn: BotTurn, line: int) -> None:
        tracker = self.tracker
        if self.wish.hope == "stop" and self.unheard:
            self._after_stop(act, turn)
            return
        if self.unheard:
            observation = tracker.observation(turn)
            unheard = self._matches(observation, self.unheard, act)
            if self.wish.hope == "resume":
                # A bot that has lost its place makes of the answer what it can.
                unheard = self._matches(observation, self.unheard, act, misheard=True) + unheard
            if not self._weigh(
                observation, self._matches(observation, tracker.hypotheses, act), unheard
            ):
                self._let_down(turn, act)
                return
        await tracker.follow(act, turn, line)

    def _weigh(self, observation: Observation, hoped: list[Match], unheard: list[Match]) -> bool:
        """Keep the `unheard` paths that fit as well as the hoped ones. False if they fit better."""
        self.unheard = []
        if not hoped:
            return not unheard
        kept = self._is_kept(observation, hoped)
        if kept is not None or not unheard:
            return kept is not False
        best, worst = (min(r.alignment.cost for r in matches) for matches in (hoped, unheard))
        if best == worst and self.wish.hope == "take":
            # An intent that happens to reply alike is doubted no more than for any answer.
            alike = [r for r in unheard if r.alignment.cost == best and r.stimulus.kind != "intent"]
            self.unheard = observation.follow(alike)
        return best <= worst

    def _is_kept(self, observation: Observation, hoped: list[Match]) -> bool | None:
        """Tell whether the trace shows the values in their slots, or None if it cannot."""
        slots, same = observation.slots, observation.aligner.values.same
        state, told = hoped[0].path.state, []
        for answer in self.act.answers if slots is not None and not state.ended else ():
            held = state.slots.get(answer.slot)
            if slots is None or held is None or held.text != answer.text:
                continue
            if answer.slot in slots and (held.value == answer.value or not same(held, "")):
                told.append(same(held, slots[answer.slot]))
            elif answer.slot not in slots and not answer.slot.startswith("$"):
                told.append(False)
        return all(told) if told and (len(told) == len(self.act.answers) or not all(told)) else None

    def _matches(
        self,
        observation: Observation,
        hypotheses: Iterable[Hypothesis],
        act: UserAct,
        *,
        misheard: bool = False,
    ) -> list[Match]:
        """Return the paths that explain a reply, had the bot heard `act` as meant, or not."""
        found: list[Match] = []
        for hypothesis in hypotheses:
            meant = stimuli(self.index, hypothesis.state, act)
            for stimulus in (
                self._misrecognitions(observation, hypothesis, act) if misheard else meant
            ):
                found += (r for r in observation.read(hypothesis, stimulus) if r.holds)
        return found

    def _misrecognitions(
        self, observation: Observation, hypothesis: Hypothesis, act: UserAct
    ) -> Iterable[Stimulus]:
        state, trace = hypothesis.state, observation.trace
        yield refused(act) if act.kind != "silence" else Stimulus("no_input", text="")
        if act.kind != "inform" or [a.slot for a in act.answers] != [q.slot for q in state.asking]:
            yield from as_answer(state, act)
        if act.kind == "inform" and len(act.answers) > 1:
            meant = self._meant(hypothesis)
            for left_out in meant.fills:
                yield meant._replace(fills=tuple(f for f in meant.fills if f is not left_out))
        for stimulus in as_intents(self.index, state, act):
            if trace is None or trace.intent == stimulus.intent:
                yield stimulus

    def _meant(self, hypothesis: Hypothesis) -> Stimulus:
        return next(stimuli(self.index, hypothesis.state, self.act))

    def _come_back(self, elsewhere: list[Hypothesis]) -> None:
        """The user takes the task up where it was left."""
        start, covered = self.index.design.start, self.tracker.covered
        self.unheard = [*elsewhere, Hypothesis(State(start, start))]
        self.tracker.hypotheses = [
            hypothesis._replace(covered=covered) for hypothesis in self.before
        ]

    def _is_still_asked(self, ways: Sequence[Hypothesis | Path]) -> bool:
        return self.question is not None and all(self.question in w.state.asking for w in ways)

    def _asks_again(self, turn: BotTurn) -> bool:
        found = messages_in(self.matcher, turn.messages) if self.question else ()
        return any(message.owner == self.element for message in found)

    def _takes_intent(self, turn: BotTurn) -> bool:
        """The bot says what it says to the act's intent, though that is not in scope here."""
        openers = self.tracker.context.openers.get(self.act.intent or "", ())
        return not messages_in(self.matcher, turn.messages).isdisjoint(openers)

    def _parted(self, turn: BotTurn) -> tuple[str, BotTurn]:
        """Part an acknowledgement in the bot's own words from the messages of the design."""
        own, rest = [], []
        for text in turn.messages:
            lead, designed = lead_and_rest(self.matcher, text)
            denies = is_negative(lead, self.language) and not self._repeats(lead)
            if denies or has_failed(lead, self.language):
                return "", turn
            own.append(lead)
            if designed:
                rest.append(designed)
        return " ".join(own).strip(), evolve(turn, messages=rest)

    def _repeats(self, text: str) -> bool:
        return all(has_words(text, answer.text) for answer in self.act.answers)

    def _not_as_hoped(self, turn: BotTurn) -> None:
        """Words that the design lacks may be the bot's way to cope, so they blame nobody."""
        own = [t for t in turn.messages if t.strip() and not self.matcher.recognise(t)]
        bad = any(is_refusal(t, self.language) or is_negative(t, self.language) for t in own)
        if own and not bad and not self.tracker.observation(turn).verbatim:
            self.tracker.give_up("unrecognised_message", quote(own[0]))
        else:
            self._let_down(turn)

    def _let_down(self, turn: BotTurn, after: UserAct | None = None) -> None:
        """Note that the wish was let down, as the reply to `after` or to its own act shows."""
        self.tracker.heard.unmet = UnmetWish(turn, after)
        self.tracker.lost, self.unheard = True, []


def _is_all_designed(match: Match) -> bool:
    """No part of the reply was put down to a call that may say anything."""
    return all(said.message is not None for said in match.path.said)
