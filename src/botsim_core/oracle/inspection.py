"""What is wrong in any bot's reply, even one that its design explains."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from botsim_core.api.client import BotTurn
from botsim_core.api.episode import Fault
from botsim_core.api.finding import Line
from botsim_core.api.goal import UserAct
from botsim_core.oracle.conformance import Judge
from botsim_core.oracle.crashes import Crash
from botsim_core.oracle.severity import MOCKED_ROUTE, MOCKED_VALUE
from botsim_core.simulate.matching.crashes import tells_of_crash
from botsim_core.simulate.matching.gaps import has_gap, is_cut_off, raw_placeholders
from botsim_core.text.words import show

_AS_WRITTEN = "these may be the words that were meant"
_GONE = "the user may have left by then"
_UNSEEN = "BotSIM cannot see whether the call broke down, or only refused a made-up value"


class Inspection:
    """Looks at each reply `before` the judge holds it to the design, and `after`."""

    def __init__(self, judge: Judge, transcript: Sequence[Line]) -> None:
        self.judge = judge
        self.index = judge.index
        self.crashes = judge.context.crashes
        self.transcript = transcript

    @property
    def _said(self) -> str:
        return "\n".join(line.text for line in self.transcript if line.speaker == "user")

    def crashed(self, act: UserAct, detail: str, line: int) -> None:
        """The bot broke down before it could reply."""
        self._note(Crash("crash", detail), act, line, spoken=False)
        self.judge.lost = True

    def before(self, act: UserAct, turn: BotTurn, line: int) -> BotTurn:
        """Note crashes and leaks, and return the rest of the turn, with no secret in it.

        The conversation goes on only if that rest is what was due, since any other fault in the
        turn would be the breakdown's doing.
        """
        if not turn.live_calls and not any(map(self.crashes.signs, turn.messages)):
            return turn
        found, turn = list(self.crashes.of(turn, self._said)), self.crashes.masked(turn)
        if turn.halt and turn.halt.cause == "webhook_failed":
            # The judge names the place that lacks a handler.
            found = [each for each in found if each.cause != "webhook_failed"]
        if not found:
            return turn
        for each in found:
            self._note(each, act, line, spoken=each.cause != "webhook_failed")
        broken = {each.observed for each in found}
        turn = evolve(turn, messages=[text for text in turn.messages if text not in broken])
        if any(each.call for each in found) or not self.judge.explains(act, turn):
            self.judge.lost = True
        return turn

    def _note(self, found: Crash, act: UserAct, line: int, *, spoken: bool) -> None:
        """One webhook is one root, wherever it is called."""
        ways = self.judge.ways(act)
        place = self.crashes.callers.get(found.call) or self._place(ways)
        fault = Fault(
            cause=found.cause,
            severity="error",
            element=place,
            subject=found.call,
            said=act.text,
            observed=found.observed,
            unseen=not spoken,
            suspects=ways[0] if ways else (),
            line=line,
        )
        self.judge.faults.append(fault)

    def _place(self, ways: Sequence[Sequence[str]]) -> str:
        """Return the first route that was due whichever way the turn went, or where it began."""
        for route in self.index.own_transitions(ways[0] if ways else ()):
            if all(f"transition:{route.id}" in way for way in ways):
                return f"transition:{route.id}"
        state = self.judge.hypotheses[0].state
        return f"question:{state.question.id}" if state.question else f"node:{state.node}"

    def after(self, act: UserAct, turn: BotTurn) -> None:
        """Note what is amiss in a turn in which the judge found no fault."""
        judge = self.judge
        if not judge.history or judge.history[-1].act is not act:
            return
        for fault in (*self._hidden_failures(turn), *self._silent_end(act, turn)):
            judge.note(fault, judge.history[-1])
        for text in filter(has_gap, turn.messages):
            for fault in self._gaps(text, turn):
                judge.note(fault, judge.history[-1])
                return

    def _silent_end(self, act: UserAct, turn: BotTurn) -> Iterator[Fault]:
        if turn.buttons or turn.cards or turn.omitted or any(map(str.strip, turn.messages)):
            return
        last = self.judge.last
        if last is None or last.stimulus.text != act.text or last.path.cards or self.judge.lost:
            return
        if turn.ended or last.path.state.ended:
            own = self.index.own_transitions(last.path.trail)
            place = f"transition:{own[-1].id}" if own else f"node:{last.path.state.node}"
            mocked = last.path.called and self.judge.history[-1].observation.is_mocked(last.path)
            yield Fault(
                cause="silent",
                severity="error",
                element=place,
                expected="end",
                doubt=MOCKED_ROUTE if mocked else _GONE if act.kind == "silence" else "",
                designed=True,
                suspects=tuple(last.path.trail),
            )

    def _hidden_failures(self, turn: BotTurn) -> Iterator[Fault]:
        """Where the client cannot see a real call, only the handler that was taken tells of it."""
        judge, last = self.judge, self.judge.last
        if last is None or not last.path.called or judge.lost:
            return
        observation, seen = judge.history[-1].observation, {call.call for call in turn.live_calls}
        for name in dict.fromkeys(call.name for call in last.path.called):
            failed = all(
                hypothesis.state.calls.get(name, (None,))[-1] for hypothesis in judge.hypotheses
            )
            if failed and name not in seen and observation.is_real(name):
                told = next(filter(tells_of_crash, observation.texts), "")
                yield Fault(
                    cause="webhook_failed",
                    severity="error",
                    element=self.crashes.callers[name],
                    subject=name,
                    observed="failed, and the bot went on with its handler for that",
                    doubt="" if told else _UNSEEN,
                    unseen=True,
                    designed=True,
                )

    def _gaps(self, text: str, turn: BotTurn) -> Iterator[Fault]:
        """The judge checks the design's placeholders. These are in fixed or unknown words."""
        judge, path = self.judge, self.judge.last.path if self.judge.last else None
        # A value may follow a currency's sign, as in "$ten".
        held = (
            show(h.value)
            for hypothesis in judge.hypotheses
            for h in hypothesis.state.slots.values()
        )
        values = "\n".join((self._said, *held))
        raws = [r for r in raw_placeholders(text).items() if f"\n{r[0][1:]}" not in f"\n{values}"]
        raws = [(raw, slot) for raw, slot in raws if raw not in values]
        followed = text != turn.messages[-1] or turn.buttons or turn.cards or (path and path.cards)
        if not raws and not is_cut_off(text, last=not followed):
            return
        raw, slot = raws[0] if raws else ("", "")
        known = judge.context.matcher.recognise(text)
        fixed = raw and any(raw in part for m in known for t in m.templates for part in t.parts)
        filled = not fixed and any(message.values for message in known)
        if filled and path and judge.history[-1].observation.is_mocked(path):
            doubt = MOCKED_VALUE
        elif raw:
            sure = slot in judge.context.slots or "." in raw or ("{" in raw and not fixed)
            doubt = "" if sure else _AS_WRITTEN
        else:
            doubt = _AS_WRITTEN if known and not filled else ""
        yield Fault(
            cause="unfilled_placeholder",
            severity="error",
            element=known[0].owner if known else self._place([path.trail] if path else []),
            subject=slot,
            value=raw,
            observed=text,
            doubt=doubt,
            designed=True,
        )
