"""Checks on what the metadata shows and the design does not. Each finding is a warning."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core import BotDesign, Finding, Place, listing, quote
from botsim_einstein.metadata import Tag, numbered_steps
from botsim_einstein.parser.draft import Draft, step_id
from botsim_einstein.parser.orphans import label_only
from botsim_einstein.parser.steps import is_next_step

# Salesforce's minimum for building an intent model.
_FEWEST_UTTERANCES = 20
_BOT = "design:bot"
_TRANSFERS = {"Transfer", "TransferToAgent"}
# Where a step names a variable, and where it says which kind of variable that is.
_REFERENCES = {
    "botStepConditions": ("leftOperandName", "leftOperandType"),
    "*/botVariableOperands": ("targetName", "targetType"),
    "botInvocation/invocationMappings": ("variableName", "variableType"),
    "*/botInvocation/invocationMappings": ("variableName", "variableType"),
}


def lint(draft: Draft, design: BotDesign) -> Iterator[Finding]:
    yield from _steps_out_of_order(draft)
    yield from _missing_handlers(draft)
    yield from _undeclared_variables(draft)
    yield from _kept_answers(draft)
    yield from _unlinked_dialogs(draft)
    yield from _thin_intents(design)


def _steps(draft: Draft) -> Iterator[tuple[Tag, Tag, str, Place]]:
    """Yield each step after its dialog, with its node's id and its place."""
    for dialog in draft.export.dialogs.values():
        for number, step in numbered_steps(dialog):
            yield dialog, step, step_id(dialog, number), draft.step_place(dialog, number, step)


def _stranded(dialog: Tag) -> list[str]:
    """Return the nodes of the steps that follow the one at which a dialog stops or leaves."""
    steps = enumerate(dialog.each("botSteps"), 1)
    last = next((n for n, s in steps if s.word("type") == "Wait" or is_next_step(s)), None)
    return [
        f"node:{step_id(dialog, number)}"
        for number, _ in numbered_steps(dialog)
        if last and int(number.partition(".")[0]) > last
    ]


def _steps_out_of_order(draft: Draft) -> Iterator[Finding]:
    stranded = [(dialog, _stranded(dialog)) for dialog in draft.export.dialogs.values()]
    if shuffled := [dialog for dialog, nodes in stranded if nodes]:
        names = [dialog.word("developerName") for dialog in shuffled]
        yield Finding.at(
            draft.place(shuffled[0], f"dialog {names[0]}"),
            "steps_out_of_order",
            f"The Next Step is not the last step of {listing(names)}. Steps run in the order "
            "of the file, so those after it never run.",
            "A tool that sorts XML may have shuffled the steps. Retrieve the version again, or "
            "put them back in order.",
            _BOT,
            explains=("unreachable",),
            also=tuple(node for _, nodes in stranded for node in nodes),
        )


def _exits(dialog: Tag) -> set[str]:
    return {
        *dialog.words(".//conversationSystemMessage/type"),
        *dialog.words(".//botNavigation/type"),
    }


def _missing_handlers(draft: Draft) -> Iterator[Finding]:
    version = draft.export.version.tag
    place = draft.place(version, f"version {draft.export.version_name}")
    unlinked = label_only(draft)
    linked = (dialog for dialog in draft.export.dialogs.values() if dialog not in unlinked)
    transfers = any(_exits(dialog) & _TRANSFERS for dialog in linked)
    if draft.confused is None:
        message = 'No dialog is named "Confused", so text that matches nothing may get no reply.'
        yield Finding.at(place, "no_fallback", message, 'Add a dialog named "Confused".', _BOT)
    if transfers and draft.system_dialog("TransferFailed") is None:
        message = "The bot transfers to an agent, and the session just ends when none is free."
        yield Finding.at(
            place, "no_transfer_fallback", message, "Assign a dialog as No Agent.", _BOT
        )


def _undeclared_variables(draft: Draft) -> Iterator[Finding]:
    known = set(draft.variables.declared)
    for _, step, node, place in _steps(draft):
        for path, (name_tag, kind_tag) in _REFERENCES.items():
            for reference in step.each(path):
                name = reference.word(name_tag)
                own = reference.word(kind_tag) == "ConversationVariable"
                if own and name and not name.startswith("_") and name.lower() not in known:
                    known.add(name.lower())
                    yield Finding.at(
                        place,
                        "undeclared_variable",
                        f"This step uses the variable {quote(name)}, which the version does not "
                        "declare.",
                        "Correct the name, or add it under conversationVariables.",
                        f"node:{node}",
                        name,
                    )


def _kept_answers(draft: Draft) -> Iterator[Finding]:
    """An answer that only one dialog asks for and acts on is about one request, not the user."""
    writers = defaultdict(list)
    for dialog, step, node, place in _steps(draft):
        for name in step.words("botVariableOperation/botVariableOperands/targetName"):
            writers[draft.variables.slot(name)].append((dialog, step, node, place))
    for name, ((dialog, step, node, place), *others) in writers.items():
        question = step.one("botVariableOperation")
        if others or question.word("type") != "Collect" or question.flag("askCollectIfSet"):
            continue
        read = [*dialog.words(".//leftOperandName"), *dialog.words(".//variableName")]
        if dialog.word("mlIntent") and name in map(draft.variables.slot, read):
            yield Finding.at(
                place,
                "answer_never_cleared",
                f"Nothing clears the variable {quote(name)}, so a user who comes back to this "
                "dialog is not asked again, and the bot acts on the old answer.",
                f"Clear {quote(name)} at the end of the dialog, or ask even when it has a value.",
                f"node:{node}",
                name,
            )


def _unlinked_dialogs(draft: Draft) -> Iterator[Finding]:
    """The design reaches these by their labels, so it cannot tell that users have no way there.

    A new bot comes with dialogs that only end the chat or transfer it, and need not use them.
    """
    for dialog in label_only(draft):
        name = dialog.word("developerName")
        leaves = name.endswith("End_Chat") or _exits(dialog) & {"EndChat", *_TRANSFERS}
        if leaves and not dialog.has(".//botVariableOperation"):
            continue
        yield Finding.at(
            draft.place(dialog, f"dialog {name}"),
            "unlinked_dialog",
            f"No intent, menu or other dialog leads to the dialog {quote(name)}. BotSIM tests it "
            "by typing its label.",
            "Give it an intent, put it in a menu, or delete it.",
            f"node:{name}",
        )


def _thin_intents(design: BotDesign) -> Iterator[Finding]:
    used = {transition.intent for transition in design.transitions}
    for intent in design.intents:
        count = len(intent.utterances)
        if intent.id in used and not intent.literal and count < _FEWEST_UTTERANCES:
            yield Finding.at(
                intent.place,
                "few_utterances",
                f"Einstein needs {_FEWEST_UTTERANCES} utterances to learn an intent, and "
                f"{quote(intent.id)} has {count}.",
                "Add utterances. `botsim remediate` writes those that a run suggests.",
                f"intent:{intent.id}",
            )
