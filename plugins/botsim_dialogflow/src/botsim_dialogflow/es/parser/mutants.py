"""Faults to plant in an ES export, one at a time."""

import re
from collections.abc import Iterator
from functools import partial

from botsim_core import Mutant, MutationSite, edit_json, quote, read_json, read_record
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.location import find_root
from botsim_dialogflow.es.parser.intents import place
from botsim_dialogflow.es.references import references
from botsim_dialogflow.es.schema import IntentFile, Message
from botsim_dialogflow.shared.entity_types import Entry
from botsim_dialogflow.shared.mutants import (
    ASTRAY,
    UNHEARD,
    button_mutants,
    entry_mutants,
    lenders,
    mistyped,
    phrase_mutants,
    seldom,
    text_mutants,
)
from botsim_dialogflow.shared.rich import Keys

_OUT_OF_SCOPE = (*UNHEARD, *ASTRAY, "context_never_set")


def mutants(export: Export) -> Iterator[Mutant]:
    spoken = {name: i for name, i in export.intents.items() if i.phrases and not i.fallback_intent}
    lent = lenders({name: [p.text for p in intent.phrases] for name, intent in spoken.items()})
    answers = lenders({n: _answer(export, intent) for n, intent in export.intents.items()})
    for name, intent in export.intents.items():
        at = _site(intent.file, place(intent), f"node:{name}", f"transition:{name}")
        yield from _of_settings(export, intent, at)
        yield from _of_contexts(intent, at)
        yield from _of_parameters(export, intent, at.at("responses", 0, "parameters"))
        for message in export.messages(intent):
            if message in intent.response.messages and not message.condition:
                here = at.at("responses", 0, "messages", intent.response.messages.index(message))
                yield from _of_message(export, intent, message, here, answers.get(name))
        if name in spoken and (phrases := _list(export, intent.file, "userSays", f"intent:{name}")):
            lender, text = lent.get(name, ("", ""))
            yield from phrase_mutants(phrases[0], {"data": [{"text": text}]}, lender)
    for name, kind in export.entities.items():
        if found := _list(export, kind.file, "entries", f"entity:{name}"):
            site, file = found
            entries = (
                read_record(export.root / file, tuple[Entry, ...])
                if not site.keys
                else kind.entities
            )
            yield from entry_mutants(kind, entries, site)


def _site(file: str, label: object, *elements: str) -> MutationSite:
    root = MutationSite(edit=lambda copy: edit_json(find_root(copy) / file))
    return root.at(label=label, elements=elements)


def _list(export: Export, file: str, key: str, element: str) -> tuple[MutationSite, str] | None:
    """Return the site and the file of an owner's phrases or entries in this language."""
    path = export.root / file
    if own := export.translated[path.parent.name].get(path.stem, {}).get(export.language):
        name = f"{path.parent.name}/{own.name}"
        return (_site(name, name, element), name) if read_json(own) else None
    inline = export.language == export.agent.language.lower() and read_json(path).get(key)
    return (_site(file, file, element).at(key), file) if inline else None


def _answer(export: Export, intent: IntentFile) -> list[str]:
    """Return the texts of an intent that could be pasted into another."""
    texts = (text for message in export.replies(intent) for text in message.variants[:1])
    return [text for text in texts if not any(references(text))]


def _of_settings(export: Export, intent: IntentFile, at: MutationSite) -> Iterator[Mutant]:
    if intent.webhook_used:
        yield at.changed("drop_webhook", "no webhook is called", {"webhookUsed": False}, *ASTRAY)
    enders = export.agent.google_assistant.end_intent_ids
    if intent.id in enders:
        ids = _site("agent.json", at.label, *at.elements).at("googleAssistant", "endIntentIds")
        yield ids.at(enders.index(intent.id)).removed("drop_end", "it does not end", *ASTRAY)
    elif intent.end_interaction:
        yield at.changed("drop_end", "it does not end", {"endInteraction": False}, *ASTRAY)
    if intent.events:
        yield at.changed("drop_event", "it has no event", {"events": []}, *ASTRAY)


def _of_contexts(intent: IntentFile, at: MutationSite) -> Iterator[Mutant]:
    for number, name in enumerate(intent.contexts):
        here = at.at("contexts", number)
        yield here.removed("drop_input_context", f"it does not need {name}", *_OUT_OF_SCOPE)
        if seldom(at.label, name):
            typo = mistyped(name)
            yield here.replaced("misspell_context", f"it needs {typo}", typo, *_OUT_OF_SCOPE)
    for number, context in enumerate(intent.response.affected_contexts):
        here, name = at.at("responses", 0, "affectedContexts", number), context.name
        yield here.removed("drop_output_context", f"it does not output {name}", *_OUT_OF_SCOPE)
        typo = mistyped(name)
        yield here.changed("misspell_context", f"it outputs {typo}", {"name": typo}, *_OUT_OF_SCOPE)
        if context.lifespan > 0:
            short = {"lifespan": int(context.lifespan > 1)}
            effect = f"{name} has the lifespan {short['lifespan']}"
            yield here.changed("shorten_lifespan", effect, short, *_OUT_OF_SCOPE)


def _of_parameters(export: Export, intent: IntentFile, at: MutationSite) -> Iterator[Mutant]:
    for number, parameter in enumerate(intent.response.parameters):
        asked = [f"question:{intent.name}/{parameter.slot}"] * parameter.required
        here = at.at(number, label=f"parameter {parameter.name}", elements=asked)
        if parameter.required:
            causes: tuple[str, ...] = (*ASTRAY, "unfilled_placeholder")
            yield here.changed("make_optional", "it is not required", {"required": False}, *causes)
            other = "@sys.number" if parameter.data_type == "@sys.email" else "@sys.email"
            causes = ("entity_missed", "entity_wrong")
            yield here.changed("change_entity", f"it takes {other}", {"dataType": other}, *causes)
            if export.prompts(parameter):
                yield here.changed("drop_prompt", "it has no prompt", {"prompts": []}, *ASTRAY)


def _of_message(
    export: Export,
    intent: IntentFile,
    message: Message,
    at: MutationSite,
    pasted: tuple[str, str] | None,
) -> Iterator[Mutant]:
    yield from button_mutants(message.rich, partial(_in_export, at))
    if not (texts := message.variants):
        return
    speech = at.at("speech")
    yield from text_mutants(texts, at, speech)
    if pasted and pasted[1] not in texts and seldom(at.label, "pasted"):
        effect = f"it gives the answer of {pasted[0]}"
        yield speech.replaced("copy_message", effect, [pasted[1]], "wrong_message")
    if known := [r for r in references(texts[0]) if r.is_known(export, intent)]:
        name = re.compile(rf"(?<=[$.{{]){re.escape(known[0].name)}", re.IGNORECASE)
        wrong = [name.sub(lambda found: mistyped(found[0]), text) for text in texts]
        effect = f"a parameter is misspelt in {quote(texts[0])}"
        yield speech.replaced(
            "break_placeholder", effect, wrong, "unfilled_placeholder", "wrong_message"
        )


def _in_export(message: MutationSite, keys: Keys) -> MutationSite:
    """The API wraps a message's parts in its kind, and has another name for quick replies."""
    if keys[0] == "payload":
        return message.at(*keys)
    return message.at("replies" if keys[1] == "quickReplies" else keys[1], *keys[2:])
