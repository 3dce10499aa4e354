"""Counting where real conversations go, and where their users have trouble."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TypeVar, get_args

from attrs import evolve

from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.api.log_figures import LogFigures, RealPath, TroubleSpot
from botsim_core.api.recording import BrokenRow, Recording, Trouble, TroubleKind
from botsim_core.design.index import Index
from botsim_core.simulate.recorded.following import Followed
from botsim_core.simulate.recorded.privacy import Mask
from botsim_core.text.crashes import SENTENCE_END
from botsim_core.text.words import quote, shorten

T = TypeVar("T")

_BROKEN, _SPOTS, _PATHS, _STEPS = 1000, 25, 25, 12
# A bot that words each reply anew has no end of places, so beyond this the rarest are forgotten.
_KEPT = 20_000
_START = "the start"
_NO_FIGURES = str.maketrans("0123456789", "#" * 10)


class LogCounter:
    """Gathers conversations one at a time, in memory that does not grow with their number."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.conversations = self._turns = self._rows = self._broken_rows = 0
        self.broken: list[BrokenRow] = []
        self._traffic: Counter[str] = Counter()
        self._visits: Counter[str] = Counter()
        self._troubles: Counter[str] = Counter()
        self._spots: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], tuple[str, str]] = {}
        self._paths: Counter[tuple[str, ...]] = Counter()
        self._left: Counter[tuple[str, ...]] = Counter()

    def add_broken(self, row: BrokenRow) -> None:
        self._broken_rows += 1
        self._rows += 1
        if len(self.broken) < _BROKEN * (1 + row.hides_more):
            self.broken.append(row)

    def add(
        self, recording: Recording, followed: Followed, troubles: Sequence[Trouble], mask: Mask
    ) -> tuple[str, ...]:
        """Count a conversation, and return its path."""
        self.conversations += 1
        self._rows += recording.rows
        self._turns += sum(turn.text is not None for turn in recording.turns)
        places = [*self._places(recording, followed, mask), _START]
        self._visits.update(set(places))
        path = tuple(step for step, _ in groupby(self._steps(recording, followed)))[:_STEPS]
        self._paths[path] += 1
        self._traffic.update(self._passed(followed))
        self._troubles.update({trouble.kind for trouble in troubles})
        for key, trouble in {(t.kind, places[t.after]): t for t in troubles}.items():
            self._spots[key] += 1
            self._left[path] += trouble.kind == "gave_up"
            if key not in self._examples:
                self._examples[key] = mask(recording.where), shorten(mask(trouble.said), 160)
        if max(len(self._visits), len(self._paths), len(self._spots)) > 2 * _KEPT:
            self._forget()
        return path

    def _named(self, place: Element) -> str:
        if place.prefix == "reply":
            return f"the reply {place.name}"
        if place.prefix == "call":
            return f"the call {quote(place.name)}"
        return self.index.names.of(place) if place.name else place

    def _places(self, recording: Recording, followed: Followed, mask: Mask) -> Iterator[str]:
        """With no design, a place is what the trace calls it, or else the bot's last sentence."""
        place = _START
        for turn, element in zip(recording.turns, followed.places, strict=True):
            trace, messages = turn.reply.trace, turn.reply.messages
            if element:
                place = element
            elif trace and trace.node and not trace.node.startswith("("):
                place = f"node:{trace.node}"
            elif trace and trace.call_details:
                place = f"call:{trace.call_details[-1].call}"
            elif messages:
                place = _reply_place(mask(messages[-1]))
            yield place

    def _steps(self, recording: Recording, followed: Followed) -> Iterator[str]:
        for turn, intent, place in zip(
            recording.turns, followed.intents, followed.places, strict=True
        ):
            trace = turn.reply.trace
            if intent:
                yield f"intent:{intent}"
            if place and (node := self._node(place)):
                yield node
            elif trace and not self.index.messages:
                yield from (f"call:{call.call}" for call in trace.call_details)
                yield from [f"node:{trace.node}"] if trace.node and trace.node[0] != "(" else ()

    def _node(self, place: str) -> str:
        element = Element(place)
        node = self.index.asked_at.get(element.name) if element.kind is Kind.QUESTION else None
        node = node or self.index.node(element)
        return node.element if node and not node.implicit else ""

    def _passed(self, followed: Followed) -> set[str]:
        """A user who was turned away at a broken part has come by it too."""
        passed = {*followed.covered, *followed.places, *map(self._node, {*followed.places})}
        passed.update(
            Kind.INTENT.of(name) for name in followed.intents if name in self.index.intents
        )
        passed.update(e for _, fault in followed.faults for e in (fault.element, *fault.suspects))
        asked = map(self.index.questions.get, Kind.QUESTION.names(passed))
        passed.update([Kind.ENTITY.of(question.entity) for question in asked if question])
        return passed - {""}

    def _forget(self) -> None:
        self._visits, self._paths = _commonest(self._visits), _commonest(self._paths)
        self._spots = _commonest(self._spots)
        self._examples = {key: self._examples[key] for key in self._spots}
        self._left = Counter({path: n for path, n in self._left.items() if path in self._paths})

    def result(self) -> LogFigures:
        spots: dict[str, list[TroubleSpot]] = defaultdict(list)
        for (kind, place), count in sorted(self._spots.items(), key=lambda i: (-i[1], i[0])):
            if len(spots[kind]) < _SPOTS:
                element, (example, said) = Element(place), self._examples[kind, place]
                spots[kind].append(
                    TroubleSpot(
                        place=self._named(element),
                        element=place if self.index.part(element) else "",
                        count=count,
                        total=max(count, self._visits[place]),
                        example=example,
                        said=said,
                    )
                )
        paths = sorted(filter(None, self._paths), key=lambda path: (-self._paths[path], path))
        return LogFigures(
            conversations=self.conversations,
            turns=self._turns,
            rows=self._rows,
            broken_rows=self._broken_rows,
            broken=tuple(self.broken),
            troubles={kind: self._troubles[kind] for kind in get_args(TroubleKind)},
            spots={kind: tuple(spots[kind]) for kind in get_args(TroubleKind)},
            paths=tuple(
                RealPath(steps=path, count=self._paths[path], gave_up=self._left[path])
                for path in paths[:_PATHS]
            ),
            traffic=dict(sorted(self._traffic.items())),
        )


@lru_cache(maxsize=4096)
def _reply_place(text: str) -> str:
    last = SENTENCE_END.split(text.strip()[-400:])[-1]
    return f"reply:{quote(last, 80).translate(_NO_FIGURES)}"


def _commonest(counts: Counter[T]) -> Counter[T]:
    return Counter(dict(counts.most_common(_KEPT)))


def by_traffic(findings: Sequence[Finding], logs: LogFigures, *, audit: bool) -> list[Finding]:
    """Give each finding its real conversations. Among equally bad ones, the busiest comes first.

    In an audit those are the conversations that show it, if any does.
    """

    def passing(finding: Finding) -> int:
        if audit and finding.episode:
            return finding.count
        return max(logs.traffic.get(element, 0) for element in (finding.element, *finding.also))

    counted = [evolve(finding, conversations=passing(finding)) for finding in findings]
    return sorted(
        counted,
        key=lambda f: (
            f.accepted is not None,
            f.severity,
            audit and not f.episode,
            -f.conversations,
        ),
    )
