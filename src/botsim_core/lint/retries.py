"""Questions that take only a few answers, and never say which."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.api.design import NO_MATCH, Action, Call, Node, Question, Say, flatten
from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.lint.context import LintContext
from botsim_core.text.words import capital, listing

# A longer list, as of cities, is meant to hold whatever users say unprompted.
MAX_MENU = 12


def forms_without_retry(context: LintContext) -> Iterator[Finding]:
    """To be asked again is help enough, unless the user has to guess what the bot takes."""
    arrivals: dict[str | None, list[Action]] = defaultdict(list)
    for transition in context.design.transitions:
        arrivals[transition.target] += transition.actions
    for node in context.design.nodes:
        if node.implicit or _has_retry(context, node.id) or node.element not in context.live:
            continue
        bare = [
            question
            for question in node.questions
            if _is_a_menu(context, question)
            and not _has_retry(context, question.id)
            and not _names_its_answers(context, node, question, arrivals[node.id])
        ]
        if bare:
            names = context.index.names
            slots = names.some(Kind.SLOT.of(question.slot) for question in bare)
            values = context.index.vocabulary(bare[0].entity).entity.values
            yield context.finding(
                "no_retry",
                bare[0].element,
                f"{capital(names.node(node.id))} takes only a few answers for {slots}, names none "
                "of them, and has no retry: a user who guesses wrong hears the same question "
                "again.",
                "Name the answers in the question or in a retry message, as for "
                f"{names.slot(bare[0].slot)}: {listing(value.wordings[0] for value in values)}.",
                also=tuple(question.element for question in bare[1:]),
            )


def _is_a_menu(context: LintContext, question: Question) -> bool:
    vocabulary = context.index.vocabulary(question.entity)
    entity = vocabulary.entity
    is_listed = vocabulary.closed and not (entity.patterns or entity.learnt)
    return is_listed and len(entity.values) <= MAX_MENU


def _has_retry(context: LintContext, source: str) -> bool:
    """What the platform does by itself counts too, as its own retry or a fallback dialog."""
    found = context.index.handlers.get(source)
    return bool(found and found.events.get(NO_MATCH))


def _names_its_answers(
    context: LintContext, node: Node, question: Question, arrivals: list[Action]
) -> bool:
    """Buttons, a listed value, or words that the export does not hold come with the question."""
    vocabulary = context.index.vocabulary(question.entity)
    staying = (a for route in context.routes(node)[0] if route.stays for a in route.actions)
    for action in flatten((*question.prompt, *node.actions, *staying, *arrivals)):
        if isinstance(action, Call) and action.speaks:
            return True
        if isinstance(action, Say) and (
            action.buttons or not action.texts or any(map(vocabulary.listed_in, action.texts))
        ):
            return True
    return bool(question.choices)
