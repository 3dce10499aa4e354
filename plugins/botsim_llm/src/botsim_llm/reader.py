"""The check `reader`: a model's second opinion on the design, and on each conversation."""

import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import NamedTuple

from botsim_core import (
    ENGLISH,
    BotDesign,
    BotsimError,
    Case,
    CaseJudgement,
    Context,
    Fault,
    Finding,
    Goal,
    Index,
    Line,
    counted,
    quote,
)
from botsim_llm.design_questions import DesignQuestion, design_questions
from botsim_llm.documents import Documents
from botsim_llm.model import Model, all_of, tokens_in, wait_for
from botsim_llm.options import ReaderOptions
from botsim_llm.questions import Kind, Opinion, Question, opinion_on
from botsim_llm.quoting import script
from botsim_llm.trial import READING, Trial
from botsim_llm.turns import TURN_TOKENS, turns_of


class _Words(NamedTuple):
    cause: str
    thought: str
    remedy: str


_WORDS: dict[Kind, _Words] = {
    "fit": _Words(
        "unfit_answer",
        "{quote} does not fit what the user said{said}",
        "If that is so, move the reply to its own intent, or reword it.",
    ),
    "consistency": _Words(
        "self_contradiction",
        "{quote} contradicts the bot's own {other}",
        "If that is so, correct the one that is wrong.",
    ),
    "documents": _Words(
        "contradicts_documents",
        "{quote} contradicts the documents, which say {other}",
        "If that is so, correct the bot or the document.",
    ),
    "rule": _Words(
        "rule_broken",
        "{quote} breaks the rule {about}",
        "If that is so, mend the bot. If not, word the rule more exactly.",
    ),
    "choice": _Words(
        "reversed_question",
        "{quote} is the opposite of what the user chose{said}",
        "If that is so, swap the routes or reword the question.",
    ),
    "slot": _Words(
        "reversed_question",
        "{quote} does not ask for what is stored as {about}",
        "If that is so, reword the question or store its answer elsewhere.",
    ),
}
_UNPROVED = "the model thinks that it is broken, and could not quote the words that show it"


class _Asked(NamedTuple):
    """`first` numbers the line with which the question's part of the conversation begins."""

    question: Question
    first: int
    rule: Case | None = None


