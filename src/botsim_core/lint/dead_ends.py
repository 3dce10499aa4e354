"""Where a user is left stranded: dead ends."""

from collections.abc import Iterator

from attrs import evolve

from botsim_core.api.design import NO_MATCH, Assign, Expr, Node, Transition
from botsim_core.api.finding import Finding
from botsim_core.design.logic import all_of, negation
from botsim_core.design.operators import slot_of, slots_read
from botsim_core.lint.conditions import Case, describe_case, example, is_worded, simplified
from botsim_core.lint.context import LintContext
from botsim_core.lint.never_taken import NeverTaken, slots_changed
from botsim_core.lint.orphans import Orphans
from botsim_core.text.words import some

_SYMPTOMS = ("silent",)


def dead_ends(context: LintContext, orphans: Orphans) -> Iterator[Finding]:
    design = context.design
    listening = {
        source
        for source, handlers in context.index.handlers.items()
        if handlers.intents or any(not t.stays for t in handlers.events.get(NO_MATCH, ()))
    }
    for node in design.nodes:
        element = node.element
        hears = not listening.isdisjoint((node.id, *node.shares, *node.inherits))
        rests = node.final or node.subagent or (hears and (node.waits or node.id == design.start))
        routes, complete = context.routes(node)
        if rests or not complete or element not in context.live:
            continue
        is_gap = not all(route.stays for route in routes)
        found = (
            _missing_case(context, node, routes) if is_gap else _no_route(context, orphans, node)
        )
        if found is None:
            continue
        # With intents of its own it has a way on, though it is not marked as waiting for one.
        case = None if node.id in listening else context.proofs.dead_ends.get(node.id)
        if case and is_gap:
            found = _gap(context, node, routes, case)
        yield found if case is None else evolve(found, severity="error")


def _finding(context: LintContext, node: Node, message: str, new_route: str) -> Finding:
    """A route whose condition cannot hold is likely the one that was meant to lead on."""
    own = context.index.handlers[node.id].conditions if node.id in context.index.handlers else ()
    leaving = (route for route in own if not (route.stays or route.implicit))
    broken = [route for route in leaving if context.never_taken.get(route.id) == NeverTaken()]
    names = context.index.names
    route = f"a {names.nouns.transition} from {names.node(node.id)} {new_route}"
    fix = f"Add {route}."
    if broken:
        fix = (
            f"Correct the condition {some(_condition(context, each) for each in broken)}, which "
            f"cannot hold. Or else add {route}."
        )
    also = tuple(route.element for route in broken)
    return context.finding("dead_end", node.element, message, fix, explains=_SYMPTOMS, also=also)


def _no_route(context: LintContext, orphans: Orphans, node: Node) -> Finding:
    after = orphans.claim_after(node)
    names = context.index.names
    target = f"{names.node(after)}, to which nothing leads" if after else "the next step"
    message = (
        f"{'Once its questions are answered, the' if node.questions else 'The'} bot stops at "
        f"{names.node(node.id)}: no {names.nouns.transition} leads on, and the conversation does "
        "not end."
    )
    return _finding(context, node, message, f"to {target}, or to an end")


def _missing_case(context: LintContext, node: Node, routes: list[Transition]) -> Finding | None:
    leaving = [route for route in routes if not route.stays]
    tested = {slot for route in leaving for slot in slots_read(route.condition)}
    changes = (slots_changed(route.actions) for route in routes if route.stays)
    if any(changed is None or changed & tested for changed in changes):
        return None
    asked = {question.slot for question in node.questions}
    # The last answer has just filled its slot, and the others are filled too.
    conditions = (simplified(r.condition, node, filled=asked, just_filled=True) for r in leaving)
    case = example(context.sources, all_of(map(negation, conditions)), likely=True)
    slots = [slot_of(subject) for subject in case or ()]
    # Which values the design's own slots have together depends on the way here.
    entities, constants = context.sources.entities, context.sources.constants
    own = [slot for slot in slots if slot and slot not in asked]
    if case is None or sum(slot not in entities or slot in constants for slot in own) > 1:
        return None
    # A value that the node's own routes set on the way out is its state, and may never come back.
    marks = {(a.slot, a.value) for r in leaving for a in r.actions if isinstance(a, Assign)}
    if any(value is not None and (slot_of(s), value) in marks for s, value in case.items()):
        return None
    return _gap(
        context, node, routes, case if all(slot_of(s) or is_worded(s) for s in case) else {}
    )


def _gap(context: LintContext, node: Node, routes: list[Transition], case: Case) -> Finding:
    when = describe_case(case, context.index.names)
    fix = f"that is taken when {when}" if when else "for the other cases"
    conditions = some((_condition(context, route) for route in routes if not route.stays), " or ")
    message = (
        f"The bot stops at {context.index.names.node(node.id)} when "
        f"{when or 'none of its conditions holds'}: it goes on only when {conditions}."
    )
    return _finding(context, node, message, f"{fix}, or a last one with no condition")


def _condition(context: LintContext, route: Transition) -> str:
    match route.condition:
        case Expr("and", (Expr("answered"), condition)):
            return context.index.names.condition(condition)
    return context.index.names.condition(route.condition)
