"""The run folder: the record that each stage reads and writes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from attrs import evolve

from botsim_core.api.design import BotDesign
from botsim_core.api.episode import Episode, Reproduction
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.goal import Goal, Probe, nth_try
from botsim_core.api.intent_study import IntentStudy
from botsim_core.api.log_figures import LogFigures
from botsim_core.api.manifest import FORMAT, Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.api.scope import Baseline, Scope
from botsim_core.api.suite import Case
from botsim_core.design.designfile import read_design
from botsim_core.io.files import check_format, read_json
from botsim_core.io.records import load_own_record, load_record
from botsim_core.runs.layout import LANGUAGES, OF_A_LANGUAGE, STAGES
from botsim_core.runs.old_episodes import upgraded
from botsim_core.text.language_codes import is_code

T = TypeVar("T")

# The episodes of a longer log are not held in memory, where they take five times the room.
_KNOWN_BYTES = 25_000_000


class Run:
    """A run folder. Long files are read a line at a time.

    Its goals and episodes are those of all languages. Its design, and what follows from that, is
    that of the first.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        # Within `reading_once`: each episode by its line.
        self._known: dict[bytes, Any] | None = None

    def has(self, name: str) -> bool:
        return self._path(name).exists()

    def _path(self, name: str) -> Path:
        return self.folder / name

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the run's languages."""
        return tuple(self.manifest.languages) or (self.design.language,)

    def in_language(self, code: str) -> "Run":
        """Return the part of the run that is in one of its `languages`."""
        manifest = self.manifest
        if not manifest.languages and code == self.design.language:
            return self
        if not code or code not in (*manifest.languages, manifest.default_language):
            known = ", ".join(self.languages)
            raise BotsimError(f"{self.folder} has no language {code!r}. It has {known}.")
        is_first = code == next(iter(manifest.languages))
        view = _LanguageView(self.folder, code, is_first=is_first)
        view._known = self._known
        # A large design is slow to read.
        if is_first and type(self) is Run and "design" in vars(self):
            view.design = self.design
        return view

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
        manifest = load_record(data, Manifest, str(path))
        if odd := [code for code in _stored_languages(manifest) if not is_code(code)]:
            raise BotsimError(f"{path}: {odd[0]!r:.60} is not a language code.")
        return manifest

    @cached_property
    def design(self) -> BotDesign:
        return read_design(self._path("design.json"))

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

    @property
    def intent_study(self) -> IntentStudy:
        """What the training phrases, and the users' unlabelled words, tell of the intents."""
        name = "intents.json"
        return self._record(name, IntentStudy) if self.has(name) else IntentStudy()

    @property
    def log_figures(self) -> LogFigures | None:
        """What the team's real conversations show, if the run was given any."""
        name = "log_figures.json"
        return self._record(name, LogFigures) if self.has(name) else None

    @property
    def cases(self) -> tuple[Case, ...]:
        """The team's rules and tests, as they were when the goals were planned."""
        return self._record("cases.json", tuple[Case, ...]) if self.has("cases.json") else ()

    @property
    def scope(self) -> Scope | None:
        """What is tested, unless that is simply the whole bot."""
        return self._record("scope.json", Scope) if self.has("scope.json") else None

    @property
    def baseline(self) -> Baseline | None:
        """What the base of `run.changed_since` did, once it has been asked."""
        return self._record("baseline.json", Baseline) if self.has("baseline.json") else None

    def paraphrases(self) -> Iterator[Probe]:
        return self._lines("paraphrases.jsonl", Probe, strict=True)

    def goals(self) -> Iterator[Goal]:
        if not self.has("goals.jsonl") and self.manifest.audit:
            return iter(())
        return self._lines("goals.jsonl", Goal)

    def goals_of(self, episodes: Iterable[Episode]) -> dict[str, Goal]:
        """Return, by their ids, the goals as these episodes played them, each try included."""
        wanted = defaultdict(list)
        for episode in episodes:
            wanted[episode.try_of or episode.id].append(episode)
        return {
            episode.id: nth_try(goal, episode.try_number) if episode.try_of else goal
            for goal in self.goals()
            for episode in wanted.get(goal.id, ())
        }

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
        path = self._path(name)
        return load_record(read_json(path), kind, str(path))

    def _may_belong(self, line: bytes) -> bool:
        return True

    def _lines(
        self, name: str, kind: type[T], *, torn: bool = False, strict: bool = False
    ) -> Iterator[T]:
        """With `torn`, a last line that was cut off in the writing is left out."""
        path = self._path(name)
        if not path.is_file():
            stage = next(stage for stage, names in STAGES.items() if name in names)
            raise BotsimError(f"{path} is missing. Run `botsim {stage} {self.folder}` first.")
        load = load_record if strict else load_own_record
        known = self._known if kind is Episode and path.stat().st_size < _KNOWN_BYTES else None
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.isspace() or (torn and not line.endswith(b"\n")):
                    continue
                if known and line in known:
                    yield known[line]
                elif kind not in (Goal, Episode) or self._may_belong(line):
                    where = f"{path}, line {number}"
                    yield (record := load(_data_of(line, where), kind, where))
                    if known is not None:
                        known[line] = record

    def write(self, name: str, text: str | Iterable[str]) -> Path:
        """Write a file of the folder, whole or not at all."""
        path = self._path(name)
        scratch = path.with_name(f".{path.name}.new")
        try:
            if path.parent.parent == self.folder / LANGUAGES:
                path.parent.mkdir(parents=True, exist_ok=True)
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
            return scratch.replace(path)
        except OSError as error:
            raise unwritable(path, error) from None
        finally:
            with suppress(FileNotFoundError, NotADirectoryError):
                scratch.unlink()


