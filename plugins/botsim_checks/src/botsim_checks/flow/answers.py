"""What becomes of a user's answers: asked for again, never used, or kept for the next task."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from botsim_checks.flow.survey import FlowCheck, Survey, quoted
from botsim_core import (
    LOCAL,
    Assign,
    Call,
    Element,
    Finding,
    Kind,
    Node,
    Question,
    Say,
    quote,
    some,
)

# A bot rightly remembers who the user is.
_PERSONAL = re.compile(
    r"name|phone|mail|account|zip|post|address|birth|dob|\bid|id\b|pin|ssn|card|user|customer|member"
    r"|language|\bage|gender|login|password|code|number",
    re.IGNORECASE,
)
_PERSONAL_TYPES = ("person", "first_name", "last_name", "phone", "email", "zip", "address")
# Each question's search is cut off after this many elements.
_MAX_STEPS = 1500


class AskedTwice(FlowCheck):
    """The user gives a value, and is at once asked for it."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        questions = {question.slot for question in survey.index.questions.values()}
        for turn in survey.turns:
            asked, before = turn.question, turn.before
            if asked is None or before is None or turn.calls or not turn.sure:
                continue
            if (intent := survey.index.intents.get(turn.intent or "")) and (
                asked.slot not in intent.slots
            ):
                marked = {span.slot for phrase in intent.utterances for span in phrase.spans}
                for slot, entity in intent.slots.items():
                    is_lost = (
                        slot in marked and slot not in survey.readers and slot not in questions
                    )
                    if is_lost and entity == asked.entity:
                        yield survey.finding(
                            "asked_twice",
                            asked.element,
                            f"The intent {quote(intent.id)} stores the user's value as "
                            f"{quote(slot)}, which nothing reads. The bot then asks for the same "
                            f"kind of value as {quote(asked.slot)}.",
                            f"Call both {quote(asked.slot)}, so that the question is skipped.",
                            slot,
                            also=[intent.element],
                        )
            first = before.question
            if turn.heard == "answer" and first and first is not asked and turn.messages:
                is_alone = len(turn.messages) == 1 and first.entity == asked.entity
                if is_alone and _prompts(first) == _prompts(asked) != []:
                    yield survey.finding(
                        "asked_twice",
                        asked.element,
                        f"The user answers {quoted(turn.messages[0])} for {quote(first.slot)}, and "
                        f"hears the same words again, now for {quote(asked.slot)}.",
                        f"Give {quote(asked.slot)} a question of its own.",
                        also=[first.element],
                    )


def _prompts(question: Question) -> list[tuple[str, ...]]:
    return [action.texts for action in question.prompt if isinstance(action, Say) and action.texts]


class AnswerUnused(FlowCheck):
    """Nothing reads an answer, and no call or person that could comes after it.

    Some bots collect answers for the program around them. So it takes a dialog that uses most.
    """

    def findings(self, survey: Survey) -> Iterator[Finding]:
        dialogs: dict[str, list[tuple[Node, Question]]] = defaultdict(list)
        for node in survey.design.nodes:
            dialogs[node.dialog] += [(node, question) for question in node.questions]
        # Lint's own check tells of a misspelt name, which is why the right one is not read.
        unset = survey.readers.keys() - survey.index.user_slots
        for asked in dialogs.values():
            unused = [(n, q) for n, q in asked if q.slot not in survey.readers and q.slot[0] != "$"]
            for node, question in unused if 2 * len(unused) <= len(asked) else ():
                # With no dialogs, any later request may pass the answer on.
                if (not node.dialog and node.element in survey.before_code) or any(
                    OSA.distance(question.slot, slot) <= 2 for slot in unset
                ):
                    continue
                following = survey.graph.within_task([node.element])[:_MAX_STEPS]
                actions = (a for element in following for a in survey.actions.get(element, ()))
                routes = map(survey.index.transition, following)
                if not any(map(_hands_over, actions)) and not any(
                    route and route.move == "leave" for route in routes
                ):
                    yield survey.finding(
                        "answer_unused",
                        question.element,
                        f"The bot asks for {quote(question.slot)}, and never uses the answer: no "
                        "message or condition reads it, and no webhook comes after it.",
                        "Use the answer, or do not ask. If the program around the bot reads it, "
                        "accept this.",
                        question.slot,
                    )


def _hands_over(action: object) -> bool:
    return isinstance(action, Call) or (
        isinstance(action, Say) and not action.texts and not action.buttons
    )


class StaleAnswer(FlowCheck):
    """A user can finish a task and ask for it again, and nothing has cleared its answers."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        stale: dict[str, list[Question]] = defaultdict(list)
        for node in survey.design.nodes:
            for question in node.questions if node.element in survey.graph.reachable else ():
                system = survey.index.vocabulary(question.entity).entity.system
                is_personal = _PERSONAL.search(question.slot) or system in _PERSONAL_TYPES
                is_own = not is_personal and not question.slot.startswith(("$", LOCAL))
                if is_own and self._comes_back(survey, node, question):
                    stale[node.dialog or node.id].append(question)
        for first, *others in stale.values():
            slots = some(quote(question.slot) for question in (first, *others))
            yield survey.finding(
                "stale_answer",
                first.element,
                f"A user who comes to {survey.name(survey.index.asked_at[first.id].element)} for a "
                f"second task is not asked for {slots} again. Nothing has cleared the earlier "
                "answer, so the bot goes on with it.",
                f"Clear {slots} when the task is done, or when it begins.",
                also=(question.element for question in others),
            )

    def _comes_back(self, survey: Survey, node: Node, question: Question) -> bool:
        """Follow the routes that the answer opens, out of the dialog, and back in by a request."""
        index, graph = survey.index, survey.graph

        def keeps(element: str) -> bool:
            return not any(
                (isinstance(action, Assign) and action.slot == question.slot)
                or (isinstance(action, Call) and action.open)
                for action in survey.actions.get(element, ())
            )

        if not all(map(keeps, (Kind.DESIGN.of("each_turn"), node.element))):
            return False
        own = [route.element for route in index.routes(node) if not route.stays]
        todo = [(element, False) for element in own if keeps(element)]
        seen = set(todo)
        for element, has_left in todo:
            if len(todo) > _MAX_STEPS:
                break
            route, here = index.transition(element), index.node(element)
            if route and (route.event or route.move == "end"):
                continue
            if here is node and has_left:
                return True
            has_left = (
                has_left or bool(here and here.dialog != node.dialog) or element == graph.start
            )
            returns = route is not None and route.move == "return"
            after: list[Element] = [graph.start] if returns else list(graph.after(element))
            for following in after:
                # Until the task is done, the user keeps to it.
                strays = not has_left and following.kind is Kind.INHERITED
                if not strays and keeps(following) and (following, has_left) not in seen:
                    seen.add((following, has_left))
                    todo.append((following, has_left))
        return False
