"""Choices that change nothing."""

from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from botsim_checks.flow import wording
from botsim_checks.flow.survey import FlowCheck, Survey
from botsim_core import Call, Finding, Kind, Node, Say, Transition, quote, slots_read


def _effect(survey: Survey, route: Transition) -> tuple[object, ...]:
    """Return all that taking a route does. A node that only answers counts by what it does."""
    node = survey.index.nodes.get(route.target or "")
    answers = node and node.final and not node.questions and node.id not in survey.index.handlers
    actions = (*route.actions, *(node.actions if node and answers else ()))
    done = [evolve(action, place=None) if isinstance(action, Say) else action for action in actions]
    return done, route.move, None if answers else route.target, route.raises


class SameOutcome(FlowCheck):
    """Yes and no, or all the answers that a node's routes tell apart, lead to the same."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        polarity = {
            intent.id: wording.polarity(intent, survey.language) for intent in survey.design.intents
        }
        for handlers in survey.index.handlers.values():
            saying: dict[bool | None, list[Transition]] = defaultdict(list)
            for name, routes in handlers.intents.items():
                saying[polarity.get(name)] += [] if routes[0].implicit else routes[:1]
            refusals = {route.condition: route for route in reversed(saying[False])}
            for yes in saying[True]:
                if (no := refusals.get(yes.condition)) and self._are_alike(survey, yes, no):
                    answers = f"The intents {quote(str(yes.intent))} and {quote(str(no.intent))}"
                    yield self._finding(survey, no, yes, answers)
        for node in survey.design.nodes:
            yield from self._of_answers(survey, node)

    def _of_answers(self, survey: Survey, node: Node) -> Iterator[Finding]:
        routes = [t for t in survey.index.routes(node) if not t.stays] if node.questions else []
        tested = {slot for route in routes for slot in slots_read(route.condition)}
        for question in node.questions:
            if (
                tested == {question.slot}
                and len({route.condition for route in routes}) > 1
                and all(self._are_alike(survey, routes[0], route) for route in routes[1:])
                and {*survey.readers[question.slot]} <= {route.element for route in routes}
            ):
                answers = f"All the answers for {quote(question.slot)} that the routes tell apart"
                yield self._finding(survey, routes[0], routes[-1], answers)

    def _are_alike(self, survey: Survey, one: Transition, other: Transition) -> bool:
        """A webhook, or a node that is given the intent, may still tell the two apart."""
        target = survey.actions.get(Kind.NODE.of(one.target or ""), ())
        actions = (*survey.actions[one.element], *target)
        hands_on = one.forwards_intent or any(isinstance(action, Call) for action in actions)
        return _effect(survey, one) == _effect(survey, other) and not hands_on

    def _finding(self, survey: Survey, one: Transition, other: Transition, answers: str) -> Finding:
        target = survey.index.nodes.get(one.target or "")
        is_one = target and one.target == other.target
        where = (
            f"lead to {survey.name(target.element)}" if target and is_one else "get the same reply"
        )
        return survey.finding(
            "same_outcome",
            one.element,
            f"{answers} {where} and do the same, so the user's answer changes nothing.",
            "Send each answer where it belongs. If the answer does not matter, do not ask.",
            also=[other.element],
        )
