"""Questions that take only a few answers, and never say which."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.design.finding import Finding
from botsim_core.design.model import NO_MATCH, Action, Call, Node, Question, Say, flatten
from botsim_core.design.text import some
from botsim_core.remediate.lint.survey import Survey

# A longer list, as of cities, is meant to hold whatever users say unprompted.
MAX_MENU = 12


def forms_without_retry(survey: Survey) -> Iterator[Finding]:
    """To be asked again is help enough, unless the user has to guess what the bot takes."""
    arrivals: dict[str | None, list[Action]] = defaultdict(list)
    for transition in survey.design.transitions:
        arrivals[transition.target] += transition.actions
    for node in survey.design.nodes:
        if node.implicit or _has_retry(survey, node.id) or f"node:{node.id}" not in survey.live:
            continue
        bare = [
            question
            for question in node.questions
            if _is_a_menu(survey, question)
            and not _has_retry(survey, question.id)
            and not _is_told(survey, node, question, arrivals[node.id])
        ]
        if bare:
            slots = some(question.slot for question in bare)
            values = survey.index.vocabulary(bare[0].entity).entity.values
            yield survey.finding(
                "no_retry",
                f"question:{bare[0].id}",
                f"The form of {node.id} takes only a few answers for {slots}, names none of them, "
                "and has no retry: a user who guesses wrong hears the same question again.",
                f"Name the answers in the question or in a retry message, as for {bare[0].slot}: "
                f"{some(value.wordings[0] for value in values)}.",
                also=tuple(f"question:{question.id}" for question in bare[1:]),
            )


def _is_a_menu(survey: Survey, question: Question) -> bool:
    vocabulary = survey.index.vocabulary(question.entity)
    entity = vocabulary.entity
    is_listed = vocabulary.closed and not (entity.patterns or entity.learnt)
    return is_listed and len(entity.values) <= MAX_MENU


def _has_retry(survey: Survey, source: str) -> bool:
    """The platform's own way out counts too, as to a fallback dialog."""
    found = survey.index.handlers.get(source)
    handlers = found.events.get(NO_MATCH, ()) if found else ()
    return any(not handler.implicit or handler.move == "call" for handler in handlers)


def _is_told(survey: Survey, node: Node, question: Question, arrivals: list[Action]) -> bool:
    """Buttons, a listed value, or words that the export does not hold come with the question."""
    vocabulary = survey.index.vocabulary(question.entity)
    staying = (a for route in survey.routes(node)[0] if route.stays for a in route.actions)
    for action in flatten((*question.prompt, *node.actions, *staying, *arrivals)):
        if isinstance(action, Call) and action.speaks:
            return True
        if isinstance(action, Say) and (
            action.buttons or not action.texts or any(map(vocabulary.listed_in, action.texts))
        ):
            return True
    return bool(question.choices)
