"""Finding plugins, and building the components that the settings name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import attrs
import pluggy
from attrs import frozen

from botsim_core.api.components import Command, Component, Context, NoOptions, Platform
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.llm import TokenMeter
from botsim_core.plugins import hookspecs
from botsim_core.plugins.compatibility import CORE, check_api

GROUP = "botsim"
HOOKS = {
    "parser": "botsim_parsers",
    "client": "botsim_clients",
    "goal source": "botsim_goals",
    "user": "botsim_users",
    "check": "botsim_checks",
    "language": "botsim_languages",
    "nlu": "botsim_nlu",
    "nlg": "botsim_nlg",
    "policy rule": "botsim_policy_rules",
    "paraphraser": "botsim_paraphrasers",
    "embedder": "botsim_embedders",
    "reporter": "botsim_reporters",
    "executor": "botsim_executors",
    "command": "botsim_commands",
}
_TYPES: dict[str, type] = {"parser": Platform, "command": Command}


@frozen(kw_only=True)
class Entry:
    """An installed component, and the package that brought it."""

    kind: str
    package: str
    version: str
    component: Any


@frozen(kw_only=True)
class Broken:
    """A plugin that was refused. None of its components can be chosen."""

    package: str
    version: str
    error: str
    # It seems to bring a check or a language, without which a verdict would be another.
    needed: bool = False


class Registry:
    """The components of every plugin that loaded."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, str], Entry] = {}
        self.broken: list[Broken] = []
        self.disabled: list[str] = []
        # For each name under `plugins.disabled` that no plugin has, a hint.
        self.unmatched: dict[str, str] = {}
        # All that is built from here shares one budget.
        self.meter = TokenMeter()

    @classmethod
    def discover(cls, disabled: Iterable[str] | None = None) -> Registry:
        """Load the entry points of the group `botsim`, but for those of `disabled` packages.

        By default, those are the ones that the working folder's settings disable.
        """
        registry = cls()
        unwanted = {_canonical(n): n for n in (_disabled_here() if disabled is None else disabled)}
        points = [
            (point.dist.name if point.dist else point.name, point)
            for point in metadata.entry_points(group=GROUP)
        ]
        # The core goes first, so that a clash with a built-in name is the other package's.
        for package, point in sorted(points, key=lambda p: (p[0] != CORE, p[0], p[1].name)):
            version = point.dist.version if point.dist else ""
            if unwanted.keys() & {_canonical(package), _canonical(point.name)}:
                registry.disabled.append(package)
                continue
            try:
                # Before the import, which a plugin for another API may not survive.
                check_api(point.dist)
                registry.add(point.load(), package, version)
            except (Exception, SystemExit) as error:  # no plugin may stop the others
                text = str(error) if isinstance(error, PluginError) else repr(error)
                broken = Broken(
                    package=package, version=version, error=text, needed=_runs_unasked(point)
                )
                registry.broken.append(broken)
        known = {_canonical(name) for package, point in points for name in (package, point.name)}
        registry.unmatched = {
            n: _near(key, known) for key, n in unwanted.items() if key not in known
        }
        return registry

    def add(self, plugin: object, package: str, version: str = "") -> None:
        """Take all of a plugin's components, or none of them and raise `PluginError`."""
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(hookspecs)
        for name in dir(plugin):
            marked = manager.parse_hookimpl_opts(plugin, name)
            if not marked and not (name.startswith("botsim_") and callable(getattr(plugin, name))):
                continue
            hook = (marked and marked.get("specname")) or name
            if hook not in HOOKS.values():
                raise PluginError(
                    f"{package} has an unknown hook {hook!r}. {_near(hook, HOOKS.values())}"
                )
            if not marked:
                raise PluginError(f"{package}: {name} needs the decorator @hookimpl.")
        try:
            manager.register(plugin)
        except pluggy.PluginValidationError as error:
            raise PluginError(f"{package}: {error}") from None
        new: dict[tuple[str, str], Entry] = {}
        for kind, hook in HOOKS.items():
            results = getattr(manager.hook, hook)()
            if not all(isinstance(result, Iterable) for result in results):
                raise PluginError(f"{package}: {hook} must return a list, even of one component.")
            for component in (c for result in results for c in result):
                self._check(kind, component, package, new)
                entry = Entry(kind=kind, package=package, version=version, component=component)
                new[kind, component.name] = entry
        self.entries.update(new)

    def _check(
        self, kind: str, component: Any, package: str, new: Mapping[tuple[str, str], Entry]
    ) -> None:
        wanted = _TYPES.get(kind, Component)
        if not isinstance(component, wanted):
            raise PluginError(f"{package}: {HOOKS[kind]} must return {wanted.__name__} objects.")
        item: Any = component
        options = getattr(item, "options", NoOptions)
        if not isinstance(options, type) or not attrs.has(options):
            raise PluginError(
                f"{package}: the options of the {kind} {item.name!r} must be an attrs class."
            )
        if other := self.entries.get((kind, item.name)) or new.get((kind, item.name)):
            raise PluginError(
                f"{package} brings the {kind} {item.name!r}, and so does {other.package}. "
                "Rename one, or list one under plugins.disabled."
            )

    def of_kind(self, kind: str) -> Iterator[Any]:
        return (entry.component for entry in self.entries.values() if entry.kind == kind)

    def get(self, kind: str, name: str) -> Any:
        """Return a component by name, or say what is installed."""
        if entry := self.entries.get((kind, name)):
            return entry.component
        names = [component.name for component in self.of_kind(kind)]
        others = "".join(f" The {k} {n!r} is another kind." for k, n in self.entries if n == name)
        hint = self.install_hint(kind, name) or _near(name, names)
        raise BotsimError(f"No {kind} named {name!r} is installed. {hint}{others}{self._absent()}")

    def install_hint(self, kind: str, name: str) -> str:
        """Name the project's plugin that has a component, unless it is here in some state."""
        from botsim_core.plugins.catalogue import install_hint

        here = [*(one.package for one in self.entries.values()), *self.disabled]
        return install_hint(kind, name, [*here, *(plugin.package for plugin in self.broken)])

    def _absent(self) -> str:
        notes = [f" The plugin {b.package} is broken: {b.error}" for b in self.broken]
        return "".join(notes + [f" The plugin {name} is disabled." for name in self.disabled])

    def options(self, kind: str, name: str, values: Mapping[str, Any]) -> Any:
        """Return a component's options, filled from its settings."""
        from botsim_core.io.records import load_record

        return load_record(
            dict(values), self.get(kind, name).options, f"Settings of the {kind} {name!r}"
        )

    def build(self, kind: str, name: str, values: Mapping[str, Any], context: Context) -> Any:
        """Build a component. What goes wrong inside its factory is blamed on its package."""
        options = self.options(kind, name, values)
        # To copy a client's context would count as reading its export.
        context = context if kind == "client" else attrs.evolve(context, meter=self.meter)
        with self.blaming(kind, name):
            return self.get(kind, name).factory(options, context)

    @contextmanager
    def blaming(self, kind: str, name: str) -> Iterator[None]:
        """Turn what a component raises by mistake into an error that names its package."""
        try:
            yield
        except BotsimError:
            raise
        except Exception as error:
            raise self.blame(kind, name, error) from error

    def blame(self, kind: str, name: str, error: BaseException) -> PluginError:
        package = self.entries[kind, name].package
        return PluginError(f"The {kind} {name!r} of the plugin {package} failed: {error!r}")

    def recognise(self, source: Path, shown: Path) -> Platform:
        """Return the one platform whose export `source` is. Messages call it `shown`."""
        found: list[Platform] = []
        unreadable: BotsimError | None = None
        platforms = list(self.of_kind("parser"))
        for platform in platforms:
            try:
                if platform.recognises(source):
                    found.append(platform)
            except BotsimError as error:
                unreadable = unreadable or error
            except Exception as error:  # one plugin's slip must not hide the others' exports
                unreadable = unreadable or self.blame("parser", platform.name, error)
        if len(found) == 1:
            return found[0]
        if found:
            names = " or ".join(platform.name for platform in found)
            problem = f"{shown} could be an export of {names}."
            raise BotsimError(problem, cli="Choose with --platform.", setting="parser.name")
        raise unreadable or BotsimError(
            f"{shown} is in no format that an installed parser knows "
            f"({', '.join(sorted(p.name for p in platforms))}).{self._absent()}",
            cli="Install the platform's plugin, or name it with --platform to see what is wrong.",
            setting="parser.name",
        )


def _runs_unasked(point: metadata.EntryPoint) -> bool:
    """Tell from the source of a plugin that did not load. With no source, it may."""
    try:
        spec = find_spec(point.module)
        source = Path(spec.origin).read_bytes() if spec and spec.origin else None
    except (Exception, SystemExit):  # finding a module imports the package around it
        source = None
    return source is None or b"botsim_checks(" in source or b"botsim_languages(" in source


def _disabled_here() -> tuple[str, ...]:
    """A mistake in the file is left for the command that reads it to report."""
    if Path("botsim.toml").is_file():
        from botsim_core.io.settings import load_settings

        with suppress(BotsimError):
            return load_settings().plugins.disabled
    return ()


def _canonical(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("botsim-")


def _near(name: str, known: Iterable[str]) -> str:
    from botsim_core.io.records import name_hint

    return name_hint(name, known)
