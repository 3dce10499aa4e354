"""Keeping the database in step with a run folder, which is the record."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeAlias, get_args

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from botsim_core import BotsimError, Run, Summary, read_summary
from botsim_web.db.tables import RUNS, Measure, Project, Result, RunRow
from botsim_web.offers import is_word

_Rate: TypeAlias = Literal[
    "passed", "completed", "intent_errors", "entity_errors", "other_errors", "f1"
]
MeasureName: TypeAlias = Literal[_Rate, "nodes_covered", "intents_covered", "transitions_covered"]


class Reading:
    """What a folder holds. It is read first, so that no transaction waits for the disk."""

    def __init__(self, run: Run) -> None:
        self.manifest = run.manifest if run.has("manifest.json") else None
        self.summary = read_summary(run) if run.has("summary.json") else None
        self.head = _head(self.summary, run) if self.summary else {}
        self.narrowed = narrowing(run, self.summary) if self.summary else {}
        self.measures = list(_measures(self.summary)) if self.summary else []
        figures = (figure for row in (self.head, *self.measures) for figure in row.values())
        if not all(0 <= figure < 2**63 for figure in figures if isinstance(figure, int | float)):
            raise BotsimError(f"{run.folder / 'summary.json'}: a figure is out of range.")
        self.cut_off = count_cut_off(run)
        played = bool(self.manifest and self.manifest.state == "finished")
        stages = {
            "report": played and self.summary is not None,
            "simulate": played,
            "goals": run.has("goals.jsonl"),
            "paraphrase": run.has("paraphrases.jsonl"),
            "parse": run.has("lint.json"),
        }
        self.stage = next((name for name, complete in stages.items() if complete), None)

    def save(self, db: Session, row: RunRow, acceptances: str | None) -> None:
        """`acceptances` is the digest of those with which the summary was made."""
        values: dict[str, Any] = {"stage": self.stage, "cut_off": self.cut_off}
        if self.narrowed and row.origin in RUNS:
            inputs = db.scalar(select(RunRow.inputs).where(RunRow.id == row.id))
            values["inputs"] = (inputs or {}) | self.narrowed
        db.execute(update(RunRow).where(RunRow.id == row.id).values(values))
        if self.manifest and row.origin != "audit":
            project = update(Project).filter_by(id=row.project_id, platform=None)
            db.execute(project.values(platform=self.manifest.platform))
        db.execute(delete(Result).where(Result.run_id == row.id))
        if self.summary:
            db.execute(insert(Result).values(run_id=row.id, acceptances=acceptances, **self.head))
        # The rates of real conversations are no part of the bot's history of runs.
        if self.measures and row.origin != "audit":
            db.execute(insert(Measure), [{"run_id": row.id, **m} for m in self.measures])


def checks_off(run: Run) -> list[str]:
    """An imported manifest may hold anything there, and only plain names count."""
    checks = run.manifest.settings.get("checks")
    names = checks.get("disabled") if isinstance(checks, Mapping) else None
    return list(filter(is_word, names)) if isinstance(names, list | tuple) else []


def narrowing(run: Run, summary: Summary) -> dict[str, list[str]]:
    """Return for a run's `inputs` how it fell short of a full one, which a list of runs shows."""
    languages = list(summary.languages) if summary.other_languages else []
    found = {"only_languages": languages, "checks_off": checks_off(run)}
    return {key: names for key, names in found.items() if names}


def count_cut_off(run: Run) -> int:
    """Count what a plain resume leaves as errors. Only a run against a deployed bot has any."""
    if not run.has("started.txt"):
        return 0
    lines = (run.folder / "started.txt").read_text("utf-8", errors="replace").split("\n")
    lost = set(lines[:-1])
    for episode in run.episodes():
        is_lost = episode.loss in ("cut_off", "worker_died") and not episode.undelivered
        (lost.add if is_lost else lost.discard)(episode.id)
    return len(lost)


def _head(summary: Summary, run: Run) -> dict[str, Any]:
    open_ = [finding.severity for finding in summary.findings if finding.accepted is None]
    counts, reasons = summary.episodes, list(summary.verdict.reasons)
    refused = counts["error"] > 0 and any(episode.undelivered for episode in run.episodes())
    return {
        **{key: getattr(summary, key) for key in "bot platform client emulated left_out".split()},
        **{key: counts[key] for key in ("passed", "failed", "warned", "inconclusive")},
        "unfinished": summary.partial or summary.untried > 0 or refused,
        "scope": summary.scope and ("changes" if summary.scope.changed_since else "part"),
        "exit_code": summary.verdict.exit_code,
        "reasons": reasons,
        "errors": open_.count("error"),
        "warnings": open_.count("warning"),
        "accepted": len(summary.findings) - len(open_),
        "episodes": counts["total"],
        "conclusive": summary.metrics.all.overall.passed.total,
        "unreached": counts["error"],
        "turns": summary.turns,
        "seconds": summary.simulation_seconds,
    }


def _measures(summary: Summary) -> Iterator[dict[str, Any]]:
    def measure(split: str, intent: str | None, name: str, count: int, total: int) -> Any:
        return {"split": split, "intent": intent, "name": name, "count": count, "total": total}

    for part in ("nodes", "intents", "transitions"):
        share = getattr(summary.coverage, part)
        yield measure("all", None, f"{part}_covered", share.covered, share.total)
    for split in ("all", "dev", "eval"):
        section = getattr(summary.metrics, split)
        for intent, figures in [(None, section.overall), *section.intents.items()]:
            for name in get_args(_Rate):
                if (rate := getattr(figures, name)).total:
                    yield measure(split, intent, name, rate.count, rate.total)
