"""Checks of the design that a parser gives."""

import json
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from botsim_core.api.design import NO_INPUT, NO_MATCH, BotDesign
from botsim_core.api.element import Element, Kind
from botsim_core.api.errors import BotsimError
from botsim_core.api.parser import Linter
from botsim_core.design.checks import check_design
from botsim_core.design.designfile import design_data, read_design
from botsim_core.design.entities import SYSTEM_TYPES
from botsim_core.design.index import Index, Part
from botsim_core.io.records import name_hint, to_json
from botsim_core.testing.subject import Breach, Subject, in_new_process, require, snapshot
from botsim_core.text.patterns import pattern_error

_PARSE = """
import json, pathlib
from botsim_core.api.components import Context
from botsim_core.design.designfile import design_data
from botsim_core.plugins.registry import Registry
name, options, source = sys.argv[1:]
parser = Registry.discover(()).build("parser", name, json.loads(options), Context())
print(json.dumps(design_data(parser.parse(pathlib.Path(source))), default=str))
"""


def parts(design: BotDesign) -> dict[str, Any]:
    """Return each part of a design by its element, as in `node:pay`."""
    questions = (question for node in design.nodes for question in node.questions)
    every: list[Part] = [*design.intents, *design.entities, *design.nodes]
    every += (*questions, *design.transitions)
    return {part.element: part for part in every}


def plain(design: BotDesign) -> Any:
    return json.loads(to_json(design_data(design)))


def difference(one: Any, other: Any, path: str = "design") -> str:
    """Say where two pieces of plain data first differ. Return nothing if they do not."""
    if isinstance(one, list) and isinstance(other, list):
        one, other = dict(enumerate(one)), dict(enumerate(other))
    if isinstance(one, dict) and isinstance(other, dict):
        found = (difference(one.get(k), other.get(k), f"{path}.{k}") for k in {**one, **other})
        return next(filter(None, found), "")
    return "" if one == other else f"{path} is {one!r:.80} and then {other!r:.80}"


def sound_design(subject: Subject) -> None:
    """`parse` returns a `BotDesign` that can be walked, and stored as it is."""
    design, stored = subject.design, subject.folder() / "design.json"
    try:
        check_design(design, "The design")
    except BotsimError as error:
        mend = "Make each id unique within its kind, and `start` the id of a node."
        raise Breach(str(error), mend) from None
    for number, (element, part) in enumerate(parts(design).items()):
        require(
            isinstance(part.id, str) and part.id,
            f"Part {number}, {element}, has the id {part.id!r}.",
            "Give each part a string for its id.",
        )
    for message in Index(design).messages.values():
        require(
            not isinstance(message.say.texts, str),
            f"The texts of a Say in {message.owner} are one string, so each letter is a wording.",
            'Pass a tuple, as in Say(texts=("Hello",)).',
        )
    stored.write_text(to_json(design_data(design)), encoding="utf-8")
    changed = difference(plain(design), plain(read_design(stored)))
    require(not changed, f"In design.json, {changed}.", "Give each field the type that it names.")
    for entity in design.entities:
        require(
            not entity.system or entity.system in SYSTEM_TYPES,
            f"The entity {entity.id} has the system type {entity.system!r}.",
            f"Use one of SYSTEM_TYPES, or none. {name_hint(entity.system, SYSTEM_TYPES)}",
        )
        for pattern in entity.patterns:
            require(
                not pattern_error(pattern) or _is_reported(subject, entity.id),
                f"The pattern of the entity {entity.id} is broken: {pattern_error(pattern)}.",
                "Translate it to Python's syntax, or leave it out with a DesignWarning.",
            )
    for intent in design.intents:
        for phrase, span in ((u, span) for u in intent.utterances for span in u.spans):
            require(
                0 <= span.start <= span.end <= len(phrase.text),
                f"A span of {phrase.text!r} runs from {span.start} to {span.end}.",
                "Count characters of the text without its markup, as a slice does.",
            )


def stable_ids(subject: Subject) -> None:
    """One export gives one design: on a second parse, in another folder and in another process."""
    first, moved = plain(subject.design), subject.copy(subject.export)
    mend = (
        "Make ids from the export's own names, not from a counter, a full path, `hash` or `uuid`, "
        "and sort sets and folder listings. Goals, accepted findings and comparisons rest on them."
    )
    for how, source in (("a second time", subject.export), ("in another folder", moved)):
        changed = difference(first, plain(subject.parser.parse(source)))
        require(not changed, f"Parsed {how}, {changed}.", mend)
    seed = 2 if os.environ.get("PYTHONHASHSEED") == "1" else 1
    arguments = (subject.name, to_json(subject.options), str(moved))
    *_, last = in_new_process(_PARSE, *arguments, hash_seed=seed)
    changed = difference(first, json.loads(last))
    require(not changed, f"Parsed in another process, {changed}.", mend)


