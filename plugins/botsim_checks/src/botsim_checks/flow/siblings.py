"""The odd one out among routes that were made alike."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from botsim_checks.flow import wording
from botsim_checks.flow.survey import FlowCheck, Survey, is_internal
from botsim_core import (
    LOCAL,
    NO_INPUT,
    NO_MATCH,
    Assign,
    Call,
    Finding,
    Node,
    Question,
    Say,
    Transition,
    plural,
    quote,
    slots_read,
    some,
)

# So many others must agree before one that does not is odd.
_AGREEING = 4
_MOVES = {
    "back": "lead to the previous step",
    "again": "lead to the same step again",
    "end": "lead to the end of the conversation",
    "return": "lead to the end of the dialog",
}


class OddOneOut(FlowCheck):
    """All siblings but one do a thing.

    Routes are siblings if they have one trigger at different nodes of a dialog, or if one node
    has them for the values of one slot, or for its own intents.
    """

    def findings(self, survey: Survey) -> Iterator[Finding]:
        index = survey.index
        inherited = {name for node in survey.design.nodes for name in node.inherits}
        apart: dict[Hashable, list[Transition]] = defaultdict(list)
        beside: dict[Hashable, list[Transition]] = defaultdict(list)
        for route in survey.design.transitions:
            node = survey.graph.node_of.get(route.element)
            if route.implicit or node is None or node.implicit or route.source in inherited:
                continue
            if route.intent or route.event:
                trigger = (route.intent, route.event, route.attempt, route.condition)
                # Yes and no mean something else after each question.
                intent = index.intents.get(route.intent or "")
                if intent is None or wording.polarity(intent, survey.language) is None:
                    apart[node.dialog, route.source in index.questions, trigger].append(route)
            elif tested := frozenset(slots_read(route.condition)):
                beside[route.source, tested].append(route)
        nouns = survey.design.nouns
        ways = plural(nouns.transition)
        for routes in apart.values():
            name = quote(str(routes[0].intent or routes[0].event))
            yield from self._lacking(survey, routes, f"{ways} for {name} in its {nouns.dialog}")
        for routes in beside.values():
            yield from self._lacking(survey, routes, f"{ways} beside it that test the same")
        yield from self._missing_handlers(survey, inherited)

    def _lacking(
        self, survey: Survey, routes: Sequence[Transition], others: str
    ) -> Iterator[Finding]:
        """A route that differs in many ways is of another kind, and no slip."""
        if len(routes) <= _AGREEING:
            return
        traits = [self._traits(survey, route) for route in routes]
        # A trait is the finding's subject, and so part of its id. Its words may change.
        targets = (survey.index.nodes.get(route.target or "") for route in routes)
        told = {_leading(survey, t): f"lead to {survey.name(t.element)}" for t in targets if t}
        counts = Counter(trait for own in traits for trait in own)
        usual = {trait for trait, count in counts.items() if count >= len(routes) - 1}
        for route, own in zip(routes, traits, strict=True):
            lacking = sorted(usual - own)
            extra = {trait.split()[0] for trait in own if counts[trait] == 1}
            if len(lacking) == 1 and extra <= {"lead"} & {lacking[0].split()[0]}:
                trait = told.get(lacking[0], lacking[0].replace(LOCAL, survey.design.nouns.local))
                yield survey.finding(
                    "odd_one_out",
                    route.element,
                    f"The {len(routes) - 1} other {others} all "
                    f"{trait}, "
                    f"and {survey.name(route.element)} does not.",
                    "Make it like the others, or accept this if the difference is meant.",
                    lacking[0],
                )

    def _traits(self, survey: Survey, route: Transition) -> set[str]:
        target = survey.index.nodes.get(route.target or "")
        traits = {_leading(survey, target)} if target else set()
        traits.update([_MOVES[route.move]] if route.move in _MOVES else ())
        for action in survey.actions[route.element]:
            if isinstance(action, Say):
                traits.add("say something")
            elif isinstance(action, Call):
                traits.add("call a webhook")
            elif isinstance(action, Assign) and not is_internal(action.slot):
                traits.add(f"{'clear' if action.value is None else 'set'} {quote(action.slot)}")
        return traits

    def _missing_handlers(self, survey: Survey, inherited: set[str]) -> Iterator[Finding]:
        """Siblings are questions, or nodes with handlers: those of a dialog, or of the bot."""
        hubs, nouns = {*inherited, survey.design.start}, survey.design.nouns
        families: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(dict)
        for node in (node for node in survey.design.nodes if not node.implicit):
            parts: tuple[Node | Question, ...] = (node, *node.questions)
            for part in parts:
                handlers = survey.index.handlers.get(part.id)
                events = handlers.events.values() if handlers else ()
                own = set(_handled(route for routes in events for route in routes))
                kind = f"{plural(nouns.node)} with handlers" if part is node else "questions"
                # A step that handles only a webhook's failure does not wait for the user.
                waits = not {NO_MATCH, NO_INPUT}.isdisjoint(
                    route.event for routes in events for route in routes if not route.implicit
                )
                if part is not node or (waits and node.id not in hubs):
                    families[f"{kind} in its {nouns.dialog}", node.dialog][part.element] = own
                    families[f"{kind} in the bot", ""][part.element] = own
        for (others, _), members in families.items():
            counts = Counter(event for own in members.values() for event in own)
            usual = {e for e, count in counts.items() if count == len(members) - 1 >= _AGREEING}
            for element, own in members.items():
                if lacking := sorted(usual - own):
                    yield survey.finding(
                        "odd_one_out",
                        element,
                        f"The {len(members) - 1} other {others} all handle {some(lacking)}, and "
                        f"{survey.name(element)} does not.",
                        "Add the handler, or accept this if the difference is meant.",
                        "handlers",
                    )


def _leading(survey: Survey, target: Node) -> str:
    return f"lead to {survey.index.place(target.element).element}"


def _handled(routes: Iterable[Transition]) -> Iterator[str]:
    for route in routes:
        if not route.implicit:
            event = quote(str(route.event).replace("_", "-"))
            yield f"{event} number {route.attempt}" if route.attempt else event