class Reader:
    """The `DesignCheck` and `OpinionCheck`."""

    def __init__(self, options: ReaderOptions, context: Context) -> None:
        if idle := [name for name in options.gates if name not in options.questions]:
            raise BotsimError(f"checks.reader.gates has {idle[0]!r}, and its `questions` do not.")
        if "documents" in options.gates and not options.documents:
            raise BotsimError("checks.reader.gates has 'documents', and no documents are named.")
        self.options = options
        self.language = context.language or ENGLISH
        self.model = Model(options, context)
        self.trial = Trial(self.model, READING, "a reader")
        self.documents = Documents(options.documents)

    def check_design(self, design: BotDesign) -> list[Finding]:
        """This comes first in a run, so a model that is refused has cost no conversation."""
        wait_for(self.trial.require())
        if not (asked := self._of_design(design)):
            return []
        note = "Reading the design takes %s, of about %s tokens in all, less what is cached."
        size = f"{self.design_estimate(design):,}"
        logging.getLogger(__name__).warning(note, counted(len(asked), "request"), size)
        opinions = wait_for(all_of(opinion_on(self.model, each.question) for each in asked))
        index, is_gate = Index(design), "design" in self.options.gates
        found = {
            (each.element, each.subject): self._finding(each, opinion, index, is_gate=is_gate)
            for each, opinion in zip(asked, opinions, strict=True)
            if opinion.verdict == "fault"
        }
        return list(found.values())

    def _of_design(self, design: BotDesign) -> list[DesignQuestion]:
        return design_questions(design, self.language) if "design" in self.options.questions else []

    def _finding(
        self, asked: DesignQuestion, opinion: Opinion, index: Index, *, is_gate: bool
    ) -> Finding:
        message, remedy = self._advice(asked.question, opinion, asked.subject)
        return Finding(
            cause=_WORDS[asked.question.kind].cause,
            severity="error" if is_gate else "warning",
            where=str(index.place(asked.element)),
            message=message,
            suggestion=remedy,
            element=asked.element,
            subject=asked.subject,
            transcript=tuple(asked.question.lines),
            opinion=self.model.name,
        )

    async def opinions(
        self, goal: Goal, transcript: Sequence[Line], rules: Sequence[Case]
    ) -> AsyncIterator[Fault | CaseJudgement]:
        await self.trial.require()
        asked = list(self._of_conversation(transcript, rules))
        opinions = await all_of(opinion_on(self.model, each.question) for each in asked)
        for each, opinion in zip(asked, opinions, strict=True):
            if opinion.verdict == "fault":
                yield self._fault(each, opinion)
            if each.rule and opinion.verdict != "unrelated":
                doubted = opinion.verdict == "unproved" and each.rule.gate
                if doubted or opinion.verdict != "unproved":
                    yield CaseJudgement(case=each.rule.id, doubt=_UNPROVED if doubted else "")

    def _of_conversation(self, lines: Sequence[Line], rules: Sequence[Case]) -> Iterator[_Asked]:
        wanted, most = self.options.questions, self.options.characters
        for first, part in _parts(lines, most):
            replies = [line.text for line in part if line.speaker == "bot" and line.text]
            if not replies:
                continue
            if "fit" in wanted and any(line.speaker == "user" for line in part):
                yield _Asked(Question(kind="fit", lines=part), first)
            if "consistency" in wanted and len(replies) > 1:
                yield _Asked(Question(kind="consistency", lines=part), first)
            for rule in rules:
                yield _Asked(Question(kind="rule", lines=part, about=rule.in_words), first, rule)
            if "documents" in wanted and self.documents.size:
                about = self.documents.about(" ".join(line.text for line in part), most)
                yield _Asked(Question(kind="documents", lines=part, about=about), first)

    def _fault(self, asked: _Asked, opinion: Opinion) -> Fault:
        question, rule = asked.question, asked.rule
        is_gate = rule.gate if rule else question.kind in self.options.gates
        return Fault(
            cause=_WORDS[question.kind].cause,
            severity="error" if is_gate else "warning",
            element=rule.id if rule else "",
            where=rule.where if rule else "",
            line=asked.first + opinion.line,
            observed=opinion.quote,
            expected=opinion.other,
            advice=self._advice(question, opinion, rule.name if rule else ""),
            opinion=self.model.name,
        )

    def _advice(self, question: Question, opinion: Opinion, about: str) -> tuple[str, str]:
        """Nothing of the model's own wording is passed on, only what it quotes."""
        told, before = _WORDS[question.kind], question.lines[: opinion.line]
        said = [quote(line.text) for line in before if line.speaker == "user"][-1:]
        if question.kind == "choice":
            said = [f"{said[0]} to {quote(before[0].text)}"]
        thought = told.thought.format(
            quote=quote(opinion.quote),
            other=quote(opinion.other),
            about=quote(about),
            said="".join(f", {text}" for text in said),
        )
        return f"In the opinion of the model {quote(self.model.name)}, {thought}.", told.remedy

    def design_estimate(self, design: BotDesign) -> int:
        return sum(each.question.prompt.size + 10 for each in self._of_design(design))

    def estimate(self, goal: Goal, rules: Sequence[Case]) -> int:
        turns = goal.logged.turns if goal.logged else ()
        size = sum(tokens_in(" ".join((t.text or "", *t.reply.messages))) for t in turns)
        calls = sum(len(t.reply.trace.call_details) for t in turns if t.reply.trace)
        size = size + 120 * calls or TURN_TOKENS * turns_of(goal)
        two = [Line(speaker="user", text="a"), *[Line(speaker="bot", text="b")] * 2]
        return sum(each.question.prompt.size + size for each in self._of_conversation(two, rules))


def _parts(lines: Sequence[Line], most: int) -> Iterator[tuple[int, Sequence[Line]]]:
    """Cut a long conversation into parts that overlap, so that every line is read."""
    sizes, first = [len(script([line], calls=True)) for line in lines], 0
    while True:
        end = min(first + 2, len(lines))
        while end < len(lines) and sum(sizes[first : end + 1]) <= most:
            end += 1
        yield first, lines[first:end]
        if end == len(lines):
            return
        first = max(end - 2, first + 1)
