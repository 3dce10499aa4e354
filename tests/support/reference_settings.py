"""The reference page of every setting, and of every component's options."""

import json
import typing
from collections.abc import Mapping
from types import NoneType, UnionType

import attrs
from definitions import field_description
from manual import table

from botsim_core import ModelChoice, Settings, TokenOptions
from botsim_core.api.settings import Choice

OPENING = """\
# All settings

This page lists every key of `botsim.toml`: first BotSIM's own sections, and then the options of
each [component](../glossary.md#component). [Settings and the overlay](settings.md) explains where
settings come from.

```toml
[run]
seed = 3

[client]
name = "http"
url = "http://localhost:8000/chat"
```

On the command line, `--set run.seed=3` gives the same as the first two lines.
"""
# For each kind of component: its heading, how one is chosen, and the section of its options.
KINDS = {
    "parser": ("Parsers", "`parser.name` or `--platform`", "parser"),
    "client": ("Clients", "`client.name` or `--client`", "client"),
    "goal source": ("Goal sources", "`goals.sources`", "goals.{}"),
    "user": ("Simulated users", "`user.name`", "user"),
    "policy rule": ("Policy rules", "`policy.rules`", "policy.{}"),
    "nlu": ("NLU", "`nlu.name`", "nlu"),
    "nlg": ("NLG", "`nlg.name`", "nlg"),
    "paraphraser": ("Paraphrasers", "`paraphraser.name`", "paraphraser"),
    "embedder": ("Embedders", "`embedder.name`", "embedder"),
    "executor": ("Executors", "`executor.name`", "executor"),
    "reporter": ("Reporters", "`report.formats`", "report.{}"),
}
TYPES = {str: "text", int: "whole number", float: "number", bool: "true or false"}
BOUNDS = {">=": "at least", ">": "over", "<=": "at most"}


def without_none(hint):
    if typing.get_origin(hint) in (UnionType, typing.Union):
        (hint,) = set(typing.get_args(hint)) - {NoneType}
    return hint


def type_of(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return " or ".join(f"`{choice}`" for choice in arguments)
    if origin is tuple:
        item = arguments[0]
        if typing.get_origin(item):
            return f"list of {type_of(item)}"
        return "list of tables" if attrs.has(item) else "list of texts"
    if origin is Mapping or attrs.has(hint):
        return "table"
    return "any value" if hint is typing.Any else TYPES[hint]


def bounds(validator):
    """What attrs' `ge`, `gt` and `le` ask, also within a list and within `optional`."""
    if hasattr(validator, "bound"):
        yield f"{BOUNDS[validator.compare_op]} {validator.bound:g}"
    for inner in getattr(validator, "_validators", ()):
        yield from bounds(inner)
    if hasattr(validator, "validator"):
        yield from bounds(validator.validator)


def default_of(field):
    if field.default is attrs.NOTHING:
        return "required"
    if isinstance(field.default, attrs.Factory) or field.default in (None, "", ()):
        return ""
    text = json.dumps(field.default, ensure_ascii=False)
    # GitHub and the site have no common way to write a bar in a table's code.
    return "built in" if "|" in text else f"`{text.removesuffix('.0')}`"


def rows(record, prefix="", *, brief=False):
    """With `brief`, it leaves out the keys that many components share and another section has."""
    hints = typing.get_type_hints(record)
    shared = attrs.fields_dict(ModelChoice) if brief and issubclass(record, ModelChoice) else ()
    for field in sorted(attrs.fields(record), key=lambda f: f.default is not attrs.NOTHING):
        hint, meaning = without_none(hints[field.name]), field_description(record, field.name)
        is_linked = brief and hint is TokenOptions
        meaning += " It has the same keys as in [`http`](#client-http)." * is_linked
        # No key is named `options`: that field gathers the sections of components.
        if field.name not in ("options", *shared):
            takes = ", ".join([type_of(hint), *bounds(field.validator)])
            yield f"`{prefix}{field.name}`", takes, default_of(field), meaning
        for inner in () if is_linked else (hint, *typing.get_args(hint)):
            if typing.get_origin(inner) is None and attrs.has(inner):
                yield from rows(inner, f"{prefix}{field.name}.")


def keys(record, *, brief=False):
    found = list(rows(record, brief=brief))
    return [table(("Key", "Takes", "Default", "Meaning"), found)] if found else []


def label(kind):
    return kind.upper() if kind in ("nlu", "nlg") else kind.capitalize()


def options(entry, section):
    component = entry.component
    yield f"### {label(entry.kind)} `{component.name}`"
    where = f"Its keys go in the section `[{section.format(component.name)}]`."
    if issubclass(component.options, ModelChoice):
        where += (
            " To use another model than that of [`[llm]`](#llm), set `url`, `model` or `key_env` "
            "there."
        )
    yield where
    yield from keys(component.options, brief=component.name != "http")


def components(entries, kind):
    heading, chosen_by, section = KINDS[kind]
    found = sorted((e for e in entries if e.kind == kind), key=lambda e: e.component.name)
    with_options = [entry for entry in found if attrs.fields(entry.component.options)]

    def named(entry):
        name = entry.component.name
        anchor = f"{kind}-{name}".replace(" ", "-")
        return f"[`{name}`](#{anchor})" if entry in with_options else f"`{name}`"

    yield f"## {heading}"
    about = field_description(Settings, kind) if kind in attrs.fields_dict(Settings) else ""
    yield f"{about} Choose with {chosen_by}.".strip()
    listed = ((named(e), f"`{e.package}`", e.component.summary.rstrip(".") + ".") for e in found)
    yield table(("Name", "Package", "Summary"), listed)
    for entry in with_options:
        yield from options(entry, section)


def page(entries):
    yield OPENING.strip()
    yield "## BotSIM's own sections"
    for section in attrs.fields(Settings):
        if attrs.has(section.type) and section.type is not Choice:
            yield f"### `[{section.name}]`"
            yield field_description(Settings, section.name)
            yield from keys(section.type)
    for kind in KINDS:
        yield from components(entries, kind)
    yield "## Checks with options"
    yield "[All checks](all-checks.md) says what each check finds. Only these have options."
    for entry in entries:
        if entry.kind == "check" and attrs.fields(entry.component.options):
            yield from options(entry, "checks.{}")
