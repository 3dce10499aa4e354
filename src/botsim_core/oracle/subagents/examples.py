"""Holding a conversation to the example whose words the user said."""

from collections.abc import Iterator, Sequence

from botsim_core.api.episode import Fault
from botsim_core.api.goal import EXAMPLE
from botsim_core.api.subagent import Example, ExampleTurn, ExpectedCall
from botsim_core.design.guards import holds
from botsim_core.oracle.subagents.arguments import Given, departure, given_by_user
from botsim_core.oracle.subagents.turns import SeenCall, SeenTurn, TurnReader, fault_in
from botsim_core.text.words import has_question_mark, has_words, listing, quote

_FIX = "Make the instructions say what the example shows. If the bot is right, correct the example."


class ExampleJudge:
    """What an example expects may come early or late, since a model orders its own questions.

    Only the first thing that never came is a fault: all later turns rest on it.
    """

    def __init__(self, reader: TurnReader, example: Example, turns: Sequence[SeenTurn]) -> None:
        self.state = reader.state
        self.subagents = reader.subagents
        self.example = example
        self.owner = self.subagents.owner[example.element]
        self.turns = turns
        self.calls = [(turn, call) for turn in turns for call in turn.calls]
        self.uses = self.subagents.by_id[self.owner].tools
        # What the trace does not show of it, and whether the bot ended with something still due.
        self.unproved = ""
        self.cut_short = False
        # Why the bot may rightly have gone another way from here on.
        self._doubt = ""
        if example.context or example.slots.keys() - self.state.slots.keys():
            self._doubt = "the example takes for granted what the user could only tell in words"

    def faults(self) -> Iterator[Fault]:
        said = [number for number, turn in enumerate(self.turns) if turn.act.kind == EXAMPLE]
        begins = [0] * (not self.example.turns[0].text) + said if self.example.turns else []
        for number, due in enumerate(self.example.turns):
            if number >= len(begins) or due.text not in ("", self.turns[begins[number]].act.text):
                self.cut_short = self._is_due(self.example.turns[number:])
                return
            end = begins[number + 1] if number + 1 < len(begins) else len(self.turns)
            own = self.turns[begins[number] : max(end, begins[number] + 1)]
            if not due.text and (due.calls or due.target):
                self._doubt = self._doubt or "the example begins before the user has spoken"
            if found := list(self._turn(due, own)):
                yield from found
            if found or self.unproved:
                return

    def _is_due(self, turns: Sequence[ExampleTurn]) -> bool:
        """A bot may end the conversation before a last "Thank you"."""
        called = {call.tool for _, call in self.calls}
        return any(t.target or any(c.tool not in called for c in t.calls) for t in turns)

    def _turn(self, due: ExampleTurn, turns: Sequence[SeenTurn]) -> Iterator[Fault]:
        for call in due.calls:
            made = [each for each in self.calls if each[1].tool == call.tool]
            if all(use.tool != call.tool for use in self.uses):
                # Lint reports this.
                self._doubt = (
                    f"the example also calls {quote(call.tool)}, which {quote(self.owner)} lacks"
                )
            elif len(made) >= self._times(call, due):
                yield from self._arguments(call, made)
                self._note_result(call, [each for _, each in made])
            elif not all(turn.all_calls for turn in self.turns):
                self.unproved = f"the platform does not show whether {quote(call.tool)} was called"
                return
            else:
                yield self._missing(call, turns, again=bool(made))
                return
        if due.target is not None and due.target in self.state.context.index.nodes:
            yield from self._handover(due.target, turns)

    def _times(self, call: ExpectedCall, due: ExampleTurn) -> int:
        """Count the turns so far that ask something new of a tool. One call may serve a turn."""
        asked: list[object] = []
        for turn in self.example.turns:
            own = [each.arguments for each in turn.calls if each.tool == call.tool]
            asked += own[:1] if own and own[0] not in asked else ()
            if turn is due:
                break
        return len(asked)

    def _note_result(self, due: ExpectedCall, made: Sequence[SeenCall]) -> None:
        traits = self.state.context.traits
        is_mocked = traits.takes_mocks and due.tool not in traits.live_calls
        is_same = any(call.details and call.details.result == due.result for call in made)
        if due.result is None and (is_mocked or any(c.details and c.details.result for c in made)):
            self._doubt = (
                self._doubt or f"the example shows no result of {quote(due.tool)}, or an error"
            )
        elif not is_mocked and not is_same:
            self._doubt = (
                self._doubt or f"the real {quote(due.tool)} need not answer as in the example"
            )

    def _missing(self, due: ExpectedCall, turns: Sequence[SeenTurn], *, again: bool) -> Fault:
        expected = {call.tool for turn in self.example.turns for call in turn.calls}
        expected.update(
            use.tool for s in self.subagents.by_id.values() for use in s.tools if use.scripted
        )
        others = [c.tool for turn in turns for c in turn.calls if c.tool not in expected]
        doubt = self._doubt or self._elsewhere(turns[0])
        uses = (use for use in self.uses if use.tool == due.tool)
        if not any(holds(use.guard, turns[0].before) for use in uses):
            doubt = doubt or f"the condition of {quote(due.tool)} may not have held"
        if again and not any(given.is_code for given in self._given(due)):
            doubt = doubt or f"an earlier result of {quote(due.tool)} may have held the answer"
        doubt = doubt or _still_asking(turns[-1])
        if others:
            told = f"the bot called {listing(others)}, where the example calls {quote(due.tool)}"
            return fault_in(
                turns[0], "wrong_tool", self.example.element, due.tool, told, _FIX, doubt
            )
        how = " again, and the bot did not" if again else ", and the bot never did"
        told = f"the example calls {quote(due.tool)}{how}"
        return fault_in(turns[0], "missing_call", self.example.element, due.tool, told, _FIX, doubt)

    def _elsewhere(self, turn: SeenTurn) -> str:
        """Another subagent is not bound by this one's example."""
        seen = {name for each in self.turns if each.model.told for name in each.model.course}
        is_away = turn.model.told and self.owner not in seen
        return f"the conversation never came to {quote(self.owner)}" if is_away else ""

    def _handover(self, target: str, turns: Sequence[SeenTurn]) -> Iterator[Fault]:
        passed = (name for turn in self.turns for name in turn.model.course)
        if all(way.target != target for way in self.subagents.by_id[self.owner].handovers):
            # Lint reports this.
            self._doubt = (
                f"the example also goes to {quote(target)}, to which {quote(self.owner)} has no "
                "hand-over"
            )
        elif any(self.subagents.is_at(target, name) for name in passed):
            self._doubt = self._doubt or f"the example leaves out what was said in {quote(target)}"
        elif not all(turn.model.whole for turn in self.turns):
            self.unproved = f"the platform does not show whether the bot came to {quote(target)}"
        else:
            own = (name for turn in turns for name in turn.model.course)
            others = [name for name in own if name not in (self.owner, *self.subagents.routers)]
            went = f"went to {listing(others)}" if others else f"stayed at {quote(self.owner)}"
            doubt = self._doubt or ("" if others else _still_asking(turns[-1]))
            told = f"the bot {went}, where the example hands over to {quote(target)}"
            yield fault_in(turns[0], "wrong_route", self.example.element, target, told, _FIX, doubt)

    def _given(self, due: ExpectedCall) -> list[Given]:
        tool = self.subagents.tools.get(due.tool)
        said = "\n".join(turn.text for turn in self.example.turns)
        return list(given_by_user(due, tool.inputs if tool else None, said))

    def _arguments(
        self, due: ExpectedCall, made: Sequence[tuple[SeenTurn, SeenCall]]
    ) -> Iterator[Fault]:
        shown = [call.details.arguments for _, call in made if call.details]
        for given in self._given(due):
            if self._was_said(given.text, made[-1][0]) and (found := departure(given, shown)):
                name, element = ".".join(given.path), self.example.element
                told = f"the bot called {quote(due.tool)} {found[0]}"
                yield fault_in(made[-1][0], "bad_arguments", element, name, told, _FIX, found[1])

    def _was_said(self, text: str, by: SeenTurn) -> bool:
        return any(has_words(turn.act.text, text) for turn in self.turns if turn.line <= by.line)


def _still_asking(turn: SeenTurn) -> str:
    asks = any(map(has_question_mark, turn.messages[-1:])) or turn.trace.proposed
    return "the bot was still asking something, which the user had no words for" if asks else ""
