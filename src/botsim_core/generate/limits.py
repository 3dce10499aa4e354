"""Plans that try a design at its limits: of a pattern's counts, and at the far end of a list."""

import random
import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from botsim_core.api.design import Question
from botsim_core.api.goal import Goal
from botsim_core.api.ontology import Sample
from botsim_core.design.entities import NUMERIC_TYPES, Vocabulary
from botsim_core.design.operators import slots_read
from botsim_core.generate.interleaving import interleave
from botsim_core.generate.moves import Move
from botsim_core.generate.pattern_values import pattern_values
from botsim_core.generate.plans import Plan, Planner
from botsim_core.generate.search_nodes import SearchNode
from botsim_core.text.patterns import find_pattern, pattern_error
from botsim_core.text.words import normalise

# A count, or else an escape or a set, in which braces mean something else.
_COUNT = re.compile(r"\\[pPxN]\{\w+\}|\\.|\[\^?\]?(?:\\.|[^\]])*+\]|\{(\d{1,2})(,(\d{0,2}))?\}")
_DRAWS = 8


class LimitPlanner:
    """Plans only the answers that none of the `earlier` goals gives."""

    def __init__(self, planner: Planner, earlier: Sequence[Goal], rng: random.Random) -> None:
        self.planner = planner
        self.rng = rng
        index = planner.index
        # By entity: the texts that are tried for it, and the surest point at which it is asked for.
        self._tried: dict[str, set[str]] = {}
        self._asked: dict[str, tuple[Question, SearchNode]] = {}
        for name, point in sorted(planner.search.asked.items(), key=lambda item: item[1].rank):
            question = index.questions[name]
            if not planner.is_teams(question):
                self._asked.setdefault(question.entity, (question, point))
                self._tried[question.entity] = set()
        for act in (act for goal in earlier for act in goal.agenda if act.question):
            tried = self._tried.get(index.questions[act.question or ""].entity, set())
            if act.kind in ("inform", "invalid"):
                tried.update([answer.text for answer in act.answers] or [act.text])

    def pattern_edges(self) -> Iterator[Plan]:
        """Take each count of each pattern at its least and its most, and one beyond either."""
        return interleave(self._plans(e, self._edges(e)) for e in self._asked)

    def ones(self) -> Iterator[Plan]:
        """Answer 1 for each number that a message shows, since its noun may need another form."""
        planner, index = self.planner, self.planner.index
        terms = (term for _, term in index.shown_terms())
        shown = {slot for term in terms for slot in slots_read(term)}
        for name, point in planner.search.asked.items():
            question = index.questions[name]
            is_number = index.vocabulary(question.entity).entity.system in NUMERIC_TYPES
            if is_number and not planner.is_teams(question) and question.slot in shown:
                move = planner.moves.fixed_answer(
                    point.state, point.depth, Sample(text="1", value=1)
                )
                yield from (evolve(plan, strict=True) for plan in planner.after(point, move))

    def absurd_values(self) -> Iterator[Plan]:
        """Give each slot a value that no customer would."""
        planner = self.planner
        points = sorted(planner.search.asked.items(), key=lambda item: item[1].rank, reverse=True)
        surest = {planner.index.questions[name].slot: point for name, point in points}
        for slot, samples in planner.ontology.absurd.items():
            for sample in samples[:1] if slot in surest else ():
                point = surest[slot]
                if move := planner.moves.fixed_answer(point.state, point.depth, sample):
                    move = move._replace(acts=(evolve(move.acts[0], promised=False),))
                yield from (evolve(plan, strict=True) for plan in planner.after(point, move))

    def listed_values(self) -> Iterator[Plan]:
        """Try a long list's last value, then the others by chance, and then their synonyms."""
        return interleave(self._plans(e, self._untried(e)) for e in self._asked)

    def _plans(self, entity: str, moves: Iterator[Move | None]) -> Iterator[Plan]:
        _, point = self._asked[entity]
        plans = (plan for move in moves for plan in self.planner.after(point, move))
        return (evolve(plan, strict=True) for plan in plans)

    def _answer(self, entity: str, sample: Sample) -> Move | None:
        _, point = self._asked[entity]
        return self.planner.moves.fixed_answer(point.state, point.depth, sample)

    def _untried(self, entity: str) -> Iterator[Move | None]:
        listed = self.planner.index.vocabulary(entity)
        samples = self.planner.ontology.samples(self._asked[entity][0])
        untried = [
            sample
            for sample in samples
            if sample.text not in self._tried[entity] and normalise(sample.text) in listed.meanings
        ]
        firsts = {entry.wordings[0] for entry in listed.entity.values}
        last = listed.entity.values[-1].wordings[0] if untried else ""
        self.rng.shuffle(untried)
        untried.sort(key=lambda sample: (sample.text != last, sample.text not in firsts))
        return (self._answer(entity, sample) for sample in untried)

    def _edges(self, entity: str) -> Iterator[Move | None]:
        vocabulary, tried = self.planner.index.vocabulary(entity), self._tried[entity]
        for pattern in vocabulary.patterns if vocabulary.closed else ():
            for edge, valid in _fixed_counts(pattern):
                if any(_is_edge(vocabulary, edge, text, valid) for text in sorted(tried)):
                    continue
                drawn = pattern_values(edge, self.rng, _DRAWS)
                if text := next((t for t in drawn if _is_edge(vocabulary, edge, t, valid)), None):
                    tried.add(text)
                    sample = Sample(text=text, value=vocabulary.value_of(text))
                    refusal = self.planner.moves.refusal(text)
                    yield self._answer(entity, sample) if valid else refusal


def _fixed_counts(pattern: str) -> Iterator[tuple[str, bool]]:
    """Yield the pattern with one count fixed at a bound or just past it, and which of the two."""
    for count in _COUNT.finditer(pattern):
        if count[1] is None:
            continue
        least = int(count[1])
        most = least if count[2] is None else int(count[3]) if count[3] else None
        times = {least - 1: False, least: True}
        times |= {} if most is None else {most + 1: False, most: True}
        for number, valid in times.items():
            edge = f"{pattern[: count.start()]}{{{number}}}{pattern[count.end() :]}"
            if number >= 0 and pattern_error(edge) is None:
                yield edge, valid


def _is_edge(vocabulary: Vocabulary, edge: str, text: str, valid: bool) -> bool:
    fits = find_pattern(edge, text, whole=True) is not None
    return fits and vocabulary.matches_whole(text) == valid and not vocabulary.listed_in(text)
