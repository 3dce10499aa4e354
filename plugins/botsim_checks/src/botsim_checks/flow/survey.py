"""What the checks of a design's flow all need, worked out once for a design."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from attrs import evolve

from botsim_checks.findings import distinct
from botsim_core import (
    LOCAL,
    NO_MATCH,
    Action,
    BotDesign,
    Call,
    Context,
    DesignedTurn,
    Expr,
    Finding,
    Graph,
    Index,
    Kind,
    Language,
    Message,
    counted,
    designed_turns,
    flatten,
    quote,
    slots_read,
    subterms,
)

# More findings of one kind than these come of one habit, and are one finding.
_APART = 4
_NAMED = 20


class Survey:
    """A design, with its turns and the uses of its slots."""

    def __init__(self, design: BotDesign, language: Language | None = None) -> None:
        self.design = design
        self.index = Index(design, language=language)
        self.language = self.index.language
        self.graph = Graph(self.index)
        self.is_english = self.language.is_english
        self.actions: dict[str, list[Action]] = {
            element: list(flatten(actions)) for element, actions in self.index.actions()
        }

    @cached_property
    def turns(self) -> list[DesignedTurn]:
        return designed_turns(self.graph)

    @cached_property
    def expressions(self) -> list[tuple[str, Expr]]:
        """Each part of each condition and value, after its element."""
        return [(element, part) for element, term in self.index.terms() for part in subterms(term)]

    @cached_property
    def readers(self) -> dict[str, list[str]]:
        """By slot, the elements whose conditions, values or messages read it."""
        shown = ((m.owner, t) for m in self.index.messages.values() for t in m.values.values())
        readers: dict[str, list[str]] = defaultdict(list)
        for element, term in (*self.index.terms(), *shown):
            for slot in sorted(slots_read(term)):
                readers[slot].append(element)
        return dict(readers)

    @cached_property
    def before_code(self) -> set[str]:
        """The elements from which a call or a handover can follow. Those may read any slot."""
        callers = [e for e, own in self.actions.items() if any(isinstance(a, Call) for a in own)]
        leaving = [t.element for t in self.design.transitions if t.move == "leave"]
        return {e for _, layer in self.graph.leading_to([*callers, *leaving]) for e in layer}

    def listens(self, turn: DesignedTurn) -> bool:
        """Tell whether the bot waits after this turn, and the design alone says what it takes."""
        if turn.node is None or turn.problem or not turn.sure or speaks_unseen(turn):
            return False
        scope = self.index.scope(turn.node, turn.question)
        for route in (route for handlers in scope for route in handlers.events.get(NO_MATCH, ())):
            target = self.actions.get(Kind.NODE.of(route.target or ""), ())
            actions = (*self.actions[route.element], *target)
            if route.move == "leave" or any(isinstance(a, Call) and a.open for a in actions):
                return False
        return True

    def name(self, element: str) -> str:
        """Return an element as the platform calls it."""
        return self.index.names.of(element)

    def finding(
        self,
        cause: str,
        at: str | Message,
        message: str,
        suggestion: str,
        subject: str = "",
        *,
        also: Iterable[str] = (),
        explains: tuple[str, ...] = (),
    ) -> Finding:
        """Return a warning at an element, or where a message's words stand."""
        element = self.index.source_of(at) if isinstance(at, Message) else at
        place = (isinstance(at, Message) and at.say.place) or self.index.place(element)
        others = tuple(dict.fromkeys(other for other in also if other != element))
        return Finding.at(
            place, cause, message, suggestion, element, subject, also=others, explains=explains
        )

    def folded(self, findings: Sequence[Finding]) -> list[Finding]:
        """Return a few findings of one kind as they are, and many as one."""
        if len(findings) <= _APART:
            return list(findings)
        first, *others = findings
        names = list(dict.fromkeys(self.name(other.element) for other in others))
        places = "; ".join(names[:_NAMED]) + ("; and more" if names[_NAMED:] else "")
        more = f" The same holds in {counted(len(others), 'other place')}: {places}."
        also = (e for other in others for e in (other.element, *other.also))
        return [
            evolve(
                first,
                message=first.message + more,
                also=tuple(dict.fromkeys((*first.also, *also))),
            )
        ]


class FlowCheck:
    """A `DesignCheck` that reads a `Survey`. The checks of one design share it."""

    _last: Survey | None = None

    def __init__(self, context: Context) -> None:
        self.context = context

    def survey_of(self, design: BotDesign) -> Survey:
        survey = FlowCheck._last
        if survey is None or survey.design is not design:
            survey = FlowCheck._last = Survey(design, self.context.language)
        return survey

    def check_design(self, design: BotDesign) -> Iterable[Finding]:
        if design.loose or design.learnt:
            return ()
        survey = self.survey_of(design)
        return survey.folded(distinct(self.findings(survey)))

    def findings(self, survey: Survey) -> Iterator[Finding]:
        """Yield what is wrong. Of those alike in element and subject, the first counts."""
        raise NotImplementedError


def quoted(message: Message) -> str:
    """Quote the end of a message, which is what the user answers."""
    text = " ".join(message.templates[0].source.split())
    return quote(text if len(text) <= 120 else "..." + text[-117:])


def is_internal(slot: str) -> bool:
    """A parser made the slot up, or the platform fills it."""
    return slot.startswith("$") and not slot.startswith(LOCAL)


def speaks_unseen(turn: DesignedTurn) -> bool:
    """A webhook may add to the reply, replace it, or lead elsewhere."""
    return any(call.speaks or call.open for _, call in turn.calls)
