"""The points at which a planned conversation waits, and the turns between them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import TypeAlias

from attrs import frozen

from botsim_core.api.element import Kind
from botsim_core.generate.moves import Move
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.symbolic.state import Path, State
from botsim_core.symbolic.unknowns import Unknown

Target: TypeAlias = Hashable

# Independent branches multiply, so one turn takes each branch in only this many of its paths.
_BREADTH = 2
# A path counts once more for each this many expressions that it evaluates.
_EFFORT = 150


@frozen(eq=False)
class SearchNode:
    """A point at which the bot waits, and the turn that led there."""

    path: Path
    parent: SearchNode | None = None
    move: Move | None = None
    depth: int = 0
    # How many turns on the way rest on a guess or meet a fault.
    uncertainty: int = 0

    @property
    def state(self) -> State:
        return self.path.state

    @property
    def goes_on(self) -> bool:
        problem = self.path.problem
        return not self.state.ended and (problem is None or problem.cause == "silent")

    @property
    def rank(self) -> tuple[int, bool, int]:
        return self.uncertainty, self.path.problem is not None, self.depth

    @property
    def place(self) -> Hashable:
        state = self.state
        return state.node, state.question and state.question.id, state.misses

    @property
    def callers(self) -> Hashable:
        return tuple(frame.node for frame in self.state.stack[-2:])

    def values(self, slots: set[str]) -> Iterator[tuple[str, str]]:
        """Yield each of these slots that is set, with what is known of its value."""
        for slot, held in self.state.slots.items():
            if slot in slots:
                value = held.value
                known = self.state.facts.get(value) if isinstance(value, Unknown) else value
                yield slot, repr(known)

    def trail(self) -> list[SearchNode]:
        points: list[SearchNode] = [self]
        while (parent := points[-1].parent) is not None:
            points.append(parent)
        return points[::-1]

    def targets(self) -> Iterator[Target]:
        """Yield what this turn tests."""
        path = self.path
        yield from path.trail
        yield from path.tests
        # An action shows only where it changes something that the turn then leaves alone.
        for write in {write.slot: write for write in path.writes}.values():
            if write.changes and not path.state.ended:
                yield write.element, write.slot, "changes"
        if path.intent is not None:
            yield Kind.INTENT.of(path.intent)
        if path.problem and not path.call_dependent:
            yield path.problem
        if path.missed and self.parent and (asked := self.parent.state.question):
            yield "refuses", asked.id
        for said in path.said:
            if said.message is not None:
                empty = any(h.value is None and h.origin != "call" for h in said.values.values())
                yield said.message.id, empty and not self.state.opened
                for name, held in said.values.items():
                    if held.literal:
                        yield said.message.id, name, held.value


class Expander:
    """Walks turns within a budget of paths. In all, it takes a branch `branch_limit` times."""

    def __init__(self, executor: SymbolicExecutor, budget: int, branch_limit: int) -> None:
        self.executor = executor
        self.budget = budget
        self.branch_limit = branch_limit
        self.spent = 0
        # It left some path unwalked.
        self.skipped_paths = False
        self._taken: Counter[Hashable] = Counter()

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def follow(self, point: SearchNode, move: Move | None) -> Iterator[SearchNode]:
        """Yield the points that a move can lead to."""
        if move is None:
            return
        now: Counter[Hashable] = Counter()

        def wanted(branch: Hashable) -> bool:
            if now[branch] == _BREADTH or self._taken[branch] == self.branch_limit:
                self.skipped_paths = True
                return False
            now[branch] += 1
            self._taken[branch] += 1
            return True

        for path in self.executor.step(point.state, move.stimulus, wanted):
            self.spent += 1 + path.effort // _EFFORT
            if move.stimulus.intent is None or path.intent is not None:
                uncertainty = point.uncertainty + 1 if path.guessed else point.uncertainty
                if path.problem and path.call_dependent:
                    uncertainty += 1
                yield SearchNode(path, point, move, point.depth + 1, uncertainty)
