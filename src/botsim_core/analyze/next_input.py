"""The one input from the team that would let a run test the most of what it could not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from attrs import evolve

from botsim_core.analyze.subagents import NOT_PLAYED
from botsim_core.api.coverage import Coverage
from botsim_core.api.design import Transition
from botsim_core.api.element import Kind
from botsim_core.api.episode import NOT_SHOWN, NOT_TRACED, Unjudged
from botsim_core.api.finding import Finding
from botsim_core.api.manifest import Manifest
from botsim_core.api.settings import RunSettings
from botsim_core.api.summary import NextInput
from botsim_core.design.graph import Graph
from botsim_core.design.names import Names
from botsim_core.design.operators import slots_read
from botsim_core.text.words import capital, counted, listing, quote


def next_input(
    graph: Graph,
    coverage: Coverage,
    untested: Mapping[str, Unjudged],
    findings: Sequence[Finding],
    manifest: Manifest,
) -> NextInput | None:
    """Weigh each input by the uncovered parts that follow the places where it was lacking."""
    index = graph.index
    uncovered = {gap.element for gap in coverage.uncovered}
    places: dict[NextInput, set[str]] = defaultdict(set)
    for element, turn in untested.items():
        places[_for_turn(turn, index.names)].add(element)
    routes = [t for t in index.design.transitions if t.element in graph.reachable]
    if bare := [t for t in routes if t.intent and not _has_phrases(graph, t.intent)]:
        names = listing(str(route.intent) for route in bare)
        text = f"Export the bot again with training phrases: there are none for {names}."
        places[NextInput(text=text)].update(route.element for route in bare)
    if manifest.left_out:
        places[NextInput(text="Run without --episodes, or with a higher number.")] = uncovered
    elif errors := [f for f in findings if f.severity == "error" and f.episode]:
        text = "Fix the errors, accepted ones too, since conversations stop at them."
        places[NextInput(text=text)].update(finding.element for finding in errors)
    if not untested and not manifest.left_out:
        for route in routes:
            for slot in _deciding_slots(graph, route, coverage.visits):
                places[_values(slot, index.names)].add(route.element)

    def behind(starts: set[str]) -> set[str]:
        return graph.reach(starts, lambda element: element not in coverage.visits)

    inputs = [
        evolve(given, opens=len(behind(starts) & uncovered)) for given, starts in places.items()
    ]
    if not inputs and index.design.warnings:
        return NextInput(text=f"BotSIM cannot test this yet: {index.design.warnings[0].message}")
    best = max(inputs, key=lambda given: (given.opens, given.text), default=None)
    if best is None or not best.lines:
        return best
    overlay = manifest.settings.get("run", {}).get("overlay", RunSettings().overlay)
    return evolve(best, file=PurePath(overlay).name)


def _has_phrases(graph: Graph, name: str) -> bool:
    intent = graph.index.intents.get(name)
    return intent is None or bool(intent.utterances)


def _deciding_slots(graph: Graph, route: Transition, visits: Mapping[str, int]) -> list[str]:
    """Return the answers that may have kept the bot from a route whose node it came to."""
    index, element = graph.index, route.element
    if element in visits or Kind.NODE.of(route.source) not in visits or route.condition is True:
        return []
    asked = {question.slot for question in index.questions.values()}
    if own := sorted(asked.intersection(slots_read(route.condition))):
        return own
    # A webhook decides, most likely by the last thing that the user was asked.
    nodes = (e for _, layer in graph.leading_to([element]) for e in sorted(layer) if e in visits)
    last = (index.nodes[name].questions for name in Kind.NODE.names(nodes))
    return [question.slot for question in next(filter(None, last), ())[-1:]]


def _values(slot: str, names: Names) -> NextInput:
    text = f"Give values that the bot accepts for {names.slot(slot)}."
    return NextInput(text=text, lines=_toml({"values": {slot: ["A REAL VALUE", "ANOTHER"]}}))


def _for_turn(turn: Unjudged, names: Names) -> NextInput:
    if turn.slot and turn.cause in ("no_value", "entity_missed"):
        return _values(turn.slot, names)
    if turn.observed and turn.expected:
        text = (
            f"The bot said {quote(turn.observed)}, where the design has {quote(turn.expected)}. "
            "Fix that or, if it means the same, list the wording."
        )
        lines = _toml({"wordings": {turn.expected: [turn.observed]}})
        return NextInput(text=text, lines="" if turn.denies else lines)
    if turn.observed:
        text = (
            f"The bot also said {quote(turn.observed)}, which its design lacks. Take that out or, "
            "if it means nothing, list it as small talk."
        )
        return NextInput(text=text, lines=_toml({"small_talk": [turn.observed]}))
    turn = evolve(turn, detail=turn.detail.rstrip("."))
    texts = {
        "transport": f"Find out why conversations break off there: {turn.detail}.",
        NOT_PLAYED: "Test the deployed bot, since a language model drives it.",
        NOT_SHOWN: (
            "Lead the model to each untested part: add or correct an example, or give a test with "
            "--tests."
        ),
        NOT_TRACED: f"Choose a client, or a setting of it, that tells more: {turn.detail}.",
        "not_emulated": (
            f"Test the deployed bot, since BotSIM cannot run this offline: {turn.detail}."
        ),
        "refused": (
            f"{capital(names.call(turn.detail))} refused every call with an HTTP 4xx status. Check "
            "its address and headers, and give values that it knows under [values] in the overlay "
            "file."
        ),
        "unconfirmed": "Confirm the design with `botsim explore --resume` and a higher --budget.",
        "unrecognised_message": f"List this under [wordings] in the overlay file: {turn.detail}.",
    }
    return NextInput(text=texts.get(turn.cause, f"Find out why {turn.detail}."))


def _toml(data: Mapping[str, Any]) -> str:
    import tomlkit

    return tomlkit.dumps(data).strip()


def advice_of(given: NextInput) -> str:
    """Return it as a sentence of the verdict."""
    opens = (
        f" Up to {counted(given.opens, 'more part')} of the bot can then be tested."
        if given.opens
        else ""
    )
    return f"Next: {given.text}{opens}"
