"""The stages `paraphrase` and `goals`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from botsim_core.api.goal import Goal, Probe
from botsim_core.api.goal_source import GoalMaterial
from botsim_core.api.intent_study import IntentStudy
from botsim_core.api.scope import Part
from botsim_core.generate.habits import Habits
from botsim_core.generate.paraphrases import make_paraphrases
from botsim_core.io.records import json_line
from botsim_core.pipeline.cases import cases_of
from botsim_core.pipeline.goals import GoalSupply
from botsim_core.pipeline.intents import sheet_words, studying
from botsim_core.pipeline.languages import is_narrowed
from botsim_core.pipeline.migration import MigrationSupply
from botsim_core.pipeline.planning import (
    Plan,
    Supply,
    habit_places,
)
from botsim_core.pipeline.simulators import may_take_language
from botsim_core.pipeline.stage import Stage
from botsim_core.plugins.choosing import context_of
from botsim_core.runs.stage_files import clear, write_json

if TYPE_CHECKING:
    from botsim_core.pipeline.logs import LogPass


class GoalsStage(Stage):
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
        logs = self._logs()
        logged = logs.goals() if logs else {}
        supplies = {
            code: self._supply(code, said[code].probes, habits[code], logged.get(code, ()))
            for code in codes
        }
        plan = Plan(supplies, manifest.default_language or codes[0], settings.run.episodes)
        self.progress("intents", 0, 0)
        # The intents of a migration are the old bot's, which nobody will mend.
        studied, requests = {} if manifest.migration else indexes, logs.requests if logs else {}
        with studying(studied, said, requests, settings, self.registry, self.scope) as studies:
            self.progress("goals", 0, 0)

            def lines() -> Iterator[str]:
                yield from map(json_line, plan.goals())
                # The goals file appears last, so a folder that has it is ready to simulate.
                self._store(plan, studies(), logs, habits[codes[0]])

            self.run.write("goals.jsonl", lines())
        self._planned = plan.counts
        return plan.counts.total()

    def _logs(self) -> "LogPass | None":
        if not self.settings.run.logs:
            return None
        from botsim_core.pipeline.logs import LogPass

        return LogPass(
            self.indexes, self.settings, self.registry, lambda n: self.progress("logs", n, 0)
        )

    def _supply(
        self, code: str, real: Sequence[Probe], habits: Habits, logged: Iterable[Goal]
    ) -> Supply:
        settings, manifest, index = self.settings, self.run.manifest, self.indexes[code]
        ontology = self.run.in_language(code).ontology
        if settings.run.migration:
            return MigrationSupply(index, ontology, manifest, settings, self.registry)
        material = GoalMaterial(
            ontology=ontology,
            probes=self._probes(code, real),
            habits=habits,
            settings=settings.goals,
            part=self.scope.parts[code] if self.scope else None,
        )
        context = evolve(context_of(index, settings), locales=manifest.locales_of(code))
        supply = GoalSupply(settings, self.registry, context, material)
        supply.add(logged)
        if self.scope and self.scope.is_unchanged:
            supply.empty()
        return supply

    def _store(
        self, plan: Plan, studies: Mapping[str, IntentStudy], logs: "LogPass | None", habits: Habits
    ) -> None:
        """Write all that the planning has found besides the goals."""
        run = self.run
        gaps = {code: plan.unplanned(code) for code in self.graphs}
        parts = {code: plan.part(code) for code in self.graphs}
        # Only now that the planning has succeeded may the earlier goals and episodes go.
        clear(run, "goals")
        if self.scope:
            write_json(run, "scope.json", self.scope)
        if logs:
            write_json(run, "log_figures.json", logs.counter.result())
        first = next(iter(plan.supplies.values()))
        if cases := cases_of(first.suites) if isinstance(first, GoalSupply) else first.cases:
            write_json(run, "cases.json", cases)
        for code, own in gaps.items():
            write_json(run.in_language(code), "unplanned.json", own)
        for code, study in studies.items():
            write_json(run.in_language(code), "intents.json", study)
        self._note(
            goals=plan.counts.total(),
            left_out=plan.left_out.total(),
            unplayed_utterances=tuple(r for p in parts.values() for r in p.unplayed_utterances),
            habits={name: plan.habits[name] for name in habits},
            languages={
                code: evolve(parts[code], locales=before.locales)
                for code, before in run.manifest.languages.items()
            },
            state="prepared",
            migration=self.settings.run.migration,
            digest="",
            simulation_seconds=0.0,
        )
