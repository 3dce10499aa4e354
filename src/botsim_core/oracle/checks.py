"""The core's own checks, which give each conversation an observer."""

from botsim_core.oracle.conformance import ConformanceOracle
from botsim_core.oracle.context import OracleContext
from botsim_core.oracle.crashes import CrashOracle
from botsim_core.oracle.loose import LooseOracle
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.observer import Observer


class ConformanceCheck:
    """Holds a bot to its design."""

    _context: OracleContext | None = None

    def observer(self, state: DialogState) -> Observer:
        index = state.context.index
        self._context = self._context or OracleContext(index)
        return (LooseOracle if index.design.loose else ConformanceOracle)(self._context, state)


class CrashCheck:
    """Reports crashes and leaks."""

    def observer(self, state: DialogState) -> Observer:
        return CrashOracle(state)
