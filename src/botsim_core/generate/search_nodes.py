"""The points at which a planned conversation waits, and the turns between them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from itertools import islice
from typing import TypeAlias

from botsim_core.api.element import Kind
from botsim_core.generate.moves import Move, Moves
from botsim_core.symbolic.executor import MAX_PATHS, SymbolicExecutor
from botsim_core.symbolic.state import Path
from botsim_core.symbolic.unknowns import Unknown

Target: TypeAlias = Hashable

# Independent branches multiply, so one turn takes each branch in only this many of its paths.
_BREADTH = 2
# A path counts once more for each this many expressions that it evaluates.
_EFFORT = 150


class SearchNode:
    """A point at which the bot waits, and the turn that led there. It is never changed.

    `uncertainty` counts the turns on the way that rest on a guess or meet a fault. `cost` counts
    the turns, and more for each that is unlike a customer.
    """

    __slots__ = (
        "cost",
        "depth",
        "goes_on",
        "move",
        "parent",
        "path",
        "place",
        "rank",
        "requests",
        "state",
        "uncertainty",
    )

    def __init__(
        self,
        path: Path,
        parent: SearchNode | None = None,
        move: Move | None = None,
        uncertainty: int = 0,
        cost: int = 0,
    ) -> None:
        self.path = path
        self.parent = parent
        self.move = move
        self.uncertainty = uncertainty
        self.depth: int = parent.depth + 1 if parent else 0
        self.cost = cost
        # How many intents the user has said so far.
        self.requests: int = (parent.requests if parent else 0) + (path.intent is not None)
        self.state = state = path.state
        self.goes_on = not state.ended and (path.problem is None or path.problem.cause == "silent")
        self.rank = uncertainty, path.problem is not None, cost
        self.place: Hashable = (
            state.node,
            state.asking[0].id if state.asking else None,
            state.misses,
        )

    @property
    def callers(self) -> Hashable:
        return tuple([frame.node for frame in self.state.stack[-2:]])

    def values(self, slots: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield each of these slots that is set, with what is known of its value."""
        held = self.state.slots
        for slot in filter(slots.__contains__, held):
            value = held[slot].value
            yield slot, repr(self.state.facts.get(value) if isinstance(value, Unknown) else value)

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
        if path.problem and (not path.call_dependent or path.is_surely_silent):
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

    def __init__(
        self, executor: SymbolicExecutor, moves: Moves, budget: int, branch_limit: int
    ) -> None:
        self.moves = moves
        self.executor = executor
        self.budget = budget
        self.branch_limit = branch_limit
        self.spent = 0
        # It left some path unwalked.
        self.skipped_paths = False
        self._taken: dict[Hashable, int] = defaultdict(int)

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def follow(self, point: SearchNode, move: Move | None) -> Iterator[SearchNode]:
        """Yield the points that a move can lead to."""
        if move is None:
            return
        now: dict[Hashable, int] = defaultdict(int)
        opening = point.requests <= (self.moves.index.design.greeting is not None)

        most = MAX_PATHS + len(self.executor.solver.switches)

        def wanted(branch: Hashable) -> bool:
            if now[branch] == _BREADTH or self._taken[branch] == self.branch_limit:
                self.skipped_paths = True
                return False
            now[branch] += 1
            self._taken[branch] += 1
            return True

        for path, _ in islice(self.executor.paths(point.state, move.stimulus, wanted), most):
            self.spent += 1 + path.effort // _EFFORT
            if self.moves.plausibility.mixes_records(path):
                continue
            if move.stimulus.intent is None or path.intent is not None:
                uncertainty = point.uncertainty + 1 if path.guessed else point.uncertainty
                if path.problem and path.call_dependent:
                    uncertainty += 1
                extra = self.moves.plausibility.cost(
                    point.path, move.stimulus, path, opening=opening
                )
                yield SearchNode(path, point, move, uncertainty, point.cost + 1 + extra)
