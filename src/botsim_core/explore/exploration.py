"""`botsim explore` as a call: its folder, its start and its result."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path

from attrs import evolve, frozen

from botsim_core.api.design import BotDesign, Node
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding, is_open_error
from botsim_core.api.ontology import Ontology
from botsim_core.api.settings import Settings
from botsim_core.design.checks import check_design
from botsim_core.design.designfile import DesignParser, design_data, read_design
from botsim_core.design.index import Index
from botsim_core.design.overlay import read_overlay
from botsim_core.explore.answers import Answers
from botsim_core.explore.explorer import Explorer
from botsim_core.explore.logged import logged_openings
from botsim_core.explore.observed import observed_replies
from botsim_core.explore.open_points import DESIGN, open_points
from botsim_core.explore.outline import map_lines, readable_json
from botsim_core.explore.talks import GIBBERISH, Said, Talk, append_talk, read_talks
from botsim_core.io.files import check_format, read_json
from botsim_core.io.records import load_record
from botsim_core.io.tables import read_table
from botsim_core.io.utterance_sheets import UTTERANCE_TEXT
from botsim_core.pipeline.api import Pipeline, configured
from botsim_core.pipeline.choices import with_client
from botsim_core.pipeline.folders import locked, made
from botsim_core.pipeline.languages import index_in
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import write_json
from botsim_core.simulate.job import Job
from botsim_core.simulate.recorded.judge import log_source
from botsim_core.simulate.runner import Runner
from botsim_core.text.language_codes import is_code
from botsim_core.text.offers import greeting
from botsim_core.text.words import counted, words

FORMAT = 1
BUDGET = 10_000
MOST_OPENINGS = 500
RECORD, LOG, MAP, FINDINGS = "exploration.json", "conversations.jsonl", "map.md", "findings.json"
_FILES = (RECORD, LOG, DESIGN, MAP, FINDINGS)


@frozen(kw_only=True)
class Record:
    """The content of `exploration.json`. `digest` is that of the design that exploring wrote."""

    format: int
    client: str
    language: str
    openings: tuple[str, ...] = ()
    digest: str = ""


@frozen(kw_only=True)
class Exploration:
    """What came of exploring. With no `design`, `problem` says why."""

    design: BotDesign | None
    findings: tuple[Finding, ...]
    messages: int
    conversations: int
    problem: str = ""

    @property
    def exit_code(self) -> int:
        if any(is_open_error(f) for f in self.findings):
            return 1
        return 3 if self.problem else 0


def openings_in(path: Path) -> list[str]:
    """Return the users' words in a sheet. It needs no column of intents."""
    # A sheet that was copied from a chat may still have its fence.
    texts = [row["text"] for _, row in read_table(path, [UTTERANCE_TEXT]) if row["text"] != "```"]
    if not texts:
        raise BotsimError(f"{path} has no words under its column {UTTERANCE_TEXT[0]}.")
    return texts


def explore_bot(
    pipeline: Pipeline,
    out: Path,
    openings: Iterable[str] = (),
    *,
    budget: int = BUDGET,
    language: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    announce: Callable[[str], None] = lambda notice: None,
) -> Exploration:
    """Talk to a bot, starting from a greeting and `openings`, and write its design into `out`.

    The logs of the setting `run.logs` give further openings.
    `announce` is told what will happen, before the first message. After Ctrl-C the files are
    written as far as they are known, and `KeyboardInterrupt` is raised.
    """
    settings, registry = configured(pipeline)
    settings, folder = _with_client(settings, registry), Run(out)
    with made(out), locked(folder):
        earlier = _earlier(out, resume=resume, overwrite=overwrite)
        record = _record(settings, language, openings, earlier)
        runner = _runner(settings, registry, record.language, out)
        record = _with_logs(record, runner, announce) if settings.run.logs else record
        texts = _distinct([greeting(runner.index.language), *record.openings])
        if not texts:
            raise BotsimError(
                f"BotSIM knows no greeting in the language {record.language}.",
                cli="Give the words with which users begin, with --say.",
            )
        talks = read_talks(out / LOG) if earlier and folder.has(LOG) else []

        written = len(talks)

        def keep(talk: Talk) -> None:
            """A bot that cannot be reached costs no earlier exploration."""
            nonlocal written
            if earlier or written or not talk.is_down:
                if written == len(talks):
                    _begin(folder, record, fresh=earlier is None)
                for own in explorer.talks[written:]:
                    append_talk(out / LOG, own)
                written = len(explorer.talks)
            if pipeline.progress:
                pipeline.progress("explore", explorer.spent, budget)

        requests = [Said(text=text, kind="request") for text in texts]
        explorer = Explorer(runner, talks, requests, budget, keep)
        announce(_notice(runner, max(budget - explorer.spent, 0)))
        runner.within_loop(explorer.explore, explorer.stop)
        is_idle = earlier is not None and all(t.is_down for t in explorer.talks[len(talks) :])
        result = _conclude(explorer, folder, record, is_idle=is_idle)
    if explorer.stop.asked:
        raise KeyboardInterrupt
    return result


