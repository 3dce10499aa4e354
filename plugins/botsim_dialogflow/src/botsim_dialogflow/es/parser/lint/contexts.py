"""Contexts that one intent waits for and none sets, or that one sets and none waits for."""

import re
from collections import defaultdict
from collections.abc import Iterator

from botsim_core import Finding, listing, quote
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.lint.intents import citations, question, site_of, way_to
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared.lint.names import meant

# The contexts of slot filling, and those that Dialogflow's own integrations add.
_SET_BY_PLATFORM = re.compile(
    r"^(actions_|google_assistant_|__\w+__$|generic$)|_dialog_(context$|params_)"
)
# As the console names a follow-up intent. One that was copied keeps the name, and not the parent.
_NAMED_AS_FOLLOW_UP = re.compile(r"(.+) - (?:yes|no|custom|fallback|later|cancel|more|next)")
# Where so many contexts are both set and needed for each that is not, the latter stands out.
_SOUND_PER_ODD = 5


def context_faults(export: Export) -> Iterator[Finding]:
    missing = list(_never_set(export))
    yield from missing
    yield from _never_read(export, {finding.subject for finding in missing})
    yield from _cut_off_followups(export)


def _never_set(export: Export) -> Iterator[Finding]:
    """A webhook may set any context, and so may the caller. Each context is one finding."""
    intents, output = export.intents.values(), export.setters
    # An intent that needs a context and then clears it may have it from the caller.
    removed = {c for i in intents for c in i.outputs if c not in i.needs} - output.keys()
    waiting: dict[str, list[IntentFile]] = defaultdict(list)
    for intent in (intent for intent in intents if not intent.event_names):
        for context in intent.needs:
            if context not in output and not _SET_BY_PLATFORM.search(context):
                waiting[context].append(intent)
    wired = {context for intent in intents for context in intent.needs} & output.keys()
    stands_out = len(wired) >= _SOUND_PER_ODD * len(waiting)
    for context, (first, *others) in waiting.items():
        near = None if context in removed else meant(context, output)
        parent = export.by_id.get(first.parent_id)
        # The console makes such contexts for intents, and no webhook is written to set them.
        follows = context.endswith("-followup") and not (parent and parent.webhook_used)
        if export.has_webhook and not (near or follows or stands_out):
            continue
        is_slip = bool(near or context in removed or follows)
        before = quote(parent.name) if parent else "the intent that comes before"
        fix = f"Make it an output context of {before}, or remove it"
        if context in removed:
            fix = f"Give it a lifespan above 0 in {before}"
        yield way_to(first).finding(
            "context_never_set",
            f"The intent {quote(first.name)} needs the context {quote(context)}, which no intent "
            "outputs."
            + f" These need it too: {listing(intent.name for intent in others)}."
            * bool(others),
            f"Did you mean {quote(near)}?"
            if near
            else f"{fix}{', unless the caller passes it in' * (not is_slip)}.",
            context,
            also=tuple(f"transition:{intent.name}" for intent in others),
            error=is_slip and not export.has_webhook,
        )


def _never_read(export: Export, reported: set[str]) -> Iterator[Finding]:
    """A webhook may read any context, and one that is left over does no harm.

    So it takes a sign of a slip: a name that is nearly another, a question whose answer it was
    meant to catch, or an agent in which nearly every other context is needed.
    """
    intents = export.intents.values()
    read = {context for intent in (*intents, *export.ignored) for context in intent.needs}
    read |= {found.owner for intent in intents for _, found in citations(export, intent)}
    unread = export.setters.keys() - read
    stands_out = len(export.setters) - len(unread) >= _SOUND_PER_ODD * len(unread)
    for intent in intents:
        opened = {context for context, lifespan in intent.outputs.items() if lifespan > 0}
        for_webhook = intent.webhook_used or (export.has_webhook and intent.parameters)
        for context in intent.outputs:
            if context in read or _SET_BY_PLATFORM.search(context):
                continue
            near = meant(context, read)
            if near in reported or (context not in opened and context in export.setters):
                continue
            verb = "sets" if context in opened else "clears"
            message = f"The intent {verb} the context {quote(context)}"
            fix = "Make it an input context of the intents that follow, or remove it."
            if near and near not in intent.outputs:
                fix = f"Did you mean {quote(near)}?"
            elif for_webhook or context not in opened:
                continue
            elif opened.isdisjoint(read) and (asked := question(export, intent)):
                if context != min(opened):
                    continue
                message = f"The intent asks {quote(asked)} and sets {listing(sorted(opened))}"
            elif not stands_out or export.setters[context][0] is not intent:
                continue
            yield site_of(intent).finding(
                "context_never_read", f"{message}, which no intent needs.", fix, context
            )


def _cut_off_followups(export: Export) -> Iterator[Finding]:
    """A follow-up intent is tied to its parent by nothing but a context."""
    for intent in export.intents.values():
        named = _NAMED_AS_FOLLOW_UP.fullmatch(intent.name)
        parent = export.by_id.get(intent.parent_id) or export.intents.get(named[1] if named else "")
        if parent is None or intent.event_names:
            continue
        name = f"{quote(intent.name)} is a follow-up of {quote(parent.name)}"
        opened = [context for context, lifespan in parent.outputs.items() if lifespan > 0]
        if not intent.needs:
            message = f"{name}, but has no input context, so it is matched at any time."
            fix = f"Give it the input context {listing(opened[:1]) or 'that its parent outputs'}."
        elif parent.webhook_used or not all(c in export.setters for c in intent.needs):
            continue
        elif not {*intent.needs} & {*opened, *parent.needs}:
            message = f"{name}, which does not output {listing(intent.needs)}."
            fix = "Give it an input context that its parent outputs."
        else:
            continue
        yield way_to(intent).finding("follow_up_cut_off", message, fix, parent.name)
