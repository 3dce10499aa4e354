"""`botsim plugins`."""

from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from botsim_core.cli import options as o
from botsim_core.cli.console import show
from botsim_core.io.records import to_json
from botsim_core.io.settings import load_settings, read_assignments
from botsim_core.plugins.registry import HOOKS, Entry, Registry
from botsim_core.report.terminal import plain
from botsim_core.scaffold import write_plugin

plugins = typer.Typer(
    help="List what is installed, or start a plugin.", no_args_is_help=True, rich_markup_mode=None
)


@plugins.command("list")
def list_(json: o.Json = False, config: o.Config = None, set_: o.Set = None) -> None:
    """Show each component with its package and options, and each plugin that is broken."""
    settings = load_settings(config, read_assignments(set_ or ()))
    registry = Registry.discover(settings.plugins.disabled)
    entries = sorted(registry.entries.values(), key=lambda entry: list(HOOKS).index(entry.kind))
    components = [_described(entry) for entry in entries]
    for name, hint in registry.unmatched.items():
        typer.echo(f"Warning: plugins.disabled: no plugin is named {name!r}. {hint}", err=True)
    if json:
        broken = [attrs.asdict(plugin) for plugin in registry.broken]
        data = {"components": components, "broken": broken, "disabled": registry.disabled}
        typer.echo(to_json(data, indent=1))
        return
    for item in components:
        package = plain(f"  ({item['package']} {item['version']})", "dim")
        show(plain(f"{item['kind']} {item['name']}", "bold") + package, f"  {item['summary']}")
        if item["options"]:
            show("  Options: " + ", ".join(map(_spelt, item["options"])))
    show(*(f"broken {b.package} {b.version}: {b.error}" for b in registry.broken))
    show(*(f"disabled {package}" for package in registry.disabled))


@plugins.command()
def new(
    name: Annotated[str, typer.Argument(help="What users will call it, such as acme.")],
    kind: Annotated[
        str,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="The kind: platform, check, user, goals, language, nlu, nlg or policy-rule.",
        ),
    ] = "platform",
) -> None:
    """Write ./botsim_NAME/, a plugin that installs and works at once."""
    folder, trial = write_plugin(name, kind, Path(), Registry.discover(()))
    commands = (f"pip install -e ./{folder} pytest", trial, f"pytest {folder}")
    show(f"Wrote {folder}/. Now run:", *(f"  {command}" for command in commands))


def _described(entry: Entry) -> dict[str, Any]:
    component = entry.component
    fields = attrs.fields(component.options) if hasattr(component, "options") else ()
    return {
        "kind": entry.kind,
        "name": component.name,
        "package": entry.package,
        "version": entry.version,
        "summary": component.summary,
        "options": [
            {
                "name": field.name,
                "required": field.default is attrs.NOTHING,
                "default": _default(field),
            }
            for field in fields
        ],
    }


def _default(field: "attrs.Attribute[Any]") -> Any:
    """One that is marked as a secret is not shown."""
    is_plain = isinstance(field.default, str | int | float | tuple)
    return field.default if is_plain and field.repr else None


def _spelt(option: dict[str, Any]) -> str:
    if option["default"] is not None:
        return f"{option['name']}={to_json(option['default'])}"
    return f"{option['name']} (required)" if option["required"] else str(option["name"])
