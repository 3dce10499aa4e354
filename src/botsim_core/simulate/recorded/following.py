"""Taking a real conversation through the design, turn by turn."""

from collections.abc import Sequence

from attrs import define, evolve, field

from botsim_core.api.client import BotTurn
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Fault
from botsim_core.api.goal import Goal
from botsim_core.api.recording import RecordedTurn, Recording
from botsim_core.api.suite import PlayedTurn
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.matching.gaps import raw_placeholders
from botsim_core.simulate.observer import TurnCheck
from botsim_core.simulate.played_turns import TurnRecorder
from botsim_core.simulate.recorded.acts import ActReader
from botsim_core.simulate.tracking.hypotheses import place_of
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.text.words import quote

_NOBODY = Goal(id="", kind="log", agenda=())
_UNTRACED = "the log has only the words, and may lack earlier turns or values that the channel set"


@define
class Followed:
    """What the design makes of a conversation.

    Attributes:
        places: By turn, the part of the design at which the bot then waited, or "".
        intents: By turn, the intent that the bot took, or "".
        misses: The turns whose reply the design has for a message that was not understood.
        faults: Each with the number of its turn.
        played: By turn, what the design adds for the team's rules, if it has any.
        exact: Every message was a training phrase or a bare value.
    """

    places: list[str]
    intents: list[str]
    misses: set[int] = field(factory=set)
    faults: list[tuple[int, Fault]] = field(factory=list)
    covered: set[str] = field(factory=set)
    unproved: Unproved | None = None
    played: dict[int, PlayedTurn] = field(factory=dict)
    exact: bool = True


def has_reply(reply: BotTurn) -> bool:
    return bool(reply.messages or reply.buttons or reply.cards or reply.trace or reply.halt)


class Follower:
    """Real users say what no design foresees, so the bot is blamed only while all is understood.

    With no `conformance`, it only tells the places. `live` conversations were seen whole.
    """

    def __init__(
        self, context: RunContext, conformance: TurnCheck | None, *, live: bool, rules: bool
    ) -> None:
        self.context = context
        self.index = context.index
        self.conformance = None if self.index.design.loose else conformance
        self.live = live
        self.rules = rules
        self._acts = ActReader(self.index)

    async def follow(self, recording: Recording) -> Followed:
        turns = recording.turns
        traces = (turn.reply.trace for turn in turns)
        found = Followed([""] * len(turns), [t.intent or "" if t else "" for t in traces])
        at = 0
        while self.conformance and at < len(turns):
            at = await self._session(turns, at, found, sure=not (at or recording.gap))
        if self.index.messages:
            for number, turn in enumerate(turns):
                found.places[number] = found.places[number] or self._shown_place(turn.reply)
                if any(map(self.context.tracking.matcher.follows_miss, turn.reply.messages)):
                    found.misses.add(number)
        return found

    async def _session(
        self, turns: Sequence[RecordedTurn], start: int, found: Followed, *, sure: bool
    ) -> int:
        """Follow the bot until it ends. Return the turn at which the user starts it anew."""
        assert self.conformance is not None
        state = DialogState(self.context, _NOBODY, 0, {})
        oracle, recorder = self.conformance.observer(state), TurnRecorder(state)
        # By the line at which it begins, each turn's number and whether it was understood.
        begun: dict[int, tuple[int, bool]] = {}
        if turns[start].text is not None:
            await state.hear(BotTurn(), 0.0)
        over = lost = False
        for number in range(start, len(turns)):
            turn = turns[number]
            if turn.text is None and number > start:
                lost = True
                break
            if not has_reply(turn.reply) and not self.live:
                # The user wrote twice in a row, or the log ends here.
                sure = False
                continue
            sure &= not (turn.steered or turn.stand_in)
            understood = sure
            if turn.text is not None:
                act, is_sure = self._acts.read(turn.text, turn.reply.trace, state.states)
                understood &= is_sure
                # A message that the bot missed has filled nothing.
                sure &= is_sure or act.kind == "invalid"
                found.exact &= is_sure and act.source == "design"
                state.say(act)
            begun[state.line] = number, understood
            heard = await state.hear(turn.reply, turn.seconds)
            sure &= not heard.waiting
            if self.rules:
                recorder.add(heard)
                found.played[number] = recorder.turns[-1]
            # A log does not name subagents and their tools as the design does.
            if lost := heard.model is not None or oracle.observe(heard) or state.tracker.lost:
                break
            if (last := state.tracker.last) and not found.intents[number]:
                intent = last.path.intent or ""
                is_known = Kind.INTENT.of(intent) in state.tracker.covered
                found.intents[number] = intent if is_known else ""
            if (best := heard.comparison and heard.comparison.best) and all(
                m.path.missed for m in best
            ):
                found.misses.add(number)
            if over := state.is_over:
                break
            found.places[number] = place_of(state.states[0])
        judgement = await oracle.conclude("stopped" if lost else "completed")
        found.covered |= judgement.covered
        kept = list(self._kept(judgement.faults, begun, turns))
        found.faults += kept
        if not (kept or found.unproved) and (lost or judgement.unproved):
            found.unproved = self._unfollowed(turns[number].reply)
        if lost:
            ends = (n for n in range(number, len(turns)) if turns[n].reply.ended)
            return next(ends, len(turns)) + 1
        return number + 1 if over else len(turns)

    def _kept(
        self,
        faults: Sequence[Fault],
        begun: dict[int, tuple[int, bool]],
        turns: Sequence[RecordedTurn],
    ) -> list[tuple[int, Fault]]:
        kept = []
        for fault in faults:
            number, understood = begun.get(fault.line, (0, False))
            trace = turns[number].reply.trace
            located = self.live or bool(trace and (trace.node or turns[number].reply.ended))
            is_seen = fault.cause == "unfilled_placeholder" and raw_placeholders(fault.observed)
            if is_seen or (located and (understood or fault.designed)):
                kept.append((number, fault))
            elif understood:
                kept.append(
                    (number, evolve(fault, severity="warning", doubt=fault.doubt or _UNTRACED))
                )
        return kept

    def _unfollowed(self, reply: BotTurn) -> Unproved:
        text = quote(reply.messages[0]) if reply.messages else "the reply"
        return Unproved("unrecognised_message", f"the design does not explain {text}")

    def _shown_place(self, reply: BotTurn) -> str:
        """Return where a reply by itself shows the bot to be."""
        known = (
            self.context.tracking.matcher.recognise(reply.messages[-1]) if reply.messages else []
        )
        owners = {self.index.source_of(message) for message in known}
        owner = owners.pop() if len(owners) == 1 else ""
        traced = reply.trace.node if reply.trace else None
        nodes = self.index.traced_nodes.get(traced or "", ())
        if len(nodes) == 1 and Element(owner).kind is not Kind.QUESTION:
            return nodes[0].element
        return owner
