"""Faults that both editions can have: in messages, buttons, entity entries and training phrases."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, cast

from attrs import evolve

from botsim_core import Mutant, MutationSite, quote, seeded, wrong_messages
from botsim_dialogflow.shared import rich
from botsim_dialogflow.shared.entity_types import EntityType, Entry

# Whatever changes the course of a conversation may show as any of these.
ASTRAY = ("wrong_route", "dead_end", "loop", "silent", "wrong_message")
UNHEARD = ("intent_missed", "intent_confused")
# A long list gives no more mutants than this, so that it does not outweigh the flows.
_ENTRIES = 10
_MISHEARD = ("entity_missed", "entity_wrong", "intent_missed", "wrong_route")
_WRONG_TEXT = "Our offices have moved to the third floor."
_WRONG_BUTTON = "Gift vouchers"
# The slips of `wrong_messages`. Its other faults have operators of their own here.
_SLIPS = ("message_misspelt", "message_unfinished", "message_cut_off")
# The share of the possible places at which a slip that authors seldom make is planted.
_SELDOM = 0.25


def seldom(*place: object) -> bool:
    return seeded("seldom", *map(str, place)).random() < _SELDOM


def mistyped(name: str) -> str:
    """Drop one letter from within a name, or double the last of a short one."""
    letters = [at for at in range(1, len(name) - 1) if name[at].isalpha()]
    if len(letters) < 3:
        return name + name[-1:]
    at = seeded(name).choice(letters)
    return name[:at] + name[at + 1 :]


def text_mutants(
    texts: Sequence[str], message: MutationSite, variants: MutationSite
) -> Iterator[Mutant]:
    """`message` is the site of a text message, and `variants` that of its `texts`."""
    said = quote(texts[0])
    yield message.removed("drop_message", f"{said} is not said", "wrong_message", "silent")
    yield variants.replaced("change_message", f"{said} is replaced", [_WRONG_TEXT], "wrong_message")
    for operator, text, causes in wrong_messages(texts[0]):
        if operator in _SLIPS:
            yield variants.replaced(operator, f"it says {quote(text)}", [text, *texts[1:]], *causes)
    if isinstance(message.keys[-1], int) and seldom(message.label, said):
        yield _repeated(message, said)


def _repeated(message: MutationSite, said: str) -> Mutant:
    def plant(copy: Path) -> None:
        with message.edit(copy) as data:
            *way, number = message.keys
            messages = reduce(getitem, way, data)
            messages.insert(number, messages[number])

    mutant = message.removed("repeat_message", f"{said} is said twice", "wrong_message")
    return evolve(mutant, plant=plant)


def button_mutants(
    content: Mapping[str, Any], at: Callable[[rich.Keys], MutationSite]
) -> Iterator[Mutant]:
    """`at` gives the site in the export of a value in a message's rich `content`."""
    for button in (button for button in rich.buttons(content) if button.words):
        # Slack keeps a button's words in an object.
        if isinstance(reduce(getitem, button.keys, cast(Any, content)), str):
            effect = f"the button {quote(button.words)} sends {quote(_WRONG_BUTTON)}"
            yield at(button.keys).replaced("change_button", effect, _WRONG_BUTTON, "wrong_message")
    match content:
        case {"payload": {"richContent": [[_, *_] as card]}}:
            site = at(("payload", "richContent"))
            yield site.replaced(
                "flatten_payload", "its card has no list of its own", card, "bad_payload"
            )


def entry_mutants(kind: EntityType, entries: Sequence[Entry], at: MutationSite) -> Iterator[Mutant]:
    """`at` is the site of the list of `entries`."""
    for number, entry in enumerate(entries[:_ENTRIES]):
        yield from _of_entry(kind, entry, at.at(number, label=f"entry {quote(entry.value)}"))


def _of_entry(kind: EntityType, entry: Entry, at: MutationSite) -> Iterator[Mutant]:
    if kind.kind == "KIND_REGEXP":
        for operator, pattern in (("narrow", f"(?:{entry.value})-X"), ("widen", ".+")):
            wrong = {"value": pattern, "synonyms": [pattern]}
            yield at.replaced(f"{operator}_pattern", f"it is {quote(pattern)}", wrong, *_MISHEARD)
        return
    yield at.removed("drop_value", "it is gone", *_MISHEARD)
    if kind.kind == "KIND_MAP" and entry.synonyms:
        changes = {"value": "something else"}
        yield at.changed("change_value", "it is stored as another", changes, *_MISHEARD)
        if entry.synonyms[0].isalpha() and seldom(at.label):
            typo = mistyped(entry.synonyms[0])
            effect = f"a synonym is spelt {quote(typo)}"
            yield at.at("synonyms", 0).replaced("misspell_synonym", effect, typo, *_MISHEARD)


def phrase_mutants(at: MutationSite, borrowed: Any, lender: str) -> Iterator[Mutant]:
    """`at` is the site of an intent's phrases, and `borrowed` one of `lender`'s, as stored."""

    def changed(edit: Callable[[list[Any]], object], operator: str, effect: str) -> Mutant:
        def plant(copy: Path) -> None:
            with at.edit(copy) as data:
                edit(reduce(getitem, at.keys, data))

        return evolve(at.at(0).removed(operator, effect, *UNHEARD, phrases=True), plant=plant)

    yield at.at(0).removed("drop_phrase", "drop phrase", *UNHEARD, phrases=True)
    yield changed(list.clear, "drop_all_phrases", "drop all phrases")
    if lender:
        effect = f"it has a phrase of {lender} too"
        yield changed(lambda phrases: phrases.append(borrowed), "copy_phrase", effect)


def lenders(phrases: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, str]]:
    """For each intent, return its neighbour in the console's list and a phrase of that one."""
    names = sorted(name for name, own in phrases.items() if own)
    pairs = zip(names, [*names[1:], *names[:1]], strict=True)
    return {
        name: (other, seeded(name).choice(phrases[other])) for name, other in pairs if other != name
    }
