"""What a run must show of a bot's subagents before it can pass."""

from collections.abc import Iterator

from botsim_core.api.coverage import Coverage
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import NOT_SHOWN, Unjudged
from botsim_core.api.manifest import Manifest
from botsim_core.api.nouns import Nouns
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.text.words import counted, plural

NOT_PLAYED = "not_played"
_KINDS = {
    "tools": Kind.TOOL,
    "guards": Kind.GUARD,
    "hand-overs": Kind.HANDOVER,
    "examples": Kind.EXAMPLE,
}


def parts_by_kind(index: Index) -> dict[str, list[Element]]:
    """Return the parts that coverage counts. No user can try a script's guard, or a repeated."""
    subagents = index.subagents
    scripts = {name for name, kept in subagents.guards.items() if kept.scripted}
    untried = set(map(Kind.GUARD.of, scripts | subagents.repeated_guards))
    parts = [Element(element) for element in subagents.owner if element not in untried]
    kinds = _KINDS if subagents else {}
    return {name: [part for part in parts if part.kind is kind] for name, kind in kinds.items()}


def required_parts(graph: Graph, manifest: Manifest) -> dict[str, Unjudged]:
    """Return the parts within reach that a pass rests on, each with why it may be untested."""
    index = graph.index
    if not index.subagents or manifest.audit:
        return {}
    why = Unjudged(cause=NOT_SHOWN, detail="no conversation showed it at work")
    if manifest.emulated:
        why = Unjudged(
            cause=NOT_PLAYED, detail="a language model drives it, which BotSIM cannot run offline"
        )
    parts = parts_by_kind(index)
    nodes = map(Kind.NODE.of, index.subagents.by_id)
    ways = (way for way in parts["hand-overs"] if way.name in index.subagents.own_ways)
    wanted = (*nodes, *parts["tools"], *parts["guards"], *parts["examples"], *ways)
    return {element: why for element in wanted if element in graph.reachable}


def noun_of(kind: str, nouns: Nouns) -> str:
    """Return the word for one of a kind of parts that `Coverage` counts."""
    word = kind.removesuffix("s")
    return "availability condition" if word == "guard" else getattr(nouns, word, word)


def parts_left(index: Index, coverage: Coverage) -> Iterator[str]:
    """Name the subagents that were not tested, for the verdict."""
    gaps = Kind.NODE.names(gap.element for gap in coverage.uncovered)
    if names := [Kind.NODE.of(name) for name in gaps if name in index.subagents]:
        yield index.names.some(names)
    for kind, share in coverage.subagents.items():
        if (left := (share.reachable or 0) - share.covered) > 0:
            is_all, noun = not share.covered, noun_of(kind, index.design.nouns)
            yield (
                counted(left, noun) if is_all else f"{left} of the {share.reachable} {plural(noun)}"
            )
