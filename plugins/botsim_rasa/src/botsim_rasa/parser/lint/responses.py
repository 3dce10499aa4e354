"""Checks of responses."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from string import Formatter

from botsim_core import Finding, quote
from botsim_rasa.names import FALLBACK
from botsim_rasa.parser.lint.wording import together
from botsim_rasa.project import Project
from botsim_rasa.project.domain import Domain, Variant

# Rasa's own actions send these.
_BUILT_IN = ("utter_default", "utter_restart", "utter_back", "utter_ask_rephrase")


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    if project.has_nlg_server:
        return
    for name, variants in domain.responses.items():
        yield from _stray_braces(name, variants)
    yield from together(f for pair in domain.responses.items() for f in _silent(domain, *pair))
    yield from together(_unused(project), few=1)
    for intent in project.training.examples:
        if "/" in intent and f"utter_{intent}" not in domain.responses:
            yield Finding.at(
                project.training.places[f"intent {intent}"],
                "undefined_action",
                f"The retrieval intent {quote(intent)} has no response.",
                f"Add the response {quote('utter_' + intent)}.",
                f"intent:{intent}",
            )
    falls_back = project.pipeline.fallback_action == FALLBACK and FALLBACK not in domain.actions
    falls_back &= bool(project.scripts or not project.assistant)
    if falls_back and project.pipeline.follows_rules and "utter_default" not in domain.responses:
        message = "Where no policy has an answer, the bot falls back and says nothing."
        fix = 'Add the response "utter_default" to the domain.'
        yield Finding.at(project.pipeline.place, "silent", message, fix, subject="utter_default")


def _stray_braces(name: str, variants: Sequence[Variant]) -> Iterator[Finding]:
    plain = (variant for variant in variants if not variant.is_jinja)
    texts = ((v.place, t) for v in plain for t in (v.text, *(b.payload for b in v.buttons)))
    for place, text in texts:
        if not _is_template(text):
            yield Finding.at(
                place,
                "broken_response",
                f"A brace in {quote(text)} has no partner, so Rasa fails when it fills in the "
                "slots, and sends nothing.",
                "Write a slot as {name}, and double a brace that is meant as one.",
                subject=name,
                error=True,
                explains=("silent",),
            )
            return


def _is_template(text: str) -> bool:
    """Rasa makes each `{name}` a field, and hands the text to Python's `format`."""
    with suppress(ValueError):
        list(Formatter().parse(re.sub(r"\{[^\n{}]+\}", "{0}", text)))
        return True
    return False


def _silent(domain: Domain, name: str, variants: Sequence[Variant]) -> Iterator[Finding]:
    if variants and all(variant.is_empty for variant in variants):
        message = f"The response {quote(name)} is empty, so the bot says nothing."
        fix = "Give it a `text`."
        yield Finding.at(variants[0].place, "silent", message, fix, subject=name)
    elif variants and all(v.condition for v in variants) and not _cover_all(domain, variants):
        yield Finding.at(
            variants[0].place,
            "silent",
            f"Every variant of {quote(name)} has a condition, so the bot says nothing where none "
            "of them holds.",
            "Add a variant with no condition.",
            subject=name,
        )


def _cover_all(domain: Domain, variants: Sequence[Variant]) -> bool:
    """The conditions name every value of some slot, or only custom code knows its values."""
    tested: dict[str, set[str]] = {}
    for name, value in (test for variant in variants for test in variant.condition):
        tested.setdefault(name, set()).add(str(value).lower())
    for slot in (domain.slots[name] for name in tested if name in domain.slots):
        values = (True, False) if slot.kind == "bool" else slot.values
        if not values and domain.is_set_by_code(slot.name):
            return True
        values = values or tuple(mapping.value for mapping in slot.mappings)
        if values and tested[slot.name] >= {str(value).lower() for value in values}:
            return True
    return False


def _unused(project: Project) -> Iterator[Finding]:
    """Custom code may send any response. A slip in a name has a finding of its own."""
    domain = project.domain
    has_code = any(not name.startswith("utter_") for name in domain.actions)
    if has_code or project.assistant or not project.is_whole or not project.scripts:
        return
    sent = {*_BUILT_IN, project.pipeline.fallback_action}
    sent.update(action for script in project.scripts for action in script.actions)
    asking = [domain.asking_action(f.name, slot) for f in domain.forms.values() for slot in f.slots]
    sent.update(filter(None, asking))
    known = {name.partition("/")[0] for name in domain.responses}
    if None in asking or any(n.startswith("utter_") for n in sent - known - {*_BUILT_IN}):
        return
    for name, variants in domain.responses.items():
        if variants and name.partition("/")[0] not in sent:
            message = f"No rule, story or form sends the response {quote(name)}."
            fix = "Add it to the rule or story that should send it, or remove it."
            yield Finding.at(variants[0].place, "unused_response", message, fix, subject=name)
