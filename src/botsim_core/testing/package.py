"""Checks of a plugin as a whole: how it loads, and what it says of its components."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import attrs
import typer

import botsim_core
from botsim_core.cli.app import COMMANDS
from botsim_core.io.records import converter, name_hint
from botsim_core.plugins.compatibility import CORE, api_range, required_core
from botsim_core.plugins.registry import GROUP, HOOKS, Entry
from botsim_core.testing.subject import Breach, Subject, in_new_process, installed, require

_HEAVY = set(
    """aiohttp boto3 dask dateparser distributed faker flask grpc httpx jax matplotlib networkx
    numpy openai pandas requests scipy sklearn spacy sqlalchemy streamlit tensorflow torch
    transformers""".split()
)
# Modules from outside the standard library that any other start-up may load.
_MOST_MODULES = 150
_PUBLIC = ("botsim_core", "botsim_core.emulation", "botsim_core.testing")
_SECRET = re.compile(r"(^|_)(password|secret|token|api_?key)$")
_START_UP = """
import json, logging, random
from importlib import metadata
from botsim_core.plugins.registry import GROUP, Registry
def state():
    return [random.getstate(), logging.root.level, list(logging.root.handlers)]
modules, before = set(sys.modules), state()
for point in metadata.distribution(sys.argv[1]).entry_points.select(group=GROUP):
    Registry().add(point.load(), sys.argv[1])
print(json.dumps([sorted(set(sys.modules) - modules), state() == before]))
"""


def _distribution(subject: Subject) -> metadata.Distribution:
    for found in metadata.distributions(name=subject.name):
        return found
    raise Breach("No package of that name is installed.", "Run `pip install -e .` in its folder.")


def _entries(subject: Subject) -> list[Entry]:
    name = _distribution(subject).name
    return [entry for entry in installed().entries.values() if entry.package == name]


def loading(subject: Subject) -> None:
    """The package has an entry point that loads, and hands over components."""
    distribution = _distribution(subject)
    require(
        distribution.entry_points.select(group=GROUP),
        f"It has no entry point in the group {GROUP}.",
        f'Add `NAME = "MODULE"` under [project.entry-points.{GROUP}], and install it again.',
    )
    for broken in installed().broken:
        require(
            broken.package != distribution.name,
            f"It does not load: {broken.error}",
            "See to that error, until `botsim plugins list` shows the plugin.",
        )
    require(
        _entries(subject),
        "It brings no component.",
        f"Return one from a function marked @hookimpl, named one of {', '.join(HOOKS.values())}.",
    )


def api_version(subject: Subject) -> None:
    """The package states the oldest release of the core that it works with."""
    require(
        subject.name == CORE or not required_core(_distribution(subject)).contains("0"),
        f"It would be loaded by a {CORE} that is too old for it.",
        f'List "{CORE}{api_range()}" among its dependencies, and install it again.',
    )


def light_start(subject: Subject) -> None:
    """Loading the plugin imports nothing heavy, prints nothing and changes nothing."""
    *printed, last = in_new_process(_START_UP, _distribution(subject).name)
    require(
        not printed and last.startswith("[["),
        "It prints as it loads, which breaks the output of `--json`.",
        "Print nothing at import or in a hook.",
    )
    modules, unchanged = json.loads(last)
    roots = [name.partition(".")[0] for name in modules]
    roots = [root for root in roots if root not in sys.stdlib_module_names]
    heavy = sorted(_HEAVY.intersection(roots))
    require(
        not heavy and len(roots) <= _MOST_MODULES,
        f"Every `botsim` command would wait for {', '.join(heavy) or f'{len(roots)} modules'}.",
        "Import that inside the factory, and names for annotations under `if TYPE_CHECKING:`. "
        "Some names of botsim_core, such as `HttpLink`, bring such a library with them.",
    )
    require(
        unchanged,
        "Loading it draws from or seeds `random`, or sets up logging.",
        "Make a `random.Random(context.seed)` in the factory, and leave logging to the user.",
    )


def _imports(folder: Path) -> Iterator[tuple[Path, str, str]]:
    for path in [folder] if folder.is_file() else sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, "") for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield from ((path, node.module, alias.name) for alias in node.names)


def public_api(subject: Subject) -> None:
    """The package imports only what BotSIM promises to keep."""
    points = _distribution(subject).entry_points.select(group=GROUP)
    for root in {point.module.partition(".")[0] for point in points} - {"botsim_core"}:
        top = import_module(root)
        for folder in getattr(top, "__path__", None) or [str(top.__file__)]:
            for path, module, name in _imports(Path(folder)):
                is_public = module in _PUBLIC and (
                    module != "botsim_core"
                    or name in ("", "*", "emulation", "testing", *dir(botsim_core))
                )
                require(
                    is_public or module.partition(".")[0] != "botsim_core",
                    f"{path} imports {f'{module}.{name}'.rstrip('.')}, which any release may move.",
                    "Import from `botsim_core` itself, the names in its `__all__`.",
                )


def descriptions(subject: Subject) -> None:
    """Each component has a name that settings can hold, a summary, and a client that exists."""
    clients = [client.name for client in installed().of_kind("client")]
    for entry in _entries(subject):
        item = entry.component
        require(
            re.fullmatch(r"\w[\w-]*", item.name),
            f"The name of the {entry.kind} {item.name!r} cannot be typed in a setting.",
            "Use letters, digits and hyphens.",
        )
        require(
            len(item.summary.strip().splitlines()) == 1,
            f"The {entry.kind} {item.name!r} has no summary of one line.",
            "Say in a line what it does, for `botsim plugins list`.",
        )
        if client := getattr(item, "client", None):
            require(
                client in clients,
                f"The platform {item.name!r} names the client {client!r}, which is not installed.",
                f"Return it from botsim_clients, or name another. {name_hint(client, clients)}",
            )


def options(subject: Subject) -> None:
    """Options can be filled from TOML, and none puts a secret in the run folder."""
    for entry in _entries(subject):
        kind: Any = getattr(entry.component, "options", None)
        if kind is None:
            continue
        where = f"the {entry.kind} {entry.component.name!r}"
        try:
            converter().get_structure_hook(attrs.resolve_types(kind))
        except Exception as error:
            raise Breach(
                f"The options of {where} cannot be filled: {error!r}.",
                "Annotate them with types that TOML has, imported outside `if TYPE_CHECKING:`.",
            ) from None
        for field in attrs.fields(kind):
            is_secret = _SECRET.search(field.name) and field.type in (str, str | None)
            require(
                not is_secret or (entry.kind == "client" and not field.repr),
                f"The option {field.name} of {where} would be stored in the run folder.",
                f"Take a variable's name in {field.name}_env, and read it with `read_secret`. "
                "A client may instead mark it with `field(repr=False)`.",
            )


def commands(subject: Subject) -> None:
    """Each command loads, under a name that the core does not use."""
    for command in (entry.component for entry in _entries(subject) if entry.kind == "command"):
        require(
            command.name not in COMMANDS,
            f"The core's own `botsim {command.name}` hides the command.",
            "Give it another name.",
        )
        app = command.load()
        require(
            callable(app),
            f"`load` of the command {command.name!r} returned {app!r:.80}.",
            "Return a `typer.Typer`, or a function that typer can run.",
        )
        if not isinstance(app, typer.Typer):
            function, app = app, typer.Typer()
            app.command()(function)
        typer.main.get_command(app)


CHECKS = (loading, api_version, light_start, public_api, descriptions, options, commands)
