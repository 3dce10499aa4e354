"""Crashes and leaks, which are errors in any bot, whatever its design or its user did."""

from collections.abc import Sequence

from botsim_core.api.element import Kind
from botsim_core.api.episode import Fault
from botsim_core.api.errors import TransportError
from botsim_core.design.index import Index
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.matching.crash_detector import Crash
from botsim_core.simulate.observer import Ending, Judgement
from botsim_core.simulate.tracking.interpretation import Interpretation


class CrashOracle:
    """Observes one conversation."""

    def __init__(self, state: DialogState) -> None:
        self.state = state
        self.faults: list[Fault] = []

    def observe(self, heard: Interpretation) -> bool:
        for crash in heard.crashes:
            self.faults.append(self._fault(crash, heard, unseen=crash.cause == "webhook_failed"))
        return False

    async def conclude(self, ending: Ending) -> Judgement:
        if isinstance(ending, TransportError) and ending.crashed:
            state = self.state
            due = Interpretation(state.act, state.turn, state.line, state.tracker.hypotheses)
            self.faults.append(self._fault(Crash("crash", ending.detail), due, unseen=True))
        return Judgement(faults=tuple(self.faults))

    def _fault(self, crash: Crash, heard: Interpretation, *, unseen: bool) -> Fault:
        """One webhook is one root, wherever it is called."""
        context = self.state.context
        ways = self.state.tracker.ways(heard.act, heard.before)
        place = context.crashes.callers.get(crash.call, "")
        if not place and not unseen:
            # The words of a crash mostly stand in for the message that could not be made.
            place = self.state.tracker.lacking(heard.act, heard.turn, heard.before)
        place = place or first_route(context.index, ways)
        return Fault(
            cause=crash.cause,
            severity="error",
            element=place or heard.place,
            subject=crash.call,
            said=heard.act.text,
            observed=crash.observed,
            unseen=unseen,
            suspects=ways[0] if ways else (),
            line=heard.line,
        )


def first_route(index: Index, ways: Sequence[Sequence[str]]) -> str:
    """Return the first route that was due whichever way a turn went, if there is one."""
    routes = (
        Kind.TRANSITION.of(route.id) for route in index.own_transitions(ways[0] if ways else ())
    )
    return next((route for route in routes if all(route in way for way in ways)), "")
