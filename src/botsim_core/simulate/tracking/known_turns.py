"""Turns with many paths, which are walked once for all the conversations that come to them."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence

from botsim_core.api.client import Mock
from botsim_core.design.index import Index
from botsim_core.design.operators import subterms
from botsim_core.symbolic.executor import Paths, SymbolicExecutor
from botsim_core.symbolic.solver import Solver
from botsim_core.symbolic.state import State, Stimulus

# To look a turn up costs about as much as to walk fewer paths than this.
_MANY = 3
_KEPT_PATHS = 20_000


class KnownTurns:
    """What the trackers of one run have walked. When it is full, it starts afresh."""

    def __init__(self, index: Index) -> None:
        terms = [term for _, term in index.terms()]
        terms += (term for _, term in index.shown_terms())
        self.reads_text = any(e.op == "user_text" for term in terms for e in subterms(term))
        # The places and messages that have had many paths.
        self.branching: set[Hashable] = set()
        self.paths: dict[str, Paths] = {}
        self.solver = Solver(index)
        self._kept = 0

    def keep(self, key: str, paths: Paths) -> None:
        if self._kept > _KEPT_PATHS:
            self.paths, self._kept = {}, 0
        self.paths[key] = paths
        self._kept += len(paths)


class RecallingExecutor(SymbolicExecutor):
    def __init__(
        self, index: Index, mocks: Mapping[str, Sequence[Mock]], known: KnownTurns
    ) -> None:
        super().__init__(index, mocks=mocks, solver=known.solver)
        self.known = known

    def step(
        self, state: State, stimulus: Stimulus, wanted: Callable[[Hashable], bool] | None = None
    ) -> Paths:
        known, place = self.known, (state.node, stimulus.kind, stimulus.intent)
        if wanted or place not in known.branching:
            paths = super().step(state, stimulus, wanted)
            if len(paths) >= _MANY:
                known.branching.add(place)
            return paths
        heard = stimulus if known.reads_text else stimulus._replace(text=None)
        # Unlike equality, this tells 1 from true.
        key = repr((state, heard, self.mocks))
        if (found := known.paths.get(key)) is None:
            known.keep(key, found := super().step(state, stimulus))
        # A tracker notes on a path what its own conversation showed.
        paths = Paths(map(copy.copy, found))
        paths.complete = found.complete
        return paths
