"""Checks of what the domain declares: settings that Rasa refuses, and names that stand twice."""

from collections.abc import Collection, Iterator
from typing import Any

from botsim_core import Finding, Place, quote
from botsim_rasa.parser.lint.wording import hint, meant, together
from botsim_rasa.project import Project
from botsim_rasa.project.domain import (
    CUSTOM,
    FROM_ENTITY,
    FROM_INTENT,
    FROM_TEXT,
    FROM_TRIGGER,
    Domain,
)
from botsim_rasa.project.domain_reader import declared, named
from botsim_rasa.project.section import Section

_SLOT_TYPES = (
    "text",
    "bool",
    "categorical",
    "float",
    "list",
    "any",
    "unfeaturized",
    "strict_categorical",
)
_OF_FLOWS = ("from_llm", "controlled")
_MAPPING_TYPES = (FROM_ENTITY, FROM_TEXT, FROM_INTENT, FROM_TRIGGER, CUSTOM, *_OF_FLOWS)
_EXPIRY = "session_expiration_time"


def check(project: Project) -> Iterator[Finding]:
    files = project.files.domain
    slots = [pair for file in files for pair in named(file.section("slots"), "slot")]
    for name, slot in slots:
        yield from _slot(project.domain, name, slot)
    for file in files:
        yield from _session(file)
        yield from _listed_twice(file)
    for key in ("responses", "slots", "forms"):
        yield from together(_defined_twice(project, key))
    yield from _unknown_names(project.domain)


def _refused(place: Place, problem: str, fix: str, subject: str) -> Finding:
    message = f"{problem}, which Rasa refuses."
    return Finding.at(place, "invalid_setting", message, fix, subject=subject, error=True)


def _slot(domain: Domain, name: str, slot: Section) -> Iterator[Finding]:
    kind, (low, high), it = slot.text("type"), domain.slots[name].bounds, f"The slot {quote(name)}"
    if kind not in _SLOT_TYPES and "." not in kind:
        problem = f"{it} has the type {quote(kind)}" if kind else f"{it} has no type"
        fix = "Give it the type text, bool, categorical, float, list or any."
        yield _refused(slot.place, problem, hint(kind, _SLOT_TYPES, fix), "type")
    if kind == "any" and slot.get("influence_conversation") is True:
        problem = f"{it} is of the type any, and influences the conversation"
        fix = "Give it another type, or set `influence_conversation: false`."
        yield _refused(slot.place, problem, fix, "influence_conversation")
    if kind == "float" and low >= high and not isinstance(slot.get("max_value"), str):
        problem = f"{it} has a `min_value` of {low} and a `max_value` of {high}"
        yield _refused(slot.place, problem, "Set `max_value` above `min_value`.", "max_value")
    for mapping in slot.sections("mappings"):
        kind = mapping.text("type")
        if kind not in _MAPPING_TYPES and (near := meant(kind, _MAPPING_TYPES)):
            problem = f"{it} has a mapping of the type {quote(kind)}"
            yield _refused(mapping.place, problem, f"Write {quote(near)}.", kind)
        elif kind in (FROM_INTENT, FROM_TRIGGER) and mapping.get("value") is None:
            problem = f"{it} has a {kind} mapping with no `value`"
            yield _refused(mapping.place, problem, "Give the value that it sets.", "value")


def _session(file: Section) -> Iterator[Finding]:
    if not isinstance(file.get("session_config"), dict):
        return
    session = file.named("session_config").section("session_config")
    value, place = session.get(_EXPIRY), session.place_of(_EXPIRY)
    minutes = session.number(_EXPIRY, default=0)
    fix = "Give a number of minutes, or 0 for sessions that never expire."
    if minutes < 0 or (isinstance(value, str) and "$" not in value and not value[-1:].isdigit()):
        yield _refused(place, f"The `{_EXPIRY}` is {quote(str(value))}", fix, _EXPIRY)
    elif 0 < minutes < 1:
        message = (
            f"The `{_EXPIRY}` is {minutes} minutes, so a user who takes {minutes * 60:.0f} seconds "
            "to answer starts a new session."
        )
        yield Finding.at(place, "ineffective_setting", message, fix, subject=_EXPIRY)


def _listed_twice(file: Section) -> Iterator[Finding]:
    for key, kind in (("entities", "entity"), ("actions", "action")):
        seen = set()
        for name, options in declared(file, key, kind):
            if name in seen and not name.startswith("utter_"):
                message = f"The {kind} {quote(name)} is listed twice, which Rasa refuses."
                fix = "Remove one of the two."
                yield Finding.at(
                    options.place, "duplicate_name", message, fix, "", name, error=True
                )
            seen.add(name)


def _defined_twice(project: Project, key: str) -> Iterator[Finding]:
    first: dict[str, tuple[Place, Any]] = {}
    for file in (file for file in project.files.domain if isinstance(file.get(key), dict)):
        table = file.section(key)
        for name, member in table.members():
            place = table.named(f"{key[:-1]} {name}").place_of(member)
            other, content = first.setdefault(name, (place, table.get(member)))
            if content != table.get(member):
                message = (
                    f"The {key[:-1]} {quote(name)} is defined in another way in {other.file}, "
                    "and Rasa keeps only one of the two."
                )
                fix = "Remove one, or give it a name of its own."
                yield Finding.at(place, "duplicate_name", message, fix, subject=name)


def _unknown_names(domain: Domain) -> Iterator[Finding]:
    """A name that is merely left over does no harm in these lists, so only slips are told."""
    uses: list[tuple[Place, str, str, Collection[str]]] = [
        (form.place, "ignored_intents", name, domain.intents.keys())
        for form in domain.forms.values()
        for name in form.ignored_intents
        if not domain.has_intent(name)
    ]
    for intent in domain.intents.values():
        for key, names in (("use_entities", intent.uses), ("ignore_entities", intent.ignores)):
            uses += ((intent.place, key, name, domain.entities.keys()) for name in names or ())
    for place, key, name, known in uses:
        if name not in known and (near := meant(name, known)):
            message = f"The list `{key}` names {quote(name)}, which the domain does not have."
            yield Finding.at(place, "undeclared", message, f"Write {quote(near)}.", subject=name)
