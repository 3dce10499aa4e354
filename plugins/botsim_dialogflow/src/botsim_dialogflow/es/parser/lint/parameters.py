"""Faults in an intent's parameters, and in the annotations that fill them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from botsim_core import Finding, listing, quote
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.names import default_prompt
from botsim_dialogflow.es.parser.intents import place
from botsim_dialogflow.es.parser.lint.intents import citations, site_of
from botsim_dialogflow.es.references import references
from botsim_dialogflow.es.schema import IntentFile, Parameter
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.lint.parameters import several_values, stray_annotations, wrong_entity

_Fault = tuple[str, str]


def parameter_faults(export: Export) -> Iterator[Finding]:
    for intent in export.intents.values():
        parts = [part for phrase in intent.phrases for part in phrase.data]
        marked: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for part in (part for part in parts if part.alias):
            marked[part.alias.lower()][part.meta].append(part.text)
        if not intent.fallback_intent:
            yield from _of_phrases(intent)
        for slot, parameter in intent.parameters.items():
            site = site_of(intent, parameter, f"parameter {parameter.name}")
            if parameter.required:
                site = site._replace(element=f"question:{intent.name}/{slot}")
            for problem, fix in _problems(export, intent, parameter):
                message = f"The parameter {quote(parameter.name)} {problem}."
                yield site.finding("bad_parameter", message, fix, slot)
            yield from _of_annotations(export, intent, site, parameter, marked[slot])
            prompts = export.prompts(parameter)
            yield from wrong_entity(
                site, parameter.name, parameter.entity, prompts, export.entities, export.language
            )
        counts = Counter(p.slot for p in intent.response.parameters if p.name)
        for slot in (slot for slot, count in counts.items() if count > 1):
            message = f"{quote(intent.name)} has two parameters named {quote(slot)}."
            yield site_of(intent).finding("bad_parameter", message, "Rename or remove one.", slot)


def _of_phrases(intent: IntentFile) -> Iterator[Finding]:
    site = Site(place(intent), f"intent:{intent.name}")
    phrases = [[(part.text, part.alias) for part in phrase.data] for phrase in intent.phrases]
    yield from stray_annotations(site, intent.name, chain(*phrases), intent.parameters)
    single = [slot for slot, parameter in intent.parameters.items() if not parameter.is_list]
    yield from several_values(site, phrases, single)
    for phrase in () if intent.needs else intent.phrases:
        if all(part.meta == "@sys.any" for part in phrase.data if part.text.strip()):
            yield site.finding(
                "bad_annotation",
                f"All of the phrase {quote(phrase.text)} is marked as @sys.any, and "
                f"{quote(intent.name)} has no input context, so it can match whatever users say.",
                "Give the intent an input context, or put words of its own around the value.",
                "@sys.any",
            )
            return


def _problems(export: Export, intent: IntentFile, parameter: Parameter) -> Iterator[_Fault]:
    name, value, slot = parameter.name, parameter.value.strip(), parameter.slot
    first = next(references(value), None)
    if (
        parameter.required
        and not parameter.entity
        and first
        and (first.owner, first.name) == ("", slot)
    ):
        yield "is required and has no entity, so no answer can fill it", "Choose its entity."
    elif parameter.entity and value.lower().lstrip("@") in (slot, parameter.entity.lower()):
        yield f"has the fixed text {quote(value)} for a value", f"Write ${name} as its value."
    elif parameter.entity and not value and not parameter.default_value:
        yield "has an entity and no value, so it stays empty", f"Write ${name} as its value."
    elif first and not first.owner and first.name != slot and not first.members:
        other = intent.parameters.get(first.name)
        if other and parameter.entity and (parameter.required or other.entity != parameter.entity):
            yield f"takes its value from another, {first.text}", f"Write ${name} as its value."
    asks = parameter.required and not parameter.default_value and not (first and first.owner)
    if asks and not (export.prompts(parameter) or intent.webhook_for_slot_filling):
        asked = f", as in {quote(default_prompt(name))}" * export.language.startswith("en")
        yield (
            f"is required and has no prompt, so users are asked by its name{asked}",
            "Add a prompt.",
        )


def _of_annotations(
    export: Export,
    intent: IntentFile,
    site: Site,
    parameter: Parameter,
    marked: dict[str, list[str]],
) -> Iterator[Finding]:
    """`marked` holds the words that are annotated with the parameter, by the entity given."""
    name = quote(parameter.name)
    for entity, texts in marked.items():
        if entity and parameter.data_type and entity.lower() != parameter.data_type.lower():
            yield site.finding(
                "bad_annotation",
                f"Training phrases mark {listing(texts)} as {entity}, but their parameter {name} "
                f"takes {parameter.data_type}.",
                "Give the annotations and the parameter one entity.",
                entity,
            )
    first = next(references(parameter.value), None)
    own = first and (first.owner, first.name) == ("", parameter.slot)
    given = parameter.required or parameter.default_value or intent.event_names
    if own and intent.phrases and not (marked or given):
        readers = [
            p for p, r in citations(export, intent) if (r.owner, r.name) == ("", parameter.slot)
        ]
        if intent.webhook_used or any(reader is not parameter for reader in readers):
            yield site.finding(
                "bad_annotation",
                f"No training phrase of {quote(intent.name)} annotates its parameter {name}, and "
                "it is not required, so it never has a value.",
                "Annotate the words that give it, or mark it as required.",
                parameter.slot,
            )
