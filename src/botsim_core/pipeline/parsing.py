"""Reading an export: its platform, its design in each language, and what lint finds in it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from attrs import evolve, fields_dict

from botsim_core.analyze.merged_findings import MergedFindings
from botsim_core.api.check import DesignCheck
from botsim_core.api.components import Context, Platform
from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.finding import Finding
from botsim_core.api.parser import Linter, Parser
from botsim_core.api.settings import Settings
from botsim_core.design.checks import check_design
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.design.overlay import read_overlay
from botsim_core.io.archives import open_source
from botsim_core.lint import lint_design
from botsim_core.lint.translations import CAUSE, Translations
from botsim_core.pipeline.languages import (
    OPTION,
    adds_nothing,
    choose_languages,
    index_in,
    is_narrowed,
    settings_in,
)
from botsim_core.plugins.choosing import build_checks, context_of
from botsim_core.plugins.parser_options import PARAMETERS, with_parameters
from botsim_core.plugins.registry import Registry
from botsim_core.text.language_codes import find_code, root_of


class Export:
    """A parsed export. `path` is unpacked, and lasts as long as `open_export` does.

    Its `parser`, `design`, `graph` and `index` are those of the first language to test. `default`
    is the design as the parser's own settings give it.
    """

    def __init__(self, source: Path, path: Path, settings: Settings, registry: Registry) -> None:
        self.source = source
        self.path = path
        self.settings = settings
        self.registry = registry
        choice = settings.parser
        self.platform: Platform = (
            registry.get("parser", choice.name) if choice.name else registry.recognise(path, source)
        )
        self.overlay = read_overlay(Path(settings.run.overlay))
        if self.overlay.parameters and PARAMETERS not in fields_dict(self.platform.options):
            raise BotsimError(
                f"{settings.run.overlay}: parameters: the platform {self.platform.name!r} takes no "
                "session parameters from its caller. Set these values in a mock reply."
            )
        parser, self.default = self._parse(settings)
        self._parsed = {self.default.language: (parser, self.default)}
        self._readable = OPTION in fields_dict(self.platform.options)
        self.chosen = choose_languages(self.default, settings, readable=self._readable)
        self.parser, self.design = self._in(self.chosen[0])
        self.index = index_in(self.design, self.overlay, self.default.language, registry)
        self.graph = Graph(self.index)

    def _parse(self, settings: Settings) -> tuple[Parser, BotDesign]:
        name, context = self.platform.name, Context(seed=settings.run.seed)
        options = with_parameters(settings.parser.options, self.overlay)
        parser: Parser = self.registry.build("parser", name, options, context)
        with self.registry.blaming("parser", name):
            return parser, check_design(parser.parse(self.path), str(self.source))

    def _in(self, code: str) -> tuple[Parser, BotDesign]:
        if code not in self._parsed:
            parser, design = self._parse(settings_in(self.settings, code, self.default.language))
            if design.language != code:
                raise PluginError(
                    f"The parser {self.platform.name!r} was asked for the language {code!r}, and "
                    f"gave a design in {design.language!r}."
                )
            self._parsed[code] = parser, design
        return self._parsed[code]

    @cached_property
    def _languages(self) -> tuple[dict[str, Graph], dict[str, tuple[str, ...]]]:
        indexes = {self.design.language: self.index}
        for code in self.chosen[1:]:
            design = self._in(code)[1]
            indexes[code] = index_in(design, self.overlay, self.default.language, self.registry)
        locales: dict[str, tuple[str, ...]] = {}
        for code in self.chosen[1:]:
            root = find_code(root_of(code), indexes)
            if root is not None and root != code and adds_nothing(indexes[code], indexes[root]):
                locales[root] = (*locales.get(root, ()), code)
                del indexes[code]
        graphs = {c: self.graph if i is self.index else Graph(i) for c, i in indexes.items()}
        return graphs, locales

    @property
    def graphs(self) -> dict[str, Graph]:
        """By code, each language to test."""
        return self._languages[0]

    @property
    def locales(self) -> dict[str, tuple[str, ...]]:
        """By language, the chosen locales that add nothing to it. They have no graph."""
        return self._languages[1]

    @property
    def stored(self) -> list[str]:
        """The languages whose designs a run folder is to hold."""
        return list(dict.fromkeys((*self.graphs, self.default.language)))

    @property
    def unread(self) -> tuple[str, ...]:
        """The languages that are due, and that the parser cannot read."""
        due = () if self._readable or is_narrowed(self.settings) else self.default.languages
        return tuple(code for code in due if code != self.default.language)

    @cached_property
    def lints(self) -> dict[str, tuple[Finding, ...]]:
        """By language, what the platform's checks find, those of plugins, and the common ones."""
        found = {code: self._lint(code) for code in self.graphs}
        if (
            not (self.default.languages and self._readable)
            or CAUSE in self.settings.checks.disabled
        ):
            return found
        indexes = {}
        for code in self.default.languages:
            # A language that is not tested is only quoted, and its broken file stops nothing.
            with suppress(BotsimError):
                graph = self.graphs.get(code)
                indexes[code] = graph.index if graph else Index(self._in(code)[1])
        # Acceptances that were made with `parser.language` name the findings one by one.
        folds = not self.settings.parser.options.get(OPTION)
        translations = Translations(indexes, list(found), folds=folds)
        return {code: translations.added_to(lint, code) for code, lint in found.items()}

    def _lint(self, code: str) -> tuple[Finding, ...]:
        (parser, design), graph = self._in(code), self.graphs[code]
        own: tuple[Finding, ...] = ()
        if isinstance(parser, Linter):
            with self.registry.blaming("parser", self.platform.name):
                own = tuple(parser.lint(self.path, design))
        context = context_of(graph.index, self.settings)
        checked: list[Finding] = []
        for name, check in build_checks(self.settings, self.registry, context).items():
            if isinstance(check, DesignCheck):
                with self.registry.blaming("check", name):
                    checked += (evolve(f, check=name) for f in check.check_design(design))
        disabled = self.settings.checks.disabled
        return lint_design(
            graph,
            [finding for finding in own if finding.cause not in disabled],
            checked=checked,
            replaces=(*getattr(parser, "replaces", ()), *disabled),
            self_contained=getattr(parser, "self_contained", False),
        )

    def only(self, code: str) -> "Export":
        """Return the export as `--language` would narrow it."""
        if not self.default.languages:
            return self
        settings = evolve(self.settings, run=evolve(self.settings.run, languages=(code,)))
        return Export(self.source, self.path, settings, self.registry)

    def findings(self) -> list[Finding]:
        """Return what lint finds in all languages, each root once, with its acceptance."""
        indexes = {code: graph.index for code, graph in self.graphs.items()}
        merged = MergedFindings(indexes, self.lints, self.default, self.locales)
        return [finding for finding, _ in merged.result()]


@contextmanager
def open_export(source: Path, settings: Settings, registry: Registry) -> Iterator[Export]:
    def recognises(path: Path) -> object:
        if name := settings.parser.name:
            return registry.get("parser", name).recognises(path)
        return registry.recognise(path, source)

    with open_source(source, recognises) as path:
        yield Export(source, path, settings, registry)
