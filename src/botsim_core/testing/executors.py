"""Checks of an executor."""

from botsim_core.api.episode import Episode
from botsim_core.api.executor import Log
from botsim_core.testing.runs import planned, play, said
from botsim_core.testing.subject import Subject, dotted, require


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


CHECKS = (every_episode,)
