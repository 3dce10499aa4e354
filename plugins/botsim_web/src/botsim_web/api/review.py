"""What the parse made of an export, as people need it to correct that and to give test data."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from attrs import asdict, evolve, frozen

import botsim_core as core
from botsim_core import BotDesign, Finding, Index, Question, Run
from botsim_web.api.overlays import ACTS
from botsim_web.api.results import findings_data, having
from botsim_web.api.routing import Routes, Service
from botsim_web.db.tables import RunRow
from botsim_web.worker import PREPARED_WITH

route = Routes()


@frozen(kw_only=True)
class InLanguage:
    language: str | None = None


@route("GET", "/runs/<run>/review")
def get_review(service: Service, run: RunRow, query: InLanguage) -> Any:
    """Get what the parse made of the export: its parts, calls, acts, values, paraphrases and lint.

    It is in one of the run's `languages`, by default the first, but `lint` is that of all. After
    the job `prepare`, `overlay` has the corrections that went into these.
    """
    whole = having(service, run, "lint.json", "design")
    code = query.language or whole.languages[0]
    folder = whole.in_language(code)
    design, ontology = folder.design, folder.ontology
    index = Index(design)
    questions = {question.slot: question for node in design.nodes for question in node.questions}
    probes = folder.paraphrases() if folder.has("paraphrases.jsonl") else ()
    designed = {message.act for message in index.messages.values()}
    files = whole.folder if code == whole.languages[0] else whole.folder / "languages" / code
    used = whole.folder / PREPARED_WITH
    return {
        "bot": design.name,
        "start": design.start,
        "nouns": asdict(design.nouns),
        "language": code,
        "languages": whole.languages,
        "default_language": whole.manifest.default_language or code,
        "intents": [intent.id for intent in design.intents],
        "nodes": _nodes(design),
        "transitions": len(design.transitions),
        "calls": _calls(index),
        "arguments": sorted({name for tool in design.tools for name in _properties(tool.inputs)}),
        "warnings": [{"message": w.message, "where": str(w.place)} for w in design.warnings],
        "lint": findings_data(_lint(whole)),
        "acts": core.read_json(files / "act_map.json")["dialogs"],
        "slots": {
            slot: {
                "entity": question.entity,
                "question": _wording(question),
                "values": [sample.text for sample in ontology.samples(question)],
            }
            for slot, question in questions.items()
        },
        "entities": {name: [s.text for s in found] for name, found in ontology.entities.items()},
        "paraphrases": [asdict(probe) for probe in probes],
        "act_names": list(dict.fromkeys([*ACTS, *sorted(filter(None, designed))])),
        "overlay": asdict(core.read_overlay(used)) if used.exists() else None,
    }


@route("GET", "/runs/<run>/languages")
def list_languages(service: Service, run: RunRow) -> Any:
    """List the codes of all the export's languages, the default one first."""
    design = having(service, run, "design.json", "design").design
    return design.languages or [design.language]


def _lint(run: Run) -> tuple[Finding, ...]:
    """Return what lint found in each language, and what several share only once."""
    if len(run.languages) == 1:
        return run.lint
    codes = defaultdict(list)
    for code in run.languages:
        for finding in run.in_language(code).lint:
            codes[finding].append(code)
    return tuple(evolve(finding, languages=tuple(own)) for finding, own in codes.items())


def _nodes(design: BotDesign) -> dict[str, list[str]]:
    """Return each node with the elements, as findings name them, that stand in it."""
    routes = defaultdict(list)
    for transition in design.transitions:
        routes[transition.source].append(f"transition:{transition.id}")
    nodes = {}
    for node in design.nodes:
        nodes[node.id] = [f"node:{node.id}", *routes[node.id]]
        for question in node.questions:
            nodes[node.id] += [f"question:{question.id}", *routes[question.id]]
    return nodes


def _calls(index: Index) -> dict[str, dict[str, Any]]:
    """Return what can be mocked, with the slots that it sets and the errors that it raises."""
    calls: dict[str, dict[str, Any]] = {}
    for _, action in index.each_action():
        if isinstance(action, core.Call):
            own = calls.setdefault(action.call, {"sets": [], "errors": [], "tool": False})
            for key, names in (("sets", action.sets), ("errors", action.errors)):
                own[key] = list(dict.fromkeys([*own[key], *names]))
    for tool in index.design.tools:
        calls.setdefault(tool.id, {"sets": _properties(tool.outputs), "errors": [], "tool": True})
    return calls


def _properties(schema: Mapping[str, Any] | None) -> list[str]:
    found = (schema or {}).get("properties")
    return list(map(str, found)) if isinstance(found, Mapping) else []


def _wording(question: Question) -> str:
    says = [action for action in core.flatten(question.prompt) if isinstance(action, core.Say)]
    return next((say.texts[0].strip() for say in reversed(says) if say.texts), "")
