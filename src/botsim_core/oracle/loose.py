"""The oracle for a `loose` design, whose replies a plugin's judge has held to it."""

from attrs import evolve

from botsim_core.api.episode import Fault
from botsim_core.oracle.oracle import Oracle
from botsim_core.simulate.tracking.interpretation import Interpretation
from botsim_core.simulate.tracking.misrecognition import Exchange


class LooseOracle(Oracle):
    """Adds to that judge's faults what any oracle notes: gaps, loops and what stayed unproved."""

    def judge(self, heard: Interpretation) -> list[Fault]:
        return list(heard.judged.faults) if heard.judged else []

    def graded(self, fault: Fault, exchange: Exchange) -> Fault:
        said, line = exchange.act.text, exchange.line
        return evolve(fault, severity="warning" if fault.doubt else "error", said=said, line=line)
