"""Names that nothing defines. Salesforce does not publish an agent that has one."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from attrs import evolve

from botsim_core import Expr, Finding, Kind, Place, Term, name_hint, quote, subterms
from botsim_einstein.agentforce.agent import (
    Agent,
    Branch,
    Function,
    Go,
    Run,
    Set,
    Step,
    Topic,
    terms_of,
)
from botsim_einstein.agentforce.ids import Ids

# So many wrong names get a spelling hint.
MAX_HINTS = 50


class References:
    """`meant` holds the names that a slip has left unused, for other checks to pass over."""

    def __init__(self, agent: Agent, ids: Ids) -> None:
        self._agent = agent
        self._ids = ids
        self._found: dict[str, Finding] = {}
        self.meant: set[str] = set()
        outside = Topic(name=agent.start, described=False)
        self._check(outside, agent.prompts, None)
        for topic in agent.topics.values():
            self._check(topic, (*topic.before, *topic.after), None)
            for choice in topic.choices:
                self._check_terms(topic, (choice.guard,), choice.place, None)
                self._check(topic, choice.steps, None)

    def findings(self) -> Iterator[Finding]:
        start = self._ids.node(self._agent.start)
        yield from (evolve(finding, element=start) for finding in self._agent.findings)
        yield from self._found.values()

    def _check(self, topic: Topic, steps: Iterable[Step], after: Function | None) -> None:
        """The steps may read the outputs of the action that they come `after`."""
        agent = self._agent
        for step in steps:
            self._check_terms(topic, terms_of(step), step.place, after)
            match step:
                case Go() if step.topic not in agent.topics:
                    told = f"There is no {agent.noun} {quote(step.topic)}."
                    self._add(topic, step.place, told, step.topic, agent.topics)
                case Set(guessed=False):
                    self._check_set(topic, step)
                case Branch():
                    self._check(topic, step.then + step.otherwise, after)
                case Run(guessed=False):
                    self._check(topic, step.then, self._check_run(topic, step))

    def _check_set(self, topic: Topic, step: Set) -> None:
        variable = self._agent.variables.get(step.variable)
        if variable is None:
            self._no_variable(topic, step.place, step.variable)
        elif not variable.mutable:
            why = "linked" if variable.linked else "not mutable"
            told = f"This sets the variable {quote(variable.name)}, which is {why}."
            fix = "Declare it `mutable`, or keep the new value in another variable."
            element = self._ids.slot(variable.name)
            found = Finding.at(step.place, "read_only_variable", told, fix, element, error=True)
            self._found.setdefault(told, found)

    def _check_run(self, topic: Topic, run: Run) -> Function:
        if (function := topic.functions.get(run.function)) is None:
            self._no_action(topic, run.place, run.function, topic.functions)
            return Function(name=run.function)
        for name in run.arguments:
            if function.inputs is not None and name not in function.inputs:
                told = f"The action {quote(function.name)} has no input {quote(name)}."
                self._add(topic, run.place, told, name, function.inputs)
        return function

    def _check_terms(
        self, topic: Topic, terms: Iterable[Term], place: Place, after: Function | None
    ) -> None:
        agent = self._agent
        for term in (inner for outer in terms for inner in subterms(outer)):
            match term:
                case Expr("slot", (str(name),)) if name not in agent.variables:
                    self._no_variable(topic, place, name)
                case Expr("subagent", (str(name),)) if name not in agent.topics:
                    told = f"There is no {agent.noun} {quote(name)}."
                    self._add(topic, place, told, name, agent.topics)
                case Expr("action", (str(name),)) if topic.described:
                    known = [*(choice.name for choice in topic.choices), *topic.functions]
                    if name not in known:
                        self._no_action(topic, place, name, known)
                case Expr("output", (str(name),)) if after and after.outputs is not None:
                    if name not in after.outputs:
                        told = f"The action {quote(after.name)} has no output {quote(name)}."
                        self._add(topic, place, told, name, after.outputs)

    def _no_variable(self, topic: Topic, place: Place, name: str) -> None:
        self._add(topic, place, f"There is no variable {quote(name)}.", name, self._agent.variables)

    def _no_action(self, topic: Topic, place: Place, name: str, known: Collection[str]) -> None:
        told = f"The {self._agent.noun} {quote(topic.name)} has no action {quote(name)}."
        self._add(topic, place, told, name, known)

    def _add(self, topic: Topic, place: Place, told: str, name: str, known: Iterable[str]) -> None:
        if told in self._found:
            return
        fix = "Define it, or correct the name."
        if len(self._found) < MAX_HINTS:
            known = list(dict.fromkeys(known))
            fix = f"{fix} {name_hint(name, known)}"
            lowered = {other.lower(): other for other in known}
            self.meant.update(map(lowered.__getitem__, get_close_matches(name.lower(), lowered, 1)))
        element = Kind.NODE.of(self._ids.of(topic.name))
        self._found[told] = Finding.at(
            place, "dangling_reference", told, fix, element, name, error=True
        )
