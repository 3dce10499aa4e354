"""Faults in a parameter's entity type, and in the annotations that fill it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from botsim_core import Finding, listing, quote, words
from botsim_dialogflow.shared.entity_types import system_type
from botsim_dialogflow.shared.lint.findings import Site, over_limit
from botsim_dialogflow.shared.lint.names import folded, name_words

# The most characters between two items of a list, as in "and a".
_JOINT = 8
_NUMBERS = "number integer digits"
# By the last word of a parameter's name, the system types that can hold it. Model-written.
_HOLDS = {
    "email": "email",
    "phone": f"phone {_NUMBERS}",
    "zip": f"zip {_NUMBERS}",
    "zipcode": f"zip {_NUMBERS}",
    "date": f"date datetime date_range {_NUMBERS}",
    "time": f"time datetime time_range duration date {_NUMBERS}",
    "city": "city address",
    "country": "country address",
    "color": "color",
    "name": "person first_name last_name city state country address airport language color",
    "amount": f"money percent duration {_NUMBERS}",
    "quantity": _NUMBERS,
}
# What a question for a value of these types, or its parameter's name, can hardly do without.
_CUES = {
    "email": r"mail|address|contact|user|login|account",
    "url": r"url|link|site|web|address|page",
    "color": r"colou?r|shade|paint",
    "zip": r"zip|post|code|area",
    "phone": r"phone|mobile|cell|number|contact|call|tel",
}


def wrong_entity(
    site: Site,
    name: str,
    entity: str,
    prompts: Sequence[str],
    kinds: Collection[str],
    language: str,
) -> Iterator[Finding]:
    """Hold a parameter's entity type to its name, and in English to its prompts."""
    system, last = system_type(entity), "".join(name_words(name)[-1:])
    asked = " ".join((name, *prompts)).lower()
    namesake = next((kind for kind in kinds if folded(kind) == folded(name)), None)
    if system not in ("", "text") and last in _HOLDS and system not in _HOLDS[last].split():
        reason = f"its name speaks of a {last}"
    elif prompts and language.startswith("en") and _is_not_asked_for(system, asked):
        reason = f"it is asked for with {quote(prompts[0])}"
    elif namesake and entity in kinds and not {*name_words(entity)} & {*name_words(name)}:
        reason = f"the agent has an entity type @{namesake}"
    else:
        return
    message = f"The parameter {quote(name)} takes @{entity}, but {reason}."
    yield site.finding("wrong_entity", message, "Choose the entity type that was meant.", name)


def _is_not_asked_for(system: str, asked: str) -> bool:
    counts = "how many" in asked and system in ("date", "time", "city", "country", "person")
    return counts or not re.search(_CUES.get(system, ""), asked)


def stray_annotations(
    site: Site, intent: str, parts: Iterable[tuple[str, str]], parameters: Collection[str]
) -> Iterator[Finding]:
    """`parts` are the texts of the intent's phrases, each with the parameter that it names."""
    stray: dict[str, list[str]] = {}
    for text, name in parts:
        if name.strip() and name.strip().lower() not in parameters:
            stray.setdefault(name, []).append(text)
    for name, texts in stray.items():
        yield site.finding(
            "bad_annotation",
            f"Training phrases of {quote(intent)} mark {listing(texts)} as the parameter "
            f"{quote(name)}, which the intent does not have.",
            "Add the parameter, or annotate those words again.",
            name,
        )


def several_values(
    site: Site, phrases: Iterable[Sequence[tuple[str, str]]], single: Collection[str]
) -> Iterator[Finding]:
    """`single` are the intent's parameters that are no lists."""
    found: dict[str, str] = {}
    for parts in phrases:
        for (one, name), (gap, _), (other, again) in zip(parts, parts[1:], parts[2:], strict=False):
            joined = 0 < len(gap.strip()) <= _JOINT and words(one) != words(other)
            if joined and name == again and name.lower() in single:
                found.setdefault(name, "".join(text for text, _ in parts))
    for name, phrase in found.items():
        yield site.finding(
            "bad_annotation",
            f"The phrase {quote(phrase)} marks several values as {quote(name)}, which is no list "
            "and so keeps one.",
            "Mark the parameter as a list, or give each value its own parameter.",
            name,
        )


def long_phrases(site: Site, intent: str, phrases: Sequence[str]) -> Iterator[Finding]:
    owner = f"The intent {quote(intent)}"
    yield from over_limit(site, owner, "training phrases", len(phrases), 2000)
    longest = max(phrases, key=len, default="")
    yield from over_limit(site, f"The phrase {quote(longest, 60)}", "characters", len(longest), 768)


def negative_examples(
    site: Site, negatives: Iterable[str], phrases: Mapping[str, Iterable[str]]
) -> Iterator[Finding]:
    """`phrases` are those of the intents that the fallback intent competes with."""
    refused = {words(text): text for text in negatives if text.strip()}
    for intent, own in phrases.items() if refused else ():
        if both := [refused[words(text)] for text in own if words(text) in refused]:
            yield site.finding(
                "negative_example",
                f"The intent {quote(intent)} is trained on {listing(both)}, and so is the fallback "
                "intent, which tells Dialogflow to match nothing.",
                "Remove the phrase from one of the two.",
                intent,
            )


def bad_threshold(site: Site, threshold: float) -> Iterator[Finding]:
    """Nought stands for the default."""
    if threshold and not 0.05 <= threshold <= 0.9:
        effect = (
            "hardly any wording but a training phrase" if threshold > 0.9 else "nearly anything"
        )
        yield site.finding(
            "bad_threshold",
            f"With the classification threshold {threshold:g}, {effect} matches an intent.",
            "Choose a value nearer to the default, 0.3.",
        )
