"""What is wrong with an ES export, of the kinds that its design cannot show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from botsim_core import Finding, some
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.intents import place
from botsim_dialogflow.es.parser.texts import cited
from botsim_dialogflow.es.schema import IntentFile

# The contexts of slot filling, and those that Dialogflow's own integrations add.
_SET_BY_PLATFORM = re.compile(
    r"^(actions_|google_assistant_|__\w+__$|generic$)|_dialog_(context$|params_)"
)
# About one slip in ten letters. Names with a common prefix are less alike than this.
_ALIKE = 0.9


def lint(export: Export) -> Iterator[Finding]:
    yield from _contexts_never_set(export)
    yield from _unknown_references(export)
    yield from _fulfillment_off(export)
    if not any(intent.fallback_intent and not intent.needs for intent in export.intents.values()):
        yield Finding.at(
            "intents",
            "no_fallback",
            "No fallback intent is free of input contexts, so a miss can get no reply.",
            "Add a fallback intent with no input context.",
        )


def _contexts_never_set(export: Export) -> Iterator[Finding]:
    """A webhook may set any context, and so may the caller. Each context is one finding."""
    intents = export.intents.values()
    output = {c for i in intents for c, lifespan in i.outputs.items() if lifespan > 0}
    removed = {context for intent in intents for context in intent.outputs} - output
    has_webhook = _has_webhook(export)
    waiting: dict[str, list[IntentFile]] = defaultdict(list)
    for intent in (intent for intent in intents if not intent.event_names):
        for context in intent.needs:
            if context not in output and not _SET_BY_PLATFORM.search(context):
                waiting[context].append(intent)
    for context, (first, *others) in waiting.items():
        meant = None if context in removed else _misspelt(context, output)
        if has_webhook and not meant:
            continue
        is_slip = meant or context in removed or context.endswith("-followup")
        fix = "Make it an output context of the intent that comes before, or remove it"
        if context in removed:
            fix = "Give it a lifespan above 0 in the intent that comes before"
        yield Finding.at(
            place(first),
            "context_never_set",
            f"{first.name} needs the context {context}, which no intent outputs."
            + f" These need it too: {some(intent.name for intent in others)}." * bool(others),
            f"Did you mean {meant}?"
            if meant
            else f"{fix}{', unless the caller passes it in' * (not is_slip)}.",
            f"transition:{first.name}",
            context,
            also=tuple(f"transition:{intent.name}" for intent in others),
            error=is_slip and not has_webhook,
        )


def _has_webhook(export: Export) -> bool:
    return any(i.webhook_used or i.webhook_for_slot_filling for i in export.intents.values())


def _misspelt(name: str, known: Iterable[str]) -> str | None:
    """Return the name that is a slip of the pen away. `step2` beside `step1` is none."""
    stem = _stem(name)
    others = sorted(other for other in known if _stem(other) != stem)
    return next(iter(get_close_matches(name, others, n=1, cutoff=_ALIKE)), None)


def _stem(name: str) -> str:
    return re.sub(r"[-_]?\d+", "", name)


def _unknown_references(export: Export) -> Iterator[Finding]:
    """`$5` and `$USD` are money, and `#a.b` may be a hashtag or a context of the webhook."""
    has_webhook = _has_webhook(export)
    for intent in export.intents.values():
        unknown = {r: part for part, r in cited(export, intent) if not r.is_known(export, intent)}
        for reference, part in unknown.items():
            if not (reference.owner or reference.name)[0].isalpha() or reference.text.isupper():
                continue
            if reference.owner and has_webhook and not _misspelt(reference.owner, export.contexts):
                continue
            kind = "context or event" if reference.owner else "parameter of this intent"
            known = export.contexts if reference.owner else list(intent.parameters)
            near = get_close_matches(reference.owner or reference.name, known, n=1)
            yield Finding.at(
                place(intent, part),
                "unfilled_placeholder",
                f"{reference.text} names no {kind}, so nothing takes its place.",
                f"Did you mean {near[0]}?"
                if near
                else "Add the parameter, or read it from a context, as in #context.name.",
                f"node:{intent.name}",
                reference.text.strip("${}"),
                error=not (reference.owner or intent.webhook_used),
            )


def _fulfillment_off(export: Export) -> Iterator[Finding]:
    callers = [intent.name for intent in export.intents.values() if intent.webhook_used]
    if callers and not export.agent.webhook.available:
        yield Finding.at(
            "agent.json, webhook",
            "fulfillment_off",
            f"Fulfillment is turned off, but these intents call it: {', '.join(callers)}.",
            "Enable the webhook under Fulfillment, or turn it off in those intents.",
        )
