"""The pipeline as calls: all stages at once, or one at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from attrs import evolve, field, frozen

from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.nouns import Nouns
from botsim_core.api.settings import Settings
from botsim_core.api.summary import Summary
from botsim_core.design.designfile import design_data
from botsim_core.design.index import Index
from botsim_core.io.archives import open_source
from botsim_core.io.records import to_json
from botsim_core.io.settings import FILE, load_settings, storable
from botsim_core.pipeline.chatting import Chat
from botsim_core.pipeline.choices import check_choices, with_client
from botsim_core.pipeline.folders import (
    check_apart,
    check_no_audit,
    check_own,
    drafting,
    locked,
    replace_run,
    run_in,
)
from botsim_core.pipeline.intents import sheet_words
from botsim_core.pipeline.languages import check_same_languages
from botsim_core.pipeline.migration import platform_under_test
from botsim_core.pipeline.overlays import check_overlay, is_named
from botsim_core.pipeline.parsing import Export, open_export
from botsim_core.pipeline.scoping import ScopedStages
from botsim_core.pipeline.stage import Progress
from botsim_core.pipeline.stages import Stages
from botsim_core.pipeline.versions import History
from botsim_core.plugins.choosing import general_suite
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run, is_run, reading_once

if TYPE_CHECKING:
    from botsim_core.pipeline.intents_alone import IntentReport
    from botsim_core.pipeline.reading_tests import FoundTests

StrPath: TypeAlias = str | PathLike[str]


@frozen(kw_only=True)
class Pipeline:
    """Runs stages with one set of settings. A folder's own settings fill in what these leave out.

    `settings` has the dotted keys of `--set`, and ranks above the file `config`.
    """

    config: StrPath | None = None
    settings: Mapping[str, Any] = field(factory=dict, repr=False)
    progress: Progress | None = None

    def read_settings(self, folder: StrPath | None = None) -> Settings:
        """Return the settings that a stage would use, once they are checked.

        The overlay that they name need not exist yet.
        """
        return _loaded(self, None if folder is None else Run(folder))[0]

    @contextmanager
    def _holding(self, folder: StrPath, *, reporting: bool = False) -> Iterator[Stages]:
        run = Run(folder)
        stages = _stages(self, run, *configured(self, run, reporting=reporting))
        with locked(run):
            check_own(run)
            if not reporting:
                check_no_audit(run)
            if stages.settings.run.languages and not reporting:
                check_same_languages(stages.settings, run)
            yield stages

    def parse(self, source: StrPath, out: StrPath, *, overwrite: bool = False) -> Run:
        """Start a run folder with the design, the act map, the ontology and what lint finds."""
        settings, registry = configured(self)
        source, run = Path(source), Run(out)
        with open_export(source, settings, registry) as export:
            if settings.client.name or settings.client.options:
                settings = with_client(settings, export.platform, registry)
            check_apart(run, [source])
            with (
                run_in(run.folder),
                locked(run),
                drafting(run, export.stored, overwrite=overwrite) as draft,
            ):
                Stages(draft, settings, registry, self.progress).parse(export)
                replace_run(run, draft)
        return run

    def paraphrase(self, folder: StrPath) -> int:
        """Write `paraphrases.jsonl`, and return how many it holds."""
        with self._holding(folder) as stages:
            return stages.paraphrase()

    def check_utterances(self, folder: StrPath) -> None:
        """Refuse a sheet of `run.utterances` that does not fit the design, and plan nothing."""
        with self._holding(folder) as stages:
            sheet_words(stages.settings, stages.indexes, stages.run.manifest)

    def tested_platform(self, folder: StrPath, against: StrPath | None = None) -> str:
        """Return the platform whose client `run` takes by default: in a migration, the new one."""
        run, new = Run(folder), None if against is None else Path(against)
        settings, registry = configured(self, run)
        old = registry.get("parser", run.manifest.platform)
        return platform_under_test(old, new, settings, registry).name

    def goals(self, folder: StrPath, *, overwrite: bool = False) -> int:
        """Write `goals.jsonl`, and return how many it holds."""
        with self._holding(folder) as stages:
            if stages.run.has("episodes.jsonl") and not overwrite:
                raise BotsimError(
                    f"Planning again would drop the conversations in {folder}. Use --overwrite."
                )
            return stages.goals()

    def simulate(
        self,
        folder: StrPath,
        *,
        resume: bool = False,
        overwrite: bool = False,
    ) -> Summary:
        """Play the goals, and report."""
        with self._holding(folder) as stages:
            if stages.run.has("episodes.jsonl") and not (resume or overwrite):
                raise BotsimError(
                    f"{folder} holds earlier conversations. Go on with --resume, or replace them "
                    "with --overwrite."
                )
            if resume and stages.run.has("episodes.jsonl"):
                _check_unchanged(stages.run, stages.settings)
            return _finish(stages, resume)

    def report(self, folder: StrPath) -> Summary:
        """Write the summary and the reports from the episodes so far."""
        with self._holding(folder, reporting=True) as stages:
            return stages.report()

    def run(
        self,
        source: StrPath,
        out: StrPath | None = None,
        *,
        against: StrPath | None = None,
        resume: bool = False,
        overwrite: bool = False,
    ) -> tuple[Run, Summary]:
        """Run every stage. With no `out`, the run gets a new folder in `botsim-runs`."""
        against = None if against is None else Path(against)
        return self._run(Path(source), out, against, resume=resume, overwrite=overwrite)

    def watch(
        self, source: StrPath, out: StrPath | None = None, *, overwrite: bool = False
    ) -> Iterator[tuple[Run, Summary | BotsimError]]:
        """Run now, and run what has changed after each save, for as long as the caller reads on.

        Each run replaces the one before it. A version that cannot be run yields its error.
        """
        from botsim_core.pipeline.watching import check_watchable, watch, watched_paths

        export, (settings, registry) = Path(source), configured(self)
        check_watchable(export, settings, Run(out) if out else None, overwrite=overwrite)
        paths = partial(watched_paths, export, _config(self) or Path(FILE), settings, registry)
        with run_in(out) as folder:

            def once(history: History | None) -> Summary:
                return self._run(export, folder.folder, None, history=history, overwrite=True)[1]

            has_base = bool(settings.run.changed_since)
            for result in watch(paths, folder.folder, once, has_base=has_base):
                yield folder, result

    def _run(
        self,
        source: Path,
        out: StrPath | None,
        against: Path | None,
        *,
        history: History | None = None,
        resume: bool = False,
        overwrite: bool = False,
    ) -> tuple[Run, Summary]:
        if resume and out is None:
            raise BotsimError("--resume needs --out, the folder of the run to go on with.")
        earlier = Run(out) if out and resume and is_run(Run(out)) else None
        if earlier:
            check_no_audit(earlier)
        settings, registry = configured(self, earlier)
        with open_export(source, settings, registry) as export:
            tested = platform_under_test(export.platform, against, settings, registry)
            if not (earlier and earlier.manifest.withheld):
                settings = with_client(settings, tested, registry)
            if against is not None and not settings.run.migration:
                _check_against(against, export, settings)
            if out:
                check_apart(Run(out), [source, against, settings.run.utterances])
                check_apart(Run(out), settings.run.logs)
            with run_in(out) as folder, locked(folder):
                if earlier and earlier.has("episodes.jsonl"):
                    check_own(earlier)
                    _check_unchanged(earlier, settings, export, against)
                    return earlier, _finish(_stages(self, folder, settings, registry), True)
                with drafting(
                    folder, export.stored, overwrite=overwrite or earlier is not None
                ) as draft:
                    stages = _stages(self, draft, settings, registry, folder, history)
                    stages.parse(export, against, tested.name)
                    stages.goals()
                    return folder, _finish(stages, resume=False, into=folder)

    def audit(
        self,
        logs: StrPath | Sequence[StrPath],
        out: StrPath | None = None,
        *,
        source: StrPath | None = None,
        overwrite: bool = False,
    ) -> tuple[Run, Summary]:
        """Judge real conversations, and with a `source` hold them to its design too."""
        from botsim_core.pipeline.auditing import audit

        paths = [logs] if isinstance(logs, str | PathLike) else logs
        own = evolve(self, settings={**self.settings, "run.logs": list(map(str, paths))})
        export, folder = (None if path is None else Path(path) for path in (source, out))
        return audit(*configured(own), export, folder, self.progress, overwrite=overwrite)

    def intents(self, source: StrPath, out: StrPath | None = None) -> "IntentReport":
        """Study an export's intents, and write the fixes into the new folder `out`, if given."""
        from botsim_core.pipeline.intents_alone import study_alone

        folder = None if out is None else Path(out)
        return study_alone(*configured(self), Path(source), folder, self.progress)

    def read_tests(self, source: StrPath | None = None) -> "FoundTests":
        """Read `run.tests` as a run of `source` would or, with none, as an audit would."""
        from botsim_core.pipeline.reading_tests import read_tests

        return read_tests(*configured(self), None if source is None else Path(source))

    def save_finding(self, folder: StrPath, finding: str, path: StrPath) -> str:
        """Add to a file a test that fails until a finding is fixed, and return the test's name."""
        run = Run(folder)
        suite = general_suite(Index(run.design), *configured(self))
        if (save := getattr(suite, "save_finding", None)) is None:
            raise BotsimError("The installed plugin for tests cannot make one of a finding.")
        return str(save(run, finding, Path(path)))

    @contextmanager
    def chat(self, source: StrPath) -> Iterator[Chat]:
        """Open an export, for one conversation with its bot."""
        with open_export(Path(source), *configured(self)) as export:
            yield Chat(export)


