"""Parameter references and system functions that Dialogflow cannot resolve."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from attrs import evolve

from botsim_core import Finding, name_hint, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.parser.playbooks import written_by
from botsim_dialogflow.cx.parser.terms import parameter_slot
from botsim_dialogflow.cx.syntax import (
    ARGUMENTS,
    Function,
    Hole,
    Reference,
    Tree,
    Unparsed,
    parse_condition,
    parse_text,
    subtrees,
)
from botsim_dialogflow.shared.rich import walk

# A dollar sign before a name, or a parameter's path that has lost its dollar sign.
_LIKE_A_REFERENCE = re.compile(
    r"\$\{?[^\W\d][\w-]*(?:\.[\w-]+)*|(?<![$\w.{])(?:(?:session|intent)\.params|sys\.func)\.[\w-]+"
)
_SCOPES = ("$session.params.", "$intent.params.", "$page.params.", "$flow.", "$request.")
_KNOWN = (*_SCOPES, "$sys.func.")


def reference_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    names = [p.parameter for part in parts for p in part.fulfillment.set_parameter_actions]
    names += [field.display_name for _, page in export.sheets() for field in page.form.parameters]
    names += [m.key for hook in export.webhooks.values() for m in hook.service.parameter_mapping]
    names += [name for own in export.playbooks.values() for name in written_by(export, own)]
    of_intents = {slot_name(p.id) for i in export.intents.values() for p in i.parameters}
    written = {*map(parameter_slot, names), *of_intents}
    for part in parts:
        trees = [parse_condition(text) for text in part.conditions]
        spoken = {t for m in part.fulfillment.every_message() for t in m.wordings}
        for text, is_shown in _texts(export, part):
            found = _misspelt(part, text, written, is_shown)
            # In a payload, a front end may fill in what Dialogflow does not.
            is_sure = text in spoken or not is_shown
            yield from found if is_sure else (evolve(f, severity="warning") for f in found)
            trees += [piece.tree for piece in parse_text(text) if isinstance(piece, Hole)]
        for tree in dict.fromkeys(inner for whole in trees for inner in subtrees(whole)):
            if isinstance(tree, Reference):
                yield from _out_of_scope(export, part, tree, written, of_intents)
            else:
                yield from _bad_call(part, tree)


def _texts(export: Export, part: Part) -> Iterator[tuple[str, bool]]:
    """Yield all that may hold a reference in this language, and whether users are shown it."""
    for message in export.for_any_channel([*part.fulfillment.every_message()]):
        inner = (value for _, value in walk(message.payload) if isinstance(value, str))
        yield from ((text, True) for text in (*message.wordings, *inner))
    for preset in part.fulfillment.set_parameter_actions:
        yield from ((value, False) for _, value in walk(preset.value) if isinstance(value, str))


def _misspelt(part: Part, text: str, slots: Collection[str], is_shown: bool) -> Iterator[Finding]:
    for written in _LIKE_A_REFERENCE.findall(text):
        # A JSON path, as FILTER takes, begins with a dollar sign and a dot, and is not found here.
        if written.lower().startswith(_KNOWN):
            continue
        scope, dot, name = written.rpartition(".")
        name = name.lstrip("${")
        near = [known + name for known in get_close_matches(scope + dot, _KNOWN, 1, 0.7)]
        if "." not in written:
            near = [_SCOPES[0] + name] if slot_name(name) in slots and not name.isupper() else []
        effect = "users see it" if is_shown else "the preset stores it"
        for meant in near:
            yield part.site.finding(
                "unfilled_placeholder" if is_shown else "keyword_as_text",
                f"{quote(written)} is no parameter reference, so {effect} as it is written.",
                f"Write {meant}.",
                written,
                # A front end or a function may fill in a bare `$name`.
                error="." in written,
            )


def _out_of_scope(
    export: Export,
    part: Part,
    tree: Reference,
    written: Collection[str],
    of_intents: Collection[str],
) -> Iterator[Finding]:
    """A name that nothing sets in any scope is left to the common checks."""
    name, sheet = slot_name(tree.names[0]), part.sheet
    in_session, in_flow = name in written, parameter_slot(f"$flow.{name}") in written
    intent = export.intents.get(part.handler.intent) if part.handler else None
    problem = ""
    if tree.scope == "session" and in_flow and not in_session and not export.webhooks:
        problem = "but the agent sets only a flow parameter of that name"
    elif tree.scope == "flow" and in_session and not in_flow:
        problem = "but the agent sets only a session parameter of that name"
    elif tree.scope == "intent" and in_session:
        if intent and name not in (slot_name(parameter.id) for parameter in intent.parameters):
            problem = f"but the route's intent, {quote(intent.display_name)}, has no such parameter"
        elif name not in of_intents or (part.handler and part.handler.event.startswith("sys.no-")):
            problem = "but no intent can have given that parameter on this turn"
    elif tree.scope == "page" and name != "status" and not (sheet.is_group or sheet.is_start):
        fields = [slot_name(field.display_name) for field in sheet.page.form.parameters]
        if not any(name in field.split(".") for field in fields):
            problem = "but the page's form has no such parameter"
    if problem:
        fix = f"Write {'$flow.' if in_flow else '$session.params.'}{tree.names[0]}."
        yield part.site.finding(
            "wrong_scope",
            f"It reads {tree.written}, {problem}.",
            fix if in_flow or in_session else "Name a parameter of the form.",
            name,
            explains=("slot_never_set", "unfilled_placeholder"),
        )


def _bad_call(part: Part, tree: Tree) -> Iterator[Finding]:
    if isinstance(tree, Unparsed) and tree.text.startswith("$sys.func."):
        if tree.text not in part.conditions:
            message = f"The call {quote(tree.text)} cannot be read."
            fix = "Close its brackets, separate its arguments with commas, and quote its texts."
            yield part.site.finding("bad_function", message, fix, tree.text)
    elif isinstance(tree, Function):
        if tree.name not in ARGUMENTS:
            message = f"Dialogflow has no system function {tree.name}."
            yield part.site.finding(
                "bad_function", message, name_hint(tree.name, ARGUMENTS), tree.name
            )
        elif len(tree.args) < (least := ARGUMENTS[tree.name]):
            message = (
                f"{tree.name} needs at least {least} arguments, and is given {len(tree.args)}."
            )
            yield part.site.finding("bad_function", message, "Add what is missing.", tree.name)
