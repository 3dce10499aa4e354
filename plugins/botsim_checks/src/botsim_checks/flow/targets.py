"""A request that leads to another request's dialog."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_checks.flow.survey import FlowCheck, Survey
from botsim_checks.text.prose import name_words
from botsim_checks.text.topics import topic_stems
from botsim_core import Finding, Transition, quote


def _stems(name: str) -> set[str]:
    return topic_stems(name_words(name))


class WrongTarget(FlowCheck):
    """Elsewhere an intent leads to the dialog that is named after it, and here to a neighbour's."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        nodes = survey.index.nodes
        entering: dict[str, list[tuple[Transition, str]]] = defaultdict(list)
        for route in survey.design.transitions:
            source, target = survey.graph.node_of.get(route.element), nodes.get(route.target or "")
            if route.intent and target and not (source and source.dialog == target.dialog):
                entering[route.intent].append((route, target.dialog))
        # By intent, the dialog whose name has a word of its own name.
        own = {
            intent: dialog
            for intent, routes in entering.items()
            for _, dialog in routes
            if _stems(intent) & _stems(dialog)
        }
        for intent, routes in entering.items():
            for route, dialog in routes if intent in own else ():
                owner = next((name for name, its in own.items() if its == dialog), None)
                twins = (
                    r for r, its in routes if its == own[intent] and r.condition == route.condition
                )
                if owner and not _stems(intent) & _stems(dialog) and (twin := next(twins, None)):
                    yield survey.finding(
                        "wrong_target",
                        route.element,
                        f"Here the intent {quote(intent)} leads to {quote(dialog)}, as "
                        f"{quote(owner)} does. At {survey.name(twin.element)} it leads to "
                        f"{quote(own[intent])}.",
                        f"Lead it to {quote(own[intent])}, unless the difference is meant.",
                    )
