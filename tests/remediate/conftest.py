import pytest

from botsim_core import BotDesign, Episode, Fault, Line, Probe, load_record
from botsim_core.design.index import Index


@pytest.fixture
def index(shop):
    return Index(load_record(shop, BotDesign, "shop"))


@pytest.fixture
def probed():
    """Make the episode of a probe that the bot took for `taken`, or missed if that is ""."""

    def episode(intent, taken, text="words", *, split="dev", source="real", seed=""):
        cause = None if taken == intent else "intent_confused" if taken else "intent_missed"
        fault = Fault(
            cause=cause, severity="error", element=f"intent:{intent}", subject=taken, said=text
        )
        return Episode(
            id=f"probe-{text}",
            outcome="failed" if cause else "passed",
            cause=cause,
            transcript=(Line(speaker="user", text=text),),
            intent=intent,
            probe=Probe(intent=intent, text=text, source=source, split=split, seed=seed),
            taken=taken,
            faults=(fault,) if cause else (),
            completed=not cause,
            turns=1,
        )

    return episode


@pytest.fixture
def failed():
    """Make the episode of a flow with one fault."""

    def episode(cause, element, *, lines=1, severity="error", **details):
        return Episode(
            id=f"flow-{lines}",
            outcome="failed" if severity == "error" else "warned",
            cause=cause,
            transcript=(Line(speaker="user", text="words"),) * lines,
            faults=(Fault(cause=cause, severity=severity, element=element, **details),),
        )

    return episode
