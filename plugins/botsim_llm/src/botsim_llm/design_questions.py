"""What to ask a model about a design: each a short conversation that the design leads to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from botsim_core import (
    BotDesign,
    DesignedTurn,
    Expr,
    Graph,
    Index,
    Language,
    Line,
    Message,
    Term,
    designed_turns,
    has_question_mark,
    words,
)
from botsim_llm.questions import Kind, Question

_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
# The first words of a reply tell what it is about.
_MESSAGES, _CHARACTERS = 2, 400


class DesignQuestion(NamedTuple):
    """A `question` whose fault would lie at `element`. `subject` is an intent or a slot."""

    question: Question
    element: str
    subject: str


def design_questions(design: BotDesign, language: Language) -> list[DesignQuestion]:
    """Ask once about each route, and once for each wording, by the surest turn that has it."""
    index = Index(design)
    routes: dict[object, DesignQuestion] = {}
    wordings: dict[object, DesignQuestion] = {}
    turns = [t for t in designed_turns(Graph(index)) if t.messages and not (t.problem or t.failed)]
    for turn in sorted(turns, key=lambda turn: not turn.sure):
        for each in _of_turn(turn, index, language):
            routes.setdefault((each.element, each.subject), each)
    for each in (*routes.values(), *_of_slots(index)):
        asked = each.question
        wordings.setdefault((asked.kind, asked.about, *asked.lines), each)
    return list(wordings.values())


def _of_turn(turn: DesignedTurn, index: Index, language: Language) -> Iterator[DesignQuestion]:
    reply = _lines(turn.messages[:_MESSAGES])
    asked = _lines(turn.before.messages[-1:]) if turn.before else []
    route = next(filter(None, map(index.transition, turn.trail)), None)
    # A call may say what the design's own words leave out.
    if not (reply and route) or any(call.speaks for _, call in turn.calls):
        return

    def ask(kind: Kind, before: Sequence[Line], said: str, subject: str) -> DesignQuestion:
        lines = [*before, Line(speaker="user", text=said), *reply]
        return DesignQuestion(Question(kind=kind, lines=lines), route.element, subject)

    is_asked = bool(asked) and has_question_mark(asked[-1].text)
    if intent := index.intents.get(turn.intent or ""):
        phrases = sorted((u.text for u in intent.utterances if u.text.strip()), key=len)
        replies = {*language.yes, *language.no}
        if short := next((text for text in phrases if words(text) in replies), ""):
            yield from [ask("choice", asked, short, intent.id)] if is_asked else ()
        elif phrases:
            follows = is_asked and route.source != index.design.start
            yield ask("fit", asked if follows else (), phrases[len(phrases) // 2], intent.id)
    elif turn.heard == "answer" and turn.before and turn.before.question and is_asked:
        slot = turn.before.question.slot
        if said := _answer_for(route.condition, slot, language):
            yield ask("choice", asked, said, slot)


def _answer_for(condition: Term, slot: str, language: Language) -> str:
    """Return the answer with which a condition holds, if it plainly names one."""
    read = Expr("slot", slot)
    value: Term = None
    if condition == read:
        value = True
    elif isinstance(condition, Expr):
        others = [term for term in condition.args if term != read]
        if condition.op == "and":
            return next(filter(None, (_answer_for(t, slot, language) for t in others)), "") or (
                _answer_for(read, slot, language) if read in condition.args else ""
            )
        if condition.op == "not" and not others:
            value = False
        elif condition.op == "eq" and len(others) == 1:
            value = others[0]
    if isinstance(value, bool) or value in ("true", "false"):
        return next(iter(language.yes if value in (True, "true") else language.no), "")
    return value if isinstance(value, str) else ""


def _of_slots(index: Index) -> Iterator[DesignQuestion]:
    prompts = {message.owner: message for message in index.messages.values()}
    for question in index.questions.values():
        name = _JOINTS.sub(" ", question.slot.rpartition(".")[2]).strip().lower()
        prompt = prompts.get(question.element)
        if lines := _lines([prompt]) if prompt and len(name) > 2 else []:
            asked = Question(kind="slot", lines=lines, about=name)
            yield DesignQuestion(asked, question.element, question.slot)


def _lines(messages: Sequence[Message]) -> list[Line]:
    texts = (t.source for message in messages for t in message.templates[:1] if not t.is_blank)
    return [Line(speaker="bot", text=text[:_CHARACTERS]) for text in texts]
