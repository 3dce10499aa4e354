"""Topics that nothing reaches, actions that are never available, variables that nothing sets."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator

from attrs import evolve

from botsim_core import Expr, Finding, Kind, Place, Term, quote, slots_read, some, subterms
from botsim_einstein.agentforce.agent import (
    Branch,
    Choice,
    Go,
    Prompt,
    Run,
    Set,
    Topic,
    Variable,
    terms_of,
)
from botsim_einstein.agentforce.ids import Ids
from botsim_einstein.agentforce.reach import Reach, first_values
from botsim_einstein.agentforce.values import ANY, can_hold

# Telling a root from what follows from it reads each topic again for each suspect, so many times.
MAX_WORK = 2000


class Availability:
    """Reports each root once: a variable that nothing sets takes in all that it shuts."""

    def __init__(self, reach: Reach, ids: Ids, meant: Collection[str]) -> None:
        self._reach = reach
        self._agent = agent = reach.agent
        self._ids = ids
        self._meant = meant
        self._entered = [topic for topic in agent.topics.values() if topic.name in reach.entered]
        steps = [step for topic in agent.topics.values() for step in topic.steps]
        assigned = {step.variable for step in steps if isinstance(step, Set)}
        self._unset = {
            name: variable
            for name, variable in agent.variables.items()
            if name not in assigned and ANY not in first_values(variable)
        }
        self._shut = [
            (topic, choice)
            for topic in self._entered
            for choice in topic.choices
            if not reach.can_hold(choice.guard)
        ]
        self._roots = self._find_roots()

    def findings(self) -> Iterator[Finding]:
        by_variable: dict[str, list[tuple[Topic, Choice]]] = defaultdict(list)
        for topic, choice in self._roots:
            if (variable := self._unset_cause(choice.guard)) is not None:
                by_variable[variable].append((topic, choice))
            elif not slots_read(choice.guard) & set(self._meant):
                yield self._never_available(topic, choice)
        yield from self._never_set(by_variable)
        yield from self._unreachable()
        yield from self._never_offered()

    def _find_roots(self) -> list[tuple[Topic, Choice]]:
        """Leave out a choice that would open along with another shut one, or a lost topic."""
        agent = self._agent
        lost = [t for t in agent.topics.values() if t.name not in self._reach.entered]
        orphans = self._orphans(lost)
        if not self._shut or (len(self._shut) + len(orphans)) * len(agent.topics) > MAX_WORK:
            return self._shut
        opened = {id(c): self._opened(topic, c) for topic, c in self._shut}
        found = [self._opened(agent.topics[agent.start], _way_to(t)) for t in orphans]

        def follows(choice: Choice) -> bool:
            return any(reach.can_hold(choice.guard) for reach in found) or any(
                opened[id(other)].can_hold(choice.guard)
                and not opened[id(choice)].can_hold(other.guard)
                for _, other in self._shut
                if other is not choice
            )

        return [(topic, choice) for topic, choice in self._shut if not follows(choice)]

    def _opened(self, topic: Topic, choice: Choice) -> Reach:
        more = evolve(topic, choices=(*topic.choices, evolve(choice, guard=True)))
        return Reach(evolve(self._agent, topics={**self._agent.topics, topic.name: more}))

    def _unset_cause(self, guard: Term) -> str | None:
        names = sorted(slots_read(guard) & self._unset.keys())
        freed = self._reach.values | {name: frozenset[Hashable]({ANY}) for name in names}
        if not names or not can_hold(guard, freed):
            return None
        alone = (n for n in names if can_hold(guard, self._reach.values | {n: freed[n]}))
        return next(alone, names[0])

    def _elements(self, topic: Topic, choice: Choice) -> tuple[str, ...]:
        way = Kind.GUARD.of(self._ids.way(topic, choice))
        match choice.lead:
            case Run(function=name):
                return way, Kind.TOOL.of(self._ids.tool(topic, name))
            case Go(topic=name) if name not in self._reach.entered:
                return way, self._ids.node(name)
        return (way,)

    def _never_available(self, topic: Topic, choice: Choice) -> Finding:
        why, values = "contradicts itself", self._reach.values
        if choice.guard is False:
            why = "is always false"
        elif can_hold(choice.guard, {}):
            known = (n for n in sorted(slots_read(choice.guard)) if ANY not in values.get(n, {ANY}))
            facts = [
                f"{quote(n)} is only ever {' or '.join(sorted(map(_shown, values[n])))}"
                for n in known
            ]
            why = f"cannot hold, since {' and '.join(facts)}"
        noun = "topic" if topic.implicit else "action"
        told = f"The {noun} {_named(choice)} is never available: `{choice.guard_text}` {why}."
        if isinstance(go := choice.lead, Go) and not topic.implicit and self._is_lost(go.topic):
            told += f" So no user gets to the {self._agent.noun} {quote(go.topic)}."
        fix = "Correct the condition, or set what it waits for at a step that users can reach."
        first, *also = self._elements(topic, choice)
        return Finding.at(choice.place, "impossible_condition", told, fix, first, also=tuple(also))

    def _is_lost(self, name: str) -> bool:
        return name in self._agent.topics and name not in self._reach.entered

    def _never_set(self, shut: dict[str, list[tuple[Topic, Choice]]]) -> Iterator[Finding]:
        reads = self._reads()
        for name, variable in self._unset.items():
            if name in self._meant:
                continue
            behind = shut.get(name, [])
            read = reads.get(name)
            told = f"Nothing sets the variable {quote(name)}, so it is always {_default(variable)}."
            if behind:
                names = some([_named(choice) for _, choice in behind])
                many = len({choice.name for _, choice in behind}) > 1
                noun = ("topic" if behind[0][0].implicit else "action") + "s" * many
                told += f" That keeps the {noun} {names} from ever being available."
            elif read and variable.mutable:
                told += f" Yet {read[0]} at {read[1]}."
            else:
                continue
            fix = (
                "Set it from an action's output or with @utils.setVariables. If the caller of the "
                'API gives it, declare that with `visibility: "External"`.'
            )
            if self._agent.noun == "topic":
                fix = "Map an action's output to it, or allow the API to set it."
            yield Finding.at(
                variable.place,
                "slot_never_set",
                told,
                fix,
                self._ids.slot(name),
                name,
                explains=("impossible_condition",),
                also=tuple(e for topic, choice in behind for e in self._elements(topic, choice)),
            )

    def _reads(self) -> dict[str, tuple[str, str]]:
        """Return the first use of each unset variable whose first value cannot be a setting."""
        uses: list[tuple[str, Term, Place]] = []
        steps = [*self._agent.prompts, *(each.step for each in self._reach.occurrences())]
        for step in steps:
            does = "a condition tests it" if isinstance(step, Branch) else "it is copied"
            does = "it is merged into a text" if isinstance(step, Prompt) else does
            does = f"it is passed to {quote(step.function)}" if isinstance(step, Run) else does
            uses += ((does, term, step.place) for term in terms_of(step))
        for topic in self._entered:
            uses += (("a guard tests it", choice.guard, choice.place) for choice in topic.choices)
        reads: dict[str, tuple[str, str]] = {}
        for does, term, place in uses:
            for name in sorted(slots_read(term) & self._unset.keys()):
                (value,) = self._reach.values[name]
                # A `False` or a 0 that an action is given is a setting like any other.
                is_setting = value in (0, False) and does.startswith("it is passed")
                if not value and not is_setting:
                    reads.setdefault(name, (does, f"{place.file}:{place.line}"))
        return reads

    def _orphans(self, lost: list[Topic]) -> list[Topic]:
        """Return the first of each group of lost topics to which no entered one has any way."""
        covered: set[str] = set()

        def cover(topics: list[Topic]) -> None:
            while topics:
                ways = {step.topic for step in topics.pop().steps if isinstance(step, Go)}
                new = {name for name in ways if self._is_lost(name)} - covered
                covered.update(new)
                topics += (self._agent.topics[name] for name in new)

        cover(list(self._entered))
        targets = {
            s.topic for t in lost for s in t.steps if isinstance(s, Go) and s.topic != t.name
        }
        orphans = []
        for topic in sorted(lost, key=lambda topic: topic.name in targets):
            if topic.name not in covered:
                orphans.append(topic)
                cover([topic])
        return orphans

    def _unreachable(self) -> Iterator[Finding]:
        agent, noun = self._agent, self._agent.noun
        lost = [topic for topic in agent.topics.values() if self._is_lost(topic.name)]
        for topic in self._orphans(lost):
            if topic.name not in self._meant:
                told = (
                    f"No transition leads to the {noun} {quote(topic.name)}, so no user gets there."
                )
                fix = f"Add `@utils.transition to @subagent.{topic.name}` to {quote(agent.start)}"
                element = self._ids.node(topic.name)
                yield Finding.at(topic.place, "unreachable", told, f"{fix}, or remove it.", element)
        explained = {s.topic for _, c in self._shut for s in c.steps if isinstance(s, Go)}
        for topic in self._entered:
            for step in topic.steps:
                if (
                    isinstance(step, Go)
                    and self._is_lost(step.topic)
                    and step.topic not in explained
                ):
                    explained.add(step.topic)
                    if not self._is_behind_shut_choice(topic, step):
                        told = (
                            f"No user gets to the {noun} {quote(step.topic)}: the condition under "
                            "which this transition leads there can never hold."
                        )
                        fix = "Correct the condition, or set the variables that it tests."
                        element = self._ids.node(step.topic)
                        yield Finding.at(step.place, "unreachable", told, fix, element)

    def _is_behind_shut_choice(self, topic: Topic, go: Go) -> bool:
        shut = Topic(name="", choices=tuple(c for t, c in self._shut if t is topic))
        return any(step is go for step in shut.steps)

    def _never_offered(self) -> Iterator[Finding]:
        """A spare copy of an action that another subagent uses takes nothing from the user."""
        used = {
            topic.functions[step.function].target or step.function
            for topic in self._agent.topics.values()
            for step in topic.steps
            if isinstance(step, Run) and step.function in topic.functions
        }
        for topic in self._entered:
            own = {step.function for step in topic.steps if isinstance(step, Run)}
            own |= {choice.name for choice in topic.choices}
            terms = (inner for s in topic.steps for t in terms_of(s) for inner in subterms(t))
            cited = {term.args[0] for term in terms if term.op == "action"}
            for name, function in topic.functions.items():
                ran = any(isinstance(s, Run) and s.function == name for s in topic.steps)
                is_cited = name in cited and name not in own
                if ran or name in self._meant or not topic.described:
                    continue
                if is_cited or (function.target or name) not in used:
                    used.add(function.target or name)
                    told = (
                        f"The action {quote(name)} is never available: the {self._agent.noun} "
                        f"{quote(topic.name)} defines it, and neither offers it to the model nor "
                        "runs it."
                    )
                    told += " Its instructions name it all the same." * is_cited
                    fix = f"Add `{name}: @actions.{name}` under `reasoning.actions`, or remove it."
                    element = Kind.TOOL.of(self._ids.tool(topic, name))
                    yield Finding.at(function.place, "unused_tool", told, fix, element)


def _named(choice: Choice) -> str:
    """The name under which a choice is offered may not tell what it does."""
    match choice.lead:
        case Run(function=name) if name != choice.name:
            return f"{quote(choice.name)} ({quote(name)})"
        case Go(topic=name) if name not in choice.name:
            return f"{quote(choice.name)} (to {quote(name)})"
    return quote(choice.name)


def _way_to(topic: Topic) -> Choice:
    return Choice(name=topic.name, steps=(Go(topic=topic.name),))


def _default(variable: Variable) -> str:
    if isinstance(default := variable.default, Expr):
        return "its default" if default.args else "empty"
    return _shown(default)


def _shown(value: Hashable) -> str:
    if value in (None, "", ()):
        return "empty"
    return quote(value) if isinstance(value, str) else str(value)
