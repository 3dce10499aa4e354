"""Running a plugin's check on a finished conversation."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial

from attrs import evolve

from botsim_core.api.check import ConversationCheck
from botsim_core.api.element import Kind
from botsim_core.api.episode import Fault
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Ending, Judgement, Observer, TurnCheck
from botsim_core.simulate.tracking.interpretation import Interpretation


class ConversationObserver:
    """Waits for the end, and fills in what the check left out of its faults."""

    def __init__(self, check: ConversationCheck, state: DialogState) -> None:
        self.check = check
        self.state = state
        # By the line at which each turn began, where the bot was waiting.
        self._places: dict[int, str] = {}

    def observe(self, heard: Interpretation) -> bool:
        self._places[heard.line] = heard.place
        return False

    async def conclude(self, ending: Ending) -> Judgement:
        state = self.state
        if not state.transcript:
            return Judgement()
        lines = enumerate(state.transcript)
        timed = tuple(evolve(line, seconds=state.times.get(n, 0.0)) for n, line in lines)
        found = self.check.check_conversation(state.goal, timed)
        faults = await found if isinstance(found, Awaitable) else found
        return Judgement(faults=tuple(map(self._completed, faults)))

    def _completed(self, fault: Fault) -> Fault:
        """By default a fault lies at the designed message that its line is."""
        state, transcript = self.state, self.state.transcript
        if not isinstance(fault, Fault) or not 0 <= fault.line < len(transcript):
            raise TypeError(f"a Fault at a line of the transcript was due, not {fault!r:.200}")
        shown = transcript[fault.line]
        began = max((line for line in self._places if line <= fault.line), default=0)
        known = state.context.tracking.matcher.recognise(shown.text)
        place = self._places.get(began, Kind.NODE.of(state.context.index.design.start))
        by_bot, opener = shown.speaker == "bot", transcript[began]
        return evolve(
            fault,
            element=fault.element or (known[0].owner if known and by_bot else place),
            said=fault.said or (opener.text if opener.speaker == "user" else ""),
            observed=fault.observed or (shown.text if by_bot else ""),
            line=began,
        )


def observer_makers(checks: Iterable[object]) -> Iterator[Callable[[DialogState], Observer]]:
    """Yield, for each check that reads conversations, what gives a conversation its observer."""
    for check in checks:
        if isinstance(check, TurnCheck):
            yield check.observer
        if isinstance(check, ConversationCheck):
            yield partial(ConversationObserver, check)
