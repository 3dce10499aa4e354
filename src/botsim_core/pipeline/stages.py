"""The stages. Each reads and writes the run folder, so each can be run alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

from attrs import evolve

from botsim_core.analyze.summary import summarise, summary_data
from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Probe
from botsim_core.api.goal_source import GoalMaterial
from botsim_core.api.manifest import FORMAT, Manifest, RunLanguage
from botsim_core.api.overlay import Overlay
from botsim_core.api.scope import Part, Scope
from botsim_core.api.settings import Settings
from botsim_core.api.summary import Summary
from botsim_core.design.actmap import ActMap
from botsim_core.design.designfile import design_data
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.design.overlay import read_overlay
from botsim_core.generate.ontology import build_ontology
from botsim_core.generate.paraphrases import make_paraphrases
from botsim_core.pipeline.cases import cases_of, check_same_cases
from botsim_core.pipeline.choices import executor_name, remembered, with_client
from botsim_core.pipeline.folders import replace_run
from botsim_core.pipeline.goals import GoalSupply
from botsim_core.pipeline.intents import sheet_words, studying
from botsim_core.pipeline.journal import Journal
from botsim_core.pipeline.languages import index_in, is_narrowed
from botsim_core.pipeline.lines import with_lines
from botsim_core.pipeline.migration import MigrationSupply
from botsim_core.pipeline.parsing import Export
from botsim_core.pipeline.planning import (
    Plan,
    goals_by_language,
    goals_in,
    habit_places,
)
from botsim_core.pipeline.progress import ProgressTimer
from botsim_core.pipeline.reproductions import reproduce
from botsim_core.pipeline.revising import revise_goals
from botsim_core.pipeline.run_checks import LATE, check_run
from botsim_core.pipeline.simulators import may_take_language, open_simulator
from botsim_core.pipeline.tokens import ModelWatch, announce, check_same_readers, noted
from botsim_core.pipeline.trials import play_trials, trials_of
from botsim_core.pipeline.tries import Tries
from botsim_core.pipeline.variants import Variants
from botsim_core.plugins.choosing import context_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run, clear, count_goals, digest_of, json_line, write_json
from botsim_core.simulate.opinions import Readers
from botsim_core.simulate.runner import Runner

# Is told the stage, how many of its items are done, and how many there are (0: not known).
Progress: TypeAlias = Callable[[str, int, int], None]


class Stages:
    """Runs stages on one folder. The caller holds the folder's lock, and guards earlier results."""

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

    def parse(self, export: Export, against: Path | None = None, platform: str = "") -> None:
        """Fill a folder that holds no run. `platform` is that of the export `against`."""
        run, lints, seed = self.run, export.lints, self.settings.run.seed
        run.design, self.graphs, self.overlay = export.design, export.graphs, export.overlay
        ontologies = {code: build_ontology(index, seed) for code, index in self.indexes.items()}
        manifest = Manifest(
            format=FORMAT,
            botsim=version("botsim-core"),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            source=str(export.source.resolve()),
            platform=export.platform.name,
            against=str(against.resolve()) if against else None,
            against_platform="" if platform == export.platform.name else platform,
        )
        if export.default.languages:
            manifest = evolve(
                manifest,
                languages={c: RunLanguage(locales=export.locales.get(c, ())) for c in self.graphs},
                default_language=export.default.language,
                unread_languages=export.unread,
            )
        self._note(manifest)
        for code, graph in self.graphs.items():
            own = run.in_language(code)
            write_json(own, "design.json", design_data(graph.index.design))
            write_json(own, "act_map.json", ActMap(graph.index).aggregate(graph))
            write_json(own, "ontology.json", ontologies[code])
            write_json(own, "lint.json", lints[code])
        if (code := export.default.language) not in self.graphs:
            write_json(run.in_language(code), "design.json", design_data(export.default))

    def paraphrase(self) -> int:
        return sum(map(self._paraphrase, self.graphs))

    def _paraphrase(self, code: str) -> int:
        probes = self._reworded(code)
        self.run.in_language(code).write("paraphrases.jsonl", map(json_line, probes))
        self._note()
        return len(probes)

    def _reworded(self, code: str, part: Part | None = None) -> list[Probe]:
        self.progress("paraphrase", 0, 0)
        choice, index = self.settings.paraphraser, self.graphs[code].index
        name, context = choice.name or "rules", context_of(index, self.settings)
        paraphraser = self.registry.build("paraphraser", name, choice.options, context)
        with self.registry.blaming("paraphraser", name):
            return list(make_paraphrases(index, paraphraser, self.settings.goals, part))

    def _probes(self, code: str, real: Sequence[Probe]) -> list[Probe]:
        if not (own := self.run.in_language(code)).has("paraphrases.jsonl"):
            self._paraphrase(code)
        return [*real, *own.paraphrases()]

    def goals(self) -> int:
        settings, manifest, indexes = self.settings, self.run.manifest, self.indexes
        # What may be refused comes before anything is written.
        said = sheet_words(settings, indexes, manifest)
        codes = list(indexes)
        if len(codes) > 1 and not is_narrowed(settings):
            codes = codes if may_take_language(manifest, settings, self.registry) else codes[:1]
        habits = {
            code: dict(habit_places(indexes[code], settings, self.registry)) for code in codes
        }
        supplies: dict[str, GoalSupply | MigrationSupply] = {}
        logs = None
        if settings.run.logs:
            from botsim_core.pipeline.logs import LogPass

            logs = LogPass(indexes, settings, self.registry, lambda n: self.progress("logs", n, 0))
        logged = logs.goals() if logs else {}
        for code in codes:
            own = self.run.in_language(code)
            if settings.run.migration:
                supplies[code] = MigrationSupply(
                    indexes[code], own.ontology, manifest, settings, self.registry
                )
                continue
            material = GoalMaterial(
                ontology=own.ontology,
                probes=self._probes(code, said[code].probes),
                habits=habits[code],
                settings=settings.goals,
                part=self.scope.parts[code] if self.scope else None,
            )
            context = evolve(context_of(indexes[code], settings), locales=manifest.locales_of(code))
            supplies[code] = supply = GoalSupply(settings, self.registry, context, material)
            supply.add(logged.get(code, ()))
            if self.scope and self.scope.is_unchanged:
                supply.empty()
        self.progress("intents", 0, 0)
        requests = logs.requests if logs else {}
        running = ExitStack()
        studies = {
            code: running.enter_context(
                studying(
                    index,
                    said[code],
                    requests.get(code, Counter()),
                    settings,
                    self.registry,
                    self.scope,
                )
            )
            for code, index in indexes.items()
            # The intents of a migration are the old bot's, which nobody will mend.
            if not manifest.migration
        }
        self.progress("goals", 0, 0)
        plan = Plan(supplies, manifest.default_language or codes[0], settings.run.episodes)

        def lines() -> Iterator[str]:
            yield from map(json_line, plan.goals())
            gaps = {code: plan.unplanned(code) for code in indexes}
            parts = {code: plan.part(code) for code in indexes}
            studied = {code: study() for code, study in studies.items()}
            # Only now that the planning has succeeded may the earlier goals and episodes go.
            clear(self.run, "goals")
            if self.scope:
                write_json(self.run, "scope.json", self.scope)
            if logs:
                write_json(self.run, "log_figures.json", logs.counter.result())
            first = supplies[codes[0]]
            if cases := cases_of(first.suites) if isinstance(first, GoalSupply) else first.cases:
                write_json(self.run, "cases.json", cases)
            # The goals file appears last, so a folder that has it is ready to simulate.
            for code in indexes:
                write_json(self.run.in_language(code), "unplanned.json", gaps[code])
            for code, study in studied.items():
                write_json(self.run.in_language(code), "intents.json", study)
            self._note(
                goals=plan.counts.total(),
                left_out=plan.left_out.total(),
                unplayed_utterances=tuple(r for p in parts.values() for r in p.unplayed_utterances),
                habits={name: plan.habits[name] for name in habits[codes[0]]},
                languages={
                    code: evolve(parts[code], locales=before.locales)
                    for code, before in manifest.languages.items()
                },
                state="prepared",
                migration=settings.run.migration,
                digest="",
                simulation_seconds=0.0,
            )

        with running:
            self.run.write("goals.jsonl", lines())
        self._planned = plan.counts
        return plan.counts.total()

    @contextmanager
    def simulator(self, *, elsewhere: bool = False, only: str = "") -> Iterator[Runner]:
        """Build the run's components, or `only` those of one language.

        `elsewhere`: its client must be able to run other exports.
        """
        manifest, indexes, client = self.run.manifest, self.indexes, self.settings.client
        same = manifest.settings.get("client", {}).get("name") == client.name
        if same and (lacking := [key for key in manifest.withheld if key not in client.options]):
            raise BotsimError(
                f"The run folder does not keep client.{lacking[0]}, which may hold a secret. Give "
                "it again, with --set or in botsim.toml."
            )
        platform = self.registry.get("parser", manifest.against_platform or manifest.platform)
        # The goals were planned for one kind of run, whatever the settings now say.
        run = evolve(self.settings.run, migration=manifest.migration)
        self.settings = with_client(evolve(self.settings, run=run), platform, self.registry)
        indexes = {only: indexes[only]} if only in indexes else indexes
        with open_simulator(self.run, indexes, self.settings, self.registry) as simulator:
            traits, name = simulator.traits, self.settings.client.name
            runs_export = name == platform.client and (traits.local or traits.emulated)
            if manifest.migration and runs_export and not manifest.against:
                raise BotsimError(
                    f"A migration needs the new bot, and the client {name!r} would run the old "
                    "one.",
                    cli="Give the new export to --against, or choose the new bot's client.",
                )
            if (elsewhere or manifest.against) and not runs_export:
                raise BotsimError(
                    "--against and `botsim mutate` run another export in the platform's local "
                    f"client, and the client {name!r} runs none."
                )
            yield simulator

    def simulate(self, *, resume: bool = False, into: Run | None = None) -> None:
        """Play the goals. With `into`, this folder is a draft that takes the place of that run."""
        run, registry, target = self.run, self.registry, into or self.run
        planned = goals_by_language(run, self._planned or count_goals(run))
        manifest, digest = run.manifest, digest_of(run)
        if resume and manifest.digest not in ("", digest):
            raise BotsimError(
                f"The design or the planned conversations in {run.folder} have changed since it "
                "was played, so it cannot be resumed. Start a new run."
            )
        self.progress("simulate", 0, planned.total())
        with self.simulator() as simulator:
            if late := [name for name in simulator.context.habits if name not in manifest.habits]:
                raise BotsimError(
                    f"This run has no conversations for the policy rule {late[0]!r}. Give "
                    "policy.rules to `botsim run` or `botsim goals`."
                )
            checks = simulator.checks
            if not manifest.migration:
                check_same_cases(run, cases_of(checks))
            if resume and manifest.checks and (changed := checks.keys() ^ set(manifest.checks)):
                raise BotsimError(
                    f"The check {min(changed)!r} would judge only a part of the conversations in "
                    f"{run.folder}, so it cannot be resumed like this. Start a new run."
                )
            readers = Readers(checks, simulator.codes)
            if resume and manifest.checks:
                check_same_readers(manifest, self.settings, readers.checks)
            name, traits = executor_name(self.settings), simulator.traits
            executor = registry.build(
                "executor", name, self.settings.executor.options, self._context
            )
            # A bot that is not told the language would be blamed for answering in its default.
            tells = traits.takes_language or is_narrowed(self.settings)
            played = list(self.graphs) if tells else list(self.graphs)[:1]
            tries = Tries(simulator)
            if tries.most > 1:
                planned = tries.counted(goals_in(run, played))
            total = sum(planned[code] for code in played)
            plugged = not type(executor).__module__.startswith("botsim_core.")

            def start() -> None:
                replace_run(target, run)
                self.run = target
                clear(target, "report" if resume else "simulate")
                self._note(
                    goals=total,
                    languages={
                        code: evolve(own, goals=planned[code], not_told=False)
                        if code in played
                        else evolve(own, goals=0, not_told=True)
                        for code, own in manifest.languages.items()
                    },
                    state="running",
                    digest=digest,
                    client=self.settings.client.name,
                    checks=tuple(checks),
                    pending_checks=tuple(n for n, c in checks.items() if isinstance(c, LATE)),
                    emulated=traits.emulated,
                    stand_in=traits.stand_in,
                    takes_silence=traits.takes_silence,
                    takes_mocks=traits.takes_mocks,
                    simulates_calls=traits.simulates_calls,
                    live_calls=tuple(sorted(traits.live_calls)),
                )
                self.started = True

            rerun = self.settings.run.rerun_cut_off
            with Journal(
                target, start, resume=resume, live=not traits.local, rerun=rerun
            ) as journal:
                clock = ProgressTimer(
                    journal,
                    manifest.simulation_seconds if resume else 0.0,
                    store=lambda seconds: self._note(simulation_seconds=seconds),
                    progress=lambda done: self.progress("simulate", done, total),
                )
                variants, watch = Variants(), ModelWatch(clock.log)
                open_ = filter(journal.is_open, tries.in_rounds(lambda: goals_in(run, played)))
                announce(simulator.components, open_, readers.rules, registry.meter)
                try:
                    trials = trials_of(simulator, goals_in(run, played), journal)
                    try:
                        play_trials(simulator, trials, clock.log)
                    finally:
                        if any(own.added or own.learnt for own in trials.values()):
                            journal.open()
                            total = revise_goals(
                                self.run, self.settings, trials, played, tries, self._note
                            )
                        tried = {
                            n: e for own in trials.values() for n, (_, e) in own.played.items()
                        }
                        for episode in tried.values():
                            clock.log.record(episode)
                    each = variants.noting(tries.in_rounds(lambda: goals_in(self.run, played)))
                    goals = variants.alone(journal.pending(g for g in each if g.id not in tried))
                    with registry.blaming("executor", name) if plugged else nullcontext():
                        executor.run(
                            simulator, watch.until_stopped(goals), variants.watching(watch.log)
                        )
                    if not watch.stopped:
                        variants.play_companies(simulator, clock.log)
                except BaseException:
                    if self.started:
                        with suppress(BotsimError):
                            self._note(simulation_seconds=clock.seconds)
                    raise
                journal.finish()
                self._note(state="finished", simulation_seconds=clock.seconds)
            for code in played:
                check_run(target.in_language(code), simulator.in_language(code), variants)
            if target.manifest.pending_checks:
                self._note(pending_checks=())
            self._after_playing(simulator)
            self.progress("reproduce", 0, 0)
            if journal.any_failed and (found := list(reproduce(target, simulator, self.indexes))):
                target.write("reproductions.jsonl", map(json_line, found))
            if registry.meter.total:
                self._note()

    def _after_playing(self, simulator: Runner) -> None:
        """Is called once every conversation has been judged."""

    def report(self) -> Summary:
        run, settings = self.run, self.settings
        if not run.has("episodes.jsonl"):
            raise BotsimError(
                f"{run.folder} has no conversations. Run `botsim simulate` on it first."
            )
        self.progress("report", 0, 0)
        summary = summarise(run, self.graphs, self.overlay, settings.gates)
        summary = with_lines(summary, run, next(iter(self.indexes.values())))
        write_json(run, "summary.json", summary_data(summary))
        for name in settings.report.formats:
            options = settings.report.options.get(name, {})
            reporter = self.registry.build("reporter", name, options, self._context)
            with self.registry.blaming("reporter", name):
                reporter.report(run, summary)
        return summary