def _references(design: BotDesign) -> Iterator[tuple[Element, Kind, str]]:
    """Yield each element that names another, with that one's kind and id."""
    groups = {name for node in design.nodes for name in (*node.shares, *node.inherits)}
    questions = {q.id for node in design.nodes for q in node.questions}
    for route in design.transitions:
        element = route.element
        # A named group is whatever a node shares or inherits.
        if route.source not in groups and route.source not in questions:
            yield element, Kind.NODE, route.source
        if route.target is not None and route.move in ("goto", "call"):
            yield element, Kind.NODE, route.target
        if route.intent is not None:
            yield element, Kind.INTENT, route.intent
    for intent in design.intents:
        yield from ((intent.element, Kind.ENTITY, name) for name in intent.slots.values())
    for question in (q for node in design.nodes for q in node.questions):
        for name in (question.entity, *question.also_fills.values()):
            yield question.element, Kind.ENTITY, name


def _is_reported(subject: Subject, name: str) -> bool:
    """What the parser itself reports is the export's fault."""
    told = [f"{warning.place} {warning.message}" for warning in subject.design.warnings]
    if isinstance(subject.parser, Linter):
        findings = subject.parser.lint(subject.export, subject.design)
        told += [f"{finding.where} {finding.message}" for finding in findings]
    return any(name in text for text in told)


def references(subject: Subject) -> None:
    """In the design of a sound export, every name leads to a part, and no event is misspelt."""
    known = parts(subject.design)
    for element, kind, name in _references(subject.design):
        if name and kind.of(name) not in known and not _is_reported(subject, name):
            names = kind.names(known)
            raise Breach(
                f"{element} names the {kind} {name!r}, which the design lacks. Lint would blame "
                f"the bot. {name_hint(name, names)}",
                "Add that part, or refer to it by its id. If the export itself is at fault, pass a "
                "sound one as source=.",
            )
    for route in subject.design.transitions:
        meant = _built_in_like(route.event or "")
        require(
            meant in (None, route.event),
            f"{route.element} handles the event {route.event!r}, which no user raises. "
            f"Did you mean {meant!r}?",
            "Name the built-in events by NO_MATCH and NO_INPUT.",
        )


def _built_in_like(event: str) -> str | None:
    """Return the built-in event that differs only in letter case, marks or one slip."""
    found = process.extractOne(
        event,
        (NO_MATCH, NO_INPUT),
        scorer=OSA.distance,
        processor=lambda name: "".join(filter(str.isalpha, name.casefold())),
        score_cutoff=1,
    )
    return found[0] if found else None


def places(subject: Subject) -> None:
    """Each part that the export holds has a place in it, to which a finding can point."""
    source = subject.export
    root, lengths = source if source.is_dir() else source.parent, dict[Path, int]()
    for element, part in parts(subject.design).items():
        place = part.place
        # A platform's own entities, and the place where a conversation begins, are in no file.
        is_built_in = Element(element).kind is Kind.ENTITY and (place.element or not part.values)
        is_start = element == Kind.NODE.of(subject.design.start)
        if getattr(part, "implicit", False) or (not place.file and (is_built_in or is_start)):
            continue
        require(
            place.file,
            f"{element} has no place, so a finding could not say where it is.",
            "Give it a Place with `file`, or mark it `implicit` if the export does not hold it.",
        )
        path = root / place.file
        require(
            not PurePosixPath(place.file).is_absolute()
            and "\\" not in place.file
            and path.exists(),
            f"{element} is placed in {place.file!r}, which is no path within the export.",
            "Use `path.relative_to(source).as_posix()`, or `source.name` for a lone file.",
        )
        if place.line is not None and path.is_file():
            if path not in lengths:
                lengths[path] = len(path.read_bytes().splitlines())
            require(
                1 <= place.line <= max(lengths[path], 1),
                f"{element} is placed on line {place.line} of the {lengths[path]} in {place.file}.",
                "Count lines from 1.",
            )


def read_only(subject: Subject) -> None:
    """Reading an export changes nothing in it, nor beside it."""
    before = snapshot(subject.export)
    subject.component.recognises(subject.export)
    design = subject.design
    if isinstance(subject.parser, Linter):
        list(subject.parser.lint(subject.export, design))
    require(
        snapshot(subject.export) == before,
        "Reading the export wrote to the user's files.",
        "Keep what you work out in memory, or in a temporary folder.",
    )


CHECKS = (sound_design, stable_ids, references, places, read_only)
