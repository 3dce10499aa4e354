"""Faults in what an intent answers."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from botsim_core import Finding, quote, words
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.intents import place
from botsim_dialogflow.es.parser.lint.intents import citations, offers, question, site_of, wordings
from botsim_dialogflow.es.parser.texts import cited
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared import rich
from botsim_dialogflow.shared.lint.findings import Site, over_limit
from botsim_dialogflow.shared.lint.messages import message_faults, unhandled_events
from botsim_dialogflow.shared.lint.names import meant, name_words
from botsim_dialogflow.shared.lint.payloads import is_for_messenger

# Model-written, as is the rest of this module's English.
_FAREWELL = re.compile(r"\b(?:good ?bye|bye|farewell)\b", re.IGNORECASE)
_LEAVING = frozenset("goodbye bye exit quit cancel stop end".split())


def response_faults(export: Export) -> Iterator[Finding]:
    intents = export.intents.values()
    slots = {slot for intent in intents for slot in intent.parameters}
    said = {words(phrase.text) for intent in intents for phrase in intent.phrases}
    messenger = is_for_messenger(m.rich for intent in intents for m in export.messages(intent))
    for intent in intents:
        yield from _unknown_references(export, intent, slots)
        yield from _of_messages(export, intent, said, messenger)
        yield from _no_response(export, intent)
        yield from _untranslated_prompts(export, intent)
    if _listens(export):
        yield from (f for intent in intents for f in _open_ended(export, intent))


def _unknown_references(
    export: Export, intent: IntentFile, slots: Collection[str]
) -> Iterator[Finding]:
    """`$5` and `$USD` are money, and `#a.b` may be a hashtag or a context of the webhook."""
    # In a payload, a front end may fill in what Dialogflow does not.
    shown = {reference for _, reference in cited(export, intent)}
    parts = {reference: part for part, reference in reversed([*citations(export, intent)])}
    for reference, part in reversed(parts.items()):
        owner, name = reference.owner, reference.name
        if not (owner or name)[0].isalpha() or reference.text.isupper():
            continue
        if reference.is_known(export, intent):
            if owner not in export.contexts or name in slots:
                continue
            kind, near = "parameter of any intent", [*filter(None, [meant(name, slots)])]
            if export.has_webhook and not near:
                continue
        elif owner and export.has_webhook and not meant(owner, export.contexts):
            continue
        else:
            kind = "context or event" if owner else "parameter of this intent"
            known = export.contexts if owner else list(intent.parameters)
            near = [*get_close_matches(owner or name, known, n=1)]
        if reference.is_known(export, intent) and part in export.replies(intent):
            # The design shows this one, and the common checks know whether users get to see it.
            continue
        yield site_of(intent, part).finding(
            "unfilled_placeholder",
            f"{quote(reference.text)} names no {kind}, so nothing takes its place.",
            f"Did you mean {quote(near[0])}?"
            if near
            else "Add the parameter, or read it from a context, as in #context.name.",
            reference.text.strip("${}"),
            # A name that is like none of the agent's may be a tag for payments.
            error=reference in shown
            and not (owner or intent.webhook_used)
            and bool(near or name in slots or meant(name, slots)),
        )


def _of_messages(
    export: Export, intent: IntentFile, said: Collection[str], messenger: bool
) -> Iterator[Finding]:
    messages = export.messages(intent)
    for message in messages:
        site = site_of(intent, message)
        variants = message.speech if isinstance(message.speech, list) else message.variants
        content = message.rich | {"platform": message.platform}
        yield from message_faults(
            site, [text for text in variants if isinstance(text, str)], content, messenger
        )
        yield from over_limit(site, "A text response", "variants", len(message.variants), 30)
        for text in message.variants:
            yield from over_limit(site, quote(text, 60), "characters", len(text), 4000)
        # An intent can also take a list's item by its words.
        picks = [b for b in rich.buttons(content) if b.event == rich.OPTION_EVENT]
        if not picks:
            yield from unhandled_events(site, content, export.events, "Give an intent that event.")
        elif rich.OPTION_EVENT.lower() not in export.events and not any(
            words(pick.label) in said for pick in picks
        ):
            yield site.finding(
                "unhandled_event",
                f"Picking {quote(picks[0].label)} from the list raises {rich.OPTION_EVENT}, which "
                "no intent has.",
                "Give an intent that event.",
                rich.OPTION_EVENT,
            )
    yield from _for_assistant(export, intent)
    if intent.end_interaction and (buttons := offers(export, intent)):
        yield site_of(intent).finding(
            "bad_payload",
            f"{quote(intent.name)} offers {quote(buttons[0])}, but ends the conversation.",
            "Remove the buttons, or do not set the intent as the end of the conversation.",
            buttons[0],
        )


def _for_assistant(export: Export, intent: IntentFile) -> Iterator[Finding]:
    """Actions on Google refuses a reply that has no words to speak, or a list of one."""
    own = [m for m in export.for_integrations(intent) if m.platform == "google" and m.rich]
    defaults = intent.response.default_response_platforms
    if not own or intent.webhook_used or any(message.payload for message in own):
        return
    spoken = [message for message in own if message.type == "simple_response"]
    if not spoken and defaults is not None and not defaults.get("google"):
        yield site_of(intent, own[0]).finding(
            "bad_payload",
            f"{quote(intent.name)} has rich responses for Google Assistant and no simple one, "
            "which they need.",
            "Add a simple response, or use the responses of the default tab as the first ones.",
            "simple response",
        )
    for message in own:
        picks = [b for b in rich.buttons(message.rich) if b.event == rich.OPTION_EVENT]
        if len(picks) == 1:
            problem = f"A list has only the item {quote(picks[0].label)}, and needs at least two."
            fix = "Add an item, or use a card."
            yield site_of(intent, message).finding("bad_payload", problem, fix, picks[0].label)


def _no_response(export: Export, intent: IntentFile) -> Iterator[Finding]:
    """A front end may act on an intent's action or event, and need no words."""
    if intent.webhook_used or intent.live_agent_handoff:
        return
    if any(m.variants or m.rich or m.platform == "telephony" for m in export.messages(intent)):
        return
    if other := next((m for m in intent.response.messages if m.variants or m.rich), None):
        what = quote(other.variants[0]) if other.variants else f"of {quote(intent.name)}"
        code = other.lang or export.agent.language
        message = (
            f"The response {what} exists in {quote(code)}, but is missing in "
            f"{quote(export.language)}."
        )
        fix, cause = f"Add its response in {quote(export.language)}.", "missing_translation"
    elif intent.phrases or intent.fallback_intent or "welcome" in intent.event_names:
        message = (
            f"{quote(intent.name)} has no response and calls no webhook, so users get no answer."
        )
        fix, cause = "Add a response, or enable its webhook call.", "silent"
    else:
        return
    yield site_of(intent).finding(cause, message, fix, explains=("silent",))


