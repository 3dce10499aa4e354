"""A way through the old design, as what the user gives and what comes of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from botsim_core.api.design import Question
from botsim_core.api.element import Element, Kind
from botsim_core.api.migration import Input, Way
from botsim_core.design.index import Message
from botsim_core.design.operators import ORDERINGS
from botsim_core.generate.migration.walk import FoundTask, Walk, facts_of
from botsim_core.generate.search_nodes import SearchNode
from botsim_core.symbolic.unknowns import Facts, Unknown
from botsim_core.text.replies import is_closing, sentences_of
from botsim_core.text.words import show, words

_TEXTS, _CHOICES = 3, 30


def wordings(messages: Iterable[Message]) -> tuple[str, ...]:
    texts = (" ".join("…".join(t.parts).split()) for m in messages for t in m.templates)
    return tuple(dict.fromkeys(texts))


def messages_at(points: Iterable[SearchNode]) -> list[Message]:
    return [due.message for point in points for due in point.path.said if due.message]


def filled_wordings(points: Iterable[SearchNode]) -> Iterator[str]:
    """Yield what is said, with the values that the design itself fixes, such as a price."""
    for due in (due for point in points for due in point.path.said):
        fixed = {name: show(held.value) for name, held in due.values.items() if held.literal}
        for template in due.message.templates if due.message else ():
            yield " ".join(template.render({n: fixed.get(n, "…") for n in template.names}).split())


class Ways:
    """Describes the ways of one task. A slot that decides nothing gets one answer on them all."""

    def __init__(self, walk: Walk, task: FoundTask) -> None:
        self.walk = walk
        self.task = task
        self.index, self.moves = walk.index, walk.moves
        self._usual: dict[str, tuple[str, ...]] = {}
        self._given: dict[str, str] = {}

    def turns(self, end: SearchNode) -> list[SearchNode]:
        """Return the turns of a way from the task's request on."""
        return end.trail()[self.task.request.depth if self.task.request else 0 :]

    def way(self, ends: Sequence[SearchNode]) -> Way:
        """`ends` are where the same answers may lead, the likeliest first."""
        language = self.index.language

        def told(points: Sequence[SearchNode]) -> Iterator[str]:
            for text in filled_wordings(points):
                if own := [each for each in sentences_of(text) if not is_closing(each, language)]:
                    yield " ".join(own)

        results, earlier = tuple(dict.fromkeys(told(ends))), self.turns(ends[0])[-2:-1]
        in_code = any(end.path.call_may_speak or (end.path.cards and not results) for end in ends)
        is_early = bool(earlier) and not (results or in_code)
        held = (value for end in ends for due in end.path.said for value in due.values.values())
        unknowns = (value.value for value in held if isinstance(value.value, Unknown))
        return Way(
            inputs=tuple(self.inputs(ends[0])),
            results=tuple(told(earlier)) if is_early else results,
            is_told_early=is_early,
            echoes=tuple(sorted({u.path[0] for u in unknowns if u.origin == "user" and u.path})),
            ends_in_code=in_code,
        )

    def inputs(self, end: SearchNode) -> Iterator[Input]:
        request, facts, is_certain = self.task.request, facts_of(end), True
        for before, point in pairwise(end.trail()):
            is_certain &= before not in self.walk.uncertain and not before.state.opened
            is_before = request is not None and point.depth <= request.depth
            if point.move is None or (request and point.depth == request.depth):
                continue
            for unknown in point.move.open:
                question = self.index.questions[unknown.source]
                # What was asked ahead of the request is no part of this task.
                case = "" if is_before else f"value:{self.task.name}/{question.slot}"
                yield self._answer(question, facts.get(unknown, ()), case, is_certain)
            if point.path.intent and not is_before:
                yield self._reply(before, point, is_certain)

    def _answer(self, question: Question, facts: Facts, case: str, is_certain: bool) -> Input:
        entity = self.index.vocabulary(question.entity).entity
        choices = [text for entry in entity.values for text in entry.wordings[:1]]
        texts = self.texts(question, facts)
        truths = {self.walk.yes_no.of_text(s.text) for s in self.moves.ontology.samples(question)}
        prompts = [m for m in self.index.messages.values() if m.owner == question.element]
        return Input(
            slot=question.slot,
            kind="yes_no"
            if entity.system == "boolean" or truths == {True, False}
            else "listed"
            if entity.values or question.choices
            else "free"
            if entity.system == "text"
            else "typed",
            texts=texts,
            prompts=wordings(prompts),
            choices=tuple(dict.fromkeys((*choices, *question.choices)))[:_CHOICES],
            case=case,
            is_promised=any(fact.op in ORDERINGS for fact in facts)
            or bool(texts and texts[0] in choices and not entity.learnt),
            is_certain=is_certain,
        )

    def texts(self, question: Question, facts: Facts) -> tuple[str, ...]:
        if not facts and question.slot in self._usual:
            return self._usual[question.slot]
        ontology, yes_no = self.moves.ontology, self.walk.yes_no
        samples = [*self.moves.domain.answers(question, facts)]
        spare = () if facts else ontology.alternatives.get(question.slot, ())
        record = ontology.records[0].get(question.slot) if ontology.records else None
        taken = {text for slot, text in self._given.items() if slot != question.slot}
        is_bounded = any(fact.op in ORDERINGS or (fact.op == "eq" and fact.truth) for fact in facts)
        # A button's payload is the old platform's own, and so is any other word than yes or no.
        plain = {True: yes_no.language.yes, False: yes_no.language.no}
        spoken = (s.text for s in samples if not s.text.startswith("/"))
        texts = [
            plain[truth][0] if (truth := yes_no.of_text(text)) is not None else text
            for text in spoken
        ]
        texts.sort(
            key=lambda text: (
                text != record,
                yes_no.of_text(text) is False,
                text.startswith("-") or (words(text) in taken and not is_bounded),
            )
        )
        if texts and yes_no.of_text(texts[0]) is not None:
            texts = texts[:1]
        kinds = {sample.kind: sample.text for sample in spare}
        result = tuple(dict.fromkeys([*texts[:_TEXTS], *list(kinds.values())[:_TEXTS]]))
        self._given.setdefault(question.slot, words(result[0]) if result else "")
        return result if facts else self._usual.setdefault(question.slot, result)

    def _reply(self, before: SearchNode, point: SearchNode, is_certain: bool) -> Input:
        assert point.move is not None
        truth = self.walk.yes_no.of_intent(point.path.intent or "")
        language, asks = self.walk.yes_no.language, self.walk.asks(before)
        plain = () if truth is None else (language.yes if truth else language.no)[:1]
        own = (self.walk.request(name) for name in self.walk.own_intents(before))
        said = messages_at([before])
        place = Element(said[-1].owner) if said else Kind.NODE.of(before.state.node)
        return Input(
            slot=place,
            kind="request" if truth is None else "yes_no",
            texts=plain or tuple(act.text for act in point.move.acts[:_TEXTS]),
            prompts=wordings(said[-1:]) if asks else (),
            choices=tuple(move.acts[0].text for moves in own for move in moves)[:_CHOICES],
            case=f"value:{self.task.name}/{place.name}" if asks and truth is not None else "",
            is_certain=is_certain,
        )

    def element_of(self, slot: str, end: SearchNode) -> str:
        """Return the part of the old design that asks for an input."""
        asked = (q for point in end.trail() for q in point.state.asking if q.slot == slot)
        return next((question.element for question in asked), Element(slot))
