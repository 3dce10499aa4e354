"""Faults in the parameters of forms and intents."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from botsim_core import Finding, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Part, Sheet, intent_site
from botsim_dialogflow.cx.schema import Field, Fulfillment, IntentFile, IntentParameter
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.lint.parameters import (
    long_phrases,
    negative_examples,
    several_values,
    stray_annotations,
    wrong_entity,
)


def parameter_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    routes = [part.handler for part in parts if part.handler]
    routed = {route.intent for route in routes}
    announced = {route.target_page for route in routes if _speaks(route.trigger_fulfillment)}
    # On a page with no form the turn goes on, and its earlier messages may put the question.
    passing = (p.handler for p in parts if p.handler and not p.sheet.page.form.parameters)
    announced |= {route.target_page for route in passing if not route.intent}
    wanted = _wanted(parts)
    holders: dict[str, list[tuple[Site, Field | IntentParameter]]] = defaultdict(list)
    for sheet in map(Sheet._make, export.sheets()):
        page = sheet.page
        ids = {field: f"question:{name}" for name, field in sheet.questions()}
        # Another message can put the first question.
        asked = _speaks(page.entry_fulfillment) or page.display_name in announced
        asked = asked or any(_speaks(route.trigger_fulfillment) for route in page.transition_routes)
        for field in page.form.parameters:
            site = Site(sheet.field_place(field), ids.get(field, f"node:{sheet.id}"))
            holders[slot_name(field.display_name)].append((site, field))
            yield from _of_field(export, site, field, asked)
            asked = asked and not field.required
    phrases = {n: [u.text for u in intent.utterances(())] for n, intent in export.intents.items()}
    for name, intent in export.intents.items():
        site = intent_site(intent)
        if intent.is_fallback:
            rivals = {other: own for other, own in phrases.items() if other in routed - {name}}
            yield from negative_examples(site, phrases[name], rivals)
            continue
        yield from long_phrases(site, name, phrases[name])
        if name in routed:
            yield from _of_intent(export, site, intent, wanted)
            for parameter in intent.parameters:
                holders[slot_name(parameter.id)].append((site, parameter))
    yield from _other_entity(export, parts)
    for name, own in holders.items():
        yield from _redacted_in_part(name, own)


def _wanted(parts: Sequence[Part]) -> set[str]:
    """Return the parameters that a form asks for or a text reads. Any other is a leftover."""
    texts = [text for part in parts for text in part.conditions]
    texts += [t for part in parts for m in part.fulfillment.every_message() for t in m.wordings]
    texts += [str(p.value) for part in parts for p in part.fulfillment.set_parameter_actions]
    read = re.findall(r"\$(?:session|intent)\.params\.([\w-]+)", " ".join(texts))
    return set(map(slot_name, [*read, *(part.field.display_name for part in parts if part.field)]))


def _speaks(fulfillment: Fulfillment) -> bool:
    messages = fulfillment.every_message()
    said = any(message.text is None or any(message.wordings) for message in messages)
    return said or bool(fulfillment.webhook or fulfillment.generators)


def _of_field(export: Export, site: Site, field: Field, asked: bool) -> Iterator[Finding]:
    name, prompt = field.display_name, field.fill_behavior.initial_prompt_fulfillment
    prompts = [t for m in export.in_language(prompt.every_message()) for t in m.wordings if t]
    yield from wrong_entity(site, name, field.entity, prompts, export.entities, export.language)
    if field.required and not (asked or _speaks(prompt)):
        yield site.finding(
            "bad_parameter",
            f"The parameter {quote(name)} is required and has no prompt, so the agent waits for "
            "it without asking.",
            "Add an initial prompt.",
            explains=("silent",),
        )
    elif not field.required and prompts:
        yield site.finding(
            "bad_parameter",
            f"The parameter {quote(name)} is not required, so its prompt {quote(prompts[0])} is "
            "never said.",
            "Mark it as required, or remove the prompt.",
            name,
        )
    elif field.required and field.default_value not in (None, ""):
        message = f"The parameter {quote(name)} is required, so its default value is ignored."
        yield site.finding(
            "bad_parameter", message, "Make it optional, or remove the default.", name
        )


def _of_intent(
    export: Export, site: Site, intent: IntentFile, wanted: Collection[str]
) -> Iterator[Finding]:
    name, own = intent.display_name, {slot_name(p.id): p for p in intent.parameters}
    parts = [(p.text, p.parameter_id) for phrase in intent.training_phrases for p in phrase.parts]
    yield from stray_annotations(site, name, parts, own)
    phrases = [[(p.text, p.parameter_id) for p in each.parts] for each in intent.training_phrases]
    yield from several_values(site, phrases, [slot for slot, p in own.items() if not p.is_list])
    annotated = {slot_name(parameter) for _, parameter in parts}
    for slot, parameter in own.items():
        yield from wrong_entity(site, parameter.id, parameter.entity, (), export.entities, "")
        if parts and slot in wanted and slot not in annotated:
            yield site.finding(
                "bad_annotation",
                f"No training phrase of {quote(name)} annotates its parameter "
                f"{quote(parameter.id)}, so the intent never fills it.",
                "Annotate the words that give it, or remove the parameter.",
                parameter.id,
            )


def _other_entity(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    """An intent's parameter fills the one of its name on the page to which its route leads."""
    for part in parts:
        route, flow = part.handler, part.sheet.flow
        if not (route and flow and route.intent in export.intents):
            continue
        page = flow.pages.get(route.target_page)
        given = {slot_name(p.id): p.entity for p in export.intents[route.intent].parameters}
        for field in page.form.parameters if page else ():
            kind = given.get(slot_name(field.display_name), field.entity)
            if not _may_hold(export, field.entity, kind):
                yield intent_site(export.intents[route.intent]).finding(
                    "wrong_entity",
                    f"The intent {quote(route.intent)} takes {quote(field.display_name)} as "
                    f"@{kind}, and the page {quote(route.target_page)} as @{field.entity}.",
                    "Give both one entity type, or two names.",
                    field.display_name,
                )


def _may_hold(export: Export, taken: str, given: str) -> bool:
    """Only two of the agent's own lists with no value in common are sure to differ."""
    kinds = [export.entities.get(name) for name in (taken, given)]
    one, other = (
        {entry.value.lower() for entry in kind.entities}
        if kind and kind.kind != "KIND_REGEXP"
        else set()
        for kind in kinds
    )
    return not (one and other) or bool(one & other) or any("@" in value for value in one | other)


def _redacted_in_part(
    name: str, holders: Sequence[tuple[Site, Field | IntentParameter]]
) -> Iterator[Finding]:
    if redacted := next((site for site, parameter in holders if parameter.redact), None):
        for site in (site for site, parameter in holders if not parameter.redact):
            yield site.finding(
                "not_redacted",
                f"The parameter {quote(name)} is redacted in {redacted.place.element}, but not "
                "here, so its value reaches the logs.",
                "Turn on its redaction here too.",
                name,
            )
