"""The stages. Each reads and writes the run folder, so each can be run alone."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from attrs import evolve

from botsim_core.analyze.summary import summarise, summary_data
from botsim_core.api.errors import BotsimError
from botsim_core.api.manifest import FORMAT, Manifest, RunLanguage
from botsim_core.api.summary import Summary
from botsim_core.design.actmap import ActMap
from botsim_core.design.designfile import design_data
from botsim_core.generate.ontology import build_ontology
from botsim_core.pipeline.goals_stage import GoalsStage
from botsim_core.pipeline.lines import with_lines
from botsim_core.pipeline.parsing import Export
from botsim_core.pipeline.simulate_stage import SimulateStage
from botsim_core.runs.stage_files import write_json


class Stages(GoalsStage, SimulateStage):
    """Runs any stage on one folder. The first and the last are short, and stand here."""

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
