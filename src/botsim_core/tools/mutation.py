"""Planting one fault at a time in a copy of an export, and playing the unchanged goals on it."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from attrs import evolve

from botsim_core.analyze.findings import Findings
from botsim_core.api.element import Kind
from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.executor import Log
from botsim_core.api.finding import Finding
from botsim_core.api.goal import Goal
from botsim_core.api.parser import Mutant, Mutator
from botsim_core.design.index import Index
from botsim_core.pipeline.api import Pipeline, configured
from botsim_core.pipeline.folders import RUNS
from botsim_core.pipeline.parsing import Export, open_export
from botsim_core.pipeline.stages import Stages
from botsim_core.runs.folder import Run
from botsim_core.simulate.runner import Runner
from botsim_core.simulate.transport import Transport
from botsim_core.text.labels import outcome_label
from botsim_core.text.seeds import seeded
from botsim_core.text.words import quote
from botsim_core.tools.mutation_alone import AloneBaseline
from botsim_core.tools.mutation_report import MutationReport, Trial

# Goals to play after the first failure. With them, one finding stands out among its echoes.
_WITNESSES = 10
_NOT_THE_BOT = shutil.ignore_patterns(".git", ".venv", "node_modules", RUNS.name)


def mutation_score(
    pipeline: Pipeline, source: Path, most: int | None, *, alone: bool = False
) -> MutationReport:
    """Try up to `most` mutants, drawn evenly from the whole design by the run's seed.

    With `alone`, each is tested as the only export, and not against the unchanged design. Only the
    bot's default language is tested, unless the settings name others. Each of those has `most`.
    """
    settings, registry = configured(pipeline)
    with open_export(source, settings, registry) as export:
        codes = export.chosen if settings.run.languages else export.chosen[:1]
        reports = {code: _score(pipeline, export.only(code), most, alone=alone) for code in codes}
    if len(reports) == 1:
        return reports[codes[0]]
    return evolve(
        reports[codes[0]],
        possible=sum(report.possible for report in reports.values()),
        goals=sum(report.goals for report in reports.values()),
        trials=[
            evolve(trial, description=f"In {code}: {trial.description}")
            for code, report in reports.items()
            for trial in report.trials
        ],
    )


def _score(pipeline: Pipeline, export: Export, most: int | None, *, alone: bool) -> MutationReport:
    settings, registry = export.settings, export.registry
    name = export.platform.name
    if not isinstance(export.parser, Mutator):
        raise BotsimError(f"BotSIM cannot plant faults in exports of the platform {quote(name)}.")
    with registry.blaming("parser", name):
        mutants = list(export.parser.mutants(export.path))
    size = min(most or len(mutants), len(mutants))
    drawn = sorted(seeded(settings.run.seed, "mutants").sample(range(len(mutants)), size))

    def trials(judge: Callable[[Mutant, Path], Trial]) -> Iterator[Trial]:
        for done, number in enumerate(drawn):
            if pipeline.progress:
                pipeline.progress("mutate", done, size)
            with _copy(export.path) as path:
                mutants[number].plant(path)
                yield judge(mutants[number], path)

    report = partial(MutationReport, bot=export.design.name, possible=len(mutants))
    if alone:
        before = AloneBaseline(export)
        return report(trials=[*trials(before.trial)], alone=True, unplayed=before.unplayable)
    with tempfile.TemporaryDirectory(prefix="botsim-") as scratch:
        stages = Stages(Run(scratch), settings, registry, pipeline.progress)
        stages.parse(export)
        stages.goals()
        with stages.simulator(elsewhere=True) as simulator:
            baseline = Baseline(simulator, list(stages.run.goals()))
            return report(trials=[*trials(baseline.trial)], goals=len(baseline.goals))


class Baseline:
    """The episodes of the unchanged bot. A goal that fails there can kill nothing."""

    def __init__(self, simulator: Runner, goals: Sequence[Goal]) -> None:
        self.simulator = simulator
        self.episodes: dict[str, Episode] = {}
        simulator.run(goals, Log(record=lambda e: self.episodes.update({e.id: e})))
        if down := next((e for e in self.episodes.values() if e.outcome == "error"), None):
            raise BotsimError(f"The unchanged bot could not be reached: {down.detail}.")
        _check_model(self.episodes.values())
        self.goals = [goal for goal in goals if self.episodes[goal.id].outcome != "failed"]
        self.passed = {name: _passed(simulator.index, e) for name, e in self.episodes.items()}
        self.reached = set().union(*self.passed.values())

    def trial(self, mutant: Mutant, path: Path) -> Trial:
        """`path` is the copy of the export in which the mutant is planted."""
        trial = Trial.of(mutant, reached=not self.reached.isdisjoint(mutant.elements))
        try:
            simulator = self.simulator.against(path)
        except PluginError:
            raise
        except BotsimError as error:
            return evolve(trial, fate="refused", reason=str(error).replace(str(path), path.name))
        played = simulator.within_loop(lambda transport: self._play(simulator, transport, mutant))
        if finding := _worst(simulator.index, played):
            return trial.killed_by(finding, mutant)
        _check_model(played)
        changed = [e for e in played if _verdict(e) != _verdict(self.episodes[e.id])]
        # An operator's word that nothing can change is believed only if nothing did.
        if mutant.equivalent and not changed:
            return evolve(trial, fate="equivalent", reason=mutant.equivalent)
        outcomes = Counter(map(_verdict, changed))
        reason = ", ".join(
            f"{count} now {outcome_label(outcome)}" for outcome, count in outcomes.items()
        )
        return evolve(trial, reason=reason)

    async def _play(self, simulator: Runner, transport: Transport, mutant: Mutant) -> list[Episode]:
        """Play every goal before a mutant survives, and a few more once one has failed.

        Those that pass its place go first.
        """

        def distance(goal: Goal) -> list[bool]:
            return [element not in self.passed[goal.id] for element in mutant.elements]

        played, left = [], len(self.goals)
        for goal in sorted(self.goals, key=distance):
            played.append(await simulator.play(goal, transport))
            left = min(left - 1, _WITNESSES) if played[-1].outcome == "failed" else left - 1
            if not left:
                break
        return played


def _check_model(episodes: Iterable[Episode]) -> None:
    """A mutant would survive for want of a language model, and the score would be false."""
    if lost := next((episode for episode in episodes if episode.model_failure), None):
        raise BotsimError(f"A language model could not do its part: {lost.detail}.")


def _verdict(episode: Episode) -> str:
    return f"{episode.outcome} ({episode.cause})" if episode.cause else episode.outcome


def _worst(index: Index, episodes: Sequence[Episode]) -> Finding | None:
    """Return the error that a report of these episodes would show first. Lint has no say."""
    if all(episode.outcome != "failed" for episode in episodes):
        return None
    findings = Findings(index, lint=())
    for episode in episodes:
        findings.add(episode)
    return next(finding for finding, _ in findings.result() if finding.severity == "error")


def _passed(index: Index, episode: Episode) -> set[str]:
    """Return the elements that an episode passed, and the entities that it had to do with."""
    intents = map(index.intent, episode.covered)
    entities = [*episode.entities, *(e for i in intents if i for e in i.slots.values())]
    return {*episode.covered, *(Kind.ENTITY.of(entity) for entity in entities)}


@contextmanager
def _copy(source: Path) -> Iterator[Path]:
    """Links are followed, so that no edit of the copy reaches the user's files."""
    with tempfile.TemporaryDirectory(prefix="botsim-mutant-") as scratch:
        path = Path(scratch) / source.resolve().name
        if source.is_dir():
            shutil.copytree(
                source,
                path,
                ignore=_NOT_THE_BOT,
                copy_function=shutil.copyfile,
                ignore_dangling_symlinks=True,
            )
        else:
            shutil.copyfile(source, path)
        yield path
