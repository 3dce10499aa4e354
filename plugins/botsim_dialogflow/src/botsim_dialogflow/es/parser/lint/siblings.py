"""The one intent that lacks a setting which all the others of its kind have."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from botsim_core import Finding, listing, quote
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.lint.intents import site_of, wordings
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared.lint.names import folded

# It takes this many intents that agree to make a rule.
_ENOUGH = 4


class _Setting(NamedTuple):
    """`has` gives None for an intent to which the setting does not apply."""

    lack: str
    fix: str
    has: Callable[[IntentFile], bool | None]


def odd_settings(export: Export) -> Iterator[Finding]:
    intents = [intent for intent in export.intents.values() if not intent.fallback_intent]
    families: dict[str, list[IntentFile]] = defaultdict(list)
    for intent in intents:
        families[re.sub(r"[\W_]+[^\W_]*$", "", intent.name).lower()].append(intent)
    for setting in _settings(export):
        found: dict[str, Finding] = {}
        for family in (*families.values(), intents):
            found = dict(_odd_one(setting, family)) | found
        yield from found.values()
    for family in families.values():
        for setting in _contexts(family) if len(family) > _ENOUGH else ():
            yield from (finding for _, finding in _odd_one(setting, family))
    yield from _copied_actions(intents)


def _contexts(family: Sequence[IntentFile]) -> Iterator[_Setting]:
    """The intent that opens a family needs no context, and one that closes it outputs none."""
    needed = {context for intent in family for context in intent.needs}
    yield _Setting(
        "has no input context",
        "Give it one",
        lambda intent: bool(intent.needs) or (None if needed & intent.outputs.keys() else False),
    )
    counts = Counter(c for intent in family for c, lifespan in intent.outputs.items() if lifespan)
    for context in (context for context, count in counts.items() if count == len(family) - 1):
        lack = f"does not output the context {quote(context)}"
        yield _Setting(lack, "Add it", partial(_outputs, context))


def _outputs(context: str, intent: IntentFile) -> bool | None:
    closes = intent.end_interaction or intent.response.reset_contexts or context in intent.outputs
    return intent.outputs.get(context, 0) > 0 or (None if closes else False)


def _settings(export: Export) -> Iterator[_Setting]:
    def calls(intent: IntentFile) -> bool | None:
        # With words of its own, and nothing for a webhook to act on, it is a plain answer.
        acts = intent.response.action and intent.parameters
        plain = not acts or any("$" in text for text in wordings(export, intent))
        return intent.webhook_used or (None if plain or any(intent.outputs.values()) else False)

    def fills(intent: IntentFile) -> bool | None:
        asks = any(parameter.required for parameter in intent.parameters.values())
        return intent.webhook_for_slot_filling if asks and intent.webhook_used else None

    yield _Setting("does not call the webhook", "Enable its webhook call", calls)
    yield _Setting("does not call the webhook for slot filling", "Enable that call", fills)
    yield _Setting(
        "calls the webhook with no action name",
        "Give it the action by which the webhook knows it",
        lambda intent: bool(intent.response.action) if intent.webhook_used else None,
    )
    yield _Setting(
        "has machine learning turned off, so only its exact phrases match",
        "Turn machine learning on",
        lambda intent: intent.auto if any(" " in p.text.strip() for p in intent.phrases) else None,
    )
    platforms = {m.platform for i in export.intents.values() for m in export.messages(i)}
    for platform in sorted(platforms):
        yield _Setting(
            f"has no response for {platform or 'the default platform'}",
            "Add one",
            partial(_answers_on, export, platform),
        )


def _answers_on(export: Export, platform: str, intent: IntentFile) -> bool | None:
    """An integration with no response of its own falls back on the default one."""
    own = {m.platform for m in export.messages(intent) if m.variants or m.rich}
    if not own or intent.webhook_used:
        return None
    return platform in own or (None if "" in own else False)


def _odd_one(setting: _Setting, family: Sequence[IntentFile]) -> Iterator[tuple[str, Finding]]:
    marks = {intent: setting.has(intent) for intent in family}
    having = [intent.name for intent, mark in marks.items() if mark]
    lacking = [intent for intent, mark in marks.items() if mark is False]
    if len(lacking) == 1 and len(having) >= _ENOUGH:
        (intent,) = lacking
        message = f"{quote(intent.name)} {setting.lack}, unlike {listing(having)}."
        fix = f"{setting.fix}, unless it is meant to differ."
        yield intent.name, site_of(intent).finding("odd_setting", message, fix, setting.lack)


def _copied_actions(intents: Sequence[IntentFile]) -> Iterator[Finding]:
    """Where actions are named after their intents, one with another's name was copied from it."""
    owners = {i.response.action: i for i in intents if folded(i.response.action) == folded(i.name)}
    strays = [i for i in intents if owners.get(i.response.action, i) is not i and not i.needs]
    for intent in strays if len(strays) == 1 and len(owners) >= _ENOUGH else ():
        yield site_of(intent).finding(
            "odd_setting",
            f"{quote(intent.name)} has the action {quote(intent.response.action)} of another "
            "intent, while the others each have their own.",
            "Give it its own action, unless both are meant to do the same.",
            intent.response.action,
        )
