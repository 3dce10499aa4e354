"""Checks that need whole runs: of reporters and executors, and the parts that others share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from botsim_core.generate.goal import Goal
from botsim_core.pipeline.stages import Stages
from botsim_core.registry import Registry
from botsim_core.simulate.episode import CONCLUSIVE, Episode
from botsim_core.simulate.simulator import Log, Simulator
from botsim_core.testing.sample import SAMPLE, TAG, variant
from botsim_core.testing.subject import Breach, Subject, dotted, files_of, require

_EPISODES = 6


def play(simulator: Simulator, goals: Sequence[Goal]) -> dict[str, Episode]:
    episodes: list[Episode] = []
    simulator.run(goals, Log(record=episodes.append))
    return {episode.id: episode for episode in episodes}


def said(episode: Episode) -> list[str]:
    return [line.text for line in episode.transcript if line.speaker == "user"]


def require_verdicts(subject: Subject, source: Path, flags: Mapping[str, Any]) -> None:
    """Play the first few goals. A bot's faults are verdicts too, so they are no breach."""
    with subject.parsed(source, {"run.concurrency": 2, **flags}) as stages:
        stages.goals()
        with stages.simulator() as simulator:
            episodes = play(simulator, list(islice(stages.run.goals(), _EPISODES))).values()
    details = sorted({episode.detail for episode in episodes if episode.detail})
    require(
        any(e.outcome in CONCLUSIVE for e in episodes)
        and not any(e.outcome == "error" for e in episodes),
        f"A run gave {[e.outcome for e in episodes]}. {'; '.join(details):.400}",
        "Make the design hold the bot's own words, with `{slot}` where it fills in a value. "
        "`botsim chat` shows what the bot says, and `botsim parse` what the design expects.",
    )


@contextmanager
def planned(
    subject: Subject, flags: Mapping[str, Any], registry: Registry | None = None
) -> Iterator[Stages]:
    """Plan a run of the export that the test named, or else of the sample."""
    settings = (subject.given or SAMPLE).settings
    with subject.parsed(subject.source or SAMPLE.source, {**settings, **flags}, registry) as stages:
        stages.goals()
        yield stages


def _report(subject: Subject, function: str) -> list[Path]:
    """Report on a run of the sample's design against a function of its module. Return the files."""
    flags = {**variant(function), "report.formats": []}
    with subject.parsed(SAMPLE.source, flags) as stages:
        stages.goals()
        stages.simulate()
        summary, run, elsewhere = stages.report(), stages.run, subject.folder()
    before = {path: path.read_bytes() for path in files_of(run.folder)}
    with chdir(elsewhere):
        subject.build(subject.context()).report(run, summary)
    require(
        not files_of(elsewhere),
        "It wrote into the working folder.",
        "Write with `run.write(name, text)`.",
    )
    for path, content in before.items():
        require(
            path.exists() and path.read_bytes() == content,
            f"It changed {path.name}, which is the run's record.",
            "Write to a name of your own.",
        )
    return [path for path in files_of(run.folder) if path not in before]


def own_files(subject: Subject) -> None:
    """A reporter adds to the run folder and changes nothing else, even if no bot answered."""
    for function in ("reply", "crash"):
        _report(subject, function)


def escaped_text(subject: Subject) -> None:
    """A bot's words stay text in a page or an XML file, whatever characters they hold."""
    mend = "Escape every text, and spell out control characters, which XML cannot hold."
    for path in _report(subject, "garble"):
        if path.suffix == ".xml":
            try:
                tags = [element.tag for element in ElementTree.parse(path).iter()]
            except ElementTree.ParseError as error:
                raise Breach(f"{path.name} is no XML: {error}.", mend) from None
        else:
            tags = _tags(path.read_text(encoding="utf-8")) if path.suffix == ".html" else []
        require(TAG not in tags, f"In {path.name}, what the bot said became markup.", mend)


def _tags(page: str) -> list[str]:
    found = []

    class Tags(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            found.append(tag)

    Tags().feed(page)
    return found


def every_episode(subject: Subject) -> None:
    """Each goal is announced and then gives one episode, the same as it would in this process."""
    begun: set[str] = set()
    unannounced: list[str] = []
    episodes: list[Episode] = []

    def record(episode: Episode) -> None:
        episodes.append(episode)
        unannounced.extend({episode.id} - begun)

    flags = {"executor.name": subject.name, **dotted("executor", subject.options)}
    with planned(subject, flags) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        executor = subject.build(subject.context())
        executor.run(simulator, iter(goals), Log(record=record, begin=lambda g: begun.add(g.id)))
        here = play(simulator, goals)
    require(
        sorted(episode.id for episode in episodes) == sorted(here),
        f"For {len(goals)} goals it logged {sorted(e.id for e in episodes)!r:.300}.",
        "Call `log.record` exactly once for each goal, before `run` returns. `goals` can be read "
        "only once.",
    )
    require(
        not unannounced,
        "It played a goal without `log.begin`, so a resumed run would repeat it on a live bot.",
        "Call `log.begin(goal)` before its first message is sent.",
    )
    for episode in episodes:
        local = here[episode.id]
        require(
            (episode.outcome, episode.transcript) == (local.outcome, local.transcript),
            f"The episode {episode.id} is {episode.outcome} with {said(episode)}, and in this "
            f"process {local.outcome} with {said(local)}. {episode.detail}",
            "Hand the goals, as they are, to `simulator.run` or `distribute`.",
        )


REPORTER_CHECKS = (own_files, escaped_text)
EXECUTOR_CHECKS = (every_episode,)
