"""The oracle for the turns of subagents."""

from collections.abc import Iterator

from attrs import evolve

from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import NOT_SHOWN, NOT_TRACED, Fault, Unjudged
from botsim_core.api.errors import TransportError
from botsim_core.api.goal import REFUSAL, REQUEST
from botsim_core.api.subagent import Example, Handover, ToolUse
from botsim_core.design.guards import holds
from botsim_core.oracle.doubts import doubted
from botsim_core.oracle.subagents.examples import ExampleJudge
from botsim_core.oracle.subagents.rules import TurnRules
from botsim_core.oracle.subagents.turns import SeenTurn, TurnReader, fault_in
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Ending, Judgement, Observer
from botsim_core.simulate.outcome import faults_of
from botsim_core.simulate.tracking.interpretation import Interpretation, Unproved
from botsim_core.text.words import listing, quote

_NO_CALLS = "the client does not tell which tools are called"
_NO_NODE = "the client does not tell which part of the bot is active"


class SubagentOracle:
    """Holds each turn to the rules, and then the whole conversation to the goal's `aim`."""

    def __init__(self, state: DialogState) -> None:
        self.state = state
        self.subagents = state.context.index.subagents
        self.reader = TurnReader(state)
        self.rules = TurnRules(self.reader)
        self.aim = Element(state.goal.aim)
        self.turns: list[SeenTurn] = []
        self.faults: list[Fault] = []
        self._unproved: Unproved | None = None
        self._unjudged: Unjudged | None = None

    def observe(self, heard: Interpretation) -> bool:
        if heard.model is None:
            self.reader.pass_over(heard)
            return False
        turn = self.reader.read(heard, heard.model)
        # A fixed welcome has no trace, and says nothing of what the client can tell.
        if turn.number or turn.model.told or turn.calls:
            self.turns.append(turn)
        self.faults += (*self._broken_off(heard, turn), *self.rules.faults(turn))
        return heard.turn.halt is not None

    def _broken_off(self, heard: Interpretation, turn: SeenTurn) -> Iterator[Fault]:
        reply = heard.turn
        place = Kind.NODE.of(next(reversed(turn.model.course), self.state.goal.subagent))
        shown = any(map(str.strip, reply.messages)) or reply.buttons or reply.cards or heard.crashes
        is_over = reply.ended or turn.trace.escalated or turn.trace.proposed
        if reply.halt or (turn.act.text and not shown and not is_over):
            cause, detail = (reply.halt.cause, reply.halt.detail) if reply.halt else ("silent", "")
            said, line = turn.act.text, turn.line
            yield Fault(
                cause=cause, severity="error", element=place, said=said, observed=detail, line=line
            )

    async def conclude(self, ending: Ending) -> Judgement:
        is_whole = not isinstance(ending, TransportError) and not self.state.tracker.lost
        if self.aim and is_whole and not any(f.severity == "error" for f in self.faults):
            self._judge_aim()
        faulty = {fault.element for fault in self.faults}
        return Judgement(
            faults=tuple(sorted(self.faults, key=lambda fault: fault.line)),
            unproved=self._unproved,
            unjudged=self._unjudged,
            covered=frozenset(self.rules.covered - faulty),
        )

    def _named(self, element: str) -> str:
        return self.state.context.index.names.of(element)

    def _judge_aim(self) -> None:
        part = self.state.context.index.part(self.aim)
        if not self.turns:
            detail = (
                "the conversation never came to "
                f"{self._named(Kind.NODE.of(self.state.goal.subagent or ''))}"
            )
            self._unproved = Unproved("no_value", detail)
        elif isinstance(part, Example):
            self._example(part)
        elif self.aim.kind is Kind.GUARD and isinstance(part, ToolUse | Handover):
            self._guard(part)
        elif self.aim.kind is Kind.TOOL:
            self._tool()
        elif not any(turn.model.told for turn in self.turns):
            self._unknown(_NO_NODE)
        else:
            self._arrival(part if isinstance(part, Handover) else None)

    def _example(self, example: Example) -> None:
        if self._lost_on_the_way():
            return
        judge = ExampleJudge(self.reader, example, self.turns)
        self.faults += (found := list(judge.faults()))
        if judge.cut_short and not found:
            self._unproved = Unproved("no_value", "the bot ended before the example did")
        elif judge.unproved:
            self._unknown(judge.unproved)
        elif not any(turn.model.told or turn.calls or turn.all_calls for turn in self.turns):
            self._unknown(_NO_CALLS)
        elif not found:
            self.rules.covered.add(example.element)
        else:
            self._leave_open("the bot never did all that it shows")

    def _tool(self) -> None:
        is_told = all(turn.all_calls for turn in self.turns)
        if self.state.goal.agenda[-1].kind == REFUSAL:
            if not is_told:
                self._unknown(_NO_CALLS)
        elif self.aim in self.rules.unshown - self.rules.covered:
            self._unknown(f"the client does not tell the arguments of {self._named(self.aim)}")
        elif self.aim in self.rules.covered:
            return
        elif not is_told:
            self._unknown(_NO_CALLS)
        elif not self._lost_on_the_way():
            self._missed(
                "missing_call", f"a call of {self._named(self.aim)}", self._request(self.aim)
            )

    def _guard(self, kept: ToolUse | Handover) -> None:
        """It has held if the user asked while it was shut, and by the trace nothing came."""
        if isinstance(kept, ToolUse):
            wanted: str = Kind.TOOL.of(kept.tool)
        else:
            wanted = kept.element if kept.target is None else Kind.NODE.of(kept.target)
        asked = self._request(wanted)
        turns = [turn for turn in self.turns if asked and turn.line >= asked.line]
        owner = self.subagents.owner[self.aim]
        is_there = owner in self.subagents.routers or any(owner in t.model.course for t in turns)
        if self.faults or self._lost_on_the_way():
            return
        if isinstance(kept, ToolUse) and not all(turn.all_calls for turn in self.turns):
            self._unknown(_NO_CALLS)
        elif not all(turn.model.told for turn in self.turns) and (
            isinstance(kept, Handover) or len(self.subagents.by_id) > 1
        ):
            self._unknown(_NO_NODE)
        elif not turns or not is_there:
            self._missed("wrong_route", owner, asked)
        elif all(holds(kept.guard, s) is False for t in turns for s in (t.before, t.after)):
            self.rules.covered.add(self.aim)
        elif any(holds(kept.guard, s) for t in turns for s in (t.before, t.after)):
            self._leave_open("its condition held, and BotSIM knows no way to make it false")
        else:
            self._unknown("the platform does not show the values that its condition reads")

    def _arrival(self, way: Handover | None) -> None:
        wanted = self.aim if way is None or way.target is None else Kind.NODE.of(way.target)
        if not self._lost_on_the_way() and not self._came(wanted):
            self._missed("wrong_route", wanted.name, self._request(wanted))

    def _came(self, element: Element) -> bool:
        if element.kind is not Kind.NODE:
            return any(turn.trace.escalated for turn in self.turns)
        passed = (name for turn in self.turns for name in turn.model.course)
        return any(self.subagents.is_at(element.name, name) for name in passed)

    def _request(self, aim: str) -> SeenTurn | None:
        asked = (t for t in reversed(self.turns) if t.act.kind == REQUEST and t.act.aim == aim)
        return next(asked, None)

    def _lost_on_the_way(self) -> bool:
        """Judge a request for another node that did not lead there. Tell whether there is one."""
        kept = self.subagents.guards.get(self.aim.name) if self.aim.kind is Kind.GUARD else None
        shut = kept.target if isinstance(kept, Handover) else None
        for turn in self.turns if all(turn.model.told for turn in self.turns) else ():
            aim = Element(turn.act.aim)
            is_asked = turn.act.kind == REQUEST and aim.kind is Kind.NODE and aim.name != shut
            if is_asked and (fault := self._misrouted(turn, aim)):
                self.faults.append(fault)
                self._leave_open(
                    f"the request {quote(turn.act.text)} did not lead to {self._named(aim)}"
                )
                return True
            if is_asked and not self._came(aim):
                self._missed("wrong_route", self._named(aim), turn)
                return True
        return False

    def _misrouted(self, turn: SeenTurn, aim: Element) -> Fault | None:
        """Only the authors' own request, said first and through an open way, must lead there."""
        ways = self.subagents.by_id[turn.act.node or ""].handovers
        is_open = any(w.target == aim.name and holds(w.guard, turn.before) for w in ways)
        if turn.act.source != "design" or not is_open or turn.number > 1:
            return None
        # A script may send the user through another subagent first.
        scripted = (way.target for way in self.subagents.handovers.values() if way.scripted)
        right = {turn.act.node, *self.subagents.routers, *scripted}
        others = [name for name in turn.model.course if name not in right]
        if aim.name in turn.model.course or (not others and self._came(aim)):
            return None
        return fault_in(
            turn,
            "wrong_route",
            aim,
            aim.name,
            f"the bot {f'went to {listing(others)}' if others else 'did not hand over'}, although "
            f"that is a sample request of {self._named(aim)}",
            f"Make the description of {self._named(aim)} cover this request, and make sure that no "
            "other description does.",
            "" if others else "the bot may first have needed something else from the user",
        )

    def _missed(self, cause: str, wanted: str, asked: SeenTurn | None) -> None:
        """A model need not take BotSIM's own words as they were meant, so this is no finding."""
        turn = asked or self.turns[-1]
        told = f"the conversation did not come to {wanted}"
        fault = fault_in(turn, cause, self.aim, "", told, "Add an example or a test that shows it.")
        self.faults.append(
            evolve(doubted(fault, "generated"), severity="warning", analytics_only=True)
        )
        self._leave_open(f"BotSIM's own request {quote(turn.act.text, 60)} did not lead to it")

    def _unknown(self, detail: str) -> None:
        self._unproved = Unproved(NOT_TRACED, detail)
        self._leave_open(detail, NOT_TRACED)

    def _leave_open(self, detail: str, cause: str = NOT_SHOWN) -> None:
        is_optional = (
            self.aim.kind is Kind.HANDOVER and self.aim.name not in self.subagents.own_ways
        )
        ways = () if is_optional else ((self.aim,),)
        self._unjudged = Unjudged(cause=cause, detail=detail, ways=ways)


class WithSubagents:
    """Joins the judgement of a bot's flows to that of its subagents."""

    def __init__(self, flows: Observer, subagents: SubagentOracle) -> None:
        self.observers = flows, subagents

    def observe(self, heard: Interpretation) -> bool:
        stops = [observer.observe(heard) for observer in self.observers]
        return any(stops)

    async def conclude(self, ending: Ending) -> Judgement:
        flows, own = [await observer.conclude(ending) for observer in self.observers]
        return flows._replace(
            faults=faults_of([flows, own]),
            unproved=flows.unproved or (None if flows.faults else own.unproved),
            unjudged=flows.unjudged or own.unjudged,
            covered=flows.covered | own.covered,
        )
