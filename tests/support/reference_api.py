"""The reference page of the public names, with their signatures and docstrings."""

import re
from importlib import import_module

import griffe
from definitions import definition, one_line
from surface import HANDED_OVER, MODULES

OPENING = """\
# The Python API

This page lists every name that a script or a plugin may import from BotSIM, with its signature and
its docstring. Import each from the module under which it stands:

```python
from botsim_core import Pipeline, Run, read_summary
```

[Run BotSIM from Python](../guides/python.md) shows these names at work in a script, and
[Hooks](hooks.md) shows them in a plugin. Any other module of BotSIM is private. Unless its
signature says otherwise, a class with fields is an immutable attrs class that takes them as keyword
arguments.
"""


def public(module):
    return {name: definition(module, name) for name in sorted(import_module(module).__all__)}


def members(kind):
    """Those that callers may use. The constructor is shown, though its name is private."""
    shown = HANDED_OVER.get(kind.name)
    return [
        member
        for name, member in kind.members.items()
        if not member.is_alias
        and (name in shown if shown else name in ("__init__", "__call__") or name[0] != "_")
        and (member.is_function or member.annotation or member.labels & {"class-attribute"})
    ]


def of_function(function, indent=""):
    opening = f"{indent}{'async ' * ('async' in function.labels)}def {function.name}("
    parts, starred = [], False
    for each in function.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not starred:
            parts.append("*")
        starred = starred or stars == "*" or each.kind.value == "keyword-only"
        hint = f": {each.annotation}" if each.annotation else ""
        default = f" = {each.default}" if each.default is not None and not stars else ""
        parts.append(f"{stars}{each.name}{hint}{default}")
    closing = f") -> {function.returns}: ..."
    line = opening + ", ".join(parts) + closing
    if len(line) > 88:
        line = "\n".join([opening, *(f"{indent}    {part}," for part in parts), indent + closing])
    marks = sorted(function.labels & {"classmethod", "staticmethod"})
    marks += [d.value for d in function.decorators if "contextmanager" in str(d.value)]
    return "".join(f"{indent}@{mark}\n" for mark in marks) + line


def default_of(value):
    """A field's default, without the validators that attrs' `field` holds beside it."""
    if isinstance(value, griffe.ExprCall) and str(value.function).endswith("field"):
        given = {argument.name: argument.value for argument in value.arguments}
        value = given.get("default", "..." if "factory" in given else None)
    return "" if value is None else f" = {value if len(str(value)) < 60 else '...'}"


def of_attribute(attribute, indent=""):
    hint = f": {attribute.annotation}" if attribute.annotation else ""
    if "property" in attribute.labels:
        return f"{indent}{attribute.name}{hint}  # a property"
    own = not indent or "class-attribute" in attribute.labels
    return f"{indent}{attribute.name}{hint}{default_of(attribute.value) * own}"


def signature(thing, indent=""):
    if thing.is_function:
        return of_function(thing, indent)
    if thing.is_attribute:
        return of_attribute(thing, indent)
    bases = f"({', '.join(map(str, thing.bases))})" * bool(thing.bases)
    body = "".join(f"\n{signature(member, '    ')}" for member in members(thing))
    return f"class {thing.name}{bases}:{body or ' ...'}"


def description(name, thing):
    """The docstring's paragraphs, and then a list of what it and the members' own say of those."""
    if not thing.docstring:
        raise LookupError(f"The public name {name} needs a docstring")
    text, *sections = re.split(r"^(?:Attributes|Args):\n", thing.docstring.value, flags=re.M)
    yield text.strip()
    items = re.findall(r"^    (\w[\w, ]*): (.*(?:\n {8}.*)*)", "".join(sections), re.M)
    if thing.is_class:
        items += [(m.name, m.docstring.value) for m in members(thing) if m.docstring]
    if items:
        yield "\n".join(f"- `{n.replace(', ', '`, `')}`: {one_line(said)}" for n, said in items)


def page():
    yield OPENING.strip()
    taken = set()
    for module in MODULES:
        yield f"## `{module}`"
        for name, thing in sorted(public(module).items(), key=lambda item: item[0].lower()):
            # Anchors are in lower case, in which two names may be the same.
            yield f"### `{name}`" + f" ({thing.kind.value})" * (name.lower() in taken)
            taken.add(name.lower())
            if thing.is_attribute and name.startswith("check_"):
                yield f"A pytest fixture. {getattr(import_module(module), name).__doc__}"
                continue
            yield f"```python\n{signature(thing)}\n```"
            yield from description(name, thing)