def _with_client(settings: Settings, registry: Registry) -> Settings:
    if not settings.client.name and settings.client.options.keys().isdisjoint(("url", "target")):
        raise BotsimError(
            "Exploring needs a client.",
            cli="Choose one, such as `--client http --set client.url=ADDRESS` or `--client python "
            "--set client.target=MODULE:FUNCTION`. `botsim plugins list` shows the others.",
        )
    return with_client(settings, registry.get("parser", "design"), registry)


def _earlier(out: Path, *, resume: bool, overwrite: bool) -> Record | None:
    """Return the exploration to go on with. No file that a person wrote or changed is lost."""
    if not (out / RECORD).is_file():
        if name := next((name for name in _FILES if os.path.lexists(out / name)), None):
            raise BotsimError(
                f"Exploring would write over {out / name}, which it did not write. Move that file, "
                "or use another folder."
            )
        return None
    if overwrite and not resume:
        return None
    if not resume:
        raise BotsimError(
            f"{out} holds an earlier exploration. Use another --out, go on with it with --resume, "
            "or replace it with --overwrite."
        )
    data = read_json(out / RECORD)
    check_format(data, FORMAT, out / RECORD)
    record = load_record(data, Record, str(out / RECORD))
    if (out / DESIGN).exists() and _digest(out) != record.digest and not overwrite:
        raise BotsimError(
            f"{out / DESIGN} has been edited, and going on would write over it. Move it first, or "
            "add --overwrite to let the edits go."
        )
    return record


def _record(
    settings: Settings, language: str | None, openings: Iterable[str], earlier: Record | None
) -> Record:
    client = settings.client.name or ""
    code = language or next(iter(settings.run.languages), earlier.language if earlier else "en")
    if not is_code(code):
        raise BotsimError(f"{code!r:.60} is not a language code. Give one such as en, de or pt-BR.")
    if earlier and (earlier.client, earlier.language) != (client, code):
        raise BotsimError(
            f"That exploration used the client {earlier.client} and the language "
            f"{earlier.language}, so it cannot go on with {client} and {code}. Start a new one."
        )
    texts = _distinct([*(earlier.openings if earlier else ()), *openings])
    if len(texts) > MOST_OPENINGS:
        raise BotsimError(
            f"There are {len(texts)} different openings, and exploring takes up to "
            f"{MOST_OPENINGS}. One or two for each thing that users ask for are enough."
        )
    digest = earlier.digest if earlier else ""
    return Record(format=FORMAT, client=client, language=code, openings=texts, digest=digest)


def _with_logs(record: Record, runner: Runner, announce: Callable[[str], None]) -> Record:
    index, run, known = runner.index, runner.settings.run, record.openings
    answers, paths = Answers(index.language, index.overlay, run.seed), [*map(Path, run.logs)]
    room = MOST_OPENINGS - len(known)
    openings, told = logged_openings(log_source(runner.checks), paths, answers, known, room)
    announce(told)
    return evolve(record, openings=_distinct([*known, *openings]))


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    found = {words(GIBBERISH.text): ""}
    for text in texts:
        found.setdefault(words(text), " ".join(text.split()))
    return tuple(filter(None, found.values()))


def _runner(settings: Settings, registry: Registry, language: str, out: Path) -> Runner:
    """The client and the checks are built as for a run, of a design that holds nothing."""
    name = out.resolve().name or "bot"
    blank = BotDesign(name=name, start="start", language=language, nodes=(Node(id="start"),))
    overlay = read_overlay(Path(settings.run.overlay))
    job = Job(
        design=blank,
        overlay=index_in(blank, overlay, language, registry).overlay,
        ontology=Ontology(),
        settings=settings,
        platform="design",
        source=None,
        run_id=secrets.token_hex(4),
    )
    return Runner(job, registry)


