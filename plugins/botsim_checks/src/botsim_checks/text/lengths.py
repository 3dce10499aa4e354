"""A number of digits or letters that a question states, held against its pattern."""

import re
from collections.abc import Iterator

from botsim_checks.text.questions import COUNT, FigureCheck, count_of
from botsim_checks.text.wordings import Message
from botsim_core import Entity, Finding, Question, quote

_STATED = re.compile(
    rf"(?<![\w-])({COUNT})(?:(?: or | to |-)({COUNT}))?[ -](?:capital )?(digit|letter)s?\b",
    re.IGNORECASE,
)
_LOOSE = re.compile(r"(?i)\b(at least|at most|up to|than|last|first|minimum|maximum)\W+$")
_CLASSES = {"digit": r"\\d|\[0-9\]", "letter": r"\[(?:a-z|A-Z){1,2}\]"}
_REPEAT = r"(?:\{(\d+)(?:,(\d+))?\})?"

_Span = tuple[int, int]


def _stated(text: str) -> dict[str, _Span]:
    """Return the least and the most of each kind that a text counts once."""
    found = list(_STATED.finditer(text))
    kinds = [each[3].lower() for each in found]
    return {
        kind: (count_of(each[1]), count_of(each[2] or each[1]))
        for kind, each in zip(kinds, found, strict=True)
        if kinds.count(kind) == 1 and not _LOOSE.search(text[: each.start()])
    }


def _taken(entity: Entity | None, kind: str) -> _Span | None:
    """Return the count of the one run of that kind in an entity's one pattern."""
    if entity is None or entity.open or entity.values or len(entity.patterns) != 1:
        return None
    (pattern,) = entity.patterns
    runs = re.findall(f"(?:{_CLASSES[kind]}){_REPEAT}", pattern)
    # A choice or a repeated group could give any count.
    if len(runs) != 1 or not runs[0][0] or re.search(r"\||\)[{+*?]|\\w", pattern):
        return None
    return int(runs[0][0]), int(runs[0][1] or runs[0][0])


def _told(span: _Span) -> str:
    return " to ".join(map(str, dict.fromkeys(span)))


class StatedLength(FigureCheck):
    cause = "stated_length"

    def contradictions(self) -> Iterator[Finding]:
        entities = {entity.id: entity for entity in self.bot.design.entities}
        for node in self.bot.design.nodes:
            for question in node.questions:
                messages = list(self.asking(node, question))
                if finding := self._wrong(question, entities.get(question.entity), messages):
                    yield finding

    def _wrong(
        self, question: Question, entity: Entity | None, messages: list[Message]
    ) -> Finding | None:
        """With no pattern to go by, the retries must agree with the prompt."""
        first: dict[str, _Span] = {}
        for message, text in ((m, text) for m in messages for text in m.say.texts):
            for kind, span in _stated(text).items():
                taken, stated = _taken(entity, kind), f"{_told(span)} {kind}s"
                if entity and taken and span != taken:
                    but = f"the entity {quote(entity.id)} takes {_told(taken)}"
                    return self.contradicted(message, text, stated, but, also=entity.element)
                if first.setdefault(kind, span) != span:
                    but = f"{quote(question.slot)} is asked for with {_told(first[kind])}"
                    return self.contradicted(message, text, stated, but)
        return None
