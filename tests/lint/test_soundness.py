"""Lint's claims, against a walk of every conversation that a random design allows."""

import random

from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.state import Stimulus
from botsim_core.symbolic.unknowns import SlotValue

VALUES = {"size": ["small", "large"], "days": range(0, 6)}
DESIGNS = 200


def condition(rng, depth=2):
    if depth and rng.random() < 0.35:
        op = rng.choice(["and", "or", "not"])
        return [op, *(condition(rng, depth - 1) for _ in range(1 if op == "not" else 2))]
    if rng.random() < 0.5:
        return [
            rng.choice(["eq", "ne"]),
            ["slot", "size"],
            rng.choice(["small", "large", "big", None]),
        ]
    return [rng.choice(["eq", "ne", "lt", "le", "gt", "ge"]), ["slot", "days"], rng.randint(2, 4)]


def actions(rng):
    choices = [{"slot": "size"}, {"slot": "days"}, {"slot": "days", "value": 3}]
    return [{"texts": "Well."}, *rng.sample(choices, rng.random() < 0.25)]


def random_bot(bot, rng):
    bot.entity("days", system="integer")
    # A slot that nothing sets could be passed in, which the walk leaves out.
    bot.data["intents"][0]["slots"] = {"days": "days"}
    names = ["order", *"abcd"]
    for name in names[1:]:
        asks = {slot: slot for slot in rng.sample(sorted(VALUES), rng.random() < 0.4)}
        bot.node(name, asks=asks, actions=actions(rng))
    for name in names:
        for _ in range(rng.choice([0, 1, 2, 2, 3, 3])):
            test = condition(rng)
            when = rng.choice([["answered"], test, ["and", ["answered"], test]])
            bot.route(name, rng.choice([*names, "end", None]), when, actions=actions(rng))
    return bot


def explore(index):
    """Return the elements that any conversation passes, and the causes that it meets at each."""
    executor, seen, passed, problems = SymbolicExecutor(index), set(), set(), set()
    todo = list(executor.start())
    while todo:
        path = todo.pop()
        state = path.state
        passed.update(path.trail)
        if path.problem:
            # Where there is a loop, the last steps all lie on it.
            loop = path.problem.cause == "loop"
            where = path.trail[-20:] if loop else [path.problem.element]
            problems.update((path.problem.cause, element) for element in where)
        key = (state.node, frozenset((slot, held.value) for slot, held in state.slots.items()))
        if state.ended or path.problem or key in seen:
            continue
        seen.add(key)
        stimuli = [Stimulus("intent", "order")]
        if question := state.question:
            fills = (((question.slot, SlotValue(v, "user")),) for v in VALUES[question.slot])
            stimuli = [Stimulus("answer", fills=fill) for fill in fills]
        todo += (path for stimulus in stimuli for path in executor.step(state, stimulus))
    return passed, problems


def test_what_lint_calls_idle_is_never_passed_and_its_errors_are_met(new_bot):
    idle = errors = 0
    for seed in range(DESIGNS):
        bot = random_bot(new_bot(), random.Random(seed))
        passed, problems = explore(bot.graph().index)
        for finding in bot.lint():
            elements = {finding.element, *finding.also}
            is_idle = finding.cause in ("unreachable", "impossible_condition")
            if is_idle or (finding.cause == "shadowed_route" and not finding.subject):
                idle += 1
                assert passed.isdisjoint(elements), (seed, finding)
            elif finding.severity == "error":
                errors += 1
                assert any((finding.cause, e) in problems for e in elements), (seed, finding)
    assert idle > DESIGNS
    assert errors > DESIGNS / 4
