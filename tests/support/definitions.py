"""What the source says of a name: its annotation, its signature and its docstring."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import griffe


@cache
def _module(name):
    """One file at a time, as reading a whole package takes seconds."""
    path = Path(find_spec(name).origin)
    stub = path.with_suffix(".pyi")
    path = stub if stub.exists() else path
    return griffe.visit(name, path, path.read_text(encoding="utf-8"))


def definition(module, name):
    """Follow the imports of `name` to the place at which it is defined."""
    found = _module(module).members[name]
    return definition(*found.target_path.rsplit(".", 1)) if found.is_alias else found


def of_class(kind):
    return definition(kind.__module__, kind.__name__)


def one_line(text):
    return " ".join(text.split())


def field_description(kind, name):
    """The docstring under the field, in the nearest class that has one."""
    for base in kind.__mro__[:-1]:
        member = of_class(base).members.get(name)
        if member is not None and member.docstring:
            return one_line(member.docstring.value)
    raise LookupError(f"{kind.__module__}.{kind.__name__}.{name} needs a docstring under it")
