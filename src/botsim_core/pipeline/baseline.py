"""Asking the base which of a run's findings it had too, and where it answered differently."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from attrs import evolve

from botsim_core.analyze.findings import Findings
from botsim_core.analyze.symptoms import every
from botsim_core.api.episode import Episode
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.executor import Log
from botsim_core.api.finding import Finding
from botsim_core.api.goal import Goal, UserAct
from botsim_core.api.goal_source import GoalMaterial
from botsim_core.api.ontology import Ontology
from botsim_core.api.scope import Baseline, BehaviourChange
from botsim_core.api.settings import Choice
from botsim_core.generate.goals import PlannedGoals
from botsim_core.generate.ontology import build_ontology
from botsim_core.lint.translations import CAUSE as TRANSLATIONS
from botsim_core.pipeline.base import Base
from botsim_core.pipeline.cases import cases_of
from botsim_core.pipeline.languages import settings_in
from botsim_core.pipeline.parsing import Export
from botsim_core.pipeline.run_checks import late_findings
from botsim_core.pipeline.variants import Variants
from botsim_core.plugins.choosing import context_of
from botsim_core.runs.folder import Run
from botsim_core.scope.behaviour import BehaviourChanges
from botsim_core.scope.changes import Changed
from botsim_core.scope.pairing import PairedKeys
from botsim_core.simulate.job import Job
from botsim_core.simulate.runner import Runner

# Where only lint can read the base: what conversations add to a finding that lint has there too.
_SHOWN_BY_PLAYING = tuple(map(every, ("route", "no route")))


def baseline_of(
    run: Run, simulator: Runner, base: Base, languages: Mapping[str, Changed]
) -> Baseline:
    """`run` has all its episodes."""
    if (export := base.export) is None or not languages:
        return Baseline()
    first = languages.get(export.default.language) or next(iter(languages.values()))
    keys = PairedKeys(first.pairing)
    findings: dict[str, tuple[Finding, ...]] = {}
    changes: list[BehaviourChange] = []
    why, lints = "", _lints(export, [f for code in languages for f in run.in_language(code).lint])
    for code, changed in languages.items():
        own = _Language(run.in_language(code), simulator.in_language(code), base, export, changed)
        findings[code] = own.findings(lints.get(code, ()), keys)
        changes += (evolve(c, language=code * (len(run.languages) > 1)) for c in own.changes())
        why = why or own.not_played
    # A new translation has all the faults of the flows that it shares with the others.
    shared = next(iter(findings.values()))
    findings = {code: findings.get(code, shared) for code in run.languages}
    return Baseline(findings=findings, changes=tuple(changes), not_played=why)


def _lints(export: Export, found: Sequence[Finding]) -> Mapping[str, tuple[Finding, ...]]:
    """Lint the base with only those checks that have `found` something now."""
    if not found:
        return {}
    settings, busy = export.settings, {name for f in found for name in (f.check, f.cause)}
    checks = {check.name for check in export.registry.of_kind("check")}
    idle = {*checks, TRANSLATIONS} - busy
    disabled = (*settings.checks.disabled, *sorted(idle))
    export.settings = settings = evolve(settings, checks=evolve(settings.checks, disabled=disabled))
    if settings.run.tests:
        with suppress(BotsimError):
            return export.lints
        export.settings = evolve(settings, run=evolve(settings.run, tests=()))
    return export.lints


class _Language:
    def __init__(
        self, run: Run, simulator: Runner, base: Base, export: Export, changed: Changed
    ) -> None:
        self.run, self.simulator, self.base, self.export = run, simulator, base, export
        self.changed, self.pairing = changed, changed.pairing
        self.code = self.pairing.new.design.language
        self.faulty = [e for e in run.episodes() if any(not f.analytics_only for f in e.faults)]
        self.not_played = ""
        traits = simulator.traits
        name = simulator.settings.client.name
        is_own = name == export.platform.client or (traits.emulated and simulator.reads_export)
        self._client = name if is_own else export.platform.client
        # A real webhook is as it is now, and a fault that it has gained must not pass for old.
        self._is_local = is_own and traits.local and not traits.live_calls

    @cached_property
    def _ontology(self) -> Ontology:
        if self._is_reworded and self.pairing.old.overlay == self.pairing.new.overlay:
            return self.simulator.job.ontology
        return build_ontology(self.pairing.old, self.base.settings.run.seed)

    @cached_property
    def _is_reworded(self) -> bool:
        """The same plans serve both versions."""
        is_renamed = any(old != new for old, new in self.pairing.later.items())
        return not is_renamed and all(each.depth == "words" for each in self.changed.differences)

    def _runner(self, client: Choice) -> Runner:
        index, default = self.pairing.old, self.export.default.language
        settings = settings_in(evolve(self.base.settings, client=client), self.code, default)
        job = Job(
            design=index.design,
            overlay=index.overlay,
            ontology=self._ontology,
            settings=settings,
            locales=self.simulator.job.locales,
            platform=self.export.platform.name,
            source=self.export.path,
            run_id=secrets.token_hex(4),
            tests=self.base.tests,
        )
        try:
            return Runner(job, self.base.registry)
        except BotsimError:
            if not job.tests:
                raise
        # The tests as they were may be just what the change has mended.
        settings = evolve(settings, run=evolve(settings.run, tests=()))
        return Runner(evolve(job, settings=settings, tests=None), self.base.registry)

    @cached_property
    def _old_bot(self) -> Runner | None:
        """The base in a local client. One that the user did not choose must be an emulator."""
        name = self._client
        self.not_played = "a live bot can be played only as it is now"
        try:
            client = self.simulator.settings.client if self._is_local else Choice(name=name)
            runner = self._runner(client) if name else None
        except PluginError:
            raise
        except BotsimError as error:
            if self._is_local:
                self.not_played = error.problem.replace(str(self.export.path), "the export")
            return None
        if runner and (self._is_local or (runner.traits.emulated and runner.traits.local)):
            self.not_played = ""
            return runner
        return None

    @cached_property
    def _old_goals(self) -> list[Goal]:
        """The base's own goals for what has changed, and for the places of this run's faults."""
        index, earlier = self.pairing.old, self.pairing.earlier
        scope = self.run.scope
        assert scope is not None
        now = scope.parts[self.code]
        places = (fault.element for episode in self.faulty for fault in episode.faults)
        elements = {earlier[e] for e in (*now.elements, *places) if e in earlier}
        changed = {each.before.element for each in self.changed.differences if each.before}
        if scope.only:
            node_of = self.export.graphs[self.code].node_of
            changed = {e for e in changed if e in node_of and node_of[e].element in elements}
        elements |= changed
        part = evolve(
            now, elements=tuple(sorted(elements)), required=(), follows=not scope.only, whole=False
        )
        settings = self.base.settings
        material = GoalMaterial(ontology=self._ontology, settings=settings.goals, part=part)
        goals = PlannedGoals(context_of(index, settings)).goals(material) if elements else ()
        return [evolve(goal, id=f"base-{goal.id}", language=self.code) for goal in goals]

    def findings(self, lint: tuple[Finding, ...], keys: PairedKeys) -> tuple[Finding, ...]:
        episodes, changed_cases = list[Episode](), set[str]()
        if (self.faulty or self.run.run_findings) and (bot := self._old_bot):
            cases = {(case.id, case.digest) for case in cases_of(bot.checks)}
            changed_cases = {c.id for c in self.run.cases if (c.id, c.digest) not in cases}
            variants, log = Variants(), Log(record=episodes.append)
            bot.run(variants.alone(variants.noting(self._to_ask(bot, changed_cases))), log)
            variants.play_companies(bot, log)
            lint += tuple(late_findings(lambda: episodes, bot, variants))
        found = Findings(self.pairing.old, lint, keys)
        for episode in episodes:
            found.add(episode)
        more = _SHOWN_BY_PLAYING if self.not_played else ()
        return tuple(
            evolve(finding, symptoms=(*finding.symptoms, *more), transcript=())
            for finding, _ in found.result()
            # What the base accepted stays accepted only as long as the overlay says so.
            if finding.element not in changed_cases and finding.accepted is None
        )

    def _to_ask(self, bot: Runner, changed_cases: set[str]) -> Iterator[Goal]:
        """Yield the goals that went wrong, and the base's own where it could not be asked those."""
        wanted = {episode.try_of or episode.id for episode in self.faulty}
        # What only several conversations show takes them all.
        is_all = bool(self.run.run_findings)
        is_short = False
        for goal in (goal for goal in self.run.goals() if is_all or goal.id in wanted):
            if goal.case in changed_cases or (goal.habit and goal.habit not in bot.context.habits):
                continue
            if earlier := self._as_earlier(goal):
                yield earlier
            is_short |= earlier is None
        if is_short or not self._is_reworded:
            yield from self._old_goals

    def _as_earlier(self, goal: Goal) -> Goal | None:
        """Return a goal under the base's names, unless it rests on something new.

        The base would fail on a new phrase or value, for no fault of its own. And what a new mock
        reply or a new answer brings to light is news to the team.
        """
        impact, earlier = self.changed.impact, self.pairing.earlier
        if not impact.calls.isdisjoint(goal.mocks):
            return None
        agenda: list[UserAct] = []
        for act in goal.agenda:
            names = {"node": act.node, "question": act.question, "intent": act.intent}
            elements = {kind: f"{kind}:{name}" for kind, name in names.items() if name}
            texts = (act.text, *(answer.text for answer in act.answers))
            if not (earlier.keys() >= {*elements.values()} and impact.texts.isdisjoint(texts)):
                return None
            node, question, intent = (
                earlier[elements[kind]].name if kind in elements else None for kind in names
            )
            agenda.append(evolve(act, node=node, question=question, intent=intent))
        probe = goal.probe and evolve(goal.probe, intent=agenda[-1].intent or goal.probe.intent)
        return evolve(goal, agenda=tuple(agenda), probe=probe)

    def changes(self) -> Sequence[BehaviourChange]:
        if not self.base.files:
            return ()
        found = BehaviourChanges(self.changed, self.changed.impact.near.graph)
        goals = list(self.run.goals())
        if old := self._old_bot:
            assert self.simulator.job.source is not None
            new = self.simulator if self._is_local else old.against(self.simulator.job.source)
            found.replay([*(() if self._is_reworded else self._old_goals), *goals], old, new)
        elif self.changed.differences:
            episodes: list[Episode] = []
            live = self._runner(self.simulator.settings.client)
            live.run(self._old_goals, Log(record=episodes.append))
            found.add_departures(sorted(episodes, key=lambda episode: episode.id))
        return found.result()
