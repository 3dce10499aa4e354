"""The run folder: the record that each stage reads and writes."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from botsim_core.api.design import BotDesign
from botsim_core.api.episode import Episode, Reproduction
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.goal import Goal, Probe
from botsim_core.api.manifest import FORMAT, Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.design.designfile import read_design
from botsim_core.io.files import check_format, read_json
from botsim_core.io.records import dump, load_own_record, load_record, to_json, to_json_line
from botsim_core.runs.old_episodes import upgraded

T = TypeVar("T")

# The files of each stage. Running a stage again outdates those of the stages after it.
STAGES = {
    "parse": ("manifest.json", "design.json", "act_map.json", "ontology.json", "lint.json"),
    "paraphrase": ("paraphrases.jsonl",),
    "goals": ("goals.jsonl", "unplanned.json"),
    "simulate": ("episodes.jsonl", "started.txt", "reproductions.jsonl", "run_findings.json"),
    "report": ("summary.json", "report.html", "junit.xml", "summary.md"),
}


class Run:
    """A run folder. Long files are read a line at a time."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)

    def has(self, name: str) -> bool:
        return (self.folder / name).exists()

    @property
    def manifest(self) -> Manifest:
        path = self.folder / "manifest.json"
        if not path.is_file():
            raise BotsimError(
                f"{self.folder} is not a run folder: it has no manifest.json. "
                "Make one with `botsim run SOURCE --out DIR` or `botsim parse SOURCE --out DIR`."
            )
        data = read_json(path)
        if not _is_manifest(data):
            raise BotsimError(
                f"{self.folder} is not a run folder: BotSIM did not write its manifest.json."
            )
        check_format(data, FORMAT, str(self.folder))
        return load_record(data, Manifest, str(path))

    @cached_property
    def design(self) -> BotDesign:
        return read_design(self.folder / "design.json")

    @property
    def ontology(self) -> Ontology:
        return self._record("ontology.json", Ontology)

    @property
    def lint(self) -> tuple[Finding, ...]:
        """What was found in the export alone."""
        return self._record("lint.json", tuple[Finding, ...])

    @property
    def run_findings(self) -> tuple[Finding, ...]:
        """What checks found in all episodes together."""
        name = "run_findings.json"
        return self._record(name, tuple[Finding, ...]) if self.has(name) else ()

    @property
    def unplanned(self) -> dict[str, str]:
        """The elements for which no goal was found, each with the reason."""
        return self._record("unplanned.json", dict[str, str])

    def paraphrases(self) -> Iterator[Probe]:
        return self._lines("paraphrases.jsonl", Probe, strict=True)

    def goals(self) -> Iterator[Goal]:
        return self._lines("goals.jsonl", Goal)

    def episodes(self) -> Iterator[Episode]:
        """Yield the logged episodes, in the order in which they ended."""
        if not self.has("episodes.jsonl"):
            return iter(())
        return map(upgraded, self._lines("episodes.jsonl", Episode, torn=True))

    def reproductions(self) -> Iterator[Reproduction]:
        """Yield the shortest way to each finding that was shrunk or repeated."""
        if not self.has("reproductions.jsonl"):
            return iter(())
        return self._lines("reproductions.jsonl", Reproduction)

    def _record(self, name: str, kind: type[T]) -> T:
        path = self.folder / name
        return load_record(read_json(path), kind, str(path))

    def _lines(
        self, name: str, kind: type[T], *, torn: bool = False, strict: bool = False
    ) -> Iterator[T]:
        """With `torn`, a last line that was cut off in the writing is left out."""
        path = self.folder / name
        if not path.is_file():
            stage = next(stage for stage, names in STAGES.items() if name in names)
            raise BotsimError(f"{path} is missing. Run `botsim {stage} {self.folder}` first.")
        load = load_record if strict else load_own_record
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.isspace() or (torn and not line.endswith(b"\n")):
                    continue
                where = f"{path}, line {number}"
                yield load(_data_of(line, where), kind, where)

    def write(self, name: str, text: str | Iterable[str]) -> Path:
        """Write a file of the folder, whole or not at all."""
        path = self.folder / name
        scratch = path.with_name(f".{name}.new")
        try:
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
            return scratch.replace(path)
        except OSError as error:
            raise unwritable(path, error) from None
        finally:
            scratch.unlink(missing_ok=True)


def is_run(run: Run) -> bool:
    """Whether BotSIM wrote the folder's `manifest.json`. Much else has a file of that name."""
    path = run.folder / "manifest.json"
    try:
        return path.is_file() and _is_manifest(read_json(path))
    except BotsimError:
        return False


def _is_manifest(data: Any) -> bool:
    return isinstance(data, dict) and data.keys() >= {"format", "botsim"}


def count_goals(run: Run) -> int:
    """Read every goal, so that a mistake in an edited file shows before any is played."""
    names: set[str] = set()
    for goal in run._lines("goals.jsonl", Goal, strict=True):
        if goal.id in names:
            raise BotsimError(f"{run.folder / 'goals.jsonl'} has two goals {goal.id!r}.")
        names.add(goal.id)
    return len(names)


def digest_of(run: Run) -> str:
    """Return a name for the content of the design and the goals."""
    digests = []
    for name in ("design.json", "goals.jsonl"):
        with (run.folder / name).open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return "-".join(digests)


def _data_of(line: bytes, where: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BotsimError(f"{where}: broken JSON: {error}.") from None


class Unwritable(BotsimError):
    """The disk is full, or refuses a file."""


def unwritable(path: Path, error: OSError) -> Unwritable:
    return Unwritable(
        f"Cannot write {path}: {error.strerror}. What was logged is kept: mend that, and resume "
        "the run.",
        cli="Use --resume.",
    )


def write_json(run: Run, name: str, record: Any) -> None:
    run.write(name, to_json(dump(record), indent=1) + "\n")


def json_line(record: Any) -> str:
    return to_json_line(dump(record))


def files_from(stage: str) -> list[str]:
    """Return the files of a stage and of those after it."""
    stages = list(STAGES)
    return [name for later in stages[stages.index(stage) :] for name in STAGES[later]]


def clear(run: Run, stage: str) -> None:
    """Delete the files of a stage and of those after it, the manifest last."""
    for name in reversed(files_from(stage)):
        (run.folder / name).unlink(missing_ok=True)
