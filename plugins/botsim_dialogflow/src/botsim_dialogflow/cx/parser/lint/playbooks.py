"""Faults of playbooks and tools that their design cannot show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from botsim_core import Finding, Kind, Place, listing, name_hint, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.generative.references import CITATION, citations
from botsim_dialogflow.cx.generative.schema import Definition, Playbook
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.parser.parameters import Parameters
from botsim_dialogflow.cx.parser.playbooks import examples, named, place_of
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.rich import walk

# What is left of a citation that has lost a bracket or its sign, or has a misspelt kind.
_BROKEN = re.compile(
    r"(?:\$\s*[{(\[]?|\{)\s*(?:TOOL|FLOW|PLAYBOOK|AGENT)S?\b[^{}\n]{0,40}\}?|\$\{[A-Z]{3,10}\s*:[^{}\n]{0,40}\}"
)
_PARAMETER = re.compile(r"(?<![\w$])\$([A-Za-z_][A-Za-z0-9_]*(?:-[A-Za-z0-9_]+)*)(?![\w-]|\.\w)")
_TYPES: dict[str, tuple[type, ...]] = {
    "STRING": (str,),
    "NUMBER": (int, float),
    "BOOLEAN": (bool,),
    "ARRAY": (list,),
    "LIST": (list,),
}


def playbook_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    for playbook in export.playbooks.values():
        yield from _of_whole(playbook)
        yield from _of_citations(export, playbook)
        yield from _of_parameters(export, playbook)
        yield from _never_passed(export, playbook, parts)
        yield from _of_examples(export, playbook)
    used = {name for each in export.playbooks.values() for name in named(export, each, "TOOL")}
    for name, tool in export.tools.items():
        element = Kind.TOOL.of(tool.ids[0]) if name in used else ""
        for place, problem in tool.problems:
            fix = "Correct the tool's OpenAPI schema."
            yield Site(place, element).finding("bad_tool", problem, fix, f"{name} {problem}")
        described = tool.file.description or any(o.description for o in tool.operations)
        if name in used and not described and tool.file.tool_type != "BUILTIN_TOOL":
            yield Site(Place(file=tool.file.file, element=f"tool {name}"), element).finding(
                "bad_tool",
                f"The tool {quote(name)} has no description, so a model must guess its use.",
                "Say in a sentence or two what it does, and when to use it.",
                name,
            )


def _site(playbook: Playbook, line: int | None = None) -> Site:
    return Site(place_of(playbook, line), Kind.NODE.of(playbook.display_name))


def _of_whole(playbook: Playbook) -> Iterator[Finding]:
    name = quote(playbook.display_name)
    texts = [step.text.strip() for step in playbook.prose()]
    if all(text in ("", "Default goal") for text in texts) and not playbook.has_code:
        message = f"The playbook {name} has no goal of its own and no instructions."
        yield _site(playbook).finding("empty_playbook", message, "Write them, or delete it.")
    elif not any(example.actions for example in playbook.examples):
        yield _site(playbook).finding(
            "no_examples",
            f"The playbook {name} has no examples, so the model has only instructions to go by.",
            "Add at least one, with each tool and hand-over in it. BotSIM plays examples as tests.",
        )


def _of_citations(export: Export, playbook: Playbook) -> Iterator[Finding]:
    """That a name is missing is for the common checks to say."""
    for step in playbook.prose():
        for written in _BROKEN.findall(CITATION.sub("\n", step.text)):
            yield _site(playbook, step.line).finding(
                "bad_reference",
                f"{quote(written, 60)} is no reference, so the model reads it as plain words.",
                "Write ${TOOL: name}, ${PLAYBOOK: name} or ${FLOW: name}.",
                written,
            )
    for kind, written, action, step in citations(playbook):
        site = _site(playbook, step.line)
        tool = export.tools.get(export.tool_name(written)) if kind == "TOOL" else None
        actions = [each.action for each in tool.operations if each.action] if tool else []
        if not written.strip():
            message = f"A step refers to a {kind.lower()}, and does not name it."
            yield site.finding(
                "bad_reference", message, "Put its name after the colon.", error=True
            )
        elif tool and action and actions and action not in actions:
            message = (
                f"A step asks for {quote(action)}, which the tool {quote(tool.display_name)} lacks."
            )
            yield site.finding("bad_reference", message, name_hint(action, actions), action)
    for name, place in named(export, playbook, "PLAYBOOK").items():
        target = export.playbooks.get(name)
        if target and (playbook.playbook_type, target.playbook_type) == ("TASK", "ROUTINE"):
            yield Site(place, Kind.NODE.of(playbook.display_name)).finding(
                "bad_reference",
                f"It calls the routine playbook {quote(name)}, which a task playbook cannot do.",
                "End the task, so that its caller goes there, or change the type of either.",
                name,
            )


def _declared(playbook: Playbook) -> list[str]:
    both = (*playbook.input_parameter_definitions, *playbook.output_parameter_definitions)
    return [definition.name for definition in both]


def _of_parameters(export: Export, playbook: Playbook) -> Iterator[Finding]:
    for own in (playbook.input_parameter_definitions, playbook.output_parameter_definitions):
        for name, count in Counter(slot_name(definition.name) for definition in own).items():
            if count > 1:
                message = f"The playbook has two parameters named {quote(name)}."
                yield _site(playbook).finding("bad_parameter", message, "Remove one.", name)
    declared = _declared(playbook)
    known = set(map(slot_name, [*declared, *_other_names(export, playbook)]))
    for step in playbook.prose():
        for name in _PARAMETER.findall(step.text):
            # Capitals are a currency, or a citation that is reported above.
            if slot_name(name) not in known and not name.isupper():
                near = get_close_matches(name, declared, 1)
                yield _site(playbook, step.line).finding(
                    "bad_parameter",
                    f"The playbook {quote(playbook.display_name)} cites ${name}, which is none of "
                    "its parameters, and nothing that its tools take or give.",
                    f"Did you mean ${near[0]}?" if near else "Add it to the playbook's parameters.",
                    name,
                )


def _other_names(export: Export, playbook: Playbook) -> Iterator[str]:
    """Yield what a step may name beside its own parameters."""
    for name in named(export, playbook, "PLAYBOOK").keys() & export.playbooks.keys():
        yield from _declared(export.playbooks[name])
    for name in named(export, playbook, "FLOW").keys() & export.flows.keys():
        start = export.flows[name].start
        both = (*start.input_parameter_definitions, *start.output_parameter_definitions)
        yield from (definition.name for definition in both)
    for name in named(export, playbook, "TOOL").keys() & export.tools.keys():
        for operation in export.tools[name].operations:
            keys = (keys for keys, _ in walk([operation.inputs, operation.outputs]))
            yield from (str(key) for path in keys for key in path)


def _never_passed(export: Export, playbook: Playbook, parts: Sequence[Part]) -> Iterator[Finding]:
    """A flow passes a session parameter of the same name. A playbook makes its own values."""
    name = playbook.display_name
    targets = (part.handler.target_playbook for part in parts if part.handler)
    callers = (named(export, other, "PLAYBOOK") for other in export.playbooks.values())
    is_flows = name in map(export.playbook_name, filter(None, targets))
    if not is_flows or name == export.start_playbook or any(name in own for own in callers):
        return
    written = Parameters(export).terms.slots
    for definition in playbook.input_parameter_definitions:
        near = get_close_matches(slot := slot_name(definition.name), written, 1, 0.8)
        if slot not in written and (near or not export.webhooks):
            yield _site(playbook, definition.line).finding(
                "bad_parameter",
                f"The playbook takes the parameter {quote(definition.name)}, which no flow sets.",
                f"Did you mean {quote(near[0])}?"
                if near
                else "Set it first, unless your app passes it in.",
                slot,
            )


def _of_examples(export: Export, playbook: Playbook) -> Iterator[Finding]:
    for name, place, example in examples(playbook):
        site = Site(place, Kind.EXAMPLE.of(name))
        passed = [(playbook, example.playbook_input, example.playbook_output)]
        for way in filter(None, (action.to_playbook for action in example.actions)):
            if target := export.playbooks.get(export.playbook_name(way.playbook)):
                passed.append((target, way.playbook_input, way.playbook_output))
        for owner, given, returned in passed:
            yield from _passing(
                site, owner, "input", given.values, owner.input_parameter_definitions
            )
            due = owner.output_parameter_definitions
            yield from _passing(site, owner, "output", returned.values, due)


def _passing(
    site: Site, owner: Playbook, way: str, values: Mapping[str, Any], due: Iterable[Definition]
) -> Iterator[Finding]:
    kinds = {slot_name(definition.name): definition.kind for definition in due}
    whose = quote(owner.display_name)
    if odd := [name for name in values if slot_name(name) not in kinds]:
        yield site.finding(
            "example_mismatch",
            f"The example has {listing(odd)} as an {way} of {whose}, which has no such parameter.",
            "Take that out of the example, or add the parameter to the playbook.",
            f"{site.element} {way}",
        )
    for name, value in values.items():
        kind = kinds.get(slot_name(name), "")
        if kind in _TYPES and value not in (None, "") and type(value) not in _TYPES[kind]:
            yield site.finding(
                "example_mismatch",
                f"The example's {way} {quote(name)} is not of its type in {whose}, {kind}.",
                "Correct the example's value, or the parameter's type.",
                f"{site.element} {way} {name}",
            )
