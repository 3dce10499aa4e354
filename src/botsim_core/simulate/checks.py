"""Running plugins' checks on a finished conversation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from botsim_core.api.check import ConversationCheck, OpinionCheck
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Fault
from botsim_core.api.errors import PluginError, TransportError
from botsim_core.api.finding import Line
from botsim_core.api.suite import SuiteCheck
from botsim_core.simulate.cases import SuiteObserver
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Ending, Judgement, Observer, SubagentCheck, TurnCheck
from botsim_core.simulate.opinions import Readers
from botsim_core.simulate.outcome import faults_of
from botsim_core.simulate.tracking.interpretation import Interpretation
from botsim_core.simulate.transcript import storable_trace

_SURELY_HEARD = ("start", "intent", "inform")


async def faults_in(found: Any) -> list[Any]:
    """Return what `check_conversation` gave, whether it is a plain function or an async one."""
    # To ask `collections.abc` would take longer than most checks do.
    if hasattr(found, "__aiter__"):
        return [fault async for fault in found]
    return list((await found if hasattr(found, "__await__") else found) or ())


class ConversationObserver:
    """Waits for the end, runs each check, and fills in what that left out of its faults.

    One serves all the checks, so that a turn costs the same however many there are.
    """

    def __init__(self, checks: Mapping[str, Any], state: DialogState) -> None:
        self.checks = checks
        self.state = state
        # By the line at which each turn began.
        self._turns: dict[int, Interpretation] = {}

    def observe(self, heard: Interpretation) -> bool:
        self._turns[heard.line] = heard
        return False

    async def conclude(self, ending: Ending) -> Judgement:
        goal, lines = self.state.goal, self._lines(ending)
        judgements = []
        for name, check in self.checks.items() if lines else ():
            if faults := await faults_in(check.check_conversation(goal, lines)):
                judgements.append(Judgement(tuple(self._completed(f, name) for f in faults)))
        return Judgement(faults_of(judgements))

    def _lines(self, ending: Ending) -> tuple[Line, ...]:
        lines = tuple(self.state.transcript)
        # That its reply was lost says nothing about the bot.
        is_lost = isinstance(ending, TransportError) and lines and lines[-1].speaker == "user"
        return lines[:-1] if is_lost else lines

    def _completed(self, fault: Fault, check: str) -> Fault:
        """By default a fault lies at the designed message that its line is."""
        state, transcript = self.state, self.state.transcript
        if not isinstance(fault, Fault) or not 0 <= fault.line < len(transcript):
            name = type(self.checks[check]).__name__
            raise PluginError(f"The check {name} gave {fault!r:.200}, not a Fault at a line.")
        shown = transcript[fault.line]
        began = max((line for line in self._turns if line <= fault.line), default=0)
        known = state.context.tracking.matcher.recognise(shown.text)
        heard = self._turns.get(began)
        place = heard.place if heard else Kind.NODE.of(state.context.index.design.start)
        by_bot, opener = shown.speaker == "bot", transcript[began]
        return evolve(
            fault,
            element=fault.element or (known[0].owner if known and by_bot else place),
            said=fault.said or (opener.text if opener.speaker == "user" else ""),
            observed=fault.observed or (shown.text if by_bot else ""),
            line=began,
            check=check,
        )


class OpinionObserver(ConversationObserver):
    """Has the models read a conversation, unless one of them has failed in it already."""

    def __init__(self, readers: Readers, state: DialogState) -> None:
        super().__init__(readers.checks, state)
        self.readers = readers

    async def conclude(self, ending: Ending) -> Judgement:
        state, lines = self.state, self._lines(ending)
        if state.model_failure:
            return Judgement()
        masked = [evolve(ln, trace=ln.trace and storable_trace(ln.trace)) for ln in lines]
        found, cases, failure = await self.readers.read(state.goal, masked)
        if failure:
            state.lose_model(failure)
        faults = [self._doubted(self._completed(fault, fault.check)) for fault in found]
        cases |= {f.element: f.doubt for f in faults if f.doubt and f.element in cases}
        return Judgement(tuple(sorted(faults, key=lambda fault: fault.line)), cases=cases)

    def _doubted(self, fault: Fault) -> Fault:
        """A model cannot know which replies BotSIM's own stand-ins have brought about."""
        state, traits = self.state, self.state.context.traits
        heard = [turn for line, turn in self._turns.items() if line <= fault.line]
        if not heard:
            return fault
        act, is_rule = heard[-1].act, Element(fault.element).prefix == "rule"
        is_guess = traits.stand_in and (act.source != "design" or act.kind not in _SURELY_HEARD)
        if is_guess and not is_rule:
            doubt = "BotSIM's own intent model may have misread the user's words"
            return evolve(fault, severity="warning", doubt=doubt, analytics_only=True)
        traces = (turn.turn.trace for turn in heard if turn.turn.trace)
        calls = {call for trace in traces for call in trace.calls or ()}
        is_designed = state.context.tracking.matcher.verbatim(fault.observed)
        if fault.severity == "error" and not calls.isdisjoint(state.mocks) and not is_designed:
            doubt = "the made-up reply of a call may explain it"
            return evolve(fault, severity="warning", doubt=doubt)
        return fault


def observer_makers(
    checks: Mapping[str, object], codes: Sequence[str] = ()
) -> Iterator[Callable[[DialogState], Observer]]:
    """Yield what gives a conversation each of its observers. `codes` are those of its language."""
    yield from (check.observer for check in checks.values() if isinstance(check, TurnCheck))
    if suites := {name: c for name, c in checks.items() if isinstance(c, SuiteCheck)}:
        yield partial(SuiteObserver, suites)
    others = ((name, check) for name, check in checks.items() if name not in suites)
    if readers := {name: c for name, c in others if isinstance(c, ConversationCheck)}:
        yield partial(ConversationObserver, readers)
    if any(isinstance(check, OpinionCheck) for check in checks.values()):
        yield partial(OpinionObserver, Readers(checks, codes))


def subagent_observers(checks: Mapping[str, object]) -> list[Callable[[DialogState], Observer]]:
    """Return what holds a team's own conversations to the schemas and guards of subagents."""
    return [
        check.subagent_observer for check in checks.values() if isinstance(check, SubagentCheck)
    ]
