"""Running a plugin's check on a finished conversation."""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator
from functools import partial

from attrs import evolve

from botsim_core.api.check import ConversationCheck
from botsim_core.api.element import Kind
from botsim_core.api.episode import Fault
from botsim_core.api.errors import PluginError, TransportError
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
        lines = self.state.transcript
        if isinstance(ending, TransportError) and lines and lines[-1].speaker == "user":
            # That its reply was lost says nothing about the bot.
            lines = lines[:-1]
        if not lines:
            return Judgement()
        found = self.check.check_conversation(self.state.goal, tuple(lines))
        if isinstance(found, AsyncIterable):
            found = [fault async for fault in found]
        faults = await found if isinstance(found, Awaitable) else found
        return Judgement(faults=tuple(map(self._completed, faults or ())))

    def _completed(self, fault: Fault) -> Fault:
        """By default a fault lies at the designed message that its line is."""
        state, transcript = self.state, self.state.transcript
        if not isinstance(fault, Fault) or not 0 <= fault.line < len(transcript):
            name = type(self.check).__name__
            raise PluginError(f"The check {name} gave {fault!r:.200}, not a Fault at a line.")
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
