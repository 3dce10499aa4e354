"""Shadowed routes, and conditions that cannot hold."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

from botsim_core.api.design import If, Node, Term, Transition, flatten
from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.design.names import Names
from botsim_core.design.operators import UNCONDITIONAL, describe, slots_read
from botsim_core.lint.conditions import is_impossible, simplified
from botsim_core.lint.context import LintContext
from botsim_core.lint.sources import is_internal
from botsim_core.text.words import some


def routes_never_taken(context: LintContext) -> Iterator[Finding]:
    """A route that takes all cases is one finding, however many stand behind it."""
    behind: dict[tuple[str, ...], list[Transition]] = defaultdict(list)
    for name, (rivals,) in context.never_taken.items():
        route = context.index.transitions[name]
        if route.implicit or Kind.TRANSITION.of(name) not in context.reached:
            continue
        if not rivals:
            lost = _lost(context, [route])
            yield _impossible(
                context,
                Kind.TRANSITION.of(name),
                route.condition,
                context.design.nouns.transition,
                lost,
            )
        elif not _is_a_precaution(route, rivals):
            behind[tuple(rival.id for rival in rivals)].append(route)
    for routes in behind.values():
        yield _shadowed(context, routes, context.never_taken[routes[0].id].rivals)
    yield from _impossible_branches(context)
    yield from _passed_through(context)


def _is_a_precaution(route: Transition, rivals: tuple[Transition, ...]) -> bool:
    """A last route for all other cases does no harm where there are none."""
    return route.condition in UNCONDITIONAL and all(
        r.condition not in UNCONDITIONAL for r in rivals
    )


def _lost(context: LintContext, routes: list[Transition]) -> str:
    targets = (r.target for r in routes if r.target in context.index.nodes)
    lost = [target for target in targets if target and Kind.NODE.of(target) not in context.live]
    return (
        f" Nothing else leads to {context.index.names.some(map(Kind.NODE.of, lost))}."
        if lost
        else ""
    )


def _named(names: Names, route: Transition) -> str:
    """Rivals share their place, so each goes by all that it does."""
    trigger = (
        names.intent(route.intent) if route.intent else route.event and names.event(route.event)
    )
    parts = [
        f"the {names.nouns.handler if route.event else names.nouns.transition}",
        *([f"for {trigger}"] if trigger else []),
        *([f"to {names.node(route.target)}"] if route.target else []),
        *(
            [f"when {names.condition(route.condition)}"]
            if route.condition not in UNCONDITIONAL
            else []
        ),
        *([f"(line {route.place.line})"] if route.place.line else []),
    ]
    return " ".join(parts) if parts[1:] else names.of(route.element)


def _shadowed(
    context: LintContext, routes: list[Transition], rivals: tuple[Transition, ...]
) -> Finding:
    (first, *others), named = routes, partial(_named, context.index.names)
    verb = "comes first and takes" if len(rivals) == 1 else "come first and take"
    more = f" The same holds for {some(map(named, others))}." if others else ""
    if rivals[0].condition == first.condition:
        fix = "Delete one of the two, or give them conditions that tell them apart."
    elif rivals[0].condition in UNCONDITIONAL and first.condition not in UNCONDITIONAL:
        fix = f"Move {named(rivals[0])} to the end, or give it a condition."
    else:
        fix = f"Move it before {named(rivals[0])}, or narrow that condition."
    return context.finding(
        "shadowed_route",
        first.element,
        f"No user takes {named(first)}: {some(map(named, rivals))} {verb} all its cases."
        f"{more}{_lost(context, routes)}",
        fix,
        also=tuple(route.element for route in others),
    )


def _impossible(
    context: LintContext, element: str, condition: Term, part: str, more: str
) -> Finding:
    names = context.index.names
    slots = sorted(slots_read(condition))
    listed = {s: values for s in slots if (values := context.sources.values(s)) is not None}
    if not slots:
        why, fix = "it is always false", f"Give the {part} a condition that can hold, or delete it."
    elif not listed or is_impossible(context.sources, simplified(condition), any_value=True):
        why = "it contradicts itself"
        fix = "Correct a bound or a value, or join its parts with OR in place of AND."
    else:
        why = "; ".join(
            f"{names.slot(s)} is only ever {some(map(describe, islice(v.values(), 99)))}"
            for s, v in listed.items()
        )
        if context.is_open:
            why += ", unless custom code sets it"
        fix = (
            f"Test for a value that the {names.nouns.slot} can have, not for a synonym, or add the "
            "value."
        )
    message = f"The condition {names.condition(condition)} cannot hold: {why}.{more}"
    return context.finding(
        "impossible_condition", element, message, fix, subject=describe(condition)
    )


def _impossible_branches(context: LintContext) -> Iterator[Finding]:
    for element, actions in context.actions.items():
        branches = (a for a in flatten(actions) if isinstance(a, If) and a.then)
        for condition in dict.fromkeys(branch.condition for branch in branches):
            is_own = not all(map(is_internal, slots_read(condition)))
            if (
                is_own
                and element in context.live
                and is_impossible(context.sources, simplified(condition))
            ):
                yield _impossible(context, element, condition, "case", "")


def _passed_through(context: LintContext) -> Iterator[Finding]:
    """A node that always moves on at once asks none of its questions, and hears no intent."""
    design, names = context.design, context.index.names
    kept = {name for node in design.nodes for name in (*node.shares, *node.inherits)}
    kept.update(t.target or "" for t in design.transitions if t.forwards_intent)
    returns = {t.source for t in design.transitions if t.move == "back"}
    for node in design.nodes:
        if node.implicit or node.id in kept or node.element not in context.live:
            continue
        routes = (route for route in context.routes(node)[0] if not route.stays)
        route = next((r for r in routes if r.move == "call" or r.condition is True), None)
        if route is None or route.move == "call" or (route.target and returns):
            continue
        if skipped := _skipped(context, node):
            yield context.finding(
                "shadowed_route",
                route.element,
                f"The bot never waits at {names.node(node.id)}, since {_named(names, route)} has "
                f"no condition. So it never gets to {some(skipped)}.",
                f"Give that {design.nouns.transition} a condition, such as that the questions are "
                f"answered, or move the rest to a {design.nouns.node} that waits.",
                subject=node.id,
            )


def _skipped(context: LintContext, node: Node) -> list[str]:
    intents = context.index.handlers[node.id].intents if node.id in context.index.handlers else {}
    return [
        *(f"ask for {context.index.names.slot(question.slot)}" for question in node.questions),
        *(
            f"hear {context.index.names.intent(name)}"
            for name, own in intents.items()
            if not all(t.implicit for t in own)
        ),
    ]
