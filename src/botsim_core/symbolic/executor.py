"""What the design promises for a turn: every path that the bot may rightly take.

The planner executes the design to find goals, the tracker to know what is due, and lint to prove a
fault. No emulator does.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import islice

from botsim_core.api.client import Mock
from botsim_core.design.index import Index
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import Path, State, Stimulus
from botsim_core.symbolic.turn import Turn

MAX_PATHS = 400


class Paths(list[Path]):
    """The paths of a turn. They are not `complete` if there were too many to list."""

    complete = True


class SymbolicExecutor:
    """Walks turns for one conversation, or for a search if the `solver` has a domain.

    `mocks` are the replies that the bot's calls are known to get, in order; the last one repeats.
    `negated` names a route to take just when its condition fails, to see what such a fault does.
    """

    def __init__(
        self,
        index: Index,
        *,
        mocks: Mapping[str, Sequence[Mock]] | None = None,
        solver: Solver | None = None,
        negated: str = "",
        new_turn: Callable[..., Turn] = Turn,
    ) -> None:
        self.index = index
        self.negated = negated
        self.mocks = mocks or {}
        self.solver = solver or Solver(index)
        self.new_turn = new_turn

    def start(self) -> Paths:
        start = self.index.design.start
        return self.step(State(start, start), Stimulus("start"))

    def step(
        self, state: State, stimulus: Stimulus, wanted: Callable[[Hashable], bool] | None = None
    ) -> Paths:
        """List the first `MAX_PATHS` of a turn's `paths`."""
        paths = Paths()
        for path, is_last in islice(self.paths(state, stimulus, wanted), MAX_PATHS):
            paths.append(path)
            paths.complete = is_last
        return paths

    def paths(
        self, state: State, stimulus: Stimulus, wanted: Callable[[Hashable], bool] | None = None
    ) -> Iterator[tuple[Path, bool]]:
        """Yield each path of a turn, and whether it is the last.

        With `wanted`, only those follow the first whose last branch off it is wanted.
        """
        untried: deque[list[int]] = deque([[]])
        while untried:
            path, choices = Path(state.copy()), untried.popleft()
            turn = self.new_turn(self.index, path, choices, self.solver, self.mocks, self.negated)
            turn.play(stimulus)
            for branch, way in turn.untried:
                if not wanted or wanted(branch):
                    untried.append(way)
            yield path, not untried
