"""Faults of the agent as a whole: its settings, its events and fallbacks, and its limits."""

import re
from collections.abc import Iterator

from botsim_core import Finding, Place, listing, quote
from botsim_dialogflow.es.export import WELCOME, Export
from botsim_dialogflow.es.parser.lint.intents import site_of, way_to
from botsim_dialogflow.es.schema import NORMAL_PRIORITY, IntentFile
from botsim_dialogflow.shared.lint.findings import Site, over_limit
from botsim_dialogflow.shared.lint.names import meant, name_words
from botsim_dialogflow.shared.lint.parameters import bad_threshold, long_phrases, negative_examples

_AGENT = Site(Place(file="agent.json"))
_WELCOMES = [name.split() for name in ("welcome", "welcome intent", "default welcome intent")]
_INTEGRATIONS = "GOOGLE_ASSISTANT FACEBOOK TELEGRAM SLACK SKYPE VIBER KIK TELEPHONY"
_ACTIONS = "CANCEL CONFIRMATION DATETIME MEDIA_STATUS NO_INPUT OPTION PERMISSION PLACE SIGN_IN"
_PLATFORM_EVENTS = (
    *(f"{name}_WELCOME" for name in _INTEGRATIONS.split()),
    *(f"actions_intent_{name}" for name in _ACTIONS.split()),
    "FACEBOOK_LOCATION",
)


def agent_faults(export: Export) -> Iterator[Finding]:
    intents = export.intents.values()
    callers = [intent.name for intent in intents if intent.webhook_used]
    if callers and not export.agent.webhook.available:
        yield Site(Place(file="agent.json", element="webhook")).finding(
            "fulfillment_off",
            f"Fulfillment is turned off, but these intents call it: {listing(callers)}.",
            "Enable the webhook under Fulfillment, or turn it off in those intents.",
            known_as=f"Fulfillment is turned off, but these intents call it: {', '.join(callers)}.",
        )
    fallbacks = [intent for intent in intents if intent.fallback_intent and not intent.needs]
    if not fallbacks:
        yield Site(Place(file="intents")).finding(
            "no_fallback",
            "No fallback intent is free of input contexts, so a miss can get no reply.",
            "Add a fallback intent with no input context.",
        )
    free = (intent for intent in intents if not (intent.fallback_intent or intent.needs))
    phrases = {intent.name: [phrase.text for phrase in intent.phrases] for intent in free}
    for fallback in fallbacks:
        yield from negative_examples(site_of(fallback), (p.text for p in fallback.phrases), phrases)
    yield from bad_threshold(_AGENT, export.agent.ml_min_confidence)
    yield from _never_matched(export)
    yield from _no_welcome(export)
    yield from _misspelt_events(export)
    yield from _refused(export)
    yield from _wrong_ids(export)


def _never_matched(export: Export) -> Iterator[Finding]:
    takers: dict[tuple[object, ...], IntentFile] = {}
    for intent in export.intents.values():
        name = quote(intent.name)
        if not (intent.user_says or intent.event_names or intent.fallback_intent):
            yield Site(way_to(intent).place, f"intent:{intent.name}").finding(
                "intent_never_matched",
                f"{name} has no training phrase in {export.language} and no event, so nothing "
                "leads to it.",
                "Add training phrases or an event, or remove it.",
            )
        for event in dict.fromkeys([*intent.event_names, *[""] * intent.fallback_intent]):
            key = event, intent.priority or NORMAL_PRIORITY, *intent.needs
            if (first := takers.setdefault(key, intent)) is not intent:
                both = f"both have the event {quote(event)}" if event else "are fallback intents"
                yield way_to(intent).finding(
                    "intent_never_matched",
                    f"{quote(first.name)} and {name} {both}, with the same input contexts and "
                    "priority. Only one of them can answer.",
                    "Give one an input context of its own, or remove it.",
                    event,
                )


def _no_welcome(export: Export) -> Iterator[Finding]:
    if any(event.endswith(WELCOME) for event in export.events):
        return
    for intent in export.intents.values():
        misspelt = any(meant(event, [WELCOME]) for event in intent.event_names)
        named = intent.response.action == "input.welcome" or name_words(intent.name) in _WELCOMES
        if misspelt or (named and not intent.event_names and not intent.needs):
            yield way_to(intent).finding(
                "no_welcome",
                f"{quote(intent.name)} lacks the event WELCOME, and so does every other intent. "
                "An integration that opens the conversation gets no greeting.",
                "Give it the event WELCOME.",
            )
            return


def _misspelt_events(export: Export) -> Iterator[Finding]:
    known = {event.lower(): event for event in _PLATFORM_EVENTS}
    for intent in export.intents.values():
        for event in (event.name for event in intent.events if event.name.lower() not in known):
            if near := meant(event.lower(), known):
                message = f"{quote(intent.name)} has the event {quote(event)}, which is not raised."
                fix = f"Write {known[near]}."
                yield way_to(intent).finding("event_never_fires", message, fix, event)


def _wrong_ids(export: Export) -> Iterator[Finding]:
    """Files that are copied or removed by hand leave these behind."""
    owners: dict[str, IntentFile] = {}
    intents = (*export.intents.values(), *export.ignored)
    for intent in (intent for intent in intents if intent.id):
        if (first := owners.setdefault(intent.id, intent)) is not intent:
            message = f"{quote(intent.name)} has the same id as {quote(first.name)}."
            yield site_of(intent).finding("import_refused", message, "Give it a new id.", "id")
    for intent in intents:
        if intent.parent_id and intent.parent_id not in owners:
            message = f"{quote(intent.name)} is a follow-up of an intent that the export lacks."
            fix = "Restore that intent, or remove parentId and rootParentId from this one."
            yield site_of(intent).finding("import_refused", message, fix, "parentId")


def _refused(export: Export) -> Iterator[Finding]:
    yield from over_limit(_AGENT, "The agent", "intents", len(export.intents), 2000)
    yield from over_limit(_AGENT, "The agent", "entity types", len(export.entities), 250)
    for name, kind in export.entities.items():
        site = Site(Place(file=kind.file), f"entity:{name}")
        yield from over_limit(site, f"The name {quote(name)}", "characters", len(name), 30)
    for name, intent in export.intents.items():
        site, owner = site_of(intent), f"The intent {quote(name)}"
        yield from long_phrases(site, name, [phrase.text for phrase in intent.phrases])
        yield from over_limit(site, owner, "input contexts", len(intent.needs), 5)
        yield from over_limit(site, owner, "output contexts", len(intent.outputs), 30)
        yield from over_limit(site, owner, "parameters", len(intent.parameters), 20)
        for text, limit in ((name, 100), *((slot, 30) for slot in intent.parameters)):
            yield from over_limit(site, f"The name {quote(text)}", "characters", len(text), limit)
        for context in (*intent.needs, *intent.outputs):
            if re.search(r"\s", context):
                message = f"The context {quote(context)} has a space in its name."
                fix = "Use only letters, digits, hyphens and underscores."
                yield site.finding("import_refused", message, fix, context)
    for folder, owners in export.translated.items():
        for stem, paths in owners.items():
            if not (export.root / folder / f"{stem}.json").exists():
                file = f"{folder}/{next(iter(paths.values())).name}"
                message = f"This file belongs to {quote(f'{stem}.json')}, which the export lacks."
                fix = "Give both files the same name, or remove this one."
                yield Site(Place(file=file)).finding("import_refused", message, fix, stem)
