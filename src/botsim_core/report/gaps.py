"""What the Coverage view says of test data, mocks and subagents."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from botsim_core.analyze.blockers import blockers
from botsim_core.analyze.subagents import parts_by_kind
from botsim_core.analyze.untested import UntestedParts
from botsim_core.api.element import Kind
from botsim_core.api.manifest import Manifest
from botsim_core.api.summary import Summary
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.runs.folder import Run
from botsim_core.text.words import some


class MissingInput(NamedTuple):
    """Test data that the team could give, and the uncovered parts that wait behind it."""

    text: str
    opens: int


def mocked_calls(index: Index, manifest: Manifest) -> list[str]:
    calls = set(index.calls)
    return sorted(calls.difference(manifest.live_calls)) if manifest.takes_mocks else []


def missing_inputs(run: Run, graph: Graph, summary: Summary) -> list[MissingInput]:
    """A run that did not try the whole bot says nothing of what keeps it from the rest."""
    coverage, names = summary.coverage, graph.index.names
    is_whole = not (summary.partial or summary.left_out or summary.scope)
    if summary.audit or summary.migration or not (is_whole and coverage.uncovered):
        return []
    tested = UntestedParts(graph.index)
    for episode in run.episodes() if coverage.untested else ():
        tested.add(episode)
    refused = ("no_value", "entity_missed")
    stuck = {
        e: turn.slot for e, turn in tested.parts.items() if turn.slot and turn.cause in refused
    }
    passed = {*coverage.visits, *tested.parts} - stuck.keys()
    # Conversations stop at an error, whatever values they have.
    broken = {f.element for f in summary.findings if f.severity == "error" and f.episode}
    mocked = mocked_calls(graph.index, run.manifest)
    return [
        MissingInput(
            f"Give values that the bot accepts for {names.slot(own.name)}."
            if own.kind == "slot"
            else f"Give {names.call(own.name)} a mock reply that sets "
            f"{some(map(names.slot, own.slots))}.",
            own.opens,
        )
        for own in blockers(graph, passed | broken, stuck, mocked=mocked)
    ]


def subagent_rows(index: Index, summary: Summary) -> Iterator[dict[str, Any]]:
    """Yield each subagent, with how much of each kind of its parts was seen at work."""
    visits = summary.coverage.visits
    shares: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for kind, parts in parts_by_kind(index).items():
        for part in parts:
            shares[index.subagents.owner[part]][kind].append(part in visits)
    for name, subagent in index.subagents.by_id.items():
        own = {k: {"covered": sum(seen), "total": len(seen)} for k, seen in shares[name].items()}
        count = visits.get(Kind.NODE.of(name), 0)
        yield {"name": name, "about": subagent.description, "visits": count, "shares": own}
