"""Contexts that are not active where they are needed.

A user is taken to go straight on: from an intent to one that needs a context which it outputs.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from botsim_core import Finding, listing, quote
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.lint.intents import citations, question, site_of, way_to
from botsim_dialogflow.es.schema import IntentFile

# A context with such a lifespan is a memory of the whole conversation, and is taken to be active.
_LASTING = 10
# For how many more turns each context that was met on the way is active.
_Turns = Mapping[str, int]


class _Lifespans:
    def __init__(self, export: Export) -> None:
        self._export = export
        intents = export.intents.values()
        self._lasting = {c for i in intents for c, n in i.outputs.items() if n >= _LASTING}
        followers: dict[str, list[IntentFile]] = defaultdict(list)
        for intent in intents:
            for context in intent.needs:
                followers[context].append(intent)
        # The best that any straight way to an intent leaves. `_before` is at its match.
        self._before: dict[str, dict[str, int]] = {name: {} for name in export.intents}
        # The intents to which a way leads past a webhook, which may have set anything.
        self._unknown = {i.name for i in intents if i.webhook_used or (i.event_names and i.needs)}
        due = dict(export.intents)
        while due:
            _, intent = due.popitem()
            after = self.after(intent)
            opened = (context for context, lifespan in intent.outputs.items() if lifespan > 0)
            for follower in (f for context in opened for f in followers[context]):
                before = self._before[follower.name]
                better = {c: n for c, n in after.items() if n > before.get(c, -1)}
                if intent.name in self._unknown and follower.name not in self._unknown:
                    self._unknown.add(follower.name)
                    due[follower.name] = follower
                if better:
                    before.update(better)
                    due[follower.name] = follower

    def before(self, intent: IntentFile) -> _Turns:
        return self._before[intent.name]

    def after(self, intent: IntentFile) -> _Turns:
        kept = not intent.response.reset_contexts
        left = {context: max(0, n - 1) * kept for context, n in self.before(intent).items()}
        return left | {context: min(n, _LASTING) for context, n in intent.outputs.items()}

    def lacking(self, intent: IntentFile, contexts: Sequence[str], turns: _Turns) -> list[str]:
        """Return those of `contexts` that are sure not to be active, by `turns` at `intent`."""
        if intent.name in self._unknown:
            return []
        known = (c for c in contexts if c in self._export.setters and c not in self._lasting)
        return [context for context in known if turns.get(context, 0) <= 0]


def lifespan_faults(export: Export) -> Iterator[Finding]:
    lifespans = _Lifespans(export)
    for intent in export.intents.values():
        for site, problem, context in (
            *((way_to(intent), *fault) for fault in _never_together(export, lifespans, intent)),
            *((site_of(intent), *fault) for fault in _after(export, lifespans, intent)),
        ):
            fix = (
                f"Make {quote(context)} an output context of an intent that comes before, with a "
                "lifespan that reaches this far."
            )
            yield site.finding("context_not_active", problem, fix, context)


def _never_together(
    export: Export, lifespans: _Lifespans, intent: IntentFile
) -> Iterator[tuple[str, str]]:
    setters = [s for c in intent.needs for s in export.setters.get(c, ()) if s is not intent]
    if len(intent.needs) > 1 and setters and not intent.event_names:
        lacking = min(
            (lifespans.lacking(s, intent.needs, lifespans.after(s)) for s in setters), key=len
        )
        if lacking:
            yield (
                f"{quote(intent.name)} is matched only while all of {listing(intent.needs)} are "
                "active, and no intent leaves them so.",
                lacking[0],
            )


def _after(export: Export, lifespans: _Lifespans, intent: IntentFile) -> Iterator[tuple[str, str]]:
    name, before, after = quote(intent.name), lifespans.before(intent), lifespans.after(intent)
    for reference in dict.fromkeys(found for _, found in citations(export, intent)):
        owner = reference.owner
        on_the_way = owner in before and owner not in (*intent.needs, *intent.outputs)
        if on_the_way and lifespans.lacking(intent, [owner], before):
            yield f"{name} reads {reference.text}, but that context has expired by then.", owner
    goes_on = intent.end_interaction or any(intent.outputs.values())
    if intent.fallback_intent and not goes_on and (asked := question(export, intent)):
        met = [context for context in intent.needs if context in before]
        for context in lifespans.lacking(intent, met, after)[:1]:
            yield (
                f"{name} asks {quote(asked)}, but the context {quote(context)} expires with that "
                "turn, so its intents cannot take the answer.",
                context,
            )
