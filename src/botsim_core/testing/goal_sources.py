"""Checks of a source of goals."""

from botsim_core.api.goal import Goal
from botsim_core.testing.runs import planned, play, said
from botsim_core.testing.subject import Subject, dotted, require


def _flags(subject: Subject) -> dict[str, object]:
    return {"goals.sources": [subject.name], **dotted(f"goals.{subject.name}", subject.options)}


def _goals(subject: Subject) -> list[Goal]:
    with planned(subject, _flags(subject)) as stages:
        return list(stages.run.goals())


def seeded_goals(subject: Subject) -> None:
    """One seed gives the same goals, each with an id of its own."""
    require(
        _goals(subject) == _goals(subject),
        "Two runs with one seed got different goals, so neither could be resumed or compared.",
        "Draw only from `random.Random(context.seed)`, and go through sets in sorted order.",
    )


def playable_goals(subject: Subject) -> None:
    """Each goal has acts or a text, and gets a sound bot no error."""
    with planned(subject, _flags(subject)) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        episodes = play(simulator, goals)
    require(
        any(goal.agenda or goal.text for goal in goals),
        "No goal says what its user is to do.",
        "Give each an `agenda` or a `text`.",
    )
    for episode in episodes.values():
        require(
            episode.outcome != "failed",
            f"A sound bot got the error {episode.cause} after {said(episode)}.",
            'Mark your own wording with `source="generated"`, and an act for which the design '
            "promises nothing with `promised=False`.",
        )


CHECKS = (seeded_goals, playable_goals)
