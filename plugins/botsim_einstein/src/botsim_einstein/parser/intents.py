"""The ways into a dialog from anywhere: its intent, the options menu, or its label."""

import re
from collections.abc import Iterator

from botsim_core import NO_MATCH, BotsimError, Expr, Intent, Term, Utterance, quote
from botsim_einstein.export import Export, Part, label_of
from botsim_einstein.metadata import Tag
from botsim_einstein.parser.draft import ANY_TIME, BETWEEN_QUESTIONS, Draft
from botsim_einstein.parser.orphans import label_only

# No source says that Einstein takes a label that no menu shows, so a live bot may refuse it.
_TAKES_LABEL = Expr("opaque", "the bot takes the dialog's label")


def trainers(export: Export, reference: str) -> Iterator[tuple[str, Part | None]]:
    """Yield an intent, and each intent of a set that lends it utterances."""
    name, part = export.definition("mlIntents", reference)
    yield name, part
    for related in part.tag.words("relatedMlIntents/relatedMlIntent") if part else ():
        yield export.definition("mlIntents", related)


def utterances(export: Export, reference: str) -> list[str]:
    """Return an intent's utterances in the bot's first language."""
    return [
        text
        for _, part in trainers(export, reference)
        for tag in (part.tag.each("mlIntentUtterances") if part else ())
        if (text := tag.word("utterance")) and _language_of(tag, export) in ("", export.language)
    ]


def _language_of(utterance: Tag, export: Export) -> str:
    """A name such as "German" would pass for another language, and leave its intent untrained."""
    code = utterance.word("language")
    if code and not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", code):
        raise BotsimError(
            f"{export.name}: the language {code!r:.60} of the utterance "
            f"{utterance.word('utterance')!r:.60} is not a language code. Write one such as en_US."
        )
    return re.split("[-_]", code)[0].lower()


def holder(export: Export, reference: str) -> Part | None:
    """Return the element in which an intent's utterances are kept, or would be."""
    parts = [part for _, part in trainers(export, reference)]
    return next((part for part in parts if part and part.tag.has("mlIntentUtterances")), parts[0])


def is_exact(dialog: Tag) -> bool:
    """Exports older than the setting lack it, and their intents are trained."""
    return dialog.word("mlIntentTrainingEnabled").lower() == "false"


def add_entries(draft: Draft) -> None:
    """Add the intents, and the transitions that are in scope wherever the bot waits."""
    export = draft.export
    for dialog in export.dialogs.values():
        if dialog.word("mlIntent"):
            _by_intent(draft, dialog)
        elif dialog.flag("showInFooterMenu"):
            _by_label(draft, dialog, ANY_TIME, True)
    for dialog in label_only(draft):
        _by_label(draft, dialog, BETWEEN_QUESTIONS, _TAKES_LABEL)
    for name, (path, tag) in export.definitions("mlIntents"):
        if "." not in name and name not in draft.intents:
            phrases = tuple(Utterance(text=text) for text in utterances(export, name))
            place = export.place(path, tag, f"intent {name}")
            draft.intents[name] = Intent(id=name, utterances=phrases, place=place)
    if name := draft.confused or "":
        place = draft.place(export.dialogs[name.lower()], f"dialog {name}")
        draft.link(BETWEEN_QUESTIONS, name, place, event=NO_MATCH, move="call", target=name)


def _by_intent(draft: Draft, dialog: Tag) -> None:
    export, target = draft.export, dialog.word("developerName")
    own_place = draft.place(dialog, f"dialog {target}")
    sources = list(trainers(export, dialog.word("mlIntent")))
    name = sources[0][0]
    for missing in (source for source, found in sources if found is None):
        draft.warn(f"The intent {quote(missing)} is not in the export. Retrieve it too.", own_place)
    texts = utterances(export, name)
    literal, listed = is_exact(dialog) or not texts, dialog.flag("showInFooterMenu")
    condition = True if texts or listed else _TAKES_LABEL
    if not texts or (listed and label_of(dialog).lower() not in map(str.lower, texts)):
        texts.append(label_of(dialog))
    part = holder(export, name)
    draft.intents.setdefault(
        name,
        Intent(
            id=name,
            utterances=tuple(Utterance(text=text) for text in texts),
            slots=draft.auto_fills.get(target, {}),
            literal=literal,
            place=export.place(*part, f"intent {name}") if part else own_place,
        ),
    )
    _enter(draft, dialog, ANY_TIME, name, condition)


def _by_label(draft: Draft, dialog: Tag, group: str, condition: Term) -> None:
    target = dialog.word("developerName")
    name = f"label: {target}"
    draft.intents[name] = Intent(
        id=name,
        utterances=(Utterance(text=label_of(dialog)),),
        literal=True,
        place=draft.place(dialog, f"dialog {target}"),
    )
    _enter(draft, dialog, group, name, condition)


def _enter(draft: Draft, dialog: Tag, group: str, intent: str, condition: Term) -> None:
    target = dialog.word("developerName")
    place = draft.place(dialog, f"dialog {target}")
    if target == draft.confused:
        draft.link(
            group, target, place, intent=intent, condition=condition, move="call", target=target
        )
    else:
        draft.redirect(group, target, target, place, intent=intent, condition=condition)
