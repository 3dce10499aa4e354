"""Subagents from which a user has no way back, and transitions that go round for ever.

As a rule each message begins at the start agent, so a subagent needs no transition of its own. It
is a trap only where that rule is switched off, or where the start agent's script sends every
message straight back to it.
"""

from collections.abc import Iterable, Iterator

from botsim_core import Expr, Finding, Term, listing, quote, slots_read
from botsim_einstein.agentforce.agent import Branch, Go, Leave, Run, Set, Topic, walk
from botsim_einstein.agentforce.ids import Ids
from botsim_einstein.agentforce.reach import Occurrence, Reach, first_values
from botsim_einstein.agentforce.values import can_hold, results


def endless_transitions(reach: Reach, ids: Ids) -> Iterator[Finding]:
    topics = reach.agent.topics
    forced = {name: go for name in reach.entered if (go := _forced_transition(topics[name]))}
    seen: set[str] = set()
    for name in forced:
        trail = []
        while name in forced and name not in seen:
            seen.add(name)
            trail.append(name)
            name = forced[name].topic
        if name in trail:
            cycle = trail[trail.index(name) :]
            told = (
                f"The transitions {' -> '.join(map(quote, (*cycle, name)))} have no condition and "
                "come before the model answers, so the turn never ends."
            )
            first, *others = map(ids.node, cycle)
            fix = "Put one of them under an `if`, or offer it under `reasoning.actions`."
            yield Finding.at(
                forced[name].place, "loop", told, fix, first, error=True, also=tuple(others)
            )


def _forced_transition(topic: Topic) -> Go | None:
    for step in topic.before:
        if isinstance(step, Go) and not step.returns:
            return step
        if isinstance(step, Branch | Run) and any(isinstance(s, Go | Leave) for s in walk([step])):
            return None
    return None


def no_way_back(reach: Reach, ids: Ids) -> Iterator[Finding]:
    agent = reach.agent
    reported: set[str] = set()
    for name, why, fix in _pinned(reach) if agent.restarts else _closed(reach):
        if name not in reported:
            reported.add(name)
            told = f"A user has no way back from the {agent.noun} {quote(name)}. {why}"
            yield Finding.at(agent.topics[name].place, "no_way_back", told, fix, ids.node(name))


def _onwards(reach: Reach, names: Iterable[str], *, past_start: bool) -> set[str]:
    """Return some topics and all to which they can lead."""
    found = {name for name in names if name in reach.entered}
    waiting = list(found)
    while waiting:
        for step in (each.step for each in reach.occurrences([waiting.pop()])):
            is_new = (
                isinstance(step, Go) and step.topic in reach.entered and step.topic not in found
            )
            if isinstance(step, Go) and is_new and (past_start or step.topic != reach.agent.start):
                found.add(step.topic)
                waiting.append(step.topic)
    return found


def _lets_go(reach: Reach, names: set[str]) -> bool:
    """Tell whether the user may be passed to a person, or to what the project does not hold."""
    topics = reach.agent.topics
    return not all(topics[name].described for name in names) or any(
        isinstance(each.step, Leave)
        or (isinstance(each.step, Go) and each.step.topic not in topics)
        for each in reach.occurrences(names)
    )


def _offered(reach: Reach) -> list[Occurrence]:
    return [
        o for o in reach.occurrences([reach.agent.start]) if o.choice and isinstance(o.step, Go)
    ]


def _target(occurrence: Occurrence) -> str:
    assert isinstance(occurrence.step, Go)
    return occurrence.step.topic


def _closed(reach: Reach) -> Iterator[tuple[str, str, str]]:
    start = reach.agent.start
    moved_to = {_target(each) for each in reach.occurrences() if _is_one_way(each)}
    regions = {n: _onwards(reach, [n], past_start=True) for n in reach.entered if n in moved_to}
    covered: set[str] = set()
    for name, region in sorted(regions.items(), key=lambda item: len(item[1])):
        lost = [t for t in map(_target, _offered(reach)) if t not in region and t in reach.entered]
        if lost and start not in region and not region & covered and not _lets_go(reach, region):
            covered |= region
            why = (
                "The agent stays where it is between messages, and no transition from there leads "
                f"to {quote(start)} or to {listing(lost)}."
            )
            yield name, why, f"Offer `@utils.transition to @subagent.{start}` there."


def _is_one_way(occurrence: Occurrence) -> bool:
    return isinstance(occurrence.step, Go) and not occurrence.step.returns


def _pinned(reach: Reach) -> Iterator[tuple[str, str, str]]:
    agent = reach.agent
    start = agent.topics[agent.start]
    before = {id(step) for step in walk(start.before)}
    script = [each for each in reach.occurrences([start.name]) if id(each.step) in before]
    for at, pin in enumerate(script):
        tested = slots_read(pin.condition)
        region = _onwards(reach, [_target(pin)], past_start=False) if _is_one_way(pin) else set()
        sets = [
            o.step for o in (*script[:at], *reach.occurrences(region)) if isinstance(o.step, Set)
        ]
        earlier = {n for o in script[:at] if _is_one_way(o) for n in slots_read(o.condition)}
        if not region or _lets_go(reach, region) or _can_undo(reach, pin, sets, earlier):
            continue
        # What the channel or the caller decides is routing, and no trap.
        is_own = any(_brings_about(reach, name, pin) for name in reach.entered)
        if not (is_own or _holds_from_the_start(reach, pin)):
            continue
        # To leave a gate such as a sign-in behind is progress.
        lost = [
            name
            for name in dict.fromkeys(map(_target, _offered(reach)))
            if name in reach.entered and name not in region and not _brings_about(reach, name, pin)
        ]
        if lost and tested:
            why = (
                f"The script of {quote(start.name)} sends each message there because of "
                f"{listing(sorted(tested))}, at line {pin.step.place.line}, and nothing that can "
                f"run from then on changes that. This shuts the user out of {listing(lost)}."
            )
            fix = (
                f"Reset {listing(sorted(tested))} when the task is done or the user wants to leave."
            )
            yield _target(pin), why, fix


def _holds_from_the_start(reach: Reach, pin: Occurrence) -> bool:
    first = {name: first_values(variable) for name, variable in reach.agent.variables.items()}
    return not can_hold(Expr("not", pin.condition), first)


def _brings_about(reach: Reach, name: str, pin: Occurrence) -> bool:
    steps = (each.step for each in reach.occurrences([name]))
    return any(isinstance(step, Set) and _can_make(reach, step, pin.condition) for step in steps)


def _can_make(reach: Reach, step: Set, condition: Term) -> bool:
    after = reach.values | {step.variable: results(step.value, reach.values)}
    return step.variable in slots_read(condition) and can_hold(condition, after)


def _can_undo(reach: Reach, pin: Occurrence, sets: list[Set], earlier: set[str]) -> bool:
    """An assignment frees the user if it can end the condition, or bear on an earlier one."""
    others, ended = earlier - slots_read(pin.condition), Expr("not", pin.condition)
    return any(step.variable in others or _can_make(reach, step, ended) for step in sets)
