"""A start for the team's test data: comments for the overlay, on what keeps parts uncovered."""

from collections.abc import Iterator, Sequence

import tomlkit

from botsim_core.analyze.blockers import Blocker, blockers
from botsim_core.analyze.untested import UntestedParts
from botsim_core.api.design import Call, Question
from botsim_core.api.element import Element, Kind
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Settings
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read
from botsim_core.generate.hints import Hints
from botsim_core.generate.ontology import build_ontology
from botsim_core.generate.plans import Planner
from botsim_core.runs.folder import Run
from botsim_core.text.words import counted, printable, quote


def expected_blockers(graph: Graph, settings: Settings) -> list[Blocker]:
    """Tell from the design alone: the planner finds no sure way past these."""
    index = graph.index
    if index.design.loose:
        return []
    ontology = build_ontology(index, settings.run.seed)
    search = Planner(graph, ontology, settings.goals).search
    sure: set[str] = {
        t for t, point in search.best.items() if isinstance(t, Element) and not point.uncertainty
    }

    def is_passed(element: Element) -> bool:
        """What a turn passes before its guess is as sure as the turn before."""
        route = index.transition(element)
        return not (route and slots_read(route.condition)) and (
            element in search.best or element.kind in (Kind.GROUP, Kind.INHERITED)
        )

    sure = graph.reach(sure, is_passed)
    stuck: dict[str, str] = {
        route.element: question.slot
        for question in map(index.questions.__getitem__, search.asked)
        if _is_opaque(index, question) and not any(s.kind == "" for s in ontology.samples(question))
        for route in index.routes(index.asked_at[question.id])
    }
    before = graph.reach([graph.start], lambda element: element not in stuck)
    return blockers(graph, sure & before, stuck, mocked=_calls(index))


def seen_blockers(graph: Graph, run: Run) -> list[Blocker]:
    """Tell from what the bot really did."""
    tested, manifest = UntestedParts(graph.index), run.manifest
    for episode in run.episodes():
        tested.add(episode)
    refused = ("no_value", "entity_missed")
    stuck = {
        e: turn.slot for e, turn in tested.parts.items() if turn.slot and turn.cause in refused
    }
    mocked = _calls(graph.index).difference(manifest.live_calls) if manifest.takes_mocks else ()
    passed = {element for episode in run.episodes() for element in episode.covered}
    return blockers(graph, passed - stuck.keys(), stuck, mocked=mocked)


def find_blockers(run: Run, overlay: Overlay) -> list[Blocker]:
    """Return what needs the team's test data, the one that opens the most first.

    A run that has conversations tells by those, in all its languages, and any other by its design.
    """
    if not run.has("episodes.jsonl"):
        return expected_blockers(Graph(Index(run.design, overlay)), Settings())
    found: dict[tuple[str, str], Blocker] = {}
    for played in map(run.in_language, run.languages):
        for blocker in seen_blockers(Graph(Index(played.design, overlay)), played):
            found.setdefault((blocker.kind, blocker.name), blocker)
    return sorted(found.values(), key=lambda blocker: -blocker.opens)


def _is_opaque(index: Index, question: Question) -> bool:
    entity = index.vocabulary(question.entity).entity
    return not (entity.values or entity.patterns or entity.system)


def _calls(index: Index) -> set[str]:
    return {action.call for _, action in index.each_action() if isinstance(action, Call)}


def as_comments(index: Index, found: Sequence[Blocker]) -> str:
    """Return TOML that does nothing until its lines are uncommented."""
    return "".join(f"{line}\n" for line in _lines(index, found))


def _lines(index: Index, found: Sequence[Blocker]) -> Iterator[str]:
    slots = [blocker for blocker in found if blocker.kind == "slot"]
    # The slots make one record, which stands where the most valuable of them does.
    for blocker in found:
        if blocker.kind == "call":
            yield f"\n## A reply of {printable(quote(blocker.name))}. {_worth(blocker)}"
            yield "# [[mocks]]"
            yield _entry("webhook", blocker.name)
            yield from (_entry(slot, "A REAL VALUE", "slots.") for slot in blocker.slots)
        elif blocker is slots[0]:
            if index.overlay.records:
                yield "\n## Add these to each of your records, or correct them there."
            else:
                yield "\n## One customer whom the bot knows. Copy the table for another."
                yield "# [[records]]"
            for slot in slots:
                question = next(q for q in index.questions.values() if q.slot == slot.name)
                asked = (
                    f"{printable(quote(p, 70))} " for p in Hints(question, index.language).prompts
                )
                yield f"## {next(asked, '')}{_worth(slot)}"
                yield _entry(slot.name, "A REAL VALUE")


def _worth(blocker: Blocker) -> str:
    return f"With this, up to {counted(blocker.opens, 'more part')} can be tested."


def _entry(key: str, value: str, table: str = "") -> str:
    return f"# {table}{tomlkit.dumps({key: value}).strip()}"
