"""All that a program can rely on, a line each. As a script it adds what is new to the snapshot.

A line is a name and, for whatever takes arguments, its parameters as Python would write them.
"""

import importlib
import inspect
import typing
from pathlib import Path

import attrs
import typer

import botsim_core
from botsim_core import Settings
from botsim_core.cli.app import command_line
from botsim_core.plugins import hookspecs
from botsim_core.plugins.registry import Registry

SNAPSHOT = Path(__file__).parents[1] / "promises" / "api.txt"
MODULES = ("botsim_core", "botsim_core.emulation", "botsim_core.testing")
# Only the core builds these. Where members are listed, the others are its own.
HANDED_OVER = {"Simulator": ("run", "settings", "traits"), "Situation": ()}
# For annotations whose types are imported only for checking.
NAMES = {name: getattr(botsim_core, name) for name in botsim_core.__all__}
REQUIRED = inspect.Parameter.empty


def parameter(name, default=REQUIRED):
    if default is REQUIRED:
        return name
    plain = isinstance(default, bool | int | float | str | None) and ", " not in repr(default)
    return f"{name}={default!r}" if plain else f"{name}=..."


def signature(positional=(), named=()):
    named = sorted(named)
    return f"({', '.join([*positional, *['*'] * bool(named), *named])})"


def of_callable(function):
    positional, named = [], []
    for name, each in inspect.signature(function).parameters.items():
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            named.append(f"{name}...=...")
        elif name != "self":
            group = named if each.kind is each.KEYWORD_ONLY else positional
            group.append(parameter(name, each.default))
    return signature(positional, named)


def of_options(record):
    return [
        parameter(f.name, f.default) if f.default is not attrs.NOTHING else f.name for f in record
    ]


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("botsim_core")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return HANDED_OVER.get(kind.__name__) or sorted(n for n in names if not n.startswith("_"))


def records_in(hint):
    if typing.get_origin(hint) is None and attrs.has(hint):
        yield hint
    for argument in typing.get_args(hint):
        yield from records_in(argument) if not isinstance(argument, list) else ()


def of_class(name, kind, seen):
    """A record that a public one holds can be read, even if it cannot be imported."""
    seen.add(kind)
    # The line of a public record itself lists these.
    built_from = {f.name for f in attrs.fields(kind) if f.init} if attrs.has(kind) else ()
    for member in members(kind):
        value = getattr(kind, member, None)
        if inspect.isroutine(value) and not inspect.isdatadescriptor(value) and callable(value):
            wait = "await " * inspect.iscoroutinefunction(value)
            yield f"{wait}{name}.{member}", of_callable(value)
        elif not (member in built_from and name.startswith("botsim_core")):
            yield f"{name}.{member}", ""
        getter = getattr(value, "fget", None) or getattr(value, "func", value)
        hints = typing.get_type_hints(getter if inspect.isfunction(getter) else kind, None, NAMES)
        for record in records_in(hints.get("return", hints.get(member))):
            if record not in seen:
                yield from of_class(f"record {record.__name__}", record, seen)


def python_api():
    modules = {name: importlib.import_module(name) for name in MODULES}
    public = {f"{m}.{n}": getattr(mod, n) for m, mod in modules.items() for n in mod.__all__}
    seen = {value for value in public.values() if inspect.isclass(value)}
    for name, value in public.items():
        if not inspect.isclass(value):
            yield name, of_callable(value) if inspect.isfunction(value) else ""
            continue
        if value.__name__ in HANDED_OVER:
            yield name, ""
        elif getattr(value, "_is_protocol", False):
            # Plugins implement these, so one more member would break them.
            yield f"{name} requires {' '.join(members(value))}", ""
        else:
            yield name, of_callable(value.__init__) if inspect.isfunction(value.__init__) else ""
        yield from of_class(name, value, seen)
    yield from ((f"hook {name}", "") for name in vars(hookspecs) if name.startswith("botsim_"))


def commands(command, name):
    context = typer.Context(command)
    flags = [p for p in command.params if p.param_type_name == "option"]
    arguments = [p for p in command.params if p not in flags]
    yield (
        name,
        signature(
            [parameter(p.name, REQUIRED if p.required else p.default) for p in arguments],
            [
                parameter(flag, REQUIRED if p.required else p.default)
                for p in flags
                for flag in (*p.opts, *p.secondary_opts)
            ],
        ),
    )
    for child in getattr(command, "list_commands", lambda _: ())(context):
        yield from commands(command.resolve_command(context, [child])[1], f"{name} {child}")


def settings():
    for section in attrs.fields(Settings):
        if attrs.has(section.type):
            yield f"section {section.name}", signature(named=of_options(attrs.fields(section.type)))
    for (kind, name), entry in Registry.discover().entries.items():
        if kind != "command":
            options = attrs.fields(entry.component.options)
            yield f"{kind} {name}", signature(named=of_options(options))


def routes():
    from botsim_web.api import endpoints

    for endpoint in endpoints():
        takes = [
            f"{where}.{option}"
            for where in ("query", "body")
            if where in endpoint.takes
            for option in of_options(attrs.fields(endpoint.takes[where]))
        ]
        yield f"{endpoint.method} {endpoint.path} gives {endpoint.status}", signature(named=takes)


def current():
    return dict([*python_api(), *commands(command_line(), "botsim"), *settings(), *routes()])


def promised():
    lines = (line.partition("(") for line in SNAPSHOT.read_text().splitlines())
    return {name: bracket + rest for name, bracket, rest in lines}


def keeps(old, new):
    """Tell whether every call that fitted the parameters `old` means the same with `new`."""

    def parse(text):
        words = [word for word in text[1:-1].split(", ") if word]
        order = [word.partition("=")[0] for word in [*words, "*"][: [*words, "*"].index("*")]]
        return order, dict(word.partition("=")[::2] for word in words if word != "*")

    (old_order, before), (new_order, after) = parse(old), parse(new)
    return (
        bool(old) <= bool(new)
        and new_order[: len(old_order)] == old_order
        and all(name in after and default in ("", after[name]) for name, default in before.items())
        and all(default or name in before for name, default in after.items())
    )


def broken(before, after):
    return [
        name + old
        for name, old in before.items()
        if not (name in after and keeps(old, after[name]))
    ]


if __name__ == "__main__":
    now = current()
    if lost := broken(promised(), now):
        advice = "These would break programs. If users gain by it, see CONTRIBUTING.md:"
        raise SystemExit("\n".join([advice, *lost]))
    SNAPSHOT.write_text("".join(f"{name}{now[name]}\n" for name in sorted(now)))