def _notice(runner: Runner, left: int) -> str:
    told = f"BotSIM will send up to {counted(left, 'message')} through the client "
    told += f"{runner.settings.client.name}."
    if runner.traits.local:
        return told
    return (
        f"{told} A live bot will act on what it is told: exploring presses every button, gives "
        "made-up values and says yes, so it may book, order, cancel or call for a person. Explore "
        "a test copy of the bot. Ctrl-C stops it."
    )


def _begin(folder: Run, record: Record, *, fresh: bool) -> None:
    """An earlier design stays until there is a new one to take its place."""
    if fresh:
        folder.write(LOG, "")
        record = evolve(record, digest=_digest(folder.folder) if folder.has(DESIGN) else "")
    write_json(folder, RECORD, record)


def _conclude(explorer: Explorer, folder: Run, record: Record, *, is_idle: bool) -> Exploration:
    """`is_idle` tells that it was resumed, and has heard nothing new."""
    counts = {"messages": explorer.spent, "conversations": len(explorer.talks)}
    outage = explorer.outage
    if all(talk.is_down for talk in explorer.talks):
        problem = f"The bot could not be reached: {outage}." if outage else _stopped(explorer)
        return Exploration(design=None, findings=(), problem=problem, **counts)
    draft, stopped = explorer.draft(), _stopped(explorer)
    given = [said for said in explorer.requests if said.text in record.openings]
    warnings = tuple(open_points(draft, given, stopped))
    design = evolve(draft.design, warnings=warnings, tentative=not explorer.is_confirmed)
    if explorer.is_confirmed:
        design = evolve(design, observed=(*observed_replies(explorer.machine, explorer.heard),))
    index = Index(
        DesignParser.placed(design, DESIGN), explorer.runner.index.overlay, explorer.language
    )
    findings = tuple(explorer.checker.findings(explorer.heard, draft, index))
    write_json(folder, FINDINGS, findings)
    if not _tells_apart(explorer):
        problem = stopped if outage or not explorer.is_searched else _DEAF
        return Exploration(design=None, findings=findings, problem=problem, **counts)
    is_own = folder.has(DESIGN) and _digest(folder.folder) == record.digest
    if is_idle and is_own and design.tentative:
        # What was confirmed stays so, as nothing has spoken against it.
        stored = read_design(folder.folder / DESIGN)
        design = design if stored.tentative else stored
    folder.write(DESIGN, readable_json(design_data(check_design(design, DESIGN))) + "\n")
    write_json(folder, RECORD, evolve(record, digest=_digest(folder.folder)))
    folder.write(MAP, (f"{line}\n" for line in map_lines(design, findings, explorer.spent)))
    return Exploration(
        design=design, findings=findings, problem=stopped if outage else "", **counts
    )


_DEAF = (
    "The bot answered everything as it answers nonsense, so there is no design to write. Give the "
    "words with which users begin, with --say."
)


def _tells_apart(explorer: Explorer) -> bool:
    """A design of a bot that understands nothing would pass every run."""
    machine = explorer.machine
    return any(
        way.outcomes.keys() != state.edges[GIBBERISH.text].keys()
        for state in machine.states
        for way in (machine.ways(state) if GIBBERISH.text in state.edges else ())
    )


def _stopped(explorer: Explorer) -> str:
    """Say why exploring ended before it was done, or nothing."""
    if explorer.outage:
        return f"The bot went down: {explorer.outage}. Go on with --resume."
    if explorer.stop.asked:
        return "Exploring was interrupted. Go on with --resume."
    budget = f"The budget of {counted(explorer.budget, 'message')}"
    more = "Go on with --resume and a higher --budget."
    if not explorer.is_confirmed:
        return (
            f"{counted(explorer.spent, 'message')} did not confirm the design, so a run cannot "
            f"judge a reply that departs from it. {more}"
        )
    return "" if explorer.is_searched else f"{budget} left more to try. {more}"


def _digest(out: Path) -> str:
    return hashlib.sha256((out / DESIGN).read_bytes()).hexdigest()[:16]
