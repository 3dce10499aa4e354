"""Checks that need whole runs: of policy rules, reporters and executors."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import pytest
from attrs import evolve

from botsim_core.components import Context
from botsim_core.design.overlay import Overlay
from botsim_core.design.text import quote
from botsim_core.generate.goal import Goal, UserAct
from botsim_core.pipeline.stages import Stages
from botsim_core.registry import Registry
from botsim_core.simulate.episode import CONCLUSIVE, Episode
from botsim_core.simulate.policy import BotAct, Situation
from botsim_core.simulate.simulator import Log, Simulator
from botsim_core.testing.sample import SAMPLE, TAG
from botsim_core.testing.subject import Breach, Subject, dotted, files_of, installed, require

_EPISODES = 6
# No user needs this many more messages than the most patient one of the default rules.
_SPARE_TURNS = 20


def _play(simulator: Simulator, goals: Sequence[Goal]) -> dict[str, Episode]:
    episodes: list[Episode] = []
    simulator.run(goals, Log(record=episodes.append))
    return {episode.id: episode for episode in episodes}


def _said(episode: Episode) -> list[str]:
    return [line.text for line in episode.transcript if line.speaker == "user"]


def require_verdicts(subject: Subject, source: Path, flags: Mapping[str, Any]) -> None:
    """Play the first few goals. A bot's faults are verdicts too, so they are no breach."""
    with subject.parsed(source, {"run.concurrency": 2, **flags}) as stages:
        stages.goals()
        with stages.simulator() as simulator:
            episodes = _play(simulator, list(islice(stages.run.goals(), _EPISODES))).values()
    details = sorted({episode.detail for episode in episodes if episode.detail})
    require(
        any(e.outcome in CONCLUSIVE for e in episodes)
        and not any(e.outcome == "error" for e in episodes),
        f"A run gave {[e.outcome for e in episodes]}. {'; '.join(details):.400}",
        "Make the design hold the bot's own words, with `{slot}` where it fills in a value. "
        "`botsim chat` shows what the bot says, and `botsim parse` what the design expects.",
    )


@contextmanager
def _planned(
    subject: Subject, flags: Mapping[str, Any], registry: Registry | None = None
) -> Iterator[Stages]:
    """Plan a run of the export that the test named, on its local client, or else of the sample."""
    settings = {} if subject.source else SAMPLE.settings
    with subject.parsed(subject.source or SAMPLE.source, {**settings, **flags}, registry) as stages:
        stages.goals()
        yield stages


def _rule_flags(subject: Subject) -> dict[str, Any]:
    return {"policy.rules": [subject.name], **dotted(f"policy.{subject.name}", subject.options)}


def acts(subject: Subject) -> None:
    """A rule gives a `UserAct` that can be said, or None, and changes only `situation.memory`."""
    entry, answered = installed().entries.get((subject.kind, subject.name)), []
    component = subject.component

    def watched(options: Any, context: Context) -> Any:
        rule = component.factory(options, context)

        def respond(act: BotAct, situation: Situation) -> UserAct | None:
            before = [list(situation.history), situation.planned, situation.goal]
            answer: UserAct | None = rule.respond(act, situation)
            require(
                before == [situation.history, situation.planned, situation.goal],
                "It changed the situation's history, plan or goal.",
                "Only read them. Keep your notes in `situation.memory`.",
            )
            if answer is not None:
                answered.append(answer)
                _require_act(answer)
            return answer

        offers = {name: getattr(rule, name) for name in ("name", "places") if hasattr(rule, name)}
        return SimpleNamespace(respond=respond, **offers)

    assert entry is not None
    registry = copy.copy(installed())
    spied = evolve(entry, component=evolve(component, factory=watched))
    registry.entries = {**registry.entries, (subject.kind, subject.name): spied}
    with _planned(subject, _rule_flags(subject), registry) as stages, stages.simulator() as player:
        _play(player, list(stages.run.goals()))
    if not answered:
        pytest.skip("the rule never answered: pass as source= a bot that gives it the occasion")


def _require_act(act: Any) -> None:
    require(
        isinstance(act, UserAct),
        f"`respond` returned {act!r:.80}.",
        "Return a UserAct, or None to decline, from a plain function.",
    )
    require(
        act.text or act.kind == "silence" or (act.kind == "inform" and act.answers),
        f"It gave {act!r:.200}, which has no words.",
        "Give the act a `text`. Only `silence`, and an `inform` with answers, need none.",
    )


def own_state(subject: Subject) -> None:
    """What a user says depends on its goal alone, not on the conversations around it."""
    with _planned(subject, _rule_flags(subject)) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        first, second = _play(simulator, goals), _play(simulator, goals[::-1])
    for name, episode in first.items():
        require(
            _said(episode) == _said(second[name]),
            f"For one goal the user said {_said(episode)} and then {_said(second[name])}.",
            "Keep notes in `situation.memory`, never on the rule, and draw only from "
            "`situation.rng`.",
        )


def fairness(subject: Subject) -> None:
    """A rule's user gets no sound bot an error, and lets the conversation end."""
    played = []
    for flags in ({}, _rule_flags(subject)):
        with _planned(subject, flags) as stages, stages.simulator() as simulator:
            played.append(list(_play(simulator, list(stages.run.goals())).values()))
    usual, own = played
    known = {fault.element for episode in usual for fault in episode.faults}
    patience = max((episode.turns for episode in usual), default=0) + _SPARE_TURNS
    for episode in own:
        for fault in episode.faults:
            require(
                fault.severity != "error" or fault.element in known,
                f"A sound bot got the error {fault.cause} after {quote(fault.said)}.",
                "Set `promised=False` on an act for which the design promises nothing.",
            )
        require(
            episode.turns <= patience,
            f"A conversation ran on for {episode.turns} turns: {_said(episode)[:5]}...",
            "Note in `situation.memory` that you have acted, and then return None.",
        )


def _report(subject: Subject, function: str) -> list[Path]:
    """Report on a run of the sample's design against a function of its module. Return the files."""
    target = SAMPLE.settings["client.target"].replace(":reply", f":{function}")
    flags = {**SAMPLE.settings, "client.target": target, "report.formats": []}
    with subject.parsed(SAMPLE.source, flags) as stages:
        stages.goals()
        stages.simulate()
        summary, run, elsewhere = stages.report(), stages.run, subject.folder()
    before = {path: path.read_bytes() for path in files_of(run.folder)}
    with chdir(elsewhere):
        subject.build(Context(design=run.design, overlay=Overlay())).report(run, summary)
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
    with _planned(subject, flags) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        executor = subject.build(Context(design=stages.run.design, overlay=Overlay()))
        executor.run(simulator, iter(goals), Log(record=record, begin=lambda g: begun.add(g.id)))
        here = _play(simulator, goals)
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
            f"The episode {episode.id} is {episode.outcome} with {_said(episode)}, and in this "
            f"process {local.outcome} with {_said(local)}. {episode.detail}",
            "Build each `Simulator` from `simulator.job` as it is.",
        )


RULE_CHECKS = (acts, own_state, fairness)
REPORTER_CHECKS = (own_files, escaped_text)
EXECUTOR_CHECKS = (every_episode,)
