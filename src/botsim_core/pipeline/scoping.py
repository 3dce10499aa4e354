"""The stages of a run that `run.only` or `run.changed_since` may narrow to a part of the bot."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from attrs import evolve

from botsim_core.analyze.merged_findings import MergedFindings
from botsim_core.api.element import Kind
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.goal import Probe
from botsim_core.api.scope import Baseline, Edit, Part, Scope
from botsim_core.api.settings import Settings
from botsim_core.io.git import Commit
from botsim_core.pipeline.base import Base
from botsim_core.pipeline.baseline import baseline_of
from botsim_core.pipeline.stage import Progress
from botsim_core.pipeline.stages import Stages
from botsim_core.pipeline.versions import History, holder_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run, Unwritable
from botsim_core.runs.stage_files import write_json
from botsim_core.scope.changes import Changed, compare_designs
from botsim_core.scope.patterns import named_part
from botsim_core.simulate.runner import Runner


class ScopedStages(Stages):
    """`config` is the settings file, whether or not there is one, and `out` the run's folder.

    A `history` takes the place of the commit that the settings name.
    """

    def __init__(
        self,
        run: Run,
        settings: Settings,
        registry: Registry,
        progress: Progress | None,
        *,
        config: Path,
        out: Path,
        history: History | None = None,
    ) -> None:
        super().__init__(run, settings, registry, progress)
        self._config, self._out, self._history = config, (run.folder, out), history

    def goals(self) -> int:
        run = self.settings.run
        if run.only or run.changed_since or self._history:
            check_alone(self.settings, against=bool(self.run.manifest.against))
            self.scope = self._scope()
        return super().goals()

    def _probes(self, code: str, real: Sequence[Probe]) -> list[Probe]:
        """The paraphrases of a part are not stored, or they would pass for those of the whole."""
        if self.scope is None or (part := self.scope.parts[code]).whole:
            return super()._probes(code, real)
        own, wanted = self.run.in_language(code), set(Kind.INTENT.names(part.elements))
        made: Iterable[Probe] = ()
        if wanted:
            made = own.paraphrases() if own.has("paraphrases.jsonl") else self._reworded(code, part)
        return [probe for probe in (*real, *made) if probe.intent in wanted]

    def _scope(self) -> Scope:
        patterns = self.settings.run.only
        named = {code: named_part(g, patterns) for code, g in self.graphs.items() if patterns}
        only = next(iter(named.values()))[0] if named else {}
        if not (self.settings.run.changed_since or self._history):
            parts = {
                code: Part(elements=tuple(sorted(own)), required=tuple(sorted(due)))
                for code, (_, own, due) in named.items()
            }
            return Scope(only=only, parts=parts)
        self.progress("compare", 0, 0)
        base, (languages, why) = self._base, self._compared
        parts, why = {}, base.whole or why
        for code in self.graphs:
            part = Part() if base.is_same else Part(whole=True)
            if code in languages:
                part = evolve(languages[code].impact.part(), whole=bool(why))
            parts[code] = _within(part, named[code][1]) if named else part
        return Scope(
            only=only,
            changed_since=base.history.name,
            commit=base.history.commit,
            edits=_edits(languages),
            files=tuple(dict.fromkeys((*base.files, *base.inputs))),
            whole=why,
            parts=parts,
        )

    @cached_property
    def _base(self) -> Base:
        manifest, history = self.run.manifest, self._history
        if history is None:
            # A branch may have moved on since the goals were planned.
            planned = self.scope or Scope(commit=self.settings.run.changed_since or "")
            source = holder_of(Path(manifest.source))
            history = Commit.find(source, planned.commit, planned.changed_since)
        index = next(iter(self.indexes.values()))
        return Base(history, manifest, index, self.settings, self.registry, self._config, self._out)

    @cached_property
    def _compared(self) -> tuple[dict[str, Changed], str]:
        if self._base.is_same or (export := self._base.export) is None:
            return {}, ""
        return compare_designs(export.graphs, self.graphs, self._base.files, self._base.versions)

    def _after_playing(self, simulator: Runner) -> None:
        self.scope = self.run.scope
        if not (self.scope and self.scope.changed_since):
            return
        self.progress("compare", 0, 0)
        base = None if self.scope.is_unchanged else self._base
        try:
            if base is None:
                own = MergedFindings.of_run(self.run, self.indexes).languages
                lint = {code: tuple(f for f, _ in each.result()) for code, each in own.items()}
                baseline = Baseline(findings=lint)
            else:
                baseline = baseline_of(self.run, simulator, base, self._compared[0])
        except (PluginError, Unwritable):
            raise
        except BotsimError as error:
            # The conversations have been played, and a base that gives no answer excuses nothing.
            baseline = Baseline(not_played=error.problem)
        finally:
            if "_base" in vars(self):
                self._base.close()
        write_json(self.run, "baseline.json", baseline)


def check_alone(settings: Settings, *, against: bool) -> None:
    if settings.run.migration:
        raise BotsimError(
            "A migration holds the new bot to all that the old one did, and not to a part.",
            cli="Run it without --only, --changed-since and --watch.",
        )
    if against and settings.run.changed_since:
        raise BotsimError(
            "A run can be compared with a git revision or with another export, but not with both.",
            cli="Give one of --changed-since and --against.",
        )


def _within(changed: Part, named: Collection[str]) -> Part:
    elements = named if changed.whole else {*changed.elements}.intersection(named)
    required = tuple(element for element in changed.required if element in named)
    return Part(elements=tuple(sorted(elements)), required=required, texts=changed.texts)


def _edits(languages: Mapping[str, Changed]) -> tuple[Edit, ...]:
    """A parser's own additions are listed only where nothing else tells of the change."""
    found = [
        (each, own.pairing)
        for own in languages.values()
        for each in own.differences
        if each.depth != "hints"
    ]
    written = [pair for pair in found if not getattr(pair[0].part, "implicit", False)]
    return tuple(dict.fromkeys(each.edit(pairing) for each, pairing in written or found))