@contextmanager
def reading_once(run: Run) -> Iterator[None]:
    """Decode each episode only once, however many checks and reports read it."""
    run._known = {}
    try:
        yield
    finally:
        run._known = None


class _LanguageView(Run):
    """One language of a run, as if it were the whole. A record that names none is of the first."""

    def __init__(self, folder: Path, code: str, *, is_first: bool) -> None:
        super().__init__(folder)
        self._code = code
        self._is_first = is_first
        self._codes = ("", code) if is_first else (code,)

    def _path(self, name: str) -> Path:
        is_apart = name in OF_A_LANGUAGE and not self._is_first
        return self.folder / LANGUAGES / self._code / name if is_apart else self.folder / name

    def _may_belong(self, line: bytes) -> bool:
        """Each language reads the same long files, so it decodes little more than its own lines."""
        return self._is_first or f'"{self._code}"'.encode() in line

    @property
    def manifest(self) -> Manifest:
        whole = super().manifest
        if (own := whole.languages.get(self._code)) is None:
            return whole
        rows = own.unplayed_utterances
        return evolve(whole, goals=own.goals, left_out=own.left_out, unplayed_utterances=rows)

    def goals(self) -> Iterator[Goal]:
        return (goal for goal in super().goals() if goal.language in self._codes)

    def episodes(self) -> Iterator[Episode]:
        return (episode for episode in super().episodes() if episode.language in self._codes)


def _stored_languages(manifest: Manifest) -> list[str]:
    """The default language has its design in the folder even if it is not tested."""
    codes = (*manifest.languages, manifest.default_language) if manifest.languages else ()
    return list(dict.fromkeys(codes))


def stored_languages(run: Run) -> list[str]:
    """Return the languages that have files in the folder, or none if it holds no readable run."""
    try:
        return _stored_languages(run.manifest)
    except BotsimError:
        return []


def default_design(run: Run) -> BotDesign:
    """Return the design from which the findings of all languages take their ids."""
    code = run.manifest.default_language
    return run.in_language(code).design if code else run.design


def is_run(run: Run) -> bool:
    """Whether BotSIM wrote the folder's `manifest.json`. Much else has a file of that name."""
    path = run.folder / "manifest.json"
    try:
        return path.is_file() and _is_manifest(read_json(path))
    except BotsimError:
        return False


def _is_manifest(data: Any) -> bool:
    return isinstance(data, dict) and data.keys() >= {"format", "botsim"}


def count_goals(run: Run) -> Counter[str]:
    """Count the goals by their `language`.

    Every goal is read, so that a mistake in an edited file shows before any is played.
    """
    names: set[str] = set()
    counts: Counter[str] = Counter()
    for goal in run._lines("goals.jsonl", Goal, strict=True):
        if goal.id in names:
            raise BotsimError(f"{run.folder / 'goals.jsonl'} has two goals {goal.id!r}.")
        names.add(goal.id)
        counts[goal.language] += 1
    return counts


def _data_of(line: bytes, where: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BotsimError(f"{where}: broken JSON: {error}.") from None


class Unwritable(BotsimError):
    """The disk is full, or refuses a file."""


def unwritable(path: Path, error: OSError) -> Unwritable:
    return Unwritable(
        f"Cannot write {path}: {error.strerror}. What was logged is kept: fix that, and resume "
        "the run.",
        cli="Use --resume.",
    )
