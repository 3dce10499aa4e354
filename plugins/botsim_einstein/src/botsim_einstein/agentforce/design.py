"""Describes agents as a design whose every node is a subagent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from attrs import evolve

from botsim_core import (
    Assign,
    BotDesign,
    Expr,
    Handover,
    Node,
    Nouns,
    Say,
    Subagent,
    Term,
    Tool,
    ToolUse,
    all_of,
    escape_braces,
)
from botsim_einstein.agentforce.agent import (
    FILLED,
    Agent,
    Choice,
    Go,
    Leave,
    Parameter,
    Prompt,
    Run,
    Set,
    Step,
    Topic,
    walk,
)
from botsim_einstein.agentforce.ids import Ids

PROJECT = "the project"
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_NOUNS = Nouns(
    node="topic",
    slot="variable",
    dialog="agent",
    call="action",
    tool="action",
    subagent="topic",
    places=("subagent", "filter", "planner"),
)


def describe(agents: Sequence[Agent]) -> BotDesign:
    """Several agents lie side by side under one start, which serves lint and nothing else."""
    several = len(agents) > 1
    parts = [_Describer(agent, Ids(agent, several=several)) for agent in agents]
    nodes = [node for part in parts for node in part.nodes()]
    if several:
        ways = tuple(Handover(id=p.agent.name, target=p.start, scripted=True) for p in parts)
        nodes.insert(0, Node(id=PROJECT, implicit=True, subagent=Subagent(handovers=ways)))
    return BotDesign(
        name=f"{len(agents)} agents" if several else agents[0].name,
        nouns=_NOUNS,
        start=PROJECT if several else parts[0].start,
        language=agents[0].language,
        nodes=tuple(nodes),
        tools=tuple({tool.id: tool for part in parts for tool in part.tools()}.values()),
        opening=tuple(first for part in parts for first in part.opening()),
        parameters=tuple(
            part.ids.of(name)
            for part in parts
            for name, variable in part.agent.variables.items()
            if variable.external
        ),
        other_messages=tuple(
            Say(texts=(escape_braces(message.text),), place=message.place)
            for agent in agents
            if agent.language == agents[0].language
            for message in agent.messages
            if message.text and "{!" not in message.text
        ),
        warnings=tuple(warning for agent in agents for warning in agent.warnings),
    )


class _Describer:
    def __init__(self, agent: Agent, ids: Ids) -> None:
        self.agent = agent
        self.ids = ids
        self.start = ids.of(agent.start)
        self._taken: set[str] = set()

    def opening(self) -> Iterator[Assign]:
        for name, variable in self.agent.variables.items():
            if not variable.linked:
                yield Assign(slot=self.ids.of(name), value=self._value(variable.default))

    def tools(self) -> Iterator[Tool]:
        for topic in self.agent.topics.values():
            used = dict.fromkeys(step.function for step in topic.steps if isinstance(step, Run))
            for function in (topic.functions[name] for name in used if name in topic.functions):
                yield Tool(
                    id=self.ids.tool(topic, function.name),
                    description=function.description or function.label,
                    inputs=_schema(function.inputs),
                    outputs=_schema(function.outputs),
                    confirm=function.confirms,
                    place=function.place,
                )

    def nodes(self) -> Iterator[Node]:
        for topic in self.agent.topics.values():
            ways = [way for choice in topic.choices for way in self._chosen(topic, choice)]
            ways += self._scripted(topic)
            by_runs = {id(s) for run in topic.steps if isinstance(run, Run) for s in walk(run.then)}
            prompts = (step.text for step in walk(topic.before) if isinstance(step, Prompt))
            subagent = Subagent(
                description=topic.description or topic.label,
                instructions="\n".join(prompts),
                requests=topic.utterances,
                tools=tuple(way for way in ways if isinstance(way, ToolUse)),
                handovers=tuple(way for way in ways if isinstance(way, Handover)),
                sets=self._sets(step for step in topic.steps if id(step) not in by_runs),
                router=topic.name == self.agent.start and self.agent.restarts,
                open=not topic.described,
            )
            yield Node(
                id=self.ids.of(topic.name),
                dialog=self.ids.of(topic.name),
                implicit=topic.implicit,
                place=topic.place,
                subagent=subagent,
            )

    def _chosen(self, topic: Topic, choice: Choice) -> Iterator[ToolUse | Handover]:
        """The first thing that a choice does is what a user can ask for."""
        name, guard = self.ids.way(topic, choice), self._condition(choice.guard)
        match choice.lead:
            case Run() as run:
                use = self._use(self._unique(name), topic, run, scripted=False)
                yield evolve(use, guard=guard, place=choice.place)
            case Go() | Leave() as step if isinstance(step, Go) or step.escalates:
                target = self.agent.topics.get(step.topic) if isinstance(step, Go) else None
                yield Handover(
                    id=self._unique(name),
                    target=self.ids.of(step.topic) if isinstance(step, Go) else None,
                    description=choice.description or (target.description if target else ""),
                    guard=guard,
                    returns=isinstance(step, Go) and step.returns,
                    place=choice.place,
                )

    def _scripted(self, topic: Topic) -> Iterator[ToolUse | Handover]:
        leads = {id(choice.lead) for choice in topic.choices}
        seen: set[tuple[str | None, bool]] = set()
        for step in (step for step in topic.steps if id(step) not in leads):
            if isinstance(step, Run):
                name = self._unique(self.ids.of(f"{topic.name}/run {step.function}"))
                yield self._use(name, topic, step, scripted=True)
            elif isinstance(step, Go) or (isinstance(step, Leave) and step.escalates):
                to, returns = (step.topic, step.returns) if isinstance(step, Go) else (None, False)
                if (to, returns) not in seen:
                    seen.add((to, returns))
                    yield Handover(
                        id=self._unique(self.ids.of(f"{topic.name}/to {to or 'a person'}")),
                        target=to and self.ids.of(to),
                        returns=returns,
                        scripted=True,
                        place=step.place,
                    )

    def _use(self, name: str, topic: Topic, run: Run, *, scripted: bool) -> ToolUse:
        return ToolUse(
            id=name,
            tool=self.ids.tool(topic, run.function),
            bound={key: self._value(v) for key, v in run.arguments.items() if v != FILLED},
            sets=self._sets(walk(run.then)),
            scripted=scripted,
            place=run.place,
        )

    def _unique(self, name: str) -> str:
        names = (f"{name} {number}" if number > 1 else name for number in count(1))
        self._taken.add(free := next(name for name in names if name not in self._taken))
        return free

    def _sets(self, steps: Iterable[Step]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.ids.of(s.variable) for s in steps if isinstance(s, Set)))

    def _value(self, term: Term) -> Term:
        match term:
            case Expr("slot", (str(name),)):
                return Expr("slot", self.ids.of(name))
            case Expr("add", args) if not any(type(arg) in (int, float) for arg in args):
                # It joins texts too.
                return Expr("plus", *map(self._value, args))
            case Expr("and" | "or" | "if" as op, args):
                # These go by Python's idea of truth, and may give any type.
                return Expr(f"script_{op}", *map(self._value, args))
            case Expr("not"):
                return self._condition(term)
            case Expr(op, args):
                return Expr(op, *map(self._value, args))
        return term

    def _condition(self, term: Term) -> Term:
        """Spell out that an empty text and a zero are false."""
        match term:
            case Expr("and" | "or" | "not" as op, args):
                return Expr(op, *map(self._condition, args))
            case Expr("eq", (Expr("slot") as flag, False)):
                # A flag that has no value yet may well count as false.
                return Expr("not", Expr("eq", self._value(flag), True))
            case Expr(op) if op in _COMPARISONS:
                return self._value(term)
            case Expr("slot", (str(name),)) if name in self.agent.variables:
                kind, slot = self.agent.variables[name].type, self._value(term)
                if kind == "boolean":
                    return Expr("eq", slot, True)
                if kind in ("string", "id", "date", "number", "integer"):
                    blank = 0 if kind in ("number", "integer") else ""
                    return all_of((Expr("ne", slot, None), Expr("ne", slot, blank)))
        return Expr("is_true", self._value(term)) if isinstance(term, Expr) else bool(term)


def _schema(parameters: Mapping[str, Parameter] | None) -> dict[str, Any] | None:
    if parameters is None:
        return None
    return {
        "type": "object",
        "properties": {name: dict(given.schema) for name, given in parameters.items()},
        "required": [name for name, given in parameters.items() if given.required],
    }
