"""A whole export, as a `BotDesign`."""

from collections.abc import Iterable
from pathlib import Path

from botsim_core import Action, BotDesign, Node, Nouns, Place, quote
from botsim_einstein.export import Export
from botsim_einstein.layout import name_of
from botsim_einstein.parser.dialogs import add_dialog
from botsim_einstein.parser.draft import ANY_TIME, BETWEEN_QUESTIONS, Draft
from botsim_einstein.parser.intents import add_entries
from botsim_einstein.parser.variables import MERGE_FIELD

_START = "/start"
_NOUNS = Nouns(node="step", transition="path", slot="variable", call="action", places=("option",))


def describe(export: Export, agents: Iterable[Path] = ()) -> BotDesign:
    """`agents` are the files of the Agentforce agents in the same project."""
    draft, version = Draft(export), export.version.tag
    place = draft.place(version, f"version {export.version_name}")
    for path in agents:
        told = (
            f"The Agentforce agent {quote(name_of(path))} is not tested. Use --platform agentforce."
        )
        draft.warn(told, Place(file=export.relative(path)))
    if export.other_versions:
        others = ", ".join(export.other_versions)
        draft.warn(
            f"Only the version {quote(export.version_name)} is tested. For {others}, set "
            "parser.version.",
            place,
        )
    for feature in export.generative_features:
        draft.warn(f"{feature} are on, and are not tested.", place)
    for dialog in export.dialogs.values():
        add_dialog(draft, dialog)
    add_entries(draft)

    # The start is a node of its own, since the core takes a return to it for the end of a task.
    scope = (ANY_TIME, BETWEEN_QUESTIONS)
    entry = version.word("entryDialog")
    if export.dialog(entry) is None:
        draft.warn(f"The entry dialog {entry!r} is not in the export, so the user begins.", place)
        start = Node(id=_START, inherits=scope, waits=True, implicit=True, place=place)
    else:
        draft.redirect(_START, "entry", entry, place, implicit=True)
        start = Node(id=_START, implicit=True, place=place)
    opening: tuple[Action, ...] = ()
    if context := list(draft.variables.context_read):
        opening = (draft.variables.call("context", context),)
    return BotDesign(
        name=export.name,
        nouns=_NOUNS,
        start=_START,
        language=export.locale.replace("_", "-"),
        languages=export.languages,
        intents=tuple(draft.intents.values()),
        entities=tuple(draft.entities.found.values()),
        nodes=(start, *draft.nodes),
        transitions=tuple(draft.transitions),
        warnings=tuple(draft.warnings),
        opening=opening,
        unfilled=MERGE_FIELD,
    )