def _loaded(pipeline: Pipeline, run: Run | None) -> tuple[Settings, Registry]:
    stored = run.manifest.settings if run else None
    settings = load_settings(_config(pipeline), pipeline.settings, stored=stored)
    registry = Registry.discover(settings.plugins.disabled)
    check_choices(settings, registry)
    registry.meter.budget = settings.llm.budget
    return settings, registry


def _stages(
    pipeline: Pipeline,
    run: Run,
    settings: Settings,
    registry: Registry,
    into: Run | None = None,
    history: History | None = None,
) -> Stages:
    config, out = _config(pipeline) or Path(FILE), (into or run).folder
    return ScopedStages(
        run, settings, registry, pipeline.progress, config=config, out=out, history=history
    )


def _config(pipeline: Pipeline) -> Path | None:
    return None if pipeline.config is None else Path(pipeline.config)


def configured(
    pipeline: Pipeline, run: Run | None = None, *, reporting: bool = False
) -> tuple[Settings, Registry]:
    settings, registry = _loaded(pipeline, run)
    named = is_named(_config(pipeline), pipeline.settings, stored=run is not None)
    check_overlay(settings, named=named, reporting=reporting)
    return settings, registry


def stages_of(pipeline: Pipeline, run: Run) -> Stages:
    check_no_audit(run)
    return Stages(run, *configured(pipeline, run), pipeline.progress)


