"""What the design promises for a turn: every path that the bot may rightly take.

The planner walks the design to find goals, and the judge to know what is due. No emulator does.
"""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence

from botsim_core.api.client import Mock
from botsim_core.design.index import Index
from botsim_core.symbolic.evaluation import Solver
from botsim_core.symbolic.state import Path, State, Stimulus
from botsim_core.symbolic.turn import Turn

MAX_PATHS = 400


class Paths(list[Path]):
    """The paths of a turn. They are not `complete` if there were too many to list."""

    complete = True


class SymbolicExecutor:
    """Walks turns for one conversation, or for a planner if there is a `solver`.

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
    ) -> None:
        self.index = index
        self.negated = negated
        self.mocks = mocks or {}
        self.solver = solver

    def start(self) -> Paths:
        start = self.index.design.start
        return self.step(State(start, start), Stimulus("start"))

    def step(
        self, state: State, stimulus: Stimulus, wanted: Callable[[Hashable], bool] | None = None
    ) -> Paths:
        """List a turn's paths: all, or those whose last branch off the first is `wanted`."""
        paths = Paths()
        untried: deque[list[int]] = deque([[]])
        while untried and len(paths) < MAX_PATHS:
            turn = Turn(
                self.index,
                Path(state.copy()),
                untried.popleft(),
                self.solver,
                self.mocks,
                self.negated,
            )
            turn.play(stimulus)
            paths.append(turn.path)
            for branch, way in turn.untried:
                if not wanted or wanted(branch):
                    untried.append(way)
        paths.complete = not untried
        return paths
