"""Judging an act by what the user hoped of it, where the design may promise less or nothing."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.api.episode import INTENT_CAUSES, Fault
from botsim_core.api.goal import UserAct
from botsim_core.oracle.conformance import Judge
from botsim_core.simulate.matching.crashes import is_crash
from botsim_core.simulate.matching.own_words import (
    has_failed,
    has_signs,
    lead_and_rest,
    messages_in,
)
from botsim_core.simulate.matching.phrasing import contradicts, is_refusal
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, Observation
from botsim_core.simulate.tracking.stimuli import as_answer, as_intents, refused, stimuli
from botsim_core.symbolic.state import Path, State, Stimulus
from botsim_core.text.words import normalise, quote, words

_ESTIMATE = ", and a stand-in model heard it"


class Expectation:
    """Follows a conversation from an act that has a wish, until that is met or let down.

    The judge goes on as if the bot had done as hoped. Beside it, `deaf` holds where the bot would
    be had it not. The first reply that only one of the two explains settles the matter.
    """

    def __init__(self, judge: Judge, act: UserAct, state: State, line: int) -> None:
        assert act.wish is not None
        self.judge = judge
        self.index = judge.index
        self.matcher = judge.context.matcher
        self.act = act
        self.wish = act.wish
        self.line = line
        self.before = judge.hypotheses
        self.question = state.question
        self.element = f"question:{state.question.id}" if state.question else f"node:{state.node}"
        self.deaf: list[Hypothesis] = []
        # Slots that the user filled ahead of their questions, which must then not be put.
        self.early = {a.slot for a in act.answers if a.slot not in state.slots}
        self.early -= {question.slot for question in state.asking}
        # The bot has repeated the values in words of its own.
        self.shown = False
        # The conversation has come to the end that the user wished for.
        self.over = False
        # The bot met a wish to stop with a question, so an answer may call that wish off.
        self._asked_back = False

    async def hear(self, act: UserAct, turn: BotTurn, line: int) -> None:
        """Judge the reply to the act that has the wish, or to any after it."""
        judge, known = self.judge, len(self.judge.faults)
        if act is not self.act:
            await self._later(act, turn, line)
        elif act.promised or turn.halt:
            await judge.judge(act, turn, line)
            found = judge.faults[known:]
            if found and all(f.doubt and f.cause not in INTENT_CAUSES for f in found):
                # No mock was planned for this way, so such a fault says nothing new.
                del judge.faults[known:]
                judge.give_up("not_emulated", f"{found[0].cause}, but {found[0].doubt}")
            elif not judge.lost and not found:
                self._as_designed(turn)
        else:
            judge.severity.enter(act, ())
            if self.wish.hope == "take":
                await self._take(turn)
            elif self.wish.hope == "stop":
                self._stop(turn)
            else:
                self._resume(turn)
        slots = {answer.slot for answer in self.act.answers}
        new = judge.faults[known:]
        if any(f.cause == "entity_wrong" and f.doubt and f.subject in slots for f in new):
            del judge.faults[known:]
            self._stumble(turn, act)
        elif self.early and not judge.lost and not self._is_still_asked(judge.hypotheses):
            asked = ({q.slot for q in hypothesis.state.asking} for hypothesis in judge.hypotheses)
            if all(self.early & open_ for open_ in asked):
                self._stumble(turn, act)
            self.early = set()

    def close(self) -> None:
        """A conversation that never showed which way the bot took the act proves nothing."""
        if self.deaf and not self.shown and not self.judge.unproved:
            detail = f"nothing showed what the bot did when the user {self.wish.did}"
            self.judge.give_up("no_value", detail)

    def _as_designed(self, turn: BotTurn) -> None:
        """The bot kept to its design, which may itself ignore the user."""
        judge, hope = self.judge, self.wish.hope
        back = self._is_still_asked(judge.hypotheses)
        ignored = self.act.kind != "silence" and judge.last is not None and judge.last.path.missed
        if ignored or (hope == "stop" and back and not self._agrees(turn)):
            self._stumble(turn)
        elif hope == "stop" or (self.act.kind == "silence" and not back):
            self.over = judge.lost = True
        elif hope == "resume" and not back:
            if turn.ended or all(hypothesis.state.ended for hypothesis in judge.hypotheses):
                self._stumble(turn)
            else:
                self._come_back([c for c in judge.hypotheses if not c.state.ended])

    def _stop(self, turn: BotTurn) -> None:
        """The bot should agree, end, or drop the task, which the next answer will show."""
        observation, signs = self.judge.observation(turn), self.wish.signs
        deaf = self._matches(observation, self.before, self.act, misheard=True)
        plain = [r for r in deaf if _is_all_designed(r)]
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
        if not reply or has_failed(reply) or ignored:
            self._stumble(turn)
        elif self._agrees(turn):
            self.over = self.judge.lost = True
        elif self._asks_again(turn):
            self._stumble(turn)
        elif self._takes_intent(turn) or (turn.ended and not signs):
            self.over = self.judge.lost = True
        elif signs or self.question is None or (plain and all(map(self._is_a_task, plain))):
            self._not_as_hoped(turn)
        else:
            self._asked_back = "?" in reply
            self._come_back([])

    def _agrees(self, turn: BotTurn) -> bool:
        return has_signs(self.matcher, turn.messages, self.wish.signs, self.element)

    def _is_a_task(self, match: Match) -> bool:
        """The bot has gone on to ask for something, and not just whether the user is sure."""
        asked = match.path.state.asking
        return any(self.index.vocabulary(q.entity).entity.system != "boolean" for q in asked)

    def _after_stop(self, act: UserAct, turn: BotTurn) -> None:
        """Any bot can say "okay". One that has stopped does not take the answer that was due."""
        judge = self.judge
        observation, rest = judge.observation(turn), judge.observation(self._parted(turn)[1])
        fresh = any(
            map(_is_all_designed, self._matches(observation, self.deaf, act, misheard=True))
        )
        took = self._matches(observation, judge.hypotheses, act)
        took = took or (self._matches(rest, judge.hypotheses, act) if rest.texts else [])
        surely = any(map(_is_all_designed, took))
        if not surely and (fresh or not (took or self._asks_again(turn))):
            self.over, self.deaf = True, []
        elif (surely or not took) and not fresh and not self._asked_back:
            self._stumble(turn, act)
        judge.lost = True

    def _resume(self, turn: BotTurn) -> None:
        """The bot should reply, and still wait for the answer that was due."""
        judge, intent = self.judge, self.act.intent
        observation = judge.observation(turn)
        deaf = self._matches(observation, self.before, self.act, misheard=True)
        plain = [r for r in deaf if _is_all_designed(r)]
        if (
            turn.ended
            or not (observation.texts or turn.buttons)
            or any(map(is_crash, observation.texts))
        ):
            self._stumble(turn)
        elif intent is not None:
            if not self._takes_intent(turn):
                self._not_as_hoped(turn)
            else:
                self._come_back([])
        elif waiting := [r for r in deaf if r.path.missed and self._is_still_asked([r.path])]:
            judge.follow(observation, waiting)
        elif plain:
            self._stumble(turn)
        else:
            self._come_back([])

    async def _take(self, turn: BotTurn) -> None:
        """The bot should go on as the design does once it has the act's answers."""
        judge, act = self.judge, self.act
        own, rest = self._parted(turn)
        whole = judge.observation(turn)
        if self._matches(whole, self.before, act) or not own:
            own, rest = "", turn
        observation = judge.observation(rest)
        hoped = self._matches(observation, self.before, act)
        deaf = self._matches(observation, self.before, act, misheard=True)
        self.shown = self._repeats(own) and not contradicts("", own)
        if own and not observation.texts and self.shown:
            # It took note of the value, and left its question standing.
            paths = [r for c in self.before for r in observation.read(c, self._meant(c))]
            if waiting := [r for r in paths if self._is_still_asked([r.path])]:
                judge.follow(observation, waiting)
                return
        if not hoped and not deaf:
            self._not_as_hoped(turn)
        elif self._weigh(observation, hoped, deaf):
            await judge.judge(act, rest, self.line)
        else:
            self._stumble(turn)

    async def _later(self, act: UserAct, turn: BotTurn, line: int) -> None:
        judge = self.judge
        if self.wish.hope == "stop" and self.deaf:
            self._after_stop(act, turn)
            return
        if self.deaf:
            observation = judge.observation(turn)
            deaf = self._matches(observation, self.deaf, act)
            if self.wish.hope == "resume":
                # A bot that has lost its place makes of the answer what it can.
                deaf = self._matches(observation, self.deaf, act, misheard=True) + deaf
            if not self._weigh(
                observation, self._matches(observation, judge.hypotheses, act), deaf
            ):
                self._stumble(turn, act)
                return
        await judge.judge(act, turn, line)

    def _weigh(self, observation: Observation, hoped: list[Match], deaf: list[Match]) -> bool:
        """Keep the deaf paths that fit as well as the hoped ones. False if they fit better."""
        self.deaf = []
        if not hoped:
            return not deaf
        kept = self._is_kept(observation, hoped)
        if kept is not None or not deaf:
            return kept is not False
        best, worst = (min(r.alignment.cost for r in matches) for matches in (hoped, deaf))
        if best == worst and self.wish.hope == "take":
            # An intent that happens to reply alike is doubted no more than for any answer.
            alike = [r for r in deaf if r.alignment.cost == best and r.stimulus.kind != "intent"]
            self.deaf = observation.follow(alike)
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
        start, covered = self.index.design.start, self.judge.covered
        self.deaf = [*elsewhere, Hypothesis(State(start, start))]
        self.judge.hypotheses = [hypothesis._replace(covered=covered) for hypothesis in self.before]

    def _is_still_asked(self, ways: Sequence[Hypothesis | Path]) -> bool:
        return self.question is not None and all(self.question in w.state.asking for w in ways)

    def _asks_again(self, turn: BotTurn) -> bool:
        found = messages_in(self.matcher, turn.messages) if self.question else ()
        return any(message.owner == self.element for message in found)

    def _takes_intent(self, turn: BotTurn) -> bool:
        """The bot says what it says to the act's intent, though that is not in scope here."""
        openers = self.judge.context.openers.get(self.act.intent or "", ())
        return not messages_in(self.matcher, turn.messages).isdisjoint(openers)

    def _parted(self, turn: BotTurn) -> tuple[str, BotTurn]:
        """Part an acknowledgement in the bot's own words from the messages of the design."""
        own, rest = [], []
        for text in turn.messages:
            lead, designed = lead_and_rest(self.matcher, text)
            if has_failed(lead) or (contradicts("", lead) and not self._repeats(lead)):
                return "", turn
            own.append(lead)
            rest += [designed] * bool(designed)
        return " ".join(own).strip(), evolve(turn, messages=rest)

    def _repeats(self, text: str) -> bool:
        return all(f" {words(answer.text)} " in f" {words(text)} " for answer in self.act.answers)

    def _not_as_hoped(self, turn: BotTurn) -> None:
        """Words that the design lacks may be the bot's way to cope, so they blame nobody."""
        own = [t for t in turn.messages if t.strip() and not self.matcher.recognise(t)]
        bad = any(is_refusal(text) or contradicts("", text) for text in own)
        if own and not bad and not self.judge.observation(turn).verbatim:
            self.judge.give_up("unrecognised_message", quote(own[0]))
        else:
            self._stumble(turn)

    def _stumble(self, turn: BotTurn, after: UserAct | None = None) -> None:
        """Note that the wish was let down, as the reply to `after` or to its own act shows."""
        later = after is not None and after is not self.act
        estimate = self.judge.context.traits.stand_in and not self.act.promised
        fault = Fault(
            cause=self.wish.cause,
            severity="warning",
            element=self.element,
            said=self.act.text,
            value=after.text if after and later else "",
            observed=" ".join(turn.messages),
            doubt="the design does not promise that" + _ESTIMATE * estimate,
            line=self.line,
            wish=self.wish,
        )
        self.judge.faults.append(fault)
        self.judge.lost, self.deaf = True, []


def _is_all_designed(match: Match) -> bool:
    """No part of the reply was put down to a call that may say anything."""
    return all(said.message is not None for said in match.path.said)
