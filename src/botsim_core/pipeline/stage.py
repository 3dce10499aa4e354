"""What the stages of one run share: its folder, settings, designs and manifest."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from attrs import evolve

from botsim_core.api.components import Context
from botsim_core.api.manifest import Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.api.overlay import Overlay
from botsim_core.api.scope import Scope
from botsim_core.api.settings import Settings
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.design.overlay import read_overlay
from botsim_core.pipeline.choices import remembered
from botsim_core.pipeline.languages import index_in
from botsim_core.pipeline.tokens import noted
from botsim_core.plugins.choosing import context_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import write_json

# Is told the stage, how many of its items are done, and how many there are (0: not known).
Progress: TypeAlias = Callable[[str, int, int], None]


class Stage:
    """The caller holds the folder's lock, and guards earlier results."""

    def __init__(
        self, run: Run, settings: Settings, registry: Registry, progress: Progress | None = None
    ) -> None:
        self.run = run
        self.settings = settings
        self.registry = registry
        self.progress: Progress = progress or (lambda stage, done, total: None)
        # How many goals these stages wrote themselves, by language.
        self._planned: Counter[str] = Counter()
        # `simulate` has begun to write its log.
        self.started = False
        # What `goals` is to plan for, if not the whole bot.
        self.scope: Scope | None = None
        # By language, what takes the place of the folder's own ontology.
        self.ontologies: dict[str, Ontology] = {}

    @cached_property
    def overlay(self) -> Overlay:
        return read_overlay(Path(self.settings.run.overlay))

    @cached_property
    def graphs(self) -> dict[str, Graph]:
        """By code, each of the run's languages."""
        run, default = self.run, self.run.manifest.default_language
        return {
            code: Graph(
                index_in(run.in_language(code).design, self.overlay, default or code, self.registry)
            )
            for code in run.languages
        }

    @property
    def indexes(self) -> dict[str, Index]:
        return {code: graph.index for code, graph in self.graphs.items()}

    @property
    def _context(self) -> Context:
        return context_of(next(iter(self.indexes.values())), self.settings)

    def _note(self, manifest: Manifest | None = None, **changes: Any) -> None:
        stored, withheld = remembered(self.settings, self.registry)
        manifest = manifest or self.run.manifest
        if manifest.settings.get("client", {}).get("name") == self.settings.client.name:
            lacking = (key for key in manifest.withheld if key not in self.settings.client.options)
            withheld += tuple(lacking)
        tokens = noted(manifest.tokens, self.registry.meter)
        manifest = evolve(manifest, settings=stored, withheld=withheld, tokens=tokens, **changes)
        write_json(self.run, "manifest.json", manifest)