def _listens(export: Export) -> bool:
    """Tell whether the agent is spoken to, so that a microphone or a line stays open."""
    intents, assistant = export.intents.values(), export.agent.google_assistant
    platforms = {message.platform for intent in intents for message in intent.response.messages}
    return bool(
        assistant.start_intents
        or assistant.google_assistant_compatible
        or platforms & {"google", "telephony"}
        or any(e.startswith(("google_assistant_", "actions_", "telephony_")) for e in export.events)
        or any(intent.end_interaction for intent in intents)
    )


def _open_ended(export: Export, intent: IntentFile) -> Iterator[Finding]:
    """A webhook can end the conversation, and so an intent that calls one is left alone."""
    texts = wordings(export, intent)
    goes_on = any(intent.outputs.values()) or question(export, intent) or offers(export, intent)
    if intent.end_interaction or intent.webhook_used or goes_on or not texts:
        return
    farewells = [text for text in texts if _FAREWELL.search(text)]
    asked_to = sum(
        bool(_FAREWELL.search(p.text)) or words(p.text) in _LEAVING for p in intent.phrases
    )
    named = _LEAVING.intersection(name_words(intent.name)) and not intent.needs
    leaves = (named and asked_to) or "actions_intent_cancel" in intent.event_names
    if leaves or 2 * len(farewells) >= len(texts):
        yield site_of(intent).finding(
            "open_goodbye",
            f"{quote(intent.name)} says goodbye with {quote((farewells or texts)[0])}, but is not "
            "set as the end of the conversation, so the agent goes on listening.",
            'Turn on "Set this intent as end of conversation" under its responses.',
        )


def _untranslated_prompts(export: Export, intent: IntentFile) -> Iterator[Finding]:
    """In the design, Dialogflow's own prompt stands in for one that is missing."""
    for slot, parameter in intent.parameters.items():
        written = export.every_prompt(parameter)
        if parameter.required and written and not export.prompts(parameter):
            code, text = written[0]
            where = place(intent, parameter, f"parameter {parameter.name}")
            yield Site(where, f"question:{intent.name}/{slot}").finding(
                "missing_translation",
                f"The prompt {quote(text)} exists in {quote(code)}, but is missing in "
                f"{quote(export.language)}, so Dialogflow asks in words of its own.",
                f"Add it in {quote(export.language)}.",
            )
