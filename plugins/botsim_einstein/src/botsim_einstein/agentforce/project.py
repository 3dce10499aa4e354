"""Finding a project's agents, and reading each from the files that its author edits."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from attrs import evolve, frozen

from botsim_core import BotsimError, Context, load_parser_options, name_hint
from botsim_einstein.agentforce.agent import Agent, Function
from botsim_einstein.agentforce.layout import (
    by_kind,
    files_around,
    is_published_script,
    named,
    own_files,
)
from botsim_einstein.agentforce.planner import Library, read_planner
from botsim_einstein.agentforce.script import read_script, script_text
from botsim_einstein.export import Part, agents_among
from botsim_einstein.layout import files_under, kind_of, metadata_files, name_of, version_number
from botsim_einstein.metadata import Tag, read_metadata
from botsim_einstein.options import ParserOptions

_DEVELOPER_NAME = re.compile(r'^\s+(?:developer|agent)_name\s*:\s*"(\w+)"', re.M)
_VERSIONED = re.compile(r"(.+)_v?(\d+)", re.I)
_CHANGES = ("recordCreates", "recordUpdates", "recordDeletes")


@frozen(kw_only=True)
class _Version:
    """Where one version of an agent stands. `path` is None if the project lacks its planner."""

    path: Path | None
    is_script: bool = False
    bot: Part | None = None
    version: Part | None = None


def read_agents(source: Path, options: ParserOptions) -> list[Agent]:
    """Read the agent that the options choose, or else every one at `source`."""
    project = Project(source)
    return [project.read(name, options.version) for name in project.names(options.bot)]


def only_agent(context: Context, client: str) -> tuple["Project", str, str]:
    """Return the project that a client is given, and the name and version of its one agent."""
    options = load_parser_options(context, ParserOptions)
    project = Project(context.require_source())
    first, *others = project.names(options.bot)
    if others:
        raise BotsimError(
            f"The {client} client talks to one agent, and the project holds several: "
            f"{', '.join((first, *others))}.",
            cli=f"Choose with --set parser.bot={first}.",
            setting="parser.bot",
        )
    return project, first, options.version


class Project:
    def __init__(self, source: Path) -> None:
        self._source = source
        self._folder = (source if source.is_dir() else source.parent).resolve()
        self._own = own_files(source)
        self._agents = self._find()

    def names(self, wanted: str = "") -> list[str]:
        if not self._agents:
            raise BotsimError(
                f"{self._source} holds no Agentforce agent: no .agent file of Agent Script, and no "
                "GenAiPlanner or GenAiPlannerBundle."
            )
        names = [name for name in sorted(self._agents) if wanted.lower() in ("", name.lower())]
        if not names:
            hint = name_hint(wanted, self._agents)
            raise BotsimError(f"parser.bot: {self._source} has no agent {wanted!r}. {hint}")
        return names

    def script(self, name: str, version: str) -> Path | None:
        found = self._version(name, version)
        return found.path if found.is_script else None

    def read(self, name: str, version: str = "") -> Agent:
        found = self._version(name, version)
        if found.path is None:
            assert found.version is not None
            planner = _planner_name(found.version.tag) or "of this agent"
            raise BotsimError(
                f"{found.version.path} belongs to an Agentforce agent, and the project lacks the "
                f"planner {planner}, which holds its topics. Retrieve all its parts with "
                f"`sf project retrieve start --metadata Agent:{name}`."
            )
        if found.is_script:
            agent = read_script(found.path, self.relative(found.path), name)
        else:
            agent = read_planner(found.path, name, found.bot, found.version, self._library)
        topics = {
            key: evolve(t, functions={n: self._with_effect(f) for n, f in t.functions.items()})
            for key, t in agent.topics.items()
        }
        return evolve(agent, topics=topics)

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self._folder)).as_posix()

    def _version(self, name: str, wanted: str) -> _Version:
        versions = self._agents[name]
        if not wanted:
            # A script without a number is the draft that its author works on.
            return versions.get("") or versions[max(versions, key=version_number)]
        key = f"v{wanted}" if wanted.isdigit() else wanted.lower()
        if key not in versions:
            known = ", ".join(filter(None, versions)) or "only a draft"
            raise BotsimError(f"parser.version: {name} has no version {wanted!r}. It has {known}.")
        return versions[key]

    @cached_property
    def _around(self) -> list[Path]:
        return files_around(self._source)

    @cached_property
    def _library(self) -> Library:
        """Of two parts with one name, that in the source wins over one elsewhere."""
        around = by_kind(self._around)
        kinds = {kind: named([*around[kind], *self._own[kind]]) for kind in {*around, *self._own}}
        return Library(files=kinds, relative=self.relative)

    def _find(self) -> dict[str, dict[str, _Version]]:
        """Publishing a script makes a bot and a planner of it, which are then no second agent."""
        agents: dict[str, dict[str, _Version]] = {}
        spelt: dict[str, str] = {}
        for name, key, version in (*self._planned(), *self._scripted()):
            agents.setdefault(spelt.setdefault(name.lower(), name), {})[key] = version
        return agents

    def _scripted(self) -> Iterator[tuple[str, str, _Version]]:
        seen: dict[str, Path] = {}
        for path in self._own["script"]:
            if is_published_script(path) and path != self._source:
                continue
            name, key = name_of(path), ""
            if (twin := seen.setdefault(name.lower(), path)) != path:
                raise BotsimError(f"{twin} and {path} are both the agent {name}. Give one of them.")
            numbered = _VERSIONED.fullmatch(name)
            own = _DEVELOPER_NAME.search(script_text(path)) if numbered else None
            if numbered and own and own[1].lower() == numbered[1].lower():
                name, key = numbered[1], f"v{numbered[2]}"
            yield name, key, _Version(path=path, is_script=True)

    def _planned(self) -> Iterator[tuple[str, str, _Version]]:
        bots = agents_among(list(metadata_files(self._source)))
        # Of a planner in both forms, the bundle is the newer.
        planners = named(sorted(self._own["planner"], key=lambda p: "bundle" in p.name.lower()))
        loose = dict(planners)
        everywhere = bots
        if planners and not bots:
            everywhere = agents_among(list(filter(kind_of, self._around)))
        for name, (bot, versions) in everywhere.items():
            for key, version in versions.items():
                wanted = _planner_name(version.tag).lower()
                if bots or wanted in planners:
                    path = planners.get(wanted) or self._library.find("planner", wanted)
                    loose.pop(wanted, None)
                    yield name, key, _planned(path, bot, version)
        for path in loose.values():
            numbered = re.fullmatch(r"(.+)_(v\d+)", name_of(path))
            name, key = numbered.groups() if numbered else (name_of(path), "v1")
            if key not in everywhere.get(name, (None, {}))[1]:
                yield name, key, _planned(path, None, None)

    def _with_effect(self, function: Function) -> Function:
        """A prompt template only makes text, and a flow in the project shows what it changes."""
        scheme, _, name = function.target.partition("://")
        if scheme.lower() in ("generatepromptresponse", "prompt", "retriever"):
            return evolve(function, writes=False)
        if scheme != "flow" or not (path := self._library.find("flow", name)):
            return function
        flow = read_metadata(path, "Flow")
        if any(map(flow.has, _CHANGES)):
            return evolve(function, writes=True)
        calls_more = flow.has("actionCalls") or flow.has("subflows")
        return function if calls_more else evolve(function, writes=False)


def _planner_name(version: Tag) -> str:
    return version.word("conversationDefinitionPlanners/genAiPlannerName")


def _planned(path: Path | None, bot: Part | None, version: Part | None) -> _Version:
    """A planner that was published from a script holds that script, and little else."""
    scripts = by_kind(files_under(path.parent / "agentScript"))["script"] if path else []
    if scripts:
        return _Version(path=scripts[0], is_script=True)
    return _Version(path=path, bot=bot, version=version)
