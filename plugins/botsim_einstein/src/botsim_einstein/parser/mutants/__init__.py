"""Faults to plant in a bot's metadata, to measure how many of them a run finds."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from botsim_core import BotDesign, BotsimError, Mutant
from botsim_einstein.export import read_export
from botsim_einstein.metadata import Tag, numbered_steps, write_metadata
from botsim_einstein.options import ParserOptions
from botsim_einstein.parser.design import describe
from botsim_einstein.parser.draft import Draft, step_id
from botsim_einstein.parser.intents import utterances
from botsim_einstein.parser.mutants.edits import Edit, entity_edits, step_edits, unlink_intent


def mutants(source: Path, options: ParserOptions) -> Iterator[Mutant]:
    export = read_export(source, options)
    draft, design = Draft(export), describe(export)
    if not all(path.resolve().is_relative_to(source.resolve()) for path in export.files):
        raise BotsimError(
            f"Part of the bot lies outside {source}. Give the folder that holds all of its files."
        )

    def mutant(edit: Edit, path: Path, where: str, elements: list[str], idle: str = "") -> Mutant:
        position = export.files[path].each(".//*").index(edit.tag)
        return Mutant(
            operator=edit.operator,
            description=f"{where}: {edit.what}",
            plant=partial(_plant, options, path.name, position, edit.change),
            elements=tuple(elements),
            causes=edit.causes,
            equivalent=idle,
        )

    reached = _reached(design)
    for dialog in export.dialogs.values():
        for number, step in numbered_steps(dialog):
            node, where = step_id(dialog, number), draft.step_place(dialog, number, step).element
            idle = "" if node in reached else "no user can reach this step"
            for edit in step_edits(draft, dialog, step):
                yield mutant(edit, export.version.path, where, _elements(design, node), idle)
        name = dialog.word("developerName")
        intent = export.definition("mlIntents", dialog.word("mlIntent"))[0]
        if utterances(export, intent) and name != draft.confused:
            edit = unlink_intent(dialog)
            ways = (f"transition:{t.id}" for t in design.transitions if t.intent == intent)
            yield mutant(edit, export.version.path, f"dialog {name}", [f"intent:{intent}", *ways])
    asked = {q.entity for node in design.nodes if node.id in reached for q in node.questions}
    for name, part in export.definitions("mlSlotClasses"):
        for edit in entity_edits(part) if name in asked else ():
            questions = (q for node in design.nodes for q in node.questions if q.entity == name)
            elements = [f"entity:{name}", *(f"question:{q.id}" for q in questions)]
            yield mutant(edit, part.path, f"entity {name}", elements)


def _plant(
    options: ParserOptions, file: str, position: int, change: Callable[[Tag], None], copy: Path
) -> None:
    files = read_export(copy, options).files
    path = copy if copy.is_file() else next(path for path in files if path.name == file)
    change(files[path].each(".//*")[position])
    write_metadata(files[path], path)


def _reached(design: BotDesign) -> set[str]:
    reached, fresh = set(), {design.start}
    while fresh:
        reached |= fresh
        nodes = [node for node in design.nodes if node.id in fresh]
        sources = fresh.union(*([*n.inherits, *(q.id for q in n.questions)] for n in nodes))
        fresh = {t.target for t in design.transitions if t.source in sources and t.target} - reached
    return reached


def _elements(design: BotDesign, node: str) -> list[str]:
    """Return a step's parts, and the transitions into it. Other steps have a number in place."""
    part = re.compile(rf"{re.escape(node)}(/(?!end$)\D.*)?").fullmatch
    ways = [t for t in design.transitions if part(t.source) or t.target == node]
    return [
        *(f"node:{n.id}" for n in design.nodes if part(n.id)),
        *(f"question:{q.id}" for n in design.nodes for q in n.questions if part(q.id)),
        *(f"transition:{t.id}" for t in ways),
        *(f"intent:{t.intent}" for t in ways if t.intent and part(t.source)),
    ]
