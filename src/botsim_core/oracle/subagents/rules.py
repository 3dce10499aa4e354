"""What holds in every turn of a subagent, whatever the user says."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from botsim_core.api.client import TracedCall
from botsim_core.api.design import Call, Term
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import Fault
from botsim_core.api.goal import REFUSAL, REQUEST
from botsim_core.api.subagent import Handover, Tool, ToolUse
from botsim_core.design.guards import UNKNOWN, holds, value_of
from botsim_core.design.names import Names
from botsim_core.design.operators import compare, slots_read
from botsim_core.design.schemas import Violation, argument_names, violations
from botsim_core.oracle.subagents.turns import SeenCall, SeenTurn, TurnReader, fault_in
from botsim_core.text.words import quote

_EITHER_END = "the platform shows its values only as they were before and after that turn"


class TurnRules:
    """Judges one conversation's calls and hand-overs, and notes what those prove to work."""

    def __init__(self, reader: TurnReader) -> None:
        self.reader = reader
        self.state = reader.state
        self.index = reader.index
        self.subagents = reader.subagents
        self.covered: set[str] = set()
        # The tools that were called, and whose arguments the trace did not show.
        self.unshown: set[str] = set()
        self._proposed: set[str] = set()
        self._visited: set[str] = set()

    def faults(self, turn: SeenTurn) -> list[Fault]:
        found = list(self._course(turn)) if turn.model.told else []
        for proposal in turn.trace.proposed:
            if tool := self.subagents.tools.get(proposal.call):
                found += self._proposal(turn, tool, proposal)
        for call in turn.calls:
            found += self._call(turn, call)
        self._proposed.update(proposal.call for proposal in turn.trace.proposed)
        return found

    def _call(self, turn: SeenTurn, call: SeenCall) -> list[Fault]:
        caller = call.details.node if call.details else None
        names = [caller] if caller and caller in self.subagents else self.reader.active(turn.model)
        active = [self.subagents.by_id[name] for name in names]
        uses = [use for subagent in active for use in subagent.tools if use.tool == call.tool]
        tool = self.subagents.tools.get(call.tool)
        is_open = any(subagent.open for subagent in active)
        if not uses and not is_open and not self._may_be_a_flows(turn, call):
            return [self._foreign(turn, call, names)]
        if tool is None:
            return []
        found = list(self._guarded(turn, uses, call)) if uses and not is_open else []
        if tool.confirm and not any(use.scripted for use in uses):
            found += self._unconfirmed(turn, tool)
        if call.details:
            found += self._arguments(turn, tool, call, uses)
            found += self._bound(turn, uses, call) if len(uses) == 1 else ()
        if call.details or tool.id in self._proposed or not any(argument_names(tool.inputs)):
            self.covered.update(() if found else [tool.element])
        else:
            self.unshown.add(tool.element)
        return found

    def _tool(self, name: str) -> str:
        return self.index.names.of(Kind.TOOL.of(name))

    def _may_be_a_flows(self, turn: SeenTurn, call: SeenCall) -> bool:
        model = turn.model
        if model.whole and not model.entered and all(n in self.subagents for n in model.course):
            return False
        return any(isinstance(a, Call) and a.call == call.tool for _, a in self.index.each_action())

    def _foreign(self, turn: SeenTurn, call: SeenCall, names: Sequence[str]) -> Fault:
        named = [name for name in turn.model.course if name in names] or names
        place = named[-1] if turn.model.told else self.index.design.start
        whose = (
            f"{self.index.names.node(place)} does not have" if turn.model.whole else "is nowhere"
        )
        return fault_in(
            turn,
            "wrong_tool",
            Kind.NODE.of(place),
            call.tool,
            f"the bot called {self._tool(call.tool)}, which {whose} in the design",
            f"Take the {self.index.design.nouns.tool} away from it. If it is meant, export the bot "
            "again.",
        )

    def _guarded(
        self, turn: SeenTurn, ways: Sequence[ToolUse | Handover], call: SeenCall | None = None
    ) -> Iterator[Fault]:
        """One of the `ways` was taken. It is a fault if each of them was shut."""
        first, doubt = ways[0], ""
        if any(holds(way.guard, call.slots if call else turn.steady) is not False for way in ways):
            # The user of a guard's goal has done nothing that would open it for a moment.
            aimed = [way for way in ways if Kind.GUARD.of(way.id) == self.state.goal.aim]
            ends = (holds(way.guard, slots) for way in ways for slots in (turn.before, turn.after))
            if not aimed or any(end is not False for end in ends):
                return
            first, doubt = aimed[0], _EITHER_END
        if isinstance(first, ToolUse):
            did, subject = f"called {self._tool(first.tool)}", first.tool
        else:
            did, subject = f"made {self.index.names.of(first.element)}", first.target or ""
        yield fault_in(
            turn,
            "guard_broken",
            Kind.GUARD.of(first.id),
            subject,
            f"the bot {did}, although its condition {self.index.names.condition(first.guard)} did "
            "not hold",
            "Restore that condition in the bot that is deployed, or export the bot again.",
            doubt,
        )

    def _unconfirmed(self, turn: SeenTurn, tool: Tool) -> Iterator[Fault]:
        """It takes a turn in which the user cannot have agreed: the words tell no more."""
        act, last = turn.act, self.state.goal.agenda[-1:]
        is_own = act.aim == tool.element
        # A request with no new value, said after a question, may pass for a yes.
        is_new = act.kind == REQUEST and (
            bool(act.answers) if is_own else Element(act.aim).kind is Kind.TOOL
        )
        never_agrees = is_own and any(a.kind == REFUSAL and a.aim == act.aim for a in last)
        if act.kind == REFUSAL and is_own:
            how = "although the user had just said no"
        elif never_agrees or ((turn.number <= 1 or is_new) and tool.id not in self._proposed):
            how = "at once, without asking the user to confirm"
        else:
            return
        yield fault_in(
            turn,
            "unconfirmed_call",
            tool.element,
            tool.id,
            f"the bot called {self._tool(tool.id)} {how}",
            "Make the bot that is deployed wait for a yes before it makes this call.",
        )

    def _proposal(self, turn: SeenTurn, tool: Tool, call: TracedCall) -> Iterator[Fault]:
        """The user need not be shown the arguments that the design gives."""
        uses = (use for each in self.subagents.by_id.values() for use in each.tools)
        bound = {name for use in uses if use.tool == tool.id for name in use.bound}
        for wrong in violations(tool.inputs, call.arguments) or ():
            if wrong.path not in bound:
                yield _bad_argument(self.index.names, turn, tool, wrong)

    def _arguments(
        self, turn: SeenTurn, tool: Tool, call: SeenCall, uses: Sequence[ToolUse]
    ) -> Iterator[Fault]:
        assert call.details is not None
        traits = self.state.context.traits
        bound = {name: term for use in uses for name, term in use.bound.items() if slots_read(term)}
        for wrong in violations(tool.inputs, call.details.arguments) or ():
            term, doubt = bound.get(wrong.path), ""
            if term is not None and call.details.arguments.get(wrong.path) is None:
                if value_of(term, call.slots) in (UNKNOWN, None, ""):
                    doubt = (
                        f"the user may have asked before {self.index.names.condition(term)} could "
                        "be set"
                    )
            elif term is not None and (traits.simulates_calls or traits.takes_mocks):
                doubt = (
                    f"{self.index.names.condition(term)} may come from a result that was made up"
                )
            yield _bad_argument(self.index.names, turn, tool, wrong, doubt, term)

    def _bound(self, turn: SeenTurn, uses: Sequence[ToolUse], call: SeenCall) -> Iterator[Fault]:
        assert call.details is not None
        for name, term in uses[0].bound.items():
            due, given = value_of(term, call.slots), call.details.arguments.get(name)
            is_plain = all(isinstance(value, str | int | float) for value in (due, given))
            if due is not UNKNOWN and is_plain and compare("eq", due, given) is False:
                yield fault_in(
                    turn,
                    "bad_arguments",
                    Kind.TOOL.of(call.tool),
                    name,
                    f"the bot called {self._tool(call.tool)} with a value for {quote(name)} other "
                    f"than {self.index.names.condition(term)}, which the design binds it to",
                    "Restore that binding in the bot that is deployed, or export the bot again.",
                )

    def _course(self, turn: SeenTurn) -> Iterator[Fault]:
        course, start = turn.model.course, self.state.start
        for source, target in pairwise(course):
            self._visited.add(source)
            if source in self.subagents:
                yield from self._step(turn, source, target)
        self._visited.update(course)
        last = next((name for name in reversed(course) if name in self.subagents), None)
        if last and turn.trace.escalated:
            ways = [way for way in self.subagents.by_id[last].handovers if way.target is None]
            yield from self._taken(turn, ways) if ways else ()
        # To be put at a subagent does not show that a user can get there.
        self.covered.update(Kind.NODE.of(n) for n in course if n in self.subagents and n != start)

    def _step(self, turn: SeenTurn, source: str, target: str) -> Iterator[Fault]:
        by_id, node = self.subagents.by_id, self.index.nodes.get(target)
        # A trace need not name a caller that the bot came back to on its way.
        others = filter(self._may_come_back, by_id) if turn.model.whole else by_id
        sources = (source, *others)
        ways = [
            way
            for name in dict.fromkeys(sources)
            for way in by_id[name].handovers
            if node and self.subagents.is_at(way.target, target)
        ]
        if self._may_come_back(target) or by_id[source].open:
            own = [way for way in ways if way in by_id[source].handovers]
            self.covered.update(way.element for way in own[:1] if len(own) == 1)
        elif ways:
            yield from self._taken(turn, ways)
        elif turn.model.whole or (node is None and not any(s.open for s in by_id.values())):
            yield fault_in(
                turn,
                "wrong_route",
                Kind.NODE.of(source),
                target,
                f"the bot went from {self.index.names.node(source)} to "
                f"{self.index.names.node(target)}, and the design has no such hand-over",
                "Take that hand-over out of the bot that is deployed, or export the bot again.",
            )

    def _taken(self, turn: SeenTurn, ways: Sequence[Handover]) -> list[Fault]:
        found = list(self._guarded(turn, ways))
        possible = [way for way in ways if holds(way.guard, turn.steady) is not False]
        if len(possible) > 1:
            possible = [w for w in possible if self.subagents.owner[w.element] in turn.model.course]
        if len(possible) == 1 and not found:
            self.covered.add(possible[0].element)
        return found

    def _may_come_back(self, target: str) -> bool:
        """No hand-over is needed to get to a router, or back to a caller."""
        subagent, start = self.subagents.by_id.get(target), self.index.design.start
        if subagent is None:
            # A flow that called a subagent goes on once that is done.
            return target in self.index.nodes and self.reader.came_from_flow
        calls = any(way.returns for way in subagent.handovers)
        is_caller = calls and (target in self._visited or bool(self.state.start))
        return subagent.router or is_caller or (target == start and bool(self.state.start))


def _bad_argument(
    names: Names, turn: SeenTurn, tool: Tool, wrong: Violation, doubt: str = "", bound: Term = None
) -> Fault:
    told = f"the bot called {names.of(tool.element)} with arguments that break its schema: {wrong}"
    fix = (
        f"Describe {quote(wrong.path) if wrong.path else 'the input'} in the {names.nouns.tool}, "
        "and show it in an example."
    )
    if bound is not None:
        fix = (
            f"Let the {names.nouns.tool} wait until {names.condition(bound)} has a value that fits."
        )
    fix += " If the call is right, correct the schema."
    return fault_in(turn, "bad_arguments", tool.element, wrong.path, told, fix, doubt)
