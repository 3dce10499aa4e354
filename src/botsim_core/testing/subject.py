"""The component under test, and the ways in which checks reach it."""

import asyncio
import inspect
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from attrs import frozen

from botsim_core.api.components import Context, Demo, Platform
from botsim_core.api.design import BotDesign
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Settings
from botsim_core.design.designfile import read_design
from botsim_core.io.archives import open_source
from botsim_core.io.settings import NO_FILE, load_settings
from botsim_core.pipeline.parsing import open_export
from botsim_core.pipeline.stages import Stages
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.testing.sample import SAMPLE

T = TypeVar("T")

# Goals that cover a design, with few variations.
_FEW_GOALS = {
    "goals.seeds_per_intent": 0,
    "goals.phrases_per_intent": 1,
    "goals.values_per_question": 2,
    "goals.chains": 0,
    "run.shrink": False,
}


class Breach(BaseException):
    """What is wrong, and how to mend it. It is no `Exception`, so no plugin can swallow it."""


def require(holds: object, what: str, mend: str) -> None:
    if not holds:
        raise Breach(what, mend)


@lru_cache(maxsize=1)
def _installed(path: tuple[str, ...]) -> Registry:
    return Registry.discover(())


def installed() -> Registry:
    return _installed(tuple(sys.path))


@frozen(kw_only=True, slots=False)
class Subject:
    """What a test said of the component, and a scratch folder for one check."""

    kind: str
    name: str
    scratch: Path
    options: Mapping[str, Any]
    given: Demo | None
    parser_options: Mapping[str, Any]
    texts: tuple[str, ...]
    timeout: float

    @property
    def component(self) -> Any:
        return installed().get(self.kind, self.name)

    def build(self, context: Context, options: Mapping[str, Any] | None = None) -> Any:
        return installed().build(self.kind, self.name, options or self.options, context)

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    @cached_property
    def source(self) -> Path | None:
        """A copy of the export that the test named, or else of the platform's example."""
        source = self.given.source if self.given else self._example()
        if source is None:
            return None
        with open_source(source) as path:
            return self.copy(path)

    def _example(self) -> Path | None:
        if self.kind == "parser":
            platforms: list[Platform] = [self.component]
        else:
            platforms = [p for p in installed().of_kind("parser") if p.client == self.name]
        demo = platforms[0].demo if platforms else None
        return demo.source if demo else None

    @property
    def export(self) -> Path:
        if self.source is None:
            raise Breach("There is no export to try it on.", "Pass source=PATH in the test.")
        return self.source

    def copy(self, source: Path) -> Path:
        target = self.folder() / source.resolve().name
        if source.is_dir():
            return Path(shutil.copytree(source, target, copy_function=shutil.copyfile))
        return Path(shutil.copyfile(source, target))

    @cached_property
    def parser(self) -> Any:
        return self.build(Context())

    @cached_property
    def design(self) -> BotDesign:
        if self.kind == "parser":
            design: BotDesign = self.parser.parse(self.export)
            require(
                isinstance(design, BotDesign),
                f"parse returned {design!r:.80}.",
                "Return a BotDesign.",
            )
            return design
        with open_export(self.export, self._settings({}), installed()) as export:
            return export.design

    def context(self) -> Context:
        """Return what a run tells every factory but a parser's and a client's."""
        design = self.design if self.source else read_design(SAMPLE.source)
        return Context(seed=1, design=design, overlay=Overlay())

    @contextmanager
    def parsed(
        self, source: Path, flags: Mapping[str, Any], registry: Registry | None = None
    ) -> Iterator[Stages]:
        """Yield the stages of a new run, the first of them done. `flags` has dotted keys."""
        run, registry = Run(self.folder()), registry or installed()
        settings = self._settings(flags)
        with open_export(source, settings, registry) as export:
            stages = Stages(run, settings, registry)
            stages.parse(export)
            yield stages

    def _settings(self, flags: Mapping[str, Any]) -> Settings:
        """The working folder's own settings and overlay have no say."""
        own = {"run.overlay": str(self.scratch / "none.toml"), "run.timeout": self.timeout}
        own |= dotted("parser", self.parser_options)
        return load_settings(NO_FILE, {**_FEW_GOALS, **own, **flags})


def dotted(section: str, options: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{section}.{key}": value for key, value in options.items()}


def on_new_loop(work: Coroutine[Any, Any, T]) -> T:
    """Unlike `asyncio.run`, this leaves the thread's own loop as other tests set it."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)


def call_together(method: Any, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Make the calls at once, as the conversations of a run do."""

    async def work() -> list[Any]:
        pending = [method(*arguments) for arguments in calls]
        require(
            all(map(inspect.isawaitable, pending)),
            f"{method!r} is not asynchronous.",
            "Define it with `async def`.",
        )
        return await asyncio.gather(*pending)

    return on_new_loop(work())


def files_of(source: Path) -> list[Path]:
    return sorted(p for p in source.rglob("*") if p.is_file()) if source.is_dir() else [source]


def snapshot(source: Path) -> dict[Path, bytes]:
    """Return the content of a copied export, and of whatever lies beside it."""
    return {path: path.read_bytes() for path in files_of(source.parent)}


def in_new_process(script: str, *args: str, hash_seed: int = 0) -> list[str]:
    """Run Python where it finds what this process finds, and return the lines that it prints."""
    code = f"import sys; sys.path[:] = {json.dumps(sys.path, ensure_ascii=False)}\n{script}"
    environment = {**os.environ, "PYTHONHASHSEED": str(hash_seed), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(
        [sys.executable, "-c", code, *args], env=environment, capture_output=True, encoding="utf-8"
    )
    require(
        done.returncode == 0,
        f"In a new process it fails:\n{done.stderr[-1500:]}",
        "Make it work with nothing that the tests set up.",
    )
    return done.stdout.splitlines()
