"""The stage `simulate`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from attrs import evolve

from botsim_core.api.errors import BotsimError
from botsim_core.io.records import json_line
from botsim_core.pipeline.cases import cases_of, check_same_cases
from botsim_core.pipeline.choices import executor_name, with_client
from botsim_core.pipeline.folders import replace_run
from botsim_core.pipeline.journal import Journal
from botsim_core.pipeline.languages import is_narrowed
from botsim_core.pipeline.planning import (
    goals_by_language,
    goals_in,
)
from botsim_core.pipeline.progress import ProgressTimer
from botsim_core.pipeline.reproductions import reproduce
from botsim_core.pipeline.revising import revise_goals
from botsim_core.pipeline.run_checks import LATE, check_run
from botsim_core.pipeline.simulators import open_simulator
from botsim_core.pipeline.stage import Stage
from botsim_core.pipeline.tokens import ModelWatch, announce, check_same_readers
from botsim_core.pipeline.trials import play_trials, trials_of
from botsim_core.pipeline.tries import Tries
from botsim_core.pipeline.variants import Variants
from botsim_core.runs.folder import Run, count_goals
from botsim_core.runs.stage_files import clear, digest_of
from botsim_core.simulate.opinions import Readers
from botsim_core.simulate.runner import Runner


class SimulateStage(Stage):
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
        opened = open_simulator(self.run, indexes, self.settings, self.registry, self.ontologies)
        with opened as simulator:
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
            checks, readers = simulator.checks, self._check_playable(simulator, resume=resume)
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
            self._conclude(simulator, played, variants, any_failed=journal.any_failed)

    def _check_playable(self, simulator: Runner, *, resume: bool) -> Readers:
        """Refuse settings that do not fit what was planned, or what has been played so far."""
        run, manifest = self.run, self.run.manifest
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
        return readers

    def _conclude(
        self, simulator: Runner, played: Sequence[str], variants: Variants, *, any_failed: bool
    ) -> None:
        """Run the checks that need all conversations, and shorten those that failed."""
        run = self.run
        for code in played:
            check_run(run.in_language(code), simulator.in_language(code), variants)
        if run.manifest.pending_checks:
            self._note(pending_checks=())
        self._after_playing(simulator)
        self.progress("reproduce", 0, 0)
        if any_failed and (found := list(reproduce(run, simulator, self.indexes))):
            run.write("reproductions.jsonl", map(json_line, found))
        if self.registry.meter.total:
            self._note()

    def _after_playing(self, simulator: Runner) -> None:
        """Is called once every conversation has been judged."""
