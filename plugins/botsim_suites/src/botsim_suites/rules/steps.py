"""A conversation as rules read it: turn by turn, whether it was played or recorded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from attrs import frozen

from botsim_core import BotTurn, Line, PlayedTurn, Trace, TracedCall
from botsim_suites.data import decoded


@frozen(kw_only=True, eq=False)
class Step:
    """One turn. Within it the user speaks, the calls are made, and then the bot speaks.

    Attributes:
        calls: None where nothing tells of them.
        detailed: Their arguments and results are known.
        during: The slots, with those that the turn itself has cleared again.
        knows_slots: A slot that is not listed is empty, and not merely unknown.
    """

    turn: PlayedTurn
    calls: Sequence[TracedCall] | None
    detailed: bool
    during: Mapping[str, Any]
    knows_slots: bool


class Moment(NamedTuple):
    """A place in a conversation: a step, by its number, and maybe one of its calls."""

    steps: Sequence[Step]
    number: int
    call: int | None = None
    # The slots whose values are made up by mocks.
    made_up: Collection[str] = ()
    tells_buttons: bool = False
    # The steps whose message a stand-in model may have misheard.
    guessed: Collection[int] = ()
    # Where no design tells when a task ends: the last step whose "Anything else?" got a no, and
    # whether the conversation stops with no question of a task open.
    farewell: int = -1
    stops: bool = False

    @property
    def step(self) -> Step:
        return self.steps[self.number]

    @property
    def turn_number(self) -> int:
        """How many messages the user has sent by then."""
        return sum(step.turn.said is not None for step in self.steps[: self.number + 1])

    @property
    def made(self) -> TracedCall | None:
        return None if self.call is None else (self.step.calls or ())[self.call]

    def each_call(self) -> Iterator["Moment"]:
        return (self._replace(call=n) for n in range(len(self.step.calls or ())))


def steps_of(turns: Sequence[PlayedTurn]) -> list[Step]:
    told = any(t.trace.calls is not None or _calls(t) for t in turns)
    steps: list[Step] = []
    before: Mapping[str, Any] = {}
    for turn in turns:
        slots = turn.trace.slots or {}
        own = turn.reply.trace
        steps.append(
            Step(
                turn=turn,
                calls=_calls(turn) if told else None,
                detailed=bool(turn.trace.call_details),
                during={**before, **turn.given, **slots},
                knows_slots=own is not None and own.slots is not None,
            )
        )
        before = slots
    return steps


def _calls(turn: PlayedTurn) -> list[TracedCall]:
    if details := turn.trace.call_details:
        return [
            TracedCall(call=c.call, arguments=c.arguments, result=decoded(c.result))
            for c in details
        ]
    names = turn.trace.calls or [live.call for live in turn.reply.live_calls]
    return [TracedCall(call=name) for name in names]


def recorded_turns(transcript: Sequence[Line]) -> list[PlayedTurn]:
    """Cut a transcript into turns. What a user says in several messages in a row is one."""
    starts = [
        number
        for number, line in enumerate(transcript)
        if not number or (line.speaker == "user" and _is_answered(transcript[number - 1]))
    ]
    ends = [*starts[1:], len(transcript)]
    return [_turn(a, transcript[a:b]) for a, b in zip(starts, ends, strict=False)]


def _is_answered(line: Line) -> bool:
    return line.speaker == "bot" or line.trace is not None


def _turn(start: int, lines: Sequence[Line]) -> PlayedTurn:
    said = [line.text for line in lines if line.speaker == "user"]
    traces = [line.trace for line in lines if line.trace]
    trace = traces[-1] if traces else None
    if trace and len(traces) > 1:
        told = any(each.calls is not None for each in traces)
        trace = Trace(
            intent=next((each.intent for each in traces if each.intent), None),
            missed=trace.missed,
            node=trace.node,
            passed=trace.passed,
            slots=trace.slots,
            calls=[name for each in traces for name in each.calls or ()] if told else None,
            call_details=[call for each in traces for call in each.call_details],
        )
    return PlayedTurn(
        line=start,
        said="\n".join(said) if said else None,
        reply=BotTurn(
            messages=[line.text for line in lines if line.speaker == "bot" and line.text],
            buttons=[button for line in lines for button in line.buttons],
            trace=trace,
        ),
        seconds=sum(line.seconds for line in lines),
        trace=trace or Trace(),
    )