def _finish(stages: Stages, resume: bool, into: Run | None = None) -> Summary:
    with reading_once(into or stages.run):
        try:
            stages.simulate(resume=resume, into=into)
        except (KeyboardInterrupt, PluginError):
            if stages.started:
                with suppress(BotsimError):
                    stages.report()
            raise
        return stages.report()


def _check_against(against: Path, export: Export, settings: Settings) -> None:
    platform = export.platform
    with open_source(against, platform.recognises) as path:
        if not settings.parser.name and not platform.recognises(path):
            problem = (
                f"The version under test, {against}, is not an export of the platform "
                f"{platform.name!r}."
            )
            raise BotsimError(problem, cli="Give another to --against, or add --migration.")


def _check_unchanged(
    run: Run, settings: Settings, export: Export | None = None, against: Path | None = None
) -> None:
    def planning(data: Mapping[str, Any]) -> list[Any]:
        keys = ("seed", "episodes", "utterances", "confirmed", "logs", "only", "changed_since")
        return [data.get("goals"), data.get("paraphraser"), *map(data["run"].get, keys)]

    def bot(data: Mapping[str, Any]) -> list[Any]:
        """An address may change, as when the bot was started again."""
        return [data.get("client", {}).get(key) for key in ("name", "target")]

    def tries(data: Mapping[str, Any]) -> list[Any]:
        return [
            data["run"].get("tries"),
            data["run"].get("model_tries", Settings().run.model_tries),
        ]

    manifest, now = run.manifest, storable(settings)
    changed = {
        "languages": export and manifest.languages and run.languages != tuple(export.graphs),
        "design": export and _has_other_design(run, export),
        "planned conversations": to_json(planning(manifest.settings)) != to_json(planning(now)),
        "client": bot(manifest.settings) != bot(now),
        "number of tries": tries(manifest.settings) != tries(now),
        "kind": manifest.migration != settings.run.migration,
        "user": manifest.settings.get("user") != now.get("user"),
        "language model": _model(manifest.settings) != _model(now),
        "export under test": against is not None and manifest.against != str(against.resolve()),
    }
    if what := next((name for name, differs in changed.items() if differs), None):
        raise BotsimError(
            f"{run.folder} cannot be resumed, since this command changes its {what}. "
            "Start a new run."
        )


def _model(settings: Mapping[str, Any]) -> Any:
    return settings.get("llm", {}).get("model")


def _has_other_design(run: Run, export: Export) -> bool:
    """A run of the first release goes on in its one language, and its design lists no others."""

    def text(design: BotDesign) -> str:
        return to_json(design_data(evolve(design, languages=(), nouns=Nouns())))

    designs = (graph.index.design for graph in export.graphs.values())
    pairs = zip(run.languages, designs, strict=False)
    return any(text(run.in_language(code).design) != text(design) for code, design in pairs)


def run(
    source: StrPath,
    out: StrPath,
    *,
    settings: Mapping[str, Any] | None = None,
    config: StrPath | None = None,
    against: StrPath | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Summary:
    """Test a bot as `botsim run` does, into the folder `out`. `settings` has dotted keys."""
    pipeline = Pipeline(config=config, settings=settings or {})
    return pipeline.run(source, out, against=against, resume=resume, overwrite=overwrite)[1]
